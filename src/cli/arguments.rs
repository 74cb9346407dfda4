//! The command line's subcommands and options.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::order::Order;
use super::serve::{Serving, TokenCommand};
use crate::model::Limits;
use crate::render::Format;

const EXAMPLES: &str = "\
Examples:
  prentice demo                              watch a rule being taught, corrected and repaired
  prentice                                   prompt, keeping everything in ./prentice.db
  prentice --memory rules.kb                 load a file and prompt, keeping nothing
  prentice run -e '?- income(?who, ?n)' --format csv

At the prompt, `help.` lists the statements.";

/// A knowledge base that you teach: it learns readable rules from examples and corrections.
///
/// Without a command it loads the files and then prompts, or reads statements from standard input
/// when that is no terminal.
#[derive(Debug, Parser)]
#[command(name = "prentice", version, after_help = EXAMPLES, max_term_width = 110)]
#[command(override_usage = "prentice [OPTIONS] [FILE]...\n       prentice [OPTIONS] <COMMAND>")]
pub(super) struct Arguments {
    /// Files of statements to load first, each as one transaction
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<String>,

    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Run files and statements, print their results, and exit at the first error
    Run {
        /// Files of statements, each run as one transaction; `-` is standard input
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
        files: Vec<String>,

        /// Statements to run after the files; the last may leave off its full stop
        #[arg(short, long = "execute", value_name = "TEXT")]
        execute: Vec<String>,
    },

    /// Play the built-in Grenada story in memory; on a terminal it ends at the prompt
    Demo,

    /// Order the items of a preference file; opens no store
    Order(Order),

    /// Serve the HTTP API and the workbench
    Serve(Serving),

    /// Add, list or revoke the named tokens of a store's server
    #[command(subcommand)]
    Token(TokenCommand),

    /// Verify the store, replay every judged case and run every test; fails if one is not in order
    Check {
        /// Files of statements to try the cases against; nothing is kept
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
        files: Vec<String>,

        /// Also fail if a case is an exception to its rule
        #[arg(long)]
        strict: bool,
    },

    /// Copy every commit before the damage in a store to a new one; the damaged store is not changed
    Salvage {
        /// The folder of the new store
        #[arg(value_name = "NEW_DIR", value_hint = ValueHint::DirPath)]
        target: PathBuf,
    },

    /// Print a script that completes this command line in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub(super) struct Options {
    /// The folder of the store [default: $PRENTICE_DB, or ./prentice.db]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub db: Option<PathBuf>,

    /// Open no store, and keep nothing
    #[arg(long, global = true)]
    pub memory: bool,

    /// Use a running server, with the token in PRENTICE_TOKEN; files are still this machine's
    #[arg(long, global = true, value_name = "URL", value_hint = ValueHint::Url)]
    #[arg(conflicts_with_all = ["db", "memory", "time_limit", "memory_limit"])]
    pub connect: Option<String>,

    /// Let --connect send the token to another machine without TLS
    #[arg(long, global = true)]
    pub plain_http: bool,

    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,

    /// The name under which changes are recorded [default: your login name]
    #[arg(long, global = true, value_name = "NAME", env = "PRENTICE_AUTHOR")]
    author: Option<String>,

    /// Stop a statement that runs for longer than this [default: 300, or 20 in a server]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<f64>,

    /// Stop a statement that needs more memory than this [default: 2048, or 1024 in a server]
    #[arg(long, global = true, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    memory_limit: Option<u32>,
}

impl Options {
    /// The store's folder; `None` with `--memory` or `--connect`.
    pub fn store(&self) -> Option<PathBuf> {
        let from_environment = || env::var_os("PRENTICE_DB").filter(|path| !path.is_empty()).map(PathBuf::from);
        (!self.memory && self.connect.is_none())
            .then(|| self.db.clone().or_else(from_environment).unwrap_or_else(|| "prentice.db".into()))
    }

    pub fn author(&self) -> String {
        let login = ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(|name| env::var(name).ok());
        self.author
            .clone()
            .into_iter()
            .chain(login)
            .find(|name| !name.is_empty())
            .unwrap_or_else(|| "expert".to_owned())
    }

    pub fn limits(&self) -> Limits {
        self.limits_or(Limits::default())
    }

    pub fn limits_or(&self, default: Limits) -> Limits {
        Limits {
            time: self.time_limit.map_or(default.time, Duration::from_secs_f64),
            memory: self.memory_limit.map_or(default.memory, |megabytes| (megabytes as usize) << 20),
        }
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let is_duration = |&seconds: &f64| seconds > 0.0 && Duration::try_from_secs_f64(seconds).is_ok();
    text.parse().ok().filter(is_duration).ok_or("give a number of seconds above 0")
}
