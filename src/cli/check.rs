//! `prentice check`.

use std::process::ExitCode;

use super::ExitResult;
use super::arguments::Options;
use crate::kb::KnowledgeBase;
use crate::model::{Field, error};

pub(super) fn check(files: &[String], strict: bool, options: &Options) -> ExitResult {
    let base = match options.store() {
        Some(path) if KnowledgeBase::exists(&path) => super::open_store(path)?,
        // Refuse a missing store: a new, empty one would pass the check.
        Some(path) if files.is_empty() || options.db.is_some() => {
            return Err(error!(store_missing, path = Field::text(path.display())).into());
        }
        _ => KnowledgeBase::in_memory(),
    };
    let checked = super::session(&base, options).borrow_mut().check(files)?;
    for response in [checked.response].into_iter().chain(checked.tests) {
        options.format.print_reply(&response.into())?;
    }
    let fails = checked.failures > 0 || strict && checked.exceptions > 0;
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
