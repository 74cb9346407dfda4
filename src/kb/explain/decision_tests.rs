//! The tests of a decision's rules: in short for a table, `income <= 21000`, and in words for a letter.

use super::conditions::{comparator_words, with_article};
use crate::kb::snapshot::Snapshot;
use crate::model::{Comparator, Kind, Literal, Value};
use crate::reduce::{Form, Row, RowSource, RuleTest, split_tests};

/// The bodies of the tests that a reader would count.
pub fn split_into_tests(snapshot: &Snapshot, tests: &[RuleTest]) -> Vec<Vec<Literal>> {
    tests.iter().flat_map(|test| split_tests(snapshot.ontology(), &test.body)).collect()
}

/// The tests on one line; `None` if there are none.
pub fn tests_text(snapshot: &Snapshot, tests: &[RuleTest]) -> Option<String> {
    let texts = Vec::from_iter(split_into_tests(snapshot, tests).iter().map(|test| test_text(snapshot, test)));
    (!texts.is_empty()).then(|| texts.join(", "))
}

/// Where the row is sure: `always`, `never`, or `if` and the tests.
pub fn sure_text(snapshot: &Snapshot, row: &Row) -> String {
    match row.sure_alternatives() {
        None => "always".to_owned(),
        Some([]) => "never".to_owned(),
        Some(alternatives) => format!(
            "if {}",
            Vec::from_iter(alternatives.iter().filter_map(|tests| tests_text(snapshot, tests))).join("; or if ")
        ),
    }
}

fn test_text(snapshot: &Snapshot, test: &[Literal]) -> String {
    let (names, form) = (snapshot.names(), Form::of(test));
    let typed = |value| names.printer().value(value);
    match form {
        Form::Among { feature, .. } => format!("{} is {}", typed(feature), requirement_text(snapshot, &form)),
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
        Form::Is { .. } | Form::General => names.printer().body(test),
    }
}

/// What a test asks of its column or its subject: `at most 21000`, `neither east nor west`, `a manager`.
pub fn requirement_text(snapshot: &Snapshot, form: &Form) -> String {
    let names = snapshot.names();
    let joined =
        |values: &[Value], word| Vec::from_iter(values.iter().map(|&value| names.printer().value(value))).join(word);
    let is_date = |feature| snapshot.knowledge().database.feature_schema(feature).kind == Some(Kind::Date);
    match *form {
        Form::Is { concept, is_negated } => {
            format!("{}{}", if is_negated { "not " } else { "" }, with_article(snapshot, concept))
        }
        Form::Among { ref values, is_negated: false, .. } => joined(values, " or "),
        Form::Among { ref values, .. } if values.len() == 1 => format!("not {}", joined(values, "")),
        Form::Among { ref values, .. } => format!("neither {}", joined(values, " nor ")),
        Form::Compares(_, comparator, limit) => {
            format!("{}{limit}", comparator_words(comparator, limit.kind() == Kind::Date))
        }
        Form::Versus(_, Comparator::Equal, other) => format!("the same as {}", names.word(other)),
        Form::Versus(feature, comparator, other) => {
            format!("{}{}", comparator_words(comparator, is_date(feature)), names.word(other))
        }
        Form::General => String::new(),
    }
}

/// As the subject of a sentence.
pub fn source_in_words(source: RowSource) -> String {
    match source {
        RowSource::Clause(_) => format!("the written {source}"),
        _ => format!("rule {source}"),
    }
}
