//! The tests of a decision's rules: in short for a table, `income <= 21000`, and in words for a letter.

use crate::kb::transaction::Transaction;
use crate::kb::wording::comparator_words;
use crate::model::{Comparator, Kind, Literal, Value};
use crate::reduce::{Form, Row, RowSource, RuleTest, split_tests};

impl Transaction {
    /// The bodies of the tests that a reader would count.
    pub(super) fn split(&self, tests: &[RuleTest]) -> Vec<Vec<Literal>> {
        tests.iter().flat_map(|test| split_tests(self.ontology(), &test.body)).collect()
    }

    /// `None` if there are none.
    pub(super) fn tests_text(&self, tests: &[RuleTest]) -> Option<String> {
        let texts = Vec::from_iter(self.split(tests).iter().map(|test| self.test_text(test)));
        (!texts.is_empty()).then(|| texts.join(", "))
    }

    /// Where the row is sure: `always`, `never`, or `if` and the tests.
    pub(super) fn sure_text(&self, row: &Row) -> String {
        match row.sure_alternatives() {
            None => "always".to_owned(),
            Some([]) => "never".to_owned(),
            Some(alternatives) => format!(
                "if {}",
                Vec::from_iter(alternatives.iter().filter_map(|tests| self.tests_text(tests))).join("; or if ")
            ),
        }
    }

    fn test_text(&self, test: &[Literal]) -> String {
        let (voice, form) = (self.voice(), Form::of(test));
        let typed = |value| voice.printer().value(value);
        match form {
            Form::Among { feature, .. } => format!("{} is {}", typed(feature), self.demand(&form)),
            Form::Compares(feature, comparator, other) | Form::Versus(feature, comparator, other) => {
                let sign = match comparator {
                    Comparator::Equal => "=",
                    Comparator::NotEqual => "!=",
                    Comparator::Less => "<",
                    Comparator::AtMost => "<=",
                    Comparator::Greater => ">",
                    Comparator::AtLeast => ">=",
                };
                format!("{} {sign} {}", typed(feature), typed(other))
            }
            Form::Is { .. } | Form::General => voice.printer().body(test),
        }
    }

    /// What a test asks of its column or its subject: `at most 21000`, `neither east nor west`, `a manager`.
    pub(super) fn demand(&self, form: &Form) -> String {
        let voice = self.voice();
        let joined = |values: &[Value], word| {
            Vec::from_iter(values.iter().map(|&value| voice.printer().value(value))).join(word)
        };
        let is_date = |feature| self.knowledge().database.feature_schema(feature).kind == Some(Kind::Date);
        match *form {
            Form::Is { concept, is_negated } => format!("{}{}", if is_negated { "not " } else { "" }, self.a(concept)),
            Form::Among { ref values, is_negated: false, .. } => joined(values, " or "),
            Form::Among { ref values, .. } if values.len() == 1 => format!("not {}", joined(values, "")),
            Form::Among { ref values, .. } => format!("neither {}", joined(values, " nor ")),
            Form::Compares(_, comparator, limit) => {
                format!("{}{limit}", comparator_words(comparator, limit.kind() == Kind::Date))
            }
            Form::Versus(_, Comparator::Equal, other) => format!("the same as {}", voice.word(other)),
            Form::Versus(feature, comparator, other) => {
                format!("{}{}", comparator_words(comparator, is_date(feature)), voice.word(other))
            }
            Form::General => String::new(),
        }
    }
}

/// As the subject of a sentence.
pub(super) fn source_in_words(source: RowSource) -> String {
    match source {
        RowSource::Clause(_) => format!("the written {source}"),
        _ => format!("rule {source}"),
    }
}
