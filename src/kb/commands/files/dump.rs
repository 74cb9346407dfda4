//! `dump`, restoring a dump, and `backup`.

use sha2::{Digest, Sha256};

use super::dump_checks::{RESTORED, apply_dump, check_record, is_mark};
use super::lessons::keep_lesson;
use crate::exchange::{Dump, is_dump, read_dump, write_dump};
use crate::kb::checks::permissions::check_permitted;
use crate::kb::results::{Reply, counted};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{Change, Direction, Error, Origin, Record, Result, Source};
use crate::reduce::Knowledge;
use crate::syntax::{Parser, Restoring, Statement};

pub fn dump(transaction: &mut Transaction, path: &str) -> Result<Reply> {
    let snapshot = transaction.verified_snapshot()?;
    let (target, contents) = (snapshot.locate(path)?, contents(snapshot.knowledge()));
    write_later(transaction, path, write_dump(&contents)?.as_bytes())?;
    let earlier = transaction.loader.read(target).unwrap_or_default();
    if !earlier.is_empty() && !is_dump(&earlier) {
        return Err(Error::new(format!("{path} is there already, and is no dump; choose another path")).blaming(path));
    }
    Ok(Reply::saying(format!("Dumped {} to {path}.", inventory(&contents))))
}

pub fn backup(transaction: &mut Transaction, path: &str) -> Result<Reply> {
    transaction.loader_mut().stage_backup(path)?;
    Ok(Reply::saying(format!("Copied the store, with its history, to {path}; `--db` opens it.")))
}

/// Reads a dump from the file `source`, whose `parser` has just passed `restore format N.`
pub fn restore(transaction: &mut Transaction, source: Source, format: usize, parser: &mut Parser) -> Result<Reply> {
    check_permitted(transaction, &Statement::Restore(Restoring::Format(format)))?;
    transaction.verified_snapshot()?;
    let Dump { stated, records } = read_dump(format, parser, transaction.budget())?;
    for (record, line) in &records {
        check_record(record).map_err(|error| error.at_origin(Origin::at(source, *line)))?;
    }
    let records = records.into_iter().map(|(record, _)| Change::Record(Direction::Add, record));
    let dumped: Vec<Change> = stated.into_iter().chain(records).collect();
    if dumped.iter().any(|change| owner(change) == Some(source)) {
        return Err(Error::new("this dump has the path of a file that it holds; give it another"));
    }
    let text = write_dump(&dumped)?;
    let digest: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    let lesson = format!("{RESTORED}{digest}");
    if keep_lesson(transaction, &lesson) {
        return Ok(Reply::saying("This dump was restored before, so nothing was changed."));
    }
    let present = contents(transaction.knowledge());
    if !present.is_empty() {
        if write_dump(&present)? == text {
            return Ok(Reply::saying("The store holds just what this dump does, so nothing was changed."));
        }
        return Err(Error::new("a dump is restored only into an empty store; name a new one with `--db`"));
    }
    let mut reply = Reply::saying(format!("Restored {}.", inventory(&dumped)));
    let objection = apply_dump(transaction, dumped)?;
    reply.notes.extend(objection.map(|error| format!("One of its facts could not be stated now: {error}.")));
    transaction.apply(Change::Record(Direction::Add, Record::Lesson { source, text: lesson }));
    transaction.accept_restored_dump();
    Ok(reply)
}

/// What a dump holds.
pub fn contents(knowledge: &Knowledge) -> Vec<Change> {
    let mut changes = knowledge.as_changes();
    changes.retain(|change| !matches!(change, Change::Record(_, record) if is_mark(record)));
    changes
}

fn owner(change: &Change) -> Option<Source> {
    match change {
        Change::Facts(_, batch) => Some(batch.source),
        Change::Declaration(.., origin) => Some(origin.source),
        Change::Record(_, Record::Lesson { source, .. }) => Some(*source),
        Change::Record(..) => None,
    }
}

fn inventory(changes: &[Change]) -> String {
    let count = |weigh: fn(&Change) -> usize, noun| counted(changes.iter().map(weigh).sum(), noun);
    let facts = count(|change| if let Change::Facts(_, batch) = change { batch.len() } else { 0 }, "fact");
    let declarations = count(|change| matches!(change, Change::Declaration(..)).into(), "declaration");
    let rules = count(|change| matches!(change, Change::Record(_, Record::Rule(_))).into(), "learned rule");
    let cases = count(|change| matches!(change, Change::Record(_, Record::Case(_))).into(), "case");
    format!("{facts}, {declarations}, {rules} and {cases}")
}
