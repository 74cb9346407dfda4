//! Reads a column's cells as numbers or dates. An ambiguous cell is refused, and the error names the option that
//! settles it.

use std::cell::OnceCell;

use jiff::civil::Date;

use super::body::TableColumn;
use super::dates::DateSpelling;
use super::grid::GridCell;
use super::{dates, kinds, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{DateOrder, DecimalMark, Field, Instant, Kind, Message, Result, Value, message};

const BIRTH_WORDS: [&str; 6] = ["born", "birth", "dob", "birthday", "birthdate", "geburtsdatum"];
/// A two-digit year that is at most so far ahead is taken to be ahead.
const NEAR_YEARS: i16 = 10;
const DATE_ORDERS: [&str; 2] = ["dates day_first", "dates month_first"];

/// Reads the cells as numbers. `mark` is `None` if neither an option nor the file tells the decimal mark.
pub fn numbers(column: &TableColumn, mark: Option<DecimalMark>, job: &ImportJob) -> Result<Vec<Value>> {
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    let scaled = OnceCell::new();
    let is_sure = |cell: &GridCell| numbers::of_cell(cell).is_some_and(|it| it.is_scaled && !it.is_identifier);
    let is_scaled = || *scaled.get_or_init(|| column.cells.iter().any(is_sure));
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
        if numeral.is_identifier && column.role.is_none() && !(numeral.is_scaled && is_scaled()) {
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

/// Whether the day comes first, if an option or a date in the column tells.
pub fn date_order(column: &TableColumn, job: &ImportJob) -> Option<DateOrder> {
    let has_year_first = |cell: &&GridCell| cell.text.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let open = column.cells.iter().filter(|cell| !has_year_first(cell));
    job.options.dates.or_else(|| kinds::majority(open.filter_map(|cell| dates::read(cell.text)?.only_order())))
}

pub fn dates(column: &TableColumn, job: &ImportJob, notes: &mut Vec<Message>) -> Result<Vec<Value>> {
    let spellings: Vec<_> = column.cells.iter().map(|cell| dates::read(cell.text)).collect();
    let order = date_order(column, job);
    let first_year = first_year(column, &spellings, job, notes)?;
    // Many programs write a midnight after every date.
    let keeps_times = column.role.is_none() && spellings.iter().flatten().any(|spelling| spelling.has_time);
    let (mut values, mut strays) = (Vec::with_capacity(column.cells.len()), Vec::new());
    for (cell, spelling) in column.cells.iter().zip(spellings) {
        let refuse = |message| Err(job.error(cell.row, message));
        let date = match spelling {
            None => dates::of_digits(cell.text).filter(|_| column.role.is_some() || cell.text.len() == 8),
            Some(spelling) => {
                if spelling.has_time && spelling.time.is_none() && column.role.is_none() {
                    let (option, option_2) = (column.option("date"), column.option("name"));
                    return refuse(message!(table_date_has_time, cell = column.cite(cell), option, option_2));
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
                let date = spelling.value(order.unwrap_or(DateOrder::DayFirst));
                let in_century =
                    |date: Date| date.with().year(first_year + (date.year() - first_year).rem_euclid(100)).build().ok();
                if spelling.has_short_year { date.and_then(in_century) } else { date }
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

/// The first of the hundred years that the column's two-digit years stand for.
fn first_year(
    column: &TableColumn,
    spellings: &[Option<DateSpelling>],
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<i16> {
    let short = column.cells.iter().zip(spellings).filter_map(|(cell, spelling)| {
        let spelling = spelling.filter(|spelling| spelling.has_short_year)?;
        Some((cell, spelling.value(DateOrder::DayFirst).or(spelling.value(DateOrder::MonthFirst))?.year()))
    });
    if job.options.first_year.is_some() || short.clone().next().is_none() {
        return Ok(job.options.first_year.unwrap_or_default().min(9900));
    }
    let now = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).year();
    let option = |first: i16| code(&format!("years from {first}"));
    let is_birth = kinds::has_word(column, &BIRTH_WORDS);
    let first = now - 99 + if is_birth { 0 } else { NEAR_YEARS };
    // Years from the 1970s to the 1990s show that the column reaches back, and not far ahead.
    let reaches_back = is_birth || short.clone().any(|(_, year)| (1970..2000).contains(&year));
    if let Some((cell, year)) = short.clone().find(|&(_, year)| !reaches_back && year > now + NEAR_YEARS) {
        let [past, future] = [year - 100, year].map(Field::text);
        let (option, option_2) = (option(first), option(1900 + dates::PIVOT));
        return Err(job.error(
            cell.row,
            message!(table_year_without_century, cell = column.cite(cell), past, future, option, option_2),
        ));
    }
    let years = short.map(|(_, year)| first + (year - first).rem_euclid(100));
    let [earliest, latest] = [years.clone().min(), years.max()].map(|year| year.map(Field::text));
    notes.push(message!(table_century_taken, column = &column.header, earliest, latest, option = option(1900)));
    Ok(first)
}

fn code(option: &str) -> Field {
    Field::Code(option.to_owned())
}
