//! What the dialogues share. Each only asks, and ends in an ordinary statement.

use std::io;
use std::sync::atomic::Ordering;

use anstyle::Style;

use super::Console;
use super::editor::{Editor, Input};
use crate::model::{Error, Result};
use crate::render::{DIM, Reply, Screen, print};

pub(super) struct Dialogue<'d> {
    console: &'d Console,
    editor: &'d mut Editor,
    pub screen: Screen,
}

/// Why a dialogue ends without a statement.
pub(super) enum Stop {
    Left,
    Refused(Error),
    Broken(io::Error),
}

pub(super) type Asked<T> = Result<T, Stop>;

impl<'d> Dialogue<'d> {
    pub fn new(console: &'d Console, editor: &'d mut Editor) -> Dialogue<'d> {
        Dialogue { console, editor, screen: Screen::stdout() }
    }

    /// Runs the statement that the dialogue came to, if any. It goes into the history, to be edited.
    pub fn conclude(self, ending: Asked<String>) -> io::Result<Result<Vec<Reply>>> {
        match ending {
            Ok(statement) => self.editor.remember(&statement).map(|()| self.console.run(&statement)),
            Err(Stop::Left) => {
                self.console.conversation.borrow().cancel_flag().store(true, Ordering::Relaxed);
                print(&self.screen.line(DIM, "Nothing was changed.")).map(|()| Ok(Vec::new()))
            }
            Err(Stop::Refused(error)) => Ok(Err(error)),
            Err(Stop::Broken(error)) => Err(error),
        }
    }

    /// Runs a read-only statement on the dialogue's behalf. The user did not type it, so an error gets no place.
    pub fn consult(&self, statement: &str) -> Result<Reply> {
        let replies = self.console.run(statement).map_err(|error| error.moved_to(None));
        Ok(replies?.pop().unwrap_or_default())
    }

    pub fn remember(&mut self, statement: &str) -> Asked<()> {
        Ok(self.editor.remember(statement)?)
    }

    pub fn say(&self, style: Style, text: &str) -> Asked<()> {
        Ok(print(&self.screen.line(style, text))?)
    }

    pub fn show_statement(&self, statement: &str) -> Asked<()> {
        Ok(print(&format!("\n{}", self.screen.statement("", statement)))?)
    }

    /// Asks until `read` accepts the answer, and shows the error for each answer that it refuses.
    pub fn ask<T>(&mut self, prompt: &str, likely: &[String], read: impl Fn(&str) -> Result<T>) -> Asked<T> {
        loop {
            let Input::Text(answer) = self.editor.answer(prompt, likely)? else { return Err(Stop::Left) };
            match read(answer.trim()) {
                Ok(answer) => return Ok(answer),
                Err(error) => print(&self.screen.error(&error))?,
            }
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Refused(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        Stop::Broken(error)
    }
}
