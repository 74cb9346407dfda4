//! JSON Lines, or one JSON array: each object is a row. `json_shapes` finds the rows of other documents.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;

use super::json_shapes;
use crate::exchange::import::{ImportJob, excerpt};
use crate::exchange::tables::grid::{self, CellForm, Grid, MAX_COLUMNS, MAX_ROW_BYTES};
use crate::exchange::tables::header::comparable;
use crate::model::{DecimalMark, Error, Result, error, message};

/// About how many times its size a document takes once it is parsed.
const PARSED_GROWTH: usize = 30;

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    let text = job.text(bytes, None)?;
    let text = without_non_numbers(&text);
    let mut rows = JsonGridBuilder {
        grid: Grid::default(),
        headers: Vec::new(),
        columns: FxHashMap::default(),
        last_rows: Vec::new(),
        job,
    };
    let is_document = crate::exchange::extension(job.path) == "json";
    let is_wrapped = text.trim_start().strip_prefix('[').is_none_or(|rest| rest.trim_start().starts_with('['));
    let mut shaped = None;
    if is_document && is_wrapped {
        job.budget.check_memory(text.len().saturating_mul(PARSED_GROWTH))?;
        shaped = serde_json::from_str(&text).ok().as_ref().and_then(json_shapes::rows);
    }
    match shaped {
        Some((objects, path)) => {
            rows.grid.notes.extend((!path.is_empty()).then(|| message!(json_rows_found, path)));
            (1..).zip(objects).try_for_each(|(number, fields)| rows.add_row(number, &fields))?;
        }
        None => read_objects(&text, &mut rows, job)?,
    }
    let JsonGridBuilder { mut grid, headers, .. } = rows;
    grid.headers = Some(headers);
    grid.usual_mark = Some(DecimalMark::Point);
    grid.has_numbers = true;
    Ok(grid)
}

/// Python writes `NaN` and `Infinity`, which are no JSON. They become blanks.
fn without_non_numbers(text: &str) -> Cow<'_, str> {
    static TOKENS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).expect("the pattern is valid"));
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    TOKENS.replace_all(text, |token: &Captures| if token[0].starts_with('"') { &token[0] } else { "null" }.to_owned())
}

/// Reads one object at a time, from an array or from lines.
fn read_objects(text: &str, rows: &mut JsonGridBuilder, job: &ImportJob) -> Result<()> {
    let in_array = text.trim_start().starts_with('[');
    let (mut start, mut end) = (0, text.len());
    if in_array {
        (start, end) = (text.len() - text.trim_start().len() + 1, text.trim_end().len() - 1);
        if !text[start..].trim_end().ends_with(']') {
            return Err(error!(json_array_unclosed));
        }
    }
    let (mut line, mut counted, mut number) = (1, 0, 0);
    loop {
        let rest = text[start..end].trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if rest.is_empty() {
            break;
        }
        start = end - rest.len();
        line += text[counted..start].matches('\n').count() as u32;
        counted = start;
        // Objects that share a line, as in a compact array, still get a number each.
        number = line.max(number + 1);
        let window = &rest[..rest.floor_char_boundary(MAX_ROW_BYTES)];
        let mut objects = serde_json::Deserializer::from_str(window).into_iter::<Fields>();
        let fields = match objects.next() {
            Some(Ok(fields)) => fields,
            Some(Err(error)) if error.is_eof() && window.len() < rest.len() => return Err(grid::too_long(number, job)),
            Some(Err(error)) => return Err(explained(&error, line, rest, job)),
            None => break,
        };
        start += objects.byte_offset();
        rows.add_row(number, &fields.0)?;
    }
    Ok(())
}

fn explained(error: &serde_json::Error, line: u32, rest: &str, job: &ImportJob) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let start = rest.lines().next().unwrap_or_default();
    job.error(
        line + error.line().saturating_sub(1) as u32,
        message!(json_row_invalid, text = start, cause = excerpt(cause, 100)),
    )
}

struct JsonGridBuilder<'a> {
    grid: Grid,
    headers: Vec<String>,
    /// The column of each key seen so far, both by its exact spelling and by its normalised name.
    columns: FxHashMap<String, usize>,
    /// The last row that had a value in each column.
    last_rows: Vec<u32>,
    job: &'a ImportJob<'a>,
}

impl JsonGridBuilder<'_> {
    fn add_row(&mut self, row: u32, fields: &[(String, Json)]) -> Result<()> {
        fields.iter().try_for_each(|(key, value)| self.add(row, key, value))?;
        self.grid.end_row(row, None, self.job)
    }

    fn add(&mut self, row: u32, key: &str, value: &Json) -> Result<()> {
        let (text, form) = match value {
            Json::Object(fields) => {
                return fields.iter().try_for_each(|(inner, value)| self.add(row, &format!("{key}.{inner}"), value));
            }
            Json::Null => ("".into(), CellForm::Text),
            Json::Array(items) if items.is_empty() => ("".into(), CellForm::Text),
            Json::Array(_) => (value.to_string().into(), CellForm::List),
            Json::Bool(truth) => (truth.to_string().into(), CellForm::Text),
            Json::Number(number) => (number.as_str().into(), CellForm::Number),
            Json::String(text) => (Cow::from(text), CellForm::Text),
        };
        let column = self.column(row, key)?;
        if std::mem::replace(&mut self.last_rows[column], row) == row {
            return Err(self.job.error(row, message!(json_field_twice, row, field = key)));
        }
        self.grid.push(row, column, &text, form, self.job)
    }

    fn column(&mut self, row: u32, key: &str) -> Result<usize> {
        if let Some(&column) = self.columns.get(key) {
            return Ok(column);
        }
        let column = *self.columns.entry(comparable(key)).or_insert(self.headers.len());
        if column == MAX_COLUMNS {
            return Err(self.job.over_limit(row, message!(table_too_many_columns, row, most = MAX_COLUMNS)));
        }
        if column == self.headers.len() {
            self.headers.push(grid::tidy(key).into_owned());
            self.last_rows.push(0);
        }
        self.columns.insert(key.to_owned(), column);
        Ok(column)
    }
}

/// An object's fields, repeated ones included: a map would keep only the last.
struct Fields(Vec<(String, Json)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Fields, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Fields;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object for each row")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Fields, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
