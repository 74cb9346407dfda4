//! Lets a plan read fewer rows: by intersections, by ranges, and by aggregating in one pass.

use crate::engine::plan::aggregate::MOST_GROUP_COLUMNS;
use crate::engine::plan::operations::{JoinPlan, Limit, Op, Register, Scan, ScanSource, SegmentScan, Shortcut};
use crate::model::{Aggregator, Comparator};

/// One pass over this many rows costs about as much as looking up and gathering one group.
const ROWS_PER_GROUP: usize = 256;

/// `varies` says whether a register holds anything but a constant.
pub fn add(ops: &mut [(Op, f64)], varies: &impl Fn(Register) -> bool) {
    let mut outer_rows = 0;
    for at in 0..ops.len() {
        let Some(((op, _), later)) = ops[at..].split_first_mut() else { continue };
        let tests = || later.iter().map(|(op, _)| op).take_while(|op| !op.is_loop());
        match op {
            Op::Scan(scan) if scan.pattern.binds.is_empty() => {}
            Op::Scan(scan) if scan.pattern.key.is_empty() => {
                outer_rows = outer_rows.max(size(scan).unwrap_or(usize::MAX));
                scan.shortcut = range(scan, &Vec::from_iter(tests()), varies).map(Box::new);
            }
            Op::Scan(scan) => scan.shortcut = tests().next().and_then(|test| intersection(scan, test)).map(Box::new),
            Op::Aggregate(aggregation) => {
                let is_worthwhile = matches!(&aggregation.tuples.ops[..], [Op::Scan(scan)]
                    if scan.pattern.key.is_empty()
                        || !aggregation.inputs.is_empty() && outer_rows > size(scan).unwrap_or(0) / ROWS_PER_GROUP);
                aggregation.all_groups.take_if(|_| !is_worthwhile);
            }
            _ => {}
        }
    }
}

/// Whether an aggregate's plan only reads one relation, and each of its rows can be counted without looking for repeats.
pub fn has_tuple_for_each_row(tuples: &JoinPlan, arity: usize, aggregator: Aggregator) -> bool {
    let [Op::Scan(Scan { pattern, .. })] = &tuples.ops[..] else { return false };
    let repeats_matter = !matches!(aggregator, Aggregator::Min | Aggregator::Max);
    pattern.repeats.is_empty()
        && pattern.key.len() <= MOST_GROUP_COLUMNS
        && tuples.outputs.first().is_some_and(|&first| pattern.column_of(first).is_some())
        && (!repeats_matter || pattern.key.len() + pattern.binds.len() == arity)
}

fn size(scan: &Scan) -> Option<usize> {
    let ScanSource::Stored(parts) = &scan.source else { return None };
    Some(parts.iter().map(|part| part.segment.live).sum())
}

/// In a cyclic join such as a triangle, the last variable must be in two lists. Always reading the shorter one makes the
/// join worst-case optimal.
fn intersection(scan: &Scan, test: &Op) -> Option<Shortcut> {
    let (Op::Scan(test), [(_, register)]) = (test, &scan.pattern.binds[..]) else { return None };
    let reversed = |scan: &Scan| {
        let ScanSource::Stored(parts) = &scan.source else { return None };
        let part = |part: &SegmentScan| SegmentScan { pattern: part.pattern.reversed_for(*register), ..part.clone() };
        let source = ScanSource::Stored(parts.iter().map(part).collect());
        Some(Box::new(Scan { pattern: scan.pattern.reversed_for(*register), source, shortcut: None }))
    };
    let uses = test.pattern.key.iter().filter(|pair| pair.1 == *register).count();
    if uses != 1 || test.pattern.key.len() < 2 || !scan.pattern.repeats.is_empty() {
        return None;
    }
    Some(Shortcut::Intersection { scan: reversed(test)?, test: reversed(scan)? })
}

/// Sorting pays only for a loop that runs many times, so some limit must vary.
fn range(scan: &Scan, tests: &[&Op], varies: &impl Fn(Register) -> bool) -> Option<Shortcut> {
    size(scan)?;
    let mut later = Vec::from_iter(tests.iter().flat_map(|op| op.writes()));
    later.extend(scan.pattern.binds.iter().map(|bind| bind.1));
    scan.pattern.binds.iter().find_map(|&(_, register)| {
        let (mut limits, mut is_varying) = (Vec::new(), false);
        for (offset, test) in (1..).zip(tests) {
            let Op::Compare(left, comparator, right) = test else { continue };
            let is_less = match comparator {
                Comparator::Less | Comparator::AtMost => true,
                Comparator::Greater | Comparator::AtLeast => false,
                Comparator::Equal | Comparator::NotEqual => continue,
            };
            for (own, other, is_left) in [(left, right, false), (right, left, true)] {
                if own.register() == Some(register) && !other.reads(&|read| later.contains(&read)) {
                    is_varying |= other.reads(varies);
                    limits.push(Limit { offset, is_left, is_upper: is_less != is_left });
                }
            }
        }
        is_varying.then_some(Shortcut::Range(register, limits))
    })
}
