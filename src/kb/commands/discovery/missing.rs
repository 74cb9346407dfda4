//! `missing`: the undecided objects that lack a value, as a worksheet.

use crate::kb::results::{Layout, Reply};
use crate::kb::snapshot::Snapshot;
use crate::learn;
use crate::model::{Cell, Error, Predicate, Result, Table, Value};

/// The header of a worksheet's first column.
const KEY: &str = "object";

pub fn list_missing(snapshot: &Snapshot, feature: Value) -> Result<Reply> {
    if !snapshot.ontology().knows(Predicate::feature(feature)) {
        let known =
            snapshot.ontology().predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
        return Err(Error::new(format!("`{feature}` is no known feature")).suggesting(feature, known));
    }
    let names = snapshot.names();
    let mut table = Table::new(&[KEY, &names.printer().bare(feature)]);
    for object in learn::lacking(snapshot.reasoner(), snapshot.scenario(), feature)? {
        table.push([names.cell(object), Cell::Null]);
    }
    if table.rows.is_empty() {
        return Ok(Reply::of(table, Layout::Notes).noting("No undecided object lacks it."));
    }
    Ok(Reply::of(table, Layout::Table).hinting(format!(
        "`export \"sheet.xlsx\" from missing {}.` writes a worksheet; fill it in, with `none` for no value, and `import` it.",
        names.printer().value(feature)
    )))
}
