//! The result of one statement.

use super::{HelpLine, Output};
use crate::model::{Abbreviations, Field, Message, Result, Table};

/// The result of one statement, as typed data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    pub output: Output,
    /// Figures about the result as a whole. The notes say them too.
    pub summary: Vec<(&'static str, Field)>,
    /// What happened.
    pub notes: Vec<Message>,
    /// The natural next step.
    pub hint: Option<Message>,
    /// How its IRIs are written.
    pub abbreviations: Abbreviations,
}

/// What two statements need of `render`, which `kb` cannot import.
#[derive(Clone, Copy)]
pub struct Renderer {
    /// The cells that `export` writes.
    pub table: fn(&Response) -> Table,
    /// A topic of `help`, or the list of them.
    pub help: fn(Option<&str>) -> Result<Vec<HelpLine>>,
}

impl Response {
    pub(crate) fn of(output: Output) -> Response {
        Response { output, ..Response::default() }
    }

    pub(crate) fn saying(note: Message) -> Response {
        Response::default().noting(note)
    }

    pub(crate) fn noting(mut self, note: impl Into<Option<Message>>) -> Response {
        self.notes.extend(note.into());
        self
    }

    /// Adds the note only if there are no rows.
    pub(crate) fn if_empty(self, note: Message) -> Response {
        if self.output.is_empty() { self.noting(note) } else { self }
    }

    pub(crate) fn hinting(self, hint: impl Into<Option<Message>>) -> Response {
        Response { hint: hint.into(), ..self }
    }

    /// Says how its IRIs are written, unless a statement about another state has.
    pub(crate) fn abbreviating(mut self, abbreviations: &Abbreviations) -> Response {
        self.abbreviations.0 = self.abbreviations.0.or_else(|| abbreviations.0.clone());
        self
    }

    /// Whether it has nothing to tell, as after a fact is stated.
    pub fn is_silent(&self) -> bool {
        matches!(self.output, Output::None) && self.notes.is_empty()
    }
}
