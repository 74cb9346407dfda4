//! The text of a query: a chain of steps, each of which adds columns to the one before.

use super::Dialect;
use super::dialect::comment;
use crate::model::{Result, error};

/// PostgreSQL allows 1,664 columns in a `SELECT`, and SQLite 2,000.
const MOST_COLUMNS: usize = 1600;
const WIDEST_LINE: usize = 100;

pub struct Select {
    dialect: Dialect,
    table: String,
    /// The `FROM` of the next step.
    from: String,
    steps: Vec<String>,
    columns: usize,
}

pub struct SelectColumn {
    pub name: String,
    pub sql: String,
    pub remark: Option<String>,
}

/// A `CASE`, which takes a line for each branch where it is long.
#[derive(Default)]
pub struct CaseExpression {
    subject: Option<String>,
    branches: Vec<String>,
}

impl Select {
    /// Starts a query. `from` is the `FROM` clause that reads `table`.
    pub fn new(dialect: Dialect, table: &str, from: String) -> Select {
        Select { dialect, table: table.to_lowercase(), from, steps: Vec::new(), columns: 0 }
    }

    pub fn step(&mut self, name: &str, purpose: &str, columns: Vec<SelectColumn>) -> Result<()> {
        if columns.is_empty() {
            return Ok(());
        }
        self.columns += columns.len();
        if self.columns > MOST_COLUMNS {
            return Err(error!(Limit: sql_too_many_columns, most = MOST_COLUMNS));
        }
        let name = self.unshadowing_name(name);
        let earlier = if self.steps.is_empty() { "" } else { " *," };
        let body = format!("SELECT{earlier}\n{}\n{}{}", listed(&columns), self.from, self.dialect.fence());
        self.steps.push(format!("{}\n{name} AS (\n{body}\n)", comment(purpose)));
        self.from = format!("FROM {name}");
        Ok(())
    }

    /// Left-joins a table of constant `rows` on `condition`, so that the next step can read its columns.
    pub fn join(&mut self, name: &str, purpose: &str, columns: &[String], rows: &[Vec<String>], condition: &str) {
        let name = self.unshadowing_name(name);
        let rows = Vec::from_iter(rows.iter().map(|row| format!("  ({})", row.join(", ")))).join(",\n");
        self.steps.push(format!("{}\n{name} ({}) AS (\nVALUES\n{rows}\n)", comment(purpose), columns.join(", ")));
        self.from += &format!(" LEFT JOIN {name} ON {condition}");
        self.columns += columns.len();
    }

    /// A step's name, changed if it would shadow the table.
    fn unshadowing_name(&self, name: &str) -> String {
        if name == self.table { format!("{name}_step") } else { name.to_owned() }
    }

    pub fn finish(self, heading: &[String], columns: &[SelectColumn]) -> String {
        let heading = Vec::from_iter(heading.iter().map(|line| comment(line))).join("\n");
        format!("{heading}\nWITH\n{}\n\nSELECT\n{}\n{}\n", self.steps.join(",\n\n"), listed(columns), self.from)
    }
}

impl SelectColumn {
    pub fn new(name: impl Into<String>, sql: impl Into<String>) -> SelectColumn {
        SelectColumn { name: name.into(), sql: sql.into(), remark: None }
    }

    pub fn remarking(self, remark: String) -> SelectColumn {
        SelectColumn { remark: Some(remark), ..self }
    }
}

impl CaseExpression {
    pub fn of(subject: impl Into<String>) -> CaseExpression {
        CaseExpression { subject: Some(subject.into()), branches: Vec::new() }
    }

    pub fn when(&mut self, test: impl ToString, result: impl ToString) {
        self.branches.push(format!("WHEN {} THEN {}", test.to_string(), result.to_string()));
    }

    pub fn otherwise(self, result: impl ToString) -> String {
        let (result, start) = (result.to_string(), self.subject.map_or("CASE".to_owned(), |it| format!("CASE {it}")));
        if self.branches.is_empty() {
            return result;
        }
        let is_short = self.branches.iter().map(String::len).sum::<usize>() + result.len() < WIDEST_LINE;
        let (inner, outer) = if is_short { (" ", " ") } else { ("\n    ", "\n  ") };
        let branches = String::from_iter(self.branches.iter().map(|sql| format!("{inner}{sql}")));
        format!("{start}{branches}{inner}ELSE {result}{outer}END")
    }
}

fn listed(columns: &[SelectColumn]) -> String {
    let lines = columns.iter().map(|SelectColumn { name, sql, remark }| {
        let remark = remark.as_ref().map_or(String::new(), |remark| format!("  {}\n", comment(remark)));
        if sql == name { format!("{remark}  {name}") } else { format!("{remark}  {sql} AS {name}") }
    });
    Vec::from_iter(lines).join(",\n")
}
