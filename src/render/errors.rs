//! Errors, with the place underlined.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::screen::wrap;
use super::{Screen, Wording, printable};
use crate::model::{Error, ErrorKind, Message};
use crate::syntax::offset_in_line;

impl Error {
    /// The cause in plain words, without the place.
    pub fn message(&self) -> &str {
        self.text(|| Wording::new(self.abbreviations()).message(&self.as_message()))
    }
}

impl Message {
    /// In plain words, with IRIs in full.
    pub(crate) fn text(&self) -> String {
        Wording::new(&Default::default()).message(self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Wording::new(self.abbreviations()).message(&self.with_place()))
    }
}

/// Readable, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self} ({})", self.code())
    }
}

impl Screen {
    pub fn error(self, error: &Error) -> String {
        let place = error.place().filter(|_| error.kind() != ErrorKind::Cancelled).cloned().unwrap_or_default();
        // What follows a semicolon is advice, which moves below the place if one line has no room for it.
        let message = printable(error.message());
        let room = self.room("error: ".len());
        let advised = message.split_once("; ").filter(|_| place.text.is_some() && message.chars().count() > room);
        let title = advised.map_or(&*message, |(cause, _)| cause);
        let mut report = Group::with_title(Level::ERROR.primary_title(wrap(title, room).join("\n")));
        let file = place.file.as_deref().map(printable);
        if let Some(line) = &place.text {
            let length = if place.column == 0 { usize::MAX } else { place.length as usize };
            let mut chars = line.chars().map(|c| if c == '\t' { ' ' } else { c });
            let [before, culprit, after] = [offset_in_line(&place), length, usize::MAX]
                .map(|count| printable(&chars.by_ref().take(count).collect::<String>()).into_owned());
            let underline = AnnotationKind::Primary.span(before.len()..before.len() + culprit.len());
            let snippet = Snippet::source(before + &culprit + &after).line_start(place.line.max(1) as usize);
            report = report.element(snippet.path(file).annotation(underline));
        } else if let Some(file) = file.or((place.line > 0).then(|| "input".into())) {
            let origin = Origin::path(file);
            report = report.element(if place.line > 0 { origin.line(place.line as usize) } else { origin });
        }
        if let Some((_, advice)) = advised {
            report = report.element(Level::HELP.message(wrap(advice, self.room("9999 = help: ".len())).join("\n")));
        }
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(self.width.unwrap_or(140)).render(&[report]) + "\n"
    }
}
