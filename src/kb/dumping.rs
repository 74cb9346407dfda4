//! `dump`, restoring a dump, and `backup`.

use sha2::{Digest, Sha256};

use super::Reply;
use super::reply::counted;
use super::restoring::check_record;
use super::transaction::Transaction;
use crate::exchange::{Dump, is_dump, read_dump, write_dump};
use crate::model::{Change, Direction, Error, Origin, Record, Result, Source};
use crate::reduce::Knowledge;
use crate::syntax::{Parser, Restoring, Statement};

/// Starts the lesson by which a dump that was restored is known when it is read again.
const RESTORED: &str = "restored ";

impl Transaction {
    pub(super) fn dump(&mut self, path: &str) -> Result<Reply> {
        self.verify()?;
        let (target, contents) = (self.locate(path)?, contents(self.knowledge()));
        self.write_later(path, write_dump(&contents)?.as_bytes())?;
        let earlier = self.read_bytes(target).unwrap_or_default();
        if !earlier.is_empty() && !is_dump(&earlier) {
            return Err(
                Error::new(format!("{path} is there already, and is no dump; choose another path")).blaming(path)
            );
        }
        Ok(Reply::saying(format!("Dumped {} to {path}.", inventory(&contents))))
    }

    pub(super) fn backup(&mut self, path: &str) -> Result<Reply> {
        self.back_up_later(path)?;
        Ok(Reply::saying(format!("Copied the store, with its history, to {path}; `--db` opens it.")))
    }

    /// Reads a dump from the file `source`, whose `parser` has just passed `restore format N.`
    pub(super) fn restore(&mut self, source: Source, format: usize, parser: &mut Parser) -> Result<Reply> {
        self.permit(&Statement::Restore(Restoring::Format(format)))?;
        self.verify()?;
        let Dump { stated, records } = read_dump(format, parser, self.budget())?;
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
        if self.keep_lesson(&lesson) {
            return Ok(Reply::saying("This dump was restored before, so nothing was changed."));
        }
        let present = contents(self.knowledge());
        if !present.is_empty() {
            if write_dump(&present)? == text {
                return Ok(Reply::saying("The store holds just what this dump does, so nothing was changed."));
            }
            return Err(Error::new("a dump is restored only into an empty store; name a new one with `--db`"));
        }
        let mut reply = Reply::saying(format!("Restored {}.", inventory(&dumped)));
        let objection = self.apply_dump(dumped)?;
        reply.notes.extend(objection.map(|error| format!("One of its facts could not be stated now: {error}.")));
        self.draft.apply(Change::Record(Direction::Add, Record::Lesson { source, text: lesson }));
        self.take_as_verified();
        Ok(reply)
    }
}

/// What a dump holds.
pub(super) fn contents(knowledge: &Knowledge) -> Vec<Change> {
    let mut changes = knowledge.as_changes();
    changes.retain(|change| !matches!(change, Change::Record(_, record) if is_mark(record)));
    changes
}

pub(super) fn is_mark(record: &Record) -> bool {
    matches!(record, Record::Lesson { text, .. } if text.starts_with(RESTORED))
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
