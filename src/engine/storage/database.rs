//! The facts and declarations in force.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::cache::TableCache;
use super::index::hash;
use super::relation::StoredRelation;
use super::same_objects::SameObjects;
use crate::engine::schema::dependencies::Schema;
use crate::model::{
    Declaration, Direction, Fact, FactBatch, FeatureSchema, Kinds, Ontology, Origin, Predicate, Result, Scenario,
    Scope, Source, Value,
};

type SharedMap<K, V> = imbl::GenericHashMap<K, V, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>;

/// The stated facts and the ontology. A clone is a cheap snapshot: writing to one copy does not affect the other.
#[derive(Clone, Default)]
pub struct Database {
    ontology: Arc<Ontology>,
    relations: SharedMap<(Scenario, Predicate), Arc<StoredRelation>>,
    /// The version at which the declarations that define each predicate last changed.
    defined: SharedMap<Predicate, u64>,
    /// The version at which any parameter last changed.
    parameters: u64,
    schema: Arc<OnceLock<Schema>>,
    pub(in crate::engine) cache: Arc<TableCache>,
    /// The last that any snapshot has worked out, for each scenario.
    same_objects: Arc<Mutex<BTreeMap<Scenario, Arc<SameObjects>>>>,
}

impl Database {
    pub fn ontology(&self) -> &Ontology {
        &self.ontology
    }

    /// A row is identified by its layer, values and source. Rows that are added must be new: see
    /// [`Database::retain_new`].
    pub fn apply_facts(&mut self, direction: Direction, batch: &FactBatch) {
        if batch.is_empty() {
            return;
        }
        let stored = Arc::make_mut(self.relations.entry((batch.scenario, batch.predicate)).or_default());
        match direction {
            Direction::Add => stored.add(batch),
            Direction::Remove => stored.remove(batch),
        }
        stored.version = next_version();
    }

    pub fn apply_declaration(&mut self, direction: Direction, declaration: &Declaration, origin: Origin) {
        Arc::make_mut(&mut self.ontology).apply(direction, declaration, origin);
        for predicate in Schema::defined_by(declaration) {
            self.defined.insert(predicate, next_version());
        }
        if let Declaration::Parameter(_) = declaration {
            self.parameters = next_version();
        }
        self.schema = Arc::default();
    }

    /// The facts alone, under no declarations, and without the shared facts of these predicates.
    pub fn facts_without(&self, predicates: impl IntoIterator<Item = Predicate>) -> Database {
        let mut relations = self.relations.clone();
        predicates.into_iter().for_each(|predicate| drop(relations.remove(&(Scenario::SHARED, predicate))));
        Database { relations, ..Database::default() }
    }

    /// These declarations over the facts of `other`. Only the shared facts of the `kept` predicates stay.
    pub fn over_facts_of(&self, other: &Database, kept: impl IntoIterator<Item = Predicate>) -> Database {
        let mut relations = other.relations.clone();
        for key in kept.into_iter().map(|predicate| (Scenario::SHARED, predicate)) {
            relations.extend(self.relations.get(&key).map(|own| (key, own.clone())));
        }
        Database { relations, ..self.clone() }
    }

    /// Removes from `batch` its duplicate rows, and the rows that the same source already states in the same layer.
    pub fn retain_new(&self, batch: &mut FactBatch) {
        let stored = self.stored(batch.scenario, batch.predicate).filter(|stored| stored.has_source(batch.source));
        let width = usize::from(batch.predicate.arity);
        let mut seen: HashTable<u32> = HashTable::with_capacity(batch.len());
        let mut pattern = Vec::new();
        let mut kept = 0;
        for number in 0..batch.len() {
            let row = |number: usize| &batch.values[number * width..][..width];
            let hash_of = |number: usize| hash(row(number).iter().copied());
            let same = |&other: &u32| row(other as usize) == row(number);
            let Entry::Vacant(entry) = seen.entry(hash_of(number), same, |&other| hash_of(other as usize)) else {
                continue;
            };
            if let Some(stored) = stored {
                pattern.clear();
                pattern.extend(row(number).iter().copied().map(Some));
                if stored.matching(&pattern).any(|(_, origin)| origin.source == batch.source) {
                    continue;
                }
            }
            entry.insert(kept as u32);
            batch.values.copy_within(number * width..(number + 1) * width, kept * width);
            batch.lines[kept] = batch.lines[number];
            kept += 1;
        }
        batch.values.truncate(kept * width);
        batch.lines.truncate(kept);
    }

    /// Where the fact is stated in this one layer, sorted.
    pub fn origins(&self, layer: Scenario, fact: &Fact) -> Vec<Origin> {
        let pattern: Vec<Option<Value>> = fact.values.iter().copied().map(Some).collect();
        let rows = self.stored(layer, fact.predicate()).into_iter().flat_map(|stored| stored.matching(&pattern));
        let mut origins: Vec<Origin> = rows.map(|(_, origin)| origin).collect();
        origins.sort();
        origins
    }

    /// The matching facts of this one layer, without inference, sorted. `pattern` has an entry for each column.
    pub fn stated(&self, layer: Scenario, predicate: Predicate, pattern: &[Option<Value>]) -> Vec<(Fact, Origin)> {
        let rows = self.stored(layer, predicate).into_iter().flat_map(|stored| stored.matching(pattern));
        let mut facts: Vec<_> =
            rows.map(|(row, origin)| (Fact::new(predicate.name, row.iter().copied()), origin)).collect();
        facts.sort();
        facts
    }

    /// The values stated in one column of one layer, with repeats.
    pub fn column(&self, layer: Scenario, predicate: Predicate, position: usize) -> impl Iterator<Item = Value> {
        self.stored(layer, predicate).into_iter().flat_map(StoredRelation::rows).map(move |(row, _)| row[position])
    }

    /// The kinds of the values stated in one column, in any scenario.
    pub fn stated_kinds(&self, predicate: Predicate, position: usize) -> Kinds {
        let layers = self.schema().layers.iter().filter_map(|&layer| self.stored(layer, predicate));
        layers.map(|stored| stored.kinds(position)).fold(Kinds::NONE, Kinds::union)
    }

    /// Whether a stated fact, in any scenario, may have an instant at this position.
    pub fn states_instants(&self, predicate: Predicate, position: usize) -> bool {
        let layers = self.schema().layers.iter().filter_map(|&layer| self.stored(layer, predicate));
        layers.flat_map(|stored| &stored.segments).any(|segment| segment.has_instants(position))
    }

    /// What is known of a feature's values. A column with no declared kind has the kind of its stated values, if
    /// they all have one.
    pub fn feature_schema(&self, feature: Value) -> FeatureSchema {
        let declared = FeatureSchema::declared(&self.ontology, feature);
        let stated = self.stated_kinds(Predicate::feature(feature), 1);
        let is_column = self.ontology.tables_with(feature).next().is_some();
        let kind = declared.kind.or(stated.only().filter(|_| is_column));
        FeatureSchema { kind: kind.filter(|&kind| stated.iter().all(|other| other == kind)), ..declared }
    }

    pub fn has_source(&self, source: Source) -> bool {
        !self.sources(|&other| other == source).is_empty()
    }

    /// All stated facts, or those of one source, ordered by scenario, predicate and source.
    pub fn batches(&self, source: Option<Source>) -> Vec<FactBatch> {
        let mut batches = BTreeMap::new();
        for (&(scenario, predicate), stored) in &self.relations {
            if source.is_some_and(|source| !stored.has_source(source)) {
                continue;
            }
            let mut rows = stored.rows().filter(|row| source.is_none_or(|source| row.1.source == source)).peekable();
            while let Some(&(_, Origin { source, .. })) = rows.peek() {
                let batch = batches
                    .entry((scenario, predicate, source))
                    .or_insert_with(|| FactBatch::new(scenario, source, predicate));
                while let Some((row, origin)) = rows.next_if(|(_, origin)| origin.source == source) {
                    batch.push(row, origin.line);
                }
            }
        }
        batches.into_values().collect()
    }

    /// The `wanted` sources that state at least one fact, sorted.
    pub fn sources(&self, wanted: impl Fn(&Source) -> bool) -> Vec<Source> {
        let mut sources = Vec::new();
        for stored in self.relations.values() {
            for source in stored.sources().filter(&wanted) {
                if !sources.contains(&source) && stored.rows().any(|(_, origin)| origin.source == source) {
                    sources.push(source);
                }
            }
        }
        sources.sort();
        sources
    }

    /// The relations that have stated rows, with how many, sorted. A fact counts once for each source.
    pub fn relations(&self) -> Vec<(Scenario, Predicate, usize)> {
        let all = self.relations.iter().map(|(&(scenario, predicate), stored)| (scenario, predicate, stored.len()));
        let mut relations: Vec<_> = all.filter(|&(.., rows)| rows > 0).collect();
        relations.sort();
        relations
    }

    /// The predicate and all that it is derived from, in no particular order.
    pub fn dependencies(&self, predicate: Predicate) -> impl Iterator<Item = Predicate> + use<> {
        self.schema().dependencies(predicate).into_iter()
    }

    /// The stored relations whose rows say that two names are one object: `owl:sameAs`, and the features below it.
    pub fn links_of_sameness(&self) -> Vec<Predicate> {
        let same_as = Predicate::same_as();
        match self.ontology.about(same_as.name).next() {
            None => vec![same_as],
            Some(_) => self.schema().definition(same_as).sources.iter().map(|source| source.0).collect(),
        }
    }

    pub fn same_objects(&self, scenario: Scenario) -> Arc<SameObjects> {
        let links = self.links_of_sameness();
        let version = links.iter().map(|&link| self.version(scenario, link)).max().unwrap_or_default();
        let cache = || self.same_objects.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&scenario).filter(|known| known.version == version) {
            return known.clone();
        }
        let same = Arc::new(SameObjects::new(version, links.iter().flat_map(|&link| self.rows(scenario, link))));
        cache().insert(scenario, same.clone());
        same
    }

    /// The stated rows that hold in a scenario, with repeats.
    pub fn rows(&self, scenario: Scenario, predicate: Predicate) -> impl Iterator<Item = &[Value]> {
        let layers = scenario.layers().filter_map(move |layer| self.stored(layer, predicate));
        layers.flat_map(StoredRelation::rows).map(|(row, _)| row)
    }

    /// Whether the batch changes which names are one object, or is about an object with several, in any scenario.
    pub fn touches_same_objects(&self, batch: &FactBatch) -> bool {
        let is_about_one = |&scenario: &Scenario| {
            let same = self.same_objects(scenario);
            !same.is_empty() && batch.values.iter().any(|&name| same.has_other_names(name))
        };
        self.links_of_sameness().contains(&batch.predicate)
            || self.ontology.knows(Predicate::same_as()) && self.schema().layers.iter().any(is_about_one)
    }

    /// Fails if a predicate depends on itself through `not` or an aggregate.
    pub fn check_stratified(&self) -> Result<()> {
        self.schema().stratified.clone()
    }

    pub(in crate::engine) fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Scope::outside(|| Schema::new(&self.ontology)))
    }

    pub(in crate::engine) fn stored(&self, layer: Scenario, predicate: Predicate) -> Option<&StoredRelation> {
        self.relations.get(&(layer, predicate)).map(Arc::as_ref)
    }

    /// The version at which the predicate's own facts or definition, or a parameter, last changed.
    pub fn version(&self, scenario: Scenario, predicate: Predicate) -> u64 {
        let facts = scenario.layers().filter_map(|layer| self.stored(layer, predicate)).map(|stored| stored.version);
        facts.chain(self.defined.get(&predicate).copied()).fold(self.parameters, u64::max)
    }
}

fn next_version() -> u64 {
    static VERSION: AtomicU64 = AtomicU64::new(1);
    VERSION.fetch_add(1, Ordering::Relaxed)
}
