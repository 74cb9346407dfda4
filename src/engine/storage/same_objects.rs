//! The names that `owl:sameAs` makes one object.
//!
//! A fact that is stated with one of an object's names holds with all of them. So joins, negation and rules with
//! constants need to know nothing of this. Whatever counts or lists objects takes each once, by its usual name.

use std::sync::{Mutex, PoisonError};

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::relation::Segment;
use super::rows::Rows;
use crate::model::{Datum, Kind, Predicate, Value, Values};

#[derive(Default)]
pub struct SameObjects {
    /// The version of the last change to the links.
    pub(in crate::engine) version: u64,
    /// The names of each object that has several, the usual one first.
    objects: Vec<Vec<Value>>,
    object_of: FxHashMap<Value, usize>,
    /// Each relation's rows under all their names, with the version of the relation.
    copies: Mutex<FxHashMap<Predicate, (u64, Option<Segment>)>>,
}

impl SameObjects {
    pub(super) fn new<'a>(version: u64, links: impl Iterator<Item = &'a [Value]>) -> SameObjects {
        let is_link = |link: &&[Value]| link[0] != link[1] && link.iter().all(|name| name.kind() == Kind::Name);
        let links = Vec::from_iter(links.filter(is_link));
        // Data links its own names to other people's, so a name that links is more familiar than one that is linked.
        let linking = FxHashSet::from_iter(links.iter().map(|link| link[0]));
        let mut names = Vec::from_iter(FxHashSet::from_iter(links.iter().copied().flatten().copied()));
        names.sort_by_cached_key(|&name| (matches!(name.datum(), Datum::Blank(_)), !linking.contains(&name), name));
        let numbers: FxHashMap<Value, usize> = names.iter().copied().zip(0..).collect();
        let mut sets = UnionFind::new(names.len());
        links.iter().for_each(|link| _ = sets.union(numbers[&link[0]], numbers[&link[1]]));

        let (mut same, mut objects) = (SameObjects { version, ..SameObjects::default() }, FxHashMap::default());
        for (name, set) in names.into_iter().zip(sets.into_labeling()) {
            let object = *objects.entry(set).or_insert(same.objects.len());
            same.objects.resize_with(objects.len(), Vec::new);
            same.objects[object].push(name);
            same.object_of.insert(name, object);
        }
        same
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub fn has_other_names(&self, name: Value) -> bool {
        self.object_of.contains_key(&name)
    }

    /// All the names of the object, the usual one first.
    pub fn names<'a>(&'a self, name: &'a Value) -> &'a [Value] {
        self.object_of.get(name).map_or(std::slice::from_ref(name), |&object| &self.objects[object])
    }

    #[inline]
    pub fn usual_name(&self, name: Value) -> Value {
        if self.is_empty() { name } else { self.names(&name)[0] }
    }

    /// The distinct rows, with each object under its usual name.
    pub fn once_each(&self, rows: Rows) -> Rows {
        if self.is_empty() {
            return rows;
        }
        let (mut kept, mut seen) = (Rows::new(rows.width()), FxHashSet::default());
        rows.iter()
            .map(|row| self.usual_row(row))
            .filter(|row| seen.insert(row.clone()))
            .for_each(|row| kept.push(row));
        kept
    }

    /// How many rows these become under all their names.
    pub fn count_copies<'a>(&self, rows: impl Iterator<Item = &'a [Value]>) -> usize {
        let count = |row: &Values| row.iter().map(|name| self.names(name).len()).fold(1, usize::saturating_mul);
        self.affected(rows).iter().map(count).fold(0, usize::saturating_add)
    }

    /// Those `rows` of a relation that have an object with several names, under all of them.
    pub(super) fn copies<'a>(
        &self,
        predicate: Predicate,
        version: u64,
        rows: impl Iterator<Item = &'a [Value]>,
    ) -> Option<Segment> {
        let cache = || self.copies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, copies)) = cache().get(&predicate).filter(|cached| cached.0 == version) {
            return copies.clone();
        }
        let mut copies = Rows::new(predicate.arity.into());
        for row in self.affected(rows) {
            let choices = Vec::from_iter(row.iter().map(|name| self.names(name)));
            for mut number in 0..choices.iter().map(|names| names.len()).product() {
                copies.push(choices.iter().map(|names| {
                    let name = names[number % names.len()];
                    number /= names.len();
                    name
                }));
            }
        }
        let copies = Segment::implied(copies);
        cache().insert(predicate, (version, copies.clone()));
        copies
    }

    fn affected<'a>(&self, rows: impl Iterator<Item = &'a [Value]>) -> FxHashSet<Values> {
        rows.filter(|row| row.iter().any(|&name| self.has_other_names(name))).map(|row| self.usual_row(row)).collect()
    }

    fn usual_row(&self, row: &[Value]) -> Values {
        row.iter().map(|&name| self.usual_name(name)).collect()
    }
}
