//! Decides the rows of a frame. Of the rows that the rules cannot tell apart, only the first is read and decided.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{options_for, read_into_fork};
use crate::exchange::{FRAME_EXTENSION, Frame, FrameColumn, frame_lines, numbered};
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Budget, Cell, ColumnRole, Confidence, ImportOptions, Kind, Predicate, Result, Scope, Source, TableLayout, Value,
    error,
};
use crate::reduce::{Calculation, Decision, Reliance, RowSource, ValueUse};

/// The column that names the rows of a frame without a key.
const POSITION: &str = "position in the frame";
/// How many rows are read at a time, if they do not depend on one another.
const BATCH_ROWS: usize = 100_000;
/// How many rows are calculated with before their values are freed.
const SCOPE_ROWS: usize = 4096;

pub struct DecidedFrame {
    pub decisions: Vec<Decision>,
    /// For each row, the position of its decision.
    pub positions: Vec<u32>,
}

/// For each value that was stated, how many objects have it.
pub type Precedents = BTreeMap<Value, usize>;

/// `typed` may name the concept and the key.
pub fn decide_frame(snapshot: &Snapshot, outcome: Value, frame: &Frame, typed: &ImportOptions) -> Result<DecidedFrame> {
    let (mut options, source) =
        (options_for(snapshot, outcome, typed)?, Source::file(&format!("rows.{FRAME_EXTENSION}")));
    if frame.len() == 0 {
        return Ok(DecidedFrame { decisions: Vec::new(), positions: Vec::new() });
    }
    let position = options.key.is_none().then_some(POSITION);
    options.key.get_or_insert_with(|| POSITION.to_owned());
    let read = |columns: &[&FrameColumn], rows: &[usize]| {
        let lines = frame_lines(columns, rows.iter().copied(), position);
        read_into_fork(snapshot, source, &lines, &options).map_err(|error| error.moved_to(None))
    };

    let mut columns = Vec::from_iter(frame.columns());
    // A blank row shows which feature each column is, and cannot fail on a cell that no rule reads.
    let (mut fork, _, layout) = read(&columns, &[if position.is_some() { frame.len() } else { 0 }])?;
    columns.retain(|column| feature_of(column, &layout).is_none_or(|(feature, _)| feature != outcome));
    let has_concepts = options.roles().any(|(_, role)| *role == ColumnRole::Concept);
    let reliance = fork.snapshot()?.reasoner().reliance(snapshot.scenario(), outcome, &layout);
    let reliance = reliance.filter(|reliance| position.is_some() && !reliance.reads_name && !has_concepts);
    let (positions, samples) = match &reliance {
        Some(reliance) => {
            columns.retain(|it| feature_of(it, &layout).is_some_and(|(it, _)| reliance.features.contains_key(&it)));
            alike_rows(snapshot, frame.len(), &columns, &layout, reliance, &options)?
        }
        None => numbered(0..frame.len() as u64),
    };

    let mut decisions = Vec::with_capacity(samples.len());
    for rows in samples.chunks(if reliance.is_some() { BATCH_ROWS } else { usize::MAX }) {
        let (mut fork, imported, layout) = read(&columns, rows)?;
        let members = imported.batches.iter().find(|batch| batch.predicate == Predicate::concept(layout.concept));
        let objects = members.map_or(&[][..], |batch| &batch.values);
        if objects.len() != rows.len() {
            return Err(error!(frame_row_blank));
        }
        let view = fork.verified_snapshot()?;
        decisions.extend(view.reasoner().decide(view.scenario(), outcome, objects, Some(layout.concept))?);
    }
    Ok(DecidedFrame { decisions, positions })
}

/// For each decision, the stated outcomes of the stored objects that the rules decide in the same way.
pub fn precedents(snapshot: &Snapshot, outcome: Value, decisions: &[Decision]) -> Result<Vec<Precedents>> {
    let (objects, stated): (Vec<_>, Vec<_>) = snapshot.reasoner().stated_values(snapshot.scenario(), outcome).unzip();
    let way = |decision: &Decision| -> (Option<String>, Confidence, Option<Value>) {
        (decision.source().as_ref().map(RowSource::to_string), decision.confidence, decision.value.or(decision.leaning))
    };
    let mut by_way = BTreeMap::<_, Precedents>::new();
    for (past, value) in snapshot.reasoner().apply_rules(snapshot.scenario(), outcome, &objects)?.iter().zip(stated) {
        *by_way.entry(way(past)).or_default().entry(value).or_default() += 1;
    }
    Ok(decisions.iter().map(|decision| by_way.get(&way(decision)).cloned().unwrap_or_default()).collect())
}

fn feature_of(column: &FrameColumn, layout: &TableLayout) -> Option<(Value, Kind)> {
    let found = layout.columns.iter().find(|(header, predicate, _)| *header == column.header && predicate.arity == 2);
    found.map(|&(_, predicate, kind)| (predicate.name, kind))
}

/// The group of each row, and the first row of each group.
fn alike_rows(
    snapshot: &Snapshot,
    rows: usize,
    columns: &[&FrameColumn],
    layout: &TableLayout,
    reliance: &Reliance,
    options: &ImportOptions,
) -> Result<(Vec<u32>, Vec<usize>)> {
    let columns =
        columns.iter().filter_map(|&column| feature_of(column, layout).map(|(it, kind)| (it, (column, kind))));
    let columns = BTreeMap::from_iter(columns);
    // A cell is then its value, whatever else the import would do with it.
    let is_plain = |feature: &Value| {
        let is_scale = |&(column, kind): &(&FrameColumn, Kind)| kind != Kind::Name && column.kind() == Some(kind);
        options.missing.is_empty() && columns.get(feature).is_some_and(is_scale)
    };
    let (signed, unsigned): (Vec<_>, Vec<_>) =
        reliance.calculations.iter().partition(|calculation| calculation.features.iter().all(is_plain));

    let mut keys = RowKeys { keys: vec![0; rows], span: 1 };
    for (feature, (column, _)) in &columns {
        snapshot.budget().check()?;
        let has_ranges = is_plain(feature) && unsigned.iter().all(|it| !it.features.contains(feature));
        let limits = match &reliance.features[feature] {
            ValueUse::Compared(limits) if has_ranges && limits.iter().all(|limit| limit.as_instant().is_none()) => {
                Some(Vec::from_iter(limits.iter().copied()))
            }
            _ => None,
        };
        keys.refine(column.classes(limits.as_deref()));
    }
    for calculation in signed {
        let columns = Vec::from_iter(calculation.features.iter().map(|feature| columns[feature].0));
        keys.refine(ways_of(calculation, &columns, rows, snapshot.budget())?);
    }
    Ok(numbered(keys.keys.into_iter()))
}

/// For each row, the number of the way in which the calculation comes out; and how many ways there are.
fn ways_of(
    calculation: &Calculation,
    columns: &[&FrameColumn],
    rows: usize,
    budget: &Budget,
) -> Result<(Vec<u32>, usize)> {
    let (mut known, mut ways) = (FxHashMap::<Vec<u8>, u32>::default(), Vec::with_capacity(rows));
    for start in (0..rows).step_by(SCOPE_ROWS) {
        budget.check()?;
        let sign = || {
            let (mut values, mut results, mut signature) = (Vec::new(), Vec::new(), Vec::new());
            for row in start..rows.min(start + SCOPE_ROWS) {
                values.splice(.., columns.iter().map(|column| column.ordered_value(row)));
                signature.clear();
                // With a blank or an error, any of the values may matter.
                if !calculation.sign(|at| values[at], &mut results, |outcome| signature.push(outcome as u8)) {
                    signature.extend(values.iter().flat_map(|value| format!("|{}", Cell::from(*value)).into_bytes()));
                }
                let next = known.len() as u32;
                ways.push(
                    known.get(&signature).copied().unwrap_or_else(|| *known.entry(signature.clone()).or_insert(next)),
                );
            }
        };
        // SAFETY: a signature holds no values.
        unsafe { Scope::open().run(sign) }
    }
    Ok((ways, known.len()))
}

/// A row's key is a number below `span`, with one digit for each thing that tells rows apart.
struct RowKeys {
    keys: Vec<u64>,
    span: u64,
}

impl RowKeys {
    fn refine(&mut self, (classes, count): (Vec<u32>, usize)) {
        if self.span.checked_mul(count as u64).is_none() {
            let (groups, firsts) = numbered(self.keys.drain(..));
            (self.keys, self.span) = (groups.into_iter().map(u64::from).collect(), firsts.len() as u64);
        }
        self.keys.iter_mut().zip(classes).for_each(|(key, class)| *key = *key * count as u64 + u64::from(class));
        self.span *= count as u64;
    }
}
