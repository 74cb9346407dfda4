//! Encodes commits and checkpoints as bytes. Facts are dictionary-encoded: each value is written once, and then
//! referred to by number.

use std::hash::Hash;
use std::sync::Arc;

use bincode::Options;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::wire::{FromModel, IntoModel};
use super::{common, format_1, format_2};
use crate::model::{Change, Commit, FactBatch, Predicate, Scenario, Source, Value};
use crate::store::formats::old_changes::OldChange;
use crate::store::{Entry, Fault};

pub const MAX_RECORD_BYTES: u64 = 4 << 30;

/// The entry is written first, so that it can be decoded from the record's first chunk alone.
pub(in crate::store) fn encode_commit(entry: &Entry, changes: &[Change]) -> Result<Vec<u8>, Fault> {
    encode(&(common::Entry::from_model(entry), Packed::of(changes)))
}

pub fn decode_commit(bytes: &[u8]) -> Option<Commit> {
    let (entry, packed): (common::Entry, Packed<format_2::Change>) = options().deserialize(bytes).ok()?;
    let Entry { number, stamp, summary, undoes, .. } = entry.into_model();
    Some(Commit { number, stamp, summary, undoes, changes: packed.into_changes()? })
}

pub fn decode_format_1_commit(bytes: &[u8]) -> Option<(Entry, Vec<OldChange>)> {
    let (entry, packed): (common::Entry, Packed<format_1::Change>) = options().deserialize(bytes).ok()?;
    Some((entry.into_model(), packed.unpack(OldChange::Plain, format_1::Change::read)?))
}

pub fn decode_entry(start: &[u8]) -> Option<Entry> {
    options().allow_trailing_bytes().deserialize::<common::Entry>(start).ok().map(IntoModel::into_model)
}

pub(in crate::store) fn encode_state(state: &[Change]) -> Result<Vec<u8>, Fault> {
    encode(&Packed::of(state))
}

pub fn decode_state(bytes: &[u8]) -> Option<Vec<Change>> {
    options().deserialize::<Packed<format_2::Change>>(bytes).ok()?.into_changes()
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

/// A dictionary-encoded list of changes. `C` is the format's own type for a change. The rest is shared by both formats,
/// and must not change.
#[derive(Serialize, Deserialize)]
struct Packed<C> {
    values: Vec<Value>,
    sources: Vec<Value>,
    changes: Vec<PackedChange<C>>,
}

#[derive(Serialize, Deserialize)]
enum PackedChange<C> {
    Facts {
        direction: common::Direction,
        scenario: u32,
        source: u32,
        name: u32,
        arity: u8,
        values: Vec<u32>,
        steps: Vec<i32>,
    },
    Other(Box<C>),
}

impl Packed<format_2::Change> {
    fn of(changes: &[Change]) -> Self {
        let (mut values, mut sources) = (Numbered::<Value>::new(), Numbered::<Source>::new());
        let pack = |change: &Change| {
            let Change::Facts(direction, batch) = change else {
                return PackedChange::Other(Box::new(format_2::Change::from_model(change)));
            };
            // Line numbers are delta-encoded. They mostly rise by little, so each takes one byte.
            let previous = std::iter::once(&0).chain(&batch.lines);
            PackedChange::Facts {
                direction: FromModel::from_model(direction),
                scenario: values.number(batch.scenario.0),
                source: sources.number(batch.source),
                name: values.number(batch.predicate.name),
                arity: batch.predicate.arity,
                values: batch.values.iter().map(|&value| values.number(value)).collect(),
                steps: batch.lines.iter().zip(previous).map(|(line, &last)| line.wrapping_sub(last) as i32).collect(),
            }
        };
        let changes = changes.iter().map(pack).collect();
        Packed { values: values.items, sources: FromModel::from_model(&sources.items), changes }
    }

    fn into_changes(self) -> Option<Vec<Change>> {
        self.unpack(|facts| facts, |other| Some(other.into_model()))
    }
}

impl<C> Packed<C> {
    fn unpack<T>(self, of_facts: impl Fn(Change) -> T, of_other: impl Fn(C) -> Option<T>) -> Option<Vec<T>> {
        let sources: Vec<Source> = self.sources.into_model();
        let value = |number: u32| self.values.get(number as usize).copied();
        let unpack = |change| match change {
            PackedChange::<C>::Other(change) => of_other(*change),
            PackedChange::Facts { direction, scenario, source, name, arity, values, steps } => {
                let mut line = 0_u32;
                let mut advance = |step| {
                    line = line.wrapping_add_signed(step);
                    line
                };
                let batch = FactBatch {
                    scenario: Scenario(value(scenario)?),
                    source: *sources.get(source as usize)?,
                    predicate: Predicate { name: value(name)?, arity },
                    values: values.into_iter().map(value).collect::<Option<_>>()?,
                    lines: steps.into_iter().map(&mut advance).collect(),
                };
                let whole = batch.values.len() == batch.len() * usize::from(arity);
                whole.then(|| of_facts(Change::Facts(direction.into_model(), Arc::new(batch))))
            }
        };
        self.changes.into_iter().map(unpack).collect()
    }
}

/// Distinct items, in the order in which they were first met.
struct Numbered<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    fn new() -> Numbered<T> {
        Numbered { items: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }
}
