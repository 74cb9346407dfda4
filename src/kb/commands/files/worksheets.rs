//! Worksheets: tables of the undecided objects that lack a value, exported to be filled in and imported again.
//!
//! Unlike other files, a worksheet is not withdrawn when a later round is imported under the same name. An answer stays
//! until another answer replaces it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::import::read_file;
use crate::exchange::{Imported, LARGEST_UNEXPECTED_WORKSHEET, worksheet_headers};
use crate::kb::commands::renaming::records::pass_on_renamings;
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{holds_answers, is_worksheet};
use crate::kb::transaction::Transaction;
use crate::model::{
    Change, Direction, Fact, FactBatch, Field, ImportOptions, Origin, Predicate, Result, Scenario, Source, Value,
    error, message,
};
use crate::syntax::quote;

/// Turns a worksheet's answers into typed facts, so that another file can take its name.
pub fn keep_answers_as_typed(transaction: &mut Transaction, source: Source) {
    for batch in transaction.knowledge().database.batches(Some(source)) {
        let typed = FactBatch { source: Source::TYPED, lines: vec![0; batch.len()], ..batch.clone() };
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
        transaction.state_all(typed);
    }
    pass_on_renamings(transaction, source, None);
}

pub fn take_answers(transaction: &mut Transaction, source: Source, sheet: Imported) -> Result<Response> {
    let scenario = transaction.scenario();
    let (objects, answers): (Vec<_>, Vec<_>) =
        sheet.batches.into_iter().partition(|batch| batch.predicate == Predicate::concept(Value::OBJECT));
    for (row, line) in objects.iter().flat_map(FactBatch::rows) {
        if let Some(slip) = transaction.names().unheard_of(row[0]) {
            return Err(slip.at_origin(Origin::at(source, line)));
        }
    }
    let sources = worksheets_about(transaction, &answers);
    let (mut kept, mut replaced, mut new, mut known) = (Vec::new(), Vec::new(), 0_usize, 0_usize);
    for batch in &answers {
        transaction.budget().check()?;
        let mut own = FactBatch::new(scenario, source, batch.predicate);
        for (row, line) in batch.rows() {
            let answer = Fact::new(batch.predicate.name, row.iter().copied());
            let earlier = stated_about(transaction, &answer);
            let same = || earlier.iter().filter(|(_, fact, _)| *fact == answer);
            if same().next().is_some() {
                known += 1;
                // Do not restate a fact that another file owns, or it would survive that file's withdrawal.
                if same().all(|&(layer, _, origin)| (layer, origin.source) != (scenario, source)) {
                    continue;
                }
            } else {
                new += 1;
                let is_answer = |(layer, _, origin): &(Scenario, Fact, Origin)| {
                    *layer == scenario && sources.contains(&origin.source)
                };
                replaced.extend(earlier.into_iter().filter(is_answer));
            }
            own.push(row, line);
        }
        kept.push(own);
    }
    for (layer, fact, origin) in &replaced {
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(FactBatch::of(*layer, fact, *origin))));
    }
    // Clear the line numbers of earlier rounds' answers, as they refer to no row of this file.
    for batch in
        transaction.knowledge().database.batches(Some(source)).into_iter().filter(|batch| batch.scenario == scenario)
    {
        kept.push(FactBatch { lines: vec![0; batch.len()], ..batch.clone() });
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
    }
    kept.into_iter().for_each(|batch| transaction.state_all(batch));

    let file = source.file_name().unwrap_or_default();
    let facts = Field::first(5, replaced.iter().map(|(_, fact, _)| message!(as_typed, text = fact)));
    let mut response = Response::of(Output::Imported(sheet.report))
        .noting(message!(worksheet_read, file, new, known))
        .noting((!facts.is_empty()).then(|| message!(answers_replaced, facts)));
    response.notes.extend(sheet.notes);
    Ok(response)
}

/// Refuses to let a table with these `columns` replace what may be a worksheet with answers that are not known. Unless a
/// worksheet `is_expected` there, the file may also be an earlier result, so only answers for blanks count.
pub fn check_answers_imported(view: &TransactionView, path: &str, columns: &[String], is_expected: bool) -> Result<()> {
    let source = view.locate(path)?;
    let is_expected = is_expected || holds_answers(view, source);
    // Any other file that was read is never overwritten.
    let size = is_worksheet(view, source).then(|| view.loader.open(source).ok()).flatten().map(|(_, size)| size);
    let size = size.filter(|&size| is_expected || size <= LARGEST_UNEXPECTED_WORKSHEET);
    let Some(bytes) = size.and_then(|_| view.loader.read(source).ok()) else { return Ok(()) };
    if !is_expected && worksheet_headers(&bytes, source, view.budget()).is_none_or(|headers| headers == columns) {
        return Ok(());
    }
    let sheet = match read_file(view, &bytes, (source, view.scenario()), &ImportOptions::default(), &[]) {
        Ok(sheet) if sheet.is_worksheet => sheet,
        Err(error) if !["file_empty", "worksheet_feature_unknown"].contains(&error.code()) => {
            return Err(error!(worksheet_unreadable, path, cause = error.cause().clone()).blaming(path));
        }
        _ => return Ok(()),
    };
    let evaluator = view.reasoner().evaluator(view.scenario());
    let is_for_blank = |answer: &Fact| {
        let (feature, object) = answer.topic();
        evaluator.lookup(Predicate::feature(feature), &[Some(object), None]).is_ok_and(|values| values.is_empty())
    };
    let answers = sheet.batches.iter().filter(|batch| batch.predicate.arity == 2);
    let answers =
        answers.flat_map(|batch| batch.rows().map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied())));
    let is_new = |answer: &Fact| stated_about(view, answer).iter().all(|(_, fact, _)| fact != answer);
    let new = Vec::from_iter(answers.filter(|answer| is_new(answer) && (is_expected || is_for_blank(answer))));
    let Some(first) = new.first() else { return Ok(()) };
    let fix = Field::Code(format!("import {}.", quote(path, '"')));
    Err(error!(worksheet_not_imported, path, count = new.len(), example = first, fix).blaming(path))
}

/// All that is stated of the answer's feature and object, be it a value or that there is none.
fn stated_about(view: &TransactionView, answer: &Fact) -> Vec<(Scenario, Fact, Origin)> {
    let (feature, object) = answer.topic();
    let database = &view.knowledge().database;
    let in_layer = |layer| {
        let values = database.stated(layer, Predicate::feature(feature), &[Some(object), None]);
        let absences = database.stated(layer, Predicate::ABSENT, &[Some(feature), Some(object)]);
        values.into_iter().chain(absences).map(move |(fact, origin)| (layer, fact, origin))
    };
    view.scenario().layers().flat_map(in_layer).collect()
}

/// The worksheets that have answered any of the same questions.
fn worksheets_about(view: &TransactionView, answers: &[FactBatch]) -> FxHashSet<Source> {
    let facts = answers
        .iter()
        .flat_map(|batch| batch.rows().map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied())));
    let mut sources =
        FxHashSet::from_iter(facts.flat_map(|fact| stated_about(view, &fact)).map(|(.., origin)| origin.source));
    sources.retain(|&source| is_worksheet(view, source));
    sources
}
