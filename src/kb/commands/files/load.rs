//! `load`: runs the statements of a file, in place of what it stated before.

use rustc_hash::FxHashSet;

use super::dump::restore;
use super::lessons::{execute_in_file, forget_lessons, lessons_of};
use super::withdraw::{Withdrawn, report_difference, withdraw, withdraw_all};
use crate::kb::commands::renaming::records::pass_on_renamings;
use crate::kb::names::Renamer;
use crate::kb::results::{Reply, counted};
use crate::kb::snapshot::origins::is_counted;
use crate::kb::snapshot::scenarios::check_scenario;
use crate::kb::sources::OpenFile;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Declaration, Error, ErrorKind, Place, Result, Source};
use crate::syntax::{Parser, Restoring, Statement};

/// How many files may be open at once, each loaded by the one before.
const MAX_NESTING: usize = 32;

pub fn load(transaction: &mut Transaction, path: &str, replacing: Option<&str>, run: Runner) -> Result<Reply> {
    let source = transaction.locate(path)?;
    if transaction.loader.has_loaded(source) {
        return Ok(Reply::default());
    }
    let withdrawn = read_statements(transaction, source, replacing, None, run)?;
    Ok(withdrawn.restored.clone().unwrap_or_else(|| report_difference(transaction, &withdrawn)))
}

/// Loads a file, and gives the replies that are not silent.
pub fn run_file(transaction: &mut Transaction, path: &str, run: Runner) -> Result<Vec<Reply>> {
    check_scenario(transaction)?;
    let mut replies = Vec::new();
    read_statements(transaction, transaction.locate(path)?, None, Some(&mut replies), run)?;
    Ok(replies)
}

pub fn forget_file(transaction: &mut Transaction, path: &str) -> Result<Reply> {
    let withdrawn = withdraw_all(transaction, transaction.locate(path)?);
    if !withdrawn.was_read {
        return Err(Error::new(format!("nothing was read from {path}; `files` lists what was")));
    }
    let lessons = lessons_of(transaction, withdrawn.source);
    forget_lessons(transaction, withdrawn.source, lessons);
    pass_on_renamings(transaction, withdrawn.source, None);
    let facts = withdrawn.batches.iter().filter(|batch| is_counted(batch)).map(|batch| batch.len()).sum();
    let declarations = counted(withdrawn.declarations.len(), "declaration");
    Ok(Reply::saying(format!("Took back {} and {declarations}. What the file taught stays.", counted(facts, "fact"))))
}

pub fn use_exact_names(transaction: &mut Transaction) -> Result<Reply> {
    transaction.loader_mut().current_mut().ok_or_else(|| Error::new("`names exact` belongs in a file"))?.exact_names =
        true;
    Ok(Reply::default())
}

fn read_statements(
    transaction: &mut Transaction,
    source: Source,
    replacing: Option<&str>,
    mut replies: Option<&mut Vec<Reply>>,
    run: Runner,
) -> Result<Withdrawn> {
    let path = source.path().unwrap_or_default();
    if transaction.loader.open_files().iter().any(|open| open.source == source) {
        return Err(Error::new(format!("{path} loads itself")));
    }
    if transaction.loader.open_files().len() >= MAX_NESTING {
        return Err(Error::of_kind(ErrorKind::Limit, format!("files load one another more than {MAX_NESTING} deep")));
    }
    let bytes = transaction.loader.read(source)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count() as u32;
        let place = Place { file: Some(path.to_owned()), line, ..Place::default() };
        return Err(Error::new(
            "this line is not UTF-8 text; save the file as UTF-8, or `import` it if it is a table or RDF",
        )
        .at(place));
    }
    let mut withdrawn = withdraw(transaction, source, replacing)?;
    let former_rules = withdrawn.declarations.iter().filter_map(|declaration| match declaration {
        Declaration::Rule(rule) => Some(rule.clone()),
        _ => None,
    });
    let file = OpenFile {
        source,
        file_rank: withdrawn.file_rank,
        exact_names: false,
        renamer: Renamer::new(transaction.knowledge().teachings.renamings(source)),
        former_rules: former_rules.collect(),
        is_shown: replies.is_some() || withdrawn.was_read,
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
        let reply = match parsed.statement {
            Statement::Restore(Restoring::Format(format)) => restore(transaction, source, format, &mut parser)
                .inspect(|reply| withdrawn.restored = Some(reply.clone())),
            _ => execute_in_file(transaction, &parsed, run),
        };
        let reply = reply.map_err(|error| parser.locate(&parsed, error))?;
        if let Some(replies) = replies.as_mut().filter(|_| !reply.is_silent()) {
            replies.push(reply);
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
