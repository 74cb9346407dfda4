//! What to know before judging a step: `reasons` why it could be wrong, and the `verdicts` so far.

use std::collections::BTreeSet;

use crate::engine;
use crate::kb::results::{Output, ReasonRow, Response, VerdictRow, judge_of};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::resolve_step;
use crate::model::{
    Atom, Binding, CaseKind, ErrorKind, Field, Kind, Literal, Need, Predicate, RecordedBinding, Result, Rule, Scenario,
    Step, Term, Value, Var, Verdict, message,
};
use crate::syntax::StepRef;

/// How many of a rule's accepted cases, and of the step's bindings, are compared.
const EXAMPLES: usize = 20;
const BINDINGS: usize = 4;
/// How many values of one feature are offered.
const VALUES: usize = 6;

/// A possible reason for a rejection: something that the step has or lacks. `alike` of the `examples` share that.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OfferedReason {
    alike: usize,
    is_lack: bool,
    because: Literal,
    examples: usize,
}

pub fn list_reasons(snapshot: &Snapshot, step: &StepRef) -> Result<Response> {
    let (scenario, step) = resolve_step(snapshot, step)?;
    let (mut reasons, mut read_already) = (BTreeSet::new(), BTreeSet::new());
    for rule in snapshot.knowledge().rules_where(|rule| !rule.is_written() && rule.step.unify(&step).is_some()) {
        let examples = accepted_bindings(snapshot, rule, (scenario, &step));
        for binding in
            snapshot.reasoner().observe(scenario, rule, &step)?.iter().take(BINDINGS).map(RecordedBinding::binding)
        {
            // Treat all anonymous variables as equal when comparing literals.
            let mut alike =
                |term: Term| if term.var().is_some_and(|var| var.is_anonymous()) { any_value() } else { term };
            let read = Vec::from_iter(
                rule.main.relations.iter().map(|literal| literal.substitute(&binding).map_terms(&mut alike)),
            );
            for (&var, &object) in binding.iter().filter(|(_, object)| object.kind() == Kind::Name) {
                for reason in contrast(snapshot, (scenario, object), &counterparts(&examples, var))? {
                    if !read.contains(&reason.because) {
                        reasons.insert(reason);
                    } else if reason.alike == 0 && reason.examples > 0 {
                        read_already.insert(reason.because);
                    }
                }
            }
        }
    }
    let mut seen = BTreeSet::new();
    let telling = reasons.iter().filter(|reason| reason.alike < reason.examples && seen.insert(&reason.because));
    let rows = telling.map(|&OfferedReason { ref because, alike, examples, .. }| ReasonRow {
        because: because.clone(),
        alike,
        examples,
    });
    let response = Response::of(Output::Reasons(rows.collect()));
    Ok(match read_already.is_empty() {
        true => response.if_empty(message!(no_reasons)),
        false => response.noting(message!(reasons_read_already, reasons = Field::first(3, read_already))),
    })
}

/// The verdicts that hold in this scenario on any step of the task; `same` marks the one on this very step.
pub fn list_verdicts(snapshot: &Snapshot, step: &StepRef) -> Result<Response> {
    let (scenario, step) = resolve_step(snapshot, step)?;
    let reasoner = snapshot.reasoner();
    let mut cases = Vec::from_iter(snapshot.knowledge().teachings.cases.of_task(&step.task));
    cases.retain(|case| reasoner.case_in_force(scenario, &case.step).is_some_and(|one| one.scenario == case.scenario));
    // A verdict on a decision is also filed as a case of the learned rule. That case is not a past decision to report.
    let mut is_judged = false;
    for case in cases.iter().filter(|case| case.kind == CaseKind::Judged && case.verdict == Verdict::Accepted) {
        is_judged |= !reasoner.is_stale(case, scenario)?;
    }
    cases.retain(|case| case.kind == CaseKind::Judged || !is_judged);
    let rows = cases.iter().map(|case| VerdictRow {
        step: case.step.clone(),
        verdict: case.verdict,
        who: judge_of(case),
        when: case.stamp.seconds,
        same: case.step == step,
    });
    Ok(Response::of(Output::Verdicts(rows.collect())).if_empty(message!(no_verdicts)))
}

/// The bindings of the rule's accepted cases, other than `own`.
fn accepted_bindings(snapshot: &Snapshot, rule: &Rule, own: (Scenario, &Step)) -> Vec<(Scenario, Binding)> {
    let cases = snapshot.knowledge().teachings.cases.of_rule(rule.name);
    let accepted = cases.filter(|case| case.verdict == Verdict::Accepted && (case.scenario, &case.step) != own);
    let bound = accepted.filter_map(|case| Some((case.scenario, case.under(rule.name)?.bindings.first()?.binding())));
    bound.take(EXAMPLES).collect()
}

/// What `object` has, and what it lacks that all of `others` have.
fn contrast(
    snapshot: &Snapshot,
    (scenario, object): (Scenario, Value),
    others: &[(Scenario, Value)],
) -> Result<Vec<OfferedReason>> {
    let mut reasons = Vec::new();
    let is_fit = |one: &Predicate| one.arity <= 2 && !one.is_internal() && !one.name.is_rdf_machinery();
    for predicate in snapshot.ontology().predicates().into_iter().filter(is_fit) {
        snapshot.budget().check()?;
        let own = values_held(snapshot, scenario, predicate, object)?;
        let theirs = others.iter().map(|&(scenario, other)| values_held(snapshot, scenario, predicate, other));
        let theirs = theirs.collect::<Result<Vec<_>>>()?;
        for &value in own.iter().take(VALUES) {
            // A value that is an object will be generalised to its concept, so an example with any value counts as
            // alike.
            let is_object = value.map_or(Ok(false), |value| has_concept(snapshot, scenario, value))?;
            let is_alike = |held: &&BTreeSet<_>| if is_object { !held.is_empty() } else { held.contains(&value) };
            reasons.push(OfferedReason {
                alike: theirs.iter().filter(is_alike).count(),
                is_lack: false,
                because: Literal::Atom(Atom::new(predicate.name, [object].into_iter().chain(value).map(Term::Value))),
                examples: others.len(),
            });
        }
        let is_missing = || {
            let need = Need { feature: predicate.name, subject: object };
            engine::is_missing(&snapshot.reasoner().evaluator(scenario), need).unwrap_or(false)
        };
        if own.is_empty() && theirs.iter().all(|held| !held.is_empty()) && !is_missing() {
            let terms = [Term::Value(object), any_value()].into_iter().take(predicate.arity.into());
            let because = Literal::Not(vec![Literal::Atom(Atom::new(predicate.name, terms))]);
            reasons.push(OfferedReason { alike: 0, is_lack: true, because, examples: others.len() });
        }
    }
    Ok(reasons)
}

/// The object's values of a feature; for a concept that it is in, one `None`.
fn values_held(
    snapshot: &Snapshot,
    scenario: Scenario,
    predicate: Predicate,
    object: Value,
) -> Result<BTreeSet<Option<Value>>> {
    match snapshot.reasoner().evaluator(scenario).lookup(predicate, &[Some(object), None][..predicate.arity.into()]) {
        // An unfinished clause elsewhere should not hide the other reasons.
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(BTreeSet::new()),
        rows => Ok(rows?.iter().map(|row| row.get(1).copied()).collect()),
    }
}

fn has_concept(snapshot: &Snapshot, scenario: Scenario, value: Value) -> Result<bool> {
    Ok(value.kind() == Kind::Name && !snapshot.reasoner().evaluator(scenario).concepts_of(value)?.is_empty())
}

fn counterparts(examples: &[(Scenario, Binding)], var: Var) -> Vec<(Scenario, Value)> {
    examples.iter().filter_map(|(scenario, binding)| Some((*scenario, *binding.get(&var)?))).collect()
}

fn any_value() -> Term {
    Term::Var(Var::anonymous(0))
}
