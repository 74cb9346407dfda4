//! Tells a table's reader about the names, keys and kinds of value that the knowledge base already uses.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::remembered::options_of;
use super::value_uses::{compared_kind, rests_on_names};
use crate::exchange::{Context, ExistingKind, Naming, blank_tag_of, column_name, is_rdf};
use crate::kb::names::Renamer;
use crate::kb::snapshot::TransactionView;
use crate::model::{
    Declaration, Fact, FactBatch, FeatureSchema, Kind, Message, Predicate, Renaming, Result, Scenario, Source, Value,
    message,
};
use crate::syntax::parse_value;

pub struct ImportContext<'a> {
    view: &'a TransactionView,
    scenario: Scenario,
    /// What the table that is being replaced stated.
    withdrawn: &'a [Arc<FactBatch>],
    /// Starts as the tag of the file that is being replaced, so that its blank nodes keep their names.
    pub blank_tag: Option<String>,
    renamer: Renamer,
    features: FxHashMap<String, Value>,
    /// The instances of each concept that was asked about.
    members: RefCell<FxHashMap<Value, Rc<FxHashSet<Value>>>>,
}

impl<'a> ImportContext<'a> {
    pub fn new(view: &'a TransactionView, source: Source, scenario: Scenario, withdrawn: &'a [Arc<FactBatch>]) -> Self {
        let renamer = Renamer::new(view.knowledge().teachings.renamings(source));
        let features = features_by_column_name(view);
        let earlier = withdrawn.iter().filter(|_| is_rdf(source)).flat_map(|batch| &batch.values);
        let blank_tag = earlier.copied().find_map(blank_tag_of).map(str::to_owned);
        ImportContext { view, scenario, withdrawn, blank_tag, renamer, features, members: RefCell::default() }
    }

    fn members(&self, concept: Value) -> Result<Rc<FxHashSet<Value>>> {
        if let Some(members) = self.members.borrow().get(&concept) {
            return Ok(members.clone());
        }
        let rows = self.view.reasoner().evaluator(self.scenario).lookup(Predicate::concept(concept), &[None])?;
        let members = Rc::new(FxHashSet::from_iter(rows.iter().map(|row| row[0])));
        self.members.borrow_mut().insert(concept, Rc::clone(&members));
        Ok(members)
    }

    /// The feature's subjects and values, among `objects` and others of their concept. Another concept may use the same
    /// feature differently.
    fn facts_of_peers(&self, feature: Value, concept: Value, objects: &[Value]) -> Result<Vec<(Value, Value)>> {
        let mut facts = Vec::from_iter(self.view.reasoner().stated_values(self.scenario, feature));
        if facts.is_empty() {
            return Ok(facts);
        }
        let ontology = self.view.ontology();
        let (above, mut groups) = (ontology.with_ancestors([concept]), Vec::new());
        for table in BTreeSet::from_iter(ontology.tables_with(feature)) {
            let members = self.members(table)?;
            if above.contains(&table) || objects.iter().any(|object| members.contains(object)) {
                groups.push(members);
            }
        }
        if concept != Value::OBJECT {
            groups.extend([self.members(concept)?, Rc::new(objects.iter().copied().collect())]);
        }
        facts.retain(|(subject, _)| groups.is_empty() || groups.iter().any(|group| group.contains(subject)));
        Ok(facts)
    }

    fn place_of(&self, fact: &Fact) -> Option<Message> {
        let database = &self.view.knowledge().database;
        let origin = self.scenario.layers().find_map(|layer| database.origins(layer, fact).pop())?;
        Some(match origin.source.file_name() {
            Some(file) => message!(held_in_file, file),
            None => message!(held_in_typed_fact, fact),
        })
    }
}

impl Context for ImportContext<'_> {
    fn resolve(&self, text: &str, naming: Naming) -> Result<Value> {
        let known = match naming {
            Naming::Column => self.features.get(text).copied(),
            Naming::Shown if text.contains(':') => {
                parse_value(text, &self.view.names()).ok().filter(|iri| iri.local_name().is_some())
            }
            _ => None,
        };
        let name = known.map_or_else(|| self.view.names().in_cell(text), Ok)?;
        let renamings = &self.renamer.renamings;
        let now = match naming {
            Naming::Numbered => Renaming::of(renamings, name).unwrap_or(name),
            Naming::Column => {
                // A renamed feature is no longer found by its old name, so match the column with renamings too:
                // `has_child` with `hasChild`.
                let was_it = |renaming: &&Renaming| {
                    known.is_none()
                        && renaming.from != name
                        && column_name(&renaming.from.to_string()) == text
                        && self.is_feature(renaming.to)
                };
                let found = renamings.iter().find(was_it).map(|found| found.to);
                found.or_else(|| Renaming::of(renamings, name)).unwrap_or(name)
            }
            Naming::Thing | Naming::Shown => Renaming::follow(renamings, name),
        };
        // Two kinds of name skip the check for names that are read as one. Columns have their own check, and may share
        // a name with a cell. Numbered names of a renamed concept were generated, not written in the file.
        let is_of_renamed =
            |(concept, _)| renamings.iter().any(|renaming| renaming.to == Renaming::all_numbered(concept));
        if naming != Naming::Column
            && !(naming == Naming::Numbered && Renaming::split_numbered(name).is_some_and(is_of_renamed))
        {
            self.renamer.reading(name, now);
        }
        self.renamer.check().map(|()| now)
    }

    fn keys_of(&self, concept: Value) -> Vec<String> {
        // A table that is sent again keeps the names of its rows.
        let tables = self.view.ontology().about(concept).filter(|_| self.withdrawn.is_empty());
        let keys = tables.filter_map(|declaration| match declaration {
            Declaration::Table(layout) if layout.concept == concept => layout.key.clone(),
            _ => None,
        });
        keys.collect()
    }

    fn key_prefix(&self, concept: Value) -> Option<String> {
        let files = self.view.knowledge().teachings.files_with_tables();
        let mut tables = files.flat_map(|source| options_of(self.view, source));
        tables.find_map(|table| table.key_prefix.filter(|_| table.concept == Some(concept)))
    }

    fn row_of_another(&self, concept: Value, objects: &[Value]) -> Option<(usize, Value)> {
        let (ontology, database) = (self.view.ontology(), &self.view.knowledge().database);
        let above = ontology.with_ancestors([concept]);
        let is_unrelated =
            |other: &Value| ontology.with_ancestors([*other]).intersection(&above).all(|&it| it == Value::OBJECT);
        let tables = ontology.declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Table(layout) if layout.key.is_some() => Some(layout.concept),
            _ => None,
        });
        let others = BTreeSet::from_iter(tables.filter(is_unrelated));
        others.first()?;
        let is_a = |concept: Value, object: Value| {
            self.scenario
                .layers()
                .any(|layer| !database.stated(layer, Predicate::concept(concept), &[Some(object)]).is_empty())
        };
        let former = self.withdrawn.iter().filter(|batch| batch.predicate.arity == 1);
        let former = FxHashSet::from_iter(former.flat_map(|batch| &batch.values));
        // An IRI is one thing wherever it stands.
        let mut new =
            objects.iter().enumerate().filter(|(_, object)| !former.contains(object) && object.local_name().is_none());
        new.find_map(|(position, &object)| {
            let other = others.iter().copied().find(|&other| is_a(other, object))?;
            (!is_a(concept, object)).then_some((position, other))
        })
    }

    fn blank_tag(&self) -> Option<&str> {
        self.blank_tag.as_deref()
    }

    fn is_feature(&self, name: Value) -> bool {
        self.view.ontology().knows(Predicate::feature(name))
    }

    fn with_parent_features(&self, feature: Value) -> Vec<Value> {
        self.view.ontology().with_parent_features(feature)
    }

    fn is_object(&self, name: Value) -> bool {
        self.view.names().name_index.has(name, self.view.ontology())
    }

    fn held(&self, feature: Value, concept: Value, objects: &[Value]) -> Result<Vec<ExistingKind>> {
        // For each kind: its values, and its first fact as an example.
        let mut kinds: BTreeMap<Kind, (Vec<Value>, Option<[Value; 2]>)> = BTreeMap::new();
        for (subject, value) in self.facts_of_peers(feature, concept, objects)? {
            let (values, first) = kinds.entry(value.kind()).or_default();
            values.push(value);
            *first = Some(first.map_or([subject, value], |first| first.min([subject, value])));
        }
        let earlier = self.withdrawn.iter().filter(|batch| batch.predicate == Predicate::feature(feature));
        earlier
            .flat_map(|batch| batch.rows())
            .for_each(|(row, _)| kinds.entry(row[1].kind()).or_default().0.push(row[1]));
        let relied_on =
            |kind| (kind == Kind::Name && rests_on_names(self.view, feature)).then(|| message!(held_in_rules));
        let mut held = Vec::from_iter(kinds.into_iter().map(|(kind, (values, first))| ExistingKind {
            kind,
            values,
            place: first.and_then(|row| self.place_of(&Fact::new(feature, row))).or_else(|| relied_on(kind)),
        }));
        held.sort_by_key(|held| Reverse(held.values.len()));
        if let Some(kind) = FeatureSchema::declared(self.view.ontology(), feature).kind {
            held.insert(0, ExistingKind { kind, values: Vec::new(), place: Some(message!(held_by_range)) });
        }
        if let Some(kind) = held.is_empty().then(|| compared_kind(self.view, feature)).flatten() {
            held.push(ExistingKind { kind, values: Vec::new(), place: Some(message!(held_in_comparison)) });
        }
        Ok(held)
    }
}

/// The features in use by their column names, so that a column `HAS CHILD` or `haschild` finds an existing `has_child`
/// or `hasChild`. A feature that is spelled exactly like the column, or whose column name is ambiguous, is left to
/// ordinary name resolution.
fn features_by_column_name(view: &TransactionView) -> FxHashMap<String, Value> {
    let mut found: FxHashMap<String, Vec<Value>> = FxHashMap::default();
    for predicate in view.ontology().predicates() {
        if predicate.arity == 2 && !predicate.name.is_rdf_machinery() {
            found.entry(column_name(&predicate.name.to_string())).or_default().push(predicate.name);
        }
    }
    found.into_iter().filter(|(_, features)| features.len() == 1).map(|(name, features)| (name, features[0])).collect()
}
