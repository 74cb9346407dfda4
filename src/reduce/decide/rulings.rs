//! What is known of an outcome besides the vote: past decisions, verdicts, and what the expert laid down.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Certainty;
use crate::model::{
    Bounds, Case, Comparator, Condition, Ensemble, Error, Expr, Fact, InducedRule, Literal, Origin, Predicate,
    Provenance, Result, Rule, Scenario, Step, Term, Test, Value, Var, Verdict,
};
use crate::reduce::{Bound, Reasoner, condition_body, rule_body};

/// The author of the cases that `learn` makes of past decisions. All other cases are an expert's.
pub const PAST_DECISIONS: &str = "past decisions";

/// Of the rulings whose body certainly holds, the first decides. If an earlier one with another
/// value might hold, or any does when the vote decides, the decision is unknown.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// A condition on [`Ensemble::subject`].
    pub body: Vec<Literal>,
    pub value: Term,
    pub certainty: Certainty,
    pub authority: Authority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    /// A clause for the outcome.
    Clause(Origin),
    Written(Value),
    /// What the expert added to this learned rule keeps the object out of it.
    Refinement(Value),
    Taught(Value),
    /// What the expert added to this learned rule may, by its bounds, keep the object out of it.
    Reservation(Value),
}

impl Authority {
    pub fn rule(self) -> Option<Value> {
        match self {
            Authority::Clause(_) => None,
            Authority::Written(rule)
            | Authority::Refinement(rule)
            | Authority::Taught(rule)
            | Authority::Reservation(rule) => Some(rule),
        }
    }

    pub fn is_written(self) -> bool {
        matches!(self, Authority::Clause(_) | Authority::Written(_))
    }

    /// Whether it settles its objects for good, so that they have nothing to teach.
    pub fn is_firm(self) -> bool {
        self.is_written() || matches!(self, Authority::Refinement(_))
    }
}

impl Reasoner {
    /// The outcomes that are stated, not derived: objects with their values, in no particular order.
    pub fn past_decisions(&self, scenario: Scenario, outcome: Value) -> impl Iterator<Item = (Value, Value)> {
        let column =
            move |layer, position| self.knowledge.database.column(layer, Predicate::feature(outcome), position);
        scenario.layers().flat_map(move |layer| column(layer, 0).zip(column(layer, 1)))
    }

    pub fn past_decision(&self, scenario: Scenario, outcome: Value, object: Value) -> Option<Value> {
        let stated = |layer| self.knowledge.database.stated(layer, Predicate::feature(outcome), &[Some(object), None]);
        scenario.layers().flat_map(stated).map(|(fact, _)| fact.values[1]).next()
    }

    /// The instances of `concept` that have no stated outcome, sorted.
    pub fn undecided(&self, scenario: Scenario, outcome: Value, concept: Value) -> Result<Vec<Value>> {
        let decided: FxHashSet<Value> = self.past_decisions(scenario, outcome).map(|(object, _)| object).collect();
        let mut members = self.evaluator(scenario).lookup(Predicate::concept(concept), &[None])?;
        members.sort();
        Ok(members.iter().map(|row| row[0]).filter(|object| !decided.contains(object)).collect())
    }

    /// The expert's cases that are in force for the outcome: about `only` that object, or all.
    pub fn verdicts(&self, scenario: Scenario, outcome: Value, only: Option<Value>) -> Vec<Arc<Case>> {
        let (pattern, teachings) =
            (Ensemble::pattern(outcome, Term::Var(Var::named("value"))), &self.knowledge.teachings);
        let counts = |case: &&Arc<Case>| {
            case.stamp.author != PAST_DECISIONS
                && pattern.unify(&case.step).is_some()
                && self.case_in_force(scenario, &case.step).is_some_and(|other| other.scenario == case.scenario)
        };
        match only {
            Some(object) => {
                teachings.cases_of_task(&Fact::new(pattern.task.name, [object])).filter(counts).cloned().collect()
            }
            None => teachings.cases().filter(counts).cloned().collect(),
        }
    }

    /// The first clause or written rule that certainly gives the object a value, and that value.
    pub fn written_outcome(
        &self,
        scenario: Scenario,
        outcome: Value,
        object: Value,
    ) -> Result<Option<(Authority, Value)>> {
        let mut rulings = self.rulings(scenario, outcome);
        rulings.retain(|ruling| ruling.authority.is_written());
        let ruled = self.rule_on(scenario, &rulings, &[object], None)?;
        Ok(ruled[0].values.first().map(|&(ruling, value)| (rulings[ruling].authority, value)))
    }

    /// For [`Case::grounds`]: what the step's object has of all that the leading list and the rulings read.
    pub fn grounds(&self, scenario: Scenario, step: &Step) -> Result<Vec<Fact>> {
        let Some(ensemble) = self.knowledge.teachings.ensemble_of(step) else { return Ok(Vec::new()) };
        let (rulings, mut read) = (self.rulings(scenario, ensemble.outcome), BTreeSet::new());
        let leading = ensemble.vote.leading_only().tests;
        for literal in leading.iter().chain(rulings.iter().map(|ruling| &ruling.body)).flatten() {
            literal.visit_atoms(&mut |atom| {
                read.extend((atom.terms[0] == Term::Var(Ensemble::subject())).then(|| atom.predicate()));
            });
        }
        let mut grounds = Vec::new();
        for predicate in read.into_iter().filter(|predicate| predicate.name != ensemble.outcome) {
            let pattern = Vec::from_iter((0..predicate.arity).map(|nth| (nth == 0).then_some(step.task.values[0])));
            let rows = self.evaluator(scenario).lookup(predicate, &pattern)?;
            grounds.extend(rows.iter().map(|row| Fact::new(predicate.name, row.iter().copied())));
        }
        grounds.sort();
        Ok(grounds)
    }

    /// In the order in which they decide.
    pub fn rulings(&self, scenario: Scenario, outcome: Value) -> Vec<Ruling> {
        let clauses = self.knowledge.ontology().clauses_for(outcome);
        let mut rulings = Vec::from_iter(clauses.into_iter().map(|(origin, clause)| {
            Ruling::new(&clause.head.terms, &clause.body, Certainty::Sure, Authority::Clause(origin))
        }));

        let pattern = Ensemble::pattern(outcome, Term::Var(Var::named("value")));
        let rules = self.knowledge.rules_where(|rule| {
            rule.provenance != Provenance::Induced
                && rule.step.parts().map(|part| part.predicate()).eq(pattern.parts().map(|part| part.predicate()))
                && rule.step.task.terms[0] == rule.step.then[0].terms[0]
        });
        for (bound, certainty) in [(Bound::Lower, Certainty::Sure), (Bound::Upper, Certainty::Plausible)] {
            for rule in rules.iter().filter(|rule| bound == Bound::Lower || !rule.is_written()) {
                let authority = if rule.is_written() { Authority::Written } else { Authority::Taught }(rule.name);
                let head = &rule.step.then[0].terms;
                rulings.extend(rule_body(rule, bound).map(|body| Ruling::new(head, &body, certainty, authority)));
            }
        }
        if let Some(ensemble) = self.knowledge.teachings.ensemble(outcome) {
            ensemble.rules.iter().for_each(|&induced| self.refinements(scenario, ensemble, induced, &mut rulings));
        }
        rulings
            .sort_by_key(|ruling| (!ruling.authority.is_firm(), matches!(ruling.authority, Authority::Reservation(_))));
        rulings
    }

    /// Rulings for where the expert's additions to a learned rule keep it from applying.
    fn refinements(&self, scenario: Scenario, ensemble: &Ensemble, induced: InducedRule, rulings: &mut Vec<Ruling>) {
        let Some(rule) = self.knowledge.teachings.rule(induced.name).filter(|rule| induced.is_refined(rule)) else {
            return;
        };
        let (found, own) = (&rule.main.relations[..induced.found as usize], rule.step.then[0].terms[1]);
        let gained = induced.gained(rule);
        let excluded = |inside: Bound, outside: Bound| {
            let lacking =
                gained.as_ref().and_then(|gained| condition_body(gained, outside)).map(|body| vec![Literal::Not(body)]);
            let blocked = rule.except_when.iter().filter_map(|condition| condition_body(condition, inside));
            Vec::from_iter(lacking.into_iter().chain(blocked).map(|body| [found, &body].concat()))
        };
        let (surely, perhaps) = (excluded(Bound::Lower, Bound::Upper), excluded(Bound::Upper, Bound::Lower));
        let certainty = Certainty::Plausible;
        for body in perhaps.into_iter().filter(|body| !surely.contains(body)) {
            rulings.push(Ruling { body, value: own, certainty, authority: Authority::Reservation(rule.name) });
        }
        let Some(value) = self.instead(scenario, ensemble, rule).map(Term::Value) else { return };
        let authority = Authority::Refinement(rule.name);
        rulings.extend(surely.into_iter().map(|body| Ruling { body, value, certainty, authority }));
    }

    /// The outcome that the rule's rejected cases had most often, or else the commonest other one.
    fn instead(&self, scenario: Scenario, ensemble: &Ensemble, rule: &Rule) -> Option<Value> {
        let mut counts: BTreeMap<Value, usize> = BTreeMap::new();
        for case in self.knowledge.teachings.cases_of_rule(rule.name).filter(|case| case.verdict == Verdict::Rejected) {
            let object = case.step.task.values[0];
            let verdicts = self.verdicts(scenario, ensemble.outcome, Some(object));
            let accepted = verdicts.iter().find(|case| case.verdict == Verdict::Accepted);
            let value = accepted.map(|case| case.step.then[0].values[1]);
            if let Some(value) = value.or_else(|| self.past_decision(scenario, ensemble.outcome, object)) {
                *counts.entry(value).or_default() += 1;
            }
        }
        let values = counts.keys().chain(ensemble.vote.values.iter().rev()).copied();
        values.filter(|&value| Term::Value(value) != rule.step.then[0].terms[1]).max_by_key(|value| counts.get(value))
    }
}

impl Ruling {
    /// `head` is the object and its value.
    fn new(head: &[Term], body: &[Literal], certainty: Certainty, authority: Authority) -> Ruling {
        let subject = Term::Var(Ensemble::subject());
        let mut swap = |term: Term| match term {
            Term::Var(_) if term == head[0] => subject,
            _ if term == subject => Term::Var(head[0].var().unwrap_or(Var::named("x_"))),
            _ => term,
        };
        let mut body: Vec<Literal> = body.iter().map(|literal| literal.map_terms(&mut swap)).collect();
        if let Term::Value(object) = head[0] {
            body.push(Literal::Compare(Expr::Term(subject), Comparator::Equal, Expr::value(object)));
        }
        Ruling { body, value: swap(head[1]), certainty, authority }
    }

    /// Fails if the two are clauses of which neither comes first.
    pub fn check_order(&self, other: &Ruling) -> Result<()> {
        match (self.authority, other.authority) {
            (Authority::Clause(one), Authority::Clause(another)) if one == another && self.value != other.value => {
                let message =
                    "this line has clauses that give different outcomes; give each its own, as the first decides";
                Err(Error::new(message).at_origin(one))
            }
            _ => Ok(()),
        }
    }

    /// The condition under which it gives a value other than `value`; `None` if it never does.
    pub fn against(&self, value: Value) -> Option<Vec<Literal>> {
        let differs = |var| Literal::Compare(Expr::var(var), Comparator::NotEqual, Expr::value(value));
        let body = self.body.iter().cloned().chain(self.value.var().filter(|_| value != Value::UNKNOWN).map(differs));
        (self.value != Term::Value(value)).then(|| body.collect())
    }
}

impl InducedRule {
    pub fn is_refined(self, rule: &Rule) -> bool {
        rule.main.relations.len() > self.found as usize || !rule.except_when.is_empty()
    }

    /// The relations that the expert added to the main condition, with the bounds on their variables.
    pub fn gained(self, rule: &Rule) -> Option<Condition> {
        let (found, gained) = rule.main.relations.split_at(self.found as usize);
        let old = Literal::outer_vars(found);
        let is_new = |test: &Test| test.var != Ensemble::subject() && !old.contains(&test.var);
        let Bounds { mut lower, mut upper } = rule.main.bounds.clone().unwrap_or_default();
        lower.retain(is_new);
        upper.retain(|clause| clause.iter().any(is_new));
        (!gained.is_empty()).then(|| Condition { relations: gained.to_vec(), bounds: Some(Bounds { lower, upper }) })
    }
}
