//! `objects`, `facts` and `tables`: what is known, a page at a time. Every name is given as it would be typed.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::explain::labels::{label_of, labelled};
use crate::kb::results::{ColumnRow, FactRow, ObjectRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{Declaration, Fact, Origin, Predicate, Result, Scenario, Value, error, message};
use crate::syntax::{ObjectSearch, Page};

/// How many rows a page has unless `top` says otherwise.
const PAGE: usize = 50;
/// How many of a column's values `tables` gives.
const COMMONEST: usize = 24;

pub fn list_objects(snapshot: &Snapshot, search: &ObjectSearch) -> Result<Response> {
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let mut objects: Vec<Value> = match search.concept {
        Some(concept) if !snapshot.ontology().knows(Predicate::concept(concept)) => {
            let known = snapshot.ontology().predicates().into_iter().filter(|known| known.arity == 1);
            let error = error!(concept_unknown, name = concept);
            return Err(error.suggesting(concept, known.map(|known| known.name)));
        }
        Some(concept) => evaluator.lookup(Predicate::concept(concept), &[None])?.iter().map(|row| row[0]).collect(),
        None => stated_subjects(snapshot)?,
    };
    if let Some(part) = search.like.as_deref().map(plain_words) {
        keep_named(snapshot, &mut objects, |words| words.contains(&part))?;
    }
    if let Some(text) = search.within.as_deref().map(plain_words) {
        keep_named(snapshot, &mut objects, |words| has_phrase(&text, words))?;
    }
    snapshot.budget().check()?;
    objects.iter_mut().for_each(|object| *object = evaluator.same_objects().usual_name(*object));
    objects.sort();
    objects.dedup();
    let mut rows = Vec::new();
    for &object in page_of(&objects, search.page) {
        let concepts = snapshot.ontology().most_specific(evaluator.concepts_of(object)?);
        rows.push(ObjectRow { object, concepts, total: objects.len(), label: label_of(snapshot, object)? });
    }
    Ok(paged(Response::of(Output::Objects(rows)).if_empty(message!(no_objects)), search.page, objects.len()))
}

/// Keeps the objects whose name or label fits.
fn keep_named(snapshot: &Snapshot, objects: &mut Vec<Value>, fits: impl Fn(&str) -> bool) -> Result<()> {
    let by_label = labelled(snapshot, |label| fits(&plain_words(label)))?;
    objects.retain(|object| by_label.contains(object) || fits(&plain_words(&object.to_string())));
    Ok(())
}

/// The stated facts of the feature `name`, or else those in which it occurs.
pub fn list_facts(snapshot: &Snapshot, name: Value, page: Page) -> Result<Response> {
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
    let mut rows = Vec::new();
    for (fact, origin) in page_of(&facts, page) {
        rows.push(FactRow { fact: fact.clone(), source: origin.source.path(), total: facts.len() });
    }
    Ok(paged(Response::of(Output::Facts(rows)).if_empty(message!(no_facts)), page, facts.len()))
}

pub fn list_tables(snapshot: &Snapshot) -> Result<Response> {
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());

    let mut rows = Vec::new();
    for (declaration, origins) in snapshot.ontology().declarations() {
        let Declaration::Table(layout) = declaration else { continue };
        let members = evaluator.lookup(Predicate::concept(layout.concept), &[None])?;
        let members: FxHashSet<Value> = members.iter().map(|row| row[0]).collect();
        let mut columns = Vec::new();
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
            columns.push(ColumnRow {
                concept: layout.concept,
                file: None,
                rows: members.len(),
                column: header.clone(),
                feature: predicate.name,
                r#type: *kind,
                known: values.iter().map(|(_, count)| count).sum(),
                distinct: values.len(),
                values: values.iter().take(COMMONEST).map(|&(value, _)| value).collect(),
                ignoring: learned.map(|list| list.evidence.ignoring.clone()),
                decided: !plan.rows.is_empty(),
                key: layout.key.clone(),
            });
        }
        // Files with the same columns share one layout.
        for file in origins.iter().map(|origin| origin.source.path()) {
            rows.extend(columns.iter().map(|column| ColumnRow { file, ..column.clone() }));
        }
    }
    Ok(Response::of(Output::Tables(rows)).if_empty(message!(no_tables)))
}

/// Whatever a fact of this scenario is about.
fn stated_subjects(snapshot: &Snapshot) -> Result<Vec<Value>> {
    let mut subjects = FxHashSet::default();
    for (layer, predicate) in visible_relations(snapshot) {
        snapshot.budget().check()?;
        if predicate == Predicate::label() || !predicate.is_internal() && !predicate.name.is_rdf_machinery() {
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

fn paged(response: Response, page: Page, total: usize) -> Response {
    let end = page.skip.saturating_add(response.output.len());
    response.hinting((end < total).then(|| message!(hint_next_page, total, skip = end)))
}

/// Normalises case and underscores, so that `New York` matches `new_york`.
fn plain_words(text: &str) -> String {
    text.to_lowercase().replace('_', " ")
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    // Thai, Lao, Khmer, Chinese and Japanese put no spaces between words, and Korean none before a particle.
    let joins = |letter: char| {
        letter.is_alphanumeric()
            && !matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1780}'..='\u{17FF}' | '\u{3000}'..='\u{D7FF}')
    };
    let stands_alone =
        |(start, _): (usize, &str)| !text[..start].ends_with(joins) && !text[start + phrase.len()..].starts_with(joins);
    !phrase.is_empty() && text.match_indices(phrase).any(stands_alone)
}
