//! Finds the file that a reading takes the place of, though it has another path: because its folder was moved, or a link
//! was pointed elsewhere.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dump_checks::RESTORED;
use crate::exchange::is_table;
use crate::kb::checks::permissions::check_own_file;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{
    addresses_of, file_read_as, former_file, is_worksheet, layout_of, namesakes, was_read,
};
use crate::kb::transaction::Transaction;
use crate::model::{Change, Datum, Declaration, Direction, Message, Record, Result, Source, Value, error, message};

/// Reads the file at `path` with `read`, which is given the file that it replaces. Also returns a note, if the user did
/// not name that file.
pub fn read_in_place<T>(
    transaction: &mut Transaction,
    path: &str,
    replacing: Option<&str>,
    mut read: impl FnMut(&mut Transaction, Option<Source>) -> Result<T>,
) -> Result<(T, Option<Message>)> {
    let source = transaction.locate(path)?;
    let named = replacing.map(|path| file_read_as(transaction, path)).transpose()?.filter(|&other| other != source);
    // Next month's table may come from a colleague.
    let is_next_table = |&other: &Source| is_table(path) && layout_of(transaction, other).is_some();
    named.filter(|other| !is_next_table(other)).map_or(Ok(()), |other| check_own_file(transaction, other))?;
    let (replaced, note) = match named.filter(|&other| was_read(transaction, other)) {
        Some(named) => (Some(named), None),
        None => find_replaced(transaction, path, &mut read)?,
    };
    if let Some(path) = replacing.filter(|_| named.is_some() && replaced.is_none() && !was_read(transaction, source)) {
        return Err(error!(replaced_file_not_read, path).blaming(path));
    }
    let result = read(transaction, replaced)?;
    // No other file may take the place of a worksheet, whose answers stay, or of a dump, which owns nothing.
    let is_dump = transaction.knowledge().teachings.lessons_of(source).any(|text| text.starts_with(RESTORED));
    if was_read(transaction, source) && !is_worksheet(transaction, source) && !is_dump {
        for path in addresses_of(transaction, path)? {
            transaction.apply(Change::Record(Direction::Add, Record::Address { source, path }));
        }
    }
    Ok((result, note))
}

fn find_replaced<T>(
    transaction: &mut Transaction,
    path: &str,
    read: &mut impl FnMut(&mut Transaction, Option<Source>) -> Result<T>,
) -> Result<(Option<Source>, Option<Message>)> {
    let source = transaction.locate(path)?;
    let found =
        |old: Source| (Some(old), Some(message!(file_takes_place, file = source.file_name(), path = old.path())));
    if let Some(former) = former_file(transaction, path)? {
        return Ok(found(former));
    }
    // The files may have moved without the store. But next month's file may have the same name as one that was deleted,
    // so the two must also be about the same things.
    let mut gone = if was_read(transaction, source) { Default::default() } else { namesakes(transaction, source) };
    gone.retain(|&old| transaction.loader.is_gone(old) && !is_worksheet(transaction, old));
    let Some(&last) = gone.iter().max_by_key(|&&old| transaction.ontology().file_rank(old)) else {
        return Ok((None, None));
    };
    let snapshot = transaction.snapshot()?;
    let mut trial = Transaction::fork(snapshot, Arc::new(snapshot.state()));
    let now = read(&mut trial, Some(last)).map(|_| topics(&trial, source)).unwrap_or_default();
    let is_same = |old: &Source| {
        let before = topics(snapshot, *old);
        !before.is_empty() && before.intersection(&now).count() * 2 >= before.len()
    };
    let stays = || (None, Some(message!(namesake_gone, path = last.path())));
    Ok(gone.into_iter().find(is_same).map_or_else(stays, found))
}

/// What a file is about: the subjects of its facts and what its clauses and rules settle, or else what it declares.
fn topics(view: &TransactionView, source: Source) -> FxHashSet<Value> {
    let declarations = || view.ontology().stated_by(source).map(|(declaration, _)| declaration);
    let batches = view.knowledge().database.batches(Some(source));
    let rows = batches.iter().filter(|batch| !batch.predicate.is_internal()).flat_map(|batch| batch.rows());
    let settled = declarations().filter_map(|declaration| match declaration {
        Declaration::Clause(clause) => Some(clause.head.name),
        Declaration::Rule(rule) => Some(rule.step.task.name),
        _ => None,
    });
    let mut topics = FxHashSet::from_iter(rows.map(|(row, _)| row[0]).chain(settled));
    topics.retain(|topic| !matches!(topic.datum(), Datum::Blank(_)));
    if topics.is_empty() {
        topics.extend(declarations().flat_map(Declaration::predicates).map(|predicate| predicate.name));
    }
    topics
}
