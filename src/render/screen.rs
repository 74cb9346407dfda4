//! Where text for people goes, and how a reply is laid out there.

use std::borrow::Cow;
use std::env;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use anstyle::Style;
use indicatif::HumanCount;

use super::style::{self, DIM, DOUBTFUL, GOOD, HINT, PLAIN, PROMPT};
use super::{Layout, Reply};
use crate::model::{Cell, Table};
use crate::syntax::{classify, is_unprintable};

/// How many rows a terminal is shown; of an outline, whose rows are single lines, three times that.
const ROWS_SHOWN: usize = 100;
/// Indentation stops growing here, so that a deep tree keeps room for its text.
pub(super) const DEEPEST: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// `None` for a pipe or a file, where nothing is wrapped or cut.
    pub width: Option<usize>,
    pub colour: bool,
}

/// `text` with an escape for each character that would steer a terminal. Line ends stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c != '\n' && is_unprintable(c);
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |c| match c {
        '\t' => "\\t".to_owned(),
        _ if steers(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(shown).collect::<String>().into()
}

/// As the prompt prints it.
impl std::fmt::Display for Reply {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&Screen::default().reply(self))
    }
}

impl Screen {
    pub fn stdout() -> Screen {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        if *IS_TERMINAL { Screen::terminal(&comfy_table::Table::new()) } else { Screen::default() }
    }

    pub fn stderr() -> Screen {
        if io::stderr().is_terminal() {
            Screen::terminal(comfy_table::Table::new().use_stderr())
        } else {
            Screen::default()
        }
    }

    fn terminal(measure: &comfy_table::Table) -> Screen {
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
        let width = measure.width().filter(|&width| width > 0).map_or(80, usize::from);
        Screen { width: Some(width), colour: !refused && !dumb }
    }

    pub fn is_terminal(self) -> bool {
        self.width.is_some()
    }

    pub fn reply(self, reply: &Reply) -> String {
        let table = &reply.table;
        let most = match reply.layout {
            _ if !self.is_terminal() => usize::MAX,
            Layout::Outline => 3 * ROWS_SHOWN,
            _ => ROWS_SHOWN,
        };
        let rows = &table.rows[..table.rows.len().min(most)];
        let mut text = match reply.layout {
            Layout::Notes => String::new(),
            Layout::Truth if rows.is_empty() => self.line(DOUBTFUL, "no"),
            Layout::Truth => self.line(GOOD, "yes"),
            _ if rows.is_empty() && reply.notes.is_empty() => self.line(DIM, "No rows."),
            _ if rows.is_empty() => String::new(),
            Layout::Table => self.table(table, rows, None),
            Layout::Columns(columns) => self.table(table, rows, Some(columns)),
            Layout::Records => self.records(table, rows),
            Layout::Outline => self.outline(table, rows),
            Layout::Reduction => self.reduction(table, rows),
        };
        if reply.layout != Layout::Notes && rows.len() < table.rows.len() {
            let all = HumanCount(table.rows.len() as u64);
            text +=
                &self.line(DIM, &format!("{most} of {all} rows shown; `export \"all.csv\" from …` writes them all."));
        } else if self.is_terminal() && rows.len() > 10 && matches!(reply.layout, Layout::Table | Layout::Columns(_)) {
            text += &self.line(DIM, &format!("{} rows", rows.len()));
        }
        text.extend(reply.notes.iter().map(|note| self.line(PLAIN, note)));
        text.extend(reply.hint.iter().map(|hint| self.hanging("hint: ", "      ", HINT, hint)));
        text
    }

    /// `text`, which must be printable, in a style if the screen takes colours.
    pub fn paint(self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    /// Statements in colour.
    pub fn highlight(self, source: &str) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for (span, class) in classify(source) {
            out += &source[done..span.start];
            done = span.end;
            out += &self.paint(style::of_class(class), &source[span]);
        }
        out + &source[done..]
    }

    /// A statement as if it were typed at `prompt`: wrapped, in colour, and with its line end.
    pub fn statement(self, prompt: &str, source: &str) -> String {
        let room = self.room(prompt.len().max(4));
        let lines: Vec<String> = printable(source).lines().map(|line| wrap(line, room).join("\n    ")).collect();
        format!("{}{}\n", self.paint(PROMPT, prompt), self.highlight(&lines.join("\n")))
    }

    /// Any text as a paragraph: made printable, wrapped, and with its line end.
    pub fn line(self, style: Style, text: &str) -> String {
        self.hanging("", "", style, text)
    }

    /// A paragraph whose first line starts with the margin `first`, and the others with `rest`.
    pub fn hanging(self, first: &str, rest: &str, style: Style, text: &str) -> String {
        let room = self.room(rest.chars().count());
        let mut out = String::new();
        for line in printable(text).split('\n').flat_map(|line| wrap(line, room)) {
            let margin = if out.is_empty() { first } else { rest };
            let margin = if line.is_empty() { margin.trim_end() } else { margin };
            out += &format!("{}{}\n", self.paint(DIM, margin), self.paint(style, line));
        }
        out
    }

    /// How many characters fit beside a margin.
    pub(super) fn room(self, margin: usize) -> usize {
        self.width.map_or(usize::MAX, |width| width.saturating_sub(margin).max(30))
    }

    fn outline(self, table: &Table, rows: &[Vec<Cell>]) -> String {
        let line = |cells: &Vec<Cell>| {
            let row = table.row(cells);
            let depth = row.count("depth");
            let mut margin = "  ".repeat(depth.min(DEEPEST));
            if depth > DEEPEST {
                margin += &format!("({depth}) ");
            }
            let rest = " ".repeat(if depth == 0 { 0 } else { margin.len() + 4 });
            self.hanging(&margin, &rest, PLAIN, &row.text("text"))
        };
        rows.iter().map(line).collect()
    }
}

/// Breaks at spaces, outside brackets and quotes where it can. A word that is too long stays whole,
/// so that it can be copied.
pub(super) fn wrap(line: &str, room: usize) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::new(), line);
    while let Some((limit, c)) = rest.char_indices().nth(room) {
        let (mut depth, mut quoted, mut any, mut outside) = (0, false, None, None);
        for (at, c) in rest[..limit + c.len_utf8()].char_indices().skip_while(|&(_, c)| c == ' ') {
            match c {
                '(' => depth += 1,
                ')' => depth -= 1,
                '"' => quoted = !quoted,
                ' ' if depth <= 0 && !quoted => (any, outside) = (Some(at), Some(at)),
                ' ' => any = Some(at),
                _ => {}
            }
        }
        let later = || rest[limit..].find(' ').map(|space| limit + space);
        let Some(space) = outside.filter(|&at| at > limit / 3).or(any).or_else(later) else { break };
        lines.push(rest[..space].trim_end());
        rest = rest[space..].trim_start();
    }
    lines.push(rest);
    lines
}
