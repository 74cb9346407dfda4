//! A table with an opinion in each row: `before`, `after`, and `weight` or `votes`.

use icu_normalizer::ComposingNormalizerBorrowed;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashMap;

use super::{MAX_ITEMS, Preferences};
use crate::agenda::{Item, Weight};
use crate::exchange::import::{ImportJob, excerpt};
use crate::exchange::tables::grid::{Grid, GridCell, GridRow};
use crate::exchange::tables::numbers;
use crate::model::{DecimalMark, Error, Message, Result, error, message};

/// How far down the header is looked for.
const HEADER_ROWS: usize = 100;

pub(super) fn read(grid: &Grid, job: &ImportJob) -> Result<Preferences> {
    let (columns, rows) = find_columns(grid, job)?;
    let mut preferences =
        Preferences { is_additive: !matches!(columns.strength, Strength::Weight(_)), ..Preferences::default() };
    let mut numbers = FxHashMap::<&str, Item>::default();
    for row in rows {
        let at_row = |error: Error| error.at(job.place(row.number));
        let cell = |column: usize, name: &str| {
            let cell = grid.cells(row).find(|cell| cell.column() == column);
            cell.ok_or_else(|| job.error(row.number, message!(pair_cell_missing, column = name)))
        };
        if let Some(extra) = grid.cells(row).find(|cell| cell.column() >= columns.count) {
            return Err(job.error(row.number, message!(pair_cell_extra, cell = extra.text)));
        }
        let names = [cell(columns.before, "before")?.text, cell(columns.after, "after")?.text];
        let weight = match columns.strength {
            Strength::Weight(column) => weight(&cell(column, "weight")?),
            Strength::Votes(column) => votes(&cell(column, "votes")?, grid.usual_mark),
            Strength::OneVote => Weight::additive(1.0),
        };
        let is_header_again = names[0].eq_ignore_ascii_case("before") && names[1].eq_ignore_ascii_case("after");
        if is_header_again && (weight.is_err() || matches!(columns.strength, Strength::OneVote)) {
            continue;
        }
        let [before, after] = names.map(|name| {
            *numbers.entry(name).or_insert_with(|| {
                preferences.names.push(name.to_owned());
                preferences.names.len() as Item - 1
            })
        });
        if numbers.len() > MAX_ITEMS {
            return Err(job.over_limit(row.number, message!(too_many_items, most = MAX_ITEMS)));
        }
        preferences.opinions.add(before, after, weight.map_err(at_row)?).map_err(at_row)?;
        preferences.lines.push(row.number);
    }
    if let Some(cycle) = preferences.opinions.hard_cycle() {
        let last_line = cycle.iter().map(|&number| preferences.lines[number]).max().unwrap_or_default();
        let name = |item: Item| excerpt(&preferences.names[item as usize], 60);
        return Err(preferences.opinions.cycle_error(&cycle, name).at(job.place(last_line)));
    }
    preferences.notes.extend(look_alikes(&preferences.names));
    Ok(preferences)
}

/// A note on two names that look alike. They may be one item mistyped or two different codes, so they are not merged.
fn look_alikes(names: &[String]) -> Option<Message> {
    let fold =
        |name: &str| ComposingNormalizerBorrowed::new_nfkc().normalize(name.trim_end_matches('.')).to_lowercase();
    let mut spellings = FxHashMap::default();
    let (first, second) = names.iter().find_map(|name| Some((spellings.insert(fold(name), name)?, name)))?;

    Some(message!(items_look_alike, first, second))
}

struct Columns {
    before: usize,
    after: usize,
    strength: Strength,
    count: usize,
}

enum Strength {
    Weight(usize),
    Votes(usize),
    OneVote,
}

/// The columns, and the rows that hold opinions.
fn find_columns<'a>(grid: &'a Grid, job: &ImportJob) -> Result<(Columns, &'a [GridRow])> {
    if let Some(headers) = &grid.headers {
        let headers: Vec<(usize, &str)> = headers.iter().map(String::as_str).enumerate().collect();
        if let Some(columns) = columns_named(&headers, 1, job)? {
            return Ok((columns, &grid.rows));
        }
    }
    for (place, row) in grid.rows.iter().enumerate().take(HEADER_ROWS) {
        let headers: Vec<(usize, &str)> = grid.cells(row).map(|cell| (cell.column(), cell.text)).collect();
        if let Some(columns) = columns_named(&headers, row.number, job)? {
            return Ok((columns, &grid.rows[place + 1..]));
        }
    }
    let Some(first) = grid.rows.first() else { return Err(error!(file_empty)) };
    match grid.cells(first).collect::<Vec<_>>()[..] {
        [_, _, last] if last.column() == 2 && numbers::of_cell(&last).is_some() && grid.headers.is_none() => {
            Ok((Columns { before: 0, after: 1, strength: Strength::Weight(2), count: 3 }, &grid.rows))
        }
        _ => Err(job.error(first.number, message!(pair_columns_expected))),
    }
}

fn columns_named(headers: &[(usize, &str)], line: u32, job: &ImportJob) -> Result<Option<Columns>> {
    let column = |name: &str| {
        let is_named = |header: &str| header.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(name);
        let mut columns = headers.iter().filter(|(_, header)| is_named(header)).map(|&(column, _)| column);
        match (columns.next(), columns.next()) {
            (first, None) => Ok(first),
            _ => Err(job.error(line, message!(pair_column_twice, column = name))),
        }
    };
    let (Some(before), Some(after)) = (column("before")?, column("after")?) else { return Ok(None) };
    let strength = match (column("weight")?, column("votes")?) {
        (Some(column), None) => Strength::Weight(column),
        (None, Some(column)) => Strength::Votes(column),
        (None, None) if headers.len() == 2 => Strength::OneVote,
        _ => return Err(job.error(line, message!(pair_weight_column_expected))),
    };
    Ok(Some(Columns { before, after, strength, count: headers.last().map_or(0, |&(column, _)| column + 1) }))
}

/// Reads a weight. `1,000` and `1.000` could be one or a thousand, but only one is a valid weight.
fn weight(cell: &GridCell) -> Result<Weight> {
    let (with_point, with_comma) = readings(cell)?;
    let support = with_point.min(with_comma);
    Weight::of_support(support).map_err(|error| match support > Decimal::ONE {
        true => error.remarking(message!(hint_votes_column)),
        false => error,
    })
}

fn votes(cell: &GridCell, usual_mark: Option<DecimalMark>) -> Result<Weight> {
    let (with_point, with_comma) = readings(cell)?;
    if with_point != with_comma && usual_mark != Some(DecimalMark::Point) {
        return Err(error!(votes_ambiguous, cell = cell.text, with_point, with_comma));
    }
    Weight::additive(with_point.to_f64().unwrap_or(f64::NAN))
}

/// The number with a decimal point and with a decimal comma; the same twice if it reads only one way.
fn readings(cell: &GridCell) -> Result<(Decimal, Decimal)> {
    let numeral = numbers::of_cell(cell);
    let [with_point, with_comma] = [DecimalMark::Point, DecimalMark::Comma].map(|mark| numeral?.value(mark));
    let readings = with_point.or(with_comma).zip(with_comma.or(with_point));
    readings.ok_or_else(|| error!(pair_number_expected, found = cell.text))
}
