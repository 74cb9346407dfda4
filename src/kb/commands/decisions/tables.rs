//! `load … for` and `compile`, for decision tables.

use std::collections::BTreeSet;

use super::review::decided_concepts;
use crate::exchange::{DecisionTableFormat, TableCompilation, TableLoad, read_decision_tables, write_decision_table};
use crate::kb::commands::files::import_context::ImportContext;
use crate::kb::commands::files::moves::read_in_place;
use crate::kb::commands::files::withdraw::{report_difference, withdraw};
use crate::kb::commands::files::worksheets::check_answers_imported;
use crate::kb::results::Response;
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_arity, check_decided, check_known};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{Declaration, Field, Message, Origin, Predicate, Result, Source, Value, error, message};
use crate::reduce::RowSource;

pub fn is_table_file(path: &str) -> bool {
    DecisionTableFormat::to_read(path).is_some()
}

pub fn load_tables(
    transaction: &mut Transaction,
    path: &str,
    concept: Option<Value>,
    replacing: Option<&str>,
) -> Result<Response> {
    let format = DecisionTableFormat::to_read(path).ok_or_else(|| error!(load_for_needs_table).blaming(path))?;
    let concept = concept.ok_or_else(|| error!(decision_table_needs_concept, path))?;
    let read = |transaction: &mut Transaction, replaced| {
        let source = transaction.locate(path)?;
        let bytes = transaction.loader.read(source)?;
        let withdrawn = withdraw(transaction, source, replaced);
        let view = transaction.snapshot()?;
        let (database, context) = (&view.knowledge().database, &ImportContext::new(view, source, view.scenario(), &[]));
        let load = TableLoad { source, format, concept, database, context, budget: view.budget() };
        let loaded = read_decision_tables(&bytes, &load)?;

        for (declaration, line) in loaded.declarations {
            transaction.budget().check()?;
            let place = Origin { file_rank: withdrawn.file_rank, ..Origin::at(source, line) };
            if let Declaration::Clause(clause) = &declaration {
                check_arity(transaction, clause.head.predicate()).map_err(|error| error.at_origin(place))?;
            }
            let origin = transaction.ontology().next_origin(&declaration, place);
            transaction.declare(declaration, origin);
        }
        let (rules, outputs, inputs) = (loaded.rules, &loaded.outputs, Field::first(12, loaded.inputs.clone()));
        let mut response = report_difference(transaction, &withdrawn);
        response.notes.push(message!(decision_tables_read, rules, outputs = outputs.clone(), concept, inputs));
        response.notes.extend(loaded.notes);
        let snapshot = transaction.snapshot()?;
        response.notes.extend(outputs.iter().flat_map(|&output| report_other_rules(snapshot, output, concept, source)));
        let mut chosen = loaded.inputs;
        chosen.retain(|&input| snapshot.knowledge().is_outcome(input));
        Ok(response.noting((!chosen.is_empty()).then(|| message!(decision_table_reads_outcome, features = chosen))))
    };
    read_in_place(transaction, path, replacing, read).map(|(response, note)| response.noting(note))
}

/// A table that was compiled from rules, edited and loaded again stands beside those rules.
fn report_other_rules(snapshot: &Snapshot, outcome: Value, concept: Value, source: Source) -> Vec<Message> {
    let plan = snapshot.reasoner().plan(outcome, concept);
    let is_own = |row: &RowSource| matches!(row, RowSource::Clause(origin) if origin.source == source);
    let mut sources = Vec::from_iter(plan.rows.iter().map(|row| row.source));
    sources.dedup();
    let (earlier, later) = sources.split_at(sources.iter().position(is_own).unwrap_or(sources.len()));
    let later = Vec::from_iter(later.iter().copied().filter(|row| !is_own(row)));
    let notes = [
        (!earlier.is_empty()).then(|| message!(rules_before_table, outcome, rules = Field::first(5, earlier.to_vec()))),
        (!later.is_empty()).then(|| message!(rules_after_table, outcome, rules = Field::first(5, later))),
    ];
    notes.into_iter().flatten().collect()
}

pub fn write_table(
    transaction: &mut Transaction,
    outcome: Value,
    concept: Option<Value>,
    path: &str,
) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    snapshot.locate(path)?;
    let format = DecisionTableFormat::to_write(path).ok_or_else(|| error!(compile_format_unknown).blaming(path))?;
    check_decided(snapshot, outcome)?;
    concept.map_or(Ok(()), |concept| check_known(snapshot, Predicate::concept(concept)))?;
    let concepts = concept.map_or_else(|| decided_concepts(snapshot, outcome), |concept| vec![concept]);
    let [concept] = concepts[..] else { return Err(error!(decision_table_concept_ambiguous, outcome, concepts)) };
    let (reasoner, scenario, database) = (snapshot.reasoner(), snapshot.scenario(), &snapshot.knowledge().database);
    let written = write_decision_table(&TableCompilation { reasoner, scenario, outcome, concept, format })?;

    let (rules, rows, inputs) = (written.rules, written.rows, &written.inputs);
    let among_inputs = |is_so: &dyn Fn(Value) -> bool| Vec::from_iter(inputs.iter().copied().filter(|&it| is_so(it)));
    let derived = among_inputs(&|input| !snapshot.ontology().clauses_for(input).is_empty());
    let several = among_inputs(&|input| {
        let mut subjects = BTreeSet::new();
        !database.feature_schema(input).is_single()
            && reasoner.stated_values(scenario, input).any(|(subject, _)| !subjects.insert(subject))
    });
    if let Some(feature) = several.first() {
        return Err(error!(decision_table_needs_single, feature));
    }
    let verdicts = reasoner.verdicts(scenario, snapshot.knowledge().outcome(outcome), None).len();
    let loses_doubt = written.doubts_categories && format == DecisionTableFormat::Sheet;
    let inputs = Field::first(12, inputs.clone());
    let response = Response::saying(message!(decision_table_written, path, outcome, rules, rows, inputs))
        .noting((!derived.is_empty()).then(|| message!(decision_table_takes_derived, features = derived)))
        .noting((verdicts > 0).then(|| message!(decision_table_lacks_verdicts, verdicts)))
        .noting(loses_doubt.then(|| message!(sheet_doubts_no_category)));
    check_answers_imported(transaction, path, &[], false)?;
    write_later(transaction, path, &written.bytes)?;
    Ok(response)
}
