//! Reads a worksheet: a column `object` of things that are known already, and columns of answers about them.
//!
//! Unlike other tables it declares nothing. If it declared a concept for its rows, a blank would mean unknown only for
//! those objects.

use super::body::{TableBody, TableColumn};
use super::{blocks, facts, header, names};
use crate::exchange::Naming;
use crate::exchange::import::{ImportJob, Imported};
use crate::model::{
    Budget, ColumnRole, FactBatch, Field, ImportOptions, Message, Predicate, Result, Source, Value, message,
};

/// The most bytes that are read to find out whether a file is a worksheet, where none is expected.
pub const LARGEST_UNEXPECTED_WORKSHEET: u64 = 1 << 20;

/// The table's headers, if one of them is `object`.
pub fn worksheet_headers(bytes: &[u8], source: Source, budget: &Budget) -> Option<Vec<String>> {
    let options = ImportOptions::default();
    let job = blocks::job(source, &options, budget);
    let grid = super::reader(job.path)?(bytes, &job).ok()?;
    let names = header::find(&grid, &job, &mut Vec::new()).ok()?.names;
    names.iter().any(|name| header::column_name(name) == "object").then_some(names)
}

/// Whether the table is a worksheet. If so, `object` becomes its key.
pub fn recognise(body: &mut TableBody, job: &ImportJob) -> Result<bool> {
    let Some(key) = body.columns.iter().position(|column| column.name == "object" && column.role.is_none()) else {
        return Ok(false);
    };
    if job.options.concept.is_some() || job.options.key.is_some() && body.key != Some(key) {
        return Ok(false);
    }
    let others =
        body.columns.iter().filter(|column| column.name != "object" && column.role != Some(ColumnRole::Ignored));
    let (known, unknown): (Vec<_>, Vec<_>) = others.partition(|column| feature_of(column, job).is_some());
    if let Some(stranger) = unknown.first() {
        let is_known = |text| job.context.resolve(text, Naming::Shown).is_ok_and(|name| job.context.is_object(name));
        let cells = &body.columns[key].cells;
        let are_known = !cells.is_empty() && cells.iter().filter(|cell| is_known(cell.text)).count() * 2 >= cells.len();
        let is_keyed_otherwise = key > 0 && body.key.is_some_and(|other| other != key);
        if !are_known || is_keyed_otherwise || known.is_empty() && (key > 0 || job.options.key.is_some()) {
            return Ok(false);
        }
        if known.is_empty() {
            return Err(job.error(0, message!(worksheet_feature_unknown, column = &stranger.header)));
        }
    }
    (body.key, body.concept, body.naming) = (Some(key), Value::OBJECT, Naming::Shown);
    Ok(true)
}

/// Reads the answers. The first batch has the objects, and the last has the absences from cells that say `none`.
pub fn read(mut body: TableBody, job: &ImportJob, mut notes: Vec<Message>) -> Result<Imported> {
    let objects = names::objects(&body, job)?;
    let mut absences = FactBatch::new(job.scenario, job.source, Predicate::ABSENT);
    let is_none = |text: &str| text.eq_ignore_ascii_case("none");
    for column in &mut body.columns {
        if column.name == "object" || column.role == Some(ColumnRole::Ignored) {
            continue;
        }
        let Some(feature) = feature_of(column, job) else {
            column.role = Some(ColumnRole::Ignored);
            notes.push(message!(
                worksheet_column_left_out,
                column = &column.header,
                fix = Field::Declaration(Box::new(crate::model::Declaration::Feature(Value::name(&column.name))))
            ));
            continue;
        };
        let held = job.context.held(feature, Value::OBJECT, &objects)?;
        if held.iter().flat_map(|held| &held.values).any(|value| value.as_str().is_some_and(is_none)) {
            continue;
        }
        for cell in column.cells.extract_if(.., |cell| is_none(cell.text)) {
            absences.push(&[feature, objects[body.rows.partition_point(|&row| row < cell.row)]], cell.row);
        }
    }
    let mut sheet = facts::state(body, job, notes)?;
    sheet.batches.push(absences);
    sheet.notes.remove(0);
    Ok(Imported { declarations: Vec::new(), is_worksheet: true, ..sheet })
}

fn feature_of(column: &TableColumn, job: &ImportJob) -> Option<Value> {
    job.context.resolve(&column.name, Naming::Column).ok().filter(|&name| job.context.is_feature(name))
}
