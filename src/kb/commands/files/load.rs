//! `load`: runs the statements of a file, in place of what it stated before.

use rustc_hash::FxHashSet;

use super::dump::restore;
use super::lessons::{execute_in_file, forget_lessons, lessons_of};
use super::moves::read_in_place;
use super::withdraw::{Withdrawn, report_difference, withdraw, withdraw_all};
use crate::kb::checks::permissions::check_own_file;
use crate::kb::commands::renaming::records::pass_on_renamings;
use crate::kb::names::Renamer;
use crate::kb::results::Response;
use crate::kb::snapshot::origins::{file_read_as, is_counted};
use crate::kb::snapshot::scenarios::check_scenario;
use crate::kb::sources::OpenFile;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Declaration, Place, Result, Source, error, message};
use crate::syntax::{Parser, Restoring, Statement};

/// How many files may be open at once, each loaded by the one before.
const MAX_NESTING: usize = 32;

pub fn load(transaction: &mut Transaction, path: &str, replacing: Option<&str>, run: Runner) -> Result<Response> {
    let source = transaction.locate(path)?;
    if transaction.loader.has_loaded(source) {
        return Ok(Response::default());
    }
    let read = |transaction: &mut Transaction, replaced| read_statements(transaction, path, replaced, None, run);
    let (withdrawn, note) = read_in_place(transaction, path, replacing, read)?;
    Ok(withdrawn.restored.clone().unwrap_or_else(|| report_difference(transaction, &withdrawn)).noting(note))
}

/// Loads a file, and gives the responses that are not silent.
pub fn run_file(transaction: &mut Transaction, path: &str, run: Runner) -> Result<Vec<Response>> {
    check_scenario(transaction)?;
    let (mut responses, note) = read_in_place(transaction, path, None, |transaction, replaced| {
        let mut responses = Vec::new();
        read_statements(transaction, path, replaced, Some(&mut responses), run).map(|_| responses)
    })?;
    responses.extend(note.map(Response::saying));
    Ok(responses)
}

pub fn forget_file(transaction: &mut Transaction, path: &str) -> Result<Response> {
    let source = file_read_as(transaction, path)?;
    check_own_file(transaction, source)?;
    let withdrawn = withdraw_all(transaction, source);
    if !withdrawn.was_read {
        return Err(error!(file_not_read, path));
    }
    let lessons = lessons_of(transaction, withdrawn.source);
    forget_lessons(transaction, withdrawn.source, lessons);
    pass_on_renamings(transaction, withdrawn.source, None);
    let facts: usize = withdrawn.batches.iter().filter(|batch| is_counted(batch)).map(|batch| batch.len()).sum();

    Ok(Response::saying(message!(file_forgotten, facts, declarations = withdrawn.declarations.len())))
}

pub fn use_exact_names(transaction: &mut Transaction) -> Result<Response> {
    transaction.loader_mut().current_mut().ok_or_else(|| error!(exact_names_outside_file))?.exact_names = true;
    Ok(Response::default())
}

fn read_statements(
    transaction: &mut Transaction,
    path: &str,
    replaced: Option<Source>,
    mut responses: Option<&mut Vec<Response>>,
    run: Runner,
) -> Result<Withdrawn> {
    let (source, linked_path) = (transaction.locate(path)?, transaction.loader.linked_path(path));
    let path = source.path().unwrap_or_default();
    if transaction.loader.open_files().iter().any(|open| open.source == source) {
        return Err(error!(file_loads_itself, path));
    }
    if transaction.loader.open_files().len() >= MAX_NESTING {
        return Err(error!(Limit: files_nested_too_deep, most = MAX_NESTING));
    }
    let bytes = transaction.loader.read(source)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count() as u32;
        let place = Place { file: Some(path.to_owned()), line, ..Place::default() };
        return Err(error!(script_not_utf8).at(place));
    }
    let mut withdrawn = withdraw(transaction, source, replaced);
    let former_rules = withdrawn.declarations.iter().filter_map(|declaration| match declaration {
        Declaration::Rule(rule) => Some(rule.clone()),
        _ => None,
    });
    let file = OpenFile {
        source,
        linked_path,
        file_rank: withdrawn.file_rank,
        exact_names: false,
        renamer: Renamer::new(transaction.knowledge().teachings.renamings(source)),
        former_rules: former_rules.collect(),
        is_shown: responses.is_some() || withdrawn.was_read,
        loaded: FxHashSet::default(),
        line: 0,
        lessons: lessons_of(transaction, source),
    };
    let outer_scenario = transaction.open_file(file, withdrawn.scenario);

    let mut parser = Parser::new(&text, Some(path));
    let mut count = 0u64;
    while let Some(parsed) = parser.next(&transaction.names()) {
        let parsed = parsed?;
        if let Some(OpenFile { renamer, line, .. }) = transaction.loader_mut().current_mut() {
            *line = parsed.line;
            if let Statement::Rename { to, .. } = parsed.statement {
                renamer.allow(to);
            }
            renamer.check().map_err(|error| parser.locate(&parsed, error))?;
        }
        let response = match parsed.statement {
            Statement::Restore(Restoring::Format(format)) => restore(transaction, source, format, &mut parser)
                .inspect(|response| withdrawn.restored = Some(response.clone())),
            _ => execute_in_file(transaction, &parsed, run),
        };
        let response = response.map_err(|error| parser.locate(&parsed, error))?;
        if let Some(responses) = responses.as_mut().filter(|_| !response.is_silent()) {
            responses.push(response);
        }
        count += 1;
        if count.is_multiple_of(1024) {
            transaction.budget().advance(1024);
            transaction.budget().check()?;
        }
    }

    let lessons = transaction.close_file(outer_scenario);
    withdrawn.lessons = if withdrawn.was_read { lessons.notes() } else { Vec::new() };
    forget_lessons(transaction, source, lessons);
    Ok(withdrawn)
}
