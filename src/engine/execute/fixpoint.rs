//! The crepe program. Rules arrive at run time, so it is an interpreter of their plans: crepe nests the loops and
//! iterates to the fixpoint, semi-naively. Its facts are batches of new rows, and the rows lie in each [`RowSet`].

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::cursor::{Cursor, Iterations};
use super::frame::PlanFrame;
use super::heights::Heights;
use super::row_set::RowSet;
use super::survivors::Survivors;
use crate::engine::plan::operations::{AtomMatcher, Carrier, JoinPlan, Register};
use crate::engine::plan::program::RelationPlan;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::{Word, WordKey, Words};
use crate::model::{Error, Result};

/// A batch is handed to crepe once it has this many words.
const BATCH: usize = 1024;

crepe::crepe! {
    @input
    struct RunInput<'a>(RunHandle<'a>);

    struct Conclusions(usize);

    // The rules without recursion.
    Conclusions(batch) <-
        RunInput(handle),
        let RunHandle(run) = handle,
        for plan in run.seeds,
        (run.begins(plan)),
        let [first, second, third, innermost] = &mut Cursor::for_plan(run),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        let Some(batch) = run.conclude(plan, innermost.open(plan, 0), None);

    // New rows trigger the rules that have an atom of their relation.
    Conclusions(batch) <-
        Conclusions(earlier),
        RunInput(handle),
        let RunHandle(run) = handle,
        for (relation, number, bits) in run.take_batch(earlier),
        let key = run.receive(earlier, relation, number, bits),
        let word = run.word(relation, &key, bits),
        for (atom, plan) in &run.relations[relation].triggers,
        let [first, second, third, innermost] = &mut Cursor::for_plan(run),
        for carried in run.firings(atom, plan, word),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        let Some(batch) = run.conclude(plan, innermost.open(plan, 0), carried);

    // crepe runs rules in the order written, so these two hand over the partly filled batch at the end of each round.
    Conclusions(batch) <- RunInput(handle), let Some(batch) = handle.0.close_batch(1);
    Conclusions(batch) <- Conclusions(_), RunInput(handle), let Some(batch) = handle.0.close_batch(1);
}

/// Words with fresh rows: each one's relation, its number there, and the bits of those rows once they are taken.
type Batch = Vec<(usize, usize, u64)>;

/// One run of crepe.
pub struct FixpointRun<'a> {
    pub frame: PlanFrame<'a>,
    seeds: &'a [JoinPlan],
    relations: &'a [RelationPlan],
    sets: SmallVec<[RefCell<RowSet>; 1]>,
    open_batch: RefCell<Batch>,
    batches: RefCell<Vec<Batch>>,
    /// If this is wanted, each round has one batch, so that a batch's number is the height of its rows.
    pub heights: Option<RefCell<Heights>>,
    /// If the run derives suspects in its first relation: those that still hold, and so trigger nothing.
    pub survivors: Option<&'a Survivors<'a>>,
    /// The operation at which the seed plans start, and how many of their loops that skips.
    first_op: usize,
    pub first_loop: usize,
    /// Whether to stop at the first solution.
    only_first: bool,
    /// crepe cannot be interrupted. Once this is set, every loop yields nothing, so the run soon ends.
    pub halted: Cell<bool>,
    error: Cell<Option<Error>>,
    /// The memory that counts against the limit until the run ends.
    held: Cell<usize>,
}

/// Runs to the fixpoint, and returns the rows of the first `wanted` relations.
pub fn derive(run: &FixpointRun, wanted: usize) -> Result<SmallVec<[Words; 1]>> {
    run_crepe(run)?;
    Ok(run.sets[..wanted].iter().map(|set| set.take().into_words()).collect())
}

/// Whether any of the plans has a solution, leaving out the operations before `start`.
pub fn exists(frame: PlanFrame, plans: &[JoinPlan], start: usize) -> Result<bool> {
    let skipped = plans.first().map_or(0, |plan| plan.loops.iter().filter(|&&at| at < start).count());
    let run =
        FixpointRun { first_op: start, first_loop: skipped, only_first: true, ..FixpointRun::new(frame, plans, &[]) };
    run_crepe(&run)?;
    Ok(run.halted.get())
}

fn run_crepe(run: &FixpointRun) -> Result<()> {
    let meter = &run.frame.evaluator.meter;
    meter.spend(8)?;
    meter.nested(|| {
        let mut crepe = Crepe::new();
        crepe.extend([RunInput(RunHandle(run))]);
        crepe.run_with_hasher::<FxBuildHasher>();
        // The last rows may have come since the last check, and are yet to be written out one by one.
        let room = meter.check_room_for(run.held.get());
        meter.release(run.held.take());
        run.error.take().map_or(room, Err)
    })
}

impl<'a> FixpointRun<'a> {
    pub fn new(frame: PlanFrame<'a>, seeds: &'a [JoinPlan], relations: &'a [RelationPlan]) -> FixpointRun<'a> {
        FixpointRun {
            frame,
            seeds,
            relations,
            sets: relations.iter().map(|relation| RefCell::new(RowSet::new(relation))).collect(),
            open_batch: RefCell::default(),
            batches: RefCell::default(),
            heights: None,
            survivors: None,
            first_op: 0,
            first_loop: 0,
            only_first: false,
            halted: Cell::new(false),
            error: Cell::new(None),
            held: Cell::new(0),
        }
    }

    /// Gives a relation rows to start with.
    pub fn give(&self, relation: usize, rows: &Rows) {
        let (set, batch) = (&mut *self.sets[relation].borrow_mut(), &mut *self.open_batch.borrow_mut());
        for row in rows.iter() {
            let fresh = set.insert(&mut WordKey::from_iter(row.iter().map(|value| value.bits())), None);
            batch.extend(fresh.map(|number| (relation, number as usize, 0)));
        }
    }

    /// Ends the run if `outcome` is an error.
    #[inline]
    pub fn or_halt<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.halt(error)).ok()
    }

    #[cold]
    fn halt(&self, error: Error) {
        if !self.halted.replace(true) {
            self.error.set(Some(error));
        }
    }

    #[inline]
    fn hold(&self, bytes: usize) {
        self.held.set(self.held.get() + bytes);
        self.frame.evaluator.meter.hold(bytes);
    }

    /// Runs the tests that come before the plan's first loop.
    #[inline]
    fn begins(&self, plan: &JoinPlan) -> bool {
        let end = plan.loops.get(self.first_loop).copied().unwrap_or(plan.ops.len());
        !self.halted.get() && self.or_halt(self.frame.passes(plan, self.first_op..end)) == Some(true)
    }

    /// Indexes new rows of a word, and returns its key. A row joins only with those that were received no later, so each
    /// combination is found when its last member arrives.
    #[inline]
    fn receive(&self, batch: usize, relation: usize, number: usize, bits: u64) -> WordKey {
        let key = self.sets[relation].borrow().key(number);
        let word = self.word(relation, &key, bits);
        if let Some(local) = self.frame.locals.get(relation) {
            self.hold(local.borrow_mut().push(number, word));
        }
        self.heights.iter().for_each(|heights| self.hold(heights.borrow_mut().note(relation, word, batch)));
        key
    }

    #[inline]
    fn word<'k>(&self, relation: usize, key: &'k [u32], bits: u64) -> Word<'k> {
        Word { key, packed: self.relations[relation].packed, bits }
    }

    /// Starts the plan for each row that fits the atom, or once for the whole word if the plan carries it.
    #[inline]
    fn firings(&self, atom: &AtomMatcher, plan: &JoinPlan, word: Word) -> impl Iterator<Item = Option<u64>> {
        let carried = (plan.carrier == Some(Carrier::Trigger)).then_some(word.bits);
        let places = word.places().take(if carried.is_some() { 1 } else { usize::MAX });
        let fires = move |&place: &u32| {
            self.or_halt(self.frame.evaluator.meter.spend(1));
            self.frame.matches_each(atom, |column| word.value(place, column)) && self.begins(plan)
        };
        places.filter(fires).map(move |_| carried)
    }

    /// Adds the conclusions of a plan's innermost loop. Returns the batch if that has filled it.
    #[inline]
    fn conclude(&self, plan: &JoinPlan, mut iterations: Iterations, carried: Option<u64>) -> Option<usize> {
        if self.only_first {
            self.halted.set(iterations.next().is_some() || self.halted.get());
            return None;
        }
        let handle = |register: Register| self.frame.get(register).bits();
        // With the usual widths spelled out, the compiler unrolls the loops over their columns.
        match plan.outputs[..] {
            [a] => self.insert_each(plan, iterations, carried, || [handle(a)]),
            [a, b] => self.insert_each(plan, iterations, carried, || [handle(a), handle(b)]),
            [a, b, c] => self.insert_each(plan, iterations, carried, || [handle(a), handle(b), handle(c)]),
            ref all => {
                self.insert_each(plan, iterations, carried, || WordKey::from_iter(all.iter().copied().map(handle)))
            }
        }
        self.close_batch(if self.heights.is_some() { usize::MAX } else { BATCH })
    }

    fn insert_each<Row: AsMut<[u32]>>(
        &self,
        plan: &JoinPlan,
        mut iterations: Iterations,
        carried: Option<u64>,
        row: impl Fn() -> Row,
    ) {
        let (set, batch) = (&mut *self.sets[plan.relation].borrow_mut(), &mut *self.open_batch.borrow_mut());
        let (bytes, is_by_words) = (set.bytes(), plan.carrier == Some(Carrier::InnermostLoop));
        while let Some(bits) =
            if is_by_words { iterations.next_word().map(Some) } else { iterations.next().map(|()| carried) }
        {
            if let Some(number) = set.insert(row().as_mut(), bits) {
                batch.push((plan.relation, number as usize, 0));
            }
        }
        self.hold(set.bytes() - bytes);
    }

    /// Returns the number of the open batch and starts another, if it has at least this many words.
    #[inline]
    fn close_batch(&self, least: usize) -> Option<usize> {
        (self.open_batch.borrow().len() >= least && !self.halted.get()).then(|| {
            let batches = &mut *self.batches.borrow_mut();
            batches.push(self.open_batch.take());
            batches.len() - 1
        })
    }

    fn take_batch(&self, number: usize) -> impl Iterator<Item = (usize, usize, u64)> {
        let mut batch = std::mem::take(&mut self.batches.borrow_mut()[number]);
        batch.iter_mut().for_each(|(relation, word, bits)| *bits = self.sets[*relation].borrow_mut().take_fresh(*word));
        self.survivors.iter().for_each(|survivors| self.spare(survivors, &mut batch));
        batch.into_iter().take_while(|_| !self.halted.get())
    }

    fn spare(&self, survivors: &Survivors, batch: &mut Batch) {
        let suspects = &self.sets[0].borrow().words;
        let word = |&(relation, number, bits): &(usize, usize, u64)| {
            (relation == 0).then(|| Word { bits, ..suspects.get(number) })
        };
        self.or_halt(survivors.look_for(batch.iter().filter_map(word)));
        batch.retain_mut(|entry| {
            entry.2 &= !word(entry).map_or(0, |word| survivors.among(word));
            entry.2 != 0
        });
    }
}

/// crepe's only input: the run, compared by its address.
#[derive(Clone, Copy)]
struct RunHandle<'a>(&'a FixpointRun<'a>);

impl PartialEq for RunHandle<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for RunHandle<'_> {}

impl Hash for RunHandle<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
