//! Stated facts and the ontology as RDF.

use std::io::{self, BufWriter, Write};

use oxrdf::{BlankNode, NamedNode, NamedOrBlankNode, Term};
use oxrdfio::RdfSerializer;
use rustc_hash::FxHashMap;

use super::terms::RdfVocabulary::{Owl, Prentice, Rdf, Rdfs, Xsd};
use super::terms::{self, RdfVocabulary};
use super::{RdfFormat, is_rdf};
use crate::model::{
    Budget, Datum, Declaration, Error, FactBatch, Field, Kind, Ontology, Predicate, Quality, Range, Result, Source,
    Value, error,
};

/// Writes the facts, and those declarations that are not among them as triples already. Gives the number of triples.
pub fn write_rdf(
    batches: &[FactBatch],
    ontology: &Ontology,
    format: RdfFormat,
    out: impl Write,
    budget: &Budget,
) -> Result<usize> {
    let (mut triples, mut rows) = triples_and_rows(batches);
    for (declaration, origins) in ontology.declarations() {
        if origins.iter().any(|origin| !is_rdf(origin.source)) {
            triples.extend(axiom(declaration));
        }
    }
    // A subject's `rdf:type` goes first, except in RDF/XML, where a leading type would have to be a valid element name.
    let rdf_type = Rdf.term("type");
    let goes_late = |property: Value| (property == rdf_type) == (format == RdfFormat::RdfXml);
    triples.sort_unstable_by_key(|&[subject, property, object]| (subject, goes_late(property), property, object));
    triples.dedup();
    rows.sort_unstable();
    rows.dedup();

    let mut serializer = RdfSerializer::from_format(format.syntax());
    // JSON-LD gets no prefixes: one named `ex` would also rewrite any IRI whose scheme is `ex`.
    if format != RdfFormat::JsonLd {
        let standard = RdfVocabulary::USUAL.map(|vocabulary| (vocabulary.prefix(), vocabulary.namespace()));
        let is_free = |&(prefix, iri): &(&str, &str)| {
            is_plain_prefix(prefix) && standard.iter().all(|other| other.0 != prefix && other.1 != iri)
        };
        for (prefix, iri) in ontology.prefixes().filter(is_free).chain(standard).chain([("", terms::NAMES)]) {
            serializer = serializer.clone().with_prefix(prefix, iri).unwrap_or(serializer);
        }
    }
    let mut serializer =
        serializer.for_writer(Escaping { out: BufWriter::new(out), is_xml: format == RdfFormat::RdfXml });
    let (mut nodes, mut count, mut last) = (Nodes::default(), 0, None);
    let mut put = |triple: oxrdf::Triple| {
        if format == RdfFormat::RdfXml {
            check_for_xml(&triple, last.replace(triple.subject.clone()).as_ref() != Some(&triple.subject))?;
        }
        count += 1;
        if count % 1024 == 0 {
            budget.check()?;
        }
        serializer.serialize_triple(&triple).map_err(failed)
    };
    for [subject, property, object] in triples {
        put(oxrdf::Triple::new(nodes.resource(subject)?, iri(property)?, nodes.term(object)?))?;
    }
    for (number, (name, row)) in (1..).zip(rows) {
        let node = BlankNode::new_unchecked(format!("row{number}"));
        put(oxrdf::Triple::new(node.clone(), iri(Prentice.term("relation"))?, nodes.term(name)?))?;
        for (column, &value) in (1..).zip(row) {
            put(oxrdf::Triple::new(node.clone(), iri(Prentice.term(&format!("column{column}")))?, nodes.term(value)?))?;
        }
    }
    serializer.finish().and_then(|mut out| out.flush()).map_err(failed)?;
    Ok(count)
}

type FactParts<'a> = (Value, &'a [Value]);

/// The facts that are triples, and those that no triple can state.
fn triples_and_rows(batches: &[FactBatch]) -> (Vec<[Value; 3]>, Vec<FactParts<'_>>) {
    let mut spellings: FxHashMap<(Source, &[Value]), Vec<Value>> = FxHashMap::default();
    for batch in batches.iter().filter(|batch| batch.predicate == Predicate::SPELLING) {
        batch.rows().for_each(|(row, _)| spellings.entry((batch.source, &row[..3])).or_default().push(row[3]));
    }
    let rdf_type = Rdf.term("type");
    let (mut triples, mut rows) = (Vec::new(), Vec::new());
    for batch in batches.iter().filter(|batch| batch.predicate != Predicate::SPELLING) {
        let name = batch.predicate.name;
        for (row, _) in batch.rows() {
            match *row {
                [subject] if terms::is_resource(subject) => triples.push([subject, rdf_type, name]),
                [subject, object] if terms::is_resource(subject) && !terms::is_blank(name) => {
                    match spellings.get(&(batch.source, &[subject, name, object][..])) {
                        Some(literals) => triples.extend(literals.iter().map(|&literal| [subject, name, literal])),
                        None if let Datum::Name(truth @ ("true" | "false")) = object.datum() => {
                            let boolean = format!("{}boolean", Xsd.namespace());
                            triples.push([subject, name, Value::new(Datum::Typed(truth, &boolean))]);
                        }
                        None => triples.push([subject, name, object]),
                    }
                }
                _ => rows.push((name, row)),
            }
        }
    }
    (triples, rows)
}

fn axiom(declaration: &Declaration) -> Option<[Value; 3]> {
    let class = |concept: Value| if concept == Value::OBJECT { Owl.term("Thing") } else { concept };
    let is_a = |subject: Value, class: Value| [subject, Rdf.term("type"), class];
    Some(match *declaration {
        Declaration::Concept(concept) => is_a(concept, Owl.term("Class")),
        Declaration::OpenConcept(concept) => is_a(concept, Prentice.term("OpenClass")),
        Declaration::Subconcept { concept, parent } => [concept, Rdfs.term("subClassOf"), class(parent)],
        Declaration::Feature(feature) => is_a(feature, Rdf.term("Property")),
        Declaration::Subfeature { feature, parent } => [feature, Rdfs.term("subPropertyOf"), parent],
        Declaration::Domain { feature, concept } | Declaration::ImpliedDomain { feature, concept } => {
            [feature, Rdfs.term("domain"), class(concept)]
        }
        Declaration::Range { feature, range: Range::Concept(concept) }
        | Declaration::ImpliedRange { feature, concept } => [feature, Rdfs.term("range"), class(concept)],
        Declaration::Range { feature, range: Range::Kind(kind) } => {
            let range = match kind {
                Kind::Name => Owl.term("Thing"),
                Kind::Number => Xsd.term("decimal"),
                Kind::Date => Xsd.term("date"),
                Kind::Text => Rdfs.term("Literal"),
            };
            [feature, Rdfs.term("range"), range]
        }
        Declaration::Quality { feature, quality } => is_a(
            feature,
            match quality {
                Quality::Single => Owl.term("FunctionalProperty"),
                Quality::Open => Prentice.term("OpenProperty"),
                Quality::Symmetric => Owl.term("SymmetricProperty"),
                Quality::Transitive => Owl.term("TransitiveProperty"),
            },
        ),
        Declaration::Inverse { feature, of } => [feature, Owl.term("inverseOf"), of],
        _ => return None,
    })
}

/// Numbers blank nodes afresh, so that their labels are valid in every format.
#[derive(Default)]
struct Nodes(FxHashMap<Value, usize>);

impl Nodes {
    fn resource(&mut self, value: Value) -> Result<NamedOrBlankNode> {
        if !terms::is_blank(value) {
            return Ok(iri(value)?.into());
        }
        let next = self.0.len() + 1;
        Ok(BlankNode::new_unchecked(format!("b{}", self.0.entry(value).or_insert(next))).into())
    }

    fn term(&mut self, value: Value) -> Result<Term> {
        if let Datum::Typed(_, datatype) = value.datum() {
            iri(Value::iri(datatype))?;
        }
        terms::literal_of(value).map_or_else(|| Ok(self.resource(value)?.into()), |literal| Ok(literal.into()))
    }
}

fn iri(value: Value) -> Result<NamedNode> {
    let text = match value.datum() {
        Datum::Name(name) => terms::iri_of_name(name),
        _ => value.as_str().unwrap_or_default().to_owned(),
    };
    NamedNode::new(text).map_err(|cause| {
        let shown = value.as_str().unwrap_or_default();
        error!(rdf_iri_invalid, iri = shown, cause = Field::text(cause))
    })
}

fn is_plain_prefix(prefix: &str) -> bool {
    prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        && prefix.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        && !prefix.to_lowercase().starts_with("xml")
}

/// The serializer would write these as XML that other tools reject.
fn check_for_xml(triple: &oxrdf::Triple, opens_element: bool) -> Result<()> {
    let element = match &triple.object {
        Term::NamedNode(class) if opens_element && triple.predicate == oxrdf::vocab::rdf::TYPE => class,
        _ => &triple.predicate,
    };
    let tail = element.as_str().rsplit(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.')).next();
    let forbidden = |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    match &triple.object {
        _ if !tail.is_some_and(|tail| tail.contains(|c: char| c.is_alphabetic() || c == '_')) => {
            Err(error!(rdf_xml_name_invalid, iri = Field::text(element)))
        }
        Term::Literal(text) if text.value().contains(forbidden) => {
            Err(error!(rdf_xml_control_character, text = text.value()))
        }
        _ => Ok(()),
    }
}

fn failed(cause: io::Error) -> Error {
    error!(rdf_not_written, cause = Field::text(cause))
}

/// A writer that escapes carriage returns in XML, since an XML reader would turn a bare one into a line feed.
struct Escaping<W> {
    out: W,
    is_xml: bool,
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().position(|&byte| self.is_xml && byte == b'\r') {
            Some(0) => self.out.write_all(b"&#13;").map(|()| 1),
            Some(length) => self.out.write(&bytes[..length]),
            None => self.out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
