//! Which teaching statements of a file have run before.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{Message, message};

/// The teaching statements of a file that is being read.
#[derive(Clone, Default)]
pub struct Lessons {
    /// The lessons that ran when the file was last read, and that this reading has not reached yet.
    pub former: BTreeSet<String>,
    pub repeats: FxHashMap<String, usize>,
    /// What each new one did.
    pub taught: Vec<Message>,
}

impl Lessons {
    /// Notes on the lessons that are new or gone.
    pub fn notes(&self) -> Vec<Message> {
        const SHOWN: usize = 10;
        let (shown, more) = self.taught.split_at(self.taught.len().min(SHOWN));
        let mut notes = shown.to_vec();
        notes.extend((!more.is_empty()).then(|| message!(more_lessons_new, count = more.len())));
        notes.extend((!self.former.is_empty()).then(|| message!(lessons_gone, count = self.former.len())));
        notes
    }
}
