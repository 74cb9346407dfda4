//! The prompt's loop.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering;

use signal_hook::consts::SIGINT;

use super::dialogue::Dialogue;
use super::editor::{Editor, Input};
use super::{Console, typed};
use crate::render::{DIM, Format, Reply, Screen, print};
use crate::syntax::{Chunk, Statement};

impl Console {
    /// Prompts until Ctrl-D or `quit`. What is typed is kept in the file `history`, if one is given.
    pub fn prompt(&mut self, history: Option<&Path>) -> io::Result<()> {
        let cancelled = self.conversation.borrow().cancel_flag();
        signal_hook::flag::register(SIGINT, cancelled.clone())?;
        let mut editor = Editor::new(self.conversation.clone(), history)?;
        loop {
            let scenario = self.conversation.borrow().scenario().map(|name| format!(":{name}")).unwrap_or_default();
            let input = match editor.statements(&format!("prentice{scenario}> "))? {
                Input::Text(input) => input,
                Input::Interrupted => continue,
                Input::End => return Ok(()),
            };
            editor.remember(&input)?;
            cancelled.store(false, Ordering::Relaxed);
            let statements = typed::statements(&input);
            let mut all_silent = !statements.is_empty();
            for (nth, statement) in statements.iter().enumerate() {
                if matches!(statement.text.trim_end().trim_end_matches('.'), "quit" | "exit") {
                    return Ok(());
                }
                if cancelled.load(Ordering::Relaxed) {
                    print(&Screen::stdout().line(DIM, &format!("Statements not run: {}.", statements.len() - nth)))?;
                    all_silent = false;
                    break;
                }
                all_silent &= self.typed_statement(statement, &mut editor)?;
            }
            if all_silent && self.format != Format::Json {
                print(&Screen::stdout().line(DIM, "ok"))?;
            }
        }
    }

    /// Runs a statement, after a dialogue if it is incomplete. Returns whether it printed nothing.
    fn typed_statement(&mut self, statement: &Chunk, editor: &mut Editor) -> io::Result<bool> {
        let unstopped = statement.text.strip_suffix('.').unwrap_or_default();
        let mut dialogue = Dialogue::new(self, editor);
        let ending = match typed::parse(&statement.text) {
            Some(Ok(Statement::Teach(lesson))) if lesson.because.is_none() => dialogue.teach(unstopped),
            Some(Ok(Statement::Adopt(adoption))) if adoption.facts.is_empty() => dialogue.adopt(adoption),
            Some(Ok(Statement::Ask { outcome, concept, top: None })) => dialogue.interview(outcome, concept),
            _ => {
                let outcome = self.run_chunk(statement);
                if outcome.iter().flatten().any(|reply| reply.codes.result == "erased") {
                    editor.forget_history()?;
                }
                let silent = outcome.as_ref().is_ok_and(|replies| replies.iter().all(Reply::is_silent));
                return self.show(outcome).map(|()| silent);
            }
        };
        let outcome = dialogue.conclude(ending)?;
        self.show(outcome).map(|()| false)
    }
}
