//! `prentice salvage`.

use std::path::Path;
use std::process::ExitCode;

use super::ExitResult;
use super::arguments::Options;
use crate::kb::KnowledgeBase;
use crate::model::error;

pub(super) fn salvage(target: &Path, options: &Options) -> ExitResult {
    let damaged = options.store().ok_or_else(|| error!(salvage_needs_store))?;
    options.format.print_reply(&KnowledgeBase::salvage(&damaged, target)?.into())?;
    Ok(ExitCode::SUCCESS)
}
