//! Statements from a pipe or a redirected file.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::Console;
use crate::model::{Place, error};
use crate::syntax::StatementSplitter;

/// The most bytes in one line, or in one statement.
const MAX_PENDING_BYTES: usize = 64 << 20;

impl Console {
    /// Answers each statement as soon as its line has arrived. An error does not end the input.
    pub fn pipe(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let (mut splitter, mut bytes) = (StatementSplitter::default(), Vec::new());
        let (mut line, mut garbled_line) = (0_u32, 0);
        loop {
            bytes.clear();
            line = line.saturating_add(1);
            let at_end = input.by_ref().take(MAX_PENDING_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0;
            if splitter.pending() + bytes.len() > MAX_PENDING_BYTES {
                return self.show(Err(error!(Limit: input_line_too_long, megabytes = MAX_PENDING_BYTES >> 20)
                    .at(Place { line, ..Place::default() })));
            }
            let text = String::from_utf8_lossy(&bytes);
            if matches!(text, Cow::Owned(_)) {
                garbled_line = line;
            }
            splitter.push(&text);
            while let Some(chunk) = splitter.pop().or_else(|| at_end.then(|| splitter.finish()).flatten()) {
                let outcome = if garbled_line >= chunk.line && chunk.text.contains(char::REPLACEMENT_CHARACTER) {
                    Err(error!(input_not_utf8).at(Place { line: garbled_line, ..Place::default() }))
                } else {
                    self.run_chunk(&chunk)
                };
                self.show(outcome)?;
            }
            if at_end {
                return Ok(());
            }
        }
    }
}
