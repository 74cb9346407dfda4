//! Files in and out.
//!
//! - `import` reads `tables` or `rdf` as facts and declarations, asking a `context` about what is known already.
//! - `decision_tables` reads DMN and sheets as clauses, and writes rules as either.
//! - `preferences` reads files of opinions to order.
//! - `results` writes a result as a table, `dump` writes and reads the whole state, and `sql` compiles rules to a
//!   query.

mod context;
mod decimal;
mod decision_tables;
mod dump;
mod import;
mod preferences;
mod rdf;
mod results;
mod sql;
mod tables;
#[cfg(test)]
mod testing;

pub use context::{Context, ExistingKind, Naming};
pub use decision_tables::{
    DecisionTableFormat, TableCompilation, TableLoad, read_decision_tables, write_decision_table,
};
pub use dump::{Dump, PublishedHeading, is_dump, is_published_file, read_dump, write_dump, write_published_file};
pub(crate) use import::quoted;
pub use import::{Imported, MAX_FILE_BYTES, import};
pub use preferences::{Preferences, read_preferences};
pub use rdf::{
    RdfFormat, blank_tag_of, is_rdf, list_axioms, list_properties, new_blank_tag, states_axiom, value_of_typed,
    write_rdf,
};
pub use results::{BYTE_ORDER_MARK, TableFormat, TableWriter, cell_json, encode_rows, rows_json, write_table};
pub use sql::{Compilation, Compiled, Dialect, Readings, compile};
pub use tables::formats::frame::{FRAME_EXTENSION, Frame, FrameColumn, frame_lines, numbered};
pub use tables::{
    Block, BlockEnd, BlockReader, BlockRow, CellReading, ColumnShape, KeyReading, LARGEST_UNEXPECTED_WORKSHEET,
    MOST_CATEGORIES, TableShape, column_name, id_headers, is_blank_marker, is_same_format, is_table, position_prefix,
    sheet_names, short_number, word as category_word, worksheet_headers,
};

/// A path's extension in lower case; empty if it has none.
fn extension(path: &str) -> String {
    std::path::Path::new(path)
        .extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
        .unwrap_or_default()
}
