//! What the tests of all readers share.

use super::context::NothingKnown;
use super::{Imported, import};
use crate::model::{Budget, ImportOptions, Result, Scenario, Source, Value};

pub fn try_import(path: &str, bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    import(bytes, Source::file(path), Scenario::SHARED, options, &NothingKnown, &Budget::default())
}

/// Such as `income(ann, 1200.5)`, sorted.
pub fn facts(imported: &Imported) -> Vec<String> {
    let mut facts = Vec::new();
    for batch in &imported.batches {
        for (row, _) in batch.rows() {
            facts.push(format!(
                "{}({})",
                batch.predicate.name,
                Vec::from_iter(row.iter().map(Value::to_string)).join(", ")
            ));
        }
    }
    facts.sort();
    facts
}

/// The bytes, with a few changed, dropped or repeated.
pub fn mutated(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        let piece = other..bytes.len().min(other + rng.usize(1..12));
        match rng.u8(..8) {
            0 => bytes[at] = rng.u8(..),
            1..=3 => bytes[at] = bytes[other],
            4 | 5 if piece.len() < bytes.len() => drop(bytes.drain(piece)),
            _ => drop(bytes.splice(at..at, bytes[piece].to_vec())),
        }
    }
    bytes
}
