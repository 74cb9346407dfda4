//! `prentice order`: the best order of the items in a preference file.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Args, ValueHint};
use indicatif::{HumanCount, ProgressBar};

use super::ExitResult;
use super::arguments::Options;
use crate::agenda::{Agenda, Effort, Item};
use crate::exchange::{MAX_FILE_BYTES, Preferences, read_preferences};
use crate::kb::results::Response;
use crate::kb::{Files, LocalFiles, sum_up_agenda};
use crate::model::{Budget, Cell, Limits, Result, Table, message};
use crate::render::Reply;

#[derive(Debug, Args)]
pub(super) struct Order {
    /// A table with the columns before, after and weight; a LOLIB matrix; or PrefLib ballots. `-` is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: String,

    /// Search for this many milliseconds [default: a fixed amount of work, with the same result on any machine]
    #[arg(long, value_name = "MS")]
    time: Option<u32>,

    /// Start the search's random choices from this number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// List the opinions that the order overrules and follows, in place of the order
    #[arg(long)]
    why: bool,

    /// The file's encoding, if it is not UTF-8
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Order {
    pub fn run(&self, options: &Options) -> ExitResult {
        let (started, time) = (Instant::now(), self.time.map(|time| Duration::from_millis(time.into())));
        let limits =
            Limits { time: options.limits().time.saturating_add(time.unwrap_or_default()), ..options.limits() };
        let mut bytes = Vec::new();
        match self.file.as_str() {
            "-" => _ = io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?,
            path => bytes = LocalFiles.read(path)?,
        }
        let reading = Budget::new(limits, Arc::default(), Arc::default());
        let preferences = read_preferences(&bytes, &self.file, self.encoding.as_deref(), &reading)?;
        drop(bytes);

        let effort = Effort { time: time.map(|time| time.saturating_sub(started.elapsed())), seed: self.seed };
        let tried = Arc::default();
        let budget = Budget::new(limits, Arc::default(), Arc::clone(&tried));
        let agenda = with_progress(&tried, || preferences.opinions.plan(effort, &budget))?;
        let table = if self.why { verdicts(&preferences, &agenda) } else { positions(&preferences, &agenda) };
        let response = Response { notes: preferences.notes, ..Response::default() };
        let response = sum_up_agenda(response, &agenda, &preferences.opinions)
            .hinting((!agenda.optimal && time.is_none()).then(|| message!(hint_search_longer)));
        let result = if self.why { "weighed_opinions" } else { "agenda" };
        options.format.print_reply(&Reply::from(response).with_table(result, table))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn positions(preferences: &Preferences, agenda: &Agenda) -> Table {
    let mut table = Table::new(&["position", "item", "id"][..2 + usize::from(preferences.is_numbered)]);
    for (position, &item) in (1_usize..).zip(&agenda.order) {
        let id = preferences.is_numbered.then(|| (item as usize + 1).into());
        table.push(Vec::from_iter([position.into(), name(preferences, item)].into_iter().chain(id)));
    }
    table
}

fn verdicts(preferences: &Preferences, agenda: &Agenda) -> Table {
    let mut table =
        Table::new(&["verdict", "before", "after", "weight", "line"][..5 - usize::from(preferences.is_numbered)]);
    let mut verdicts: Vec<(bool, usize)> = preferences.opinions.followed(&agenda.order).zip(0..).collect();
    verdicts.sort_unstable();
    for (followed, number) in verdicts {
        let opinion = preferences.opinions.primitives()[number];
        let weight = if preferences.is_additive { opinion.weight.penalty() } else { opinion.weight.support() };
        let verdict = if followed { "followed" } else { "overruled" }.into();
        let cells = [verdict, name(preferences, opinion.before), name(preferences, opinion.after), Cell::Float(weight)];
        let line = preferences.lines.get(number).map(|&line| (line as usize).into());
        table.push(Vec::from_iter(cells.into_iter().chain(line)));
    }
    table
}

fn name(preferences: &Preferences, item: Item) -> Cell {
    Cell::text(&preferences.names[item as usize])
}

/// Shows a spinner on a terminal, once `work` has taken long enough to need one.
fn with_progress<T>(tried: &AtomicU64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner();
            while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let (seconds, tried) = (spinner.elapsed().as_secs_f32(), HumanCount(tried.load(Ordering::Relaxed)));
                spinner.set_message(format!("searching: {seconds:.1} s, {tried} orders tried"));
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let _working = working;
        work()
    })
}
