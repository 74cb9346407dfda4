//! Checks a dump, which may have been edited by hand, for the invariants that statements and learning guarantee.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::check_safety;
use crate::kb::checks::integrity::check_integrity;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::scenarios;
use crate::kb::snapshot::usage::check_arity;
use crate::kb::transaction::Transaction;
use crate::model::{
    Change, Datum, Declaration, Error, ErrorKind, Literal, Origin, Outcome, OutcomeDefinition, Provenance, Record,
    Result, Rule, Scenario, Term, Var, error, message,
};
use crate::reduce::{Bound, rule_body};
use crate::store::TreeForm;

/// The prefix of the lesson record that marks a dump as restored, so that it is recognised when it is read again.
pub const RESTORED: &str = "restored ";

/// Applies a dump with the checks that statements would make, but keeps its bounds and cases as they are. Returns the
/// first integrity error, if there is one, without failing.
pub fn apply_dump(transaction: &mut Transaction, dumped: Vec<Change>) -> Result<Option<Error>> {
    dumped.iter().for_each(|change| transaction.apply(change.clone()));
    let mut records = 0;
    for change in &dumped {
        match change {
            Change::Facts(_, batch) => {
                if !transaction.ontology().knows(batch.predicate) {
                    check_arity(transaction, batch.predicate)?;
                    transaction.declare(Declaration::Relation(batch.predicate), Origin::TYPED);
                }
                if batch.scenario != Scenario::SHARED && !scenarios(transaction).contains(&batch.scenario) {
                    transaction.declare(Declaration::Scenario(batch.scenario), Origin::TYPED);
                }
            }
            Change::Declaration(_, Declaration::Clause(clause), _) => {
                check_safety(&Vec::from_iter(clause.head.vars()), &clause.body, &[])?;
            }
            Change::Declaration(_, Declaration::Rule(rule), _) => check_rule(rule)?,
            Change::Declaration(_, test @ Declaration::Expectation(_), _) => {
                test.conditions().into_iter().try_for_each(|body| check_safety(&[], body, &[]))?
            }
            Change::Declaration(..) => {}
            Change::Record(..) => records += 1,
        }
    }
    for version in transaction.knowledge().teachings.versions() {
        apply_dump(&mut Transaction::fork(transaction, Arc::default()), version.contents.clone())?;
    }
    let knowledge = transaction.knowledge();
    if knowledge.teachings.records().filter(|record| !is_mark(record)).count() != records {
        return Err(error!(dump_records_collide));
    }
    let mut names = BTreeSet::new();
    if let Some(rule) = knowledge.rules().into_iter().find(|rule| !names.insert(rule.name)) {
        return Err(error!(dump_rule_twice, rule = rule.name));
    }
    let mut listed = BTreeSet::new();
    for definition in knowledge.teachings.outcomes() {
        for name in definition.lists.iter().flat_map(|list| &list.rules).map(|listed| listed.name) {
            let fits = |rule: &Arc<Rule>| {
                let head = definition.outcome.head_of(&rule.step);
                rule.fixed_relations().is_some()
                    && matches!(head, Some([Term::Var(var), Term::Value(_)]) if var == Outcome::subject())
            };
            if !listed.insert(name) || !knowledge.teachings.rule(name).is_some_and(fits) {
                return Err(error!(dump_rule_misfits, rule = name));
            }
        }
    }
    check_cases(transaction)?;
    transaction.knowledge().database.check_stratified()?;
    // Not an error: a store can come to hold such facts, as when a later clause derives a second
    // value, and its dump must still restore.
    match check_integrity(transaction, &dumped) {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(Some(error)),
        checked => checked.map(|_| None),
    }
}

fn check_cases(view: &TransactionView) -> Result<()> {
    for case in view.knowledge().teachings.cases.iter() {
        let mut rules = BTreeSet::new();
        for observation in &case.observations {
            let Some(rule) = view.knowledge().teachings.rule(observation.rule) else { continue };
            let mut excepts = observation.bindings.iter().flat_map(|recorded| &recorded.excepts);
            if !rules.insert(rule.name) || excepts.any(|except| except.condition as usize >= rule.except_when.len()) {
                return Err(error!(dump_case_misfits, step = &case.step, rule = rule.name));
            }
        }
    }
    Ok(())
}

pub fn check_record(record: &Record) -> Result<()> {
    record.to_tree()?.check_atoms()?;
    match record {
        Record::Rule(rule) if rule.is_written() => Err(error!(dump_rule_is_written)),
        Record::Rule(rule) => check_rule(rule),
        Record::Outcome(definition) => check_outcome_record(definition),
        Record::Version(version) => version.contents.iter().try_for_each(|change| match change {
            Change::Record(_, record) => check_record(record),
            Change::Facts(_, batch) if !batch.is_well_formed() => Err(error!(published_file_invalid)),
            _ => Ok(()),
        }),
        Record::Case(case) if case.step.then.is_empty() => Err(error!(dump_case_without_result)),
        _ => Ok(()),
    }
}

fn check_rule(rule: &Rule) -> Result<()> {
    let is_explained = match rule.provenance {
        Provenance::Taught { explained: count }
        | Provenance::Learned { fixed: count }
        | Provenance::Edited { fixed: count } => count as usize <= rule.main.relations.len(),
        Provenance::Written => true,
    };
    if !matches!(rule.name.datum(), Datum::Name(_) | Datum::Iri(_)) {
        return Err(error!(dump_rule_without_name));
    }
    if rule.step.then.is_empty() || !is_explained {
        return Err(error!(dump_rule_incomplete, rule = rule.name));
    }
    let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
    let needed: Vec<Var> = rule.step.vars().chain(worded.filter_map(Term::var)).collect();
    let given: Vec<Var> = rule.step.task.vars().collect();
    let mut bodies = [Bound::Lower, Bound::Upper].into_iter().filter_map(|bound| rule_body(rule, bound));
    let safety = bodies.try_for_each(|body| check_safety(&needed, &without_negated_atoms(&body), &given));
    safety.map_err(|error| error.about(message!(in_dumped_rule, rule = rule.name)))
}

fn check_outcome_record(definition: &OutcomeDefinition) -> Result<()> {
    let listed = definition.lists.iter().flat_map(|list| &list.rules);
    let mut bodies = listed.flat_map(|listed| listed.sure_if.iter().chain(&listed.as_learned));
    bodies.try_for_each(|body| check_safety(&[], &without_negated_atoms(body), &[Outcome::subject()]))
}

/// The body without its negated atoms. Learning writes `not owns(?x, ?thing)`, which is safe, but the check for typed
/// conditions would refuse it as a likely mistake.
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

pub fn is_mark(record: &Record) -> bool {
    matches!(record, Record::Lesson { text, .. } if text.starts_with(RESTORED))
}
