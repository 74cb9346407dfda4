//! Numbers the audit records. Format 1 had no numbers, and ordered them by timestamp.

use std::sync::Arc;

use super::{difference, record_change};
use crate::model::{Audit, Change, Direction, Record};

/// The audit records so far, oldest first. They are numbered by their position here.
#[derive(Default)]
pub(super) struct Audits(Vec<Arc<Audit>>);

impl Audits {
    /// Converts all the changes that one commit made to audit records.
    pub(super) fn convert(&mut self, changes: Vec<(Direction, Arc<Audit>)>) -> Vec<Change> {
        if changes.is_empty() {
            return Vec::new();
        }
        let before = self.numbered();
        let (added, removed): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.0 == Direction::Add);
        let mut added = Vec::from_iter(added.into_iter().map(|(_, audit)| audit));
        for (_, audit) in removed {
            let Some(place) = self.0.iter().position(|other| *other == audit) else { continue };
            // `rename` removes a record and adds it again with the same stamp.
            match added.iter().position(|other| other.stamp == audit.stamp) {
                Some(renamed) => self.0[place] = added.remove(renamed),
                None => drop(self.0.remove(place)),
            }
        }
        for audit in added {
            self.0.insert(self.0.partition_point(|other| other.stamp.seconds <= audit.stamp.seconds), audit);
        }
        difference(&before, &self.numbered(), record_change)
    }

    fn numbered(&self) -> Vec<Record> {
        self.0
            .iter()
            .zip(1..)
            .map(|(audit, number)| Record::Audit(Audit { number, ..Audit::clone(audit) }.into()))
            .collect()
    }
}
