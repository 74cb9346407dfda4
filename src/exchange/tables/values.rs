//! Reads a column's cells as numbers or dates. An ambiguous cell is refused, and the error names the option that
//! settles it.

use super::body::TableColumn;
use super::grid::GridCell;
use super::{dates, kinds, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{DateOrder, DecimalMark, Field, Instant, Kind, Result, Value, message};

const DATE_ORDERS: [&str; 2] = ["dates day_first", "dates month_first"];

/// Reads the cells as numbers. `mark` is `None` if neither an option nor the file tells the decimal mark.
pub fn numbers(column: &TableColumn, mark: Option<DecimalMark>, job: &ImportJob) -> Result<Vec<Value>> {
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    let mut units: Vec<(Option<char>, &GridCell)> = Vec::new();
    for cell in &column.cells {
        let Some(numeral) = numbers::of_cell(cell) else {
            strays.push(cell);
            continue;
        };
        let refuse = |message| Err(job.error(cell.row, message));
        let (cited, as_name, as_number) = (|| column.cite(cell), || column.option("name"), || column.option("number"));
        if numeral.is_too_long() {
            return refuse(message!(table_number_too_long, cell = cited(), option = as_name()));
        }
        if numeral.is_identifier && column.role.is_none() {
            return refuse(message!(
                table_identifier_among_numbers,
                cell = cited(),
                option = as_name(),
                option_2 = as_number()
            ));
        }
        if let (None, Some((point, comma))) = (mark, numeral.both_values()) {
            let [option, option_2] = ["decimal point", "decimal comma"].map(code);
            return refuse(message!(table_decimal_mark_ambiguous, cell = cited(), point, comma, option, option_2));
        }
        // `12` may stand beside `$12`, but not beside `12%`, which differs by a factor of 100.
        let clashes = |other: Option<char>| {
            other != numeral.unit && (other.and(numeral.unit).is_some() || other.or(numeral.unit) == Some('%'))
        };
        if let Some((_, other)) = units.iter().find(|(unit, _)| clashes(*unit)).filter(|_| column.role.is_none()) {
            let other = message!(table_cell_in_row, text = other.text, row = other.row);
            return refuse(message!(
                table_units_differ,
                cell = cited(),
                other,
                option = as_name(),
                option_2 = as_number()
            ));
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
    // Many programs write a midnight after every date.
    let keeps_times = column.role.is_none() && spellings.iter().flatten().any(|spelling| spelling.has_time);
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    for (cell, spelling) in column.cells.iter().zip(spellings) {
        let refuse = |message| Err(job.error(cell.row, message));
        let date = match spelling {
            None => dates::of_digits(cell.text).filter(|_| column.role.is_some()),
            Some(spelling) => {
                if spelling.has_time && spelling.time.is_none() && column.role.is_none() {
                    let (option, option_2) = (column.option("date"), column.option("name"));
                    return refuse(message!(table_date_has_time, cell = column.cite(cell), option, option_2));
                }
                if spelling.has_short_year && job.options.dates.is_none() && column.role.is_none() {
                    let ([option, option_2], pivot) =
                        (DATE_ORDERS.map(code), u64::try_from(dates::PIVOT).unwrap_or_default());
                    return refuse(message!(
                        table_year_without_century,
                        cell = column.cite(cell),
                        earliest = 1900 + pivot,
                        latest = 1999 + pivot,
                        option,
                        option_2
                    ));
                }
                if let (None, Some((day_first, month_first)), false) =
                    (order, spelling.both_values(), spelling.is_dotted)
                {
                    let [option, option_2] = DATE_ORDERS.map(code);
                    return refuse(message!(
                        table_date_order_ambiguous,
                        cell = column.cite(cell),
                        day_first,
                        month_first,
                        option,
                        option_2
                    ));
                }
                spelling.value(order.unwrap_or(DateOrder::DayFirst))
            }
        };
        match date {
            Some(date) => values.push(match spelling.and_then(|spelling| spelling.time).filter(|_| keeps_times) {
                Some((time, offset)) => Value::instant(Instant::new(date.to_datetime(time), offset)),
                None => Value::date(date),
            }),
            None => strays.push(cell),
        }
    }
    if strays.is_empty() { Ok(values) } else { Err(kinds::strays(column, Kind::Date, &strays, job)) }
}

fn code(option: &str) -> Field {
    Field::Code(option.to_owned())
}
