//! The line editor: history, completion, highlighting, and when a statement is whole.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Helper};

use super::{Conversation, typed};
use crate::render::{DIM, PROMPT, Screen, print, printable};
use crate::syntax::{TokenClass, classify, connectives, function_names, is_unprintable, keywords};

const HISTORY_ENTRIES: usize = 5000;
const MOST_COMPLETIONS: usize = 500;

pub(super) struct Editor {
    lines: rustyline::Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

pub(super) enum Input {
    Text(String),
    /// Ctrl-C
    Interrupted,
    /// Ctrl-D
    End,
}

struct Assistant {
    conversation: Rc<RefCell<dyn Conversation>>,
    screen: Screen,
    /// While a dialogue asks: the likely answers.
    answers: Option<Vec<String>>,
}

impl Editor {
    pub fn new(conversation: Rc<RefCell<dyn Conversation>>, history: Option<&Path>) -> io::Result<Editor> {
        let config = Config::builder().completion_type(CompletionType::List).completion_show_all_if_ambiguous(true);
        let config = config.max_history_size(HISTORY_ENTRIES).map_err(io::Error::other)?.build();
        let mut lines = rustyline::Editor::with_config(config).map_err(io::Error::other)?;
        lines.set_helper(Some(Assistant { conversation, screen: Screen::stdout(), answers: None }));
        let mut editor = Editor { lines, history: history.map(Path::to_owned) };
        if let Some(Err(error)) = history.filter(|path| path.exists()).map(|path| editor.lines.load_history(path)) {
            editor.give_up_history(&error)?;
        }
        Ok(editor)
    }

    /// One or more statements, over as many lines as they take.
    pub fn statements(&mut self, prompt: &str) -> io::Result<Input> {
        self.read(prompt, None)
    }

    /// One line, for a dialogue.
    pub fn answer(&mut self, prompt: &str, likely: &[String]) -> io::Result<Input> {
        self.read(prompt, Some(likely.to_vec()))
    }

    /// Adds an entry to the history, and saves it at once so that it survives a kill. rustyline keeps the file private.
    pub fn remember(&mut self, entry: &str) -> io::Result<()> {
        let added = self.lines.add_history_entry(entry.trim_end());
        match added.and_then(|_| self.history.as_ref().map_or(Ok(()), |path| self.lines.append_history(path))) {
            Ok(()) => Ok(()),
            Err(error) => self.give_up_history(&error),
        }
    }

    /// Forgets all that was typed so far. The store has removed the file.
    pub fn forget_history(&mut self) -> io::Result<()> {
        self.lines.clear_history().map_err(io::Error::other)
    }

    fn give_up_history(&mut self, error: &ReadlineError) -> io::Result<()> {
        let path = self.history.take().unwrap_or_default();
        print(&Screen::stdout().line(DIM, &format!("The prompt's history is not saved: {}: {error}", path.display())))
    }

    fn read(&mut self, prompt: &str, answers: Option<Vec<String>>) -> io::Result<Input> {
        if let Some(assistant) = self.lines.helper_mut() {
            assistant.answers = answers;
        }
        let prompt = printable(prompt).into_owned();
        let styled = Screen::stdout().paint(PROMPT, &prompt);
        match self.lines.readline(&(prompt, styled)) {
            Ok(text) => Ok(Input::Text(text)),
            Err(ReadlineError::Interrupted) => Ok(Input::Interrupted),
            Err(ReadlineError::Eof) => Ok(Input::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                print("That input is not UTF-8 text.\n").map(|()| Input::Interrupted)
            }
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

impl Helper for Assistant {}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..cursor];
        let mut tokens = classify(before);
        let word = tokens.pop_if(|(span, class)| span.end == cursor && *class != TokenClass::Punctuation);
        let start = word.as_ref().map_or(cursor, |(span, _)| span.start);
        let prefix = &before[start..];
        let previous = tokens.last().map_or(".", |(span, _)| &before[span.clone()]);

        if prefix.starts_with('"')
            && matches!(previous, "load" | "import" | "export" | "dump" | "backup" | "replacing" | "to" | "forget")
        {
            let (offset, mut paths) = FilenameCompleter::new().complete_path(prefix, prefix.len())?;
            paths.retain(|path| !path.replacement.contains(is_unprintable));
            return Ok((start + offset, paths));
        }
        let mut words: Vec<String> = match &self.answers {
            Some(likely) => likely.clone(),
            None if prefix.starts_with('?') => tokens.iter().map(|(span, _)| before[span.clone()].to_owned()).collect(),
            None if matches!(previous, "." | "try" | "help") => keywords().map(str::to_owned).collect(),
            None if matches!(previous, "=" | "+" | "-" | "*" | "/") => function_names().map(str::to_owned).collect(),
            None if previous == "(" || previous == "," || prefix.is_empty() => Vec::new(),
            None => connectives().map(str::to_owned).collect(),
        };
        words.retain(|word| word.starts_with(prefix));
        if previous != "help" && (words.is_empty() || !prefix.is_empty()) {
            words.extend(self.conversation.borrow().complete(prefix, MOST_COMPLETIONS));
        }
        words.sort();
        words.dedup();
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.answers.is_none() { self.screen.highlight(line).into() } else { line.into() }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.screen.paint(DIM, hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.screen.colour && self.answers.is_none() && kind != CmdKind::MoveCursor
    }
}

/// The hint on a continuation line. Unlike a `String` hint, it can never be inserted into the input.
struct HowToEnd;

impl Hint for HowToEnd {
    fn display(&self) -> &str {
        "… go on, or end with a full stop"
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = HowToEnd;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<HowToEnd> {
        (cursor == line.len() && line.ends_with('\n') && !line.trim_end().ends_with('.')).then_some(HowToEnd)
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let finished = self.answers.is_some() || typed::is_finished(context.input());
        Ok(if finished { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}
