//! Which names are in use, and which IRIs go by each local name.

use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::model::{Change, Datum, Declaration, Direction, Kind, Ontology, Value};

const CHUNK: usize = 1024;

/// Counts the uses of each name. Cloning it is cheap, and a write copies only the chunks that it touches.
#[derive(Clone, Default)]
pub struct NameIndex {
    /// How often each interned value occurs in a stated fact.
    counts: imbl::Vector<Arc<[u32; CHUNK]>>,
    /// Every IRI ever seen, by its local name. Lookups filter out those no longer in use.
    iris: imbl::GenericHashMap<&'static str, SmallVec<[Value; 2]>, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>,
}

impl NameIndex {
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Facts(direction, batch) => self.count(*direction, &batch.values),
            Change::Declaration(Direction::Add, declaration, _) => {
                declaration.predicates().into_iter().for_each(|predicate| self.index(predicate.name));
            }
            _ => {}
        }
    }

    pub fn count(&mut self, direction: Direction, values: &[Value]) {
        let mut fresh = Vec::new();
        for run in uses_by_slot(values).chunk_by(|a, b| a.0 as usize / CHUNK == b.0 as usize / CHUNK) {
            let chunk = run[0].0 as usize / CHUNK;
            if self.counts.len() <= chunk {
                self.counts.extend(std::iter::repeat_n(Arc::new([0; CHUNK]), chunk + 1 - self.counts.len()));
            }
            let counts = Arc::make_mut(&mut self.counts[chunk]);
            for &(slot, uses) in run {
                let count = &mut counts[slot as usize % CHUNK];
                fresh.extend((*count == 0).then(|| Value::from_slot(slot as usize)));
                *count =
                    if direction == Direction::Add { count.saturating_add(uses) } else { count.saturating_sub(uses) };
            }
        }
        fresh.into_iter().for_each(|value| self.index(value));
    }

    /// Whether a fact or a declaration has the value.
    pub fn has(&self, value: Value, ontology: &Ontology) -> bool {
        let is_wording =
            |declaration: &Declaration| matches!(declaration, Declaration::Task(_) | Declaration::Solution(_));
        self.is_stated(value) || ontology.about(value).any(|declaration| !is_wording(declaration))
    }

    /// Whether a fact has the value as an argument.
    pub fn is_stated(&self, value: Value) -> bool {
        value.slot().and_then(|slot| Some(self.counts.get(slot / CHUNK)?[slot % CHUNK])).is_some_and(|count| count > 0)
    }

    pub fn iris_named<'a>(&'a self, local: &str, ontology: &'a Ontology) -> impl Iterator<Item = Value> + use<'a> {
        let iris = if self.iris.is_empty() { None } else { self.iris.get(local) };
        iris.into_iter().flatten().copied().filter(|&iri| self.has(iri, ontology))
    }

    /// The IRI, if it is in use. Interns nothing, as most text that is asked about is no IRI.
    pub fn iri(&self, iri: &str, ontology: &Ontology) -> Option<Value> {
        self.iris_named(Datum::Iri(iri).local_name()?, ontology).find(|known| known.as_str() == Some(iri))
    }

    /// The names and IRIs in facts, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = Value> {
        let counts = self.counts.iter().flat_map(|chunk| chunk.iter()).enumerate();
        counts
            .filter(|(_, count)| **count > 0)
            .map(|(slot, _)| Value::from_slot(slot))
            .filter(|value| value.kind() == Kind::Name)
    }

    fn index(&mut self, value: Value) {
        if let Some(local) = value.local_name()
            && self.iris.get(local).is_none_or(|iris| !iris.contains(&value))
        {
            self.iris.entry(local).or_default().push(value);
        }
    }
}

/// The slots of the values, with how often they occur. They are sorted, so that each chunk is looked up once.
fn uses_by_slot(values: &[Value]) -> Vec<(u32, u32)> {
    let slots = || values.iter().filter_map(|value| value.slot());
    let Some(last) = slots().max() else { return Vec::new() };
    if last > 4 * values.len() {
        let mut uses = Vec::from_iter(slots().map(|slot| (slot as u32, 1)));
        uses.sort_unstable();
        return uses;
    }
    let mut uses = vec![0; last + 1];
    slots().for_each(|slot| uses[slot] += 1);
    (0..).zip(uses).filter(|&(_, uses)| uses > 0).collect()
}
