//! A reader for each format of file, from its bytes to a [`Grid`](super::grid::Grid) of cells.

pub mod delimited;
pub mod frame;
pub mod json;
mod json_shapes;
mod masks;
pub mod workbook;
