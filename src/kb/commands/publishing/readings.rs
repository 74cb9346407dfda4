//! How a version reads the values in a request: as the tables were read when it was published.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::kb::commands::files::remembered::options_of;
use crate::kb::commands::renaming::rewrite::arguments_in;
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Change, Declaration, ImportOptions, Origin, PublishedVersion, Record, RememberedTable, Renaming, Result,
};
use crate::syntax::{PlainNames, Printer};

/// Where a version says that a declaration comes from. All tables count as one, since the name of a table's file may
/// be someone's, and next month's table is no change to the rules.
pub fn origin_in_version(snapshot: &Snapshot, origin: Origin) -> Origin {
    match snapshot.knowledge().teachings.tables_of(origin.source) {
        Some(_) => Origin { source: PublishedVersion::tables(), ..Origin::TYPED },
        None => origin,
    }
}

/// What the tables among the `declarations` remember of their cells, and nothing of their files or rows. Of renamed
/// values, it has those that the version's `contents` name.
pub fn readings(snapshot: &Snapshot, declarations: &BTreeSet<Declaration>, contents: &[Change]) -> Result<Vec<Record>> {
    let (teachings, source) = (&snapshot.knowledge().teachings, PublishedVersion::tables());
    let categories = BTreeSet::from_iter(contents.iter().map(arguments_in).collect::<Result<Vec<_>>>()?.concat());
    let (mut tables, mut renamings) = (Vec::new(), Vec::<Renaming>::new());
    for declaration in declarations {
        let Declaration::Table(layout) = declaration else { continue };
        for file in snapshot.ontology().origins(declaration).iter().map(|origin| origin.source) {
            let remembered = teachings.tables_of(file).into_iter().flat_map(|tables| tables.iter());
            for (table, options) in remembered.zip(options_of(snapshot, file)) {
                let kept = (options.concept == Some(layout.concept)).then(|| of_cells_only(table, options));
                tables.extend(kept.filter(|kept| !tables.contains(kept)));
            }
            for renaming in teachings.renamings(file).filter(|renaming| categories.contains(&renaming.to)) {
                let is_new = renamings.iter().all(|other| other.from != renaming.from);
                renamings.extend(is_new.then_some(Renaming { source, ..renaming }));
            }
        }
    }
    let tables = (!tables.is_empty()).then(|| Record::Tables { source, tables: Arc::new(tables) });
    Ok(tables.into_iter().chain(renamings.into_iter().map(Record::Renaming)).collect())
}

fn of_cells_only(table: &RememberedTable, options: ImportOptions) -> RememberedTable {
    let columns = options.roles().cloned().collect();
    let ImportOptions { concept, key, key_prefix, missing, first_year, .. } = options;
    let options = ImportOptions { concept, key, key_prefix, missing, first_year, columns, ..ImportOptions::default() };
    RememberedTable {
        options: Printer::new(&PlainNames).import_options(&options),
        header: None,
        skipped: Vec::new(),
        notations: table.notations.clone(),
    }
}
