//! A column's cells as names: of categories, of the rows' objects, or of objects in other tables.

use std::cmp::Reverse;

use icu_normalizer::ComposingNormalizerBorrowed;
use rustc_hash::FxHashMap;

use super::body::{TableBody, TableColumn, skip};
use super::grid::GridCell;
use super::kinds;
use crate::exchange::import::ImportJob;
use crate::exchange::{Naming, decimal};
use crate::model::{Field, ImportOptions, Message, Result, Value, message};
use crate::syntax::quote;

/// A column with more different values than this holds no categories, and its spellings are left alone.
pub const MOST_CATEGORIES: usize = 100;

/// What goes before the position of a row that has no key.
pub fn position_prefix(concept: Value, options: &ImportOptions) -> String {
    options.key_prefix.clone().filter(|prefix| !prefix.is_empty()).unwrap_or_else(|| format!("{concept}_"))
}

/// The object of each row.
pub fn objects(body: &TableBody, job: &ImportJob) -> Result<Vec<Value>> {
    let concept = body.concept;
    let Some(column) = body.key.map(|key| &body.columns[key]) else {
        let prefix = position_prefix(concept, job.options);
        return (1..=body.rows.len())
            .map(|number| job.context.resolve(&format!("{prefix}{number}"), Naming::Numbered))
            .collect();
    };
    kinds::check_cells(column, job)?;
    let otherwise = match job.options.key {
        _ if body.naming == Naming::Shown => message!(hint_no_worksheet),
        Some(_) => message!(hint_other_key),
        None => message!(hint_key_or_numbering, option = column.option("name")),
    };
    // If most rows are at fault, it is the key that is wrong.
    let skip = |rows: Vec<u32>| (rows.len() * 2 <= body.rows.len()).then(|| skip(rows)).flatten();
    let is_blank = |row: &u32| column.cells.binary_search_by_key(row, |cell| cell.row).is_err();
    let blanks = body.rows.iter().copied().filter(|row| column.cells.len() < body.rows.len() && is_blank(row));
    if let Some(row) = blanks.clone().next() {
        return Err(job.error(
            row,
            message!(table_key_blank, row, column = &column.header, otherwise, option = skip(blanks.collect())),
        ));
    }
    let objects = links(column, concept, true, body.naming, job)?;
    let unsure = if Value::are_plainly_different(objects.iter().copied()) { &[] } else { &objects[..] };
    let mut rows = FxHashMap::with_capacity_and_hasher(unsure.len(), Default::default());
    let firsts = column.cells.iter().zip(unsure).map(|(cell, &object)| (cell, *rows.entry(object).or_insert(cell.row)));
    let repeats = Vec::from_iter(firsts.filter(|(cell, first)| cell.row != *first));
    if let Some(&(&GridCell { row, text: key, .. }, first)) = repeats.first() {
        let option = skip(repeats.iter().map(|(cell, _)| cell.row).collect());
        return Err(
            job.error(row, message!(table_key_twice, key, column = &column.header, first, row, otherwise, option))
        );
    }
    let is_checked = job.options.key_prefix.is_none() && body.naming == Naming::Thing;
    if let Some((position, other)) = is_checked.then(|| job.context.row_of_another(concept, &objects)).flatten() {
        let cell = &column.cells[position];
        let option = Field::Code(format!("keys prefixed {}", quote(&format!("{concept}_"), '"')));
        let option_2 = Field::Code("keys shared".to_owned());
        return Err(job.error(
            cell.row,
            message!(table_key_of_another, cell = column.cite(cell), other, concept, option, option_2),
        ));
    }
    Ok(objects)
}

/// The objects that the cells are keys of. `is_own` if those are the rows of this table.
pub fn links(
    column: &TableColumn,
    concept: Value,
    is_own: bool,
    naming: Naming,
    job: &ImportJob,
) -> Result<Vec<Value>> {
    let prefix = job.options.key_prefix.clone().filter(|_| is_own).or_else(|| job.context.key_prefix(concept));
    let (concept, prefix) = (concept.to_string(), prefix.unwrap_or_default());
    let is_known = |key: &str| job.context.is_object(Value::name(&format!("{concept}_{key}")));
    // Programs write `17.0` for 17 in a column that has blanks. Beside `17.1`, it is a key like any other.
    let are_whole = column
        .cells
        .iter()
        .all(|cell| !cell.text.contains('.') || !is_numeric_key(cell.text) || whole(cell.text).is_some());
    let object = |cell: &GridCell| match is_numeric_key(cell.text) {
        true => {
            let key = whole(cell.text).filter(|_| are_whole && !is_known(cell.text)).unwrap_or(cell.text);
            resolved(&format!("{concept}_{key}"), Naming::Numbered, cell, job)
        }
        false if prefix.is_empty() => resolved(cell.text, naming, cell, job),
        false => resolved(&format!("{prefix}{}", cell.text), naming, cell, job),
    };
    column.cells.iter().map(object).collect()
}

/// `17` for `17.0`.
fn whole(key: &str) -> Option<&str> {
    key.strip_suffix(".0")
}

/// Whether the key is a number. Such a key is prefixed with its concept: `17` becomes `claim_17`.
pub fn is_numeric_key(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.contains(['e', 'E'])
        && (is_digits(text) || decimal::exact(text).is_some())
}

/// Reads the cells as names. Variant spellings of a category are unified, unless an option gave the column its role.
pub fn categories(
    column: &TableColumn,
    naming: Naming,
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<Vec<Value>> {
    let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
    let mut spellings: Vec<NameSpelling> = Vec::new();
    let mut position_of = |cell| {
        let GridCell { text, .. } = cell;
        let position = *positions.entry(text).or_insert(spellings.len());
        if position == spellings.len() {
            spellings.push(NameSpelling { first: cell, count: 0, name: text });
        }
        spellings[position].count += 1;
        position
    };
    let cells: Vec<usize> = column.cells.iter().map(|&cell| position_of(cell)).collect();
    if column.role.is_none() && spellings.len() <= MOST_CATEGORIES {
        unify(&mut spellings, column, notes);
    }
    let names: Vec<Value> = spellings
        .iter()
        .map(|spelling| resolved(spelling.name, naming, &spelling.first, job))
        .collect::<Result<_>>()?;
    Ok(cells.into_iter().map(|position| names[position]).collect())
}

#[derive(Clone, Copy)]
struct NameSpelling<'a> {
    first: GridCell<'a>,
    count: usize,
    name: &'a str,
}

/// Unifies spellings: `Gold` and `gold.` among many `gold` are slips, which would hide their rows from rules about
/// gold.
fn unify(spellings: &mut [NameSpelling], column: &TableColumn, notes: &mut Vec<Message>) {
    let words: Vec<Option<String>> = spellings.iter().map(|spelling| word(spelling.name)).collect();
    for (position, word) in words.iter().enumerate() {
        let NameSpelling { first, name, .. } = spellings[position];
        // Spreadsheets change the case of these when they save.
        if let Some(truth) = ["true", "false"].into_iter().find(|truth| word.as_deref() == Some(truth)) {
            spellings[position].name = truth;
            continue;
        }
        let alike = (0..words.len()).filter(|&other| word.is_some() && words[other] == *word);
        let commonest = alike.min_by_key(|&other| Reverse(spellings[other].count));
        let Some(usual) = commonest.filter(|&usual| usual != position).map(|usual| spellings[usual]) else { continue };
        spellings[position].name = usual.first.text;

        notes.push(message!(
            table_spelling_unified,
            text = name,
            row = first.row,
            usual = usual.first.text,
            option = column.option("name")
        ));
    }
}

/// A normal form that all spellings of a word share. `None` for a code, such as `Aa`, `mWh` or `x7Q`, whose case may matter.
pub fn word(text: &str) -> Option<String> {
    let is_symbol = |part: &str| {
        let has_inner_capital = part.chars().skip(1).any(char::is_uppercase);
        part.chars().count() <= 5 && has_inner_capital && part.contains(char::is_lowercase)
    };
    if text.split(|c: char| !c.is_alphabetic()).any(is_symbol) {
        return None;
    }
    let word = ComposingNormalizerBorrowed::new_nfkc().normalize(text).trim_end_matches('.').to_lowercase();
    let word = Vec::from_iter(word.split_whitespace()).join(" ");
    ((word.chars().count() > 2 || word == "no") && !word.contains(char::is_numeric)).then_some(word)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn resolved(name: &str, naming: Naming, cell: &GridCell, job: &ImportJob) -> Result<Value> {
    job.context.resolve(name, naming).map_err(|error| error.at(job.place(cell.row)))
}
