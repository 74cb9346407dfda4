//! All the English: responses and errors as text for people, or as JSON and CSV for programs.

mod errors;
mod fields;
mod help;
mod json;
mod layout;
mod messages;
mod reduction;
mod reply;
mod screen;
mod session;
mod style;
mod tables;

pub use fields::Wording;
pub use json::{error_json, write_reply_json};
pub use layout::Layout;
pub(crate) use reply::indented_lines;
pub use reply::{Codes, Reply};
pub use screen::{Screen, printable};
pub use style::{DIM, PLAIN, PROMPT, STRONG};

use std::io::{self, BufWriter, Write};

use crate::exchange::{TableFormat, write_table};
use crate::model::{Error, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Tables, trees and sentences, for people
    #[default]
    Table,
    /// One line for each statement, errors included
    Json,
    /// The rows alone; notes and errors go to standard error
    Csv,
}

impl Format {
    /// Writes a reply to standard output, and flushes it.
    pub fn print_reply(self, reply: &Reply) -> io::Result<()> {
        match self {
            Format::Table => print(&Screen::stdout().reply(reply)),
            Format::Json => print_data(|out| write_reply_json(reply, out).and_then(|()| out.write_all(b"\n"))),
            Format::Csv => {
                print_data(|out| out.write_all(&csv(reply)?))?;
                reply.notes.iter().try_for_each(|note| writeln!(io::stderr(), "{}", printable(note)))
            }
        }
    }

    /// Writes an error to standard error; or, as JSON, in the place of its statement's reply.
    pub fn print_error(self, error: &Error) -> io::Result<()> {
        match self {
            Format::Json => print_data(|out| writeln!(out, "{}", error_json(error))),
            _ => io::stderr().write_all(Screen::stderr().error(error).as_bytes()),
        }
    }
}

/// Writes text that is ready for the screen to standard output, and flushes it.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// A program gets data as it is; a terminal gets its control characters escaped.
fn print_data(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if Screen::stdout().is_terminal() {
        let mut data = Vec::new();
        write(&mut data)?;
        return print(&printable(&String::from_utf8_lossy(&data)));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)?;
    out.flush()
}

fn csv(reply: &Reply) -> io::Result<Vec<u8>> {
    let truth = Table { columns: vec!["holds".to_owned()], rows: vec![vec![(!reply.table.rows.is_empty()).into()]] };
    let table = if reply.layout == Layout::Truth { &truth } else { &reply.table };
    let mut bytes = Vec::new();
    write_table(table, TableFormat::Csv, &mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests;
