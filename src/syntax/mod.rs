//! Parses text into statements, and prints them back. It does not know what a name means: callers resolve names through
//! [`Names`].
//!
//! `parser` has the entry points. `lexer` makes tokens, `reader` is a cursor over them, and each file of `grammar`
//! reads one part of the language into the types of `statement`. `parameters` fills in `$name` placeholders, and
//! `place` locates errors. `printer` and `quoting` write text, and `scan` splits and highlights input without parsing
//! it.
//!
//! To add a statement, add a variant of [`Statement`] and a row of `grammar::STATEMENTS`.

mod grammar;
mod lexer;
mod parameters;
mod parser;
mod place;
mod printer;
mod quoting;
mod reader;
mod scan;
mod statement;
#[cfg(test)]
mod tests;

pub use grammar::{function_names, keywords};
pub use parameters::{Parameter, Parameters, Phrase};
pub use parser::{Parsed, Parser, PlainNames, parse_atom, parse_body, parse_import_options, parse_task, parse_value};
pub use place::offset_in_line;
pub use printer::Printer;
pub use quoting::{is_plain_name, is_unprintable, quote};
pub use scan::{Chunk, StatementSplitter, TokenClass, classify, connectives, is_blank, statement_end};
pub use statement::{
    Adoption, AgendaOf, AnswerOrder, Discovery, Forgettable, Goal, HistorySearch, Lesson, Lookup, Moment, Named, Names,
    ObjectSearch, Ordering, Page, Restoring, Role, SheetOrder, SheetRows, SheetSearch, Since, Statement, StepRef,
    TableToDecide, Written,
};
