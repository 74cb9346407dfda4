//! Triples to facts.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{self, RdfVocabulary};
use super::{RdfFormat, Triple, blanks, dates, numbers, owl, parse};
use crate::exchange::import::{ImportJob, Imported};
use crate::model::{
    Cell, Declaration, Fact, FactBatch, ImportOptions, MAX_ARITY, Predicate, Result, Table, Value, error, message,
};

pub fn read(bytes: &[u8], format: RdfFormat, job: &ImportJob) -> Result<Imported> {
    if (ImportOptions { base: None, encoding: None, ..job.options.clone() }) != ImportOptions::default() {
        return Err(error!(rdf_given_table_option));
    }
    let parse::ParsedTriples { mut triples, prefixes } = parse::parse(bytes, format, job)?;
    let mut seen = FxHashSet::default();
    triples.retain(|triple| seen.insert((triple.subject, triple.property, triple.object, triple.spelling)));
    drop(seen);
    let count = triples.len();
    blanks::label(&mut triples, job)?;

    let mut facts = Facts { job, batches: FxHashMap::default() };
    take_rows(&mut triples, &mut facts);
    add_triples(&triples, &mut facts);
    let mut batches: Vec<FactBatch> = facts.batches.into_values().collect();
    batches.sort_by_key(|batch| batch.predicate);

    let reading = owl::read(&triples, job)?;
    let mut declarations = reading.declarations;
    for batch in batches.iter().filter(|batch| owl::is_users(batch.predicate.name)) {
        let declaration = match batch.predicate.arity {
            1 => Declaration::Concept(batch.predicate.name),
            2 => Declaration::Feature(batch.predicate.name),
            _ => continue,
        };
        declarations.entry(declaration).or_insert(batch.lines[0]);
    }
    let wanted =
        |(prefix, iri): &(String, String)| !prefix.is_empty() && !iri.starts_with(RdfVocabulary::Prentice.namespace());
    declarations
        .extend(prefixes.into_iter().filter(wanted).map(|(prefix, iri)| (Declaration::Prefix { prefix, iri }, 0)));

    let mut report = Table::new(&["what", "count", "reasoning", "about", "line"]);
    let concepts = declarations.keys().filter(|declaration| matches!(declaration, Declaration::Concept(_))).count();
    let features = declarations.keys().filter(|declaration| matches!(declaration, Declaration::Feature(_))).count();
    for (what, count) in [("triples", count), ("concepts", concepts), ("features", features)] {
        report.push([what.into(), count.into(), Cell::Null, Cell::Null, Cell::Null]);
    }
    for ((reasoning, kind), tally) in reading.axioms {
        let about = Cell::list(tally.subjects.iter().map(Value::to_string));
        let line = (tally.line > 0).then_some(tally.line as usize);
        report.push([kind.into(), tally.count.into(), reasoning.word().into(), about, line.into()]);
    }
    let imports = RdfVocabulary::Owl.term("imports");
    let notes = triples.iter().filter(|triple| triple.property == imports).filter_map(|triple| triple.object.as_str());
    let notes = notes.take(10).map(|iri| message!(owl_import_not_fetched, iri));
    let notes = notes.chain(dates::notes(&triples)).chain(numbers::notes(&triples)).collect();
    Ok(Imported { batches, declarations: declarations.into_iter().collect(), report, notes, is_worksheet: false })
}

struct Facts<'a> {
    job: &'a ImportJob<'a>,
    batches: FxHashMap<Predicate, FactBatch>,
}

impl Facts<'_> {
    fn add(&mut self, name: Value, row: &[Value], line: u32) {
        let predicate = Predicate { name, arity: row.len() as u8 };
        let new = || FactBatch::new(self.job.scenario, self.job.source, predicate);
        self.batches.entry(predicate).or_insert_with(new).push(row, line);
    }
}

fn add_triples(triples: &[Triple], facts: &mut Facts) {
    let key = |triple: &Triple| (triple.subject, triple.property, triple.object);
    // Several literals, such as 1 and 01, may give the same fact. This records whether each such fact is stated
    // yet.
    let mut spelled: FxHashMap<_, bool> =
        triples.iter().filter(|t| t.spelling.is_some()).map(|t| (key(t), false)).collect();
    let rdf_type = RdfVocabulary::Rdf.term("type");
    for triple @ &Triple { subject, property, object, spelling, line } in triples {
        if property == rdf_type && terms::is_resource(object) && spelling.is_none() {
            facts.add(object, &[subject], line);
            continue;
        }
        if let Some(stated) = spelled.get_mut(&key(triple)) {
            facts.add(
                Predicate::SPELLING.name,
                &[subject, property, object, spelling.or_else(|| terms::spelled(object)).unwrap_or(object)],
                line,
            );
            if std::mem::replace(stated, true) {
                continue;
            }
        }
        facts.add(property, &[subject, object], line);
    }
}

/// Reads back the facts that were exported as `[] prentice:relation r; prentice:column1 a; …`. A node that does not
/// have exactly this form stays as triples.
fn take_rows(triples: &mut Vec<Triple>, facts: &mut Facts) {
    let relation = RdfVocabulary::Prentice.term("relation");
    let starts = triples.iter().filter(|triple| triple.property == relation && terms::is_blank(triple.subject));
    let mut nodes: BTreeMap<u32, Vec<Triple>> = starts.map(|triple| (triple.subject.bits(), Vec::new())).collect();
    if nodes.is_empty() {
        return;
    }
    for triple in triples.iter() {
        nodes.remove(&triple.object.bits());
        if let Some(parts) = nodes.get_mut(&triple.subject.bits()) {
            parts.push(*triple);
        }
    }
    let columns: Vec<Value> =
        (1..=MAX_ARITY).map(|column| RdfVocabulary::Prentice.term(&format!("column{column}"))).collect();
    let row = |parts: &[Triple]| {
        let value = |property: Value| {
            Some(parts.iter().find(|part| part.property == property && part.spelling.is_none())?.object)
        };
        let values = columns.get(..parts.len() - 1)?.iter().map(|&column| value(column)).collect::<Option<_>>()?;
        Some(Fact { name: value(relation).filter(|&name| terms::is_resource(name))?, values })
    };
    nodes.retain(|_, parts| row(parts).map(|fact| facts.add(fact.name, &fact.values, parts[0].line)).is_some());
    triples.retain(|triple| !nodes.contains_key(&triple.subject.bits()));
}
