//! Brings the rows that a long join will soon need into the processor's cache.
//!
//! A join follows one row at a time, so it waits for each read from memory before it can start the next. Here the same
//! reads are made for many rows at once, and their waits overlap. Nothing depends on what is read.

use std::hint::black_box;

use super::matches::Matches;
use crate::engine::plan::operations::{Op, Scan, ScanSource};

/// How many rows of the outer loop are followed at once.
pub const ROWS_AHEAD: usize = 64;
/// A smaller table stays in the cache anyway.
pub const LEAST_ROWS: usize = 50_000;
const MOST_MATCHES: usize = 4;
const MOST_ROWS: usize = 4 * ROWS_AHEAD;

/// Follows the next rows of a loop through the operations after it, as long as each only looks up a value of the last.
#[inline(never)]
pub fn look_ahead(matches: &Matches, ops: &[Op]) -> Option<()> {
    let Matches::Stored(numbers, [first, ..], _) = matches else { return None };
    let (mut part, mut rows, mut found) =
        (first, Vec::with_capacity(MOST_MATCHES * MOST_ROWS), Vec::with_capacity(MOST_ROWS));
    numbers.clone().take(ROWS_AHEAD).for_each(|number| rows.push(part.segment.table.rows.row(number)));
    for op in ops {
        match op {
            Op::InShare(register, share) => {
                let column = part.pattern.column_of(*register)?;
                rows.retain(|row| share.has(row[column]));
            }
            Op::Scan(Scan { source: ScanSource::Stored(parts), .. }) => {
                let next = parts.first().filter(|next| next.segment.live >= LEAST_ROWS)?;
                let [(_, register)] = next.pattern.key[..] else { return None };
                let (column, table) = (part.pattern.column_of(register)?, &next.segment.table);
                // The processor foresees reads that are in order.
                if rows.is_sorted_by_key(|row| row[column].bits()) {
                    return None;
                }
                found.extend(rows.drain(..).map(|row| table.candidates(next.pattern.mask, [row[column]].into_iter())));
                for numbers in found.drain(..) {
                    numbers.take(MOST_MATCHES).for_each(|number| rows.push(table.rows.row(number)));
                }
                rows.truncate(MOST_ROWS);
                part = next;
                black_box(rows.iter().fold(0, |all, row| all ^ row[0].bits()));
            }
            _ => return None,
        }
    }
    None
}
