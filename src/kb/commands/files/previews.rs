//! Dry runs that read a file without keeping anything: `identifiers`, `clashes`, and the tables of `evaluate` and `decide`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::import::read_file;
use super::remembered::options_of;
use crate::exchange::Imported;
use crate::kb::history::State;
use crate::kb::results::{ClashRow, IdentifierRow, Output, Response};
use crate::kb::snapshot::origins::layouts_of;
use crate::kb::snapshot::scenarios::scenarios;
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{
    Change, Direction, Fact, FactBatch, FormerImport, ImportOptions, Kind, Message, Origin, Predicate, Quality, Result,
    Scenario, Source, TableLayout, Value, error, message,
};
use crate::syntax::Statement;

/// The last words of headers such as `Tag no.` and `Case ID`.
const KEY_WORDS: [&str; 10] = ["id", "identifier", "key", "code", "tag", "ref", "reference", "no", "nr", "number"];
const KEY_ENDINGS: [&str; 7] = ["nr", "nummer", "numero", "numéro", "número", "number", "号"];

/// The key that the import would use; or else the columns that look like one, and have no blank and no repeat.
pub fn list_identifiers(snapshot: &Snapshot, import: &Statement, run: Runner) -> Result<Response> {
    let Statement::Import { path, options, .. } = import else {
        return Err(error!(identifiers_need_import));
    };
    let (trial, source) = (after_reading(snapshot, import, run)?, snapshot.locate(path)?);
    let mut rows = Vec::new();
    // Of a workbook's sheets, the one that is asked for or new.
    let (mut layouts, earlier) = (layouts_of(&trial, source), layouts_of(snapshot, source));
    layouts.sort_by_key(|layout| (Some(layout.concept) != options.concept, earlier.contains(layout)));
    if let Some(layout) = layouts.first() {
        let batches = trial.knowledge().database.batches(Some(source));
        let of = |predicate| batches.iter().filter(move |batch| batch.predicate == predicate);
        let row_count: usize = of(Predicate::concept(layout.concept)).map(|batch| batch.len()).sum();
        let fitting = layout.columns.iter().enumerate().filter(|(position, (header, predicate, _))| {
            let cells = of(*predicate).flat_map(|batch| batch.rows()).filter_map(|(row, _)| row.get(1).copied());
            let values = FxHashSet::from_iter(cells);
            let is_named_so = has_key_word(header) && values.iter().all(|&value| can_name(value));
            let is_coded = *position == 0 && are_codes(&values, header);
            layout.key.is_none() && values.len() == row_count && (is_named_so || is_coded)
        });
        let mut headers = Vec::from_iter(layout.key.iter().chain(fitting.map(|(_, (header, ..))| header)));
        headers.sort_by_key(|header| !has_key_word(header));
        rows.extend(headers.into_iter().map(|header| IdentifierRow { column: header.clone() }));
    }
    Ok(Response::of(Output::Identifiers(rows)).if_empty(message!(no_identifier)))
}

/// Each fact that cannot hold beside what the file says, with the scenario that it is stated in.
pub fn list_clashes(snapshot: &Snapshot, reading: &Statement, run: Runner) -> Result<Response> {
    if !matches!(reading, Statement::Import { .. } | Statement::Load { .. }) {
        return Err(error!(clashes_need_file));
    }
    let trial = after_reading(snapshot, reading, run)?;
    let read = BTreeSet::from_iter(trial.draft.changes().iter().filter_map(|change| match change {
        Change::Facts(Direction::Add, batch) if batch.source != Source::TYPED => Some(batch.source),
        _ => None,
    }));
    // Rows that are named by their position only seem to be the same objects.
    let has_keys = |source| layouts_of(&trial, source).iter().all(|layout| layout.key.is_some());
    let are_comparable = read.iter().copied().all(has_keys);
    let mut batches = trial.knowledge().database.batches(None);
    batches.retain(|batch| {
        let is_other_file = !read.contains(&batch.source) && are_comparable && has_keys(batch.source);
        batch.predicate.arity == 2 && (batch.source == Source::TYPED || is_other_file)
    });
    let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
    for batch in &batches {
        let above = if batch.scenario == Scenario::SHARED { scenarios(&trial) } else { Vec::new() };
        let layers = Vec::from_iter(batch.scenario.layers().chain(above));
        for (row, _) in batch.rows() {
            snapshot.budget().check()?;
            let given = Fact::new(batch.predicate.name, row.iter().copied());
            let rival = rival_of(&trial, &given, &layers, &read);
            if let Some(instead) = rival.filter(|_| seen.insert((batch.scenario, given.clone()))) {
                rows.push(ClashRow { given, instead, scenario: batch.scenario, source: batch.source.path() });
            }
        }
    }
    Ok(Response::of(Output::Clashes(rows)).if_empty(message!(no_clash)).abbreviating(&trial.abbreviations()))
}

/// A table that has been read into a fork.
pub struct TriedTable {
    pub rows: usize,
    /// Each row that has a value of the outcome, with that value.
    pub outcomes: Vec<(Value, Value)>,
    /// How many of its rows are objects whose outcome is stored.
    pub decided_already: usize,
    pub notes: Vec<Message>,
}

/// Reads a table like the concept's others, and states all of it but the outcome. Its rows take the place of stored
/// objects of the same names.
pub fn try_table(
    fork: &mut Transaction,
    path: &str,
    typed: &ImportOptions,
    concept: Value,
    outcome: Value,
) -> Result<TriedTable> {
    let (source, scenario, outcome) = (fork.locate(path)?, fork.scenario(), Predicate::feature(outcome));
    let options = options_like(fork, concept).with(typed);
    let (mut table, layout) = read_table(fork, source, &fork.loader.read(source)?, &options)?;

    let of =
        |predicate| table.batches.iter().filter(move |batch| batch.predicate == predicate).flat_map(|it| it.rows());
    let rows = FxHashSet::from_iter(of(Predicate::concept(layout.concept)).map(|(row, _)| row[0]));
    let outcomes = of(outcome).map(|(row, _)| (row[0], row[1])).collect();
    let stored = FxHashSet::from_iter(fork.reasoner().stated_values(scenario, outcome.name).map(|stated| stated.0));
    let decided_already = if layout.key.is_some() { stored.intersection(&rows).count() } else { 0 };
    let columns = fork.ontology().layouts_of(layout.concept).chain([&layout]).flat_map(|layout| &layout.columns);
    let columns = FxHashSet::from_iter(columns.map(|column| column.1));
    table.batches.retain(|batch| batch.predicate != outcome);
    state_in_place(fork, source, &table, &columns);
    Ok(TriedTable { rows: rows.len(), outcomes, decided_already, notes: table.notes })
}

/// The options that the concept's tables were read with, as far as they hold for another file.
pub fn options_like(view: &TransactionView, concept: Value) -> ImportOptions {
    let mut others = view.knowledge().teachings.files_with_tables().flat_map(|other| options_of(view, other));
    let like = others.find(|table| table.concept == Some(concept)).unwrap_or_default();
    let ImportOptions { missing, dates, first_year, decimal, key_prefix, former, .. } = like;
    let former = FormerImport { columns: former.columns, ..FormerImport::default() };
    let concept = Some(concept).filter(|&concept| concept != Value::OBJECT);
    ImportOptions { concept, missing, dates, first_year, decimal, key_prefix, former, ..Default::default() }
}

pub fn read_table(
    view: &TransactionView,
    source: Source,
    bytes: &[u8],
    options: &ImportOptions,
) -> Result<(Imported, TableLayout)> {
    let table = read_file(view, bytes, (source, view.scenario()), options, &[])?;
    let layout = table.layout().cloned().ok_or_else(|| error!(evaluation_needs_table, path = source.file_name()))?;
    Ok((table, layout))
}

/// States a table in a fork. Its rows take the place of what `columns` have for stored objects of the same names.
pub fn state_in_place(fork: &mut Transaction, source: Source, table: &Imported, columns: &FxHashSet<Predicate>) {
    let Some(layout) = table.layout() else { return };
    let members = table.batches.iter().filter(|batch| batch.predicate == Predicate::concept(layout.concept));
    let rows = Vec::from_iter(members.flat_map(|batch| batch.values.iter().copied()));
    let displaced = displaced_by(&fork.before, &rows, layout.key.as_ref().map(|_| columns));
    displaced.into_iter().for_each(|change| fork.apply(change));
    table.declarations.iter().for_each(|(it, line)| fork.declare(it.clone(), Origin::at(source, *line)));
    table.batches.iter().for_each(|batch| fork.state_all(batch.clone()));
}

/// Removes what `columns` have for the stored objects among `rows`. A row that is named by its position is not the
/// stored object of that name at all, so without `columns` everything about it goes.
pub fn displaced_by(state: &State, rows: &[Value], columns: Option<&FxHashSet<Predicate>>) -> Vec<Change> {
    let (database, ontology) = (&state.knowledge.database, state.knowledge.ontology());
    let stored = BTreeSet::from_iter(rows.iter().copied().filter(|&row| state.name_index.is_stated(row)));
    let is_replaced = |predicate| columns.is_none_or(|columns| columns.contains(&predicate));
    let mut gone: BTreeMap<_, FactBatch> = BTreeMap::new();
    for (layer, predicate, _) in database.relations() {
        let is_absence = predicate == Predicate::ABSENT;
        let mut pattern = vec![None; predicate.arity.into()];
        for &object in stored.iter().filter(|_| is_absence || is_replaced(predicate)) {
            pattern[usize::from(is_absence)] = Some(object);
            for (fact, Origin { source, line, .. }) in database.stated(layer, predicate, &pattern) {
                if !is_absence || is_replaced(ontology.denied_by_no(fact.values[0])) {
                    let new = || FactBatch::new(layer, source, predicate);
                    gone.entry((layer, predicate, source)).or_insert_with(new).push(&fact.values, line);
                }
            }
        }
    }
    gone.into_values().map(|batch| Change::Facts(Direction::Remove, Arc::new(batch))).collect()
}

/// A fork that has run the `import` or `load`, without the checks that end a transaction.
pub fn after_reading(snapshot: &Snapshot, reading: &Statement, run: Runner) -> Result<Transaction> {
    let mut trial = Transaction::fork(snapshot, Arc::new(snapshot.state()));
    run(&mut trial, reading)?;

    Ok(trial)
}

/// A fact of one of `sources` that cannot hold beside `given`, which is a value or an absence.
fn rival_of(view: &TransactionView, given: &Fact, layers: &[Scenario], sources: &BTreeSet<Source>) -> Option<Fact> {
    let [first, second] = [given.values[0], given.values[1]];
    let mut patterns = Vec::new();
    if given.predicate() == Predicate::ABSENT {
        patterns.push((Predicate::feature(first), [Some(second), None]));
    } else {
        patterns.push((Predicate::ABSENT, [Some(given.name), Some(first)]));
        let features = view.ontology().with_parent_features(given.name);
        if features.into_iter().any(|feature| view.ontology().has_quality(feature, Quality::Single)) {
            patterns.push((given.predicate(), [Some(first), None]));
        }
    }
    let database = &view.knowledge().database;
    let mut stated = patterns.iter().flat_map(|(predicate, pattern)| {
        layers.iter().flat_map(move |&layer| database.stated(layer, *predicate, pattern))
    });
    stated.find(|(fact, origin)| fact != given && sources.contains(&origin.source)).map(|(fact, _)| fact)
}

fn has_key_word(header: &str) -> bool {
    let last = header.split(|sign: char| !sign.is_alphanumeric()).rfind(|word| !word.is_empty());
    header.trim_end().ends_with('#') || last.is_some_and(|word| KEY_WORDS.contains(&&*word.to_lowercase()))
}

fn can_name(value: Value) -> bool {
    value.kind() == Kind::Name || value.to_string().bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the values of a first column, which are all different, name its rows. Whole numbers may as well be amounts,
/// so they must be close to a count, or have a header such as `Antragsnr.`
fn are_codes(values: &FxHashSet<Value>, header: &str) -> bool {
    /// Fewer values may all be different by chance.
    const MANY: usize = 10;
    let word = header.trim_end_matches(|sign: char| !sign.is_alphanumeric()).to_lowercase();
    let numbers = || values.iter().filter_map(|value| value.as_number());
    let span = numbers().max().zip(numbers().min()).map(|(most, least)| most - least);
    let is_count = values.len() >= MANY && span.is_some() && span < Some((2 * values.len()).into());
    let has_digit = |value: &Value| value.to_string().contains(|sign: char| sign.is_ascii_digit());
    let are_names = span.is_none() && (values.len() >= MANY || values.iter().all(has_digit));
    values.iter().all(|&value| can_name(value))
        && (are_names || is_count || KEY_ENDINGS.iter().any(|ending| word.ends_with(ending)))
}
