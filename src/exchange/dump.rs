//! Dumps: the whole state as stable text, and back.
//!
//! Facts and declarations are ordinary statements, sorted, under the file that owns them. Line numbers are left out, or
//! one more row in a table would change every line after it.
//!
//! Only clauses keep their line numbers. The first clause that decides an outcome wins, so files and clauses are
//! written in order of precedence, and reading restores that order.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{
    Atom, Budget, Change, Declaration, Direction, Fact, FactBatch, Origin, Predicate, PublishedVersion, Record, Result,
    Scenario, Source, Value, Verdict, error, message,
};
use crate::store::{FORMAT, Format1Dump, TreeForm};
use crate::syntax::{Parser, PlainNames, Printer, Restoring, Statement};

/// What a dump holds, as additions, each once.
pub struct Dump {
    /// The facts and declarations.
    pub stated: Vec<Change>,
    /// Each record with its line in the dump, or 0 if it was upgraded. Only their shape has been checked.
    pub records: Vec<(Record, u32)>,
    /// Set if it is a published file.
    pub published: Option<PublishedHeading>,
}

/// Which version a published file holds.
pub struct PublishedHeading {
    pub outcome: Value,
    pub number: u32,
    /// Where each declaration first stands in this file.
    pub lines: FxHashMap<Declaration, u32>,
}

/// Writes a dump of `state`, which is all additions. Its records must come in a stable order; the rest is sorted here.
pub fn write_dump(state: &[Change]) -> Result<String> {
    write_under("", state)
}

/// A dump of the version's contents. Its paths are cut down to file names, as they tell of a machine and its users.
pub fn write_published_file(version: &PublishedVersion) -> Result<String> {
    let mut names: FxHashMap<Source, Source> = FxHashMap::from_iter([(Source::TYPED, Source::TYPED)]);
    let mut shorten = |source: &mut Source| {
        let name = source.file_name().unwrap_or_default();
        let choices = std::iter::once(name.to_owned()).chain((2..).map(|nth| format!("{nth}/{name}")));
        let free = || choices.map(|path| Source::file(&path)).find(|new| names.values().all(|taken| taken != new));
        let short = names.get(source).copied().or_else(free).unwrap_or(*source);
        names.insert(std::mem::replace(source, short), short);
    };
    let mut contents = version.contents.clone();
    for change in &mut contents {
        match change {
            Change::Facts(_, batch) => shorten(&mut Arc::make_mut(batch).source),
            Change::Declaration(.., origin) => shorten(&mut origin.source),
            Change::Record(..) => {}
        }
    }
    let outcome = Printer::new(&PlainNames).value(version.outcome);
    write_under(&format!("restore version {} of {outcome}.\n", version.number), &contents)
}

fn write_under(heading: &str, state: &[Change]) -> Result<String> {
    let printer = Printer::new(&PlainNames);
    let mut owners: BTreeMap<Source, Owned> = BTreeMap::new();
    let mut records = String::new();
    for change in state {
        match change {
            Change::Facts(_, batch) => {
                let layer = owners.entry(batch.source).or_default().facts.entry(batch.scenario).or_default();
                layer.entry(batch.predicate).or_default().extend(batch.rows().map(|(row, _)| row));
            }
            Change::Declaration(_, declaration, origin) => {
                let owned = owners.entry(origin.source).or_default();
                owned.file_rank = Some(origin.file_rank);
                owned.declarations.insert(declaration, (origin.line, origin.turn));
            }
            Change::Record(_, record) => {
                records.extend(caption(record, &printer).map(|caption| format!("\n% {caption}\n")));
                writeln!(records, "restore record {}.", printer.tree(&record.to_tree()?)).ok();
            }
        }
    }
    let mut text = format!("names exact.\nrestore format {FORMAT}.\n{heading}");
    let mut owners = Vec::from_iter(owners);
    owners.sort_by_key(|(source, owned)| (*source != Source::TYPED, owned.file_rank.unwrap_or(u32::MAX)));
    for (source, owned) in owners {
        match source.path() {
            Some(path) => writeln!(text, "\nrestore file {}.", printer.value(Value::text(path))).ok(),
            None => writeln!(text, "\nrestore typed.").ok(),
        };
        owned.write(&printer, &mut text);
    }
    let gap = if records.is_empty() || records.starts_with('\n') { "" } else { "\n" };
    writeln!(text, "{gap}{records}\nrestore end.").ok();
    Ok(text)
}

pub fn is_dump(bytes: &[u8]) -> bool {
    has_heading(bytes, b"restore format ") && !is_published_file(bytes)
}

pub fn is_published_file(bytes: &[u8]) -> bool {
    has_heading(bytes, b"restore version ")
}

fn has_heading(bytes: &[u8], start: &[u8]) -> bool {
    bytes.split(|&byte| byte == b'\n').take(20).any(|line| line.starts_with(start))
}

/// Reads from just after `restore format N.` to `restore end.`
pub fn read_dump(format: usize, parser: &mut Parser<'_>, budget: &Budget) -> Result<Dump> {
    if !(1..=FORMAT.into()).contains(&format) {
        return Err(error!(dump_format_unknown, format, newest = FORMAT));
    }
    let (mut source, mut scenario) = (Source::TYPED, Scenario::SHARED);
    let (mut declarations, mut line) = (BTreeMap::new(), 0);
    let mut file_ranks = FxHashMap::from_iter([(Source::TYPED, 0)]);
    let mut turns: FxHashMap<(Value, Source, u32), u32> = FxHashMap::default();
    let mut facts: FxHashMap<(Source, Scenario, Predicate), Vec<Value>> = FxHashMap::default();
    let (mut records, mut old_records) = (Vec::new(), Format1Dump::default());
    let mut published = None;
    loop {
        budget.check()?;
        budget.advance(1);
        let Some(parsed) = parser.next(&PlainNames).transpose()? else {
            return Err(error!(dump_cut_short));
        };
        match &parsed.statement {
            Statement::Restore(Restoring::End) => break,
            Statement::Restore(Restoring::Owner(owner)) => (source, scenario, line) = (*owner, Scenario::SHARED, 0),
            Statement::Restore(Restoring::Record(tree)) => {
                let read = match format {
                    1 => old_records.add_record(tree.clone()),
                    _ => Record::from_tree(tree.clone()).map(|record| records.push((record, parsed.line))),
                };
                read.map_err(|error| parser.locate(&parsed, error.about(message!(in_record))))?;
            }
            &Statement::Restore(Restoring::Version(number, outcome)) => {
                published = Some(PublishedHeading { outcome, number, lines: FxHashMap::default() });
            }
            Statement::Restore(Restoring::Line(next)) => line = *next,
            Statement::Enter(entered) => scenario = *entered,
            Statement::State(fact) => {
                facts.entry((source, scenario, fact.predicate())).or_default().extend(&fact.values)
            }
            Statement::Declare(declared) => {
                // `concept a < b.` also declares `a`. Skip that: if `a` was declared, the dump has a separate line for
                // it.
                let implied = usize::from(declared.len() > 1);
                let next_rank = file_ranks.len() as u32;
                let file_rank = *file_ranks.entry(source).or_insert(next_rank);
                let line = if source == Source::TYPED { 0 } else { std::mem::take(&mut line) };
                for declaration in &declared[implied..] {
                    let turn = match declaration {
                        Declaration::Clause(clause) => {
                            *turns.entry((clause.head.name, source, line)).and_modify(|turn| *turn += 1).or_default()
                        }
                        _ => 0,
                    };
                    if let Some(heading) = &mut published {
                        heading.lines.entry(declaration.clone()).or_insert(parsed.line);
                    }
                    declarations.insert((declaration.clone(), source), Origin { file_rank, source, line, turn });
                }
            }
            _ => {
                let error = error!(dump_holds_statement);
                return Err(parser.locate(&parsed, error));
            }
        }
    }
    let declare = |((declaration, _), origin)| Change::Declaration(Direction::Add, declaration, origin);
    let mut stated: Vec<Change> = declarations.into_iter().map(declare).collect();
    for ((source, scenario, predicate), values) in BTreeMap::from_iter(facts) {
        let mut rows: Vec<&[Value]> = values.chunks(predicate.arity.into()).collect();
        rows.sort();
        rows.dedup();
        let mut batch = FactBatch::new(scenario, source, predicate);
        rows.into_iter().for_each(|row| batch.push(row, 0));
        stated.push(Change::Facts(Direction::Add, Arc::new(batch)));
    }
    if format == 1 {
        let (stated, records) = old_records.upgrade(stated)?;
        return Ok(Dump { stated, records: records.into_iter().map(|record| (record, 0)).collect(), published });
    }
    Ok(Dump { stated, records, published })
}

/// What one source stated.
#[derive(Default)]
struct Owned<'a> {
    /// `None` if it declares nothing.
    file_rank: Option<u32>,
    /// Each with its line and turn.
    declarations: BTreeMap<&'a Declaration, (u32, u32)>,
    facts: BTreeMap<Scenario, BTreeMap<Predicate, Vec<&'a [Value]>>>,
}

impl Owned<'_> {
    fn write(mut self, printer: &Printer, text: &mut String) {
        let declarations = Vec::from_iter(self.declarations);
        for kind in declarations.chunk_by(|a, b| std::mem::discriminant(a.0) == std::mem::discriminant(b.0)) {
            // Sort by text, since reading a declaration back may number its anonymous variables differently.
            let statements = kind.iter().map(|&(declaration, (line, turn))| {
                let place = match declaration {
                    Declaration::Clause(clause) => (line, Some(clause.head.name), turn),
                    _ => (0, None, 0),
                };
                (place, printer.declaration(declaration))
            });
            for ((line, ..), statement) in BTreeSet::from_iter(statements) {
                let place = if line == 0 { String::new() } else { format!("restore line {line}. ") };
                writeln!(text, "{place}{statement}").ok();
            }
        }
        let shared = self.facts.remove_entry(&Scenario::SHARED);
        for (scenario, predicates) in shared.into_iter().chain(self.facts) {
            if scenario != Scenario::SHARED {
                writeln!(text, "scenario {}.", printer.label(scenario.0)).ok();
            }
            for (predicate, mut rows) in predicates {
                rows.sort();
                for row in rows {
                    writeln!(text, "{}.", printer.atom(&Atom::from(&Fact::new(predicate.name, row.iter().copied()))))
                        .ok();
                }
            }
        }
    }
}

/// A comment for people who read the dump, to go above a long record.
fn caption(record: &Record, printer: &Printer) -> Option<String> {
    Some(match record {
        Record::Rule(rule) => {
            let conditions = printer.body(&rule.main.relations);
            format!("{}: {} when {conditions}", printer.label(rule.name), printer.pattern(&rule.step))
        }
        Record::Case(case) => {
            let verdict = if case.verdict == Verdict::Accepted { "accepted" } else { "rejected" };
            format!("{verdict} at {}: {}", case.stamp.time(), printer.step(&case.step))
        }
        Record::Audit(audit) => {
            let (feature, rule) = (printer.value(audit.feature), printer.label(audit.after.name));
            format!("{feature} adopted for {rule} at {}", audit.stamp.time())
        }
        Record::Version(version) => format!("version {} of {}", version.number, printer.value(version.outcome)),
        _ => return None,
    })
}
