//! The constraints on a feature's values, gathered in one place for checks, imports, requests and SQL.

use super::{Declaration, Fact, Kind, Ontology, Quality, Range, Value};

/// The constraints declared for a feature or inherited from its parent features.
#[derive(Clone, Debug, Default)]
pub struct FeatureSchema {
    /// The kind of every value; `None` if that is not known, or they are mixed.
    pub kind: Option<Kind>,
    /// Which of the feature and its ancestors are declared `single`: at most one value for each subject.
    pub single: Vec<Value>,
    /// Whether a missing value is unknown, and not false.
    pub open: bool,
    /// What the subject of a stated fact must be an instance of.
    pub domain: Vec<Value>,
    /// What the value of a stated fact must be.
    pub range: Vec<Range>,
}

impl FeatureSchema {
    /// The schema from declarations alone, so `kind` comes from the range. `Database::feature_schema` also infers the
    /// kind of a table's column from its values.
    pub fn declared(ontology: &Ontology, name: Value) -> FeatureSchema {
        let mut schema = FeatureSchema { open: ontology.has_quality(name, Quality::Open), ..FeatureSchema::default() };
        for name in ontology.with_parent_features(name) {
            for declaration in ontology.about(name) {
                match *declaration {
                    Declaration::Domain { feature, concept } if feature == name => schema.domain.push(concept),
                    Declaration::Range { feature, range } if feature == name => schema.range.push(range),
                    Declaration::Quality { quality: Quality::Single, .. } => schema.single.push(name),
                    _ => {}
                }
            }
        }
        schema.domain.retain(|&concept| concept != Value::OBJECT);
        schema.range.retain(|&range| range != Range::Concept(Value::OBJECT));
        // `Range::Kind` sorts after `Range::Concept`, so `max` prefers a declared kind, which is more precise.
        schema.kind = schema.range.iter().max().map(|range| match *range {
            Range::Kind(kind) => kind,
            Range::Concept(_) => Kind::Name,
        });
        schema
    }

    /// Each concept that stating `fact` requires an object to have, with that object.
    pub fn memberships(&self, fact: &Fact) -> impl Iterator<Item = (Value, Value)> {
        let (subject, value) = (fact.values[0], fact.values[1]);
        let ranges = self.range.iter().filter_map(move |&range| match range {
            Range::Concept(concept) => Some((concept, value)),
            Range::Kind(_) => None,
        });
        self.domain.iter().map(move |&concept| (concept, subject)).chain(ranges)
    }

    pub fn is_single(&self) -> bool {
        !self.single.is_empty()
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const ANY: Kinds = Kinds(0b1111);

    pub fn of(kind: Kind) -> Kinds {
        Kinds(1 << kind as u8)
    }

    pub fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn intersection(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub fn contains(self, kind: Kind) -> bool {
        self.intersection(Kinds::of(kind)) != Kinds::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        [Kind::Name, Kind::Number, Kind::Date, Kind::Text].into_iter().filter(move |&kind| self.contains(kind))
    }

    /// The kind, if there is just one.
    pub fn only(self) -> Option<Kind> {
        self.iter().next().filter(|&kind| self == Kinds::of(kind))
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Kinds {
        kinds.into_iter().map(Kinds::of).fold(Kinds::NONE, Kinds::union)
    }
}
