//! Reads a large table, decides it and writes the decisions, a few blocks at a time.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::thread;

use rustc_hash::FxHashSet;

use super::columns::StreamColumn;
use super::read_into_fork;
use super::tally::Tally;
use super::worker::{Batch, Setting, Worker};
use crate::exchange::{
    Block, BlockEnd, BlockReader, KeyReading, TableFormat, TableShape, TableWriter, position_prefix,
};
use crate::kb::commands::files::import_context::ImportContext;
use crate::kb::commands::files::readings::key_reading;
use crate::kb::commands::files::remembered::{forget_options, remember};
use crate::kb::commands::files::worksheets::check_answers_imported;
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::sources::io_error;
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later_with;
use crate::model::{Change, ImportOptions, Message, Result, Source, Value, error, message};
use crate::reduce::{Calculation, ValueUse};
use crate::syntax::TableToDecide;

/// How many blocks a worker may have waiting or done.
const BLOCKS_EACH: usize = 3;

/// `None` if the table is small, or one of the files is not of a kind to be streamed. An error of the kind `Invalid` may
/// not arise if the table is read whole.
pub fn export(
    transaction: &mut Transaction,
    path: &str,
    table: &TableToDecide,
    options: &ImportOptions,
) -> Result<Option<Response>> {
    let (source, loader) = (transaction.locate(&table.path)?, transaction.loader.fork());
    let is_plain = transaction.knowledge().teachings.renamings(source).next().is_none();
    let Some(format) = TableFormat::of_path(path).filter(|&format| is_plain && format != TableFormat::Xlsx) else {
        return Ok(None);
    };
    let (mut blocks, mut head) = (BlockReader::new(loader.open(source)?.0), Block::default());
    fill(&mut blocks, &mut head, source)?;
    if blocks.has_ended() {
        return Ok(None);
    }
    let Some((setting, notes)) = settle(transaction.snapshot()?, source, &head, table.outcome, options, format)? else {
        return Ok(None);
    };
    check_answers_imported(transaction, path, &setting.headers, false)?;
    let mut tally = Tally::default();
    let mut write = |has_mark| {
        let (mut file, size) = loader.open(source)?;
        write_later_with(transaction, path, &mut |out| {
            pour(&setting, BlockReader::new(&mut file), size, out, has_mark).map(|counted| tally = counted)
        })
    };
    // Only an accent in the output shows that it needs a byte-order mark. Then it is begun again.
    write(false).or_else(|error| if error.code() == "byte_order_mark_needed" { write(true) } else { Err(error) })?;
    let written = message!(rows_written, count = tally.decisions(), path);
    Ok(Some(Response {
        notes: notes.into_iter().chain(tally.notes(table.outcome)).chain([written]).collect(),
        ..Response::default()
    }))
}

/// Imports the first block, and finds from it how to read the others. Also gives the import's notes that hold for all.
fn settle<'a>(
    snapshot: &Snapshot,
    source: Source,
    head: &Block,
    outcome: Value,
    options: &'a ImportOptions,
    format: TableFormat,
) -> Result<Option<(Setting<'a>, Vec<Message>)>> {
    let (scenario, budget) = (snapshot.scenario(), snapshot.budget());
    let context = ImportContext::new(snapshot, source, scenario, &[]);
    let Some(shape) = TableShape::of(head, source, options, &context, budget)? else { return Ok(None) };
    let (mut fork, imported, layout) = read_into_fork(snapshot, source, &head.bytes, options)?;
    let mut state = snapshot.state();
    fork.draft.changes().iter().filter(|it| matches!(it, Change::Declaration(..))).for_each(|it| state.apply(it));
    forget_options(&mut fork, source);
    remember(&mut fork, source, options, &imported);
    let view = fork.verified_snapshot()?;
    if let Some((column, _)) = layout.concept_cells().next() {
        return Err(error!(table_has_concept_column, column));
    }
    let reliance = view.reasoner().reliance(scenario, outcome, &layout);
    let reliance = reliance.filter(|_| view.knowledge().database.same_objects(scenario).is_empty());
    let reliance = reliance.ok_or_else(|| error!(rows_depend_on_others))?;

    let column = |feature: Value, value_use: &ValueUse| {
        let (header, _, kind) = layout.columns.iter().find(|column| column.1.name == feature)?;
        let own = shape.columns.iter().find(|column| column.header == *header)?;
        Some(StreamColumn::new(view, source, (feature, *kind), own, value_use))
    };
    let mut columns =
        Vec::from_iter(reliance.features.iter().filter_map(|(&feature, its_use)| column(feature, its_use)));
    let keys = key_reading(view, layout.concept);
    // Every row is looked up in this set and hardly any is found, which is quickest while the set has much room.
    let mut known = FxHashSet::with_capacity_and_hasher(1 << 12, Default::default());
    let names = state.name_index.names().chain(reliance.named.iter().copied());
    known.extend(names.filter_map(|name| name.local_name().or(name.as_str())));
    let headers = (snapshot.renderer.table)(&Response::of(Output::Decisions(Vec::new()))).columns;
    let setting = Setting {
        source,
        scenario,
        outcome,
        concept: layout.concept,
        keys: KeyReading { prefix: options.key_prefix.clone().unwrap_or(keys.prefix), ..keys },
        position_prefix: position_prefix(layout.concept, options),
        calculations: reliance.calculations.into_iter().map(|calculation| placed(calculation, &mut columns)).collect(),
        columns,
        stated: column(outcome, &ValueUse::Compared(BTreeSet::new())),
        replaced: layout.key.is_some().then(|| layout.columns.iter().map(|column| column.1).collect()),
        known,
        reads_name: reliance.reads_name,
        shape,
        state: Arc::new(state),
        abbreviations: snapshot.abbreviations(),
        renderer: snapshot.renderer,
        format,
        headers,
        budget: budget.clone(),
    };
    let holds_for_all =
        |note: &Message| ["table_title_left_out", "table_without_header", "table_header_rows"].contains(&note.code());
    Ok(Some((setting, imported.notes.into_iter().filter(holds_for_all).collect())))
}

/// The calculation, with the position of each column that it reads.
fn placed(calculation: Calculation, columns: &mut [StreamColumn]) -> (Calculation, Vec<usize>) {
    let position = |&feature: &Value| columns.iter().position(|column| column.feature == feature);
    let positions = Vec::from_iter(calculation.features.iter().filter_map(position));
    positions.iter().for_each(|&at| columns[at].is_calculated = true);
    (calculation, positions)
}

/// Hands the blocks to the workers in turn, and writes what they give back in the same order.
fn pour(
    setting: &Setting,
    mut blocks: BlockReader<impl Read>,
    size: u64,
    out: &mut dyn Write,
    has_mark: bool,
) -> Result<Tally> {
    let mut writer = TableWriter::new(setting.format, &setting.headers, has_mark, out)?;
    thread::scope(|threads| {
        let start = |_| {
            let ((to_worker, batches), (to_writer, done)) = (channel::<Batch>(), channel());
            threads.spawn(move || {
                let mut worker = Worker::new(setting);
                batches.into_iter().try_for_each(|mut batch| to_writer.send((worker.decide(&mut batch), batch)).ok());
            });
            (to_worker, done)
        };
        let workers = Vec::from_iter((0..rayon::current_num_threads()).map(start));
        let (mut sent, mut received, mut rows, mut bytes) = (0, 0, 0, 0);
        let (mut tally, mut end, mut batch) = (Tally::default(), BlockEnd::default(), Batch::default());
        loop {
            while !blocks.has_ended() && sent - received < BLOCKS_EACH * workers.len() {
                fill(&mut blocks, &mut batch.block, setting.source)?;
                batch.rows_before = rows;
                if setting.shape.key.is_none() {
                    // The worker meets the same error, and reports it in its turn.
                    let _ = setting.shape.visit_rows(&batch.block, &setting.budget, |_| {
                        rows += 1;
                        Ok(())
                    });
                }
                let _ = workers[sent % workers.len()].0.send(std::mem::take(&mut batch));
                sent += 1;
            }
            if received == sent {
                break;
            }
            let decided;
            (decided, batch) = workers[received % workers.len()].1.recv().expect("a worker has panicked");
            let (its_end, its_tally) = decided?;
            if !has_mark && setting.format.needs_mark(&batch.output) {
                return Err(error!(byte_order_mark_needed));
            }
            writer.push(&batch.output)?;
            (end, received, bytes) = (end.followed_by(its_end), received + 1, bytes + batch.block.bytes.len() as u64);
            tally.merge(&its_tally);
            setting.budget.report_share(bytes, size);
            setting.budget.check()?;
        }
        setting.shape.check_end(&end)?;
        writer.finish().map(|()| tally)
    })
}

fn fill(blocks: &mut BlockReader<impl Read>, block: &mut Block, source: Source) -> Result<()> {
    blocks.fill(block).map_err(|error| io_error("read", source.path().unwrap_or_default(), &error))
}
