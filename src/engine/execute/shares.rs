//! Derives a table on several cores. Each takes the rows that have a value of its share in one column, the *pivot*.

use std::rc::Rc;
use std::thread;

use super::evaluator::Evaluator;
use super::meter::Meter;
use crate::engine::compile::component::Component;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::share::Share;
use crate::engine::storage::words::Words;
use crate::model::{Result, Scope};

/// With fewer facts than this, a thread costs more than it is likely to save.
const LEAST_FACTS: usize = 1_000;

impl Evaluator {
    /// The rows of the component's only member. `None` if the work is not worth sharing, or cannot be shared.
    pub(super) fn derive_in_shares(&self, component: &Component) -> Result<Option<Words>> {
        let (member, cores) = (component.members[0], self.meter.cores());
        let derived = |predicate| self.catalog.derived(predicate, Reading::Closed);
        let is_large = || derived(member).is_some_and(|own| own.facts >= LEAST_FACTS);
        // Each share would derive again an input that is not whole yet.
        let has_inputs = || {
            let inputs = self.database().schema().dependencies(member).into_iter().filter(|&input| input != member);
            inputs.filter_map(derived).all(|input| input.whole.get().is_some())
        };
        let Some(pivot) = component.pivot().filter(|_| cores > 1 && is_large() && has_inputs()) else {
            return Ok(None);
        };
        let (database, scenario, tables) = (self.database(), self.scenario(), self.catalog.whole_tables());
        let terms = self.meter.terms_of_shares();
        let shares = in_shares(cores, |share| -> Result<(Words, u64)> {
            let meter = Rc::new(Meter::of_share(&terms));
            let own = Evaluator::metered(database, scenario, meter).assuming(tables.iter().cloned());
            let program = component.for_share(pivot, share).compile(&own.catalog, Reading::Closed)?;
            Ok((own.run(&program, &[], &[], 1, None)?.remove(0), own.meter.work()))
        });
        let (shares, work): (Vec<Words>, Vec<u64>) = shares.into_iter().collect::<Result<_>>()?;
        self.meter.add_work_of_shares(work.iter().sum());
        Ok(shares.into_iter().reduce(Words::followed_by))
    }
}

/// Runs `work` for each of `count` shares at once.
pub(super) fn in_shares<T: Send>(count: usize, work: impl Fn(Share) -> T + Sync) -> Vec<T> {
    let (scope, work) = (&Scope::current(), &work);
    thread::scope(|threads| {
        // SAFETY: the threads end before this call does, so what they make lasts as long as the caller's own values.
        let start = |nth| threads.spawn(move || unsafe { scope.run(|| work(Share { nth, count })) });
        let others = Vec::from_iter((1..count).map(start));
        let others =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [work(Share { nth: 0, count })].into_iter().chain(others).collect()
    })
}
