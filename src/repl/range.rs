//! Holds an answer to its feature's range while the question is still open.

use super::dialogue::Dialogue;
use super::typed::printer;
use crate::model::{Error, Result, Value};

/// What a feature's values must be.
pub(super) struct Range {
    pub kinds: Vec<String>,
    /// As they would be typed.
    concepts: Vec<String>,
}

/// How to give a value of each kind.
const KINDS: [(&str, &str); 4] = [
    ("number", "give a plain number, such as 12000 or 0.5"),
    ("date", "give a date, such as 2024-03-01"),
    ("text", "give text, in double quotes"),
    ("name", "give a name; one that looks like a number or a date goes in single quotes"),
];

impl Dialogue<'_> {
    /// What all of `features` ask for. A new one asks for nothing.
    pub(super) fn range_of(&self, features: impl IntoIterator<Item = Value>) -> Result<Range> {
        let typed = Vec::from_iter(features.into_iter().map(|feature| printer().value(feature)));
        let table = self.consult("features.")?.table;
        let rows = table.rows.iter().map(|cells| table.row(cells)).filter(|row| typed.contains(&row.text("typed")));
        let (kinds, concepts) = rows.flat_map(|row| row.texts("range")).partition(|range| advice(range).is_some());
        Ok(Range { kinds, concepts })
    }

    /// `statement` would store the value. Only trying it tells whether the value has a concept in
    /// the scenario that it would go to.
    pub(super) fn check_range(&self, range: &Range, value: Value, statement: &str) -> Result<()> {
        if let Some(advice) =
            range.kinds.iter().filter(|&kind| *kind != value.kind().to_string()).find_map(|kind| advice(kind))
        {
            return Err(Error::new(advice));
        }
        for concept in &range.concepts {
            if self.consult(&format!("?- {concept}({}).", printer().value(value)))?.table.rows.is_empty() {
                return self.consult(&format!("try {statement}")).map(drop);
            }
        }
        Ok(())
    }
}

pub(super) fn advice(kind: &str) -> Option<&'static str> {
    KINDS.iter().find(|known| known.0 == kind).map(|known| known.1)
}
