//! What requests for one outcome would each work out again, kept from one to the next.
//!
//! It outlives a request, so it holds only values that are committed, or made within `Scope::outside`.

use std::sync::{Arc, PoisonError, RwLock};

use super::given_facts::CaseReader;
use crate::kb::history::State;
use crate::model::{Scenario, Value};
use crate::reduce::RowPlan;

const MOST_KEPT: usize = 64;

/// Whose rules decide.
#[derive(Clone, Copy, PartialEq)]
pub struct Ruling {
    pub outcome: Value,
    /// `None` for the working rules.
    pub version: Option<u32>,
    pub scenario: Scenario,
}

#[derive(Clone)]
pub struct Preparation {
    ruling: Ruling,
    /// As in [`State`].
    taught_at: u64,
    commit: u64,
    pub reader: CaseReader,
    /// For the concepts that requests have given, the plan if it needs no engine. They hold for `commit` only.
    pub row_plans: Vec<(Vec<Value>, Option<Arc<RowPlan>>)>,
}

/// Shared by all the sessions of a knowledge base. The latest comes first.
#[derive(Default)]
pub struct Preparations(RwLock<Vec<Arc<Preparation>>>);

impl Preparations {
    /// As much as still holds in `state`.
    pub fn get(&self, ruling: Ruling, state: &State) -> Arc<Preparation> {
        let (taught_at, commit) = (state.taught_at, state.number);
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let reader = match all.iter().find(|kept| (kept.ruling, kept.taught_at) == (ruling, taught_at)) {
            Some(kept) if kept.commit == commit => return kept.clone(),
            Some(kept) => kept.reader.clone(),
            None => CaseReader::new(ruling.outcome),
        };
        Arc::new(Preparation { ruling, taught_at, commit, reader, row_plans: Vec::new() })
    }

    /// Keeps it, unless one for a later commit is there.
    pub fn keep(&self, new: &Arc<Preparation>) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.retain(|kept| kept.taught_at >= new.taught_at && (kept.ruling != new.ruling || kept.commit > new.commit));
        if all.iter().all(|kept| kept.ruling != new.ruling) {
            all.insert(0, new.clone());
            all.truncate(MOST_KEPT);
        }
    }
}
