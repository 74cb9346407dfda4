//! Checks an answer against its feature's range at once, while the question can still be asked again.

use super::dialogue::Dialogue;
use super::typed::printer;
use crate::model::{Error, Result, Value, error};

/// What a feature's values must be.
pub(super) struct AllowedValues {
    pub kinds: Vec<String>,
    /// As they would be typed.
    concepts: Vec<String>,
}

impl Dialogue<'_> {
    /// The combined range of `features`. A new feature has no range.
    pub(super) fn range_of(&self, features: impl IntoIterator<Item = Value>) -> Result<AllowedValues> {
        let typed = Vec::from_iter(features.into_iter().map(|feature| printer().value(feature)));
        let table = self.consult("features.")?.table;
        let rows = table.rows.iter().map(|cells| table.row(cells)).filter(|row| typed.contains(&row.text("typed")));
        let (kinds, concepts) = rows.flat_map(|row| row.texts("range")).partition(|range| advice(range).is_some());
        Ok(AllowedValues { kinds, concepts })
    }

    /// Fails if `value` is outside the range. `statement` is the one that would store it: only trying that shows
    /// whether the value has the right concept in the scenario that it would go to.
    pub(super) fn check_range(&self, range: &AllowedValues, value: Value, statement: &str) -> Result<()> {
        if let Some(advice) =
            range.kinds.iter().filter(|&kind| *kind != value.kind().to_string()).find_map(|kind| advice(kind))
        {
            return Err(advice);
        }
        for concept in &range.concepts {
            if self.consult(&format!("?- {concept}({}).", printer().value(value)))?.table.rows.is_empty() {
                return self.consult(&format!("try {statement}")).map(drop);
            }
        }
        Ok(())
    }
}

pub(super) fn advice(kind: &str) -> Option<Error> {
    Some(match kind {
        "number" => error!(answer_needs_number),
        "date" => error!(answer_needs_date),
        "text" => error!(answer_needs_text),
        "name" => error!(answer_needs_name),
        _ => return None,
    })
}
