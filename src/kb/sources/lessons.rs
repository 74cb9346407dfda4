//! Which teaching statements of a file have run before.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::kb::results::counted;

/// The teaching statements of a file that is being read.
#[derive(Clone, Default)]
pub struct Lessons {
    /// They were run before, and have not been met again yet.
    pub former: BTreeSet<String>,
    pub repeats: FxHashMap<String, usize>,
    /// What each new one did.
    pub taught: Vec<String>,
}

impl Lessons {
    /// Notes on the lessons that are new or gone.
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
