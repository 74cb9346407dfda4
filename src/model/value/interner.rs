//! The process-wide table behind [`Value`](super::Value). Reading it takes no lock.
//!
//! A value is *lasting*, or else *transient*: it goes when the last [`Lease`](super::Lease) on it ends.

use std::cell::{Cell, UnsafeCell};
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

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

/// Lasting strings are packed into blocks of this size, to spare an allocation each.
const BLOCK_BYTES: usize = 1 << 16;
/// The number of holders of a lasting value.
const LASTING: u32 = u32::MAX;
/// How many values are changed under one lock, so that a large lease holds up no other thread.
const AT_ONCE: usize = 4096;

static INTERNER: LazyLock<Interner> = LazyLock::new(|| {
    let interner = Interner::default();
    for datum in WELL_KNOWN {
        interner.intern(datum, None);
    }
    interner
});

thread_local! {
    static BYTES_OF_THREAD: Cell<usize> = const { Cell::new(0) };
}

/// The ids of the transient values that one lease holds.
pub(super) type Held = FxHashSet<u32>;

/// The id of `datum`. It is added to `held`, or made lasting if there is none.
pub(super) fn intern(datum: Datum<'_>, held: Option<&mut Held>) -> u32 {
    INTERNER.intern(datum, held)
}

pub(super) fn resolve(id: u32) -> Datum<'static> {
    INTERNER.slots[id as usize].datum()
}

pub(super) fn is_transient(id: u32) -> bool {
    INTERNER.slots[id as usize].holders.load(Relaxed) != LASTING
}

pub(super) fn hold(ids: &Held) {
    INTERNER.change_each(ids, |_, _, slot| {
        slot.holders.fetch_add(1, Relaxed);
    });
}

pub(super) fn keep(ids: &Held) {
    INTERNER.change_each(ids, Writer::keep);
}

pub(super) fn release(ids: &Held) {
    INTERNER.change_each(ids, |writer, id, slot| {
        if slot.holders.load(Relaxed) == 1 {
            INTERNER.bytes.fetch_sub(bytes_of(slot.datum()), Relaxed);
            writer.remove(id, slot.datum());
        }
        slot.holders.fetch_sub(1, Relaxed);
    });
}

pub(super) fn bytes() -> usize {
    INTERNER.bytes.load(Relaxed)
}

pub(super) fn bytes_of_thread() -> usize {
    BYTES_OF_THREAD.get()
}

/// The memory that a value takes in the table.
pub(super) fn bytes_of(datum: Datum<'_>) -> usize {
    size_of::<Slot>() + size_of::<(u32, u32)>() + datum.string_bytes()
}

#[derive(Default)]
struct Interner {
    slots: boxcar::Vec<Slot>,
    writer: Mutex<Writer>,
    bytes: AtomicUsize,
}

struct Slot {
    datum: UnsafeCell<Datum<'static>>,
    /// How many leases hold the value; 0 if the slot is vacant. It changes only under the writer's lock.
    holders: AtomicU32,
}

// SAFETY: `datum` is written only while the slot is vacant, when no thread has its id, and under the writer's lock.
unsafe impl Sync for Slot {}

#[derive(Default)]
struct Writer {
    /// Each id with its hash, so that growing the table reads no string.
    ids: HashTable<(u32, u32)>,
    block: &'static mut [u8],
    /// The characters of each transient value.
    strings: FxHashMap<u32, String>,
    /// Oldest first, so that a value that is used after its lease most likely finds its slot still vacant.
    vacant: VecDeque<u32>,
}

impl Slot {
    #[inline]
    fn datum(&self) -> Datum<'static> {
        assert!(self.holders.load(Relaxed) != 0, "a value was used after its lease had ended");
        // SAFETY: the slot is in use, so nothing writes to it.
        unsafe { *self.datum.get() }
    }
}

impl Interner {
    fn intern(&self, datum: Datum<'_>, held: Option<&mut Held>) -> u32 {
        let (hash, mut writer) = (hash_of(datum), self.writer());
        let same = |&(id, other): &(u32, u32)| other == hash && self.slots[id as usize].datum() == datum;
        let Some(&(id, _)) = writer.ids.find(widen(hash), same) else {
            let id = self.insert(&mut writer, datum, held.is_none());
            writer.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
            held.map(|held| held.insert(id));
            return id;
        };
        let slot = &self.slots[id as usize];
        if slot.holders.load(Relaxed) != LASTING {
            match held {
                Some(held) => drop(slot.holders.fetch_add(held.insert(id).into(), Relaxed)),
                None => writer.keep(id, slot),
            }
        }
        id
    }

    fn insert(&self, writer: &mut Writer, datum: Datum<'_>, is_lasting: bool) -> u32 {
        let (size, holders) = (bytes_of(datum), if is_lasting { LASTING } else { 1 });
        self.bytes.fetch_add(size, Relaxed);
        BYTES_OF_THREAD.set(BYTES_OF_THREAD.get() + size);
        let id = writer.vacant.pop_front().unwrap_or_else(|| {
            self.slots.push(Slot { datum: UnsafeCell::new(Datum::Unknown), holders: AtomicU32::new(0) }) as u32
        });
        let datum = if is_lasting { datum.map_strings(|text| writer.pack(text)) } else { writer.own(id, datum) };
        let slot = &self.slots[id as usize];
        // SAFETY: the slot is vacant, and `writer` is the lock.
        unsafe { *slot.datum.get() = datum };
        slot.holders.store(holders, Relaxed);
        id
    }

    /// Changes those of the values that are still transient.
    fn change_each(&self, ids: &Held, change: impl Fn(&mut Writer, u32, &Slot)) {
        let mut ids = ids.iter().peekable();
        while ids.peek().is_some() {
            let mut writer = self.writer();
            for &id in ids.by_ref().take(AT_ONCE).filter(|&&id| is_transient(id)) {
                change(&mut writer, id, &self.slots[id as usize]);
            }
        }
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash_of(datum: Datum<'_>) -> u32 {
    FxBuildHasher.hash_one(datum) as u32
}

/// Spreads a 32-bit hash over 64 bits, because hashbrown uses both the top and the bottom bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Writer {
    fn pack(&mut self, text: &str) -> &'static str {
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

    /// Copies the strings of the transient value `id` to where they can be freed.
    fn own(&mut self, id: u32, datum: Datum<'_>) -> Datum<'static> {
        if datum.string_bytes() == 0 {
            return datum.map_strings(|_| "");
        }
        let owner = self.strings.entry(id).or_insert(String::with_capacity(datum.string_bytes()));
        datum.map_strings(|text| {
            owner.push_str(text);
            ""
        });
        // SAFETY: the characters never move or change. They are freed once no lease holds the value, and by the
        // contract of `Scope::run` no reference to them is left then.
        let mut rest: &'static str = unsafe { &*std::ptr::from_ref(owner.as_str()) };
        datum.map_strings(|text| {
            let piece;
            (piece, rest) = rest.split_at(text.len());
            piece
        })
    }

    fn keep(&mut self, id: u32, slot: &Slot) {
        slot.holders.store(LASTING, Relaxed);
        self.disown(id).map(String::leak);
    }

    fn remove(&mut self, id: u32, datum: Datum<'_>) {
        if let Ok(entry) = self.ids.find_entry(widen(hash_of(datum)), |&(other, _)| other == id) {
            entry.remove();
        }
        self.disown(id);
        self.vacant.push_back(id);
    }

    fn disown(&mut self, id: u32) -> Option<String> {
        if self.strings.capacity() > AT_ONCE + 8 * self.strings.len() {
            self.strings.shrink_to_fit();
        }
        self.strings.remove(&id)
    }
}
