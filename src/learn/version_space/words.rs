//! Matches the expert's words with the names in the ontology.

use std::collections::BTreeSet;

use crate::model::{Piece, Template, Value};

/// Word stems, without the short words that names and sentences all have.
#[derive(Clone, Debug, Default)]
pub struct Words(BTreeSet<String>);

impl Words {
    pub fn of(text: &str) -> Words {
        const STEM: usize = 5;
        const EMPTY: [&str; 12] =
            ["the", "has", "have", "was", "are", "its", "and", "for", "what", "which", "does", "with"];
        let spaced = snake_case(text);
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

/// In lower case, with an underscore at each hump of `camelCase` and for all but letters and digits.
pub fn snake_case(text: &str) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for character in text.chars() {
        snake.extend((after_lower && character.is_uppercase()).then_some('_'));
        snake.extend(if character.is_alphanumeric() { character } else { '_' }.to_lowercase());
        after_lower = character.is_lowercase();
    }
    snake
}
