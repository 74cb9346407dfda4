//! Aggregates: the result for each group, or its bounds where missing values might add tuples.

use smallvec::SmallVec;

use super::calls::CallResult;
use super::frame::PlanFrame;
use super::matches::counts;
use super::shares::in_shares;
use crate::engine::plan::aggregate::{Aggregation, GroupKey, Groups, MOST_GROUP_COLUMNS, PossibleTuples};
use crate::engine::plan::estimate::Estimate;
use crate::engine::plan::operations::{Op, Scan, ScanSource};
use crate::engine::rules::accumulator::Accumulator;
use crate::engine::rules::share::Share;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::Word;
use crate::model::{Aggregator, Comparator, Kind, Result, Value, Values};

/// The most groups whose results an aggregate remembers.
const MOST_GROUPS: usize = 1 << 18;
/// A core of its own pays for this many rows.
const LEAST_SHARE: usize = 50_000;

type GroupColumns = SmallVec<[usize; MOST_GROUP_COLUMNS]>;

pub fn passes(aggregation: &Aggregation, frame: &PlanFrame) -> Result<bool> {
    let inputs: Values = aggregation.inputs.iter().map(|&register| frame.get(register)).collect();
    // Clear the bounds first. After an error, the rest of the body is still tried, and must not see those of the
    // previous group.
    aggregation.possible.iter().for_each(|possible| possible.latest.set(Estimate::default()));
    let Some(value) = result_of_group(aggregation, frame, &inputs)? else { return Ok(false) };
    if value != Value::UNKNOWN {
        return Ok(if aggregation.assigns {
            frame.assign(aggregation.result, value)
        } else {
            frame.agree(value, frame.get(aggregation.result))
        });
    }
    let known = aggregation.possible.as_ref().and_then(|possible| possible.groups.borrow().get(&inputs).copied());
    let (estimate, exists) = known.unwrap_or_default();
    if !aggregation.assigns {
        let expected = Estimate::of(frame.get(aggregation.result));
        return Ok(frame.lenient && estimate.compare(Comparator::Equal, expected) != Some(false));
    }
    aggregation.possible.iter().for_each(|possible| possible.latest.set(estimate));
    // An unknown result may pass here: under the certain reading, any later test that needs its value fails.
    Ok(frame.assign(aggregation.result, value) || exists && !aggregation.is_output)
}

fn result_of_group(aggregation: &Aggregation, frame: &PlanFrame, inputs: &Values) -> Result<Option<Value>> {
    if inputs.contains(&Value::UNKNOWN) {
        return Ok(Some(Value::UNKNOWN));
    }
    if let Some(&result) = aggregation.groups.borrow().get(inputs) {
        return Ok(result);
    }
    if aggregation.groups.borrow().len() == MOST_GROUPS {
        aggregation.groups.borrow_mut().clear();
        aggregation.possible.iter().for_each(|possible| possible.groups.borrow_mut().clear());
    }
    let result = calculate(aggregation, frame, inputs)?;
    aggregation.groups.borrow_mut().insert(inputs.clone(), result);
    Ok(result)
}

fn calculate(aggregation: &Aggregation, frame: &PlanFrame, inputs: &Values) -> Result<Option<Value>> {
    let same = frame.evaluator.same_objects();
    if aggregation.aggregator == Aggregator::Count
        && same.is_empty()
        && aggregation.possible.is_none()
        && let Some((derived, _)) = aggregation.tuples.as_whole_table()
        && let CallResult::Whole(table) = frame.evaluator.call(derived, 0, &[])?
    {
        return Ok(Some(Value::integer(table.len() as i64)));
    }
    let locate = |error| frame.locate_before(&aggregation.tuples, error);
    if let [Op::Scan(scan)] = &aggregation.tuples.ops[..]
        && let Some(groups) = all_groups(aggregation, scan, frame)?
    {
        let group = groups.get(&group_key(frame.key(&scan.pattern)));
        return group.unwrap_or(&Accumulator::default()).result(aggregation.aggregator).map_err(locate);
    }
    let certain = same.once_each(PlanFrame { lenient: false, ..*frame }.rows(&aggregation.tuples)?);
    if let Some(possible) = &aggregation.possible {
        let all = same.once_each(PlanFrame { lenient: true, ..*frame }.rows(&possible.tuples)?);
        // Every certain tuple is also possible, so the sets differ if their sizes do.
        if all.len() != certain.len() {
            let estimate = estimate(possible, aggregation.aggregator, &certain, &all);
            let exists = !certain.is_empty()
                || matches!(aggregation.aggregator, Aggregator::Count | Aggregator::Sum | Aggregator::SumDistinct);
            possible.groups.borrow_mut().insert(inputs.clone(), (estimate, exists));
            return Ok(Some(if exists { estimate.value() } else { Value::UNKNOWN }));
        }
    }
    let mut accumulator = Accumulator::default();
    firsts(&certain).for_each(|value| accumulator.add(aggregation.aggregator, value));
    accumulator.result(aggregation.aggregator).map_err(locate)
}

/// Gathers every group in one pass, if the plan says so and all the rows are at hand.
fn all_groups<'a>(aggregation: &'a Aggregation, scan: &Scan, frame: &PlanFrame) -> Result<Option<&'a Groups>> {
    let Some(all) = &aggregation.all_groups else { return Ok(None) };
    if all.get().is_some() {
        return Ok(all.get());
    }
    let (output, aggregator, meter) = (aggregation.tuples.outputs[0], aggregation.aggregator, &frame.evaluator.meter);
    let Some(first) = scan.pattern.column_of(output) else { return Ok(None) };
    let key = GroupColumns::from_iter(scan.pattern.key.iter().map(|&(column, _)| column));
    let mut groups = Groups::default();
    let mut gather = |rows: usize, of_share: &(dyn Fn(Share) -> Groups + Sync)| {
        for (key, own) in in_shares(meter.cores().min(rows.div_ceil(LEAST_SHARE)), of_share).into_iter().flatten() {
            groups.entry(key).or_default().absorb(aggregator, own);
        }
        meter.spend(rows as u64 / 4)
    };
    match &scan.source {
        ScanSource::Stored(parts) => parts.iter().try_for_each(|part| {
            // The key is in the order of the atom, also where the segment has its columns flipped.
            let is_flipped = part.pattern.column_of(output) != Some(first);
            let place = |column: usize| if is_flipped { 1 - column } else { column };
            let (key, first) = (GroupColumns::from_iter(key.iter().copied().map(place)), place(first));
            let rows = &part.segment.table.rows;
            gather(part.segment.live, &|share| {
                let own = share.of_rows(rows.len()).filter(|&at| part.plain || counts(part, at, rows.row(at)));
                let own = own.map(|number| rows.row(number));
                match key[..] {
                    [a] => group(own.map(|row| (group_key([row[a]]), row[first])), aggregator),
                    _ => group(own.map(|row| (group_key(key.iter().map(|&at| row[at])), row[first])), aggregator),
                }
            })
        })?,
        ScanSource::Derived(derived, _) if let Some(table) = derived.whole.get() => {
            let read = |word: Word, at| (group_key(key.iter().map(|&key| word.value(at, key))), word.value(at, first));
            table.segments.iter().try_for_each(|segment| {
                gather(segment.live, &|share| {
                    let words = segment.words_in(share.of_rows(segment.table.words.bits.len()));
                    group(words.flat_map(|word| word.places().map(move |place| read(word, place))), aggregator)
                })
            })?;
        }
        _ => return Ok(None),
    }
    Ok(Some(all.get_or_init(|| groups)))
}

fn group(tuples: impl Iterator<Item = (GroupKey, Value)>, aggregator: Aggregator) -> Groups {
    let mut groups = Groups::default();
    tuples.for_each(|(key, value)| groups.entry(key).or_default().add(aggregator, value));
    groups
}

#[inline]
fn group_key(values: impl IntoIterator<Item = Value>) -> GroupKey {
    values.into_iter().fold(0, |key, value| key << u32::BITS | GroupKey::from(value.bits()))
}

fn estimate(possible: &PossibleTuples, aggregator: Aggregator, certain: &Rows, all: &Rows) -> Estimate {
    let is_listed = firsts(all).all(|value| value != Value::UNKNOWN);
    let known = || firsts(all).filter(|&value| value != Value::UNKNOWN);
    let (least, most) = if is_listed { (known().min(), known().max()) } else { (None, None) };
    let kind = least.map(Value::kind).or(possible.kind).filter(|&kind| known().all(|value| value.kind() == kind));
    let number = Estimate { kind: Some(Kind::Number), ..Estimate::default() };
    match aggregator {
        Aggregator::Count => {
            let is_one = |row: &[Value]| {
                row.iter().zip(&possible.determined).all(|(&value, &determined)| determined || value != Value::UNKNOWN)
            };
            let count = |rows: &Rows| Value::integer(rows.len() as i64);
            Estimate { least: Some(count(certain)), most: all.iter().all(is_one).then(|| count(all)), ..number }
        }
        Aggregator::Min => Estimate { least, most: firsts(certain).min().or(most), kind },
        Aggregator::Max => Estimate { least: firsts(certain).max().or(least), most, kind },
        Aggregator::Sum | Aggregator::Mean | Aggregator::SumDistinct | Aggregator::MeanDistinct => number,
    }
}

fn firsts(tuples: &Rows) -> impl ExactSizeIterator<Item = Value> {
    tuples.iter().map(|tuple| tuple.first().copied().unwrap_or(Value::OBJECT))
}
