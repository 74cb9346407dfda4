//! `dump`, restoring a dump, and `backup`.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::Reply;
use super::reply::counted;
use super::transaction::Transaction;
use crate::engine::check_safety;
use crate::exchange::{Dump, read_dump, write_dump};
use crate::model::{
    Change, Datum, Declaration, Direction, Error, MAX_ARITY, Origin, Provenance, Record, Result, Rule, Scenario,
    Source, Term, Tree, Value, Var,
};
use crate::reduce::{Bound, Knowledge, rule_body};
use crate::store::Store;
use crate::syntax::{Parser, Restoring, Statement};

/// Starts the lesson by which a dump that was restored is known when it is read again.
const RESTORED: &str = "restored ";

impl Transaction {
    pub(super) fn dump(&mut self, path: &str) -> Result<Reply> {
        self.verify()?;
        let (target, contents) = (self.locate(path)?, contents(self.knowledge()));
        if contents.iter().any(|change| owner(change) == Some(target)) {
            let message =
                format!("statements were read from {path}, and a dump would overwrite it; choose another path");
            return Err(Error::new(message).blaming(path));
        }
        self.write_later(path, write_dump(&contents)?.as_bytes())?;
        Ok(Reply::saying(format!("Dumped {} to {path}.", inventory(&contents))))
    }

    pub(super) fn backup(&mut self, path: &str) -> Result<Reply> {
        let folder = self.files.folder(self.locate(path)?.path().unwrap_or_default())?;
        Store::check_backup_path(&folder).map_err(|error| error.blaming(path))?;
        let base = self.base.clone();
        self.outputs.push(Box::new(move || base.store().backup(&folder)));
        Ok(Reply::saying(format!("Copied the store, with its history, to {path}; `--db` opens it.")))
    }

    /// Reads a dump from the file `source`, whose `parser` has just passed `restore format N.`
    pub(super) fn restore(&mut self, source: Source, format: usize, parser: &mut Parser) -> Result<Reply> {
        self.permit(&Statement::Restore(Restoring::Format(format)))?;
        self.verify()?;
        let Dump { stated, records } = read_dump(format, parser, self.budget())?;
        for (record, line) in &records {
            check_record(record).map_err(|error| error.at_origin(Origin { source, line: *line }))?;
        }
        let records = records.into_iter().map(|(record, _)| Change::Record(Direction::Add, record));
        let dumped: Vec<Change> = stated.into_iter().chain(records).collect();
        if dumped.iter().any(|change| owner(change) == Some(source)) {
            return Err(Error::new("this dump has the path of a file that it holds; give it another"));
        }
        let text = write_dump(&dumped)?;
        let digest: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
        let lesson = format!("{RESTORED}{digest}");
        if self.keep_lesson(&lesson) {
            return Ok(Reply::saying("This dump was restored before, so nothing was changed."));
        }
        let present = contents(self.knowledge());
        if !present.is_empty() {
            if write_dump(&present)? == text {
                return Ok(Reply::saying("The store holds just what this dump does, so nothing was changed."));
            }
            return Err(Error::new("a dump is restored only into an empty store; name a new one with `--db`"));
        }
        let reply = Reply::saying(format!("Restored {}.", inventory(&dumped)));
        self.apply_dump(dumped)?;
        self.draft.apply(Change::Record(Direction::Add, Record::Lesson { source, text: lesson }));
        self.take_as_verified();
        Ok(reply)
    }

    /// Checks what a statement would, but derives nothing anew: bounds and cases are as they were.
    fn apply_dump(&mut self, dumped: Vec<Change>) -> Result<()> {
        dumped.iter().for_each(|change| self.draft.apply(change.clone()));
        let mut records = 0;
        for change in &dumped {
            match change {
                Change::Facts(_, batch) => {
                    if !self.ontology().knows(batch.predicate) {
                        self.check_arity(batch.predicate)?;
                        self.draft.declare(Declaration::Relation(batch.predicate), Origin::TYPED);
                    }
                    if batch.scenario != Scenario::SHARED && !self.scenarios().contains(&batch.scenario) {
                        self.draft.declare(Declaration::Scenario(batch.scenario), Origin::TYPED);
                    }
                }
                Change::Declaration(_, Declaration::Clause(clause), _) => {
                    check_safety(&Vec::from_iter(clause.head.vars()), &clause.body, &[])?;
                }
                Change::Declaration(_, Declaration::Rule(rule), _) => check_rule(rule)?,
                Change::Declaration(..) => {}
                Change::Record(..) => records += 1,
            }
        }
        let knowledge = self.knowledge();
        if knowledge.teachings.records().filter(|record| !is_mark(record)).count() != records {
            return Err(Error::new("this dump has two records for the same rule, case or other thing"));
        }
        let mut names = BTreeSet::new();
        if let Some(rule) = knowledge.rules().into_iter().find(|rule| !names.insert(rule.name)) {
            return Err(Error::new(format!("this dump has two rules named {}", rule.name)));
        }
        self.check_cases()?;
        self.count_names();
        self.check_integrity(&dumped)
    }

    fn check_cases(&self) -> Result<()> {
        for case in self.knowledge().teachings.cases() {
            let mut rules = BTreeSet::new();
            for observation in &case.observations {
                let Some(rule) = self.knowledge().teachings.rule(observation.rule) else { continue };
                let mut excepts = observation.sightings.iter().flat_map(|sighting| &sighting.excepts);
                if !rules.insert(rule.name) || excepts.any(|except| except.condition as usize >= rule.except_when.len())
                {
                    let step = self.voice().printer().step(&case.step);
                    return Err(Error::new(format!("the case {step} does not fit its rule {}", rule.name)));
                }
            }
        }
        Ok(())
    }
}

/// What a dump holds.
pub(super) fn contents(knowledge: &Knowledge) -> Vec<Change> {
    let mut changes = knowledge.as_changes();
    changes.retain(|change| !matches!(change, Change::Record(_, record) if is_mark(record)));
    changes
}

fn is_mark(record: &Record) -> bool {
    matches!(record, Record::Lesson { text, .. } if text.starts_with(RESTORED))
}

fn owner(change: &Change) -> Option<Source> {
    match change {
        Change::Facts(_, batch) => Some(batch.source),
        Change::Declaration(.., origin) => Some(origin.source),
        Change::Record(_, Record::Lesson { source, .. }) => Some(*source),
        Change::Record(..) => None,
    }
}

fn inventory(changes: &[Change]) -> String {
    let count = |weigh: fn(&Change) -> usize, noun| counted(changes.iter().map(weigh).sum(), noun);
    let facts = count(|change| if let Change::Facts(_, batch) = change { batch.len() } else { 0 }, "fact");
    let declarations = count(|change| matches!(change, Change::Declaration(..)).into(), "declaration");
    let rules = count(|change| matches!(change, Change::Record(_, Record::Rule(_))).into(), "learned rule");
    let cases = count(|change| matches!(change, Change::Record(_, Record::Case(_))).into(), "case");
    format!("{facts}, {declarations}, {rules} and {cases}")
}

/// What the grammar and learning guarantee of a record, and an edited dump may not.
fn check_record(record: &Record) -> Result<()> {
    check_atoms(&Tree::of(record)?)?;
    match record {
        Record::Rule(rule) if rule.is_written() => Err(Error::new("a written rule is a statement, not a record")),
        Record::Rule(rule) => check_rule(rule),
        Record::Case(case) if case.step.then.is_empty() => Err(Error::new("this case's step leads to nothing")),
        _ => Ok(()),
    }
}

fn check_atoms(tree: &Tree) -> Result<()> {
    match tree {
        Tree::Atom(atom) if !(1..=MAX_ARITY).contains(&atom.terms.len()) => {
            Err(Error::new(format!("`{}` must have 1 to {MAX_ARITY} arguments", atom.name)))
        }
        Tree::List(items) => items.iter().try_for_each(check_atoms),
        Tree::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).try_for_each(check_atoms),
        _ => Ok(()),
    }
}

fn check_rule(rule: &Rule) -> Result<()> {
    let is_explained = match rule.provenance {
        Provenance::Taught { explained } => explained as usize <= rule.main.relations.len(),
        _ => true,
    };
    if rule.name == Value::UNKNOWN || !matches!(rule.name.datum(), Datum::Name(_) | Datum::Iri(_)) {
        return Err(Error::new("a rule in a dump needs a name"));
    }
    if rule.step.then.is_empty() || !is_explained {
        return Err(Error::new(format!("the rule {} lacks a result, or a relation of its explanation", rule.name)));
    }
    let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
    let needed: Vec<Var> = rule.step.vars().chain(worded.filter_map(Term::var)).collect();
    let given: Vec<Var> = rule.step.task.vars().collect();
    let mut bodies = [Bound::Lower, Bound::Upper].into_iter().filter_map(|bound| rule_body(rule, bound));
    let safety = bodies.try_for_each(|body| check_safety(&needed, &body, &given));
    safety.map_err(|error| error.about(format!("in the rule {}", rule.name)))
}
