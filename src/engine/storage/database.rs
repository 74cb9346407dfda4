//! The facts and declarations in force.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::cache::{Basis, TableCache};
use super::index::hash;
use super::relation::StoredRelation;
use super::same_objects::SameObjects;
use crate::engine::schema::dependencies::Schema;
use crate::model::{
    Declaration, Direction, Fact, FactBatch, FeatureSchema, Kinds, Ontology, Origin, Predicate, Result, Scenario,
    Scope, Source, Value,
};

type SharedMap<K, V> = imbl::GenericHashMap<K, V, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>;

/// After a change of this many rows, the derived tables that depend on them are not worth keeping.
const LARGE_CHANGE: usize = 10_000;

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
        if batch.len() >= LARGE_CHANGE {
            self.cache.drop_dependents((batch.scenario, batch.predicate));
        }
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
        if stored.is_none() && Value::are_plainly_different(batch.values.iter().copied().step_by(width)) {
            return;
        }
        let mut seen: HashTable<u32> = HashTable::with_capacity(batch.len());
        let mut pattern = Vec::new();
        let mut kept = 0;
        for number in 0..batch.len() {
            let row = |number: usize| &batch.values[number * width..][..width];
            let hash_of = |number: usize| hash(row(number).iter().map(|value| value.bits()));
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

    /// The rows of this one layer, without inference, in the order in which they were stated.
    pub fn stated_rows(&self, layer: Scenario, predicate: Predicate) -> impl Iterator<Item = (&[Value], Origin)> {
        self.stored(layer, predicate).into_iter().flat_map(StoredRelation::rows)
    }

    /// The values stated in one column of one layer, with repeats.
    pub fn column(&self, layer: Scenario, predicate: Predicate, position: usize) -> impl Iterator<Item = Value> {
        self.stated_rows(layer, predicate).map(move |(row, _)| row[position])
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

    /// The rows that one source states in each relation, without copying them.
    pub fn stated_by(
        &self,
        source: Source,
    ) -> impl Iterator<Item = (Scenario, Predicate, impl Iterator<Item = &[Value]>)> {
        let relations = self.relations.iter().filter(move |(_, stored)| stored.has_source(source));
        relations.map(move |(&(scenario, predicate), stored)| {
            (scenario, predicate, stored.rows().filter(move |row| row.1.source == source).map(|row| row.0))
        })
    }

    /// All stated facts, or those of one source, ordered by scenario, predicate and source.
    pub fn batches(&self, source: Option<Source>) -> Vec<FactBatch> {
        self.batches_where(|_, stored| {
            let rows = stored.rows().filter(move |row| source.is_none_or(|source| row.1.source == source));
            source.is_none_or(|source| stored.has_source(source)).then_some(rows).into_iter().flatten()
        })
    }

    /// The stated facts that have one of the names, be it as an argument, as their predicate or as their scenario.
    pub fn batches_naming(&self, names: &[Value]) -> Vec<FactBatch> {
        self.batches_where(|(scenario, predicate), stored| {
            match names.contains(&scenario.0) || names.contains(&predicate.name) {
                true => Vec::from_iter(stored.rows()),
                false => Vec::from_iter(stored.rows_with(names)),
            }
        })
    }

    fn batches_where<'a, R: IntoIterator<Item = (&'a [Value], Origin)>>(
        &'a self,
        rows_of: impl Fn((Scenario, Predicate), &'a StoredRelation) -> R,
    ) -> Vec<FactBatch> {
        let mut batches = BTreeMap::new();
        for (&(scenario, predicate), stored) in &self.relations {
            let mut rows = rows_of((scenario, predicate), stored).into_iter().peekable();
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

    /// Whether nothing adds to the predicate's own stated rows.
    pub fn is_only_stated(&self, predicate: Predicate) -> bool {
        let node = self.schema().node(predicate);
        node.includes.is_empty() && node.clauses.is_empty() && !node.transitive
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
        let version =
            links.iter().map(|&link| self.version_without_parameters(scenario, link)).max().unwrap_or_default();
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
        scenario.layers().flat_map(move |layer| self.stated_rows(layer, predicate)).map(|(row, _)| row)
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
        self.version_without_parameters(scenario, predicate).max(self.parameters)
    }

    fn version_without_parameters(&self, scenario: Scenario, predicate: Predicate) -> u64 {
        let facts = scenario.layers().filter_map(|layer| self.stored(layer, predicate)).map(|stored| stored.version);
        facts.chain(self.defined.get(&predicate).copied()).max().unwrap_or_default()
    }

    pub(in crate::engine) fn version_of_rules(&self, predicate: Predicate) -> u64 {
        self.defined.get(&predicate).map_or(self.parameters, |&defined| defined.max(self.parameters))
    }

    pub(in crate::engine) fn has_same_parameters(&self, other: &Database) -> bool {
        self.parameters == other.parameters
    }

    pub(in crate::engine) fn shared_relation(&self, key: (Scenario, Predicate)) -> Option<Arc<StoredRelation>> {
        self.relations.get(&key).cloned()
    }

    /// With the facts that a table was derived from, and a cache of its own.
    pub(in crate::engine) fn as_in(&self, basis: &Basis) -> Database {
        let mut database = Database { cache: Arc::default(), ..self.clone() };
        for (key, stored) in &basis.relations {
            match stored {
                Some(stored) => database.relations.insert(*key, stored.clone()),
                None => database.relations.remove(key),
            };
        }
        database
    }
}

fn next_version() -> u64 {
    static VERSION: AtomicU64 = AtomicU64::new(1);
    VERSION.fetch_add(1, Ordering::Relaxed)
}
