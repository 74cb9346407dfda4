//! What to know before judging a step: `reasons` why it could be wrong, and the `verdicts` so far.

use std::collections::BTreeSet;

use crate::kb::results::{Reply, listed, table_or_note, verdict_word};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::resolve_step;
use crate::model::{
    Binding, Cell, ErrorKind, Fact, Kind, Predicate, RecordedBinding, Result, Rule, Scenario, Step, Table, Value, Var,
    Verdict,
};
use crate::syntax::StepRef;

/// How many of a rule's accepted cases, and of the step's bindings, are compared.
const EXAMPLES: usize = 20;
const BINDINGS: usize = 4;
/// How many values of one feature are offered.
const VALUES: usize = 6;

/// Something that the step has or lacks, and how many of the examples are like it in that.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OfferedReason {
    alike: usize,
    is_lack: bool,
    because: String,
    examples: usize,
}

pub fn list_reasons(snapshot: &Snapshot, step: &StepRef) -> Result<Reply> {
    let (scenario, step) = resolve_step(snapshot, step)?;
    let (mut reasons, mut read_already) = (BTreeSet::new(), BTreeSet::new());
    for rule in snapshot.knowledge().rules_where(|rule| !rule.is_written() && rule.step.unify(&step).is_some()) {
        let examples = accepted_bindings(snapshot, rule, (scenario, &step));
        for binding in
            snapshot.reasoner().observe(scenario, rule, &step)?.iter().take(BINDINGS).map(RecordedBinding::binding)
        {
            let read: Vec<_> = rule.main.relations.iter().map(|literal| literal.substitute(&binding)).collect();
            let read = snapshot.names().printer().conditions(&read);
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
    let (mut table, mut seen) = (Table::new(&["because", "alike", "examples"]), BTreeSet::new());
    for reason in reasons.iter().filter(|reason| reason.alike < reason.examples && seen.insert(&reason.because)) {
        table.push([reason.because.as_str().into(), reason.alike.into(), reason.examples.into()]);
    }
    let note = match read_already.is_empty() {
        true => "No known fact tells this step from the accepted cases of a learned rule.".to_owned(),
        false => format!(
            "It differs from the accepted cases in {}. The rule reads that already, so it need not be given as a reason.",
            listed(&read_already, 3)
        ),
    };
    let has_both = !table.rows.is_empty() && !read_already.is_empty();
    let reply = table_or_note(table, &["because", "alike", "examples"], &note);
    Ok(if has_both { reply.noting(note) } else { reply })
}

/// The verdicts that hold in this scenario on any step of the task; `same` marks the one on this very step.
pub fn list_verdicts(snapshot: &Snapshot, step: &StepRef) -> Result<Reply> {
    const COLUMNS: [&str; 5] = ["step", "verdict", "who", "when", "same"];
    let (scenario, step) = resolve_step(snapshot, step)?;
    let mut table = Table::new(&COLUMNS);
    for case in snapshot.knowledge().teachings.cases_of_task(&step.task) {
        if snapshot.reasoner().case_in_force(scenario, &case.step).is_some_and(|one| one.scenario == case.scenario) {
            table.push([
                snapshot.spell_step(&case.step).into(),
                verdict_word(case.verdict).into(),
                Cell::text(case.author()),
                case.stamp.time().into(),
                (case.step == step).into(),
            ]);
        }
    }
    Ok(table_or_note(table, &COLUMNS[..4], "No step of that task has been judged."))
}

/// The bindings of the rule's accepted cases, other than `own`.
fn accepted_bindings(snapshot: &Snapshot, rule: &Rule, own: (Scenario, &Step)) -> Vec<(Scenario, Binding)> {
    let cases = snapshot.knowledge().teachings.cases_of_rule(rule.name);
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
    let names = snapshot.names();
    let printer = names.printer();
    let mut reasons = Vec::new();
    let is_fit = |one: &Predicate| one.arity <= 2 && !one.is_internal() && !one.name.is_rdf_machinery();
    for predicate in snapshot.ontology().predicates().into_iter().filter(is_fit) {
        snapshot.budget().check()?;
        let own = values_held(snapshot, scenario, predicate, object)?;
        let theirs = others.iter().map(|&(scenario, other)| values_held(snapshot, scenario, predicate, other));
        let theirs = theirs.collect::<Result<Vec<_>>>()?;
        for &value in own.iter().take(VALUES) {
            // An object is generalised to its concept, so any value of the feature is like it.
            let is_object = value.map_or(Ok(false), |value| has_concept(snapshot, scenario, value))?;
            let is_alike = |held: &&BTreeSet<_>| if is_object { !held.is_empty() } else { held.contains(&value) };
            reasons.push(OfferedReason {
                alike: theirs.iter().filter(is_alike).count(),
                is_lack: false,
                because: printer.fact(&Fact::new(predicate.name, [object].into_iter().chain(value))),
                examples: others.len(),
            });
        }
        if own.is_empty() && theirs.iter().all(|held| !held.is_empty()) {
            let any = if predicate.arity == 2 { ", _" } else { "" };
            let because = format!("not {}({}{any})", printer.value(predicate.name), printer.value(object));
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
