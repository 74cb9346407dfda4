//! `undo`: appends the inverse of an author's last transaction, unless a later one is in the way.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::transaction::Transaction;
use super::uses::Uses;
use super::{Maker, Reply};
use crate::model::{
    Change, Commit, Declaration, Direction, Error, ErrorKind, Fact, Origin, Predicate, Record, Result, Scenario,
    Source, Step, Value,
};
use crate::reduce::{Knowledge, Reasoner};
use crate::store::TreeForm;

/// What a change is to. Two commits overlap if they change the same.
#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    File(Source),
    /// A place in the order of files, which only one of them may have.
    FileRank(u32),
    Fact(Scenario, Predicate, &'a [Value]),
    Rule(Value),
    Wording(Value),
    Agenda(Value),
    Outcome(Value),
    Prefix(&'a str),
    Declaration(&'a Declaration),
    Case(Scenario, &'a Step),
    /// Any other record, as a dump would print it.
    Record(String),
}

impl Transaction {
    pub(super) fn undo(&mut self) -> Result<Reply> {
        self.check_undo_is_alone()?;
        let target = self.base.store().commit(self.last_own_commit()?)?;
        let later = self.commits_in_effect_after(target.number)?;
        let refusal = |error: Error| error.about(format!("cannot undo commit {}", describe(&target)));
        let touched = self.subjects(&target)?;
        for commit in &later {
            if let Some(subject) = self.subjects(commit)?.into_iter().find(|subject| touched.contains(subject)) {
                let (commit, subject) = (describe(commit), self.describe_subject(&subject));
                return Err(refusal(Error::new(format!("commit {commit} has changed {subject} since"))));
            }
        }
        target.changes.iter().rev().for_each(|change| self.draft.apply(change.inverse()));
        if !later.is_empty() {
            self.keep_what_others_use(&target);
            later.iter().try_for_each(|commit| self.check_independent(commit)).map_err(refusal)?;
        }
        self.verify().map_err(refusal)?;
        self.undoes = Some(target.number);
        let mut reply = Reply::saying(format!("Undid commit {}.", describe(&target)));
        reply.notes.extend(self.follow_undoing(&target));
        Ok(reply)
    }

    pub(super) fn check_undo_is_alone(&self) -> Result<()> {
        if !self.readings.is_empty() {
            return Err(Error::new("`undo` cannot stand in a file, which may be read again"));
        }
        if self.undoes.is_some() || !self.draft.changes().is_empty() {
            return Err(Error::new("`undo` must be the only statement of its transaction that changes anything"));
        }
        Ok(())
    }

    /// The session's own last commit; if it has none left, the author's, unless that is someone else's to undo.
    fn last_own_commit(&self) -> Result<u64> {
        let (store, makers) = (self.base.store(), self.client.makers.as_ref());
        let first_own = makers.and_then(|makers| makers.first_own()).unwrap_or(u64::MAX);
        let (mut undone, mut authors_last) = (FxHashSet::default(), None);
        for number in (1..=self.before.number).rev() {
            if authors_last.is_some() && number < first_own {
                break;
            }
            self.budget().check()?;
            let entry = store.entry(number)?;
            undone.extend(entry.undoes);
            if undone.contains(&number) || entry.undoes.is_some() || entry.stamp.author != self.stamp.author {
                continue;
            }
            match makers.map_or(Maker::This, |makers| makers.of(number)) {
                Maker::This => return Ok(number),
                maker => authors_last = authors_last.or(Some((number, maker))),
            }
        }
        Err(Error::new(match authors_last {
            Some((number, Maker::Another)) => {
                format!("commit {number} was made in another open session of this token; undo it there, or close that")
            }
            Some((number, _)) => return Ok(number),
            None => format!("{} has no commit left to undo; `history.` lists everyone's", self.stamp.author),
        }))
    }

    /// Newest first, and without those that cancel one another.
    fn commits_in_effect_after(&self, target: u64) -> Result<Vec<Arc<Commit>>> {
        let store = self.base.store();
        let (mut undone, mut later) = (FxHashSet::default(), Vec::new());
        for number in (target + 1..=self.before.number).rev() {
            self.budget().check()?;
            let undoes = store.entry(number)?.undoes;
            undone.extend(undoes);
            if !undone.contains(&number) && undoes.is_none_or(|earlier| earlier < target) {
                later.push(store.commit(number)?);
            }
        }
        Ok(later)
    }

    fn subjects<'a>(&self, commit: &'a Commit) -> Result<Vec<Subject<'a>>> {
        let mut subjects = Vec::new();
        for change in &commit.changes {
            match change {
                Change::Facts(_, batch) if batch.source != Source::TYPED => subjects.push(Subject::File(batch.source)),
                Change::Facts(_, batch) => {
                    subjects.extend(batch.rows().map(|(row, _)| Subject::Fact(batch.scenario, batch.predicate, row)));
                }
                Change::Declaration(_, declaration, origin) => {
                    if origin.source != Source::TYPED {
                        subjects.extend([Subject::File(origin.source), Subject::FileRank(origin.file_rank)]);
                    }
                    subjects.push(match declaration {
                        Declaration::Rule(rule) => Subject::Rule(rule.name),
                        Declaration::Task(wording) | Declaration::Solution(wording) => Subject::Wording(wording.name),
                        Declaration::Prefix { prefix, .. } => Subject::Prefix(prefix),
                        _ if origin.source == Source::TYPED => Subject::Declaration(declaration),
                        _ => continue,
                    });
                }
                Change::Record(_, Record::Rule(rule)) => subjects.push(Subject::Rule(rule.name)),
                Change::Record(_, Record::Outcome(one)) => subjects.push(Subject::Outcome(one.outcome.feature)),
                Change::Record(_, Record::Agenda(agenda)) => subjects.push(Subject::Agenda(agenda.name)),
                Change::Record(_, Record::AgendaProgress(progress)) => subjects.push(Subject::Agenda(progress.name)),
                Change::Record(_, Record::Case(case)) => subjects.push(Subject::Case(case.scenario, &case.step)),
                Change::Record(_, record) => {
                    subjects.push(Subject::Record(self.voice().printer().tree(&record.to_tree()?)))
                }
            }
        }
        Ok(subjects)
    }

    fn describe_subject(&self, subject: &Subject) -> String {
        let voice = self.voice();
        let printer = voice.printer();
        match *subject {
            Subject::File(source) => format!("what {} states", source.path().unwrap_or_default()),
            Subject::FileRank(_) => "the order of the files".to_owned(),
            Subject::Fact(_, predicate, row) => {
                format!("`{}`", printer.fact(&Fact::new(predicate.name, row.iter().copied())))
            }
            Subject::Rule(name) => format!("the rule {name}"),
            Subject::Wording(name) => format!("the wording of `{name}`"),
            Subject::Outcome(name) => format!("what was learned of `{name}`"),
            Subject::Agenda(name) => format!("the agenda {name}"),
            Subject::Prefix(prefix) => format!("the prefix `{prefix}:`"),
            Subject::Declaration(declaration) => format!("`{}`", printer.declaration(declaration)),
            Subject::Case(_, step) => format!("the verdict on {}", printer.step(step)),
            Subject::Record(_) => "what it taught".to_owned(),
        }
    }

    /// A relation or scenario is declared by the first to use it, and stays for those who came later.
    fn keep_what_others_use(&mut self, target: &Commit) {
        let relations = self.knowledge().database.relations();
        for change in &target.changes {
            let (declaration, is_used) = match change {
                Change::Declaration(Direction::Add, declaration @ Declaration::Relation(predicate), _) => {
                    (declaration, relations.iter().any(|relation| relation.1 == *predicate))
                }
                Change::Declaration(Direction::Add, declaration @ Declaration::Scenario(scenario), _) => {
                    let has_cases = self.knowledge().teachings.cases().any(|case| case.scenario == *scenario);
                    (declaration, has_cases || relations.iter().any(|relation| relation.0 == *scenario))
                }
                Change::Facts(Direction::Remove, batch) if !self.ontology().knows(batch.predicate) => {
                    (&Declaration::Relation(batch.predicate), true)
                }
                _ => continue,
            };
            if is_used {
                self.draft.declare(declaration.clone(), Origin::TYPED);
            }
        }
    }

    /// Fails if `commit` uses what is now gone or declared otherwise, or judged a step on facts that now differ.
    fn check_independent(&self, commit: &Commit) -> Result<()> {
        let depends = |how: String| Err(Error::new(format!("commit {} {how}", describe(commit))));
        let (before, now) = (&self.before.knowledge, self.knowledge());
        let uses = Uses::of(commit)?;
        if let Some(&name) = uses.names.iter().find(|&&name| defines(before, name) && !defines(now, name)) {
            return depends(format!("uses `{}`", self.voice().printer().value(name)));
        }
        let taken_back = self.draft.changes().iter().filter_map(|change| match change {
            Change::Declaration(Direction::Remove, declaration, _) => Some(declaration),
            _ => None,
        });
        let mut lost = taken_back.filter(|declaration| now.ontology().origins(declaration).is_empty());
        if let Some(name) = lost.find_map(|declaration| uses.relying_on(declaration)) {
            return depends(format!("uses `{}`", self.voice().printer().value(name)));
        }
        let earlier = Reasoner::new(before, self.budget());
        for change in &commit.changes {
            let Change::Record(Direction::Add, Record::Case(case)) = change else { continue };
            let Some(case) = now.teachings.case(case.scenario, &case.step) else { continue };
            let is_stale = |reasoner: &Reasoner| match reasoner.is_stale(case, case.scenario) {
                Err(error) if error.kind() == ErrorKind::Invalid => Ok(true),
                stale => stale,
            };
            if is_stale(self.reasoner())? && !is_stale(&earlier)? {
                return depends(format!("judged {} on its facts", self.voice().printer().step(&case.step)));
            }
        }
        Ok(())
    }
}

fn defines(knowledge: &Knowledge, name: Value) -> bool {
    knowledge.ontology().about(name).next().is_some() || knowledge.teachings.rule(name).is_some() || {
        let is_it = |declaration: &Declaration| matches!(declaration, Declaration::Rule(rule) if rule.name == name);
        knowledge.ontology().general().any(is_it)
    }
}

/// ``7 (by ann: `firm(a).`)``
fn describe(commit: &Commit) -> String {
    format!("{} (by {}: `{}`)", commit.number, commit.stamp.author, commit.summary)
}
