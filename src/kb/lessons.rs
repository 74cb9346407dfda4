//! The teaching statements of a file, each of which runs once, however often the file is read.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Reply;
use super::reply::counted;
use super::transaction::Transaction;
use crate::model::{Change, Direction, Record, Result, Source};
use crate::syntax::{Parsed, Statement};

/// Those of a file that is being read.
#[derive(Clone, Default)]
pub(crate) struct Lessons {
    /// They were run before, and have not been met again yet.
    former: BTreeSet<String>,
    repeats: FxHashMap<String, usize>,
    /// What each new one did.
    taught: Vec<String>,
}

impl Transaction {
    pub(super) fn lessons_of(&self, source: Source) -> Lessons {
        Lessons {
            former: self.knowledge().teachings.lessons_of(source).map(str::to_owned).collect(),
            ..Lessons::default()
        }
    }

    /// A teaching statement that the file has run before is skipped: the expert may have judged
    /// otherwise since, and the numbers of `discover` have moved on.
    pub(super) fn execute_in_file(&mut self, parsed: &Parsed) -> Result<Reply> {
        use Statement::{Accept, Adopt, Dismiss, Edit, Next, Reject, Rename, Teach};
        let statement = &parsed.statement;
        if !matches!(
            statement,
            Teach(_)
                | Accept { .. }
                | Reject { .. }
                | Adopt(_)
                | Dismiss { .. }
                | Edit { .. }
                | Next(_)
                | Rename { .. }
        ) {
            return self.execute(statement);
        }
        let words = format!("{}: {}", self.scenario().0, parsed.text.split_whitespace().collect::<Vec<_>>().join(" "));
        let Some(reading) = self.readings.last_mut() else { return self.execute(&parsed.statement) };
        let repeats = reading.lessons.repeats.entry(words.clone()).or_default();
        *repeats += 1;
        let (source, text) = (reading.source, format!("{repeats} in {words}"));
        if reading.lessons.former.remove(&text) {
            return Ok(Reply::saying(format!("Line {} was taught when this file was read before.", parsed.line)));
        }
        self.draft.apply(Change::Record(Direction::Add, Record::Lesson { source, text }));
        let reply = self.execute(statement)?;
        if let Some(reading) = self.readings.last_mut() {
            reading.lessons.taught.push(format!("Line {} is new. {}", parsed.line, reply.notes.join(" ")));
        }
        Ok(reply)
    }

    /// Whether the file that is being read had this lesson before, which it then keeps.
    pub(super) fn keep_lesson(&mut self, text: &str) -> bool {
        self.readings.last_mut().is_some_and(|reading| reading.lessons.former.remove(text))
    }

    /// Those that were not met again.
    pub(super) fn forget_lessons(&mut self, source: Source, lessons: Lessons) {
        for text in lessons.former {
            self.draft.apply(Change::Record(Direction::Remove, Record::Lesson { source, text }));
        }
    }
}

impl Lessons {
    /// On those that have come or gone.
    pub fn notes(&self) -> Vec<String> {
        const SHOWN: usize = 10;
        let (shown, more) = self.taught.split_at(self.taught.len().min(SHOWN));
        let mut notes = shown.to_vec();
        notes.extend((!more.is_empty()).then(|| format!("It has {}.", counted(more.len(), "more new lesson"))));
        notes.extend((!self.former.is_empty()).then(|| {
            let gone = counted(self.former.len(), "lesson");
            format!("It has lost {gone}. What that taught stays, until you `forget` the rule or step.")
        }));
        notes
    }
}
