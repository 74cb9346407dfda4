//! The round of the fixpoint in which each row of a recursive predicate is derived. A row always follows from rows of
//! earlier rounds, so a proof can be found without search.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::fixpoint::{self, FixpointRun};
use crate::engine::compile::component::Component;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::words::{Word, WordKey, take_place};
use crate::model::{Fact, Predicate, Result};

/// For the predicates of one component.
pub struct Heights {
    /// Each predicate, with its packed column.
    members: Vec<(Predicate, usize)>,
    /// For each member and word, the rows that came in each round.
    rounds: FxHashMap<(usize, WordKey), Arrivals>,
}

type Arrivals = SmallVec<[(u64, usize); 1]>;

impl Heights {
    pub fn covers(&self, predicate: Predicate) -> bool {
        self.members.iter().any(|member| member.0 == predicate)
    }

    /// `None` if the fact does not hold, or is of another component.
    pub fn of(&self, fact: &Fact) -> Option<usize> {
        let member = self.members.iter().position(|member| member.0 == fact.predicate())?;
        let mut key = WordKey::from_iter(fact.values.iter().map(|value| value.bits()));
        let place = take_place(&mut key, self.members[member].1);
        self.rounds.get(&(member, key))?.iter().find(|(bits, _)| bits >> place & 1 == 1).map(|&(_, round)| round)
    }

    /// Returns about how many bytes that took.
    pub(super) fn note(&mut self, relation: usize, word: Word, round: usize) -> usize {
        if relation >= self.members.len() {
            return 0;
        }
        self.rounds.entry((relation, word.key.into())).or_default().push((word.bits, round));
        size_of::<(WordKey, Arrivals)>()
    }
}

impl Evaluator {
    /// `None` if the predicate is not recursive.
    pub(in crate::engine) fn heights(&self, predicate: Predicate) -> Result<Option<Heights>> {
        let component = Component::of(&self.catalog, vec![predicate], Reading::Closed);
        let program = component.for_all_rows().compile(&self.catalog, Reading::Closed)?;
        let Some(derived) = self.catalog.derived(predicate, Reading::Closed) else { return Ok(None) };
        if program.relations[0].triggers.is_empty() || self.database().schema().node(predicate).seeks_best {
            return Ok(None);
        }
        self.derive_whole(&derived)?;
        let members = component.members.iter().zip(&program.relations).map(|(&member, plan)| (member, plan.packed));
        let heights = Heights { members: members.collect(), rounds: FxHashMap::default() };
        self.with_frame(&program, &[], |frame| {
            let mut run = FixpointRun::new(frame, &program.seeds, &program.relations);
            run.heights = Some(RefCell::new(heights));
            fixpoint::derive(&run, 0)?;
            Ok(run.heights.take().map(RefCell::into_inner))
        })
    }
}
