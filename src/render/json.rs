//! The JSON form of replies and errors.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::{Reply, Wording};
use crate::exchange::cell_json;
use crate::model::{Error, Field};

/// `{"ok": true, "rows": […], "result": …}`, with the notes and the hint if there are any. It is written row by row,
/// so that a large result is not held twice.
pub fn write_reply_json(reply: &Reply, out: &mut dyn Write) -> io::Result<()> {
    let keys: Vec<String> = reply.table.columns.iter().map(|column| format!("{}:", json!(column))).collect();
    out.write_all(br#"{"ok":true,"rows":["#)?;
    for (nth, row) in reply.table.rows.iter().enumerate() {
        out.write_all(if nth == 0 { b"{" } else { b",{" })?;
        for (column, (key, cell)) in keys.iter().zip(row).enumerate() {
            out.write_all(if column == 0 { b"" } else { b"," })?;
            out.write_all(key.as_bytes())?;
            serde_json::to_writer(&mut *out, &cell_json(cell))?;
        }
        out.write_all(b"}")?;
    }
    write!(out, r#"],"result":{}"#, json!(reply.codes.result))?;
    for (key, cell) in &reply.summary {
        write!(out, ",{}:{}", json!(key), cell_json(cell))?;
    }
    if !reply.notes.is_empty() {
        write!(out, r#","notes":{},"messages":{}"#, json!(reply.notes), json!(reply.codes.messages))?;
    }
    if let Some(hint) = &reply.hint {
        write!(out, r#","hint":{},"hint_message":{}"#, json!(hint), json!(reply.codes.hint_message))?;
    }
    out.write_all(b"}")
}

/// `{"ok": false, "error": {…}}`. What is not known of the place is null.
pub fn error_json(error: &Error) -> Json {
    let place = error.place().cloned().unwrap_or_default();
    let known = |number: u32| (number > 0).then_some(number);
    let (fields, suggestions) = error.details_json();
    json!({
        "ok": false,
        "error": {
            "message": error.message(),
            "kind": format!("{:?}", error.kind()).to_lowercase(),
            "file": place.file,
            "line": known(place.line),
            "column": known(place.column),
            "code": error.code(),
            "fields": fields,
            "suggestions": suggestions,
        },
    })
}

impl Error {
    /// The cause's fields, and the suggestions. Those of a server's error are passed on as they came.
    pub(crate) fn details_json(&self) -> (Map<String, Json>, Vec<String>) {
        if let Some(Field::Text(json)) = self.cause().field("relayed_details") {
            return serde_json::from_str(json).unwrap_or_default();
        }
        let wording = Wording::new(self.abbreviations());
        let fields = self.cause().fields().map(|(name, field)| (name.to_owned(), wording.typed_json(field)));
        (fields.collect(), self.suggestions().iter().map(|suggestion| wording.text(suggestion)).collect())
    }
}
