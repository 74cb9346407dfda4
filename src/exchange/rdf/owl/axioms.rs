//! Which triples the declarations of an ontology are made from.

use super::classes::CONSTRUCTS;
use crate::exchange::rdf::terms::RdfVocabulary::{self, Owl, Prentice, Rdf, Rdfs, Swrl};
use crate::model::{Datum, Fact, Predicate};

const OTHER_OWL: [&str; 16] = [
    "equivalentClass",
    "equivalentProperty",
    "inverseOf",
    "propertyChainAxiom",
    "someValuesFrom",
    "allValuesFrom",
    "hasValue",
    "hasSelf",
    "cardinality",
    "minCardinality",
    "maxCardinality",
    "qualifiedCardinality",
    "minQualifiedCardinality",
    "maxQualifiedCardinality",
    "onClass",
    "onDataRange",
];

/// Whether a triple affects what is inferred. A list's triple does if the list belongs to one of the
/// [`list_axioms`].
pub fn states_axiom(fact: &Fact) -> bool {
    match (RdfVocabulary::of(fact.name), &fact.values[..]) {
        (Some((Rdfs, "subClassOf" | "subPropertyOf" | "domain" | "range")), [_, _]) => true,
        (Some((Owl, name)), [_, _]) => CONSTRUCTS.contains(&name) || OTHER_OWL.contains(&name),
        (Some((Owl, "SymmetricProperty" | "TransitiveProperty") | (Prentice, "OpenProperty" | "OpenClass")), [_]) => {
            true
        }
        (Some((Owl, "FunctionalProperty")), [feature]) => matches!(feature.datum(), Datum::Name(_)),
        (Some((Swrl, _)), _) => true,
        _ => false,
    }
}

/// The properties of axioms whose values are lists.
pub fn list_axioms() -> impl Iterator<Item = Predicate> {
    let owl =
        ["intersectionOf", "unionOf", "disjointUnionOf", "oneOf", "propertyChainAxiom"].map(|name| Owl.term(name));
    owl.into_iter().chain(["body", "head", "arguments"].map(|name| Swrl.term(name))).map(Predicate::feature)
}

/// `rdf:first` and `rdf:rest`.
pub fn list_properties() -> [Predicate; 2] {
    ["first", "rest"].map(|name| Predicate::feature(Rdf.term(name)))
}
