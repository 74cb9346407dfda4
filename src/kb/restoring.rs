//! The checks on a dump, which may have been edited: what statements and learning would guarantee.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::dumping::is_mark;
use super::transaction::Transaction;
use crate::engine::check_safety;
use crate::model::{
    Change, Datum, Declaration, Ensemble, Error, ErrorKind, Literal, MAX_ARITY, Origin, Provenance, Record, Result,
    Rule, RuleList, Scenario, Term, Tree, Var, Vote,
};
use crate::reduce::{Bound, rule_body};

impl Transaction {
    /// Checks what a statement would, but derives nothing anew: bounds and cases are as they were.
    /// Gives the first fact that could not be stated now.
    pub(super) fn apply_dump(&mut self, dumped: Vec<Change>) -> Result<Option<Error>> {
        dumped.iter().for_each(|change| self.draft.apply(change.clone()));
        let mut records = 0;
        for change in &dumped {
            match change {
                Change::Facts(_, batch) => {
                    if !self.ontology().knows(batch.predicate) {
                        self.check_arity(batch.predicate)?;
                        self.draft.declare(Declaration::Relation(batch.predicate), Origin::TYPED);
                    }
                    if batch.scenario != Scenario::SHARED && !self.scenarios().contains(&batch.scenario) {
                        self.draft.declare(Declaration::Scenario(batch.scenario), Origin::TYPED);
                    }
                }
                Change::Declaration(_, Declaration::Clause(clause), _) => {
                    check_safety(&Vec::from_iter(clause.head.vars()), &clause.body, &[])?;
                }
                Change::Declaration(_, Declaration::Rule(rule), _) => check_rule(rule)?,
                Change::Declaration(..) => {}
                Change::Record(..) => records += 1,
            }
        }
        let knowledge = self.knowledge();
        if knowledge.teachings.records().filter(|record| !is_mark(record)).count() != records {
            return Err(Error::new("this dump has two records for the same rule, case or other thing"));
        }
        let mut names = BTreeSet::new();
        if let Some(rule) = knowledge.rules().into_iter().find(|rule| !names.insert(rule.name)) {
            return Err(Error::new(format!("this dump has two rules named {}", rule.name)));
        }
        for induced in knowledge.teachings.ensembles().flat_map(|ensemble| &ensemble.rules) {
            let is_misfit = |rule: &Rule| {
                let arities = rule.step.parts().map(|part| part.terms.len());
                induced.found as usize > rule.main.relations.len() || !arities.eq([1, 2])
            };
            if knowledge.teachings.rule(induced.name).is_some_and(|rule| is_misfit(rule)) {
                return Err(Error::new(format!("the rule {} does not fit its outcome", induced.name)));
            }
        }
        self.check_cases()?;
        self.count_names();
        self.knowledge().database.check_stratified()?;
        // Not an error: a store can come to hold such facts, as when a later clause derives a second
        // value, and its dump must still restore.
        match self.aside(Arc::new(self.state())).check_integrity(&dumped) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(Some(error)),
            checked => checked.map(|()| None),
        }
    }

    fn check_cases(&self) -> Result<()> {
        for case in self.knowledge().teachings.cases() {
            let mut rules = BTreeSet::new();
            for observation in &case.observations {
                let Some(rule) = self.knowledge().teachings.rule(observation.rule) else { continue };
                let mut excepts = observation.sightings.iter().flat_map(|sighting| &sighting.excepts);
                if !rules.insert(rule.name) || excepts.any(|except| except.condition as usize >= rule.except_when.len())
                {
                    let step = self.voice().printer().step(&case.step);
                    return Err(Error::new(format!("the case {step} does not fit its rule {}", rule.name)));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn check_record(record: &Record) -> Result<()> {
    check_atoms(&Tree::of(record)?)?;
    match record {
        Record::Rule(rule) if rule.is_written() => Err(Error::new("a written rule is a statement, not a record")),
        Record::Rule(rule) => check_rule(rule),
        Record::Ensemble(ensemble) => check_ensemble(ensemble),
        Record::Case(case) if case.step.then.is_empty() => Err(Error::new("this case's step leads to nothing")),
        _ => Ok(()),
    }
}

fn check_atoms(tree: &Tree) -> Result<()> {
    match tree {
        Tree::Atom(atom) if !(1..=MAX_ARITY).contains(&atom.terms.len()) => {
            Err(Error::new(format!("`{}` must have 1 to {MAX_ARITY} arguments", atom.name)))
        }
        Tree::List(items) => items.iter().try_for_each(check_atoms),
        Tree::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).try_for_each(check_atoms),
        _ => Ok(()),
    }
}

fn check_rule(rule: &Rule) -> Result<()> {
    let is_explained = match rule.provenance {
        Provenance::Taught { explained } => explained as usize <= rule.main.relations.len(),
        _ => true,
    };
    if !matches!(rule.name.datum(), Datum::Name(_) | Datum::Iri(_)) {
        return Err(Error::new("a rule in a dump needs a name"));
    }
    if rule.step.then.is_empty() || !is_explained {
        return Err(Error::new(format!("the rule {} lacks a result, or a relation of its explanation", rule.name)));
    }
    let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
    let needed: Vec<Var> = rule.step.vars().chain(worded.filter_map(Term::var)).collect();
    let given: Vec<Var> = rule.step.task.vars().collect();
    let mut bodies = [Bound::Lower, Bound::Upper].into_iter().filter_map(|bound| rule_body(rule, bound));
    let safety = bodies.try_for_each(|body| check_safety(&needed, &without_negated_atoms(&body), &given));
    safety.map_err(|error| error.about(format!("in the rule {}", rule.name)))
}

fn check_ensemble(ensemble: &Ensemble) -> Result<()> {
    let Vote { values, tests, lists, strange, .. } = &ensemble.vote;
    let are_tests = |positions: &[u32]| positions.iter().all(|&test| (test as usize) < tests.len());
    let is_sound = |list: &RuleList| {
        list.rules.len() <= u8::MAX.into()
            && list.rules.last().is_some_and(|last| last.tests.is_empty())
            && (list.rules.iter()).all(|rule| {
                are_tests(&rule.tests) && (rule.value as usize) < values.len() && rule.weight <= list.weight
            })
    };
    let fits = lists.first().is_some_and(|leading| leading.rules.len() <= ensemble.rules.len())
        && lists.iter().all(is_sound)
        && lists.iter().map(|list| u64::from(list.weight)).sum::<u64>() <= u64::from(2 * Vote::FULL_WEIGHT)
        && are_tests(strange);
    if !fits {
        return Err(Error::new(format!(
            "the rule lists of `{}` do not fit their tests, values or weights",
            ensemble.outcome
        )));
    }
    tests.iter().try_for_each(|test| check_safety(&[], &without_negated_atoms(test), &[Ensemble::subject()]))
}

/// Learning writes `not owns(?x, ?thing)`, which is safe, though it is taken for a slip where it is typed.
fn without_negated_atoms(body: &[Literal]) -> Vec<Literal> {
    let rest = body.iter().filter_map(|literal| match literal {
        Literal::Not(inner) => match &without_negated_atoms(inner)[..] {
            [] | [Literal::Atom(_)] => None,
            rest => Some(Literal::Not(rest.to_vec())),
        },
        _ => Some(literal.clone()),
    });
    rest.collect()
}
