//! `dump`, restoring a dump, and `backup`.

use sha2::{Digest, Sha256};

use super::dump_checks::{RESTORED, apply_dump, check_record, is_mark};
use super::lessons::keep_lesson;
use super::receive::receive;
use crate::exchange::{Dump, is_dump, read_dump, write_dump};
use crate::kb::checks::permissions::check_permitted;
use crate::kb::results::Response;
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{Change, Direction, Message, Origin, Record, Result, Source, error, message};
use crate::reduce::Knowledge;
use crate::syntax::{Parser, Restoring, Statement};

pub fn dump(transaction: &mut Transaction, path: &str) -> Result<Response> {
    let snapshot = transaction.verified_snapshot()?;
    let (target, contents) = (snapshot.locate(path)?, contents(snapshot.knowledge()));
    write_later(transaction, path, write_dump(&contents)?.as_bytes())?;
    let earlier = transaction.loader.read(target).unwrap_or_default();
    if !earlier.is_empty() && !is_dump(&earlier) {
        return Err(error!(dump_path_taken, path).blaming(path));
    }
    Ok(Response::saying(message!(dumped, contents = inventory(&contents), path)))
}

pub fn backup(transaction: &mut Transaction, path: &str) -> Result<Response> {
    transaction.loader_mut().stage_backup(path)?;
    Ok(Response::saying(message!(backed_up, path)))
}

/// Reads a dump from the file `source`, whose `parser` has just passed `restore format N.`
pub fn restore(transaction: &mut Transaction, source: Source, format: usize, parser: &mut Parser) -> Result<Response> {
    check_permitted(transaction, &Statement::Restore(Restoring::Format(format)))?;
    transaction.verified_snapshot()?;
    let Dump { stated, records, published } = read_dump(format, parser, transaction.budget())?;
    for (record, line) in &records {
        check_record(record).map_err(|error| error.at_origin(Origin::at(source, *line)))?;
    }
    let records = records.into_iter().map(|(record, _)| Change::Record(Direction::Add, record));
    let dumped: Vec<Change> = stated.into_iter().chain(records).collect();
    if let Some(heading) = published {
        return receive(transaction, source, heading, dumped);
    }
    if dumped.iter().any(|change| owner(change) == Some(source)) {
        return Err(error!(dump_holds_own_path));
    }
    let text = write_dump(&dumped)?;
    let digest: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    let lesson = format!("{RESTORED}{digest}");
    if keep_lesson(transaction, &lesson) {
        return Ok(Response::saying(message!(dump_restored_before)));
    }
    let present = contents(transaction.knowledge());
    if !present.is_empty() {
        if write_dump(&present)? == text {
            return Ok(Response::saying(message!(dump_matches_store)));
        }
        return Err(error!(store_not_empty));
    }
    let mut response = Response::saying(message!(dump_restored, contents = inventory(&dumped)));
    let objection = apply_dump(transaction, dumped)?;
    response.notes.extend(objection.map(|error| message!(dumped_fact_invalid, error = error.with_place())));
    transaction.apply(Change::Record(Direction::Add, Record::Lesson { source, text: lesson }));
    transaction.accept_restored_dump();
    Ok(response)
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

fn inventory(changes: &[Change]) -> Message {
    let count = |weigh: fn(&Change) -> usize| changes.iter().map(weigh).sum::<usize>();
    let facts = count(|change| if let Change::Facts(_, batch) = change { batch.len() } else { 0 });
    let declarations = count(|change| matches!(change, Change::Declaration(..)).into());
    let rules = count(|change| matches!(change, Change::Record(_, Record::Rule(_))).into());
    let cases = count(|change| matches!(change, Change::Record(_, Record::Case(_))).into());
    message!(dump_contents, facts, declarations, rules, cases)
}
