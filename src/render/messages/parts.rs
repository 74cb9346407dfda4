//! A message as a row of words and typed fields, for a program that shows the fields in its own way.

use std::cell::RefCell;

use serde_json::{Value as Json, json};

use super::{WORDS, capital, sentence};
use crate::model::{Field, Message};
use crate::render::Wording;

/// Stands for each item among the catalog's own words, so that nothing in an item is taken for a backtick of theirs.
const ITEM: &str = "\u{FFFC}";

impl Wording<'_> {
    /// Strings, typed cells, and `code` for what is to be typed. Messages within it are spelled out in place.
    pub fn parts(&self, message: &Message) -> Vec<Json> {
        let Some(pieces) = WORDS.get(message.code()).filter(|_| message.field("relayed").is_none()) else {
            return vec![json!(self.message(message))];
        };
        let (items, mut frame) = (RefCell::new(Vec::new()), String::new());
        let set_aside = |field: &Field, words: String, options: &[String]| {
            items.borrow_mut().push((self.item_parts(field, &words, options), words));
            ITEM.to_owned()
        };
        self.fill(pieces, message, Some(&set_aside), &mut frame);

        let (mut items, mut parts) = (items.into_inner().into_iter(), Vec::new());
        for (nth, stretch) in frame.split('`').enumerate() {
            let (mut inner, mut text) = (Vec::new(), String::new());
            for (position, words) in stretch.split(ITEM).enumerate() {
                let (item, item_words) = (position > 0).then(|| items.next()).flatten().unwrap_or_default();
                inner.extend(item.into_iter().chain((!words.is_empty()).then(|| json!(words))));
                text = text + &item_words + words;
            }
            parts.extend(if nth % 2 == 0 { inner } else { vec![json!({"kind": "code", "text": text})] });
        }
        parts
    }

    /// The parts of a whole sentence, even if its words are those of a cause.
    pub fn note_parts(&self, message: &Message) -> Vec<Json> {
        let text = self.message(message);
        let (whole, mut parts) = (sentence(text.clone()), self.parts(message));
        if whole != text {
            capitalise(&mut parts);
            parts.extend((whole.ends_with('.') && !text.ends_with('.')).then(|| json!(".")));
        }
        parts
    }

    fn item_parts(&self, field: &Field, words: &str, options: &[String]) -> Vec<Json> {
        let has = |start: &str| options.iter().any(|option| option.starts_with(start));
        let mut parts = match field {
            _ if ["bare", "cited", "cut=", "width="].into_iter().any(has) => vec![json!(words)],
            Field::Message(message) if has("sentence") => self.note_parts(message),
            Field::Message(message) => self.parts(message),
            _ => vec![Some(self.typed_json(field)).filter(Json::is_object).unwrap_or_else(|| json!(words))],
        };
        if has("capital") {
            capitalise(&mut parts);
        }
        parts
    }
}

fn capitalise(parts: &mut [Json]) {
    if let Some(Json::String(first)) = parts.first_mut() {
        *first = capital(first);
    }
}
