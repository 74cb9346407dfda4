//! Whether a column holds names, numbers or dates.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{TableBody, TableColumn, missing, skip};
use super::grid::{CellForm, GridCell};
use super::{blanks, dates, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{DecimalMark, Error, Field, Kind, Message, Result, message};

/// A column with more different numbers than this is no list of categories.
const MOST_CATEGORIES: usize = 12;

const DATE_WORDS: [&str; 6] = ["date", "dob", "born", "birthday", "birthdate", "datum"];
const CODE_WORDS: [&str; 9] = ["zip", "zipcode", "postcode", "postal", "plz", "code", "id", "phone", "tel"];

/// Refuses a formula that has no result.
pub fn check_cells(column: &TableColumn, job: &ImportJob) -> Result<()> {
    let Some(&GridCell { row, .. }) = column.cells.iter().find(|cell| cell.form == CellForm::Formula) else {
        return Ok(());
    };
    Err(job.error(
        row,
        message!(table_formula_without_result, row, column = &column.header, option = column.option("ignored")),
    ))
}

/// The kind that the column's cells suggest. Cells that do not fit it are refused when they are read.
pub fn infer(column: &TableColumn, notes: &mut Vec<Message>) -> Kind {
    if column.cells.iter().any(|cell| cell.form == CellForm::List) {
        return Kind::Text;
    }
    let (mut numerals, mut identifiers, mut dated, mut timed, mut marked) = (0, 0, 0, false, 0);
    let (mut all_bare, mut widths) = (true, (usize::MAX, 0));
    let mut different: FxHashSet<&str> = FxHashSet::default();
    let mut words: FxHashMap<&str, usize> = FxHashMap::default();
    for cell in &column.cells {
        if let Some(numeral) = numbers::of_cell(cell) {
            numerals += 1;
            identifiers += usize::from(numeral.is_identifier);
            all_bare &= cell.text.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_digit() || byte == b'E');
            widths = (widths.0.min(cell.text.len()), widths.1.max(cell.text.len()));
            if different.len() <= MOST_CATEGORIES {
                different.insert(cell.text);
            }
        } else if let Some(count) = words.get_mut(cell.text) {
            *count += 1;
        } else if let Some(spelling) = dates::read(cell.text) {
            dated += 1;
            timed |= spelling.has_time && spelling.time.is_none();
        } else if blanks::is_marker(cell.text) || cell.text == "None" && column.cells.len() > 3 * MOST_CATEGORIES {
            marked += 1;
        } else {
            words.insert(cell.text, 1);
        }
    }
    let worded = column.cells.len() - numerals - dated - marked;

    if dated > 0 && dated >= numerals + worded {
        if timed {
            notes.push(message!(table_times_read_as_names, column = &column.header, option = column.option("date")));
        }
        return if timed { Kind::Name } else { Kind::Date };
    }
    if numerals == identifiers {
        return Kind::Name;
    }
    let mut names_for = |is_cause: &dyn Fn(&GridCell) -> bool| {
        notes.extend(column.cells.iter().find(|cell| is_cause(cell)).map(|cell| {
            message!(table_numbers_read_as_names, column = &column.header, text = cell.text, row = cell.row)
        }));
        Kind::Name
    };
    if identifiers > 0 && all_bare {
        if has_word(column, &CODE_WORDS) {
            return Kind::Name;
        }
        // Codes all have one width, or often have leading zeros. A few leading zeros among amounts are only slips.
        if widths.0 == widths.1 || identifiers * 3 >= numerals || (identifiers > 2 && identifiers * 20 >= numerals) {
            return names_for(&|cell| numbers::of_cell(cell).is_some_and(|numeral| numeral.is_identifier));
        }
    }
    if worded == 0 {
        return Kind::Number;
    }

    // The column mixes numbers and words. The words may be values too, or mistakes.
    let is_small = |text: &&str| text.len() <= 2;
    let numbers_are_few =
        different.len() <= MOST_CATEGORIES && (different.iter().all(is_small) || numerals >= 3 * different.len());
    let is_category =
        |(word, &count): (&&str, &usize)| is_bound(word) || (count > 1 && count * 10 >= column.cells.len());
    let are_categories = numbers_are_few && words.iter().all(is_category);
    let codes = words.keys().filter(|word| word.starts_with(char::is_alphabetic)).count();
    let are_codes = all_bare && codes >= 5 && codes * 2 >= words.len() && worded * 5 >= column.cells.len();
    let are_mostly_words = worded > numerals && (different.len() <= MOST_CATEGORIES || words.len() > MOST_CATEGORIES);
    // Such as `16a` or `159 [130 - 188]`: too many and too varied to be slips.
    let variants =
        Vec::from_iter(words.iter().filter(|(word, _)| word.contains(char::is_numeric)).map(|(_, &count)| count));
    let have_variants = variants.len() > 2 && variants.iter().sum::<usize>() * 10 >= column.cells.len();
    // Such as `K` and `PK` beside 1 to 12, or `J` and `Q` beside 2 to 10.
    let are_grades =
        widths.1 <= 2 && words.len() > 1 && words.keys().all(is_small) && worded * 10 >= column.cells.len();
    if are_codes || are_mostly_words {
        Kind::Name
    } else if are_categories || have_variants || are_grades {
        names_for(&|cell| words.contains_key(cell.text))
    } else {
        Kind::Number
    }
}

/// The decimal mark that the numbers in a column show most.
pub fn shown_mark(cells: &[GridCell]) -> Option<DecimalMark> {
    let marked = cells.iter().filter(|cell| cell.text.bytes().any(|byte| matches!(byte, b'.' | b',' | 0x80..)));
    majority(marked.filter_map(|cell| numbers::of_cell(cell)?.only_mark()))
}

/// The commoner of two possible choices; in a tie, the one that came first.
pub fn majority<T: Copy + PartialEq>(mut choices: impl Iterator<Item = T>) -> Option<T> {
    let first = choices.next()?;
    let (mut lead, mut other) = (1, first);
    for choice in choices {
        if choice == first {
            lead += 1;
        } else {
            (lead, other) = (lead - 1, choice);
        }
    }
    Some(if lead >= 0 { first } else { other })
}

/// The error for cells that are not of their column's kind.
pub fn strays(column: &TableColumn, kind: Kind, cells: &[&GridCell], job: &ImportJob) -> Error {
    let shown =
        Field::list(cells.iter().take(5).map(|cell| message!(table_cell_in_row, text = cell.text, row = cell.row)));
    let (more, first) = (cells.len().saturating_sub(5), cells[0]);
    let texts = BTreeSet::from_iter(cells.iter().map(|cell| cell.text));
    let (blank, as_names) = (missing(texts.iter().copied().take(MOST_CATEGORIES)), column.option("name"));
    let are_few = texts.len() <= MOST_CATEGORIES && texts.iter().all(|text| text.len() <= 100);
    if !are_few {
        let message =
            message!(table_many_stray_cells, column = &column.header, kind, cells = shown, more, option = as_names);
        return job.error(first.row, message);
    }
    let (option, option_2, option_3) = (blank, skip(cells.iter().map(|cell| cell.row)), as_names);
    job.error(
        first.row,
        message!(table_stray_cells, column = &column.header, kind, cells = shown, more, option, option_2, option_3),
    )
}

/// Whether the word is a category that stands for a range of numbers, such as `5more`, `10+`, `<3` or `2-4`.
fn is_bound(word: &str) -> bool {
    let word = word.to_lowercase();
    let is_range =
        word.split_once('-').is_some_and(|(low, high)| [low, high].iter().all(|end| end.trim().parse::<u32>().is_ok()));
    let is_limit = |part: &str| ["more", "less", "over", "under", "plus", "many", "above", "below"].contains(&part);
    if !word.contains(char::is_numeric) {
        return is_limit(word.trim_start_matches("or "));
    }
    is_range
        || word.ends_with('+')
        || word.starts_with(['<', '>', '≤', '≥'])
        || word.split(|c: char| !c.is_alphabetic()).any(is_limit)
}

pub fn has_word(column: &TableColumn, words: &[&str]) -> bool {
    column.name.split(['_', '-']).any(|word| words.contains(&word))
}

/// The kind of a column that reads as numbers. It is refused if it may as well be something else.
pub fn of_numbers(column: &TableColumn, body: &TableBody, job: &ImportJob) -> Result<Kind> {
    if body.has_numbers {
        check_for_codes(column, job)?;
    }
    if is_amount_so_far(column, body) { Ok(Kind::Number) } else { days_or_numbers(column, job) }
}

/// Whether the column is a running amount, such as `sales to date`. It is a date instead if there is a matching `from
/// date` column, or its name says `valid` or `effective`.
fn is_amount_so_far(column: &TableColumn, body: &TableBody) -> bool {
    let name_of = |column: &TableColumn| column.name.replace('-', "_");
    name_of(column).split_once("_to_date").is_some_and(|(what, _)| {
        !has_word(column, &["valid", "effective"])
            && body.columns.iter().all(|other| name_of(other) != format!("{what}_from_date"))
    })
}

/// In a format with real numbers, refuses strings such as `1.10` and `1.1`: they are one number, but may be two codes.
fn check_for_codes(column: &TableColumn, job: &ImportJob) -> Result<()> {
    let mut first: FxHashMap<&str, &GridCell> = FxHashMap::default();
    for cell in column.cells.iter().filter(|cell| cell.form == CellForm::Text) {
        let Some((_, fraction)) = cell.text.split_once('.') else { continue };
        let other = *first.entry(cell.text.trim_end_matches('0')).or_insert(cell);
        if other.text != cell.text && !fraction.contains([',', '.']) && numbers::of_cell(cell).is_some() {
            let other = message!(table_cell_in_row, text = other.text, row = other.row);
            let (option, option_2) = (column.option("name"), column.option("number"));
            return Err(
                job.error(cell.row, message!(table_code_or_number, cell = column.cite(cell), other, option, option_2))
            );
        }
    }
    Ok(())
}

/// Under a header for dates, `20240301` is one. `45352` is refused: a spreadsheet saves that when it loses a date's format.
fn days_or_numbers(column: &TableColumn, job: &ImportJob) -> Result<Kind> {
    let says_date = has_word(column, &DATE_WORDS);
    // A name that ends in `on` is weak evidence (`paid on`, but `add on`), so the counts must then be recent dates.
    let (is_dated, years) =
        (says_date || column.name.ends_with("_on"), if says_date { 1900..2100 } else { 1990..2050 });
    let as_date = |cell: &GridCell| dates::of_digits(cell.text).filter(|date| years.contains(&date.year()));
    let Some(first) =
        column.cells.first().filter(|_| is_dated && column.cells.iter().all(|cell| as_date(cell).is_some()))
    else {
        return Ok(Kind::Number);
    };
    if column.cells.iter().all(|cell| cell.text.len() == "20240301".len()) {
        return Ok(Kind::Date);
    }
    Err(job.error(
        first.row,
        message!(
            table_number_or_date,
            text = first.text,
            row = first.row,
            column = &column.header,
            date = as_date(first).unwrap_or_default(),
            option = column.option("date"),
            option_2 = column.option("number")
        ),
    ))
}
