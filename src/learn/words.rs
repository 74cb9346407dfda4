//! Matches the expert's words with the names in the ontology.

use std::collections::BTreeSet;

use crate::model::{Piece, Template, Value};

/// Word stems, without the short words that names and sentences all have.
#[derive(Clone, Debug, Default)]
pub struct Words(BTreeSet<String>);

impl Words {
    /// Splits at anything but letters and digits, and at the humps of `camelCase`.
    pub fn of(text: &str) -> Words {
        const STEM: usize = 5;
        const EMPTY: [&str; 12] =
            ["the", "has", "have", "was", "are", "its", "and", "for", "what", "which", "does", "with"];
        let mut spaced = String::new();
        for character in text.chars() {
            if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(character);
        }
        let spaced = spaced.to_lowercase();
        let words = spaced
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.chars().count() > 2 && !EMPTY.contains(word));
        Words(words.map(|word| word.trim_end_matches('s').chars().take(STEM).collect()).collect())
    }

    pub fn of_templates<'a>(templates: impl IntoIterator<Item = &'a Template>) -> Words {
        let pieces = templates.into_iter().flat_map(|template| &template.0);
        let words = pieces.filter_map(|piece| match piece {
            Piece::Words(words) => Some(words.as_str()),
            Piece::Term(_) => None,
        });
        Words::of(&words.collect::<Vec<_>>().join(" "))
    }

    /// The share of the words of `name` that are among these.
    pub fn share_of(&self, name: Value) -> f64 {
        if self.0.is_empty() {
            return 0.0;
        }
        let own = Words::of(&name.to_string()).0;
        own.intersection(&self.0).count() as f64 / own.len().max(1) as f64
    }
}
