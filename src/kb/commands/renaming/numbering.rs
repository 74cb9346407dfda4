//! Renames numbered objects along with their concept. A table with numeric keys names its rows after the concept, so
//! `claim_17` follows `claim`. A feature or category that only looks like such a name is left alone.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::exchange;
use crate::kb::snapshot::TransactionView;
use crate::model::{Declaration, Renaming, Result, Source, Value, error};

pub struct Numbering {
    pub from: String,
    pub to: String,
    objects: FxHashSet<Value>,
    predicates: FxHashSet<Value>,
    /// The numbered names of the new concept that are in use.
    namesakes: FxHashSet<Value>,
    uses: BTreeMap<Source, NumberedNames>,
}

/// The numbered names in one file.
#[derive(Default)]
struct NumberedNames {
    renamed: FxHashSet<Value>,
    kept: BTreeSet<Value>,
}

pub fn numbering_for(view: &TransactionView, from: Value, to: Value) -> Option<Numbering> {
    let is_its_table =
        |declaration: &Declaration| matches!(declaration, Declaration::Table(layout) if layout.concept == from);
    (from.to_string() != to.to_string() && view.ontology().about(from).any(is_its_table)).then(|| Numbering {
        from: from.to_string(),
        to: to.to_string(),
        objects: numbered_objects(view, from),
        predicates: view.ontology().predicates().into_iter().map(|predicate| predicate.name).collect(),
        namesakes: FxHashSet::default(),
        uses: BTreeMap::new(),
    })
}

/// The concept's numbered objects: its instances, and absent rows that a case or a column of links still refers to.
fn numbered_objects(view: &TransactionView, concept: Value) -> FxHashSet<Value> {
    let (database, name) = (&view.knowledge().database, concept.to_string());
    let is_numbered = |value: &Value| key_of(*value, &name).is_some();
    let mut objects = FxHashSet::default();
    for (layer, predicate, _) in database.relations() {
        if predicate.arity == 1 && view.ontology().with_ancestors([predicate.name]).contains(&concept) {
            objects.extend(database.column(layer, predicate, 0).filter(is_numbered));
        }
    }
    if objects.is_empty() {
        return objects;
    }
    let mut absent = Vec::new();
    for (layer, predicate, _) in database.relations() {
        let values = || database.column(layer, predicate, 1).filter(is_numbered);
        if predicate.arity == 2 && !predicate.is_internal() && values().any(|value| objects.contains(&value)) {
            absent.extend(values());
        }
    }
    let judged = view.knowledge().teachings.cases.iter().flat_map(|case| case.step.task.values.iter().copied());
    objects.extend(judged.filter(is_numbered).chain(absent));
    objects
}

impl Numbering {
    /// The name under the new concept, be it an object or not.
    pub fn respelled(&self, name: Value) -> Option<Value> {
        key_of(name, &self.from).map(|key| Value::name(&format!("{}_{key}", self.to)))
    }

    pub fn renamed(&self, name: Value) -> Option<Value> {
        self.objects.contains(&name).then(|| self.respelled(name))?
    }

    /// Records one use of `name`, and returns its new name if this use is renamed. An object may share its name with a
    /// feature, which is not renamed.
    pub fn visit(&mut self, name: Value, is_argument: bool, source: Source) -> Option<Value> {
        self.namesakes.extend(key_of(name, &self.to).map(|_| name));
        key_of(name, &self.from)?;
        let renamed = self.renamed(name).filter(|_| is_argument || !self.predicates.contains(&name));
        let uses = self.uses.entry(source).or_default();
        if renamed.is_some() {
            uses.renamed.insert(name);
        } else if is_argument || !source.path().is_some_and(exchange::is_table) {
            // A table's headers are never taken for objects.
            uses.kept.insert(name);
        }
        renamed
    }

    /// Notes the names in a teaching statement, and tells whether any is renamed.
    pub fn visit_text(&mut self, text: &str, source: Source) -> bool {
        let mut is_changed = false;
        for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            if word.starts_with(&self.from) {
                is_changed |= self.visit(Value::name(word), !piece.ends_with('('), source).is_some();
            }
        }
        is_changed
    }

    /// The first of the new names.
    pub fn example(&self) -> Option<Value> {
        self.objects.iter().min().and_then(|&object| self.respelled(object))
    }

    /// The first of the new names that is in use already.
    pub fn taken(&self) -> Option<Value> {
        self.objects
            .iter()
            .filter_map(|&object| self.respelled(object))
            .filter(|new| self.namesakes.contains(new))
            .min()
    }

    /// Fails if a file uses one name both as a renamed object and as something that keeps its name. A file's renamings
    /// apply to every occurrence of a name.
    pub fn check_files(&self) -> Result<()> {
        for (path, uses) in self.uses.iter().filter_map(|(source, uses)| Some((source.path()?, uses))) {
            if let Some(name) = uses.kept.iter().find(|name| uses.renamed.contains(name)) {
                return Err(error!(renamed_object_is_feature, path, name));
            }
        }
        Ok(())
    }

    /// The renamings for a file: one pattern for all the numbered objects, and an exemption for each name that only
    /// looks like one.
    pub fn renamings(&self, source: Source) -> Vec<Renaming> {
        let uses = self.uses.get(&source);
        if self.objects.is_empty() || uses.is_some_and(|uses| uses.renamed.is_empty() && !uses.kept.is_empty()) {
            return Vec::new();
        }
        let kept = uses.into_iter().flat_map(|uses| &uses.kept).map(|&name| (name, name));
        kept.chain([self.patterns()]).map(|(from, to)| Renaming { source, from, to }).collect()
    }

    /// The patterns that match all the old numbered names, and all the new ones.
    pub fn patterns(&self) -> (Value, Value) {
        (Renaming::all_numbered(&self.from), Renaming::all_numbered(&self.to))
    }

    pub fn is_predicate(&self, name: Value) -> bool {
        self.predicates.contains(&name)
    }
}

fn key_of(name: Value, concept: &str) -> Option<&'static str> {
    Renaming::split_numbered(name).filter(|(own, _)| *own == concept).map(|(_, key)| key)
}
