//! Decision tables, as DMN and as sheets of a workbook.
//!
//! `reading` turns a file's tables into clauses, and `writing` turns an outcome's plan into one table. Both use a
//! `value_set` for what a cell admits, and the `words` of FEEL, which is the language of the cells.

mod reading;
mod value_set;
mod words;
mod writing;

pub use reading::{TableLoad, read_decision_tables};
pub use writing::{TableCompilation, write_decision_table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionTableFormat {
    Dmn,
    Sheet,
}

impl DecisionTableFormat {
    pub fn to_read(path: &str) -> Option<DecisionTableFormat> {
        let is_workbook = ["xlsm", "xls", "xlsb", "ods"].contains(&&*super::extension(path));
        DecisionTableFormat::to_write(path).or(is_workbook.then_some(DecisionTableFormat::Sheet))
    }

    pub fn to_write(path: &str) -> Option<DecisionTableFormat> {
        match &*super::extension(path) {
            "dmn" | "xml" => Some(DecisionTableFormat::Dmn),
            "xlsx" => Some(DecisionTableFormat::Sheet),
            _ => None,
        }
    }
}
