//! Files in and out: tables, RDF, preference files, dumps and SQL.

mod results;

pub use results::{TableFormat, cell_json, rows_json, write_table};

/// A path's extension in lower case; empty if it has none.
fn extension(path: &str) -> String {
    std::path::Path::new(path)
        .extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
        .unwrap_or_default()
}
