//! `undo` and `redo`: append the inverse of one of an author's commits, unless a later one is in the way.
//!
//! A redo is the undo of an undo.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::commit_uses::CommitUses;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::scenario_exists;
use crate::kb::snapshot::session_state::CommitOwner;
use crate::kb::transaction::Transaction;
use crate::model::{
    Change, Commit, Declaration, Direction, Error, ErrorKind, Fact, Message, Origin, Predicate, Record, Result,
    Scenario, Source, Step, Tree, Value, error, message,
};
use crate::reduce::{Knowledge, Reasoner};
use crate::store::{Entry, TreeForm};

/// The thing that a change affects. Two commits overlap if they have one in common.
#[derive(PartialEq, Eq, Hash)]
enum ChangeTarget<'a> {
    File(Source),
    /// A place in the order of files, which only one of them may have.
    FileRank(u32),
    Fact(Scenario, Predicate, &'a [Value]),
    Rule(Value),
    TaskWording(Value),
    Agenda(Value),
    Outcome(Value),
    Prefix(&'a str),
    Declaration(&'a Declaration),
    Case(Scenario, &'a Step),
    /// Any other record.
    Record(Tree),
}

/// Tells which commits have been taken back, when it is shown them from the newest down.
#[derive(Default)]
pub struct Undone(FxHashSet<u64>);

impl Undone {
    pub fn includes(&mut self, entry: &Entry) -> bool {
        let is_undone = self.0.contains(&entry.number);
        self.0.extend(entry.undoes.filter(|_| !is_undone));
        is_undone
    }
}

pub fn undo(transaction: &mut Transaction, commit: Option<u64>) -> Result<Response> {
    check_undo_is_alone(transaction)?;
    let number = commit.map_or_else(|| last_own_commit(transaction), |number| named_commit(transaction, number))?;
    take_back(transaction, number)
}

pub fn redo(transaction: &mut Transaction) -> Result<Response> {
    check_undo_is_alone(transaction)?;
    take_back(transaction, last_own_undo(transaction)?)
}

/// The commit that `number` undoes or redoes, or else itself; and whether it has that commit's own effect.
pub fn original_of(view: &TransactionView, mut number: u64) -> Result<(Arc<Commit>, bool)> {
    let mut is_forward = true;
    while let Some(earlier) = view.history.entry(number)?.undoes {
        (number, is_forward) = (earlier, !is_forward);
    }
    Ok((view.history.commit(number)?, is_forward))
}

fn take_back(transaction: &mut Transaction, number: u64) -> Result<Response> {
    let target = transaction.history.commit(number)?;
    let later = commits_in_effect_after(transaction, target.number)?;
    let refusal = |error: Error| error.about(message!(in_undo, commit = describe(&target)));
    check_reversible(&target).map_err(refusal)?;
    let touched = targets_of(&target)?;
    for commit in &later {
        if let Some(subject) = targets_of(commit)?.into_iter().find(|subject| touched.contains(subject)) {
            return Err(refusal(error!(
                undo_overtaken,
                commit = describe(commit),
                subject = describe_target(&subject)
            )));
        }
    }
    target.changes.iter().rev().for_each(|change| transaction.apply(change.inverse()));
    if !later.is_empty() {
        keep_what_others_use(transaction, &target);
        later.iter().try_for_each(|commit| check_independent(transaction, commit)).map_err(refusal)?;
    }
    transaction.verified_snapshot().map_err(refusal)?;
    transaction.set_undoes(target.number);
    let note = match original_of(transaction, number)? {
        (original, true) => message!(undone, commit = describe(&original)),
        (original, false) => message!(redone, commit = describe(&original), undo = number),
    };
    let mut response = Response::saying(note);
    response.notes.extend(leave_undone_scenario(transaction, &target));
    Ok(response)
}

pub fn check_undo_is_alone(view: &TransactionView) -> Result<()> {
    if view.is_in_file() {
        return Err(error!(undo_in_file));
    }
    if view.undoes.is_some() || !view.draft.changes().is_empty() {
        return Err(error!(undo_not_alone));
    }
    Ok(())
}

fn check_reversible(commit: &Commit) -> Result<()> {
    let versions = |wanted: Direction| {
        commit.changes.iter().filter_map(move |change| match change {
            Change::Record(direction, Record::Version(version)) if *direction == wanted => Some(version),
            _ => None,
        })
    };
    // `rename` replaces versions, and makes none.
    let is_publication = versions(Direction::Add).count() > versions(Direction::Remove).count();
    match versions(Direction::Add).next().filter(|_| is_publication) {
        Some(version) => Err(error!(undo_of_publication, outcome = version.outcome, number = version.number)),
        None if commit.is_erasure() => Err(error!(undo_of_erasure)),
        None => Ok(()),
    }
}

/// The commit to undo: the session's last one, or else the author's last one, unless another live session made that.
fn last_own_commit(view: &TransactionView) -> Result<u64> {
    let (store, ownership) = (&view.history, view.permissions.ownership.as_ref());
    let first_own = ownership.and_then(|ownership| ownership.first_own()).unwrap_or(u64::MAX);
    let (mut undone, mut authors_last) = (Undone::default(), None);
    for number in (1..=view.before.number).rev() {
        if authors_last.is_some() && number < first_own {
            break;
        }
        view.budget().check()?;
        let entry = store.entry(number)?;
        if undone.includes(&entry) || entry.undoes.is_some() || entry.stamp.author != view.stamp.author {
            continue;
        }
        match ownership.map_or(CommitOwner::This, |ownership| ownership.of(number)) {
            CommitOwner::This => return Ok(number),
            owner => authors_last = authors_last.or(Some((number, owner))),
        }
    }
    match authors_last {
        Some((commit, CommitOwner::Another)) => Err(error!(undo_of_other_session, commit)),
        Some((commit, _)) => Ok(commit),
        None => Err(error!(nothing_to_undo, who = &view.stamp.author)),
    }
}

fn owner_of(view: &TransactionView, number: u64) -> CommitOwner {
    view.permissions.ownership.as_ref().map_or(CommitOwner::This, |ownership| ownership.of(number))
}

/// Checks that the author may undo the commit that they name. A redo stands for the commit that it brought back.
fn named_commit(view: &TransactionView, commit: u64) -> Result<u64> {
    let (last, mut undone) = (view.before.number, Undone::default());
    if !(1..=last).contains(&commit) {
        return Err(error!(commit_unknown, commit, last).blaming(commit));
    }
    for number in (commit + 1..=last).rev() {
        view.budget().check()?;
        undone.includes(&view.history.entry(number)?);
    }
    let (entry, (original, is_forward)) = (view.history.entry(commit)?, original_of(view, commit)?);
    match () {
        () if entry.stamp.author != view.stamp.author => {
            Err(error!(undo_of_other_author, commit, who = entry.stamp.author))
        }
        () if is_forward && original.number != commit => named_commit(view, original.number),
        () if undone.includes(&entry) => Err(error!(undone_already, commit)),
        () if owner_of(view, commit) == CommitOwner::Another => Err(error!(undo_of_other_session, commit)),
        () => Ok(commit),
    }
}

/// The last undo that still holds, unless the author has made another change since.
fn last_own_undo(view: &TransactionView) -> Result<u64> {
    let mut undone = Undone::default();
    for number in (1..=view.before.number).rev() {
        view.budget().check()?;
        let entry = view.history.entry(number)?;
        let is_undone = undone.includes(&entry);
        if entry.stamp.author != view.stamp.author || owner_of(view, number) == CommitOwner::Another {
            continue;
        }
        match entry.undoes {
            None => break,
            Some(target) if !is_undone && view.history.entry(target)?.undoes.is_none() => return Ok(number),
            Some(_) => {}
        }
    }
    Err(error!(nothing_to_redo))
}

/// The commits after `target`, newest first, without undone commits and the undos that cancel them.
fn commits_in_effect_after(view: &TransactionView, target: u64) -> Result<Vec<Arc<Commit>>> {
    let store = &view.history;
    let (mut undone, mut later) = (Undone::default(), Vec::new());
    for number in (target + 1..=view.before.number).rev() {
        view.budget().check()?;
        let entry = store.entry(number)?;
        if !undone.includes(&entry) && entry.undoes.is_none_or(|earlier| earlier < target) {
            later.push(store.commit(number)?);
        }
    }
    Ok(later)
}

fn targets_of(commit: &Commit) -> Result<Vec<ChangeTarget<'_>>> {
    let mut subjects = Vec::new();
    for change in &commit.changes {
        match change {
            Change::Facts(_, batch) if batch.source != Source::TYPED => subjects.push(ChangeTarget::File(batch.source)),
            Change::Facts(_, batch) => {
                subjects.extend(batch.rows().map(|(row, _)| ChangeTarget::Fact(batch.scenario, batch.predicate, row)));
            }
            Change::Declaration(_, declaration, origin) => {
                if origin.source != Source::TYPED {
                    subjects.extend([ChangeTarget::File(origin.source), ChangeTarget::FileRank(origin.file_rank)]);
                }
                subjects.push(match declaration {
                    Declaration::Rule(rule) => ChangeTarget::Rule(rule.name),
                    Declaration::Task(wording) | Declaration::Solution(wording) => {
                        ChangeTarget::TaskWording(wording.name)
                    }
                    Declaration::Prefix { prefix, .. } => ChangeTarget::Prefix(prefix),
                    _ if origin.source == Source::TYPED => ChangeTarget::Declaration(declaration),
                    _ => continue,
                });
            }
            Change::Record(_, Record::Rule(rule)) => subjects.push(ChangeTarget::Rule(rule.name)),
            Change::Record(_, Record::Outcome(one)) => subjects.push(ChangeTarget::Outcome(one.outcome.feature)),
            Change::Record(_, Record::Agenda(agenda)) => subjects.push(ChangeTarget::Agenda(agenda.name)),
            Change::Record(_, Record::AgendaProgress(progress)) => subjects.push(ChangeTarget::Agenda(progress.name)),
            Change::Record(_, Record::Case(case)) => subjects.push(ChangeTarget::Case(case.scenario, &case.step)),
            Change::Record(_, Record::Address { source, .. }) => subjects.push(ChangeTarget::File(*source)),
            Change::Record(_, record) => subjects.push(ChangeTarget::Record(record.to_tree()?)),
        }
    }
    Ok(subjects)
}

fn describe_target(subject: &ChangeTarget) -> Message {
    match *subject {
        ChangeTarget::File(source) => message!(changed_file, path = source.path()),
        ChangeTarget::FileRank(_) => message!(changed_file_order),
        ChangeTarget::Fact(_, predicate, row) => {
            message!(as_typed, text = Fact::new(predicate.name, row.iter().copied()))
        }
        ChangeTarget::Rule(rule) => message!(changed_rule, rule),
        ChangeTarget::TaskWording(name) => message!(changed_wording, name),
        ChangeTarget::Outcome(outcome) => message!(changed_outcome, outcome),
        ChangeTarget::Agenda(agenda) => message!(changed_agenda, agenda),
        ChangeTarget::Prefix(prefix) => message!(changed_prefix, prefix),
        ChangeTarget::Declaration(declaration) => message!(as_typed, text = declaration.clone()),
        ChangeTarget::Case(_, step) => message!(changed_verdict, step),
        ChangeTarget::Record(_) => message!(changed_record),
    }
}

/// Declares again any relation or scenario that the undone commit declared implicitly and that later commits use.
fn keep_what_others_use(transaction: &mut Transaction, target: &Commit) {
    let relations = transaction.knowledge().database.relations();
    for change in &target.changes {
        let (declaration, is_used) = match change {
            Change::Declaration(Direction::Add, declaration @ Declaration::Relation(predicate), _) => {
                (declaration, relations.iter().any(|relation| relation.1 == *predicate))
            }
            Change::Declaration(Direction::Add, declaration @ Declaration::Scenario(scenario), _) => {
                let has_cases = transaction.knowledge().teachings.cases.scenarios().any(|other| other == *scenario);
                let has_own = transaction.ontology().declarations().any(|(one, _)| one.scenario() == Some(*scenario));
                (declaration, has_cases || has_own || relations.iter().any(|relation| relation.0 == *scenario))
            }
            Change::Facts(Direction::Remove, batch) if !transaction.ontology().knows(batch.predicate) => {
                (&Declaration::Relation(batch.predicate), true)
            }
            _ => continue,
        };
        if is_used {
            transaction.declare(declaration.clone(), Origin::TYPED);
        }
    }
}

/// Fails if the undo breaks the later `commit`: it uses a name that is now gone or declared differently, or it judged a
/// step on facts that have now changed.
fn check_independent(view: &TransactionView, commit: &Commit) -> Result<()> {
    let (before, now) = (&view.before.knowledge, view.knowledge());
    let uses = CommitUses::of(commit)?;
    if let Some(&name) = uses.names.iter().find(|&&name| defines(before, name) && !defines(now, name)) {
        return Err(error!(undo_removes_used_name, commit = describe(commit), name));
    }
    let taken_back = view.draft.changes().iter().filter_map(|change| match change {
        Change::Declaration(Direction::Remove, declaration, _) => Some(declaration),
        _ => None,
    });
    let mut lost = taken_back.filter(|declaration| now.ontology().origins(declaration).is_empty());
    if let Some(name) = lost.find_map(|declaration| uses.relying_on(declaration)) {
        return Err(error!(undo_removes_used_name, commit = describe(commit), name));
    }
    let earlier = Reasoner::new(before, view.budget());
    for change in &commit.changes {
        let Change::Record(Direction::Add, Record::Case(case)) = change else { continue };
        let Some(case) = now.teachings.cases.get(case.scenario, &case.step) else { continue };
        let is_stale = |reasoner: &Reasoner| match reasoner.is_stale(case, case.scenario) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(true),
            stale => stale,
        };
        if is_stale(view.reasoner())? && !is_stale(&earlier)? {
            return Err(error!(undo_changes_judged_facts, commit = describe(commit), step = &case.step));
        }
    }
    Ok(())
}

fn defines(knowledge: &Knowledge, name: Value) -> bool {
    knowledge.ontology().about(name).next().is_some() || knowledge.teachings.rule(name).is_some() || {
        let is_it = |declaration: &Declaration| matches!(declaration, Declaration::Rule(rule) if rule.name == name);
        knowledge.ontology().general().any(is_it)
    }
}

/// ``7 (by ann: `firm(a).`)``
pub fn describe(commit: &Commit) -> Message {
    message!(commit_described, number = commit.number, who = &commit.stamp.author, what = &commit.summary)
}

/// If the undone commit created or renamed the session's scenario, moves the session out of it and returns a note.
fn leave_undone_scenario(transaction: &mut Transaction, undone: &Commit) -> Option<Message> {
    let own = transaction.scenario();
    if scenario_exists(transaction.ontology(), own) || !scenario_exists(transaction.before.knowledge.ontology(), own) {
        return None;
    }
    let former = undone.changes.iter().filter_map(|change| match change {
        Change::Declaration(Direction::Remove, Declaration::Scenario(scenario), _) => Some(*scenario),
        _ => None,
    });
    match Vec::from_iter(BTreeSet::from_iter(former))[..] {
        [] => {
            transaction.session_mut().scenario = Scenario::SHARED;
            Some(message!(scenario_left, scenario = own))
        }
        [former] => {
            transaction.session_mut().scenario = former;
            Some(message!(scenario_reentered, scenario = former))
        }
        _ => Some(message!(scenario_gone, scenario = own)),
    }
}
