//! Decides one block of a stream.
//!
//! Only the first row with each signature is stated and
//! decided, as any object is. Its line of output then serves all the others, with their own names put in.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::StreamColumn;
use super::signatures::{Signature, Signer};
use super::tally::{RowMark, Tally};
use crate::exchange::{Block, BlockEnd, BlockRow, KeyReading, TableFormat, TableShape, encode_rows};
use crate::kb::commands::files::previews::displaced_by;
use crate::kb::history::State;
use crate::kb::results::{DecisionRow, Output, Renderer, Response};
use crate::model::{
    Abbreviations, Budget, Change, Direction, FactBatch, Predicate, Result, Scenario, Scope, Source, Value, error,
};
use crate::reduce::{Calculation, Decision, Reasoner};
use crate::syntax::{is_plain_name, is_unprintable};

/// About how much a worker keeps of earlier blocks' signatures and lines.
const MOST_KEPT_BYTES: usize = 12 << 20;

/// What all the blocks of a file share.
pub struct Setting<'a> {
    pub source: Source,
    pub scenario: Scenario,
    pub outcome: Value,
    pub concept: Value,
    pub shape: TableShape<'a>,
    pub keys: KeyReading,
    pub position_prefix: String,
    /// The columns that the rules read.
    pub columns: Vec<StreamColumn>,
    /// Each with the positions of its features in `columns`.
    pub calculations: Vec<(Calculation, Vec<usize>)>,
    /// The column of the outcome itself.
    pub stated: Option<StreamColumn>,
    /// What a row replaces of a stored object with its name. `None` for all.
    pub replaced: Option<FxHashSet<Predicate>>,
    /// The names under which something is known. A row that has one is decided by itself.
    pub known: FxHashSet<&'static str>,
    /// Whether every row is decided by itself.
    pub reads_name: bool,
    /// With the table's declarations, and none of its rows.
    pub state: Arc<State>,
    pub abbreviations: Abbreviations,
    pub renderer: Renderer,
    pub format: TableFormat,
    pub headers: Vec<String>,
    pub budget: Budget,
}

/// A block and its output. It goes back and forth, so that its memory is used again.
#[derive(Default)]
pub struct Batch {
    pub block: Block,
    /// How many rows the earlier blocks have, if rows are named by their position.
    pub rows_before: usize,
    pub output: Vec<u8>,
}

/// It keeps no [`Value`] from one block to the next, so that each block can free those that it made.
pub struct Worker<'a> {
    setting: &'a Setting<'a>,
    /// A stand-in for each [`NameForm`].
    stand_ins: [String; 2],
    signer: Signer<'a>,
    /// The position in `lines` for each signature.
    signatures: FxHashMap<Signature, u32>,
    lines: Vec<Line>,
    kept_bytes: usize,
    /// The names of the block's rows, one after another.
    names: String,
    /// For each row of the block, the end of its name and the position of its line.
    rows: Vec<(u32, u32)>,
}

/// A row of output, without the name of its object.
struct Line {
    bytes: Box<[u8]>,
    /// Where the name goes.
    gaps: Box<[u32]>,
    mark: RowMark,
}

/// Names of one form are written alike, in every format.
#[derive(Clone, Copy)]
enum NameForm {
    Plain,
    /// It needs quotes in a fact, and nowhere else.
    Quoted,
}

/// A row that has to be decided.
struct Sample {
    object: Value,
    number: u32,
    /// One for each of [`Setting::columns`].
    values: Vec<Option<Value>>,
    /// `None` if its line serves no other row.
    form: Option<NameForm>,
    line: usize,
}

impl<'a> Worker<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Worker<'a> {
        let chance = fastrand::u64(..);
        Worker {
            setting,
            stand_ins: [format!("row_{chance}_"), format!("row-{chance}-")],
            signer: Signer::new(&setting.columns, &setting.calculations, &setting.state),
            signatures: FxHashMap::default(),
            lines: Vec::new(),
            kept_bytes: 0,
            names: String::new(),
            rows: Vec::new(),
        }
    }

    pub fn decide(&mut self, batch: &mut Batch) -> Result<(BlockEnd, Tally)> {
        // SAFETY: only an error takes values out of the scope, and then they are all kept.
        unsafe { Scope::open().run(|| self.decide_in_scope(batch).inspect_err(|_| Scope::keep_all())) }
    }

    fn decide_in_scope(&mut self, batch: &mut Batch) -> Result<(BlockEnd, Tally)> {
        if self.kept_bytes > MOST_KEPT_BYTES {
            self.signatures.clear();
            self.lines.clear();
            self.kept_bytes = 0;
        }
        self.signer.start_block();
        self.names.clear();
        self.rows.clear();
        let (setting, mut tally) = (self.setting, Tally::default());
        let (mut position, mut signature, mut samples) = (batch.rows_before, Signature::default(), Vec::new());
        let end = setting.shape.visit_rows(&batch.block, &setting.budget, |row| {
            position += 1;
            if setting.stated.as_ref().is_some_and(|column| !column.is_blank(&row.cell(column.position))) {
                tally.add(RowMark::Stated, 1);
                return Ok(());
            }
            self.add_row(row, position, &mut signature, &mut samples)
        })?;
        while !samples.is_empty() {
            // Rows with the same key must not meet.
            let mut objects = FxHashSet::default();
            let different = Vec::from_iter(samples.extract_if(.., |sample| objects.insert(sample.object)));
            self.decide_samples(&different)?;
        }

        batch.output.clear();
        let mut start = 0;
        for &(end, line) in &self.rows {
            let (name, Line { bytes, gaps, mark }) =
                (&self.names.as_bytes()[start..end as usize], &self.lines[line as usize]);
            let mut written = 0;
            for &gap in gaps {
                batch.output.extend_from_slice(&bytes[written..gap as usize]);
                batch.output.extend_from_slice(name);
                written = gap as usize;
            }
            batch.output.extend_from_slice(&bytes[written..]);
            tally.add(*mark, 1);
            start = end as usize;
        }
        Ok((end, tally))
    }

    #[inline]
    fn add_row(
        &mut self,
        row: &BlockRow,
        position: usize,
        signature: &mut Signature,
        samples: &mut Vec<Sample>,
    ) -> Result<()> {
        let (setting, start) = (self.setting, self.names.len());
        match setting.shape.key.map(|key| row.cell(key)) {
            Some(key) if key.is_empty() => return Err(error!(block_key_blank, row = row.number)),
            Some(key) => setting.keys.write_name(&key, &mut self.names),
            None => drop(write!(self.names, "{}{position}", setting.position_prefix)),
        }
        let name = &self.names[start..];
        let form = NameForm::of(name).filter(|_| !setting.reads_name && !setting.known.contains(name));
        signature.restart();
        if let Some(form) = form {
            signature.push(form as u32, 1);
            self.signer.sign(row, signature)?;
        }
        let line = match self.signatures.get(signature) {
            Some(&line) => line,
            None => {
                let value =
                    |column: &StreamColumn| column.value(&row.cell(column.position), row.number, &setting.state);
                let (values, line) = (setting.columns.iter().map(value).collect::<Result<_>>()?, self.lines.len());
                samples.push(Sample {
                    object: setting.state.names().in_cell(name)?,
                    number: row.number,
                    values,
                    form,
                    line,
                });
                self.lines.push(Line { bytes: Box::default(), gaps: Box::default(), mark: RowMark::Stated });
                self.signatures.extend(form.map(|_| (signature.clone(), line as u32)));
                self.kept_bytes += signature.bytes() + 3 * size_of::<Line>();
                line as u32
            }
        };
        self.rows.push((self.names.len() as u32, line));
        Ok(())
    }

    /// Fills in the samples' lines. That of an object whose outcome is stored stays empty.
    fn decide_samples(&mut self, samples: &[Sample]) -> Result<()> {
        let Setting { scenario, outcome, concept, format, .. } = *self.setting;
        let reasoner = self.knowing(samples)?;
        let is_open = |it: &&Sample| it.form.is_some() || reasoner.stated_value(scenario, outcome, it.object).is_none();
        let samples = Vec::from_iter(samples.iter().filter(is_open));
        let objects = Vec::from_iter(samples.iter().map(|sample| sample.object));
        let decisions = reasoner.decide(scenario, outcome, &objects, Some(concept))?;

        let stand_ins = self.stand_ins.each_ref().map(|name| Value::name(name));
        let shown = |(sample, decision): (&&Sample, &Decision)| {
            let mut row = DecisionRow::of(decision);
            row.object = sample.form.map_or(row.object, |form| stand_ins[form as usize]);
            row.needs
                .iter_mut()
                .filter(|need| need.subject == sample.object)
                .for_each(|need| need.subject = row.object);
            row
        };
        let response = Response::of(Output::Decisions(samples.iter().zip(&decisions).map(shown).collect()));
        let table = (self.setting.renderer.table)(&response.abbreviating(&self.setting.abbreviations));
        let (mut filled, lines) = (samples.iter().zip(&decisions), &mut self.lines);
        let finders = self.stand_ins.each_ref().map(memchr::memmem::Finder::new);
        encode_rows(&table, format, |mut rest| {
            let Some((sample, decision)) = filled.next() else { return Ok(()) };
            let (mut bytes, mut gaps) = (Vec::with_capacity(rest.len()), Vec::new());
            while let Some((finder, at)) =
                sample.form.map(|it| &finders[it as usize]).and_then(|it| Some((it, it.find(rest)?)))
            {
                bytes.extend_from_slice(&rest[..at]);
                gaps.push(bytes.len() as u32);
                rest = &rest[at + finder.needle().len()..];
            }
            bytes.extend_from_slice(rest);
            self.kept_bytes += bytes.len();
            lines[sample.line] = Line { bytes: bytes.into(), gaps: gaps.into(), mark: RowMark::of(decision) };
            Ok(())
        })
    }

    /// A reasoner to which the samples have been stated.
    fn knowing(&self, samples: &[Sample]) -> Result<Reasoner> {
        let Setting { scenario, source, concept, state, columns, replaced, budget, .. } = self.setting;
        let mut reasoner = Reasoner::new(&state.knowledge, budget);
        let stored = Vec::from_iter(samples.iter().filter(|it| it.form.is_none()).map(|it| it.object));
        displaced_by(state, &stored, replaced.as_ref()).iter().for_each(|change| reasoner.apply(change));
        let mut members = FactBatch::new(*scenario, *source, Predicate::concept(*concept));
        samples.iter().for_each(|sample| members.push(&[sample.object], sample.number));
        reasoner.knowledge.database.retain_new(&mut members);
        reasoner.apply(&Change::Facts(Direction::Add, Arc::new(members)));
        let cells = |at: usize| samples.iter().filter_map(move |sample| Some((sample, sample.values[at]?)));
        for (at, column) in columns.iter().enumerate() {
            let mut facts = FactBatch::new(*scenario, *source, Predicate::feature(column.feature));
            cells(at).for_each(|(sample, value)| facts.push(&[sample.object, value], sample.number));
            reasoner.apply(&Change::Facts(Direction::Add, Arc::new(facts)));
        }
        for (at, column) in columns.iter().enumerate() {
            for (&concept, (sample, value)) in
                column.range.iter().flat_map(|one| cells(at).map(move |cell| (one, cell)))
            {
                if reasoner.evaluator(*scenario).lookup(Predicate::concept(concept), &[Some(value)])?.is_empty() {
                    return Err(column.unlike(&value.to_string(), sample.number));
                }
            }
        }
        Ok(reasoner)
    }
}

impl NameForm {
    /// `None` if some format would escape the name, or it may stand for an IRI.
    #[inline]
    fn of(name: &str) -> Option<NameForm> {
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_word || is_plain_name(name) {
            return Some(NameForm::Plain);
        }
        let is_special = |c: char| matches!(c, ',' | '"' | '\'' | '\\' | ':') || is_unprintable(c);
        (name.starts_with(char::is_alphanumeric) && !name.contains(is_special)).then_some(NameForm::Quoted)
    }
}
