//! Class and property expressions, read from their triples.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::exchange::import::ImportJob;
use crate::exchange::rdf::Triple;
use crate::exchange::rdf::terms::RdfVocabulary::{Owl, Rdf, Rdfs, Xsd};
use crate::exchange::rdf::terms::{self, RdfVocabulary};
use crate::model::{Atom, Datum, Result, Term, Value, message};

const MAX_DEPTH: usize = 64;
/// The most parts that an expression may have, with shared ones counted each time.
const MAX_SIZE: usize = 100_000;

/// A property, or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PropertyExpression {
    pub property: Value,
    pub inverse: bool,
}

impl PropertyExpression {
    pub fn inverted(self) -> PropertyExpression {
        PropertyExpression { inverse: !self.inverse, ..self }
    }

    pub fn atom(self, from: Term, to: Term) -> Atom {
        Atom::new(self.property, if self.inverse { [to, from] } else { [from, to] })
    }
}

/// The position of a class in [`Classes`]. Equal expressions have one id.
pub type ClassId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClassExpression {
    Thing,
    Named(Value),
    And(Vec<ClassId>),
    Or(Vec<ClassId>),
    Some(PropertyExpression, ClassId),
    All(PropertyExpression, ClassId),
    HasValue(PropertyExpression, Value),
    HasSelf(PropertyExpression),
    OneOf(Vec<Value>),
    /// What Datalog cannot state, such as a complement, by its node and the name of its construct.
    Opaque(Value, &'static str),
}

struct ClassEntry {
    class: ClassExpression,
    name: Value,
    depth: usize,
    size: usize,
}

pub struct Classes<'a> {
    job: &'a ImportJob<'a>,
    /// The triples in the vocabularies of RDF, RDFS, OWL and SWRL, by subject and property.
    about: FxHashMap<(Value, (RdfVocabulary, &'static str)), Vec<Value>>,
    entries: Vec<ClassEntry>,
    ids: FxHashMap<ClassExpression, ClassId>,
    /// The class of each node read so far. `None` while the node is being read, to detect cycles.
    nodes: FxHashMap<Value, Option<ClassId>>,
    /// Where the axiom that is being read stands.
    pub line: u32,
}

impl<'a> Classes<'a> {
    pub const THING: ClassId = 0;

    pub fn new(triples: &[Triple], job: &'a ImportJob<'a>) -> Classes<'a> {
        let mut about: FxHashMap<_, Vec<Value>> = FxHashMap::default();
        for triple in triples {
            if let Some(term) = RdfVocabulary::of(triple.property)
                .filter(|&term| term != (Rdf, "type") || !super::is_users(triple.object))
            {
                about.entry((triple.subject, term)).or_default().push(triple.object);
            }
        }
        let thing = ClassEntry { class: ClassExpression::Thing, name: Owl.term("Thing"), depth: 0, size: 1 };
        Classes { job, about, entries: vec![thing], ids: FxHashMap::default(), nodes: FxHashMap::default(), line: 0 }
    }

    pub fn get(&self, id: ClassId) -> &ClassExpression {
        &self.entries[id].class
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &ClassExpression)> {
        self.entries.iter().map(|entry| &entry.class).enumerate()
    }

    /// The predicate that stands for the class. An expression's predicate depends only on its contents, so it is the
    /// same in every file.
    pub fn name(&self, id: ClassId) -> Value {
        self.entries[id].name
    }

    pub fn has_type(&self, node: Value, term: (RdfVocabulary, &'static str)) -> bool {
        self.about
            .get(&(node, (Rdf, "type")))
            .is_some_and(|types| types.iter().any(|&it| RdfVocabulary::of(it) == Some(term)))
    }

    pub fn is_datatype(&self, node: Value) -> bool {
        matches!(
            RdfVocabulary::of(node),
            Some(
                (Xsd, _)
                    | (Rdf, "langString" | "PlainLiteral" | "XMLLiteral" | "HTML" | "JSON")
                    | (Owl, "real" | "rational")
            )
        ) || self.has_type(node, (Rdfs, "Datatype"))
            || self.has_type(node, (Owl, "DataRange"))
    }

    pub fn role(&self, node: Value) -> Option<PropertyExpression> {
        let inverse = terms::is_blank(node);
        let property = if inverse { self.owl(node, "inverseOf")? } else { node };
        (terms::is_resource(property) && !terms::is_blank(property)).then_some(PropertyExpression { property, inverse })
    }

    /// `None` unless it is a well-formed list.
    pub fn list(&self, mut node: Value) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        while RdfVocabulary::of(node) != Some((Rdf, "nil")) {
            items.push(self.only(node, (Rdf, "first"))?);
            node = self.only(node, (Rdf, "rest")).filter(|_| items.len() <= self.about.len())?;
        }
        Some(items)
    }

    /// The class that a node stands for where an axiom uses it.
    pub fn class(&mut self, node: Value) -> Result<ClassId> {
        self.class_at(node, 0)
    }

    /// The class expression that the node's own `owl:unionOf`, `owl:onProperty` or the like defines it as.
    pub fn definition(&mut self, node: Value, construct: &'static str, object: Value) -> Result<ClassId> {
        self.construct(node, construct, object, 0)
    }

    pub fn intern(&mut self, class: ClassExpression) -> Result<ClassId> {
        if let Some(&id) = self.ids.get(&class) {
            return Ok(id);
        }
        let parts = match &class {
            ClassExpression::And(parts) | ClassExpression::Or(parts) => parts.as_slice(),
            ClassExpression::Some(_, filler) | ClassExpression::All(_, filler) => std::slice::from_ref(filler),
            _ => &[],
        };
        let depth = parts.iter().map(|&part| self.entries[part].depth + 1).max().unwrap_or(0);
        let size = 1 + parts.iter().map(|&part| self.entries[part].size).sum::<usize>();
        if depth > MAX_DEPTH || size > MAX_SIZE {
            return Err(self.too_large());
        }
        let name = self.name_for(&class, parts);
        self.ids.insert(class.clone(), self.entries.len());
        self.entries.push(ClassEntry { class, name, depth, size });
        Ok(self.entries.len() - 1)
    }

    fn class_at(&mut self, node: Value, depth: usize) -> Result<ClassId> {
        match RdfVocabulary::of(node) {
            Some((Owl, "Thing") | (Rdfs, "Resource" | "Literal")) => return Ok(Self::THING),
            Some((Owl, "Nothing")) => return self.intern(ClassExpression::Opaque(node, "owl:Nothing")),
            _ if self.is_datatype(node) || !terms::is_resource(node) => {
                return self.intern(ClassExpression::Opaque(node, "datatype"));
            }
            _ if !terms::is_blank(node) => return self.intern(ClassExpression::Named(node)),
            _ if depth > MAX_DEPTH => return Err(self.too_large()),
            _ => {}
        }
        match self.nodes.get(&node) {
            Some(&Some(id)) => return Ok(id),
            Some(None) => return self.intern(ClassExpression::Opaque(node, "circular expression")),
            None => self.nodes.insert(node, None),
        };
        let construct = CONSTRUCTS.iter().find_map(|&construct| Some((construct, self.owl(node, construct)?)));
        let id = match construct {
            Some((construct, object)) => self.construct(node, construct, object, depth + 1)?,
            None => self.intern(ClassExpression::Named(node))?,
        };
        self.nodes.insert(node, Some(id));
        Ok(id)
    }

    fn construct(&mut self, node: Value, construct: &'static str, object: Value, depth: usize) -> Result<ClassId> {
        let class = match (construct, self.list(object), self.role(object)) {
            _ if RdfVocabulary::of(object) == Some((Rdf, "type")) => ClassExpression::Opaque(node, "rdf:type"),
            ("oneOf", Some(members), _) => ClassExpression::OneOf(members),
            ("intersectionOf" | "unionOf" | "disjointUnionOf", Some(members), _) => {
                let parts: Result<Vec<ClassId>> = members.iter().map(|&member| self.class_at(member, depth)).collect();
                let mut parts = parts?;
                parts.sort_unstable();
                parts.dedup();
                match parts[..] {
                    [only] => return Ok(only),
                    _ if construct == "intersectionOf" => ClassExpression::And(parts),
                    _ => ClassExpression::Or(parts),
                }
            }
            ("onProperty", _, Some(role)) => self.restriction(node, role, depth)?,
            ("complementOf", ..) => ClassExpression::Opaque(node, "owl:complementOf"),
            _ => ClassExpression::Opaque(node, "malformed expression"),
        };
        self.intern(class)
    }

    fn restriction(&mut self, node: Value, role: PropertyExpression, depth: usize) -> Result<ClassExpression> {
        if let Some(filler) = self.owl(node, "someValuesFrom") {
            return Ok(ClassExpression::Some(role, self.class_at(filler, depth)?));
        }
        if let Some(filler) = self.owl(node, "allValuesFrom") {
            return Ok(ClassExpression::All(role, self.class_at(filler, depth)?));
        }
        if let Some(value) = self.owl(node, "hasValue") {
            return Ok(ClassExpression::HasValue(role, value));
        }
        if self.owl(node, "hasSelf").is_some_and(|truth| truth.as_str() == Some("true")) {
            return Ok(ClassExpression::HasSelf(role));
        }
        let counted = ClassExpression::Opaque(node, "cardinality");
        let bound = |names: [&'static str; 2]| names.iter().find_map(|name| self.owl(node, name)?.as_small_integer());
        let (least, exactly) =
            (bound(["minCardinality", "minQualifiedCardinality"]), bound(["cardinality", "qualifiedCardinality"]));
        if least.or(exactly).is_none_or(|count| count < 1) {
            return Ok(counted);
        }
        let filler = self.owl(node, "onClass").or(self.owl(node, "onDataRange"));
        let is_all = least == Some(1) && exactly.or(bound(["maxCardinality", "maxQualifiedCardinality"])).is_none();
        let some = ClassExpression::Some(role, filler.map_or(Ok(Self::THING), |filler| self.class_at(filler, depth))?);
        Ok(if is_all { some } else { ClassExpression::And(vec![self.intern(some)?, self.intern(counted)?]) })
    }

    /// Such as `_:takesCourse_some_Course_1f0c…`, which reads well in a proof.
    fn name_for(&self, class: &ClassExpression, parts: &[ClassId]) -> Value {
        let mut names: Vec<Value> = parts.iter().map(|&part| self.name(part)).collect();
        names.sort();
        let (role, word, names) = match class {
            ClassExpression::Named(name) | ClassExpression::Opaque(name, _) => return *name,
            ClassExpression::Thing => return self.name(Self::THING),
            ClassExpression::And(_) => (None, "all_of", names),
            ClassExpression::Or(_) => (None, "any_of", names),
            ClassExpression::OneOf(members) => (None, "one_of", members.clone()),
            ClassExpression::Some(role, _) => (Some(role), "some", names),
            ClassExpression::All(role, _) => (Some(role), "only", names),
            ClassExpression::HasValue(role, value) => (Some(role), "value", vec![*value]),
            ClassExpression::HasSelf(role) => (Some(role), "self", names),
        };
        let mut words =
            Vec::from_iter(role.map(|role| format!("{}{}", if role.inverse { "inverse_" } else { "" }, role.property)));
        words.push(word.to_owned());
        words.extend(names.iter().take(3).filter(|&&name| !terms::is_blank(name)).map(Value::to_string));
        let readable: String =
            words.join("_").chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(60).collect();
        let contents = bincode::serialize(&(word, role.map(|role| (role.property, role.inverse)), names));
        let hash: String =
            Sha256::digest(contents.unwrap_or_default()).iter().take(6).map(|byte| format!("{byte:02x}")).collect();
        Value::new(Datum::Blank(&format!("{readable}_{hash}")))
    }

    fn owl(&self, node: Value, property: &'static str) -> Option<Value> {
        self.only(node, (Owl, property))
    }

    /// The node's value of a property, if it has exactly one.
    pub fn only(&self, node: Value, property: (RdfVocabulary, &'static str)) -> Option<Value> {
        match self.about.get(&(node, property))?[..] {
            [object] => Some(object),
            _ => None,
        }
    }

    fn too_large(&self) -> crate::model::Error {
        self.job.over_limit(self.line, message!(owl_class_too_large, levels = MAX_DEPTH, parts = MAX_SIZE))
    }
}

/// The OWL properties that define the class that is their subject.
pub const CONSTRUCTS: [&str; 6] =
    ["intersectionOf", "unionOf", "disjointUnionOf", "oneOf", "onProperty", "complementOf"];
