//! A file's bytes to facts and declarations, whatever its format.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::{Context, rdf, tables};
use crate::model::{
    Budget, Declaration, Error, ErrorKind, FactBatch, Field, ImportOptions, Message, Notation, Place, Result, Scenario,
    Source, Table, TableLayout, error, message,
};

/// The largest file that is imported.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// All that a file states.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub batches: Vec<FactBatch>,
    /// Each with its line, or 0.
    pub declarations: Vec<(Declaration, u32)>,
    /// A table's columns, or the triples and axioms of RDF.
    pub report: Table,
    pub notes: Vec<Message>,
    /// Whether the file is a worksheet: it has answers about objects that are known already, and declares nothing.
    pub is_worksheet: bool,
    pub reading: TableReading,
    pub notations: Vec<Notation>,
}

/// Where in its file a table was found. See [`FormerImport`](crate::model::FormerImport).
#[derive(Clone, Debug, Default)]
pub struct TableReading {
    pub sheet: Option<String>,
    pub header: Option<u32>,
    pub skipped: Vec<(u32, u32)>,
}

impl Imported {
    pub fn layout(&self) -> Option<&TableLayout> {
        self.declarations.iter().find_map(|(declaration, _)| match declaration {
            Declaration::Table(layout) => Some(&**layout),
            _ => None,
        })
    }
}

/// Reads a table or RDF. The source's path gives the format, by its extension, and the default base.
pub fn import(
    bytes: &[u8],
    source: Source,
    scenario: Scenario,
    options: &ImportOptions,
    context: &dyn Context,
    budget: &Budget,
) -> Result<Imported> {
    let job = ImportJob::new(source, scenario, options, context, budget);
    let imported = if bytes.len() > MAX_FILE_BYTES {
        Err(job.over_limit(0, message!(import_too_large, megabytes = MAX_FILE_BYTES >> 20)))
    } else if let Some(format) = rdf::RdfFormat::of_path(job.path) {
        rdf::read(bytes, format, &job)
    } else if let Some(reader) = tables::reader(job.path) {
        tables::read(bytes, reader, &job)
    } else {
        Err(error!(import_format_unknown))
    };
    imported.map_err(|error| error.at(job.place(0)))
}

/// What every reader needs to know about the import that it serves.
pub(super) struct ImportJob<'a> {
    pub path: &'a str,
    pub source: Source,
    pub scenario: Scenario,
    pub options: &'a ImportOptions,
    pub context: &'a dyn Context,
    /// The option for choosing an encoding, as the user would type it before the encoding's name. For error messages.
    pub encoding_option: &'static str,
    pub budget: &'a Budget,
}

impl<'a> ImportJob<'a> {
    pub fn new(
        source: Source,
        scenario: Scenario,
        options: &'a ImportOptions,
        context: &'a dyn Context,
        budget: &'a Budget,
    ) -> ImportJob<'a> {
        let path = source.path().unwrap_or_default();
        ImportJob { path, source, scenario, options, context, encoding_option: "encoding", budget }
    }

    pub fn place(&self, line: u32) -> Place {
        Place { file: Some(self.path.to_owned()), line, ..Place::default() }
    }

    pub fn error(&self, line: u32, message: Message) -> Error {
        Error::caused_by(ErrorKind::Invalid, message).at(self.place(line))
    }

    pub fn over_limit(&self, line: u32, message: Message) -> Error {
        Error::caused_by(ErrorKind::Limit, message).at(self.place(line))
    }

    /// The bytes as text: by their byte-order mark, the `encoding` option, what the file declares, or as UTF-8.
    pub fn text<'b>(&self, bytes: &'b [u8], declared: Option<&str>) -> Result<Cow<'b, str>> {
        let encoding = match self.options.encoding.as_deref().or(declared) {
            None => UTF_8,
            Some(label) => {
                Encoding::for_label(label.as_bytes()).ok_or_else(|| error!(encoding_unknown, encoding = label))?
            }
        };
        let (text, encoding, malformed) = encoding.decode(bytes);
        if malformed {
            let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
            return Err(self.error(
                line,
                message!(
                    encoding_mismatch,
                    encoding = encoding.name(),
                    option = Field::Code(format!("{} \"windows-1252\"", self.encoding_option))
                ),
            ));
        }
        Ok(text)
    }
}

/// The encoding that an XML file names at its start.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    xml_declaration(&start).split_once("encoding")?.1.split(['"', '\'']).nth(1).map(str::to_owned)
}

pub(super) fn xml_declaration(xml: &str) -> &str {
    xml.find("?>").filter(|_| xml.starts_with("<?xml ")).map_or("", |end| &xml[..end + 2])
}

/// The number, from 1, of the line that holds a byte.
pub(super) fn line_at(text: &str, offset: usize) -> u32 {
    1 + text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() as u32
}

/// A piece of a user's file for a message: in quotes, cut short, and with control characters spelled out.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 60).replace('"', "\\\""))
}

pub(super) fn excerpt(text: &str, most: usize) -> String {
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == most => return shown + "…",
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
