//! `objects`, `facts` and `tables`: what is known, a page at a time. Every name is given as it would be typed.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::results::{Reply, table_or_note};
use crate::kb::snapshot::Snapshot;
use crate::model::{Cell, Declaration, Error, Fact, Origin, Predicate, Result, Scenario, Table, Value};
use crate::syntax::{ObjectSearch, Page};

/// How many rows a page has unless `top` says otherwise.
const PAGE: usize = 50;
/// How many of a column's values `tables` gives.
const COMMONEST: usize = 24;

pub fn list_objects(snapshot: &Snapshot, search: &ObjectSearch) -> Result<Reply> {
    let (names, evaluator) = (snapshot.names(), snapshot.reasoner().evaluator(snapshot.scenario()));
    let mut objects: Vec<Value> = match search.concept {
        Some(concept) if !snapshot.ontology().knows(Predicate::concept(concept)) => {
            let known = snapshot.ontology().predicates().into_iter().filter(|known| known.arity == 1);
            let error = Error::new(format!("`{concept}` is no known concept"));
            return Err(error.suggesting(concept, known.map(|known| known.name)));
        }
        Some(concept) => evaluator.lookup(Predicate::concept(concept), &[None])?.iter().map(|row| row[0]).collect(),
        None => stated_subjects(snapshot)?,
    };
    if let Some(part) = search.like.as_deref().map(plain_words) {
        objects.retain(|&object| plain_words(&names.word(object)).contains(&part));
    }
    if let Some(text) = search.within.as_deref().map(plain_words) {
        objects.retain(|&object| has_phrase(&text, &plain_words(&names.word(object))));
    }
    snapshot.budget().check()?;
    objects.sort();
    let mut table = Table::new(&["object", "concepts", "total"]);
    for &object in page_of(&objects, search.page) {
        let concepts = snapshot.ontology().most_specific(evaluator.concepts_of(object)?);
        table.push([snapshot.typed_cell(object), snapshot.typed_cells(concepts), objects.len().into()]);
    }
    Ok(paged(table_or_note(table, &["object", "concepts"], "No object fits."), search.page, objects.len()))
}

/// The stated facts of the feature `name`, or else those in which it occurs.
pub fn list_facts(snapshot: &Snapshot, name: Value, page: Page) -> Result<Reply> {
    if let Some(slip) = snapshot.names().unheard_of(name) {
        return Err(slip);
    }
    let database = &snapshot.knowledge().database;
    let mut facts: Vec<(Fact, Origin)> = Vec::new();
    for (layer, predicate) in visible_relations(snapshot) {
        snapshot.budget().check()?;
        let any = vec![None; predicate.arity.into()];
        if predicate.name == name {
            facts.extend(database.stated(layer, predicate, &any));
        } else if predicate == Predicate::ABSENT || !predicate.is_internal() {
            for position in 0..any.len() {
                let mut pattern = any.clone();
                pattern[position] = Some(name);
                facts.extend(database.stated(layer, predicate, &pattern));
            }
        }
    }
    let place = |fact: &Fact| {
        let is_absence = fact.predicate() == Predicate::ABSENT;
        let is_its_own = is_absence || fact.name == name || fact.values[0] == name;
        (!is_its_own, is_absence, fact.values.len())
    };
    facts.sort_by(|(a, _), (b, _)| (place(a), a).cmp(&(place(b), b)));
    facts.dedup_by(|(a, _), (b, _)| a == b);
    let mut table = Table::new(&["fact", "source", "total"]);
    for (fact, origin) in page_of(&facts, page) {
        table.push([snapshot.spell_fact(fact).into(), origin.source.path().into(), facts.len().into()]);
    }
    Ok(paged(table_or_note(table, &["fact", "source"], "No such fact is stated."), page, facts.len()))
}

/// `ignoring` is null unless the column has been learned.
pub fn list_tables(snapshot: &Snapshot) -> Result<Reply> {
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let columns =
        ["concept", "file", "rows", "column", "feature", "type", "known", "distinct", "values", "ignoring", "key"];
    let mut table = Table::new(&columns);
    for (declaration, origins) in snapshot.ontology().declarations() {
        let Declaration::Table(layout) = declaration else { continue };
        let members = evaluator.lookup(Predicate::concept(layout.concept), &[None])?;
        let members: FxHashSet<Value> = members.iter().map(|row| row[0]).collect();
        for (header, predicate, kind) in layout.columns.iter().filter(|column| column.1.arity == 2) {
            let mut counts = FxHashMap::<Value, usize>::default();
            for row in evaluator.lookup(*predicate, &[None, None])?.iter().filter(|row| members.contains(&row[0])) {
                *counts.entry(row[1]).or_default() += 1;
            }
            let mut values: Vec<(Value, usize)> = counts.into_iter().collect();
            values.sort_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
            let plan = snapshot.reasoner().plan(predicate.name, layout.concept);
            let learned = snapshot
                .knowledge()
                .teachings
                .lists(predicate.name)
                .iter()
                .find(|list| Some(list.concept) == plan.list);
            table.push([
                snapshot.typed_cell(layout.concept),
                origins.iter().find_map(|origin| origin.source.path()).into(),
                members.len().into(),
                Cell::text(header),
                snapshot.typed_cell(predicate.name),
                Cell::text(kind),
                values.iter().map(|(_, count)| count).sum::<usize>().into(),
                values.len().into(),
                snapshot.typed_cells(values.iter().take(COMMONEST).map(|&(value, _)| value)),
                learned.map(|list| snapshot.typed_cells(list.evidence.ignoring.iter().copied())).into(),
                layout.key.as_deref().into(),
            ]);
        }
    }
    Ok(table_or_note(
        table,
        &["concept", "feature", "type", "rows", "known", "distinct"],
        "No table has been imported.",
    ))
}

/// Whatever a fact of this scenario is about.
fn stated_subjects(snapshot: &Snapshot) -> Result<Vec<Value>> {
    let mut subjects = FxHashSet::default();
    for (layer, predicate) in visible_relations(snapshot) {
        snapshot.budget().check()?;
        if !predicate.is_internal() && !predicate.name.is_rdf_machinery() {
            subjects.extend(snapshot.knowledge().database.column(layer, predicate, 0));
        }
    }
    Ok(Vec::from_iter(subjects))
}

fn visible_relations(snapshot: &Snapshot) -> BTreeSet<(Scenario, Predicate)> {
    let relations = snapshot.knowledge().database.relations().into_iter();
    let visible = relations.filter(|(layer, ..)| snapshot.scenario().layers().any(|own| own == *layer));
    visible.map(|(layer, predicate, _)| (layer, predicate)).collect()
}

fn page_of<T>(items: &[T], page: Page) -> impl Iterator<Item = &T> {
    items.iter().skip(page.skip).take(page.top.unwrap_or(PAGE))
}

fn paged(reply: Reply, page: Page, total: usize) -> Reply {
    let end = page.skip.saturating_add(reply.table.rows.len());
    if end < total { reply.hinting(format!("There are {total}; add `skip {end}` for the next.")) } else { reply }
}

/// Without the differences between a name and the way a sentence spells it.
fn plain_words(text: &str) -> String {
    text.to_lowercase().replace('_', " ")
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    let stands_alone = |(start, _): (usize, &str)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + phrase.len()..].starts_with(char::is_alphanumeric)
    };
    !phrase.is_empty() && text.match_indices(phrase).any(stands_alone)
}
