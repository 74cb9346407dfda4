//! Python's values to Prentice's, and back.

use prentice::{Cell, Decimal, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyType};

static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
static DATE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
static DATETIME: PyOnceLock<Py<PyType>> = PyOnceLock::new();

pub fn cell_of(object: &Bound<PyAny>) -> PyResult<Cell> {
    let py = object.py();
    let unfit = || PyValueError::new_err(format!("{object} is past what Prentice can hold"));
    Ok(if object.is_none() {
        Cell::Null
    } else if let Ok(text) = object.cast::<PyString>() {
        Cell::text(text.to_str()?)
    } else if let Ok(truth) = object.cast::<PyBool>() {
        Cell::Bool(truth.is_true())
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Cell::of_float(number.value()).ok_or_else(unfit)?
    } else if object.is_instance_of::<PyInt>() {
        Cell::Number(Decimal::try_from_i128_with_scale(object.extract().map_err(|_| unfit())?, 0).map_err(|_| unfit())?)
    } else if object.is_instance(DECIMAL.import(py, "decimal", "Decimal")?)? {
        let digits: String = object.call_method1("__format__", ("f",))?.extract()?;
        Cell::Number(Decimal::from_str_exact(&digits).map_err(|_| unfit())?)
    } else if object.is_instance(DATE.import(py, "datetime", "date")?)? {
        let spelled: String = object.call_method0("isoformat")?.extract()?;
        match spelled.contains('T') {
            true => Cell::Instant(spelled.parse().map_err(|_| unfit())?),
            false => Cell::Date(spelled.parse().map_err(|_| unfit())?),
        }
    } else {
        return Err(PyTypeError::new_err(format!("Prentice has no value of the type {}", object.get_type().name()?)));
    })
}

/// A string is a name, unless it is a `Text`. `None` for a blank.
pub fn value_of(object: &Bound<PyAny>) -> PyResult<Option<Value>> {
    static TEXT: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let is_text = object.is_instance(TEXT.import(object.py(), "prentice._values", "Text")?)?;
    Ok(match cell_of(object)? {
        Cell::Text(text) if is_text => Some(Value::text(&text)),
        Cell::Number(number) => Some(Value::number(number)),
        Cell::Date(date) => Some(Value::date(date)),
        Cell::Instant(instant) => Some(Value::instant(instant)),
        Cell::Null => None,
        other => Some(Value::name(&other.to_string())),
    })
}

pub fn cell_to_python<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyAny>> {
    // Python has no year before 1, so such a date stays text.
    let dated = |class: &Bound<'py, PyType>| {
        class.call_method1("fromisoformat", (cell.to_string(),)).or_else(|_| cell.to_string().into_bound_py_any(py))
    };
    match cell {
        Cell::Null => Ok(py.None().into_bound(py)),
        Cell::Bool(truth) => truth.into_bound_py_any(py),
        Cell::Number(number) if number.is_integer() => number.normalize().mantissa().into_bound_py_any(py),
        Cell::Number(number) => DECIMAL.import(py, "decimal", "Decimal")?.call1((number.to_string(),)),
        Cell::Float(number) => number.into_bound_py_any(py),
        Cell::Date(_) => dated(DATE.import(py, "datetime", "date")?),
        Cell::Instant(_) => dated(DATETIME.import(py, "datetime", "datetime")?),
        Cell::Text(text) => text.into_bound_py_any(py),
        Cell::List(items) => list_to_python(py, items).map(Bound::into_any),
        Cell::Record(entries) => record_to_python(py, entries).map(Bound::into_any),
    }
}

pub fn list_to_python<'py, 'c>(
    py: Python<'py>,
    cells: impl IntoIterator<Item = &'c Cell>,
) -> PyResult<Bound<'py, PyList>> {
    PyList::new(py, cells.into_iter().map(|cell| cell_to_python(py, cell)).collect::<PyResult<Vec<_>>>()?)
}

pub fn record_to_python<'py>(py: Python<'py>, entries: &[(impl AsRef<str>, Cell)]) -> PyResult<Bound<'py, PyDict>> {
    let record = PyDict::new(py);
    entries.iter().try_for_each(|(name, cell)| record.set_item(name.as_ref(), cell_to_python(py, cell)?))?;
    Ok(record)
}
