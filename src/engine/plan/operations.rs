//! Plans: bodies compiled to operations on numbered registers, which hold constants and variables alike.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::aggregate::Aggregation;
use super::derived::DerivedPredicate;
use super::estimate::Estimate;
use crate::engine::rules::mask::Mask;
use crate::engine::rules::share::Share;
use crate::engine::rules::subgoal::{Citation, Subgoal};
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::relation::Segment;
use crate::model::{Comparator, Function, Schedule, Value, Var};

/// How many loops the crepe program nests. A plan that needs more ends in an [`Op::Rest`].
pub const LOOPS: usize = 4;

/// Trailing loops that bind no output become an existence test, if they are expected to have more solutions than this.
const MANY_SOLUTIONS: f64 = 3.0;

pub type Register = usize;

pub struct JoinPlan {
    pub ops: Vec<Op>,
    /// The positions of the operations that may succeed more than once, at most [`LOOPS`].
    pub loops: SmallVec<[usize; LOOPS]>,
    pub outputs: Vec<Register>,
    /// The local relation that the outputs are a row of.
    pub relation: usize,
    pub carrier: Option<Carrier>,
    pub origin: Rc<PlanOrigin>,
}

/// An atom whose packed column goes straight into the head's. The plan then runs once for a whole word of its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Trigger,
    InnermostLoop,
}

pub enum Op {
    Scan(Scan),
    Compare(Operand, Comparator, Operand),
    /// A comparison with the result of an aggregate, which may be known only within bounds.
    CompareBounds(Box<[Comparand; 2]>, Comparator),
    Assign(Register, Operand),
    IsName(Register),
    InShare(Register, Share),
    Not(JoinPlan),
    /// The rows of all the plans go into the registers. Without registers, it tests whether any plan holds.
    Or(Vec<JoinPlan>, Vec<Register>),
    /// Copies the second register to the first if the plan holds on the known facts. Otherwise it sets the first to
    /// unknown.
    Widen(Register, Register, JoinPlan),
    Aggregate(Box<Aggregation>),
    /// The remaining operations, run as a nested plan.
    Rest(JoinPlan),
}

/// One side of a comparison, with its bounds if it is the result of an aggregate over open features.
pub type Comparand = (Operand, Option<Rc<Cell<Estimate>>>);

pub enum Operand {
    Register(Register),
    Apply(Function, Vec<Operand>),
    /// A parameter's name and values, and the date.
    Parameter(Box<(Value, Schedule, Operand)>),
}

pub struct Scan {
    pub pattern: AtomMatcher,
    pub source: ScanSource,
    pub shortcut: Option<Box<Shortcut>>,
}

/// How a loop can use the tests that follow it to read fewer rows.
pub enum Shortcut {
    /// The loop and the next test intersect two lists. This has their roles swapped, for when the other is shorter.
    Intersection { scan: Box<Scan>, test: Box<Scan> },
    /// Later comparisons keep the register between two limits.
    Range(Register, Vec<Limit>),
}

/// The other side of a comparison.
pub struct Limit {
    /// How many operations after the loop the comparison is.
    pub offset: usize,
    pub is_left: bool,
    pub is_upper: bool,
}

pub enum ScanSource {
    Stored(Vec<SegmentScan>),
    /// A call of a derived predicate. The pattern matches the call's answers, which have only the free columns.
    Derived(Rc<DerivedPredicate>, AtomMatcher),
    /// A relation that the running program derives: its number, and the number of the index to use.
    Local(usize, usize),
    /// The rows that such a relation had before the run.
    Known(Arc<DerivedTable>),
}

#[derive(Clone)]
pub struct SegmentScan {
    pub segment: Segment,
    /// The pattern, rearranged into the segment's order of columns.
    pub pattern: AtomMatcher,
    /// A column whose value must be a name.
    pub name_column: Option<usize>,
    /// Whether matching the pattern is enough: the segment has no retracted rows, and there is no `name_column`.
    pub plain: bool,
}

/// How to match an atom against a row. Each entry pairs a column with a register.
#[derive(Clone, Default)]
pub struct AtomMatcher {
    pub mask: Mask,
    /// The columns that must equal their register, from left to right.
    pub key: Pairs,
    pub binds: Pairs,
    /// The columns of a repeated variable, as in `p(?x, ?x)`. They must equal the register that the same row binds.
    pub repeats: Pairs,
}

pub type Pairs = Vec<(usize, Register)>;

impl JoinPlan {
    /// Each operation is paired with its fanout: how often it is expected to succeed.
    pub fn new(mut ops: Vec<(Op, f64)>, outputs: Vec<Register>, origin: Rc<PlanOrigin>) -> JoinPlan {
        let loops: Vec<usize> = (0..ops.len()).filter(|&at| ops[at].0.is_loop()).collect();
        let last_output = ops.iter().rposition(|(op, _)| op.writes().iter().any(|written| outputs.contains(written)));
        let only_tests = loops
            .iter()
            .copied()
            .find(|&at| !outputs.is_empty() && Some(at) > last_output)
            .filter(|&at| ops[at..].iter().map(|(_, fanout)| fanout.max(1.0)).product::<f64>() > MANY_SOLUTIONS);
        let too_long = (loops.len() > LOOPS).then(|| loops[LOOPS - 1]);
        if let Some(split) = only_tests.into_iter().chain(too_long).min() {
            let rest = ops.split_off(split);
            let written = rest.iter().flat_map(|(op, _)| op.writes()).filter(|written| outputs.contains(written));
            let written = written.collect();
            ops.push((Op::Rest(JoinPlan::new(rest, written, origin.clone())), 1.0));
        }
        let ops: Vec<Op> = ops.into_iter().map(|(op, _)| op).collect();
        let loops = (0..ops.len()).filter(|&at| ops[at].is_loop()).collect();
        JoinPlan { loops, ops, outputs, relation: 0, carrier: None, origin }
    }

    /// If the plan only lists a whole derived predicate: that predicate, and the column of each output.
    pub fn as_whole_table(&self) -> Option<(&DerivedPredicate, Vec<usize>)> {
        let [Op::Scan(Scan { pattern, source: ScanSource::Derived(derived, _), .. })] = &self.ops[..] else {
            return None;
        };
        let column = |&output: &Register| pattern.column_of(output);
        let whole = pattern.binds.len() == usize::from(derived.predicate.arity)
            && pattern.binds.iter().all(|bind| self.outputs.contains(&bind.1));
        whole.then(|| Some((&**derived, self.outputs.iter().map(column).collect::<Option<_>>()?)))?
    }
}

impl Op {
    pub fn writes(&self) -> Vec<Register> {
        match self {
            Op::Scan(scan) => scan.pattern.binds.iter().map(|bind| bind.1).collect(),
            Op::Assign(register, _) | Op::Widen(register, ..) => vec![*register],
            Op::Aggregate(aggregation) if aggregation.assigns => vec![aggregation.result],
            Op::Rest(plan) => plan.outputs.clone(),
            Op::Or(_, registers) => registers.clone(),
            _ => Vec::new(),
        }
    }

    pub fn is_loop(&self) -> bool {
        match self {
            Op::Scan(scan) => !scan.pattern.binds.is_empty(),
            Op::Rest(plan) => !plan.outputs.is_empty(),
            Op::Or(_, registers) => !registers.is_empty(),
            _ => false,
        }
    }
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        if let Operand::Register(register) = self { Some(*register) } else { None }
    }

    pub fn reads(&self, is_wanted: &impl Fn(Register) -> bool) -> bool {
        match self {
            Operand::Register(register) => is_wanted(*register),
            Operand::Apply(_, operands) => operands.iter().any(|operand| operand.reads(is_wanted)),
            Operand::Parameter(call) => call.2.reads(is_wanted),
        }
    }
}

impl AtomMatcher {
    /// The pattern for rows in which each column has moved to `place(column)`.
    pub fn moved(&self, place: impl Fn(usize) -> usize) -> AtomMatcher {
        let moved = |pairs: &Pairs| -> Pairs { pairs.iter().map(|&(column, to)| (place(column), to)).collect() };
        AtomMatcher::of(moved(&self.key), moved(&self.binds), moved(&self.repeats))
    }

    /// The pattern that binds the register if this one looks it up, and the reverse.
    pub fn reversed_for(&self, register: Register) -> AtomMatcher {
        let all = self.key.iter().map(|&pair| (pair, true)).chain(self.binds.iter().map(|&pair| (pair, false)));
        let side = |is_key| all.clone().filter(move |(pair, was_key)| *was_key ^ (pair.1 == register) == is_key);
        let [key, binds] = [true, false].map(|is_key| side(is_key).map(|(pair, _)| pair).collect());
        AtomMatcher::of(key, binds, self.repeats.clone())
    }

    /// The column that sets the register.
    pub fn column_of(&self, register: Register) -> Option<usize> {
        self.binds.iter().find(|bind| bind.1 == register).map(|bind| bind.0)
    }

    fn of(mut key: Pairs, binds: Pairs, repeats: Pairs) -> AtomMatcher {
        key.sort_unstable();
        AtomMatcher { mask: key.iter().map(|&(column, _)| 1 << column).sum(), key, binds, repeats }
    }
}

/// The registers of the variables that have values.
pub type VarRegisters = FxHashMap<Var, Register>;

/// The clause and body that a plan was compiled from, for error messages.
pub struct PlanOrigin {
    pub clause: Citation,
    pub body: Vec<Subgoal>,
    pub scope: VarRegisters,
}
