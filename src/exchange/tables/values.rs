//! A column's cells as numbers or dates. What reads two ways is refused, with the option that settles it.

use super::body::TableColumn;
use super::grid::GridCell;
use super::{dates, kinds, numbers};
use crate::exchange::import::{ImportJob, quoted};
use crate::model::{DateOrder, DecimalMark, Error, Kind, Result, Value};

/// `mark` is `None` if neither an option nor the file tells.
pub fn numbers(column: &TableColumn, mark: Option<DecimalMark>, job: &ImportJob) -> Result<Vec<Value>> {
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    let mut units: Vec<(Option<char>, &GridCell)> = Vec::new();
    for cell in &column.cells {
        let Some(numeral) = numbers::of_cell(cell) else {
            strays.push(cell);
            continue;
        };
        let either = || format!("add {} or {}", column.option("name"), column.option("number"));
        if numeral.is_too_long() {
            let remedy = format!("round it, or add {}", column.option("name"));
            return Err(refusal(column, cell, "needs more than the 28 digits that a number can have", &remedy, job));
        }
        if numeral.is_identifier && column.role.is_none() {
            return Err(refusal(column, cell, "looks like an identifier, but stands among numbers", &either(), job));
        }
        if let (None, Some((point, comma))) = (mark, numeral.both_values()) {
            let cause = format!("is either {point} or {comma}");
            return Err(refusal(
                column,
                cell,
                &cause,
                "add `decimal point` for the first or `decimal comma` for the second",
                job,
            ));
        }
        // An amount may go without its currency sign, but 12 and 12% are too far apart.
        let clashes = |other: Option<char>| {
            other != numeral.unit && (other.and(numeral.unit).is_some() || other.or(numeral.unit) == Some('%'))
        };
        if let Some((_, other)) = units.iter().find(|(unit, _)| clashes(*unit)).filter(|_| column.role.is_none()) {
            let cause = format!("has another unit than {} in row {}", quoted(other.text), other.row);
            return Err(refusal(column, cell, &cause, &either(), job));
        }
        if units.iter().all(|(unit, _)| *unit != numeral.unit) {
            units.push((numeral.unit, cell));
        }
        match numeral.value(mark.unwrap_or(DecimalMark::Point)) {
            Some(number) => values.push(Value::number(number)),
            None => strays.push(cell),
        }
    }
    if strays.is_empty() { Ok(values) } else { Err(kinds::strays(column, Kind::Number, &strays, job)) }
}

pub fn dates(column: &TableColumn, job: &ImportJob) -> Result<Vec<Value>> {
    let spellings: Vec<_> = column.cells.iter().map(|cell| dates::read(cell.text)).collect();
    let order = job
        .options
        .dates
        .or_else(|| kinds::majority(spellings.iter().filter_map(|spelling| (*spelling)?.only_order())));
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    for (cell, spelling) in column.cells.iter().zip(spellings) {
        let date = match spelling {
            None => dates::of_digits(cell.text).filter(|_| column.role.is_some()),
            Some(spelling) => {
                if spelling.has_time && column.role.is_none() {
                    let remedy =
                        format!("add {} to keep only the date, or {}", column.option("date"), column.option("name"));
                    return Err(refusal(column, cell, "has a time of day", &remedy, job));
                }
                if spelling.has_short_year && job.options.dates.is_none() && column.role.is_none() {
                    let remedy = format!(
                        "write years in full, or add `dates day_first` or `dates month_first`, which also reads them as {} to {}",
                        1900 + dates::PIVOT,
                        1999 + dates::PIVOT
                    );
                    return Err(refusal(column, cell, "has a year without its century", &remedy, job));
                }
                if let (None, Some((day_first, month_first)), false) =
                    (order, spelling.both_values(), spelling.is_dotted)
                {
                    let cause = format!("is either {day_first} or {month_first}");
                    let remedy = "add `dates day_first` for the first or `dates month_first` for the second";
                    return Err(refusal(column, cell, &cause, remedy, job));
                }
                spelling.value(order.unwrap_or(DateOrder::DayFirst))
            }
        };
        match date {
            Some(date) => values.push(Value::date(date)),
            None => strays.push(cell),
        }
    }
    if strays.is_empty() { Ok(values) } else { Err(kinds::strays(column, Kind::Date, &strays, job)) }
}

pub fn refusal(column: &TableColumn, cell: &GridCell, cause: &str, remedy: &str, job: &ImportJob) -> Error {
    let (text, header) = (quoted(cell.text), quoted(&column.header));
    job.error(cell.row, format!("{text} in row {} of column {header} {cause}; {remedy}", cell.row))
}
