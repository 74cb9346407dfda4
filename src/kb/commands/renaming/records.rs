//! The renamings that each file remembers, so that its old names are read as the new ones.

use std::collections::BTreeSet;

use super::numbering::Numbering;
use super::rewrite::mapped;
use crate::exchange::Imported;
use crate::kb::names::Renamer;
use crate::kb::snapshot::TransactionView;
use crate::kb::transaction::Transaction;
use crate::model::{Change, Direction, Origin, Record, Renaming, Result, Source, Value};
use crate::store::TreeForm;

/// Gives the RDF that was read from `source` the names that are now in use.
pub fn follow_renamings(view: &TransactionView, source: Source, imported: &mut Imported) -> Result<()> {
    let renamer = Renamer::new(view.knowledge().teachings.renamings(source));
    if !renamer.renamings.is_empty() {
        let mut map = |value: Value| renamer.follow(value);
        imported.batches.iter_mut().for_each(|batch| *batch = mapped(batch, &mut |value, _| map(value)));
        for (declaration, _) in &mut imported.declarations {
            *declaration = declaration.map_values(&mut map)?;
        }
    }
    renamer.check().map_err(|error| error.at_origin(Origin::at(source, 0)))
}

/// Moves a file's renamings to the `heir` that replaces it. With no heir, the file is being forgotten and they are
/// dropped.
pub fn pass_on_renamings(transaction: &mut Transaction, source: Source, heir: Option<Source>) {
    for renaming in Vec::from_iter(transaction.knowledge().teachings.renamings(source)) {
        transaction.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
        if let Some(source) = heir {
            add_renaming(transaction, Renaming { source, ..renaming });
        }
    }
}

/// Records the renaming of numbered objects, and updates the earlier renamings of single ones.
pub fn remember_numbering(transaction: &mut Transaction, sources: &BTreeSet<Source>, numbering: &Numbering) {
    for renaming in Vec::from_iter(transaction.knowledge().teachings.all_renamings()) {
        if renaming.from == renaming.to && numbering.renamed(renaming.to).is_none()
            || numbering.is_predicate(renaming.to)
        {
            continue;
        }
        let to = numbering.renamed(renaming.to).unwrap_or(renaming.to);
        if to != renaming.to {
            transaction.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
            add_renaming(transaction, Renaming { to, ..renaming });
        }
        if let Some(from) = numbering.respelled(renaming.from) {
            add_renaming(transaction, Renaming { from, to, ..renaming });
        }
    }
    let (from, to) = numbering.patterns();
    remember_renaming(transaction, &BTreeSet::new(), from, to);
    sources
        .iter()
        .flat_map(|&source| numbering.renamings(source))
        .for_each(|renaming| add_renaming(transaction, renaming));
}

pub fn remember_renaming(transaction: &mut Transaction, sources: &BTreeSet<Source>, from: Value, to: Value) {
    let earlier =
        Vec::from_iter(transaction.knowledge().teachings.all_renamings().filter(|renaming| renaming.to == from));
    for renaming in earlier {
        transaction.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
        add_renaming(transaction, Renaming { to, ..renaming });
    }
    sources.iter().for_each(|&source| add_renaming(transaction, Renaming { source, from, to }));
}

fn add_renaming(transaction: &mut Transaction, renaming: Renaming) {
    let Renaming { source, from, to } = renaming;
    // Renaming a numbered name to itself has an effect: it exempts the name from its concept's renaming.
    let has_effect = from != to || Renaming::split_numbered(from).is_some();
    if has_effect && transaction.knowledge().teachings.renamings(source).all(|other| other.from != from) {
        transaction.apply(Change::Record(Direction::Add, Record::Renaming(renaming)));
    }
}
