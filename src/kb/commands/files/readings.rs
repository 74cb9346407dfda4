//! How an import would read a cell today, from what the tables of its column remember.

use std::collections::BTreeSet;

use super::remembered::options_of;
use crate::exchange::{CellReading, KeyReading, column_name, is_blank_marker};
use crate::kb::checks::spellings::{categories, names_in_rules, stated_categories};
use crate::kb::snapshot::TransactionView;
use crate::model::{ColumnRole, Declaration, ImportOptions, Kind, Notation, Predicate, Renaming, Source, Value};

/// So many rows are enough to show what form a column's names have.
const FEW_ROWS: usize = 1000;

/// One table that has the column.
struct ImportedColumn {
    source: Source,
    options: ImportOptions,
    role: Option<ColumnRole>,
    notation: Option<Notation>,
}

/// How the cells of a feature, or of a column of concepts, are read in the tables of `concept`, or else in any.
pub fn cell_reading(view: &TransactionView, predicate: Predicate, concept: Option<Value>, kind: Kind) -> CellReading {
    let mut columns = columns_of(view, predicate, concept);
    if columns.is_empty() {
        columns = columns_of(view, predicate, None);
    }
    reading_of(view, predicate, &columns, kind)
}

/// How the cells of a feature are read in one file.
pub fn cell_reading_in(view: &TransactionView, predicate: Predicate, source: Source, kind: Kind) -> CellReading {
    let mut columns = columns_of(view, predicate, None);
    columns.retain(|column| column.source == source);
    reading_of(view, predicate, &columns, kind)
}

fn reading_of(view: &TransactionView, predicate: Predicate, columns: &[ImportedColumn], kind: Kind) -> CellReading {
    let notations = || columns.iter().filter_map(|column| column.notation.as_ref());
    let options = ImportOptions {
        missing: Vec::from_iter(BTreeSet::from_iter(columns.iter().flat_map(|column| column.options.missing.clone()))),
        decimal: agreed(notations().filter_map(|notation| notation.mark)),
        dates: agreed(notations().filter_map(|notation| notation.order)),
        first_year: agreed(columns.iter().filter_map(|column| column.options.first_year)),
        ..ImportOptions::default()
    };
    let (feature, role) = (predicate.name, columns.iter().find_map(|column| column.role));
    let (stated, named_by_rules, examples, renamed) = Default::default();
    let mut reading =
        CellReading { feature, kind, role, options, keys: None, stated, named_by_rules, examples, renamed };
    if kind == Kind::Name && predicate.arity == 2 {
        reading.stated = Vec::from_iter(stated_categories(view, predicate));
        reading.named_by_rules = Vec::from_iter(names_in_rules(view, predicate));
        // In a store that has only rules, their names stand in for the facts.
        if view.knowledge().database.rows(view.scenario(), predicate).next().is_none() {
            reading.stated = Vec::from_iter(categories(reading.named_by_rules.iter().copied()));
        }
        let names = view.knowledge().database.rows(view.scenario(), predicate).map(|row| row[1]).enumerate();
        let is_example = |&(row, name): &(usize, Value)| row < FEW_ROWS || name.as_str().is_some_and(is_blank_marker);
        reading.examples = Vec::from_iter(BTreeSet::from_iter(names.filter(is_example).map(|(_, name)| name)));
        let renamings = columns.iter().flat_map(|column| view.knowledge().teachings.renamings(column.source));
        let renamed = renamings.filter(|renaming| reading.stated.contains(&renaming.to));
        reading.renamed = renamed.map(|renaming| (renaming.from, renaming.to)).collect();
        let is_remembered = columns.iter().any(|it| view.knowledge().teachings.tables_of(it.source).is_some());
        let target = match role {
            Some(ColumnRole::Link(target)) => Some(target),
            _ => (!is_remembered && !columns.is_empty()).then(|| linked_concept(view, predicate)).flatten(),
        };
        reading.keys = target.map(|target| key_reading(view, target));
    }
    reading
}

/// How the keys of a concept's tables become names.
pub fn key_reading(view: &TransactionView, concept: Value) -> KeyReading {
    let mut tables = view.knowledge().teachings.files_with_tables().flat_map(|source| options_of(view, source));
    let prefix = tables.find_map(|table| table.key_prefix.filter(|_| table.concept == Some(concept)));
    let rows = view.knowledge().database.rows(view.scenario(), Predicate::concept(concept));
    let mut keys = rows.take(FEW_ROWS).filter_map(|row| Renaming::split_numbered(row[0]));
    KeyReading { concept, prefix: prefix.unwrap_or_default(), are_whole: !keys.any(|(_, key)| key.contains('.')) }
}

fn columns_of(view: &TransactionView, predicate: Predicate, concept: Option<Value>) -> Vec<ImportedColumn> {
    let mut columns = Vec::new();
    for declaration in view.ontology().about(predicate.name) {
        let Declaration::Table(layout) = declaration else { continue };
        let column = layout.columns.iter().find(|column| column.1 == predicate);
        let Some((header, ..)) = column.filter(|_| concept.is_none_or(|it| it == layout.concept)) else { continue };
        for source in view.ontology().origins(declaration).iter().map(|origin| origin.source) {
            let remembered = view.knowledge().teachings.tables_of(source);
            let tables = options_of(view, source).into_iter().enumerate();
            for (nth, options) in tables.filter(|(_, table)| table.concept == Some(layout.concept)) {
                let role = options.roles().find(|(typed, _)| column_name(typed) == column_name(header)).map(|it| it.1);
                let notation = remembered.and_then(|all| all[nth].notations.iter().find(|it| it.header == *header));
                columns.push(ImportedColumn { source, options, role, notation: notation.cloned() });
            }
        }
    }
    columns
}

/// A store of format 1 does not remember that a column is a link, but values such as `firm_17` show it.
fn linked_concept(view: &TransactionView, feature: Predicate) -> Option<Value> {
    let values = view.knowledge().database.rows(view.scenario(), feature).take(FEW_ROWS);
    agreed(values.filter_map(|row| Renaming::split_numbered(row[1])).map(|(concept, _)| concept)).map(Value::name)
}

/// The choice, unless there is none or they differ.
fn agreed<T: PartialEq>(mut choices: impl Iterator<Item = T>) -> Option<T> {
    choices.next().filter(|first| choices.all(|other| other == *first))
}
