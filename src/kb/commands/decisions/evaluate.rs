//! `evaluate`: how often the rules are right, for each outcome and each group.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kb::commands::files::previews::try_table;
use crate::kb::explain::rule_lists::read_by;
use crate::kb::results::{EvaluationRow, Output, Response};
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::learn::{LearnOptions, Trial, labels_of, learn_outcome, stand_ins, trials};
use crate::model::{Field, ImportOptions, Message, Predicate, Result, RuleList, Value, error, message};

/// A feature with more values than this does not divide the objects into groups.
const MOST_GROUPS: usize = 100;

type Groups = BTreeMap<Option<Value>, Vec<Trial>>;

pub fn evaluate(
    snapshot: &Snapshot,
    outcome: Value,
    concept: Option<Value>,
    on: Option<(&str, &ImportOptions)>,
    by: Option<Value>,
) -> Result<Response> {
    check_decided(snapshot, outcome)?;
    let concept = concept_evaluated(snapshot, outcome, concept.or(on.and_then(|(_, options)| options.concept)))?;
    let (plan, lists) = (snapshot.reasoner().plan(outcome, concept), snapshot.knowledge().teachings.lists(outcome));
    let list = lists.iter().find(|list| Some(list.concept) == plan.list);
    let mut fork = Transaction::fork(snapshot, Arc::new(snapshot.state()));
    let (trials, mut notes) = match on {
        Some((path, options)) => on_table(&mut fork, outcome, concept, path, options)?,
        None => on_past_decisions(&mut fork, outcome, concept, list)?,
    };
    let view = fork.snapshot()?;
    let groups = grouped(view, &trials, by)?;

    let (right, undecided) = (count(&trials, is_right), count(&trials, |trial| trial.decided.is_none()));
    let accuracy = share(right, trials.len());
    notes.insert(0, message!(evaluated, right, count = trials.len(), accuracy, undecided));
    let values = BTreeSet::from_iter(trials.iter().flat_map(|trial| [Some(trial.actual), trial.decided]).flatten());
    notes.extend(values.iter().map(|&value| outcome_note(&trials, value)));
    notes.extend(by.into_iter().flat_map(|feature| group_notes(feature, &groups, &values)));
    if let Some(list) = list {
        notes.extend(stand_in_notes(view, outcome, list, &read_by(&plan.rows), &trials)?);
    }
    let summary = vec![("count", trials.len().into()), ("accuracy", accuracy.into())];
    Ok(Response { summary, notes, ..Response::of(Output::Evaluation(matrix(&groups))) })
}

fn concept_evaluated(snapshot: &Snapshot, outcome: Value, named: Option<Value>) -> Result<Value> {
    match (named, &Vec::from_iter(snapshot.reasoner().subject_concepts(outcome))[..]) {
        (Some(Value::OBJECT), _) | (None, []) => Ok(Value::OBJECT),
        (Some(concept), _) => check_known(snapshot, Predicate::concept(concept)).map(|()| concept),
        (None, &[concept]) => Ok(concept),
        (None, &[one, other, ..]) => Err(error!(evaluation_concept_ambiguous, outcome, one, other)),
    }
}

/// Learned rules are learned again without each part of the past decisions. Other rules are simply applied.
fn on_past_decisions(
    fork: &mut Transaction,
    outcome: Value,
    concept: Value,
    list: Option<&RuleList>,
) -> Result<(Vec<Trial>, Vec<Message>)> {
    let scenario = list.map_or(fork.scenario(), |list| list.scenario);
    fork.session_mut().scenario = scenario;
    let past = labels_of(fork.reasoner(), scenario, outcome, concept)?;
    if past.is_empty() {
        return Err(error!(nothing_to_evaluate, outcome));
    }
    let Some(list) = list else {
        return Ok((trials(fork.reasoner(), scenario, outcome, &past)?, vec![message!(evaluated_on_past)]));
    };
    let options = LearnOptions { concept: Some(list.concept), ..LearnOptions::default() };
    let mut trials = fork.with_draft(|draft, stamp| learn_outcome(draft, scenario, outcome, options, stamp))?.held_out;
    trials.retain(|trial| past.binary_search_by_key(&trial.object, |past| past.0).is_ok());
    if trials.is_empty() {
        return Err(error!(too_few_to_evaluate, outcome));
    }
    let left_out = past.len() - trials.len();
    Ok((trials, vec![message!(evaluated_by_cross_validation, left_out)]))
}

fn on_table(
    fork: &mut Transaction,
    outcome: Value,
    concept: Value,
    path: &str,
    options: &ImportOptions,
) -> Result<(Vec<Trial>, Vec<Message>)> {
    let table = try_table(fork, path, options, concept, outcome)?;
    if table.outcomes.is_empty() {
        return Err(error!(table_lacks_outcome, path, outcome).blaming(path));
    }
    let snapshot = fork.snapshot()?;
    let (blank, stored) = (table.rows - table.outcomes.len(), table.decided_already);
    let notes = [message!(evaluated_on_table, path, blank, outcome, stored)].into_iter().chain(table.notes).collect();
    Ok((trials(snapshot.reasoner(), snapshot.scenario(), outcome, &table.outcomes)?, notes))
}

/// An object with several values of the feature is in each of their groups.
fn grouped(view: &TransactionView, trials: &[Trial], by: Option<Value>) -> Result<Groups> {
    let Some(feature) = by else { return Ok([(None, trials.to_vec())].into()) };
    check_known(view, Predicate::feature(feature))?;
    let (evaluator, mut values) = (view.reasoner().evaluator(view.scenario()), FxHashMap::<_, BTreeSet<_>>::default());
    for row in evaluator.lookup(Predicate::feature(feature), &[None, None])?.iter() {
        values.entry(row[0]).or_default().insert(Some(evaluator.same_objects().usual_name(row[1])));
    }
    let (mut groups, blank) = (Groups::new(), BTreeSet::from([None]));
    for trial in trials {
        values.get(&trial.object).unwrap_or(&blank).iter().for_each(|&it| groups.entry(it).or_default().push(*trial));
    }
    if groups.len() > MOST_GROUPS {
        return Err(error!(too_many_groups, feature, count = groups.len(), most = MOST_GROUPS).blaming(feature));
    }
    Ok(groups)
}

fn matrix(groups: &Groups) -> Vec<EvaluationRow> {
    let mut rows = Vec::new();
    for (&group, trials) in groups {
        let mut cells = BTreeMap::<_, usize>::new();
        trials.iter().for_each(|trial| *cells.entry((trial.actual, trial.decided)).or_default() += 1);
        for (&(actual, decided), &count) in &cells {
            let of_actual = share(count, cells.iter().filter(|cell| cell.0.0 == actual).map(|cell| cell.1).sum());
            let of_decided = share(count, cells.iter().filter(|cell| cell.0.1 == decided).map(|cell| cell.1).sum());
            rows.push(EvaluationRow { group, actual, decided, count, of_actual, of_decided });
        }
    }
    rows
}

fn outcome_note(trials: &[Trial], value: Value) -> Message {
    let right = count(trials, |trial| is_right(trial) && trial.actual == value);
    let (given, due) = (count(trials, |it| it.decided == Some(value)), count(trials, |it| it.actual == value));
    let (precision, recall) = (share(right, given), share(right, due));
    message!(outcome_evaluated, value, given, precision, due, recall)
}

fn group_notes(feature: Value, groups: &Groups, values: &BTreeSet<Value>) -> Vec<Message> {
    let note = |(&group, trials): (&Option<Value>, &Vec<Trial>)| {
        let rate = |test: &dyn Fn(&Trial) -> bool| share(count(trials, test), trials.len());
        let rates = values.iter().map(|&value| {
            let (given, due) = (rate(&|it| it.decided == Some(value)), rate(&|it| it.actual == value));
            message!(outcome_rate, value, given, due)
        });
        let (accuracy, rates) = (rate(&is_right), Field::list(rates));
        message!(group_evaluated, feature, group, count = trials.len(), accuracy, rates)
    };
    groups.iter().map(note).collect()
}

/// `read` are the features that the rules test.
fn stand_in_notes(
    view: &TransactionView,
    outcome: Value,
    list: &RuleList,
    read: &BTreeSet<Value>,
    trials: &[Trial],
) -> Result<Vec<Message>> {
    let (ignoring, objects) = (&list.evidence.ignoring, Vec::from_iter(trials.iter().map(|trial| trial.object)));
    let columns = view.ontology().layouts_of(list.concept).flat_map(|layout| &layout.columns).map(|it| it.1.name);
    let mut columns = BTreeSet::from_iter(columns.chain(read.iter().copied()));
    columns.retain(|column| *column != outcome && !ignoring.contains(column));
    let mut notes = Vec::new();
    for &ignored in ignoring {
        let found = stand_ins(view.reasoner(), view.scenario(), &objects, ignored, columns.iter().copied())?;
        let described = |(column, strength)| message!(stand_in, column, strength, is_read = read.contains(&column));
        let columns = Field::first(8, found.into_iter().map(described));
        notes.extend((!columns.is_empty()).then(|| message!(ignored_has_stand_ins, ignored, columns)));
    }
    Ok(notes)
}

fn is_right(trial: &Trial) -> bool {
    trial.decided == Some(trial.actual)
}

fn count(trials: &[Trial], test: impl Fn(&Trial) -> bool) -> usize {
    trials.iter().filter(|trial| test(trial)).count()
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
