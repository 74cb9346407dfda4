//! What a statement answers.

use crate::model::{Cell, Table};

/// The lines of an outline, each with its depth.
pub type Lines = Vec<(usize, String)>;

/// The result of one statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub table: Table,
    pub layout: Layout,
    /// Figures about the result as a whole, which JSON gives beside `rows`. The notes say them in words.
    pub summary: Vec<(String, Cell)>,
    /// What happened, in whole sentences.
    pub notes: Vec<String>,
    /// The natural next step.
    pub hint: Option<String>,
}

/// What the rows are, so that a front end can choose how to show them to a person. Formats for
/// programs ignore it, and give every column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// The notes say all that the rows do.
    #[default]
    Notes,
    Table,
    /// A table of which only these columns fit a screen.
    #[serde(skip)]
    Columns(&'static [&'static str]),
    /// Rows too wide for a table: each is a block of labelled lines.
    Records,
    /// A query without variables: one empty row for yes, none for no.
    Truth,
    /// Lines of `text`, each indented by its `depth`.
    Outline,
    /// The steps of `solve`, depth first. Besides `n`, `depth`, `task`, `then`, `rule`, `confidence`
    /// and `needs`, a row has:
    ///
    /// - `parent`: the `n` of the step that asked for its task, or null at the top;
    /// - `task_text`, `question`, `answer`, `then_text`: the expert's words;
    /// - `then_status`, for each of `then`: `solution`, `reduced` (by later rows, whose `parent` is
    ///   this `n` and whose `task` is that entry), `repeated` (reduced earlier), `loop`, `unsolved`
    ///   (no step applies) or `waiting` (this step is `unknown`);
    /// - `overall`: the confidence of the best whole solution that uses the step; null if none does.
    Reduction,
}

impl Reply {
    pub(crate) fn of(table: Table, layout: Layout) -> Reply {
        Reply { table, layout, ..Reply::default() }
    }

    pub(crate) fn saying(note: impl Into<String>) -> Reply {
        Reply::default().noting(note)
    }

    /// Lines of text, each with its depth.
    pub(crate) fn outline(lines: impl IntoIterator<Item = (usize, String)>) -> Reply {
        let mut table = Table::new(&["depth", "text"]);
        for (depth, text) in lines {
            table.push([depth.into(), Cell::Text(text)]);
        }
        Reply::of(table, Layout::Outline)
    }

    pub(crate) fn noting(mut self, note: impl Into<String>) -> Reply {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn hinting(mut self, hint: impl Into<String>) -> Reply {
        self.hint = Some(hint.into());
        self
    }

    /// Whether it has nothing to tell, as after a fact is stated.
    pub fn is_silent(&self) -> bool {
        self.layout == Layout::Notes && self.table.rows.is_empty() && self.notes.is_empty()
    }
}

/// A table of which people see some columns, or else a note that it is empty.
pub fn table_or_note(table: Table, columns: &'static [&'static str], if_empty: &str) -> Reply {
    if table.rows.is_empty() {
        Reply::of(table, Layout::Notes).noting(if_empty)
    } else {
        Reply::of(table, Layout::Columns(columns))
    }
}
