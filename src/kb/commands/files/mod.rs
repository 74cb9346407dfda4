//! `load`, `import`, `export`, `dump` and `backup`.

pub mod dump;
pub mod dump_checks;
pub mod export;
pub mod import;
pub mod import_context;
pub mod lessons;
pub mod load;
pub mod lost_columns;
pub mod previews;
pub mod respell;
pub mod value_uses;
pub mod withdraw;
pub mod worksheets;
