//! Triples that are axioms in other words: by a property below one of RDFS or OWL, or by `owl:sameAs` between classes.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_users;
use crate::exchange::import::ImportJob;
use crate::exchange::rdf::Triple;
use crate::exchange::rdf::terms::RdfVocabulary::{self, Owl, Rdf, Rdfs};
use crate::model::Value;

/// The same triples in the usual words.
pub fn restated(triples: &[Triple], job: &ImportJob) -> Vec<Triple> {
    let mut parents: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let (mut classes, mut properties) = (FxHashSet::default(), FxHashSet::default());
    for &Triple { subject, property, object, .. } in triples {
        properties.insert(property);
        match (RdfVocabulary::of(property), RdfVocabulary::of(object)) {
            (Some((Rdfs, "subPropertyOf")), _) => parents.entry(subject).or_default().push(object),
            (Some((Owl, "equivalentProperty")), _) => {
                parents.entry(subject).or_default().push(object);
                parents.entry(object).or_default().push(subject);
            }
            (Some((Rdf, "type")), Some((_, "Class"))) => classes.extend([subject]),
            (Some((Rdf, "type")), Some((_, kind))) if kind.ends_with("Property") => properties.extend([subject]),
            (Some((Rdf, "type")), None) => classes.extend([object]),
            (Some((Rdfs, "subClassOf")), _) => classes.extend([subject, object]),
            _ => {}
        }
    }
    let terms_above = |property: Value| {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![property]);
        while let Some(property) = waiting.pop() {
            if found.insert(property) && is_users(property) {
                waiting.extend(parents.get(&property).into_iter().flatten());
                waiting.extend(job.context.with_parent_features(property));
            }
        }
        found.retain(|&term| term != property && RdfVocabulary::of(term).is_some());
        found
    };
    let (mut above, mut restated, same_as) = (FxHashMap::default(), Vec::new(), Owl.term("sameAs"));
    for &triple in triples {
        let terms = above.entry(triple.property).or_insert_with(|| terms_above(triple.property));
        restated.extend(terms.iter().map(|&property| Triple { property, ..triple }));
        for (names, term) in [(&classes, "equivalentClass"), (&properties, "equivalentProperty")] {
            if triple.property == same_as && (names.contains(&triple.subject) || names.contains(&triple.object)) {
                restated.push(Triple { property: Owl.term(term), ..triple });
            }
        }
    }
    restated
}
