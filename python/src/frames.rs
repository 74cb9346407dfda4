//! A data frame on its way in, a column at a time.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::calls::exception;
use crate::values::cell_of;

#[pyclass]
pub struct Frame(pub prentice::Frame);

#[pymethods]
impl Frame {
    #[new]
    fn new(rows: usize) -> Frame {
        Frame(prentice::Frame::new(rows))
    }

    fn add_floats(&mut self, py: Python, name: &str, numbers: PyBuffer<f64>) -> PyResult<()> {
        self.0.add_floats(name, numbers.to_vec(py)?).map_err(exception)
    }

    fn add_short_floats(&mut self, py: Python, name: &str, numbers: PyBuffer<f32>) -> PyResult<()> {
        self.0.add_short_floats(name, &numbers.to_vec(py)?).map_err(exception)
    }

    fn add_coded(&mut self, py: Python, name: &str, values: Vec<Bound<PyAny>>, codes: PyBuffer<i32>) -> PyResult<()> {
        let cells = values.iter().map(cell_of).collect::<PyResult<_>>()?;
        self.0.add_coded(name, cells, codes.to_vec(py)?).map_err(exception)
    }
}
