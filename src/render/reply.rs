//! A response as a table and sentences.

use serde_json::Value as Json;

use super::{Layout, Wording};
use crate::kb::results::{Output, ProofLine, Response};
use crate::model::{Abbreviations, Allowance, Cell, Field, Message, Result, Table};

/// The result of one statement, as a table and sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// The rows. A statement that only changes something may have none.
    pub table: Table,
    /// How to show the rows to a person.
    pub layout: Layout,
    /// Figures about the result as a whole, which JSON gives beside `rows`. The notes say them in words.
    pub summary: Vec<(String, Cell)>,
    /// What happened, in whole sentences.
    pub notes: Vec<String>,
    /// The natural next step.
    pub hint: Option<String>,
    #[doc(hidden)]
    pub codes: Codes,
}

/// What JSON gives programs in place of a reply's words. A server's are passed on as they came.
#[derive(Clone, Debug, PartialEq)]
pub struct Codes {
    /// The kind of result, such as `decisions`.
    pub(crate) result: String,
    /// Each of the `notes`, with its `code` and `fields`.
    pub(crate) messages: Vec<Json>,
    /// The same for the `hint`.
    pub(crate) hint_message: Option<Json>,
}

impl Default for Codes {
    fn default() -> Codes {
        Codes { result: "none".to_owned(), messages: Vec::new(), hint_message: None }
    }
}

impl Reply {
    pub(crate) fn of(response: &Response) -> Reply {
        let wording = Wording::new(&response.abbreviations);
        let hint_message = response.hint.as_ref().map(|hint| wording.message_json(hint));
        let mut reply = Reply {
            table: table_of(response),
            layout: Layout::of(&response.output),
            summary: response.summary.iter().map(|(key, field)| ((*key).to_owned(), wording.cell(field))).collect(),
            notes: Vec::new(),
            hint: response.hint.as_ref().map(|hint| wording.message(hint)),
            codes: Codes { result: response.output.kind().to_owned(), messages: Vec::new(), hint_message },
        };
        response.notes.iter().for_each(|note| reply.add_note(note, &response.abbreviations));
        reply
    }

    /// For the rows of a front end's own command. `result` names their kind.
    pub(crate) fn with_table(self, result: &str, table: Table) -> Reply {
        Reply { table, layout: Layout::Table, codes: Codes { result: result.to_owned(), ..self.codes }, ..self }
    }

    pub(crate) fn add_note(&mut self, note: &Message, abbreviations: &Abbreviations) {
        let wording = Wording::new(abbreviations);
        self.notes.push(wording.note(note));
        self.codes.messages.push(wording.note_json(note));
    }

    /// Whether it has nothing to tell, as after a fact is stated.
    pub fn is_silent(&self) -> bool {
        self.layout == Layout::Notes && self.table.rows.is_empty() && self.notes.is_empty()
    }
}

impl From<Response> for Reply {
    fn from(response: Response) -> Reply {
        Reply::of(&response)
    }
}

pub(super) fn table_of(response: &Response) -> Table {
    let (wording, tabular) = (Wording::new(&response.abbreviations), response.output.tabular());
    let columns = Vec::from_iter(tabular.columns().iter().map(|column| wording.cell(column).to_string()));
    // A message often repeats down a column, and may be costly to write, as a long opinion is.
    let mut above = vec![(Field::Null, Cell::Null); columns.len()];
    let mut cell = |row, column: usize| match tabular.field(row, column) {
        message @ Field::Message(_) => {
            if message != above[column].0 {
                let cell = wording.cell(&message);
                above[column] = (message, cell);
            }
            above[column].1.clone()
        }
        field => wording.cell(&field),
    };
    let rows = (0..tabular.row_count()).map(|row| (0..columns.len()).map(|column| cell(row, column)).collect());
    Table { rows: rows.collect(), columns }
}

/// The lines of a proof, each indented by its depth.
pub(crate) fn indented_lines(proof: &Response) -> Result<Vec<String>> {
    let wording = Wording::new(&proof.abbreviations);
    let lines = if let Output::Proof(lines) = &proof.output { &lines[..] } else { &[] };
    // The indentation of a long chain grows with the square of its length.
    let indented = |line: &ProofLine| {
        let mut text = wording.text(&line.text);
        text.insert_str(0, &"  ".repeat(line.depth));
        Allowance::check().map(|()| text)
    };
    lines.iter().map(indented).collect()
}
