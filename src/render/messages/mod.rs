//! All the English of errors, notes and hints. Each `.txt` file here has lines of `code = words`, and an indented line
//! continues the one above.
//!
//! In the words, `{rule}` stands for a field, and `[ for {concept}]` is left out if a field directly inside it is empty.
//! A doubled `{`, `}`, `[` or `]` stands for itself. After a colon, a field takes options with spaces between them:
//!
//! | Option | Writes |
//! |---|---|
//! | `#rule` | `1 rule`, `2 rules`; of a list, its length. `#past_decision` has a space, and `#category/categories` its own plural |
//! | `/is/are` | the first for one, and else the second; `_` is a space |
//! | `if` | nothing, to make `[…]` depend on the field |
//! | `unless`, `is=stale` | nothing, to keep `[…]` only if the field is empty, or is that keyword |
//! | `bare`, `word` | a value without quotes; the same with spaces for `_` |
//! | `a` | `a firm`, `an alliance` |
//! | `quoted` | each item in backticks |
//! | `cited` | a piece of a file: in double quotes, cut short, and with control characters spelled out |
//! | `capital` | with a capital first letter |
//! | `5` | a list as `a, b, c, d, e and 7 more`; without it, the whole list as `a, b and c` |
//! | `or`, `nor`, `join=,_` | a list with another last word, or with the same text between all items |
//! | `width=80`, `cut=80` | at most so many characters; the same, with `…` if there were more |
//! | `rounded`, `percent` | a measure to three decimals; a share as `91.5%` |
//! | `stopless` | a declaration without its full stop |
//! | `sentence` | an error or remark as a whole sentence |
//!
//! `kb/` has a file for each room of `kb` and of its commands.

mod parts;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Wording;
use crate::model::{Datum, Field, Message, Term};

const FILES: &[&str] = &[
    include_str!("general.txt"),
    include_str!("decision_tables.txt"),
    include_str!("engine.txt"),
    include_str!("files.txt"),
    include_str!("front_ends.txt"),
    include_str!("learn.txt"),
    include_str!("preferences.txt"),
    include_str!("rdf.txt"),
    include_str!("server.txt"),
    include_str!("sql.txt"),
    include_str!("store.txt"),
    include_str!("syntax.txt"),
    include_str!("tables.txt"),
    include_str!("kb/agendas.txt"),
    include_str!("kb/checks.txt"),
    include_str!("kb/decisions.txt"),
    include_str!("kb/discovery.txt"),
    include_str!("kb/erasure.txt"),
    include_str!("kb/explain.txt"),
    include_str!("kb/files.txt"),
    include_str!("kb/history.txt"),
    include_str!("kb/ontology.txt"),
    include_str!("kb/publishing.txt"),
    include_str!("kb/queries.txt"),
    include_str!("kb/renaming.txt"),
    include_str!("kb/session.txt"),
    include_str!("kb/teaching.txt"),
    include_str!("kb/testing.txt"),
];

/// Most messages fit in so many bytes.
const USUAL_BYTES: usize = 120;

static WORDS: LazyLock<FxHashMap<&str, Vec<WordingPart>>> =
    LazyLock::new(|| entries().map(|(code, words)| (code, parse(&mut words.chars().peekable()))).collect());

enum WordingPart {
    Words(String),
    Field { name: String, options: Vec<String> },
    Optional(Vec<WordingPart>),
}

/// Gives what to write for one item of a field, from the item, its words and its options.
type Writer<'w> = &'w dyn Fn(&Field, String, &[String]) -> String;

/// Each code with its words.
fn entries() -> impl Iterator<Item = (&'static str, String)> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match (line.split_once(" = ").filter(|_| !line.starts_with(' ')), entries.last_mut()) {
            (Some((code, words)), _) => entries.push((code, words.to_owned())),
            (None, Some((_, words))) => *words += &format!(" {}", line.trim_start()),
            (None, None) => {}
        }
    }
    entries.into_iter()
}

/// Up to the end, or to the `]` that closes an optional part.
fn parse(characters: &mut std::iter::Peekable<std::str::Chars>) -> Vec<WordingPart> {
    let mut pieces = Vec::new();
    while let Some(character) = characters.next() {
        let is_doubled = "{}[]".contains(character) && characters.next_if_eq(&character).is_some();
        match (character, pieces.last_mut()) {
            (']', _) if !is_doubled => break,
            ('[', _) if !is_doubled => pieces.push(WordingPart::Optional(parse(characters))),
            ('{', _) if !is_doubled => {
                let inside = String::from_iter(characters.by_ref().take_while(|&next| next != '}'));
                let (name, options) = inside.split_once(':').unwrap_or((&inside, ""));
                pieces.push(WordingPart::Field {
                    name: name.to_owned(),
                    options: options.split_whitespace().map(str::to_owned).collect(),
                });
            }
            (_, Some(WordingPart::Words(words))) => words.push(character),
            _ => pieces.push(WordingPart::Words(character.to_string())),
        }
    }
    pieces
}

impl Wording<'_> {
    /// A message that comes from a server brings its words along, in the field `relayed`.
    pub fn message(&self, message: &Message) -> String {
        let mut text = String::with_capacity(USUAL_BYTES);
        self.write_message(message, &mut text);
        text
    }

    /// Appends the message.
    pub(super) fn write_message(&self, message: &Message, text: &mut String) {
        match (message.field("relayed"), WORDS.get(message.code())) {
            (None, Some(pieces)) => self.fill(pieces, message, None, text),
            (Some(words), _) => *text += &self.text(words),
            (None, None) => *text += message.code(),
        }
    }

    /// As a whole sentence, even if its words are those of a cause.
    pub(crate) fn note(&self, message: &Message) -> String {
        sentence(self.message(message))
    }

    fn fill(&self, pieces: &[WordingPart], message: &Message, write: Option<Writer>, text: &mut String) {
        let is_unmet = |piece: &WordingPart| {
            let WordingPart::Field { name, options } = piece else { return false };
            let field = message.field(name).unwrap_or(&Field::Null);
            match options.first().map(|option| (&option[..], option.strip_prefix("is="))) {
                Some(("unless", _)) => !field.is_empty(),
                Some((_, Some(keyword))) => self.text(field) != keyword,
                _ => field.is_empty(),
            }
        };
        for piece in pieces {
            match piece {
                WordingPart::Words(words) => *text += words,
                WordingPart::Field { name, options } => {
                    let field = message.field(name).unwrap_or(&Field::Null);
                    if write.is_some() || !self.write_simply(field, options, text) {
                        *text += &self.with_options(field, options, write.unwrap_or(&|_, words, _| words));
                    }
                }
                WordingPart::Optional(inner) if inner.iter().any(is_unmet) => {}
                WordingPart::Optional(inner) => self.fill(inner, message, write, text),
            }
        }
    }

    /// Appends what [`Wording::with_options`] would give, in the commonest cases. False for any other.
    fn write_simply(&self, field: &Field, options: &[String], text: &mut String) -> bool {
        let option = match options {
            [] => "",
            [only] => &only[..],
            _ => return false,
        };
        match (field, option) {
            (_, "if" | "unless") => {}
            (Field::List(items), _) if items.len() == 1 && !matches!(items[0], Field::List(_)) => {
                return self.write_simply(&items[0], options, text);
            }
            (Field::List(_), _) => return false,
            (Field::Message(message), "") => self.write_message(message, text),
            (Field::Value(value) | Field::Term(Term::Value(value)), "word" | "bare") => match value.datum() {
                Datum::Name(name) if option == "bare" || !name.contains('_') => *text += name,
                _ if option == "word" => *text += &self.word(*value),
                _ => *text += &self.printer().bare(*value),
            },
            (_, "capital") => {
                let start = text.len();
                self.write_simply(field, &[], text);
                match text.get_mut(start..start + 1) {
                    Some(ascii) => ascii.make_ascii_uppercase(),
                    None => text.replace_range(start.., &capital(&text[start..])),
                }
            }
            (_, "") => *text += &self.text(field),
            _ if option.starts_with("join=") => return self.write_simply(field, &[], text),
            _ => return false,
        }
        true
    }

    fn with_options(&self, field: &Field, options: &[String], write: Writer) -> String {
        let has = |option: &str| options.iter().any(|other| other == option);
        let after = |start: &str| options.iter().find_map(|option| Some(option.strip_prefix(start)?.replace('_', " ")));
        let (items, count) = match field {
            Field::List(items) => (&items[..], items.len() as u64),
            Field::Count(count) => (std::slice::from_ref(field), *count),
            _ => (std::slice::from_ref(field), 1),
        };
        let inflected = |forms: &str| match (forms.split_once('/'), count) {
            (Some((one, _)), 1) => one.to_owned(),
            (Some((_, many)), _) => many.to_owned(),
            (None, 1) => forms.to_owned(),
            (None, _) => format!("{forms}s"),
        };
        let item = |field: &Field| {
            let mut text = match field {
                Field::Value(value) | Field::Term(Term::Value(value)) if has("word") => self.word(*value),
                Field::Value(value) | Field::Term(Term::Value(value)) if has("bare") => self.printer().bare(*value),
                Field::Measure(measure) if has("rounded") => rounded(*measure),
                Field::Measure(share) if has("percent") => format!("{:.1}%", share * 100.0),
                _ if has("sentence") => sentence(self.text(field)),
                _ if has("stopless") => self.text(field).trim_end_matches('.').to_owned(),
                _ => self.text(field),
            };
            if let Some(width) = after("width=").and_then(|width| width.parse().ok()) {
                text = text.chars().take(width).collect();
            }
            if let Some((end, _)) = after("cut=").and_then(|most| text.char_indices().nth(most.parse().ok()?)) {
                text.replace_range(end.., "…");
            }
            if has("cited") {
                text = crate::exchange::quoted(&text);
            }
            let starts_with_vowel =
                text.trim_start_matches(['\'', '`']).starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
            text = write(field, text, options);
            if has("quoted") {
                text = format!("`{text}`");
            }
            if has("a") {
                text = format!("{} {text}", if starts_with_vowel { "an" } else { "a" });
            }
            text
        };
        let text = match (after("#"), after("/"), after("join=")) {
            _ if has("if") || has("unless") || after("is=").is_some() => String::new(),
            (Some(noun), ..) => format!("{count} {}", inflected(&noun)),
            (_, Some(forms), _) => inflected(&forms),
            (.., Some(between)) => Vec::from_iter(items.iter().map(item)).join(&between),
            _ => {
                let most = options.iter().find_map(|option| option.parse().ok()).unwrap_or(usize::MAX);
                let mut shown = Vec::from_iter(items.iter().take(most).map(item));
                shown.extend((items.len() > most).then(|| format!("{} more", items.len() - most)));
                let last_word = ["or", "nor"].into_iter().find(|word| has(word)).unwrap_or("and");
                match shown.pop() {
                    Some(last) if !shown.is_empty() => format!("{} {last_word} {last}", shown.join(", ")),
                    last => last.unwrap_or_default(),
                }
            }
        };
        if has("capital") { capital(&text) } else { text }
    }
}

fn capital(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A cause starts in lower case and has no full stop. What has a full stop is a sentence already.
fn sentence(text: String) -> String {
    if text.ends_with('.') || text.ends_with(".`") && !text.starts_with(char::is_lowercase) {
        return text;
    }
    capital(&text) + if text.ends_with('?') { "" } else { "." }
}

/// To three decimals, or three digits if it is small.
fn rounded(number: f64) -> String {
    if number != 0.0 && number.abs() < 0.001 {
        return format!("{number:.2e}");
    }
    ((number * 1000.0).round() / 1000.0 + 0.0).to_string()
}

#[cfg(test)]
mod tests;
