//! Commits and checkpoints as bytes. Each value of their facts is written once, then by number.

use std::borrow::Cow;
use std::sync::Arc;

use bincode::Options;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Entry, Fault};
use crate::model::{Change, Commit, Direction, FactBatch, Predicate, Scenario, Source, Value};

pub(super) const MAX_RECORD_BYTES: u64 = 4 << 30;

/// The entry comes first, so that it can be read from the start of the bytes alone.
pub(super) fn encode_commit(commit: &Commit) -> Result<Vec<u8>, Fault> {
    encode(&(Entry::of(commit), Packed::of(&commit.changes)))
}

pub(super) fn decode_commit(bytes: &[u8]) -> Option<Commit> {
    let (entry, packed): (Entry, Packed) = options().deserialize(bytes).ok()?;
    let Entry { number, stamp, summary, undoes, .. } = entry;
    Some(Commit { number, stamp, summary, undoes, changes: packed.unpack()? })
}

pub(super) fn decode_entry(start: &[u8]) -> Option<Entry> {
    options().allow_trailing_bytes().deserialize(start).ok()
}

pub(super) fn encode_state(state: &[Change]) -> Result<Vec<u8>, Fault> {
    encode(&Packed::of(state))
}

pub(super) fn decode_state(bytes: &[u8]) -> Option<Vec<Change>> {
    options().deserialize::<Packed>(bytes).ok()?.unpack()
}

/// The one configuration of bincode. It is part of the format.
fn options() -> impl Options {
    bincode::options().with_little_endian().with_varint_encoding().with_limit(MAX_RECORD_BYTES)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, Fault> {
    options().serialize(value).map_err(|error| match *error {
        bincode::ErrorKind::SizeLimit => Fault::TooLarge,
        _ => Fault::Io(std::io::Error::other(error)),
    })
}

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    values: Numbered<Value>,
    sources: Numbered<Source>,
    changes: Vec<PackedChange<'a>>,
}

#[derive(Serialize, Deserialize)]
enum PackedChange<'a> {
    Facts { direction: Direction, scenario: u32, source: u32, name: u32, arity: u8, values: Vec<u32>, steps: Vec<i32> },
    Other(Cow<'a, Change>),
}

impl Packed<'_> {
    fn of(changes: &[Change]) -> Packed<'_> {
        let (mut values, mut sources) = (Numbered::new(), Numbered::new());
        let pack = |change| {
            let &Change::Facts(direction, ref batch) = change else {
                return PackedChange::Other(Cow::Borrowed(change));
            };
            // Lines mostly rise by little, so the steps between them take a byte each.
            let previous = std::iter::once(&0).chain(&batch.lines);
            PackedChange::Facts {
                direction,
                scenario: values.number(batch.scenario.0),
                source: sources.number(batch.source),
                name: values.number(batch.predicate.name),
                arity: batch.predicate.arity,
                values: batch.values.iter().map(|&value| values.number(value)).collect(),
                steps: batch.lines.iter().zip(previous).map(|(line, &last)| line.wrapping_sub(last) as i32).collect(),
            }
        };
        let changes = changes.iter().map(pack).collect();
        Packed { values, sources, changes }
    }

    fn unpack(self) -> Option<Vec<Change>> {
        let unpack = |change| match change {
            PackedChange::Other(change) => Some(Cow::into_owned(change)),
            PackedChange::Facts { direction, scenario, source, name, arity, values, steps } => {
                let mut line = 0_u32;
                let mut advance = |step| {
                    line = line.wrapping_add_signed(step);
                    line
                };
                let batch = FactBatch {
                    scenario: Scenario(self.values.get(scenario)?),
                    source: self.sources.get(source)?,
                    predicate: Predicate { name: self.values.get(name)?, arity },
                    values: values.into_iter().map(|number| self.values.get(number)).collect::<Option<_>>()?,
                    lines: steps.into_iter().map(&mut advance).collect(),
                };
                let whole = batch.values.len() == batch.len() * usize::from(arity);
                whole.then(|| Change::Facts(direction, Arc::new(batch)))
            }
        };
        self.changes.into_iter().map(unpack).collect()
    }
}

/// Distinct items, in the order in which they were first met.
#[derive(Serialize, Deserialize)]
struct Numbered<T> {
    items: Vec<T>,
    #[serde(skip, default = "FxHashMap::default")]
    numbers: FxHashMap<T, u32>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbered<T> {
    fn new() -> Numbered<T> {
        Numbered { items: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }

    fn get(&self, number: u32) -> Option<T> {
        self.items.get(number as usize).copied()
    }
}
