//! Files own what they state: reading one again replaces that, and reports the difference.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lessons::Lessons;
use super::renamer::Renamer;
use super::reply::counted;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::model::{
    Change, Declaration, Direction, Error, ErrorKind, FactBatch, Place, Predicate, Record, Result, Rule, Scenario,
    Source, Table,
};
use crate::syntax::{Parser, Restoring, Statement};

/// How many files may be open at once, each loaded by the one before.
const MAX_NESTING: usize = 32;

/// A file that is being loaded.
#[derive(Clone)]
pub(crate) struct Reading {
    pub source: Source,
    pub file_rank: u32,
    pub exact_names: bool,
    pub renamer: Renamer,
    /// The written rules that it had when it was last read.
    pub former_rules: Vec<Arc<Rule>>,
    /// Whether anyone will see the replies to its statements.
    pub is_shown: bool,
    /// The files that it and its own have loaded, which need no second reading.
    loaded: FxHashSet<Source>,
    pub lessons: Lessons,
}

/// What a file stated until [`Transaction::withdraw`] took it back.
pub(crate) struct Withdrawn {
    pub source: Source,
    /// Where the file is to be read: where it was the first time, so that it never moves unasked.
    pub scenario: Scenario,
    /// Its place in the order of files, which it keeps when it is read again or replaced.
    pub file_rank: u32,
    was_read: bool,
    /// What came of it, if the file is a dump.
    restored: Option<Reply>,
    /// Notes on the teaching statements that have come or gone.
    lessons: Vec<String>,
    pub batches: Vec<Arc<FactBatch>>,
    pub declarations: BTreeSet<Declaration>,
}

impl Transaction {
    pub(super) fn load(&mut self, path: &str, replacing: Option<&str>) -> Result<Reply> {
        let source = self.locate(path)?;
        if self.readings.first().is_some_and(|outermost| outermost.loaded.contains(&source)) {
            return Ok(Reply::default());
        }
        let withdrawn = self.read_statements(source, replacing, None)?;
        Ok(withdrawn.restored.clone().unwrap_or_else(|| self.report_difference(&withdrawn)))
    }

    /// The replies that are not silent.
    pub fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        self.check_scenario()?;
        let mut replies = Vec::new();
        self.read_statements(self.locate(path)?, None, Some(&mut replies))?;
        Ok(replies)
    }

    pub(super) fn forget_file(&mut self, path: &str) -> Result<Reply> {
        let withdrawn = self.withdraw_all(self.locate(path)?);
        if !withdrawn.was_read {
            return Err(Error::new(format!("nothing was read from {path}; `files` lists what was")));
        }
        self.forget_lessons(withdrawn.source, self.lessons_of(withdrawn.source));
        self.pass_on_renamings(withdrawn.source, None);
        let facts = withdrawn.batches.iter().filter(|batch| is_counted(batch)).map(|batch| batch.len()).sum();
        let declarations = counted(withdrawn.declarations.len(), "declaration");
        Ok(Reply::saying(format!(
            "Took back {} and {declarations}. What the file taught stays.",
            counted(facts, "fact")
        )))
    }

    pub(super) fn use_exact_names(&mut self) -> Result<Reply> {
        self.readings.last_mut().ok_or_else(|| Error::new("`names exact` belongs in a file"))?.exact_names = true;
        Ok(Reply::default())
    }

    /// The file that `path` names, from the file that says so.
    pub fn locate(&self, path: &str) -> Result<Source> {
        let beside = self.readings.last().and_then(|reading| reading.source.path());
        Ok(Source::file(&self.files.locate(path, beside).map_err(|error| error.blaming(path))?))
    }

    pub fn read_bytes(&self, source: Source) -> Result<Vec<u8>> {
        self.files.read(source.path().unwrap_or_default())
    }

    /// Takes back all that `source`, and the file that it is `replacing`, have stated. The caller
    /// then states the new contents in [`Withdrawn::scenario`], and calls
    /// [`Transaction::report_difference`]. What comes back unchanged nets out at the commit.
    pub fn withdraw(&mut self, source: Source, replacing: Option<&str>) -> Result<Withdrawn> {
        let replaced = replacing.map(|path| self.locate(path)).transpose()?.filter(|&other| other != source);
        let inherited_rank = replaced.and_then(|other| self.ontology().file_rank(other));
        let mut withdrawn = self.withdraw_all(source);
        withdrawn.file_rank = inherited_rank.unwrap_or(withdrawn.file_rank);
        if let Some(other) = replaced.map(|other| self.withdraw_all(other)) {
            if other.was_read {
                withdrawn.scenario = other.scenario;
            } else if !withdrawn.was_read {
                let path = replacing.unwrap_or_default();
                return Err(Error::new(format!(
                    "nothing was read from {path}, so it cannot be replaced; `files` lists what was"
                ))
                .blaming(path));
            }
            self.pass_on_renamings(other.source, Some(source));
            withdrawn.was_read = true;
            withdrawn.batches.extend(other.batches);
            withdrawn.declarations.extend(other.declarations);
        }
        if withdrawn.scenario != Scenario::SHARED {
            self.draft.apply(Change::Record(Direction::Add, Record::Home { source, scenario: withdrawn.scenario }));
        }
        self.count_names();
        Ok(withdrawn)
    }

    /// One row: `file`, how many `facts` and `declarations` it states, and how many of either were
    /// `added` and `removed`. Moving to another line is no difference.
    pub fn report_difference(&mut self, old: &Withdrawn) -> Reply {
        self.flush();
        let mut batches = self.knowledge().database.batches(Some(old.source));
        batches.retain(is_counted);
        let declarations: BTreeSet<Declaration> =
            self.ontology().stated_by(old.source).map(|(one, _)| one.clone()).collect();
        let facts: usize = batches.iter().map(FactBatch::len).sum();
        let mut kept = old.declarations.intersection(&declarations).count();
        let mut former = FxHashMap::<_, FxHashSet<_>>::default();
        for batch in old.batches.iter().filter(|batch| is_counted(batch)) {
            former.entry((batch.scenario, batch.predicate)).or_default().extend(batch.rows().map(|(row, _)| row));
        }
        for batch in &batches {
            let former = former.get(&(batch.scenario, batch.predicate));
            kept += former.map_or(0, |former| batch.rows().filter(|(row, _)| former.contains(row)).count());
        }
        let added = facts + declarations.len() - kept;
        let removed = former.values().map(FxHashSet::len).sum::<usize>() + old.declarations.len() - kept;

        let path = old.source.path().unwrap_or_default();
        let name = old.source.file_name().unwrap_or_default();
        let mut table = Table::new(&["file", "facts", "declarations", "added", "removed"]);
        table.push([path.into(), facts.into(), declarations.len().into(), added.into(), removed.into()]);
        let mut reply = Reply::of(table, Layout::Notes).noting(match (old.was_read, added + removed) {
            (false, _) if added == 0 => format!("Read {name}."),
            (false, _) => {
                format!("Read {name}: {} and {}.", counted(facts, "fact"), counted(declarations.len(), "declaration"))
            }
            (true, 0) if !old.lessons.is_empty() => format!("Read {name} again: only what it teaches differs."),
            (true, 0) => format!("Read {name} again: it states the same as before."),
            (true, _) => format!("Read {name}: {added} added and {removed} removed, of facts and declarations."),
        });
        if added + removed == 0 && self.has_reordered_clauses(old.source) {
            reply.notes[0] = format!("Read {name} again: its clauses are in another order, and the first decides.");
        }
        reply.notes.extend_from_slice(&old.lessons);
        if old.scenario != self.scenario() && batches.iter().any(|batch| batch.scenario == old.scenario) {
            reply.notes.push(format!(
                "It stays in the scenario {}, where it was first read; to move it, `forget` the file first.",
                old.scenario.0
            ));
        }
        reply.notes.extend(self.report_namesakes(old.source));
        reply
    }

    fn has_reordered_clauses(&self, source: Source) -> bool {
        let (then, now) = (self.before.knowledge.ontology(), self.ontology());
        let heads = now.stated_by(source).filter_map(|(declaration, _)| match declaration {
            Declaration::Clause(clause) => Some(clause.head.name),
            _ => None,
        });
        BTreeSet::from_iter(heads).into_iter().filter(|&head| self.knowledge().is_outcome(head)).any(|head| {
            let [then, now] = [then, now].map(|ontology| ontology.clauses_for(head).into_iter().map(|found| found.1));
            then.ne(now)
        })
    }

    /// A file that is new comes last, also after those that are loading it.
    fn file_rank(&self, source: Source) -> u32 {
        self.ontology().file_rank(source).unwrap_or_else(|| {
            let loading = self.readings.iter().map(|reading| reading.file_rank);
            loading.fold(self.ontology().last_file_rank(), u32::max).saturating_add(1)
        })
    }

    fn withdraw_all(&mut self, source: Source) -> Withdrawn {
        self.flush();
        let file_rank = self.file_rank(source);
        let batches: Vec<_> = self.knowledge().database.batches(Some(source)).into_iter().map(Arc::new).collect();
        let stated: Vec<_> =
            self.ontology().stated_by(source).map(|(declaration, origin)| (declaration.clone(), origin)).collect();
        let home = self.knowledge().teachings.home_of(source);
        let was_read =
            !batches.is_empty() || !stated.is_empty() || self.knowledge().teachings.lessons_of(source).next().is_some();
        for batch in &batches {
            self.draft.apply(Change::Facts(Direction::Remove, batch.clone()));
        }
        for (declaration, origin) in &stated {
            self.draft.apply(Change::Declaration(Direction::Remove, declaration.clone(), *origin));
        }
        if let Some(scenario) = home {
            self.draft.apply(Change::Record(Direction::Remove, Record::Home { source, scenario }));
        }
        let scenario = if was_read { home.unwrap_or(Scenario::SHARED) } else { self.scenario() };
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

    fn read_statements(
        &mut self,
        source: Source,
        replacing: Option<&str>,
        mut replies: Option<&mut Vec<Reply>>,
    ) -> Result<Withdrawn> {
        let path = source.path().unwrap_or_default();
        if self.readings.iter().any(|reading| reading.source == source) {
            return Err(Error::new(format!("{path} loads itself")));
        }
        if self.readings.len() >= MAX_NESTING {
            return Err(Error::of_kind(
                ErrorKind::Limit,
                format!("files load one another more than {MAX_NESTING} deep"),
            ));
        }
        let bytes = self.read_bytes(source)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count() as u32;
            let place = Place { file: Some(path.to_owned()), line, ..Place::default() };
            return Err(Error::new(
                "this line is not UTF-8 text; save the file as UTF-8, or `import` it if it is a table or RDF",
            )
            .at(place));
        }
        let mut withdrawn = self.withdraw(source, replacing)?;
        let former_rules = withdrawn.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Rule(rule) => Some(rule.clone()),
            _ => None,
        });
        self.readings.push(Reading {
            source,
            file_rank: withdrawn.file_rank,
            exact_names: false,
            renamer: Renamer::new(self.knowledge().teachings.renamings(source)),
            former_rules: former_rules.collect(),
            is_shown: replies.is_some() || withdrawn.was_read,
            loaded: FxHashSet::default(),
            lessons: self.lessons_of(source),
        });
        let (outer_scenario, outer_line) =
            (std::mem::replace(&mut self.client.scenario, withdrawn.scenario), self.line);

        let mut parser = Parser::new(&text, Some(path));
        let mut count = 0u64;
        while let Some(parsed) = parser.next(&self.voice()) {
            let parsed = parsed?;
            self.line = parsed.line;
            if let Some(Reading { renamer, .. }) = self.readings.last_mut() {
                if let Statement::Rename { to, .. } = parsed.statement {
                    renamer.allow(to);
                }
                renamer.check().map_err(|error| parser.locate(&parsed, error))?;
            }
            let reply = match parsed.statement {
                Statement::Restore(Restoring::Format(format)) => {
                    self.restore(source, format, &mut parser).inspect(|reply| withdrawn.restored = Some(reply.clone()))
                }
                _ => self.execute_in_file(&parsed),
            };
            let reply = reply.map_err(|error| parser.locate(&parsed, error))?;
            if let Some(replies) = replies.as_mut().filter(|_| !reply.is_silent()) {
                replies.push(reply);
            }
            count += 1;
            if count.is_multiple_of(1024) {
                self.budget().advance(1024);
                self.budget().check()?;
            }
        }

        (self.client.scenario, self.line) = (outer_scenario, outer_line);
        let lessons = self.readings.pop().map(|reading| reading.lessons).unwrap_or_default();
        withdrawn.lessons = if withdrawn.was_read { lessons.notes() } else { Vec::new() };
        self.forget_lessons(source, lessons);
        self.readings.first_mut().into_iter().for_each(|outermost| outermost.loaded.extend([source]));
        Ok(withdrawn)
    }
}

/// The spellings of RDF literals are kept as facts, but are none of the user's.
pub(super) fn is_counted(batch: &FactBatch) -> bool {
    batch.predicate != Predicate::SPELLING
}
