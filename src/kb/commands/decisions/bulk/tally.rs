//! Counts the decisions for a table, which may be too many to keep.

use crate::kb::commands::decisions::decide::count_levels;
use crate::model::{Confidence, Message, Value, message};
use crate::reduce::Decision;

/// What counts of one row.
#[derive(Clone, Copy)]
pub enum RowMark {
    /// It has an outcome already.
    Stated,
    Decided {
        confidence: Confidence,
        has_rule: bool,
        is_contested: bool,
        has_unseen: bool,
    },
}

#[derive(Default)]
pub struct Tally {
    stated: usize,
    by_confidence: [usize; 5],
    without_rule: usize,
    contested: usize,
    unseen: usize,
}

impl RowMark {
    pub fn of(decision: &Decision) -> RowMark {
        let Decision { confidence, is_contested, .. } = *decision;
        RowMark::Decided {
            confidence,
            has_rule: decision.is_made(),
            is_contested,
            has_unseen: !decision.unseen.is_empty(),
        }
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, mark: RowMark, rows: usize) {
        let RowMark::Decided { confidence, has_rule, is_contested, has_unseen } = mark else {
            return self.stated += rows;
        };
        self.by_confidence[confidence as usize] += rows;
        self.without_rule += rows * usize::from(!has_rule);
        self.contested += rows * usize::from(is_contested);
        self.unseen += rows * usize::from(has_unseen);
    }

    pub fn merge(&mut self, other: &Tally) {
        self.by_confidence.iter_mut().zip(other.by_confidence).for_each(|(own, other)| *own += other);
        self.stated += other.stated;
        self.without_rule += other.without_rule;
        self.contested += other.contested;
        self.unseen += other.unseen;
    }

    pub fn decisions(&self) -> usize {
        self.by_confidence.iter().sum()
    }

    pub fn notes(&self, outcome: Value) -> impl Iterator<Item = Message> + use<> {
        let Tally { stated, without_rule, contested, unseen, .. } = *self;
        let notes = [
            (self.decisions() > 0).then(|| count_levels(|confidence| self.by_confidence[confidence as usize])),
            (stated > 0).then(|| message!(rows_decided_already, count = stated, outcome)),
            (contested > 0).then(|| message!(rows_contested, count = contested)),
            (unseen > 0).then(|| message!(rows_with_unseen_values, count = unseen)),
            (without_rule > 0).then(|| message!(rows_without_rule, count = without_rule)),
        ];
        notes.into_iter().flatten()
    }
}
