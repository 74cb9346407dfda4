//! The result of a statement. Its cells become Python's only when they are asked for.

use prentice::{Layout, Table};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::values::{list_to_python, record_to_python};

#[pyclass(frozen)]
pub struct Reply(pub prentice::Reply);

#[pymethods]
impl Reply {
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.table.columns.clone()
    }

    /// The columns that are for a person to read; none if the rows make no table.
    #[getter]
    fn shown_columns(&self) -> Vec<String> {
        match self.0.layout {
            Layout::Table | Layout::Records => self.columns(),
            Layout::Columns(shown) => shown.iter().map(|&column| column.to_owned()).collect(),
            _ => Vec::new(),
        }
    }

    #[getter]
    fn is_outline(&self) -> bool {
        self.0.layout == Layout::Outline
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }

    #[getter]
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        record_to_python(py, &self.0.summary)
    }

    fn __len__(&self) -> usize {
        self.0.table.rows.len()
    }

    fn cells<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Bound<'py, PyList>> {
        list_to_python(py, self.0.table.column(column))
    }

    fn texts(&self, column: &str) -> Vec<String> {
        self.0.table.column(column).map(ToString::to_string).collect()
    }

    fn head(&self, count: usize) -> Reply {
        let prentice::Reply { table, layout, notes, .. } = &self.0;
        let table = Table { columns: self.columns(), rows: table.rows.iter().take(count).cloned().collect() };
        Reply(prentice::Reply { table, layout: *layout, notes: notes.clone(), ..Default::default() })
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
