//! `prentice demo`: an ordinary script, echoed as it runs.

use std::io;
use std::sync::Arc;

use super::arguments::Options;
use super::{ExitResult, is_interactive, session, status};
use crate::kb::{DEMO_SCRIPT, DemoFiles, KnowledgeBase, LocalFiles};
use crate::render::{DIM, Format, STRONG, Screen, print};
use crate::repl::Console;
use crate::syntax::statement_end;

pub(super) fn play(options: &Options) -> ExitResult {
    let session = session(&KnowledgeBase::in_memory(), options);
    session.borrow_mut().set_files(Arc::new(DemoFiles));
    let mut console = Console::new(session.clone(), options.format);
    let mut script = DEMO_SCRIPT;
    while let Some(end) = statement_end(script).filter(|_| !console.has_failed()) {
        let passage;
        (passage, script) = script.split_at(end);
        if options.format == Format::Table {
            echo(passage)?;
        }
        console.text(passage)?;
    }
    if is_interactive() && !console.has_failed() {
        session.borrow_mut().set_files(Arc::new(LocalFiles));
        let invitation = "\nYour turn; nothing is kept. Try `rules`, `why 1` or `help`. Ctrl-D leaves.";
        print(&Screen::stdout().line(DIM, invitation))?;
        console.prompt(None)?;
    }
    Ok(status(&console))
}

/// The comments before a statement as a paragraph, and the statement as if it were typed.
fn echo(passage: &str) -> io::Result<()> {
    let screen = Screen::stdout();
    let (comments, statement): (Vec<&str>, Vec<&str>) =
        passage.lines().filter(|line| !line.is_empty()).partition(|line| line.starts_with('%'));
    if !comments.is_empty() {
        let sentences: Vec<&str> = comments.iter().map(|line| line.trim_start_matches(['%', ' '])).collect();
        print(&format!("\n{}", screen.line(STRONG, &sentences.join(" "))))?;
    }
    print(&format!("\n{}", screen.statement("prentice> ", &statement.join("\n"))))
}
