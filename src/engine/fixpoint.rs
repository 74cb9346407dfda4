//! The crepe program. Rules arrive at run time, so it is an interpreter of their plans: crepe
//! nests the loops, removes duplicates and iterates to the fixpoint, semi-naively.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::Rows;
use super::cursor::{Cursor, Turns};
use super::frame::Frame;
use super::plan::{Pattern, Plan, Register};
use super::tuple::{Packed, Tuple, Wide};
use crate::model::{Error, Result, Value};

crepe::crepe! {
    @input
    struct Input<'a, T: Tuple>(Handle<'a, T>);

    @output
    struct Derived<T: Tuple>(T);

    // The rules without recursion.
    Derived(head) <-
        Input(handle),
        let Handle(job, batch) = handle,
        for plan in job.seeds,
        (job.begins(plan)),
        let [first, second, third, innermost] = &mut Cursor::for_plan(job),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        for full in batch.filled(job, plan, innermost.open(plan, 0)),
        for head in full;

    // Each new tuple sets off the rules that have an atom of its relation.
    Derived(head) <-
        Derived(tuple),
        Input(handle),
        let Handle(job, batch) = handle,
        let values = tuple.unpack(job),
        for (atom, plan) in job.receive(values.as_ref()),
        (job.frame.matches(atom, job.split(values.as_ref()).1) && job.begins(plan)),
        let [first, second, third, innermost] = &mut Cursor::for_plan(job),
        for () in first.open(plan, 3),
        for () in second.open(plan, 2),
        for () in third.open(plan, 1),
        for full in batch.filled(job, plan, innermost.open(plan, 0)),
        for head in full;

    // Rules run in the order written, so these two end each round with an empty batch.
    Derived(head) <- Input(handle), for head in handle.1.take(handle.0);
    Derived(head) <- Derived(_), Input(handle), for head in handle.1.take(handle.0);
}

/// One run of crepe.
pub struct Job<'a> {
    pub frame: Frame<'a>,
    seeds: &'a [Plan],
    triggers: &'a [Vec<(Pattern, Plan)>],
    /// By relation.
    widths: &'a [usize],
    /// The operation at which the seeds begin, and how many of their loops lie before it.
    first_op: usize,
    pub first_loop: usize,
    /// Whether to stop at the first solution.
    only_first: bool,
    /// crepe cannot be stopped, but once this is set every loop is empty.
    pub halted: Cell<bool>,
    error: Cell<Option<Error>>,
    size: Size,
    /// The contents of [`Wide`] tuples.
    pub wide: RefCell<(Rows, HashTable<u32>)>,
}

/// The rows of the job's first `wanted` relations.
pub fn derive(job: &Job, wanted: usize) -> Result<SmallVec<[Rows; 1]>> {
    match job.width() {
        0..=2 => run::<Packed<2>>(job).map(|set| job.collect(set, wanted)),
        3 => run::<Packed<3>>(job).map(|set| job.collect(set, wanted)),
        4 => run::<Packed<4>>(job).map(|set| job.collect(set, wanted)),
        _ => run::<Wide>(job).map(|set| job.collect(set, wanted)),
    }
}

/// Whether any of the plans has a solution, leaving out the operations before `start`.
pub fn exists(frame: Frame, plans: &[Plan], start: usize) -> Result<bool> {
    let skipped = plans.first().map_or(0, |plan| plan.loops.iter().filter(|&&at| at < start).count());
    let job = Job { first_op: start, first_loop: skipped, only_first: true, ..Job::new(frame, plans, &[], &[]) };
    run::<Packed<2>>(&job)?;
    Ok(job.halted.get())
}

fn run<T: Tuple>(job: &Job) -> Result<HashSet<Derived<T>, FxBuildHasher>> {
    let meter = &job.frame.evaluator.meter;
    meter.spend(8)?;
    meter.nested(|| {
        let batch = Batch::default();
        let mut crepe = Crepe::new();
        crepe.extend([Input(Handle(job, &batch))]);
        let (derived,) = crepe.run_with_hasher::<FxBuildHasher>();
        meter.release(job.size.held.take());
        job.error.take().map_or(Ok(derived), Err)
    })
}

impl<'a> Job<'a> {
    pub fn new(
        frame: Frame<'a>,
        seeds: &'a [Plan],
        triggers: &'a [Vec<(Pattern, Plan)>],
        widths: &'a [usize],
    ) -> Job<'a> {
        let width = widths.iter().max().unwrap_or(&0) + usize::from(widths.len() > 1);
        Job {
            frame,
            seeds,
            triggers,
            widths,
            first_op: 0,
            first_loop: 0,
            only_first: false,
            halted: Cell::new(false),
            error: Cell::new(None),
            size: Size::default(),
            wide: RefCell::new((Rows::new(width), HashTable::new())),
        }
    }

    /// Ends the job if `outcome` is an error.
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
    fn begins(&self, plan: &Plan) -> bool {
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

    /// Takes in a new tuple, and gives the plans that it may set off. It joins only with the tuples
    /// taken in so far, so each combination is met when its last member arrives.
    #[inline]
    fn receive(&self, tuple: &[Value]) -> &'a [(Pattern, Plan)] {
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

    /// Fills the batch with the conclusions of a plan's innermost loop. False once that has ended.
    #[inline]
    fn conclude<T: Tuple>(&self, plan: &Plan, turns: &mut Turns, batch: &Batch<T>) -> bool {
        if self.only_first {
            self.halted.set(turns.next().is_some() || self.halted.get());
            return false;
        }
        let (registers, outputs) = (self.frame.registers, &plan.outputs[..]);
        let output = |column| outputs.get(column).map_or(Value::UNKNOWN, |&at: &Register| registers[at].get());
        let mut len = batch.len.get();
        turns.while_wanted(|| {
            batch.tuples[len].set(T::pack(self, output));
            len += 1;
            len < batch.tuples.len()
        });
        batch.len.set(len);
        len == batch.tuples.len()
    }

    fn collect<T: Tuple>(&self, set: HashSet<Derived<T>, FxBuildHasher>, wanted: usize) -> SmallVec<[Rows; 1]> {
        let expected = if self.widths.len() == 1 { set.len() } else { 0 };
        let mut relations: SmallVec<[Rows; 1]> =
            self.widths[..wanted].iter().map(|&width| Rows::with_capacity(width, expected)).collect();
        for Derived(tuple) in set {
            let values = tuple.unpack(self);
            let (relation, row) = self.split(values.as_ref());
            if let Some(rows) = relations.get_mut(relation) {
                rows.push(row.iter().copied());
            }
        }
        relations
    }
}

/// Conclusions reach crepe in batches. Looking one up in a large set misses the processor's cache,
/// and only in a tight loop do those waits overlap.
#[derive(Default)]
struct Batch<T> {
    tuples: [Cell<T>; 32],
    len: Cell<usize>,
}

impl<T: Tuple> Batch<T> {
    /// Fills and empties itself until the turns end. What is left over waits for later ones.
    #[inline]
    fn filled(&self, job: &Job, plan: &Plan, mut turns: Turns) -> impl Iterator<Item = impl Iterator<Item = T>> {
        std::iter::from_fn(move || job.conclude(plan, &mut turns, self).then(|| self.take(job)))
    }

    #[inline]
    fn take(&self, job: &Job) -> impl Iterator<Item = T> {
        let tuples = &self.tuples[..self.len.take()];
        tuples.iter().for_each(|tuple| job.size.note(job, tuple.get()));
        tuples.iter().map(Cell::get)
    }
}

/// crepe's sets cannot be seen while it runs, so their size is estimated from a sample of the tuples.
#[derive(Default)]
struct Size {
    sample: RefCell<FxHashSet<u64>>,
    held: Cell<usize>,
}

impl Size {
    const ONE_IN: usize = 1024;

    /// A tuple lies in two sets at most, which are half empty after growing, with a control byte in each.
    const COPIES: usize = 4;

    #[inline]
    fn note<T: Tuple>(&self, job: &Job, tuple: T) {
        let hash = tuple.digest();
        if (hash as usize).is_multiple_of(Size::ONE_IN) && self.sample.borrow_mut().insert(hash) {
            self.hold(job, Size::ONE_IN * Size::COPIES * (size_of::<T>() + 1));
        }
    }

    #[inline]
    fn hold(&self, job: &Job, bytes: usize) {
        self.held.set(self.held.get() + bytes);
        job.frame.evaluator.meter.hold(bytes);
    }
}

/// crepe's only input: the job, compared by its address.
#[derive(Clone, Copy)]
struct Handle<'a, T>(&'a Job<'a>, &'a Batch<T>);

impl<T> PartialEq for Handle<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Handle<'_, T> {}

impl<T> Hash for Handle<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
