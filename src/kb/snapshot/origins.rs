//! What kind of file a fact came from, and who sent that file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::TransactionView;
use super::access::UPLOADS;
use crate::exchange;
use crate::model::{Declaration, FactBatch, Field, Message, Origin, Predicate, Result, Source, TableLayout, message};

/// The file's name, without its folder, and the line; with its sender in front, if that is someone else.
pub fn place_of(view: &TransactionView, origin: Origin) -> Option<Message> {
    let (file, sender) =
        (origin.source.file_name()?, sender(origin.source).filter(|&sender| sender != view.stamp.author));
    Some(message!(place_in_file, sender, file, line = origin.line))
}

/// A note on files with the same name as `source` that other people uploaded. It does not replace them.
pub fn report_namesakes(view: &TransactionView, source: Source) -> Option<Message> {
    let (own, name) = (sender(source)?, source.file_name()?);
    let senders = BTreeSet::from_iter(namesakes(view, source).into_iter().filter_map(sender).filter(|&it| it != own));
    (!senders.is_empty()).then(|| message!(file_has_namesakes, file = name, senders = Field::first(5, senders)))
}

/// The other files of the same name that state anything.
pub fn namesakes(view: &TransactionView, source: Source) -> BTreeSet<Source> {
    let is_namesake = |&other: &Source| other != source && other.file_name() == source.file_name();
    let declaring = view.ontology().declarations().flat_map(|(_, origins)| origins).map(|origin| origin.source);
    view.knowledge().database.sources(is_namesake).into_iter().chain(declaring.filter(is_namesake)).collect()
}

pub fn sender(source: Source) -> Option<&'static str> {
    Some(source.path()?.strip_prefix(UPLOADS)?.split_once('/')?.0)
}

pub fn was_read(view: &TransactionView, source: Source) -> bool {
    view.knowledge().database.has_source(source)
        || view.ontology().stated_by(source).next().is_some()
        || view.knowledge().teachings.lessons_of(source).next().is_some()
}

/// The paths by which a file is known besides its own: through the link that `path` spells, and from the store's
/// folder, which stay the same when both are moved.
pub fn addresses_of(view: &TransactionView, path: &str) -> Result<BTreeSet<String>> {
    let (source, linked, store) = (view.locate(path)?, view.loader.linked_path(path), view.history.folder());
    let from_store = |path: &str| {
        let (store, path) = (store.as_deref()?, Some(Path::new(path)).filter(|path| path.is_absolute())?);
        let shared = store.iter().zip(path).take_while(|(one, other)| one == other).count();
        let up = store.iter().skip(shared).map(|_| Some(".."));
        Some(up.chain(path.iter().skip(shared).map(|part| part.to_str())).collect::<Option<Vec<_>>>()?.join("/"))
    };
    Ok(source.path().into_iter().chain(linked.as_deref()).filter_map(from_store).chain(linked.clone()).collect())
}

/// The other file that `path` led to when it was last read, before a move or before a link was pointed elsewhere.
pub fn former_file(view: &TransactionView, path: &str) -> Result<Option<Source>> {
    let (source, addresses) = (view.locate(path)?, addresses_of(view, path)?);
    let is_open = |other: Source| view.loader.open_files().iter().any(|open| open.source == other);
    let known = view.knowledge().teachings.addresses().filter(|(_, address)| addresses.contains(address));
    Ok(known.map(|&(other, _)| other).find(|&other| other != source && !is_open(other) && was_read(view, other)))
}

/// The file that was read under `path`, even if that path has since come to lead elsewhere.
pub fn file_read_as(view: &TransactionView, path: &str) -> Result<Source> {
    let source = view.locate(path)?;
    Ok(if was_read(view, source) { source } else { former_file(view, path)?.unwrap_or(source) })
}

/// Whether the file was last read as a worksheet.
pub fn holds_answers(view: &TransactionView, source: Source) -> bool {
    is_worksheet(view, source) && view.knowledge().database.has_source(source)
}

/// A worksheet is a table that declares no layout. Ask this only of a source that states something.
pub fn is_worksheet(view: &TransactionView, source: Source) -> bool {
    source.path().is_some_and(exchange::is_table) && view.ontology().stated_by(source).next().is_none()
}

/// Whether the batch counts among the user's facts. The spellings of RDF literals are stored as facts, but do not.
pub fn is_counted(batch: &FactBatch) -> bool {
    batch.predicate != Predicate::SPELLING
}

pub fn layout_of(view: &TransactionView, source: Source) -> Option<Arc<TableLayout>> {
    layouts_of(view, source).into_iter().next()
}

/// A workbook has one for each sheet that was imported.
pub fn layouts_of(view: &TransactionView, source: Source) -> Vec<Arc<TableLayout>> {
    let layouts = view.ontology().stated_by(source).filter_map(|(declaration, _)| match declaration {
        Declaration::Table(layout) => Some(layout.clone()),
        _ => None,
    });
    layouts.collect()
}
