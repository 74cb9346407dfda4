//! A file's triples as values, with their lines.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Read};

use oxrdf::{BlankNode, Term};
use oxrdfio::{RdfParseError, RdfParser};
use rustc_hash::FxHashMap;

use super::{RdfFormat, Triple, guard, terms};
use crate::exchange::import::{ImportJob, declared_encoding, excerpt, xml_declaration};
use crate::model::{Datum, Error, Field, Place, Result, Value, error, message};

/// How many times its own size a file may grow by its prefixes and base.
const MAX_GROWTH: usize = 500;

pub struct ParsedTriples {
    pub triples: Vec<Triple>,
    pub prefixes: Vec<(String, String)>,
}

pub fn parse(bytes: &[u8], format: RdfFormat, job: &ImportJob) -> Result<ParsedTriples> {
    let (text, format) = checked_text(bytes, format, job)?;
    let base = job.options.base.clone().map_or_else(|| file_url(job.path), Ok)?;
    let parser = RdfParser::from_format(format.syntax()).with_base_iri(&base);
    let parser = parser.map_err(|cause| error!(rdf_base_invalid, base = &*base, cause = Field::text(cause)))?;

    // JSON-LD gets no line numbers, as its parser reads far ahead of the triples that it gives.
    let line = Cell::new(0);
    let lines = Lines { rest: text.as_bytes(), next: u32::from(format != RdfFormat::JsonLd), current: &line };
    let mut quads = parser.for_reader(lines);
    let mut blanks = Blanks::default();
    let (mut triples, mut expanded, interned) = (Vec::new(), 0, Value::interned_bytes_of_thread());
    let mut graph = None;
    for quad in quads.by_ref() {
        let quad = quad.map_err(|error| explained(&error, line.get(), &text, job))?;
        // Several graphs may be versions or opinions, which must not be taken to hold together.
        if !quad.graph_name.is_default_graph()
            && *graph.get_or_insert_with(|| quad.graph_name.clone()) != quad.graph_name
        {
            let [one, other] = [graph.unwrap_or_default(), quad.graph_name].map(|name| excerpt(&name.to_string(), 200));
            return Err(job.error(line.get(), message!(rdf_several_graphs, one, other)));
        }
        let mut value = |term: Term| match term {
            Term::NamedNode(iri) => {
                expanded += iri.as_str().len();
                (terms::value_of_iri(iri.as_str()), None)
            }
            Term::BlankNode(node) => (blanks.value(node), None),
            Term::Literal(literal) => {
                expanded += literal.datatype().as_str().len();
                terms::value_of_literal(literal.as_ref())
            }
        };
        let (subject, property) = (value(quad.subject.into()).0, value(quad.predicate.into()).0);
        let (object, spelling) = value(quad.object);
        triples.push(Triple { subject, property, object, spelling, line: line.get() });
        if expanded > MAX_GROWTH * text.len() + (1 << 20) {
            return Err(job.over_limit(line.get(), message!(rdf_iris_too_large, most = MAX_GROWTH)));
        }
        if triples.len() % 1024 == 0 {
            job.budget.check()?;
            job.budget.check_memory(Value::interned_bytes_of_thread() - interned + size_of_val(triples.as_slice()))?;
            job.budget.advance(1024);
        }
    }
    let mut prefixes: Vec<_> = quads.prefixes().map(|(prefix, iri)| (prefix.to_owned(), iri.to_owned())).collect();
    prefixes.sort();
    Ok(ParsedTriples { triples, prefixes })
}

/// The text, and the format that it turns out to have.
fn checked_text<'a>(bytes: &'a [u8], format: RdfFormat, job: &ImportJob) -> Result<(Cow<'a, str>, RdfFormat)> {
    if matches!(format, RdfFormat::RdfXml | RdfFormat::JsonLd) && bytes.trim_ascii().is_empty() {
        return Err(error!(file_empty));
    }
    let text = job.text(bytes, declared_encoding(bytes).as_deref())?;
    let format = if format == RdfFormat::RdfXml { format_of_ontology(&text, job)? } else { format };
    match format {
        RdfFormat::RdfXml => Ok((checked_xml(&text, job)?.into(), format)),
        RdfFormat::JsonLd => guard::check_json_depth(&text, job).map(|()| (text, format)),
        _ => Ok((text, format)),
    }
}

/// Editors save an ontology as `.owl` or `.rdf` whatever its syntax, so go by how it starts.
fn format_of_ontology(text: &str, job: &ImportJob) -> Result<RdfFormat> {
    let start = text.trim_start();
    // An IRI has no space, while the first tag of RDF/XML has at least a namespace.
    let is_tag =
        |tag: &str| tag.starts_with(['?', '!']) || tag.split('>').next().unwrap_or(tag).contains(char::is_whitespace);
    let first_line =
        text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let is_other_owl = ["Prefix(", "Prefix:", "Ontology(", "Ontology:"].iter().any(|word| first_line.starts_with(word))
        || text
            .split("<Ontology")
            .nth(1)
            .is_some_and(|root| root.split('>').next().unwrap_or(root).contains("ontologyIRI"));
    Ok(match start.strip_prefix('<') {
        _ if is_other_owl => return Err(job.error(0, message!(owl_is_not_rdf))),
        Some(tag) if is_tag(tag) => RdfFormat::RdfXml,
        _ if start.trim_start_matches('[').trim_start().starts_with('{') => RdfFormat::JsonLd,
        _ => RdfFormat::Turtle,
    })
}

/// oxrdfxml reads only UTF-8, and leaves line ends as they are where XML asks for `\n`.
fn checked_xml(text: &str, job: &ImportJob) -> Result<String> {
    let mut xml = text.replace("\r\n", "\n").replace('\r', "\n");
    let declaration = xml_declaration(&xml);
    let line_ends = "\n".repeat(declaration.matches('\n').count());
    xml.replace_range(..declaration.len(), &line_ends);
    guard::check_entities(&xml, job)?;
    guard::check_xml_depth(&xml, job)?;
    Ok(xml)
}

fn file_url(path: &str) -> Result<String> {
    // A file that a client sent has a URL for its name, and no place on this machine.
    let url = match path.split_once("://").filter(|_| !std::path::Path::new(path).is_absolute()) {
        Some((scheme, rest)) => url::Url::parse(&format!("{scheme}:/")).ok().map(|mut url| {
            url.set_path(rest);
            url
        }),
        None => std::path::absolute(path).ok().and_then(|path| url::Url::from_file_path(path).ok()),
    };
    let url = url.ok_or_else(|| error!(rdf_base_needed))?;
    // A URL may have these in its path, but an IRI may not.
    Ok(['[', ']', '|', '^'].iter().fold(url.into(), |url, &c| url.replace(c, &format!("%{:X}", c as u8))))
}

fn explained(error: &RdfParseError, line: u32, text: &str, job: &ImportJob) -> Error {
    let RdfParseError::Syntax(error) = error else {
        return job.over_limit(line, message!(rdf_term_too_long, cause = Field::text(error)));
    };
    let message = error.to_string();
    let cause = message.strip_prefix("Parser error ").and_then(|rest| rest.split_once(": "));
    let cause = cause.map_or(message.as_str(), |(_, cause)| cause);
    let refusal = match cause.contains("LoadDocumentCallback") {
        true => error!(rdf_context_remote),
        false => error!(rdf_invalid, cause = excerpt(cause, 300)),
    };
    let mut place = job.place(line);
    if let Some(span) = error.location() {
        let shown = text.lines().nth(span.start.line as usize).filter(|line| line.len() <= 1000);
        let length =
            if span.end.line == span.start.line { span.end.column.saturating_sub(span.start.column) } else { 1 };
        place = Place {
            line: span.start.line as u32 + 1,
            column: span.start.column as u32 + 1,
            length: length as u32,
            text: shown.map(str::to_owned),
            ..place
        };
    }
    refusal.at(place)
}

/// Gives blank nodes temporary numbers, until the whole file is read and they can get canonical labels.
#[derive(Default)]
struct Blanks(FxHashMap<BlankNode, Value>);

impl Blanks {
    fn value(&mut self, node: BlankNode) -> Value {
        let number = self.0.len();
        *self.0.entry(node).or_insert_with(|| Value::new(Datum::Blank(&number.to_string())))
    }
}

/// Hands the parser one line at a time, as it does not say where a triple stands.
struct Lines<'a> {
    rest: &'a [u8],
    /// The line that `rest` starts in; 0 once lines are no longer counted.
    next: u32,
    current: &'a Cell<u32>,
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // After a huge term the parser clears a huge buffer for each read, so short reads would take quadratic time.
        if buffer.len() > 1 << 17 {
            self.next = 0;
        }
        if !self.rest.is_empty() {
            self.current.set(self.next);
        }
        let mut length = self.rest.len().min(buffer.len());
        if self.next > 0
            && let Some(end) = self.rest[..length].iter().position(|&byte| byte == b'\n')
        {
            length = end + 1;
            self.next += 1;
        }
        self.rest.read(&mut buffer[..length])
    }
}
