//! The client's files that go with a request, and those that come back.
//!
//! The client finds them by parsing the statements itself. So a server can neither read nor write a file that the user
//! did not name.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::exchange::{LARGEST_UNEXPECTED_WORKSHEET, worksheet_headers};
use crate::kb::{Files, LocalFiles, Publish, UPLOADS, publish_all};
use crate::model::{Budget, Error, Message, Result, Source, Value, error};
use crate::server::protocol::paths::{normalised, own_path};
use crate::server::protocol::responses::{Alias, Contents};
use crate::syntax::{Forgettable, Lookup, Names, Parser, Role, Statement, Written};

/// Files that load one another more deeply than this are not sent. The server's own limit is lower, so it reports
/// the error.
const DEEPEST: usize = 40;

pub(super) struct Attachments {
    /// How many more bytes of files the server would take.
    room: usize,
    most: usize,
    depth: usize,
    /// `sent`, `loaded` and `outputs` are keyed by each file's path on this machine.
    sent: BTreeMap<String, Contents>,
    loaded: BTreeSet<String>,
    outputs: BTreeSet<String>,
    aliases: Vec<Alias>,
}

impl Attachments {
    pub fn up_to(most: usize) -> Attachments {
        let (sent, loaded, outputs) = Default::default();
        Attachments { room: most, most, depth: 0, sent, loaded, outputs, aliases: Vec::new() }
    }

    /// Takes in every file that `text` names. A statement with a mistake is left for the server to refuse.
    pub fn gather(&mut self, text: &str, file: Option<&str>) -> Result<()> {
        let mut parser = Parser::new(text, file);
        while let Some(Ok(parsed)) = parser.next(&AnyNames) {
            self.attach_for(&parsed.statement, file).map_err(|error| parser.locate(&parsed, error))?;
        }
        Ok(())
    }

    pub fn load(&mut self, path: &str, beside: Option<&str>) -> Result<()> {
        let located = self.locate(path, beside)?;
        if self.depth == DEEPEST || !self.loaded.insert(located.clone()) {
            return Ok(());
        }
        let bytes = self.send(&located)?;
        self.depth += 1;
        self.gather(&encoding_rs::UTF_8.decode(&bytes).0, Some(&located))?;
        self.depth -= 1;
        Ok(())
    }

    pub fn add_to(&self, request: &mut Json) {
        request["files"] = json!(self.sent);
        request["aliases"] = json!(self.aliases);
        request["download"] = json!(!self.outputs.is_empty());
    }

    /// Writes the files that came back. The server may have committed by now, so a failure gives a note rather than an
    /// error.
    pub fn write(&self, mut received: BTreeMap<String, Contents>) -> Result<Vec<Message>> {
        let writes = self.outputs.iter().filter_map(|located| {
            let (contents, located) = (received.remove(&normalised(located))?, located.clone());
            Some(Box::new(move || LocalFiles.stage(&located, &contents.into_bytes()?)?()) as Publish)
        });
        publish_all(writes.collect(), true)
    }

    /// Points an error at the file on this machine, rather than at the server's name for it.
    pub fn localise(&self, error: Error) -> Error {
        let Some(mut place) = error.place().cloned() else { return error };
        let is_it = |located: &&String| place.file.as_deref().map(own_path) == Some(&normalised(located));
        place.file = self.sent.keys().find(is_it).cloned().or(place.file);
        error.moved_to(Some(place))
    }

    fn attach_for(&mut self, statement: &Statement, beside: Option<&str>) -> Result<()> {
        match statement {
            Statement::Load { path, concept: None, replacing } => {
                replacing.iter().try_for_each(|path| self.locate(path, beside).map(drop))?;
                self.load(path, beside)
            }
            Statement::Import { path, replacing, .. } | Statement::Load { path, replacing, .. } => {
                replacing.iter().try_for_each(|path| self.locate(path, beside).map(drop))?;
                let located = self.locate(path, beside)?;
                self.send(&located).map(drop)
            }
            Statement::Evaluate { on: Some((path, _)), .. } => {
                let located = self.locate(path, beside)?;
                self.send(&located).map(drop)
            }
            Statement::DecideTable(table) => {
                let located = self.locate(&table.path, beside)?;
                self.send(&located).map(drop)
            }
            Statement::Forget(Forgettable::File(path)) => self.locate(path, beside).map(drop),
            Statement::Export { path, from } => {
                from.iter().try_for_each(|inner| self.attach_for(inner, beside))?;
                let asks = matches!(from.as_deref(), Some(Statement::Ask { .. } | Statement::Look(Lookup::Missing(_))));
                self.send_worksheet(path, beside, asks)?;
                self.expect(path, beside)
            }
            Statement::Compile { path, .. } => {
                self.send_worksheet(path, beside, false)?;
                self.expect(path, beside)
            }
            Statement::Dump(path) | Statement::Publish { path: Some(path), .. } => self.expect(path, beside),
            Statement::Look(Lookup::Identifiers(inner) | Lookup::Clashes(inner) | Lookup::Preview(inner)) => {
                self.attach_for(inner, beside)
            }
            Statement::Try(inner) | Statement::At(_, inner) => self.attach_for(inner, beside),
            _ => Ok(()),
        }
    }

    /// The server must see a worksheet that it would overwrite, as that may have answers.
    fn send_worksheet(&mut self, path: &str, beside: Option<&str>, is_expected: bool) -> Result<()> {
        let located = self.locate(path, beside)?;
        let Ok((_, size)) = LocalFiles.open(&located) else { return Ok(()) };
        let has_objects =
            |bytes: Vec<u8>| worksheet_headers(&bytes, Source::file(&located), &Budget::default()).is_some();
        let may_be_one =
            is_expected || size <= LARGEST_UNEXPECTED_WORKSHEET && LocalFiles.read(&located).is_ok_and(has_objects);
        may_be_one.then(|| self.send(&located)).transpose().map(drop)
    }

    fn locate(&mut self, path: &str, beside: Option<&str>) -> Result<String> {
        if path.starts_with(UPLOADS) {
            return Ok(path.to_owned());
        }
        let located = LocalFiles.locate(path, beside)?;
        let outer = self.aliases.iter().rfind(|alias| Some(&*alias.file) == beside).and_then(|it| it.link.as_deref());
        let link = LocalFiles.linked_path(path, outer.or(beside));
        self.aliases.push(Alias {
            path: path.to_owned(),
            beside: beside.map(str::to_owned),
            file: located.clone(),
            link,
        });
        Ok(located)
    }

    fn send(&mut self, located: &str) -> Result<Vec<u8>> {
        let bytes = LocalFiles.read(located)?;
        if !self.sent.contains_key(located) {
            self.room = self.room.checked_sub(bytes.len()).ok_or_else(|| too_large(self.most))?;
            let as_text = str::from_utf8(&bytes).map(|text| Contents::Text(text.to_owned()));
            self.sent.insert(located.to_owned(), as_text.unwrap_or_else(|_| Contents::of(&bytes)));
        }
        Ok(bytes)
    }

    /// Registers an output file, and checks now that it can be written, before the server commits anything.
    fn expect(&mut self, path: &str, beside: Option<&str>) -> Result<()> {
        let located = self.locate(path, beside)?;
        drop(LocalFiles.stage(&located, &[])?);
        self.outputs.insert(located);
        Ok(())
    }
}

pub(super) fn too_large(most: usize) -> Error {
    error!(Limit: upload_too_large, megabytes = most >> 20)
}

/// Accepts any name. Only the server knows the prefixes, and the client reads statements only for their paths.
struct AnyNames;

impl Names for AnyNames {
    fn resolve(&self, written: Written<'_>, _: Role) -> Result<Value> {
        Ok(match written {
            Written::Plain(name) => Value::name(name),
            Written::Prefixed(prefix, local) => Value::iri(&format!("{prefix}:{local}")),
        })
    }

    fn abbreviate(&self, _: Value) -> Option<Written<'_>> {
        None
    }
}
