//! Takes back what a file stated, and reports how its new contents differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lessons::pass_on_lessons;
use super::remembered::forget_options;
use crate::kb::commands::renaming::records::pass_on_renamings;
use crate::kb::results::{LoadedRow, Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{is_counted, report_namesakes, was_read};
use crate::kb::transaction::Transaction;
use crate::model::{Change, Declaration, Direction, FactBatch, Message, Predicate, Record, Scenario, Source, message};

/// What a file stated until [`withdraw`] took it back.
pub struct Withdrawn {
    pub source: Source,
    /// The scenario to read the file into: the same as the first time, so that its facts never move unasked.
    pub scenario: Scenario,
    /// Its place in the order of files, which it keeps when it is read again or replaced.
    pub file_rank: u32,
    pub was_read: bool,
    /// The response of restoring the file, if it is a dump.
    pub restored: Option<Response>,
    /// Notes on the teaching statements that have come or gone.
    pub lessons: Vec<Message>,
    pub batches: Vec<Arc<FactBatch>>,
    pub declarations: BTreeSet<Declaration>,
}

/// Takes back all that `source`, and the file that it has `replaced`, have stated. The caller
/// then states the new contents in [`Withdrawn::scenario`], and calls
/// [`report_difference`]. What comes back unchanged nets out at the commit.
pub fn withdraw(transaction: &mut Transaction, source: Source, replaced: Option<Source>) -> Withdrawn {
    let inherited_rank = replaced.and_then(|other| transaction.ontology().file_rank(other));
    let mut withdrawn = withdraw_all(transaction, source);
    withdrawn.file_rank = inherited_rank.unwrap_or(withdrawn.file_rank);
    if let Some(other) = replaced.map(|other| withdraw_all(transaction, other)) {
        withdrawn.scenario = other.scenario;
        pass_on_lessons(transaction, other.source, source);
        pass_on_renamings(transaction, other.source, Some(source));
        withdrawn.was_read = true;
        withdrawn.batches.extend(other.batches);
        withdrawn.declarations.extend(other.declarations);
    }
    if withdrawn.scenario != Scenario::SHARED {
        transaction.apply(Change::Record(Direction::Add, Record::Home { source, scenario: withdrawn.scenario }));
    }
    withdrawn
}

/// Reports how the file's facts and declarations differ from those it had. A change of line number is ignored.
pub fn report_difference(view: &TransactionView, old: &Withdrawn) -> Response {
    let declarations: BTreeSet<Declaration> =
        view.ontology().stated_by(old.source).map(|(one, _)| one.clone()).collect();
    let mut kept = old.declarations.intersection(&declarations).count();
    let mut former = FxHashMap::<_, FxHashSet<_>>::default();
    for batch in old.batches.iter().filter(|batch| is_counted(batch)) {
        former.entry((batch.scenario, batch.predicate)).or_default().extend(batch.rows().map(|(row, _)| row));
    }
    let (mut facts, mut has_home_facts) = (0, false);
    for (scenario, predicate, rows) in view.knowledge().database.stated_by(old.source) {
        let former = former.get(&(scenario, predicate));
        for row in rows.filter(|_| predicate != Predicate::SPELLING) {
            facts += 1;
            kept += usize::from(former.is_some_and(|former| former.contains(row)));
            has_home_facts |= scenario == old.scenario;
        }
    }
    let added = facts + declarations.len() - kept;
    let removed = former.values().map(FxHashSet::len).sum::<usize>() + old.declarations.len() - kept;

    let path = old.source.path().unwrap_or_default();
    let (file, declarations) = (old.source.file_name().unwrap_or_default(), declarations.len());
    let row = LoadedRow { file: path, facts, declarations, added, removed };
    let mut response = Response::of(Output::Loaded(vec![row])).noting(match (old.was_read, added + removed) {
        (_, 0) if has_reordered_clauses(view, old.source) => message!(file_reordered, file),
        (false, _) if added == 0 => message!(empty_file_read, file),
        (false, _) => message!(file_read, file, facts, declarations),
        (true, 0) if !old.lessons.is_empty() => message!(file_lessons_differ, file),
        (true, 0) => message!(file_unchanged, file),
        (true, _) => message!(file_changed, file, added, removed),
    });
    response.notes.extend_from_slice(&old.lessons);
    if old.scenario != view.scenario() && has_home_facts {
        response.notes.push(message!(file_stays_in_scenario, scenario = old.scenario));
    }
    response.notes.extend(report_namesakes(view, old.source));
    response
}

fn has_reordered_clauses(view: &TransactionView, source: Source) -> bool {
    let (then, now) = (view.before.knowledge.ontology(), view.ontology());
    let heads = now.stated_by(source).filter_map(|(declaration, _)| match declaration {
        Declaration::Clause(clause) => Some(clause.head.name),
        _ => None,
    });
    BTreeSet::from_iter(heads).into_iter().filter(|&head| view.knowledge().is_outcome(head)).any(|head| {
        let [then, now] = [then, now].map(|ontology| ontology.clauses_for(head).into_iter().map(|found| found.1));
        then.ne(now)
    })
}

/// The file's place in the order of files. A new file comes last, even after the files that are loading it.
fn rank_of_file(view: &TransactionView, source: Source) -> u32 {
    view.ontology().file_rank(source).unwrap_or_else(|| {
        let loading = view.loader.open_files().iter().map(|open| open.file_rank);
        loading.fold(view.ontology().last_file_rank(), u32::max).saturating_add(1)
    })
}

pub fn withdraw_all(transaction: &mut Transaction, source: Source) -> Withdrawn {
    let file_rank = rank_of_file(transaction, source);
    let batches: Vec<_> = transaction.knowledge().database.batches(Some(source)).into_iter().map(Arc::new).collect();
    let stated: Vec<_> =
        transaction.ontology().stated_by(source).map(|(declaration, origin)| (declaration.clone(), origin)).collect();
    let home = transaction.knowledge().teachings.home_of(source);
    let was_read = was_read(transaction, source);
    let addresses = transaction.knowledge().teachings.addresses().filter(|address| address.0 == source);
    for (source, path) in Vec::from_iter(addresses.cloned()) {
        transaction.apply(Change::Record(Direction::Remove, Record::Address { source, path }));
    }
    for batch in &batches {
        transaction.apply(Change::Facts(Direction::Remove, batch.clone()));
    }
    for (declaration, origin) in &stated {
        transaction.apply(Change::Declaration(Direction::Remove, declaration.clone(), *origin));
    }
    forget_options(transaction, source);
    if let Some(scenario) = home {
        transaction.apply(Change::Record(Direction::Remove, Record::Home { source, scenario }));
    }
    let scenario = if was_read { home.unwrap_or(Scenario::SHARED) } else { transaction.scenario() };
    Withdrawn {
        source,
        scenario,
        file_rank,
        was_read,
        restored: None,
        lessons: Vec::new(),
        batches,
        declarations: stated.into_iter().map(|(declaration, _)| declaration).collect(),
    }
}
