//! From byte offsets to lines and columns.

use std::ops::Range;

use crate::model::Place;

/// A line is clipped to this many characters.
const WIDEST: usize = 240;
/// When a place lies beyond column [`WIDEST`], this many characters before it are kept.
const LEAD: usize = 40;

/// The offset of the place within `place.text`, in characters from 0. It is the column less 1, unless the start of a
/// very long line was clipped.
pub fn offset_in_line(place: &Place) -> usize {
    let offset = place.column.saturating_sub(1) as usize;
    let clipped = offset >= WIDEST && place.text.as_ref().is_some_and(|text| text.chars().count() < offset);
    if clipped { LEAD + 1 } else { offset }
}

/// A text, with one offset whose line number is known, so that lines need not be counted from the top.
#[derive(Clone, Copy)]
pub(super) struct Anchor<'t> {
    pub text: &'t str,
    pub file: Option<&'t str>,
    pub offset: usize,
    pub line: u32,
}

impl<'t> Anchor<'t> {
    pub fn start_of(text: &'t str) -> Anchor<'t> {
        Anchor { text, file: None, offset: 0, line: 1 }
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let before = self.text[line_start..span.start].trim_start_matches('\u{FEFF}');
        let after = self.text[span.start..].lines().next().unwrap_or_default();
        let offset = before.chars().count();
        let (lead, room) = if offset < WIDEST {
            (before.to_owned(), (WIDEST - offset).max(LEAD))
        } else {
            ("…".chars().chain(before.chars().skip(offset - LEAD)).collect(), 2 * LEAD)
        };
        Place {
            file: self.file.map(str::to_owned),
            line: self.line.saturating_add(newlines(&self.text[self.offset.min(span.start)..span.start])),
            column: offset as u32 + 1,
            length: self.text[span].chars().take(room).count().max(1) as u32,
            text: Some(lead + &clip(after, room)),
        }
    }
}

pub(super) fn newlines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

pub(super) fn clip(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
