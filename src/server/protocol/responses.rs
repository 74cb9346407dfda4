//! The JSON that both ends speak: replies, errors and files.

use std::collections::BTreeMap;
use std::io;

use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value as Json};
use utoipa::ToSchema;

use crate::exchange::cell_json;
use crate::kb::results;
use crate::model::{Allowance, Cell, Error, ErrorKind, Field, Result, Table, error};
use crate::render::{Layout, Reply, Wording};

/// The results of a transaction.
#[derive(Serialize, ToSchema)]
pub struct Results<'a> {
    pub ok: bool,
    /// One for each statement.
    #[schema(value_type = Vec<StatementJson>)]
    pub results: StatementsJson<'a>,
    /// The commit that the request made; or, if it changed nothing, the one that answered.
    pub commit: u64,
    /// Whether the request changed anything.
    pub changed: bool,
    /// The scenario that the session is in now; null for the shared facts.
    pub scenario: Option<String>,
    /// What the statements wrote, if the request set `download`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Contents>,
}

/// Written one by one, so that many results are not held twice.
pub struct StatementsJson<'a> {
    pub responses: &'a [results::Response],
    pub is_typed: bool,
}

/// The result of one statement.
#[derive(Serialize, ToSchema)]
#[schema(as = Answer)]
pub struct StatementJson<'a> {
    ok: bool,
    /// The kind of result, such as `decisions`.
    result: &'a str,
    /// An object for each row, with a key for each column.
    #[schema(value_type = Vec<Object>)]
    rows: JsonRows<'a>,
    columns: &'a [String],
    /// How to show the rows to a person: `notes` (not at all), `table`, `records`, `truth`, `outline` or `reduction`.
    #[schema(value_type = String)]
    layout: Layout,
    /// The columns worth showing, if a table has more than fit a screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    shown: Option<&'a [&'a str]>,
    /// The columns whose numbers are computed measures, and so not exact.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    measures: Vec<&'a str>,
    /// Figures about the result as a whole.
    #[serde(skip_serializing_if = "Map::is_empty")]
    #[schema(value_type = Object)]
    summary: Map<String, Json>,
    /// What happened, in whole sentences.
    notes: &'a [String],
    /// Each of the notes, with its `code`, `fields` and `text`.
    #[schema(value_type = Vec<Object>)]
    messages: Vec<Json>,
    /// The natural next step.
    hint: Option<&'a str>,
    /// The hint, with its `code`, `fields` and `text`.
    #[schema(value_type = Option<Object>)]
    hint_message: Option<Json>,
    /// The conditions of a `?-`, if the request set `typed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    query: Option<Json>,
    /// The commit that answered, where this result is the whole response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<u64>,
}

/// A request that failed, and so changed nothing.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    ok: bool,
    pub error: Cause,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Cause {
    pub message: String,
    /// `invalid`, `incomplete`, `forbidden`, `limit`, `cancelled`, `conflict` or `storage`.
    #[schema(value_type = String)]
    pub kind: ErrorKind,
    /// Names the cause, such as `table_date_order_ambiguous`. Unlike `message`, it stays the same between releases.
    #[serde(default)]
    pub code: String,
    /// What the message is about, by name. `option` or `fix` is what would settle the problem, as it is typed.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub fields: Map<String, Json>,
    /// What a misspelt word may have been meant for.
    #[serde(default)]
    pub suggestions: Vec<String>,
    /// The message as strings and typed cells. It does not say which parameter was at fault.
    #[serde(default)]
    #[schema(value_type = Vec<Value>)]
    pub parts: Vec<Json>,
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// In characters, from 1.
    pub column: Option<u32>,
    /// How many characters to underline.
    pub length: Option<u32>,
    /// The line itself.
    pub text: Option<String>,
}

/// A file's bytes. A response always has `base64`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    Text(String),
    Base64(String),
}

/// Says which file a path stands for, where only the client can know, as with `~` and links.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Alias {
    /// As a statement spells it.
    pub path: String,
    /// The file in which that statement is; null for the request's text.
    pub beside: Option<String>,
    pub file: String,
    /// The whole path as it is spelled, if it goes through a link.
    pub link: Option<String>,
}

/// For a body that is small, whatever the request.
pub fn json_response(body: &impl Serialize) -> Response {
    as_json(serde_json::to_vec(body).expect("every key is a string"))
}

/// Fails if writing the body would pass the memory limit.
pub fn json_within_limit(body: &impl Serialize) -> Result<Response> {
    let mut out = LimitedBuffer(Vec::new());
    serde_json::to_writer(&mut out, body)
        .map_err(|error| io::Error::from(error).downcast::<Error>().expect("only the limit fails a write"))?;
    Ok(as_json(out.0))
}

fn as_json(bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], bytes).into_response()
}

struct LimitedBuffer(Vec<u8>);

impl io::Write for LimitedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.0.capacity() - self.0.len() {
            let growth = bytes.len().max(self.0.len() / 2).max(1024);
            Allowance::check_room_for(growth).map_err(io::Error::other)?;
            self.0.reserve_exact(growth);
        }
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Serialize for StatementsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.responses.len()))?;
        for response in self.responses {
            list.serialize_element(&StatementJson::of(&Reply::of(response), self.is_typed.then_some(response)))?;
        }
        list.end()
    }
}

impl<'a> StatementJson<'a> {
    /// With `typed`, the response that the reply was made of, cells keep their kinds and parts.
    pub fn of(reply: &'a Reply, typed: Option<&'a results::Response>) -> StatementJson<'a> {
        let Table { columns, rows } = &reply.table;
        let (layout, shown) = match reply.layout {
            Layout::Columns(shown) => (Layout::Table, Some(shown)),
            layout => (layout, None),
        };
        let is_measure = |&position: &usize| rows.iter().any(|row| matches!(row[position], Cell::Float(_)));
        let (mut messages, mut hint_message) = (reply.codes.messages.clone(), reply.codes.hint_message.clone());
        let mut query = None;
        if let Some(response) = typed {
            let wording = Wording::new(&response.abbreviations).with_parts();
            messages.iter_mut().zip(&response.notes).for_each(|(json, note)| *json = wording.note_json(note));
            hint_message = response.hint.as_ref().map(|hint| wording.message_json(hint));
            if let results::Output::Answers(answers) = &response.output {
                query = Some(wording.typed_json(&Field::Conditions(answers.query.clone())));
            }
        }
        StatementJson {
            ok: true,
            result: &reply.codes.result,
            rows: JsonRows(&reply.table, typed),
            columns,
            layout,
            shown,
            measures: (0..columns.len()).filter(is_measure).map(|position| columns[position].as_str()).collect(),
            summary: reply.summary.iter().map(|(key, cell)| (key.clone(), cell_json(cell))).collect(),
            notes: &reply.notes,
            messages,
            hint: reply.hint.as_deref(),
            hint_message,
            query,
            commit: None,
        }
    }
}

impl Refusal {
    pub fn of(error: &Error) -> Refusal {
        let place = error.place().cloned().unwrap_or_default();
        let known = |number: u32| (number > 0).then_some(number);
        let (fields, suggestions) = error.details_json();
        let error = Cause {
            message: error.message().to_owned(),
            kind: error.kind(),
            code: error.code().to_owned(),
            fields,
            suggestions,
            parts: Wording::new(error.abbreviations()).parts(&error.without_context("in_parameter").as_message()),
            file: place.file,
            line: known(place.line),
            column: known(place.column),
            length: known(place.length),
            text: place.text,
        };
        Refusal { ok: false, error }
    }
}

impl Contents {
    pub fn of(bytes: &[u8]) -> Contents {
        Contents::Base64(STANDARD.encode(bytes))
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        match self {
            Contents::Text(text) => Ok(text.into_bytes()),
            Contents::Base64(code) => {
                STANDARD.decode(code).map_err(|error| error!(request_base64_invalid, cause = Field::text(error)))
            }
        }
    }
}

/// Written row by row, so that a large result is not held twice.
struct JsonRows<'a>(&'a Table, Option<&'a results::Response>);

struct JsonRow<'a>(&'a [String], &'a [Cell]);

impl Serialize for JsonRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Table { columns, rows } = self.0;
        let Some(response) = self.1 else {
            return serializer.collect_seq(rows.iter().map(|cells| JsonRow(columns, cells)));
        };
        let (wording, tabular) = (Wording::new(&response.abbreviations).with_parts(), response.output.tabular());
        serializer.collect_seq((0..rows.len()).map(|row| {
            let cells = (0..columns.len()).map(|column| wording.typed_json(&tabular.field(row, column)));
            Map::from_iter(columns.iter().cloned().zip(cells))
        }))
    }
}

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1.iter().map(cell_json)))
    }
}
