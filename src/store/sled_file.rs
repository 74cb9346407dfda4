//! Reads the keys and values in sled's log file without sled, which writes to whatever it opens, and drops everything
//! after a damaged byte. The layout is that of the one version of sled that `Cargo.toml` allows.
//!
//! The file is a row of segments, which sled reuses in any order. A segment has a header with its place in the log, and
//! then messages, each with a checksum. A message is a whole page of the tree, or a change to one key of a page.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use rustc_hash::FxHashMap;

pub(super) const SEGMENT_BYTES: usize = 512 << 10;
const SEGMENT_HEADER_BYTES: usize = 20;
/// The kinds of message that matter here, and the range of all kinds.
const PAGE: u8 = 8;
const CHANGE: u8 = 10;
const KINDS: std::ops::RangeInclusive<u8> = 1..=11;

pub(super) type Entries = BTreeMap<Vec<u8>, Vec<u8>>;

/// The latest value that can still be read for each key. `is_valid` must confirm each key and its value, as they are
/// also taken from the undamaged parts of a damaged message.
pub(super) fn read_entries(file: &mut File, is_valid: impl Fn(&[u8], &[u8]) -> bool) -> io::Result<Entries> {
    let mut segments = Vec::new();
    for start in (0..file.metadata()?.len()).step_by(SEGMENT_BYTES) {
        segments.push((segment_number(&read_at(file, start, SEGMENT_HEADER_BYTES)), start));
    }
    // A segment without a header has no known place, so it comes first, and yields to all others.
    segments.sort();
    let mut tree = Tree { entries: Entries::new(), prefixes: FxHashMap::default(), last_key: Vec::new(), is_valid };
    for (number, start) in segments {
        let segment = read_at(file, start, SEGMENT_BYTES);
        let mut rest = segment.get(SEGMENT_HEADER_BYTES..).unwrap_or_default();
        while !rest.is_empty() {
            let message = Message::at_start_of(rest, number);
            // The length of a damaged message cannot be trusted, so the next one is looked for byte by byte.
            rest = message.as_ref().filter(|message| message.is_whole).map_or(&rest[1..], |message| message.after);
            message.map(|message| tree.apply(message));
        }
    }
    Ok(tree.entries)
}

/// What a failing disk cannot read counts as damaged, so the bytes before it are still used.
fn read_at(file: &mut File, start: u64, most: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(most);
    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(most as u64).read_to_end(&mut bytes)).ok();
    bytes
}

fn segment_number(header: &[u8]) -> Option<u64> {
    let (checksum, fields) = header.split_first_chunk()?;
    let position = u64::from_le_bytes(*fields.first_chunk()?) ^ (u64::MAX >> 1);
    (!u32::from_le_bytes(*checksum) == crc32fast::hash(fields)).then_some(position / SEGMENT_BYTES as u64)
}

struct Message<'a> {
    kind: u8,
    page: u64,
    body: Cursor<'a>,
    is_whole: bool,
    after: &'a [u8],
}

impl<'a> Message<'a> {
    /// A message that is left from an earlier use of the `segment` does not count.
    fn at_start_of(bytes: &'a [u8], segment: Option<u64>) -> Option<Message<'a>> {
        let (checksum, after_checksum) = bytes.split_first_chunk()?;
        let mut cursor = Cursor(after_checksum);
        let kind = cursor.byte().filter(|kind| KINDS.contains(kind))?;
        let (length, own_segment, page) = (cursor.number()?, cursor.number()?, cursor.number()?);
        let header = &after_checksum[..after_checksum.len() - cursor.0.len()];
        let body = cursor.take(length).filter(|_| segment.is_none_or(|segment| segment == own_segment))?;
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(body);
        hasher.update(header);
        let is_whole = !hasher.finalize() == u32::from_le_bytes(*checksum);
        (is_whole || segment.is_some()).then_some(Message { kind, page, body: Cursor(body), is_whole, after: cursor.0 })
    }
}

struct Tree<V> {
    entries: Entries,
    /// What the keys of each page start with.
    prefixes: FxHashMap<u64, Vec<u8>>,
    last_key: Vec<u8>,
    is_valid: V,
}

impl<V: Fn(&[u8], &[u8]) -> bool> Tree<V> {
    fn apply(&mut self, Message { kind, page, mut body, is_whole, .. }: Message) -> Option<()> {
        const SET: u8 = 0;
        const REMOVE: u8 = 1;
        const LEAF: u8 = 0;
        if kind == PAGE {
            let (_next, _merging_child, _is_merging) = (body.number()?, body.number()?, body.byte()?);
            let (prefix_length, lowest, _highest) = (body.byte()?, body.bytes()?, body.bytes()?);
            self.prefixes.insert(page, lowest.get(..prefix_length.into())?.to_vec());
            body.byte().filter(|&content| content == LEAF)?;
            let keys = (0..body.number()?).map(|_| body.bytes()).collect::<Option<Vec<_>>>()?;
            for key in keys {
                self.set(page, key, body.bytes()?);
            }
        } else if kind == CHANGE {
            match (body.byte()?, body.bytes()?) {
                (SET, key) => self.set(page, key, body.bytes()?),
                (REMOVE, key) if is_whole => drop(self.entries.remove(&[self.prefix(page), key].concat())),
                _ => {}
            }
        }
        Some(())
    }

    fn set(&mut self, page: u64, suffix: &[u8], value: &[u8]) {
        // If the page is lost, the key most likely starts as the one before it did.
        let like_last = &self.last_key[..self.last_key.len().saturating_sub(suffix.len())];
        let keys = [self.prefix(page), like_last].map(|prefix| [prefix, suffix].concat());
        if let Some(key) = keys.into_iter().find(|key| (self.is_valid)(key, value)) {
            self.entries.insert(key.clone(), value.to_vec());
            self.last_key = key;
        }
    }

    fn prefix(&self, page: u64) -> &[u8] {
        self.prefixes.get(&page).map_or(&[], Vec::as_slice)
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).ok()?)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A number of variable length, much as SQLite 4 writes it.
    fn number(&mut self) -> Option<u64> {
        Some(match u64::from(self.byte()?) {
            small @ ..=240 => small,
            high @ ..=248 => 240 + 256 * (high - 241) + u64::from(self.byte()?),
            249 => 2288 + 256 * u64::from(self.byte()?) + u64::from(self.byte()?),
            size => self.take(size - 247)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)),
        })
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }
}
