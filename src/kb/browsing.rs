//! `objects`, `facts` and `tables`: what is known, a page at a time. Every name is given as it would be typed.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reply;
use super::cases::listing;
use super::transaction::Transaction;
use crate::model::{
    Cell, Check, Declaration, Error, Fact, Literal, Origin, Predicate, Result, Rule, Scenario, Table, Term, Test,
    Value, Wording,
};
use crate::syntax::{ObjectSearch, Page};

/// How many rows a page has unless `top` says otherwise.
const PAGE: usize = 50;
/// How many of a column's values `tables` gives.
const COMMONEST: usize = 24;

impl Transaction {
    pub(super) fn list_objects(&self, search: &ObjectSearch) -> Result<Reply> {
        let (voice, evaluator) = (self.voice(), self.reasoner().evaluator(self.scenario()));
        let mut objects: Vec<Value> = match search.concept {
            Some(concept) if !self.ontology().knows(Predicate::concept(concept)) => {
                let known = self.ontology().predicates().into_iter().filter(|known| known.arity == 1);
                let error = Error::new(format!("`{concept}` is no known concept"));
                return Err(error.suggesting(concept, known.map(|known| known.name)));
            }
            Some(concept) => evaluator.lookup(Predicate::concept(concept), &[None])?.iter().map(|row| row[0]).collect(),
            None => self.stated_subjects()?,
        };
        if let Some(part) = search.like.as_deref().map(plain_words) {
            objects.retain(|&object| plain_words(&voice.word(object)).contains(&part));
        }
        if let Some(text) = search.within.as_deref().map(plain_words) {
            objects.retain(|&object| has_phrase(&text, &plain_words(&voice.word(object))));
        }
        self.budget().check()?;
        objects.sort();
        let mut table = Table::new(&["object", "concepts", "total"]);
        for &object in page_of(&objects, search.page) {
            let concepts = self.ontology().most_specific(evaluator.concepts_of(object)?);
            table.push([self.typed(object), self.all_typed(concepts), objects.len().into()]);
        }
        Ok(paged(listing(table, &["object", "concepts"], "No object fits."), search.page, objects.len()))
    }

    /// The stated facts of the feature `name`, or else those in which it occurs.
    pub(super) fn list_facts(&self, name: Value, page: Page) -> Result<Reply> {
        if let Some(slip) = self.voice().unheard_of(name) {
            return Err(slip);
        }
        let database = &self.knowledge().database;
        let mut facts: Vec<(Fact, Origin)> = Vec::new();
        for (layer, predicate) in self.visible_relations() {
            self.budget().check()?;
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
            table.push([self.voice().printer().fact(fact).into(), origin.source.path().into(), facts.len().into()]);
        }
        Ok(paged(listing(table, &["fact", "source"], "No such fact is stated."), page, facts.len()))
    }

    /// `ignoring` is null unless the column has been learned.
    pub(super) fn list_tables(&self) -> Result<Reply> {
        let evaluator = self.reasoner().evaluator(self.scenario());
        let columns =
            ["concept", "file", "rows", "column", "feature", "type", "known", "distinct", "values", "ignoring", "key"];
        let mut table = Table::new(&columns);
        for (declaration, origins) in self.ontology().declarations() {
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
                let plan = self.reasoner().plan(predicate.name, layout.concept);
                let learned = self
                    .knowledge()
                    .teachings
                    .lists(predicate.name)
                    .iter()
                    .find(|list| Some(list.concept) == plan.list);
                table.push([
                    self.typed(layout.concept),
                    origins.iter().find_map(|origin| origin.source.path()).into(),
                    members.len().into(),
                    Cell::text(header),
                    self.typed(predicate.name),
                    Cell::text(kind),
                    values.iter().map(|(_, count)| count).sum::<usize>().into(),
                    values.len().into(),
                    self.all_typed(values.iter().take(COMMONEST).map(|&(value, _)| value)),
                    learned.map(|list| self.all_typed(list.evidence.ignoring.iter().copied())).into(),
                    layout.key.as_deref().into(),
                ]);
            }
        }
        Ok(listing(table, &["concept", "feature", "type", "rows", "known", "distinct"], "No table has been imported."))
    }

    /// For each parameter of a task or solution, the concept that its objects are likely to be in.
    pub(super) fn likely_concepts(&self, wording: &Wording) -> Cell {
        let rules = self.knowledge().rules();
        Cell::list(wording.parameters.iter().enumerate().map(|(position, parameter)| {
            let named = Some(Value::name(parameter.name())).filter(|&name| self.ontology().is_concept(name));
            let by_rule = |rule: &Rule| {
                let term = *rule.step.parts().find(|part| part.name == wording.name)?.terms.get(position)?;
                self.concept_required(rule, term)
            };
            let concept = named.or_else(|| rules.iter().find_map(|rule| by_rule(rule)));
            concept.map_or(Cell::Null, |concept| self.typed(concept))
        }))
    }

    pub(super) fn typed(&self, value: Value) -> Cell {
        self.voice().printer().value(value).into()
    }

    pub(super) fn all_typed(&self, values: impl IntoIterator<Item = Value>) -> Cell {
        Cell::list(values.into_iter().map(|value| self.typed(value)))
    }

    fn concept_required(&self, rule: &Rule, term: Term) -> Option<Value> {
        let tested = |test: &Test| match test.check {
            Check::Is(concept) if Term::Var(test.var) == term => Some(concept),
            _ => None,
        };
        let related = |literal: &Literal| match literal {
            Literal::Atom(atom) if atom.terms == [term] => Some(atom.name),
            Literal::Atom(atom) if atom.terms[0] == term => self.ontology().domain(atom.name).first().copied(),
            _ => None,
        };
        let bounds = rule.main.bounds.as_ref()?;
        let widest_first = bounds.upper.iter().flatten().chain(&bounds.lower).filter_map(tested);
        widest_first.chain(rule.main.relations.iter().filter_map(related)).next()
    }

    /// Whatever a fact of this scenario is about.
    fn stated_subjects(&self) -> Result<Vec<Value>> {
        let mut subjects = FxHashSet::default();
        for (layer, predicate) in self.visible_relations() {
            self.budget().check()?;
            if !predicate.is_internal() && !predicate.name.is_rdf_machinery() {
                subjects.extend(self.knowledge().database.column(layer, predicate, 0));
            }
        }
        Ok(Vec::from_iter(subjects))
    }

    fn visible_relations(&self) -> BTreeSet<(Scenario, Predicate)> {
        let relations = self.knowledge().database.relations().into_iter();
        let visible = relations.filter(|(layer, ..)| self.scenario().layers().any(|own| own == *layer));
        visible.map(|(layer, predicate, _)| (layer, predicate)).collect()
    }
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
