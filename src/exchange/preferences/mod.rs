//! Reads preference files: tables of opinions (`pairs`), LOLIB matrices (`lolib`) and PrefLib ballots (`preflib`).

mod lolib;
mod pairs;
mod preflib;
#[cfg(test)]
mod tests;

use super::context::NothingKnown;
use super::import::{ImportJob, MAX_FILE_BYTES};
use super::tables;
use crate::agenda::Opinions;
use crate::model::{Budget, ImportOptions, Message, Result, Scenario, Source, message};

/// The most items that a preference file may have.
const MAX_ITEMS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    /// Each item's name.
    pub names: Vec<String>,
    /// The hard opinions among these form no cycle.
    pub opinions: Opinions,
    /// The line of each opinion of a table.
    pub lines: Vec<u32>,
    /// Whether the file itself numbers the items, from 1.
    pub is_numbered: bool,
    /// Whether the weights are amounts that add up, and not degrees of support.
    pub is_additive: bool,
    pub notes: Vec<Message>,
}

/// The extension of `path` gives the format; where it gives none, the first lines do.
pub fn read_preferences(bytes: &[u8], path: &str, encoding: Option<&str>, budget: &Budget) -> Result<Preferences> {
    let options = ImportOptions { encoding: encoding.map(str::to_owned), ..ImportOptions::default() };
    let job = ImportJob {
        path,
        source: Source::TYPED,
        scenario: Scenario::SHARED,
        options: &options,
        context: &NothingKnown,
        encoding_option: "--encoding",
        budget,
    };
    read(bytes, &job).map_err(|error| error.at(job.place(0)))
}

fn read(bytes: &[u8], job: &ImportJob) -> Result<Preferences> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(job.over_limit(0, message!(import_too_large, megabytes = MAX_FILE_BYTES >> 20)));
    }
    let extension = super::extension(job.path);
    if let Some(reader) = tables::reader(job.path).filter(|_| extension != "txt") {
        return pairs::read(&reader(bytes, job)?, job);
    }
    let text = job.text(bytes, None)?;
    if preflib::EXTENSIONS.contains(&extension.as_str()) || preflib::recognises(&text) {
        preflib::read(&text, job)
    } else if lolib::recognises(&text) {
        lolib::read(&text, job)
    } else {
        pairs::read(&tables::formats::delimited::read(bytes, job)?, job)
    }
}

/// The lines that are not blank, trimmed, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn count(text: &str, wanted: Message, line: u32, job: &ImportJob) -> Result<usize> {
    text.trim().parse().map_err(|_| job.error(line, message!(count_expected, wanted, found = text.trim())))
}

fn numbered(items: usize) -> Preferences {
    Preferences {
        names: (1..=items).map(|number| number.to_string()).collect(),
        opinions: Opinions::new(items),
        is_numbered: true,
        is_additive: true,
        ..Preferences::default()
    }
}
