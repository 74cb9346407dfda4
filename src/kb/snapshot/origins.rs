//! What kind of file a fact came from, and who sent that file.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::TransactionView;
use super::access::UPLOADS;
use crate::exchange;
use crate::model::{Declaration, FactBatch, Field, Message, Origin, Predicate, Source, TableLayout, message};

/// The file's name, without its folder, and the line; with its sender in front, if that is someone else.
pub fn place_of(view: &TransactionView, origin: Origin) -> Option<Message> {
    let (file, sender) =
        (origin.source.file_name()?, sender(origin.source).filter(|&sender| sender != view.stamp.author));
    Some(message!(place_in_file, sender, file, line = origin.line))
}

/// A note on files with the same name as `source` that other people uploaded. It does not replace them.
pub fn report_namesakes(view: &TransactionView, source: Source) -> Option<Message> {
    let (own, name, database) = (sender(source)?, source.file_name()?, &view.knowledge().database);
    let is_namesake =
        |&other: &Source| other.file_name() == Some(name) && sender(other).is_some_and(|sender| sender != own);
    let declaring = view.ontology().declarations().flat_map(|(_, origins)| origins).map(|origin| origin.source);
    let others = database.sources(is_namesake).into_iter().chain(declaring.filter(is_namesake));
    let senders = BTreeSet::from_iter(others.filter_map(sender));
    (!senders.is_empty()).then(|| message!(file_has_namesakes, file = name, senders = Field::first(5, senders)))
}

fn sender(source: Source) -> Option<&'static str> {
    Some(source.path()?.strip_prefix(UPLOADS)?.split_once('/')?.0)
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
