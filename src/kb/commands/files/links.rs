//! Reports the cells of a link that are the key of no row.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::remembered::options_of;
use crate::exchange::column_name;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::layouts_of;
use crate::model::{ColumnRole, Field, Message, Predicate, Result, Source, message};

/// A note for each such link from a table of `source`, or to one.
pub fn report_loose_links(view: &TransactionView, source: Source) -> Result<Vec<Message>> {
    let (own, mut notes) = (layouts_of(view, source), Vec::new());
    for linking in view.knowledge().teachings.files_with_tables() {
        for (typed, role) in options_of(view, linking).iter().flat_map(|options| &options.former.columns) {
            let ColumnRole::Link(target) = *role else { continue };
            let is_concerned = linking == source || own.iter().any(|layout| layout.concept == target);
            let layouts = layouts_of(view, linking);
            let column =
                layouts.iter().flat_map(|layout| &layout.columns).find(|it| column_name(&it.0) == column_name(typed));
            let Some((header, feature, _)) = column.filter(|_| is_concerned) else { continue };
            let members = view.reasoner().evaluator(view.scenario()).lookup(Predicate::concept(target), &[None])?;
            let members = FxHashSet::from_iter(members.iter().map(|row| row[0]));
            let relations = view.knowledge().database.stated_by(linking).filter(|relation| relation.1 == *feature);
            let cells = relations.flat_map(|(.., rows)| rows).map(|row| row[1]);
            let loose = BTreeSet::from_iter(cells.filter(|value| !members.contains(value)));
            if !loose.is_empty() {
                let (file, count, values) = (linking.file_name(), loose.len(), Field::first(5, loose));
                notes.push(message!(links_without_row, column = header, file, count, values, concept = target));
            }
        }
    }
    Ok(notes)
}
