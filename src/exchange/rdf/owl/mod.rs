//! Translates RDFS and OWL axioms into declarations and clauses, as far as Datalog can state them.
//!
//! `classes` reads class expressions, `clauses` translates inclusions between them, and `existentials` adds what
//! follows from unnamed values. `swrl` translates rules. `axioms` tells which triples are axioms, and `restated` finds
//! those that are in other words.

mod axioms;
mod classes;
mod clauses;
mod existentials;
mod restated;
mod swrl;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use self::axioms::{list_axioms, list_properties, states_axiom};
use self::classes::{CONSTRUCTS, ClassExpression, ClassId, Classes, PropertyExpression};
use self::clauses::{AxiomCoverage, Clauses, var};
use self::existentials::Told;
use super::Triple;
use super::terms::RdfVocabulary::{Owl, Prentice, Rdf, Rdfs, Swrl};
use super::terms::{self, RdfVocabulary};
use crate::exchange::import::ImportJob;
use crate::model::{Atom, Datum, Declaration, Fact, Literal, Predicate, Quality, Result, Value};

pub struct TranslatedAxioms {
    /// Each with its line.
    pub declarations: BTreeMap<Declaration, u32>,
    /// The axioms, counted by how fully they are reasoned with and by kind.
    pub axioms: BTreeMap<(Reasoning, String), AxiomTally>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reasoning {
    Full,
    Partial,
    None,
}

impl Reasoning {
    pub fn word(self) -> &'static str {
        match self {
            Reasoning::Full => "full",
            Reasoning::Partial => "partial",
            Reasoning::None => "none",
        }
    }
}

pub struct AxiomTally {
    pub count: usize,
    /// The subjects of the first few axioms, unless they are reasoned with in full.
    pub subjects: Vec<Value>,
    /// The line of the first axiom.
    pub line: u32,
}

/// Whether a name is the user's own: neither a blank node nor a term of RDF, RDFS, OWL or SWRL.
pub fn is_users(name: Value) -> bool {
    terms::is_resource(name) && !terms::is_blank(name) && RdfVocabulary::of(name).is_none()
}

pub fn read(triples: &[Triple], job: &ImportJob) -> Result<TranslatedAxioms> {
    let restated = restated::restated(triples, job);
    let triples = if restated.is_empty() { Cow::Borrowed(triples) } else { [triples, &restated].concat().into() };
    let is_off = |triple: &&Triple| {
        triple.object.as_str() == Some("false") && triple.property.as_str() == Some(swrl::IS_ENABLED)
    };
    let mut reader = AxiomReader {
        classes: Classes::new(&triples, job),
        clauses: Clauses::default(),
        told: Told::default(),
        rules_off: triples.iter().filter(is_off).map(|triple| triple.subject).collect(),
    };
    for triple in restated.iter().filter(|it| it.property == Predicate::rdf_type().name && is_users(it.object)) {
        reader.classes.class(triple.object)?;
    }
    let mut axioms = BTreeMap::new();
    for triple in triples.iter() {
        let Some(property) = RdfVocabulary::of(triple.property) else { continue };
        (reader.classes.line, reader.clauses.line) = (triple.line, triple.line);
        reader.clauses.outcome = AxiomCoverage::default();
        let Some((vocabulary, name)) = reader.axiom(triple.subject, property, triple.object)? else { continue };
        job.budget.check()?;

        let AxiomCoverage { stated, gaps } = &reader.clauses.outcome;
        let mut kind = format!("{}:{name}", vocabulary.prefix());
        if !gaps.is_empty() {
            kind += &format!(" with {}", Vec::from_iter(gaps.iter().copied()).join(", "));
        }
        let reasoning = match (stated, gaps.is_empty()) {
            (true, true) => Reasoning::Full,
            (true, false) => Reasoning::Partial,
            (false, _) => Reasoning::None,
        };
        let tally =
            axioms.entry((reasoning, kind)).or_insert(AxiomTally { count: 0, subjects: Vec::new(), line: triple.line });
        tally.count += 1;
        let is_news = !terms::is_blank(triple.subject) && !tally.subjects.contains(&triple.subject);
        if reasoning != Reasoning::Full && is_news && tally.subjects.len() < 3 {
            tally.subjects.push(triple.subject);
        }
    }
    reader.relate_restrictions(job)?;
    reader.declare_names();
    Ok(TranslatedAxioms { declarations: reader.clauses.declarations, axioms })
}

type VocabularyTerm = (RdfVocabulary, &'static str);

struct AxiomReader<'a> {
    classes: Classes<'a>,
    clauses: Clauses,
    told: Told,
    rules_off: Vec<Value>,
}

impl AxiomReader<'_> {
    /// Translates a triple, and gives its kind if it is an axiom.
    fn axiom(&mut self, subject: Value, property: VocabularyTerm, object: Value) -> Result<Option<VocabularyTerm>> {
        let roles = self.classes.role(subject).zip(self.classes.role(object));
        match property {
            (Rdf, "type") => return self.typing(subject, object),
            (Rdfs, "subClassOf") | (Owl, "equivalentClass") => {
                let (sub, sup) = (self.classes.class(subject)?, self.classes.class(object)?);
                self.include(sub, sup);
                if property.0 == Owl {
                    self.include(sup, sub);
                }
            }
            (Owl, construct) if CONSTRUCTS.contains(&construct) && !terms::is_blank(subject) => {
                let (named, defined) =
                    (self.classes.class(subject)?, self.classes.definition(subject, construct, object)?);
                self.include(named, defined);
                self.include(defined, named);
            }
            (Rdfs, "domain" | "range") => {
                let Some(role) = self.classes.role(subject) else { return Ok(Some(property)) };
                self.declare_feature(role.property);
                if property.1 == "domain" {
                    self.domain(role, object)?;
                } else if self.classes.is_datatype(object) || self.classes.has_type(subject, (Owl, "DatatypeProperty"))
                {
                    self.clauses.gap("datatype");
                } else {
                    self.domain(role.inverted(), object)?;
                }
            }
            (Rdfs, "subPropertyOf") | (Owl, "equivalentProperty") => {
                let Some((sub, sup)) = roles else { return Ok(Some(property)) };
                for (sub, sup) in [(sub, sup), (sup, sub)].into_iter().take(if property.0 == Owl { 2 } else { 1 }) {
                    self.declare_feature(sub.property);
                    self.declare_feature(sup.property);
                    self.told.include_role(sub, sup);
                    self.clauses.include_roles(&[sub], sup);
                    if is_users(sub.property) && states_axiom(&Fact::new(sup.property, [subject, object])) {
                        self.clauses.gap("its uses in files that were imported earlier");
                    }
                }
            }
            (Owl, "inverseOf") if !terms::is_blank(subject) => {
                let Some((role, other)) = roles else { return Ok(Some(property)) };
                self.inverse(role, other);
            }
            (Owl, "propertyChainAxiom") => {
                let links = self.classes.list(object).filter(|links| !links.is_empty());
                let chain: Option<Vec<PropertyExpression>> =
                    links.and_then(|links| links.iter().map(|&link| self.classes.role(link)).collect());
                if let (Some(chain), Some(sup)) = (chain, self.classes.role(subject)) {
                    chain.iter().chain([&sup]).for_each(|role| self.declare_feature(role.property));
                    self.clauses.include_roles(&chain, sup);
                }
            }
            // The engine reads these triples itself.
            (Owl, "sameAs") if terms::is_resource(object) => self.clauses.outcome.stated = true,
            (Owl, "sameAs") => self.clauses.gap("a literal"),
            (Owl, "differentFrom" | "disjointWith" | "propertyDisjointWith" | "hasKey") => {}
            _ => return Ok(None),
        }
        // The triples of `rdf:type` are concepts, so nothing can read them as the facts of a property.
        let is_type = |name: Value| RdfVocabulary::of(name) == Some((Rdf, "type"));
        if is_type(subject) || is_type(object) && property != (Rdfs, "subPropertyOf") {
            self.clauses.gap("rdf:type as a condition");
        }
        if property == (Owl, "disjointUnionOf") {
            self.clauses.gap("disjointness");
        }
        Ok(Some(property))
    }

    fn typing(&mut self, subject: Value, class: Value) -> Result<Option<VocabularyTerm>> {
        if terms::is_blank(class) {
            let (node, expression) = (self.classes.intern(ClassExpression::Named(class))?, self.classes.class(class)?);
            self.include(node, expression);
            return Ok(Some((Rdf, "type")));
        }
        let Some(term) = RdfVocabulary::of(class) else { return Ok(None) };
        let role = self.classes.role(subject);
        if let (Some(role), true) = (role, term.1.ends_with("Property")) {
            self.declare_feature(role.property);
        }
        let quality = match (term, role) {
            ((Owl | Rdfs, "Class"), _) => {
                self.classes.class(subject)?;
                return Ok(None);
            }
            ((Owl, "SymmetricProperty"), Some(role)) => {
                self.told.include_role(role, role.inverted());
                Quality::Symmetric
            }
            ((Owl, "TransitiveProperty"), Some(role)) => {
                self.told.transitive.extend([role, role.inverted()]);
                Quality::Transitive
            }
            // In OWL, two values of a functional property are inferred to be the same thing; they are not an error. So
            // only a feature that Prentice itself exported becomes single-valued.
            ((Owl, "FunctionalProperty"), _) if matches!(subject.datum(), Datum::Name(_)) => Quality::Single,
            ((Prentice, "OpenClass"), _) => {
                self.clauses.declare(Declaration::OpenConcept(subject));
                return Ok(Some(term));
            }
            ((Swrl, "Imp"), _) => {
                match self.rules_off.contains(&subject) {
                    true => self.clauses.gap("swrla:isRuleEnabled false"),
                    false => self.swrl_rule(subject)?,
                }
                return Ok(Some(term));
            }
            ((Prentice, "OpenProperty"), _) => Quality::Open,
            ((Owl, name), _) if UNREASONED_TYPES.contains(&name) => return Ok(Some(term)),
            _ => return Ok(None),
        };
        if let Some(role) = role {
            self.clauses.declare(Declaration::Quality { feature: role.property, quality });
        }
        Ok(Some(term))
    }

    fn include(&mut self, sub: ClassId, sup: ClassId) {
        self.told.parents.entry(sub).or_default().push(sup);
        self.clauses.include(&self.classes, sub, sup);
    }

    fn domain(&mut self, role: PropertyExpression, class: Value) -> Result<()> {
        let class = self.classes.class(class)?;
        self.told.domains.entry(role).or_default().push(class);
        self.clauses.conclude(&self.classes, &[Literal::Atom(role.atom(var(1), var(0)))], 1, class);
        Ok(())
    }

    fn inverse(&mut self, role: PropertyExpression, other: PropertyExpression) {
        self.declare_feature(role.property);
        self.declare_feature(other.property);
        self.told.include_role(role, other.inverted());
        self.told.include_role(other.inverted(), role);
        if other.inverse {
            self.clauses.include_roles(&[role], other.inverted());
            self.clauses.include_roles(&[other.inverted()], role);
        } else {
            self.clauses.declare(Declaration::Inverse { feature: role.property, of: other.property });
        }
    }

    fn relate_restrictions(&mut self, job: &ImportJob) -> Result<()> {
        let AxiomReader { classes, clauses, told, .. } = self;
        let member = |class: ClassId, at: usize| Atom::new(classes.name(class), [var(at)]);
        for (restriction, implied) in
            existentials::implications(classes, told, &clauses.concluded, &clauses.tested, job.budget)?
        {
            clauses.line = clauses.concluded[&restriction];
            implied
                .into_iter()
                .for_each(|class| clauses.conclude(classes, &[member(restriction, 0)].map(Literal::Atom), 0, class));
        }
        // For a transitive role r, `r some (r some C)` implies `r some C`, even if the last value is unnamed.
        for (restriction, line) in clauses.concluded.clone() {
            if let ClassExpression::Some(role, _) = *classes.get(restriction)
                && told.transitive.contains(&role)
                && clauses.tested.contains_key(&restriction)
            {
                clauses.line = line;
                let body = [role.atom(var(0), var(1)), member(restriction, 1)].map(Literal::Atom);
                clauses.clause(member(restriction, 0), body.to_vec());
            }
        }
        Ok(())
    }

    /// Makes known every class and property that an expression uses, so that none is taken for a typing error.
    fn declare_names(&mut self) {
        for (_, class) in self.classes.iter() {
            let declaration = match *class {
                ClassExpression::Named(name) if is_users(name) => Declaration::Concept(name),
                ClassExpression::Some(role, _)
                | ClassExpression::All(role, _)
                | ClassExpression::HasValue(role, _)
                | ClassExpression::HasSelf(role) => feature(role.property),
                _ => continue,
            };
            self.clauses.declarations.entry(declaration).or_insert(0);
        }
    }

    fn declare_feature(&mut self, property: Value) {
        self.clauses.declarations.entry(feature(property)).or_insert(self.clauses.line);
    }
}

fn feature(property: Value) -> Declaration {
    if is_users(property) {
        Declaration::Feature(property)
    } else {
        Declaration::Relation(Predicate::feature(property))
    }
}

/// Classes whose instances are axioms that are kept as facts and nothing more.
const UNREASONED_TYPES: [&str; 9] = [
    "FunctionalProperty",
    "InverseFunctionalProperty",
    "ReflexiveProperty",
    "IrreflexiveProperty",
    "AsymmetricProperty",
    "AllDisjointClasses",
    "AllDisjointProperties",
    "AllDifferent",
    "NegativePropertyAssertion",
];
