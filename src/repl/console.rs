//! A session joined to standard output.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::Conversation;
use super::progress::Progress;
use super::typed;
use crate::model::Result;
use crate::render::{Format, Reply};
use crate::syntax::Chunk;

/// Runs statements and prints what they answer. Its methods fail only when printing does.
pub struct Console {
    /// Shared with the editor, which asks it for completions.
    pub(super) conversation: Rc<RefCell<dyn Conversation>>,
    pub(super) format: Format,
    progress: Progress,
    failed: bool,
}

impl Console {
    pub fn new(conversation: Rc<RefCell<dyn Conversation>>, format: Format) -> Console {
        let progress = Progress::of(conversation.borrow().progress(), conversation.borrow().share_done());
        Console { conversation, format, progress, failed: false }
    }

    /// Whether any statement or file has failed.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Runs a file as one transaction. Unless `shows_results`, only an error is printed.
    pub fn file(&mut self, path: &str, shows_results: bool) -> io::Result<()> {
        let outcome = self.progress.during(|| self.conversation.borrow_mut().run_file(path));
        // Drop the hints on what to do next, as the file has already gone on.
        let shown = |reply| shows_results.then_some(Reply { hint: None, ..reply });
        self.show(outcome.map(|replies| replies.into_iter().filter_map(shown).collect()))
    }

    /// Runs each statement as a transaction, until one fails. The last may leave off its full stop.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        for statement in typed::statements(text) {
            if !self.failed {
                self.show(self.run_chunk(&statement))?;
            }
        }
        Ok(())
    }

    pub(super) fn run(&self, text: &str) -> Result<Vec<Reply>> {
        self.progress.during(|| self.conversation.borrow_mut().run(text))
    }

    /// Runs one chunk. An error's line and column are made relative to the whole input that the chunk was cut from.
    pub(super) fn run_chunk(&self, chunk: &Chunk) -> Result<Vec<Reply>> {
        const WIDEST_MARGIN: u32 = 100;
        self.run(&chunk.text).map_err(|error| {
            let Some(mut place) = error.place().filter(|place| place.file.is_none()).cloned() else { return error };
            if place.line == 1 && chunk.column > 1 {
                place.column = place.column.saturating_add(chunk.column - 1);
                let text = place.text.filter(|_| place.column <= WIDEST_MARGIN);
                place.text = text.map(|text| " ".repeat(chunk.column as usize - 1) + &text);
            }
            place.line = place.line.saturating_add(chunk.line - 1);
            error.moved_to(Some(place))
        })
    }

    pub(super) fn show(&mut self, outcome: Result<Vec<Reply>>) -> io::Result<()> {
        self.failed |= outcome.is_err();
        match outcome {
            Ok(replies) => replies.iter().try_for_each(|reply| self.format.print_reply(reply)),
            Err(error) => self.format.print_error(&error),
        }
    }
}
