//! The options that a file's tables were read with, which hold when the file is sent again.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::exchange::{Imported, column_name, is_blank_marker, is_same_format, sheet_names};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{layout_of, layouts_of};
use crate::kb::transaction::Transaction;
use crate::model::{
    Change, ColumnRole, Direction, Field, FormerImport, HeaderRow, ImportOptions, Message, Predicate, Record,
    RememberedTable, Renaming, Result, Source, Value, error, message,
};
use crate::syntax::{PlainNames, Printer, parse_import_options, quote};

/// The options of each table to read from the file: that which `typed` asks for, and the workbook's other sheets that
/// were imported. `replaced` is the file after `replacing`.
pub fn tables_to_read(
    view: &TransactionView,
    (source, bytes): (Source, &[u8]),
    replaced: Option<Source>,
    typed: &ImportOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<ImportOptions>> {
    let typed = as_renamed(view, typed.clone(), [source].into_iter().chain(replaced));
    let former = [source].into_iter().chain(replaced).find(|&source| layout_of(view, source).is_some());
    let mut tables = former.map_or_else(Vec::new, |former| options_of(view, former));
    let is_alike =
        former.and_then(Source::path).zip(source.path()).is_some_and(|(one, other)| is_same_format(one, other));
    for table in &mut tables {
        if !is_alike {
            (table.separator, table.quotes, table.header) = (None, None, None);
        }
        table.encoding.take_if(|_| std::str::from_utf8(bytes).is_ok());
    }
    let has_sheets = tables.iter().any(|table| table.sheet.is_some());
    let sheets = if has_sheets { sheet_names(bytes, view.budget()) } else { Vec::new() };
    let is_sheet = |table: &ImportOptions, sheet: &str| {
        table.sheet.as_deref().is_some_and(|own| column_name(own) == column_name(sheet))
    };
    let is_there = |table: &ImportOptions| sheets.iter().any(|sheet| is_sheet(table, sheet));

    let own = match (&typed.sheet, &tables[..]) {
        (None, [_]) => Some(0),
        (Some(_), [only]) if !is_there(only) || replaced == former => Some(0),
        (Some(sheet), _) => tables.iter().position(|table| is_sheet(table, sheet)),
        (None, _) => tables.iter().position(|table| typed.concept.is_some() && table.concept == typed.concept),
    };
    let mut to_read = Vec::new();
    for (position, table) in tables.iter().enumerate() {
        if own == Some(position) {
            let sheet = table.sheet.clone().filter(|_| is_there(table));
            let options = carried_over(ImportOptions { sheet, ..table.clone() }, &typed);
            notes.extend(report_remembered(&options, &typed));
            to_read.push(options);
        } else if is_there(table) && (replaced != Some(source) || typed.sheet.is_none()) {
            to_read.push(table.clone());
        } else {
            notes.push(message!(sheet_gone, sheet = table.sheet.clone()));
        }
    }
    match &typed.sheet {
        _ if own.is_some() => {}
        _ if to_read.is_empty() => to_read.push(typed),
        Some(sheet) => {
            to_read.push(ImportOptions { concept: typed.concept.or(Some(Value::name(&column_name(sheet)))), ..typed })
        }
        None if typed == ImportOptions::default() => {}
        None => {
            return Err(error!(sheet_not_named, sheets = Field::list(to_read.into_iter().map(|table| table.sheet))));
        }
    }
    Ok(to_read)
}

/// What was remembered for a table, under what is typed now.
fn carried_over(mut former: ImportOptions, typed: &ImportOptions) -> ImportOptions {
    let has_role = |name: &str| typed.columns.iter().any(|(header, _)| column_name(header) == column_name(name));
    former.key.take_if(|key| has_role(key));
    former.former.columns.retain(|(header, _)| !has_role(header));
    former.former.skipped.retain(|_| typed.skip.is_empty());
    former.with(typed)
}

/// How the file's tables were read. A store of format 1 knows only the concept and the key.
pub fn options_of(view: &TransactionView, source: Source) -> Vec<ImportOptions> {
    let recall = |table: &RememberedTable| {
        let mut options =
            as_renamed(view, parse_import_options(&table.options).unwrap_or_default(), [source].into_iter());
        let (columns, skipped) = (std::mem::take(&mut options.columns), table.skipped.clone());
        options.former = FormerImport { columns, skipped, header: table.header, has_no_key: options.key.is_none() };
        options
    };
    match view.knowledge().teachings.tables_of(source) {
        Some(tables) => tables.iter().map(recall).collect(),
        None => Vec::from_iter(layout_of(view, source).map(|layout| ImportOptions {
            concept: Some(layout.concept),
            key: layout.key.clone(),
            former: FormerImport { has_no_key: layout.key.is_none(), ..FormerImport::default() },
            ..ImportOptions::default()
        })),
    }
}

/// Adds a table that has been read with `options` to those that the file remembers.
pub fn remember(transaction: &mut Transaction, source: Source, options: &ImportOptions, table: &Imported) {
    let Some(layout) = table.layout() else { return };
    let kept = ImportOptions {
        concept: Some(layout.concept),
        key: layout.key.clone(),
        sheet: table.reading.sheet.clone(),
        header: options.header.filter(|&header| header == HeaderRow::None),
        skip: Vec::new(),
        columns: options.roles().cloned().collect(),
        ..options.clone()
    };
    let options = Printer::new(&PlainNames).import_options(&kept);
    let mut tables = forget_options(transaction, source).map_or_else(Vec::new, |tables| tables.to_vec());
    tables.push(RememberedTable {
        options,
        header: table.reading.header,
        skipped: table.reading.skipped.clone(),
        notations: table.notations.clone(),
    });
    transaction.apply(Change::Record(Direction::Add, Record::Tables { source, tables: Arc::new(tables) }));
}

pub fn forget_options(transaction: &mut Transaction, source: Source) -> Option<Arc<Vec<RememberedTable>>> {
    let tables = transaction.knowledge().teachings.tables_of(source).cloned()?;
    transaction.apply(Change::Record(Direction::Remove, Record::Tables { source, tables: tables.clone() }));
    Some(tables)
}

/// A note on the options that hold although they were not typed, other than those that name the table and its rows.
fn report_remembered(options: &ImportOptions, typed: &ImportOptions) -> Option<Message> {
    let shown = |options: &ImportOptions| {
        let columns = options.roles().cloned().collect();
        let rest = ImportOptions { concept: None, key: None, sheet: None, columns, ..options.clone() };
        Printer::new(&PlainNames).import_options(&rest)
    };
    let all = shown(options);
    (!all.is_empty() && all != shown(typed)).then(|| message!(options_remembered, options = Field::Code(all)))
}

/// Refuses an outcome such as `NA`, which a table kept because it was like the column's other names, unless an option
/// asked for that.
pub fn check_no_blank_outcome(view: &TransactionView, outcome: Value) -> Result<()> {
    let (database, feature) = (&view.knowledge().database, Predicate::feature(outcome));
    let values = view.scenario().layers().flat_map(|layer| database.column(layer, feature, 1));
    for marker in BTreeSet::from_iter(values.filter(|value| value.as_str().is_some_and(is_blank_marker))) {
        let stated = view.scenario().layers().flat_map(|layer| database.stated(layer, feature, &[None, Some(marker)]));
        for source in BTreeSet::from_iter(stated.map(|(_, origin)| origin.source)) {
            let layouts = layouts_of(view, source);
            let Some((header, ..)) = layouts.iter().flat_map(|it| &it.columns).find(|it| it.1 == feature) else {
                continue;
            };
            let is_asked =
                |table: &ImportOptions| table.roles().any(|(typed, _)| column_name(typed) == column_name(header));
            if !options_of(view, source).iter().any(is_asked) {
                let [text, header] = [&marker.to_string(), header].map(|text| quote(text, '"'));
                let [option, option_2] =
                    [format!("missing {text}"), format!("column {header} as name")].map(Field::Code);
                return Err(error!(outcome_may_be_blank, marker, file = source.file_name(), option, option_2));
            }
        }
    }
    Ok(())
}

/// The options, with each concept that has been renamed under its current name.
fn as_renamed(
    view: &TransactionView,
    mut options: ImportOptions,
    sources: impl Iterator<Item = Source>,
) -> ImportOptions {
    let renamings = Vec::from_iter(sources.flat_map(|source| view.knowledge().teachings.renamings(source)));
    let targets = options.columns.iter_mut().filter_map(|(_, role)| match role {
        ColumnRole::Link(target) => Some(target),
        _ => None,
    });
    targets.chain(&mut options.concept).for_each(|concept| *concept = Renaming::follow(&renamings, *concept));
    options
}
