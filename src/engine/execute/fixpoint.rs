//! The crepe program. Rules arrive at run time, so it is an interpreter of their plans: crepe
//! nests the loops, removes duplicates and iterates to the fixpoint, semi-naively.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::cursor::{Cursor, Iterations};
use super::frame::PlanFrame;
use super::tuple::{PackedTuple, Tuple, WideTuple};
use crate::engine::plan::operations::{AtomMatcher, JoinPlan, Register};
use crate::engine::storage::rows::Rows;
use crate::model::{Error, Result, Value};

crepe::crepe! {
    @input
    struct RunInput<'a, T: Tuple>(RunHandle<'a, T>);

    @output
    struct Conclusion<T: Tuple>(T);

    // The rules without recursion.
    Conclusion(head) <-
        RunInput(handle),
        let RunHandle(run, batch) = handle,
        for plan in run.seeds,
        (run.begins(plan)),
        let [first, second, third, innermost] = &mut Cursor::for_plan(run),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        for full in batch.filled(run, plan, innermost.open(plan, 0)),
        for head in full;

    // Each new tuple triggers the rules that have an atom of its relation.
    Conclusion(head) <-
        Conclusion(tuple),
        RunInput(handle),
        let RunHandle(run, batch) = handle,
        let values = tuple.unpack(run),
        for (atom, plan) in run.receive(values.as_ref()),
        (run.frame.matches(atom, run.split(values.as_ref()).1) && run.begins(plan)),
        let [first, second, third, innermost] = &mut Cursor::for_plan(run),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        for full in batch.filled(run, plan, innermost.open(plan, 0)),
        for head in full;

    // crepe runs rules in the order written, so these two flush the partly filled batch at the end of each round.
    Conclusion(head) <- RunInput(handle), for head in handle.1.take(handle.0);
    Conclusion(head) <- Conclusion(_), RunInput(handle), for head in handle.1.take(handle.0);
}

/// One run of crepe.
pub struct FixpointRun<'a> {
    pub frame: PlanFrame<'a>,
    seeds: &'a [JoinPlan],
    triggers: &'a [Vec<(AtomMatcher, JoinPlan)>],
    /// The number of columns of each relation.
    widths: &'a [usize],
    /// The operation at which the seed plans start, and how many of their loops that skips.
    first_op: usize,
    pub first_loop: usize,
    /// Whether to stop at the first solution.
    only_first: bool,
    /// crepe cannot be interrupted. Once this is set, every loop yields nothing, so the run soon ends.
    pub halted: Cell<bool>,
    error: Cell<Option<Error>>,
    size: SizeEstimate,
    /// The rows that each [`WideTuple`] refers to, with a hash index to remove duplicates.
    pub wide: RefCell<(Rows, HashTable<u32>)>,
}

/// Runs to the fixpoint, and returns the rows of the first `wanted` relations.
pub fn derive(run: &FixpointRun, wanted: usize) -> Result<SmallVec<[Rows; 1]>> {
    match run.width() {
        0..=2 => run_crepe::<PackedTuple<2>>(run).map(|set| run.collect(set, wanted)),
        3 => run_crepe::<PackedTuple<3>>(run).map(|set| run.collect(set, wanted)),
        4 => run_crepe::<PackedTuple<4>>(run).map(|set| run.collect(set, wanted)),
        _ => run_crepe::<WideTuple>(run).map(|set| run.collect(set, wanted)),
    }
}

/// Whether any of the plans has a solution, leaving out the operations before `start`.
pub fn exists(frame: PlanFrame, plans: &[JoinPlan], start: usize) -> Result<bool> {
    let skipped = plans.first().map_or(0, |plan| plan.loops.iter().filter(|&&at| at < start).count());
    let run = FixpointRun {
        first_op: start,
        first_loop: skipped,
        only_first: true,
        ..FixpointRun::new(frame, plans, &[], &[])
    };
    run_crepe::<PackedTuple<2>>(&run)?;
    Ok(run.halted.get())
}

fn run_crepe<T: Tuple>(run: &FixpointRun) -> Result<HashSet<Conclusion<T>, FxBuildHasher>> {
    let meter = &run.frame.evaluator.meter;
    meter.spend(8)?;
    meter.nested(|| {
        let batch = TupleBatch::default();
        let mut crepe = Crepe::new();
        crepe.extend([RunInput(RunHandle(run, &batch))]);
        let (derived,) = crepe.run_with_hasher::<FxBuildHasher>();
        meter.release(run.size.held.take());
        run.error.take().map_or(Ok(derived), Err)
    })
}

impl<'a> FixpointRun<'a> {
    pub fn new(
        frame: PlanFrame<'a>,
        seeds: &'a [JoinPlan],
        triggers: &'a [Vec<(AtomMatcher, JoinPlan)>],
        widths: &'a [usize],
    ) -> FixpointRun<'a> {
        let width = widths.iter().max().unwrap_or(&0) + usize::from(widths.len() > 1);
        FixpointRun {
            frame,
            seeds,
            triggers,
            widths,
            first_op: 0,
            first_loop: 0,
            only_first: false,
            halted: Cell::new(false),
            error: Cell::new(None),
            size: SizeEstimate::default(),
            wide: RefCell::new((Rows::new(width), HashTable::new())),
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

    /// Counts memory against the limit until the run ends.
    pub fn hold(&self, bytes: usize) {
        self.size.hold(self, bytes);
    }

    fn width(&self) -> usize {
        self.wide.borrow().0.width()
    }

    /// Runs the tests that come before the plan's first loop.
    #[inline]
    fn begins(&self, plan: &JoinPlan) -> bool {
        let end = plan.loops.get(self.first_loop).copied().unwrap_or(plan.ops.len());
        !self.halted.get() && self.or_halt(self.frame.passes(plan, self.first_op..end)) == Some(true)
    }

    /// The relation that a tuple belongs to, and its row there.
    #[inline]
    fn split<'t>(&self, tuple: &'t [Value]) -> (usize, &'t [Value]) {
        match self.widths {
            [width] => (0, &tuple[..*width]),
            _ => {
                let relation = tuple[0].as_small_integer().unwrap_or_default() as usize;
                (relation, &tuple[1..][..self.widths[relation]])
            }
        }
    }

    /// Records a new tuple, and returns the plans that it may trigger. A tuple joins only with earlier ones, so
    /// each combination is found when its last member arrives.
    #[inline]
    fn receive(&self, tuple: &[Value]) -> &'a [(AtomMatcher, JoinPlan)] {
        if self.halted.get() || self.triggers.is_empty() {
            return &[];
        }
        let (relation, row) = self.split(tuple);
        if let Some(local) = self.frame.locals.get(relation) {
            self.size.hold(self, local.borrow_mut().push(row));
        }
        self.or_halt(self.frame.evaluator.meter.spend(1));
        &self.triggers[relation]
    }

    /// Fills the batch with conclusions from a plan's innermost loop. Returns false once the loop has ended.
    #[inline]
    fn conclude<T: Tuple>(&self, plan: &JoinPlan, iterations: &mut Iterations, batch: &TupleBatch<T>) -> bool {
        if self.only_first {
            self.halted.set(iterations.next().is_some() || self.halted.get());
            return false;
        }
        let (registers, outputs) = (self.frame.registers, &plan.outputs[..]);
        let output = |column| outputs.get(column).map_or(Value::UNKNOWN, |&at: &Register| registers[at].get());
        let mut len = batch.len.get();
        iterations.while_wanted(|| {
            batch.tuples[len].set(T::pack(self, output));
            len += 1;
            len < batch.tuples.len()
        });
        batch.len.set(len);
        len == batch.tuples.len()
    }

    fn collect<T: Tuple>(&self, set: HashSet<Conclusion<T>, FxBuildHasher>, wanted: usize) -> SmallVec<[Rows; 1]> {
        let expected = if self.widths.len() == 1 { set.len() } else { 0 };
        let mut relations: SmallVec<[Rows; 1]> =
            self.widths[..wanted].iter().map(|&width| Rows::with_capacity(width, expected)).collect();
        for Conclusion(tuple) in set {
            let values = tuple.unpack(self);
            let (relation, row) = self.split(values.as_ref());
            if let Some(rows) = relations.get_mut(relation) {
                rows.push(row.iter().copied());
            }
        }
        relations
    }
}

/// Conclusions reach crepe in batches. Each lookup in a large set misses the CPU cache, and in a tight loop the
/// processor can overlap those misses.
#[derive(Default)]
struct TupleBatch<T> {
    tuples: [Cell<T>; 32],
    len: Cell<usize>,
}

impl<T: Tuple> TupleBatch<T> {
    /// Yields full batches until the loop ends. A batch that is only partly full stays for a later loop to fill.
    #[inline]
    fn filled(
        &self,
        run: &FixpointRun,
        plan: &JoinPlan,
        mut iterations: Iterations,
    ) -> impl Iterator<Item = impl Iterator<Item = T>> {
        std::iter::from_fn(move || run.conclude(plan, &mut iterations, self).then(|| self.take(run)))
    }

    #[inline]
    fn take(&self, run: &FixpointRun) -> impl Iterator<Item = T> {
        let tuples = &self.tuples[..self.len.take()];
        tuples.iter().for_each(|tuple| run.size.note(run, tuple.get()));
        tuples.iter().map(Cell::get)
    }
}

/// Estimates the memory of crepe's sets from a sample of the tuples, because they cannot be inspected during a run.
#[derive(Default)]
struct SizeEstimate {
    sample: RefCell<FxHashSet<u64>>,
    held: Cell<usize>,
}

impl SizeEstimate {
    const ONE_IN: usize = 1024;

    /// Slots for each tuple: it is in at most two sets, and a set is half empty after growing.
    const COPIES: usize = 4;

    #[inline]
    fn note<T: Tuple>(&self, run: &FixpointRun, tuple: T) {
        let hash = tuple.digest();
        if (hash as usize).is_multiple_of(SizeEstimate::ONE_IN) && self.sample.borrow_mut().insert(hash) {
            self.hold(run, SizeEstimate::ONE_IN * SizeEstimate::COPIES * (size_of::<T>() + 1));
        }
    }

    #[inline]
    fn hold(&self, run: &FixpointRun, bytes: usize) {
        self.held.set(self.held.get() + bytes);
        run.frame.evaluator.meter.hold(bytes);
    }
}

/// crepe's only input: the run, compared by its address.
#[derive(Clone, Copy)]
struct RunHandle<'a, T>(&'a FixpointRun<'a>, &'a TupleBatch<T>);

impl<T> PartialEq for RunHandle<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for RunHandle<'_, T> {}

impl<T> Hash for RunHandle<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
