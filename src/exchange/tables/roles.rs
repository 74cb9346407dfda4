//! Decides how each column is read. Rules expect one kind of value per feature, so a column takes its feature's
//! existing kind.

use super::body::{TableBody, TableColumn};
use super::{dates, kinds, numbers};
use crate::exchange::import::ImportJob;
use crate::exchange::{ExistingKind, Naming};
use crate::model::{ColumnRole, Error, Kind, Message, Renaming, Result, Value, message};

pub struct ColumnType {
    pub role: ColumnRole,
    /// If the column takes its kind from an existing feature, where that kind is used.
    place: Option<Message>,
}

impl ColumnType {
    /// For ignored columns, and for the key, which is read separately.
    pub const IGNORED: ColumnType = ColumnType { role: ColumnRole::Ignored, place: None };

    /// Adds a remark to a cell's error: the column's kind is also used elsewhere, and would have to change there too.
    pub fn explain(&self, error: Error, column: &TableColumn) -> Error {
        let as_name = column.option("name");
        match (self.role, &self.place) {
            (ColumnRole::Holds(kind), Some(place)) if error.cause().fields().any(|(_, field)| *field == as_name) => {
                error.remarking(message!(table_kind_held_elsewhere, kind, place = place.clone()))
            }
            _ => error,
        }
    }
}

pub fn choose(
    column: &TableColumn,
    body: &TableBody,
    objects: &[Value],
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<ColumnType> {
    if column.role == Some(ColumnRole::Ignored) {
        return Ok(ColumnType::IGNORED);
    }
    kinds::check_cells(column, job)?;
    if column.role == Some(ColumnRole::Concept) {
        return Ok(ColumnType { role: ColumnRole::Concept, place: None });
    }
    let feature = job.context.resolve(&column.name, Naming::Column)?;
    let held = job.context.held(feature, body.concept, objects)?;
    let (role, place) = match (column.role, held.iter().find(|held| binds(held))) {
        (Some(role), _) => (role, None),
        (None, Some(usual)) => {
            check_fit(column, usual, job, notes)?;
            (ColumnRole::Holds(usual.kind), usual.place.clone())
        }
        (None, None) => {
            let kind = kinds::infer(column, notes);
            (ColumnRole::Holds(if kind == Kind::Number { kinds::of_numbers(column, body, job)? } else { kind }), None)
        }
    };
    let kind = if let ColumnRole::Holds(kind) = role { kind } else { Kind::Name };
    for other in held.iter().filter(|other| other.kind != kind && !column.cells.is_empty()) {
        notes.extend(other.place.iter().map(|place| {
            message!(
                table_kinds_differ,
                column = &column.header,
                kind,
                other_kind = other.kind,
                place = place.clone(),
                option = column.option(kind.keyword())
            )
        }));
    }
    Ok(ColumnType { role, place })
}

/// Whether the column must still be read as names because the table that it replaces was. That may have been due to a
/// typo, since corrected. So it binds only if an option must have asked for names: they are links, or all the cells
/// were plain numbers or dates.
fn binds(held: &ExistingKind) -> bool {
    let is_plain = |text: &str| match numbers::read(text) {
        Some(numeral) => !numeral.is_identifier,
        None => dates::read(text).is_some_and(|date| !date.has_time),
    };
    held.kind != Kind::Name
        || held.place.is_some()
        || held.values.iter().all(|value| value.as_str().is_some_and(is_plain))
        || held.values.iter().any(|&value| Renaming::split_numbered(value).is_some())
}

/// Checks that the column fits its feature's existing kind, if that is name or text. Any cell can be read as those, but
/// a stray word in another table must not turn a column of amounts into names. Other kinds are checked later, as the
/// cells are read.
fn check_fit(column: &TableColumn, usual: &ExistingKind, job: &ImportJob, notes: &mut Vec<Message>) -> Result<()> {
    if !matches!(usual.kind, Kind::Name | Kind::Text) || usual.values.is_empty() {
        return Ok(());
    }
    let own = kinds::infer(column, &mut Vec::new());
    let is_alike = |text: &str| match own {
        Kind::Date => dates::read(text).is_some(),
        Kind::Text => false,
        _ => numbers::read(text).is_some(),
    };
    let Some(cell) = column.cells.iter().find(|cell| own != Kind::Name && is_alike(cell.text)) else { return Ok(()) };
    let (kind, place) = (usual.kind, usual.place.clone().unwrap_or(message!(in_replaced_table)));
    if usual.values.iter().any(|value| value.as_str().is_some_and(is_alike)) {
        notes.push(message!(table_kind_taken_over, column = &column.header, kind, place));
        return Ok(());
    }
    let example = usual.values.iter().min().map(Value::to_string).unwrap_or_default();
    let alike = match example.rsplit_once('_') {
        Some((concept, key)) if super::is_numeric_key(key) => format!("link to {concept}"),
        _ => kind.to_string(),
    };
    let (option, option_2) = (column.option(&alike), column.option(own.keyword()));
    Err(job.error(
        cell.row,
        message!(
            table_kind_unlike_feature,
            cell = column.cite(cell),
            found = own,
            kind,
            example,
            place,
            option,
            option_2
        ),
    ))
}
