//! Keeps a column's values unknown, rather than false, when a table that is imported again no longer has them.
//!
//! Otherwise `not barred(?f)` would become sure for every row once the last `barred` cell, or its column, was gone.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::exchange::Imported;
use crate::kb::snapshot::TransactionView;
use crate::model::{Check, Declaration, Kind, Predicate, Quality};

/// Keeps the lost columns that some condition reads. `former` is what the table declared before.
pub fn keep_lost_columns_open(view: &TransactionView, former: &BTreeSet<Declaration>, imported: &mut Imported) {
    let read = predicates_read(view);
    let layout = imported.declarations.iter_mut().find_map(|(declaration, _)| match declaration {
        Declaration::Table(layout) => Some(Arc::make_mut(layout)),
        _ => None,
    });
    let Some(layout) = layout else { return };
    let mut kept = Vec::new();
    for declaration in former {
        match declaration {
            Declaration::Table(earlier) => {
                for (header, concept) in earlier.concept_cells() {
                    let predicate = Predicate::concept(concept);
                    if read.contains(&predicate) && layout.columns.iter().all(|column| column.1 != predicate) {
                        layout.columns.push((header.to_owned(), predicate, Kind::Name));
                    }
                }
            }
            &Declaration::Quality { feature, quality: Quality::Open } => {
                let is_open = view.ontology().has_quality(feature, Quality::Open);
                let is_wanted = !is_open && read.contains(&Predicate::feature(feature));
                kept.extend(is_wanted.then(|| (declaration.clone(), 0)));
            }
            _ => {}
        }
    }
    imported.declarations.extend(kept);
}

/// All that a clause, rule or opinion depended on when the transaction began.
fn predicates_read(view: &TransactionView) -> FxHashSet<Predicate> {
    let knowledge = &view.before.knowledge;
    let learned = || knowledge.teachings.rules().flat_map(|rule| rule.conditions());
    let written = knowledge.ontology().declarations().flat_map(|(declaration, _)| declaration.conditions());
    let mut read = FxHashSet::default();
    for literal in written.flatten().chain(learned().flat_map(|condition| &condition.relations)) {
        literal.visit_atoms(&mut |atom| read.extend([atom.predicate()]));
    }
    for test in learned().flat_map(|condition| &condition.bounds).flat_map(|bounds| bounds.tests()) {
        if let Check::Is(concept) = test.check {
            read.insert(Predicate::concept(concept));
        }
    }
    read.into_iter().flat_map(|predicate| knowledge.database.dependencies(predicate)).collect()
}
