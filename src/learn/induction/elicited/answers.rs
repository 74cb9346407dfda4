//! What the expert has said so far about an adopted feature, and which objects still lack it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::learn::induction::probes::paths::Graph;
use crate::learn::induction::{Evidence, Hop};
use crate::model::Value;

/// How many links may lie between an example and the object that has the feature.
const MOST_LINKS: usize = 2;
/// A feature that lacks no more than this share of its values is searched like any column.
const FEW_BLANKS: f32 = 0.15;

/// All of one object's values for the feature. It is empty if the expert said that there is none. A member of a concept
/// holds the concept's name.
pub type Held = SmallVec<[Value; 2]>;

#[derive(Clone)]
pub struct Answers {
    pub name: Value,
    /// The links from an example to the objects that have the feature, and last the feature itself.
    pub path: Vec<Hop>,
    pub known: Vec<(Holder, Held)>,
    pub blank: Vec<Holder>,
}

/// An object that has the feature: an example, or something that examples are linked to, such as their employer.
#[derive(Clone)]
pub struct Holder {
    pub object: Value,
    /// The examples that lead to it, with their outcomes.
    pub examples: Vec<(Value, Value)>,
}

impl Answers {
    /// `None` if no example leads to an object that has the feature.
    pub fn about(name: Value, evidence: &Evidence, graph: &Graph) -> Option<Answers> {
        let is_concept = evidence.concepts.iter().any(|concept| concept.name == name);
        let last = if is_concept { Hop::Is(name) } else { Hop::Forward(name) };
        let route = route(last, evidence, graph)?;
        let mut holders: BTreeMap<Value, Vec<(Value, Value)>> = BTreeMap::new();
        for &example in &evidence.labels {
            graph.walk(&route, example.0)?.0.iter().for_each(|&end| holders.entry(end).or_default().push(example));
        }
        let mut answers = Answers { name, path: [&route[..], &[last]].concat(), known: Vec::new(), blank: Vec::new() };
        for (object, mut examples) in holders {
            examples.sort();
            let holder = Holder { object, examples };
            match graph.walk(&[last], object)? {
                (_, true) => answers.blank.push(holder),
                (ends, _) if is_concept => answers.known.push((holder, ends.iter().map(|_| name).collect())),
                (mut ends, _) => {
                    ends.sort();
                    answers.known.push((holder, Held::from_slice(&ends)));
                }
            }
        }
        Some(answers)
    }

    pub fn is_sparse(&self) -> bool {
        self.blank.len() as f32 > FEW_BLANKS * (self.known.len() + self.blank.len()) as f32
    }

    /// The examples for which every value is known, with their outcomes.
    pub fn examples(&self) -> Vec<(Value, Value)> {
        let waiting = FxHashSet::from_iter(self.blank.iter().flat_map(|holder| &holder.examples));
        let mut examples = Vec::from_iter(self.known.iter().flat_map(|(holder, _)| holder.examples.iter().copied()));
        examples.retain(|example| !waiting.contains(example));
        examples.sort();
        examples.dedup();
        examples
    }

    /// The objects without a value that `starts` lead to, sorted.
    pub fn lacking_for(&self, starts: &[Value], graph: &Graph) -> BTreeSet<Value> {
        let (route, feature) = self.path.split_at(self.path.len() - 1);
        let holders = starts.iter().filter_map(|&start| graph.walk(route, start)).flat_map(|(ends, _)| ends);
        holders.filter(|&holder| graph.walk(feature, holder).is_some_and(|(_, is_missing)| is_missing)).collect()
    }

    /// Gives `object` these values in `evidence`.
    pub fn fill(&self, evidence: &mut Evidence, object: Value, held: &Held) {
        if let Some(concept) = evidence.concepts.iter_mut().find(|concept| concept.name == self.name) {
            concept.missing.remove(&object);
            let _ = if held.is_empty() { concept.members.remove(&object) } else { concept.members.insert(object) };
        } else if let Some(feature) = evidence.features.iter_mut().find(|feature| feature.name == self.name) {
            feature.missing.remove(&object);
            feature.values.remove(&object);
            feature.values.extend((!held.is_empty()).then(|| (object, held.clone())));
        }
    }
}

/// The fewest links that lead from the examples to objects with a value for `feature`; of several, those that reach most.
fn route(feature: Hop, evidence: &Evidence, graph: &Graph) -> Option<Vec<Hop>> {
    let onward = |hop, from: &FxHashSet<Value>| -> FxHashSet<Value> {
        from.iter().filter_map(|&object| graph.walk(&[hop], object)).flat_map(|(ends, _)| ends).collect()
    };
    let has_value = |object: &&Value| graph.walk(&[feature], **object).is_some_and(|(ends, _)| !ends.is_empty());
    let mut links = graph.links();
    links.retain(|link| link.name() != feature.name());
    links.sort();
    let mut routes = vec![(Vec::new(), FxHashSet::from_iter(evidence.labels.iter().map(|&(object, _)| object)))];
    loop {
        let counted = routes.iter().rev().map(|(route, ends)| (ends.iter().filter(has_value).count(), route));
        let (answers, best) = counted.max_by_key(|&(answers, _)| answers)?;
        if answers > 0 || best.len() == MOST_LINKS {
            return (answers > 0).then(|| best.clone());
        }
        let longer = routes.iter().flat_map(|(route, ends)| {
            links.iter().map(move |&link| ([&route[..], &[link]].concat(), onward(link, ends)))
        });
        routes = longer.filter(|(_, ends)| !ends.is_empty()).collect();
    }
}
