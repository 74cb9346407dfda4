//! Aggregates: the result for each group, or its bounds where missing values might add tuples.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::definition::Mapping;
use super::derived::Answer;
use super::estimate::Estimate;
use super::frame::Frame;
use super::plan::{Plan, Register};
use super::planner::Scope;
use super::{Evaluator, Reading, Rows, functions};
use crate::model::{Aggregate, Aggregator, Comparator, Kind, Literal, Result, Term, Value, Values};

/// The most groups whose results an aggregate remembers.
const MOST_GROUPS: usize = 1 << 18;

pub struct Aggregation {
    pub aggregator: Aggregator,
    pub tuples: Plan,
    /// `None` if it reads no open feature, or under the closed reading.
    pub possible: Option<Possible>,
    pub inputs: Vec<Register>,
    pub result: Register,
    /// Whether it sets `result`, or compares with it.
    pub assigns: bool,
    /// Whether the plan gives the result out, so that bounds on it are not enough.
    pub is_output: bool,
    /// The result for each group so far, by its inputs.
    pub groups: RefCell<FxHashMap<Values, Option<Value>>>,
}

/// The tuples that missing values might add.
pub struct Possible {
    tuples: Plan,
    /// The columns that follow from the others by a single feature. An unknown value in another
    /// column stands for any number of tuples.
    determined: Vec<bool>,
    /// The kind that a missing value in the first column would have.
    kind: Option<Kind>,
    /// For each group whose result is unknown: its bounds, and whether it is sure to have one.
    groups: RefCell<FxHashMap<Values, (Estimate, bool)>>,
    /// For the comparisons that follow: the bounds of the group in hand.
    pub latest: Rc<Cell<Estimate>>,
}

impl Aggregation {
    pub fn passes(&self, frame: &Frame) -> Result<bool> {
        let inputs: Values = self.inputs.iter().map(|&register| frame.get(register)).collect();
        // If this ends in an error, the rest of the body is tried with nothing known of the result.
        self.possible.iter().for_each(|possible| possible.latest.set(Estimate::default()));
        let Some(value) = self.group(frame, &inputs)? else { return Ok(false) };
        if value != Value::UNKNOWN {
            return Ok(if self.assigns {
                frame.assign(self.result, value)
            } else {
                frame.agree(value, frame.get(self.result))
            });
        }
        let known = self.possible.as_ref().and_then(|possible| possible.groups.borrow().get(&inputs).copied());
        let (estimate, exists) = known.unwrap_or_default();
        if !self.assigns {
            let expected = Estimate::of(frame.get(self.result));
            return Ok(frame.lenient && estimate.compare(Comparator::Equal, expected) != Some(false));
        }
        self.possible.iter().for_each(|possible| possible.latest.set(estimate));
        // Whatever else reads the unknown result fails where it must be certain.
        Ok(frame.assign(self.result, value) || exists && !self.is_output)
    }

    fn group(&self, frame: &Frame, inputs: &Values) -> Result<Option<Value>> {
        if inputs.contains(&Value::UNKNOWN) {
            return Ok(Some(Value::UNKNOWN));
        }
        if let Some(&result) = self.groups.borrow().get(inputs) {
            return Ok(result);
        }
        if self.groups.borrow().len() == MOST_GROUPS {
            self.groups.borrow_mut().clear();
            self.possible.iter().for_each(|possible| possible.groups.borrow_mut().clear());
        }
        let result = self.calculate(frame, inputs)?;
        self.groups.borrow_mut().insert(inputs.clone(), result);
        Ok(result)
    }

    fn calculate(&self, frame: &Frame, inputs: &Values) -> Result<Option<Value>> {
        if self.aggregator == Aggregator::Count
            && self.possible.is_none()
            && let Some((derived, _)) = self.tuples.as_whole_table()
            && let Answer::Whole(table) = derived.answer(frame.evaluator, 0, &[])?
        {
            return Ok(Some(Value::integer(table.rows.len() as i64)));
        }
        let certain = Frame { lenient: false, ..*frame }.rows(&self.tuples)?;
        if let Some(possible) = &self.possible {
            let all = Frame { lenient: true, ..*frame }.rows(&possible.tuples)?;
            // Every certain tuple is also possible, so the sets differ if their sizes do.
            if all.len() != certain.len() {
                let estimate = possible.estimate(self.aggregator, &certain, &all);
                let exists = !certain.is_empty() || matches!(self.aggregator, Aggregator::Count | Aggregator::Sum);
                possible.groups.borrow_mut().insert(inputs.clone(), (estimate, exists));
                return Ok(Some(if exists { estimate.value() } else { Value::UNKNOWN }));
            }
        }
        functions::aggregate(self.aggregator, firsts(&certain))
            .map_err(|error| frame.locate_before(&self.tuples, error))
    }
}

impl Possible {
    pub fn new(evaluator: &Evaluator, aggregate: &Aggregate, scope: &Scope, tuples: Plan) -> Possible {
        let (database, schema) = (&evaluator.database, evaluator.database.schema());
        // Only stated values are held to what their feature declares.
        let stated = aggregate.body.iter().filter_map(|literal| match literal {
            Literal::Atom(atom) if atom.terms.len() == 2 && atom.terms[1].var().is_some() => {
                let definition = schema.definition(atom.predicate());
                let is_direct = definition.sources.iter().all(|&(_, mapping)| mapping == Mapping::Same);
                (is_direct && !definition.is_derived(Reading::Closed)).then_some(atom)
            }
            _ => None,
        });
        let stated = Vec::from_iter(stated);
        let giving = |term: Term| stated.iter().filter(move |atom| atom.terms[1] == term);
        let terms = &aggregate.terms;
        let mut determined = vec![false; terms.len()];
        for column in 0..terms.len() {
            let is_kept = |term| (0..terms.len()).any(|at| at != column && !determined[at] && terms[at] == term);
            let is_fixed = |term: Term| term.var().is_none_or(|var| scope.contains_key(&var)) || is_kept(term);
            determined[column] = giving(terms[column])
                .any(|atom| database.feature_schema(atom.name).is_single() && is_fixed(atom.terms[0]));
        }
        let kind =
            terms.first().and_then(|&first| giving(first).find_map(|atom| database.feature_schema(atom.name).kind));
        Possible { tuples, determined, kind, groups: RefCell::default(), latest: Rc::default() }
    }

    fn estimate(&self, aggregator: Aggregator, certain: &Rows, all: &Rows) -> Estimate {
        let is_listed = firsts(all).all(|value| value != Value::UNKNOWN);
        let known = || firsts(all).filter(|&value| value != Value::UNKNOWN);
        let (least, most) = if is_listed { (known().min(), known().max()) } else { (None, None) };
        let kind = least.map(Value::kind).or(self.kind).filter(|&kind| known().all(|value| value.kind() == kind));
        let number = Estimate { kind: Some(Kind::Number), ..Estimate::default() };
        match aggregator {
            Aggregator::Count => {
                let is_one = |row: &[Value]| {
                    row.iter().zip(&self.determined).all(|(&value, &determined)| determined || value != Value::UNKNOWN)
                };
                let count = |rows: &Rows| Value::integer(rows.len() as i64);
                Estimate { least: Some(count(certain)), most: all.iter().all(is_one).then(|| count(all)), ..number }
            }
            Aggregator::Min => Estimate { least, most: firsts(certain).min().or(most), kind },
            Aggregator::Max => Estimate { least: firsts(certain).max().or(least), most, kind },
            Aggregator::Sum | Aggregator::Mean => number,
        }
    }
}

fn firsts(tuples: &Rows) -> impl ExactSizeIterator<Item = Value> {
    tuples.iter().map(|tuple| tuple.first().copied().unwrap_or(Value::OBJECT))
}
