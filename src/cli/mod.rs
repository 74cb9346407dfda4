//! The `prentice` program.
//!
//! `arguments` defines the command line. `check`, `demo`, `order`, `salvage` and `serve` are subcommands, and the prompt
//! and `run` start here.

mod arguments;
mod check;
mod demo;
mod order;
mod salvage;
mod serve;

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command, Options};
use crate::kb::{KnowledgeBase, PROMPT_HISTORY, Session};
use crate::model::{Error, Field, Result, error, nearest};
use crate::render::{DIM, Format, Screen, print};
use crate::repl::Console;

/// What a shell reports for a program that a closed pipe ended.
const CLOSED_PIPE: u8 = 141;

pub fn main() -> ExitCode {
    let Arguments { files, command, options } = Arguments::parse();
    let misuse = |message| Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    if options.memory && options.db.is_some() {
        misuse("--memory keeps nothing, so it cannot be used with --db");
    }
    if command.is_some() && !files.is_empty() {
        misuse("files go after the command");
    }
    if options.connect.is_some() && (options.memory || options.db.is_some()) {
        misuse("--connect uses the server's store, so it cannot be used with --db or --memory");
    }
    if options.connect.is_some() && !matches!(command, None | Some(Command::Run { .. })) {
        misuse("--connect goes with the prompt or with `run`");
    }
    let outcome = match command {
        None => converse(&files, &options),
        Some(Command::Run { files, execute }) => run(&files, &execute, &options),
        Some(Command::Demo) => demo::play(&options),
        Some(Command::Order(order)) => order.run(&options),
        Some(Command::Serve(serving)) => serve::serve(&serving, &options),
        Some(Command::Token(command)) => serve::manage_tokens(&command, &options),
        Some(Command::Check { files, strict }) => check::check(&files, strict, &options),
        Some(Command::Salvage { target }) => salvage::salvage(&target, &options),
        Some(Command::Completions { shell }) => completions(shell),
    };
    let error = match outcome {
        Ok(status) => return status,
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => return CLOSED_PIPE.into(),
        Err(Failure::Io(error)) => error!(input_or_output_failed, cause = Field::text(error)),
        Err(Failure::Refused(error)) => error,
    };
    // If the error cannot be printed either way, only the exit status reports it.
    let _ = options.format.print_error(&error).or_else(|_| Format::Table.print_error(&error));
    ExitCode::FAILURE
}

/// What ends the program early.
enum Failure {
    Refused(Error),
    Io(io::Error),
}

type ExitResult = Result<ExitCode, Failure>;

fn converse(files: &[String], options: &Options) -> ExitResult {
    let mut console = console(files, options)?;
    for path in files {
        if !console.has_failed() {
            // Show a file's results only as tables: a program that drives the pipe expects one answer per statement
            // that it sends.
            console.file(path, options.format == Format::Table)?;
        }
    }
    if is_interactive() {
        let store = options.store();
        let keeping = store.as_ref().map_or("nothing is kept".to_owned(), |path| format!("kept in {}", path.display()));
        let keeping = if options.connect.is_some() { "kept by the server".to_owned() } else { keeping };
        let version = env!("CARGO_PKG_VERSION");
        print(
            &Screen::stdout().line(DIM, &format!("Prentice {version}; {keeping}. Type `help`, or Ctrl-D to leave.")),
        )?;
        console.prompt(store.map(|folder| folder.join(PROMPT_HISTORY)).as_deref())?;
    } else if !console.has_failed() {
        console.pipe(io::stdin().lock())?;
    }
    Ok(status(&console))
}

fn run(files: &[String], texts: &[String], options: &Options) -> ExitResult {
    let mut console = console(files, options)?;
    let only_input = ["-".to_owned()];
    for path in if files.is_empty() && texts.is_empty() { &only_input } else { files } {
        match path.as_str() {
            _ if console.has_failed() => break,
            "-" => console.pipe(io::stdin().lock())?,
            _ => console.file(path, true)?,
        }
    }
    texts.iter().try_for_each(|text| console.text(text))?;
    Ok(status(&console))
}

fn completions(shell: clap_complete::Shell) -> ExitResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "prentice", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

/// Opens the session. It looks for the files first, so that a mistyped command leaves no empty store behind.
fn console(files: &[String], options: &Options) -> Result<Console> {
    if let Some(missing) = files.iter().find(|path| *path != "-" && !Path::new(path).exists()) {
        let near =
            nearest(missing, Arguments::command().get_subcommands().map(|command| command.get_name().to_owned()));
        let commands = near.iter().take(1).map(|command| format!("prentice {command}")).collect();
        return Err(error!(script_missing, path = missing).suggesting_words(commands));
    }
    if let Some(url) = &options.connect {
        return Ok(Console::new(Rc::new(RefCell::new(serve::connect(url, options)?)), options.format));
    }
    let base = options.store().map_or_else(|| Ok(KnowledgeBase::in_memory()), open_store)?;
    Ok(Console::new(session(&base, options), options.format))
}

/// Opens the store. A note on an upgrade goes to standard error, so that it does not disturb the results.
fn open_store(path: impl AsRef<Path>) -> Result<KnowledgeBase> {
    let base = KnowledgeBase::open(path)?;
    if let Some(note) = base.upgrade_note() {
        writeln!(io::stderr(), "{}", note.text()).ok();
    }
    Ok(base)
}

fn session(base: &KnowledgeBase, options: &Options) -> Rc<RefCell<Session>> {
    let mut session = base.session(&options.author());
    session.set_limits(options.limits());
    Rc::new(RefCell::new(session))
}

fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn status(console: &Console) -> ExitCode {
    if console.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Io(error)
    }
}
