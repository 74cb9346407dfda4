//! What the search reads: past decisions and the facts around them, as plain data.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::model::Value;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Each decided object with its outcome. One that is listed twice counts twice.
    pub labels: Vec<(Value, Value)>,
    /// Objects of the same kind whose outcome is not known.
    pub undecided: Vec<Value>,
    pub concepts: Vec<Concept>,
    pub features: Vec<Feature>,
    /// The features and concepts that the expert added with `adopt`, sorted.
    pub elicited: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Concept {
    pub name: Value,
    pub members: FxHashSet<Value>,
    /// The objects whose membership is unknown because of a missing value.
    pub missing: FxHashSet<Value>,
}

/// A column of a table, or a link between objects.
#[derive(Clone, Debug)]
pub struct Feature {
    pub name: Value,
    pub values: Links,
    /// The subjects whose value is missing, as opposed to absent.
    pub missing: FxHashSet<Value>,
}

pub type Links = FxHashMap<Value, SmallVec<[Value; 2]>>;

impl Evidence {
    /// The objects: everything that has a label, a concept or a feature. All other values are plain values.
    pub fn objects(&self) -> FxHashSet<Value> {
        let mut objects: FxHashSet<Value> = self.labels.iter().map(|&(object, _)| object).collect();
        objects.extend(self.concepts.iter().flat_map(|concept| &concept.members));
        objects.extend(self.features.iter().flat_map(|feature| feature.values.keys()));
        objects.retain(|object| !object.is_ordered());
        objects
    }

    /// The evidence without these examples and undecided objects, and without their facts.
    pub fn without_objects(&self, dropped: &FxHashSet<Value>) -> Evidence {
        let others = |objects: &FxHashSet<Value>| objects.difference(dropped).copied().collect();
        let concept =
            |one: &Concept| Concept { name: one.name, members: others(&one.members), missing: others(&one.missing) };
        let feature = |one: &Feature| {
            let values = one.values.iter().filter(|(subject, _)| !dropped.contains(subject));
            let values = values.map(|(&subject, values)| (subject, values.clone())).collect();
            Feature { name: one.name, values, missing: others(&one.missing) }
        };
        Evidence {
            labels: self.labels.iter().copied().filter(|(object, _)| !dropped.contains(object)).collect(),
            undecided: self.undecided.iter().copied().filter(|object| !dropped.contains(object)).collect(),
            concepts: self.concepts.iter().map(concept).collect(),
            features: self.features.iter().map(feature).collect(),
            elicited: self.elicited.clone(),
        }
    }

    /// The evidence without these features and concepts.
    pub fn without(&self, names: &[Value]) -> Evidence {
        Evidence {
            labels: self.labels.clone(),
            undecided: self.undecided.clone(),
            concepts: self.concepts.iter().filter(|concept| !names.contains(&concept.name)).cloned().collect(),
            features: self.features.iter().filter(|feature| !names.contains(&feature.name)).cloned().collect(),
            elicited: self.elicited.clone(),
        }
    }
}

impl Concept {
    pub fn new(name: Value, members: impl IntoIterator<Item = Value>) -> Concept {
        Concept { name, members: members.into_iter().collect(), missing: FxHashSet::default() }
    }
}

impl Feature {
    pub fn new(name: Value, pairs: impl IntoIterator<Item = (Value, Value)>) -> Feature {
        Feature { name, values: links(pairs), missing: FxHashSet::default() }
    }

    pub fn of(&self, subject: Value) -> &[Value] {
        self.values.get(&subject).map_or(&[], |values| values)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        self.values.iter().flat_map(|(&subject, values)| values.iter().map(move |&value| (subject, value)))
    }
}

pub fn links(pairs: impl IntoIterator<Item = (Value, Value)>) -> Links {
    let mut links = Links::default();
    for (from, to) in pairs {
        links.entry(from).or_default().push(to);
    }
    links
}
