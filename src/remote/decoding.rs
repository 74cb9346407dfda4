//! A server's JSON as the replies and errors that a local session would have given.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::model::{Cell, Error, Message, Place, Table};
use crate::render::{Codes, Layout, Reply};
use crate::server::protocol::arguments::number;
use crate::server::protocol::responses::{Cause, Contents};

#[derive(Deserialize)]
pub(super) struct ReceivedResults {
    pub results: Vec<ReceivedReply>,
    pub scenario: Option<String>,
    #[serde(default)]
    pub files: BTreeMap<String, Contents>,
}

#[derive(Deserialize)]
pub(super) struct ReceivedReply {
    rows: Vec<Map<String, Json>>,
    columns: Vec<String>,
    layout: Layout,
    shown: Option<Vec<String>>,
    #[serde(default)]
    measures: Vec<String>,
    #[serde(default)]
    summary: Map<String, Json>,
    notes: Vec<String>,
    hint: Option<String>,
    result: Option<String>,
    #[serde(default)]
    messages: Vec<Json>,
    hint_message: Option<Json>,
}

impl ReceivedReply {
    pub fn into_reply(self) -> Reply {
        let cells = |mut row: Map<String, Json>| {
            let mut take = |column| cell(row.swap_remove(column).unwrap_or_default(), self.measures.contains(column));
            self.columns.iter().map(&mut take).collect()
        };
        let rows = self.rows.into_iter().map(cells).collect();
        // `Layout` needs `'static` column names, so these few bytes are leaked.
        let kept = |shown: Vec<String>| &*Vec::from_iter(shown.into_iter().map(|column| &*column.leak())).leak();
        let layout = self.shown.map_or(self.layout, |shown| Layout::Columns(kept(shown)));
        let summary = self.summary.into_iter().map(|(key, json)| (key, cell(json, false))).collect();
        let result = self.result.unwrap_or_else(|| Codes::default().result);
        let codes = Codes { result, messages: self.messages, hint_message: self.hint_message };
        Reply {
            codes,
            table: Table { columns: self.columns, rows },
            layout,
            summary,
            notes: self.notes,
            hint: self.hint,
        }
    }
}

pub(super) fn error(cause: Cause) -> Error {
    let [line, column, length] = [cause.line, cause.column, cause.length].map(Option::unwrap_or_default);
    let details = serde_json::json!([cause.fields, cause.suggestions]).to_string();
    let fields = vec![("relayed", cause.message.into()), ("relayed_details", details.into())];
    let error = Error::caused_by(cause.kind, Message::new(cause.code, fields));
    let place = Place { file: cause.file, line, column, length, text: cause.text };
    if place == Place::default() { error } else { error.at(place) }
}

fn cell(json: Json, is_measure: bool) -> Cell {
    match json {
        Json::Null => Cell::Null,
        Json::Object(entries) => {
            Cell::Record(entries.into_iter().map(|(name, item)| (name, cell(item, false))).collect())
        }
        Json::Bool(truth) => Cell::Bool(truth),
        Json::Number(digits) => match number(digits.as_str()) {
            Ok(exact) if !is_measure => Cell::Number(exact),
            _ => digits.as_f64().map_or(Cell::Null, Cell::Float),
        },
        Json::String(text) => Cell::Text(text),
        Json::Array(items) => Cell::list(items.into_iter().map(|item| cell(item, is_measure))),
    }
}
