//! The process-wide table behind [`Value`](super::Value). It only grows, so reading takes no lock.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Datum;

/// Interned first, in this order, so that [`Value`](super::Value) can have them as constants.
const WELL_KNOWN: [Datum<'static>; 6] = [
    Datum::Unknown,
    Datum::Name("shared"),
    Datum::Text(""),
    Datum::Iri("urn:prentice:absent"),
    Datum::Iri("urn:prentice:spelling"),
    Datum::Name("object"),
];

/// Strings are packed into blocks of this size, to spare an allocation each.
const BLOCK_BYTES: usize = 1 << 16;

static INTERNER: LazyLock<Interner> = LazyLock::new(|| {
    let interner = Interner::default();
    for datum in WELL_KNOWN {
        interner.intern(datum);
    }
    interner
});

thread_local! {
    static BYTES_OF_THREAD: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn intern(datum: Datum<'_>) -> u32 {
    INTERNER.intern(datum)
}

pub(super) fn resolve(id: u32) -> Datum<'static> {
    INTERNER.data[id as usize]
}

pub(super) fn bytes() -> usize {
    INTERNER.bytes.load(Ordering::Relaxed)
}

pub(super) fn bytes_of_thread() -> usize {
    BYTES_OF_THREAD.get()
}

#[derive(Default)]
struct Interner {
    data: boxcar::Vec<Datum<'static>>,
    writer: Mutex<Writer>,
    bytes: AtomicUsize,
}

#[derive(Default)]
struct Writer {
    /// Each id with its hash, so that growing the table reads no string.
    ids: HashTable<(u32, u32)>,
    block: &'static mut [u8],
}

impl Interner {
    fn intern(&self, datum: Datum<'_>) -> u32 {
        let hash = FxBuildHasher.hash_one(datum) as u32;
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let same = |&(id, other): &(u32, u32)| other == hash && self.data[id as usize] == datum;
        if let Some(&(id, _)) = writer.ids.find(widen(hash), same) {
            return id;
        }
        let mut size = size_of::<Datum>() + size_of::<(u32, u32)>();
        let kept = datum.map_strings(|text| {
            size += text.len();
            writer.keep(text)
        });
        self.bytes.fetch_add(size, Ordering::Relaxed);
        BYTES_OF_THREAD.set(BYTES_OF_THREAD.get() + size);
        let id = self.data.push(kept) as u32;
        writer.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }
}

/// Spreads a 32-bit hash over 64 bits, because hashbrown uses both the top and the bottom bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Writer {
    fn keep(&mut self, text: &str) -> &'static str {
        if text.len() > BLOCK_BYTES / 16 {
            return String::from(text).leak();
        }
        if text.len() > self.block.len() {
            self.block = vec![0; BLOCK_BYTES].leak();
        }
        let (kept, rest) = std::mem::take(&mut self.block).split_at_mut(text.len());
        self.block = rest;
        kept.copy_from_slice(text.as_bytes());
        std::str::from_utf8(kept).expect("copied from a str")
    }
}
