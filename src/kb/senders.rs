//! Whose file is whose, where several clients send files of one name.

use std::collections::BTreeSet;

use super::UPLOADS;
use super::reply::listed;
use super::transaction::Transaction;
use crate::model::{Origin, Source};

impl Transaction {
    /// The file's name, without its folder, and the line; with its sender in front, if that is someone else.
    pub(super) fn place(&self, origin: Origin) -> Option<String> {
        let other = sender(origin.source).filter(|&sender| sender != self.stamp.author);
        let name = other.map(|other| format!("{other}'s ")).unwrap_or_default() + origin.source.file_name()?;
        Some(if origin.line == 0 { name } else { format!("{name}:{}", origin.line) })
    }

    /// A note on the files that others have sent under the name of `source`, which it does not replace.
    pub(super) fn report_namesakes(&self, source: Source) -> Option<String> {
        let (own, name, database) = (sender(source)?, source.file_name()?, &self.knowledge().database);
        let is_namesake =
            |&other: &Source| other.file_name() == Some(name) && sender(other).is_some_and(|sender| sender != own);
        let declaring = self.ontology().declarations().flat_map(|(_, origins)| origins).map(|origin| origin.source);
        let others = database.sources(is_namesake).into_iter().chain(declaring.filter(is_namesake));
        let senders = BTreeSet::from_iter(others.filter_map(sender));
        (!senders.is_empty()).then(|| {
            format!(
                "A file named {name} was also sent by {}. This one does not replace it: both hold.",
                listed(senders, 5)
            )
        })
    }
}

fn sender(source: Source) -> Option<&'static str> {
    Some(source.path()?.strip_prefix(UPLOADS)?.split_once('/')?.0)
}
