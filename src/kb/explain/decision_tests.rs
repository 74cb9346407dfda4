//! The tests of a decision's rules: in short for a table, `income <= 21000`, and in words for a letter.

use super::conditions::comparison;
use crate::kb::results::word;
use crate::kb::snapshot::Snapshot;
use crate::model::{Comparator, Field, Kind, Literal, Message, message};
use crate::reduce::{Form, PlanRow, RowSource, RuleTest, TestPart};

/// Splits the tests into single ones, as a reader would count them.
pub fn split_into_tests<'t>(snapshot: &Snapshot, tests: &'t [RuleTest]) -> Vec<&'t TestPart> {
    tests.iter().flat_map(|test| test.parts(snapshot.ontology())).collect()
}

/// The tests on one line; `None` if there are none.
pub fn tests_text(snapshot: &Snapshot, tests: &[RuleTest]) -> Option<Message> {
    let tests = Field::list(split_into_tests(snapshot, tests).iter().map(|test| test_text(snapshot, test)));
    (!tests.is_empty()).then(|| message!(all_tests, tests))
}

/// Where the row is sure: `always`, `never`, or `if` and the tests.
pub fn sure_text(snapshot: &Snapshot, row: &PlanRow) -> Message {
    match row.sure_alternatives() {
        None => message!(always),
        Some([]) => message!(never),
        Some(alternatives) => message!(
            sure_if,
            alternatives = Field::list(alternatives.iter().filter_map(|tests| tests_text(snapshot, tests)))
        ),
    }
}

fn test_text(snapshot: &Snapshot, TestPart { body, form }: &TestPart) -> Field {
    match *form {
        Form::Among { feature, .. } => {
            message!(value_test, subject = feature, requirement = requirement_text(snapshot, form)).into()
        }
        Form::Compares(feature, comparator, other) | Form::Versus(feature, comparator, other) => {
            message!(column_compared, feature, comparator, other).into()
        }
        Form::Is { .. } | Form::General => body[..].into(),
    }
}

/// `income is at most 21000`; a test of no such form as it would be typed.
pub fn test_in_words(snapshot: &Snapshot, test: &[Literal]) -> Field {
    let form = Form::of(test);
    let requirement = requirement_text(snapshot, &form);
    match form {
        Form::Among { feature, .. } | Form::Compares(feature, ..) | Form::Versus(feature, ..) => {
            message!(value_test, subject = word(feature), requirement).into()
        }
        Form::Is { .. } => message!(subject_test, requirement).into(),
        Form::General => test.into(),
    }
}

/// What a test asks of its column or its subject: `at most 21000`, `neither east nor west`, `a manager`.
pub fn requirement_text(snapshot: &Snapshot, form: &Form) -> Option<Message> {
    let is_date = |feature| snapshot.knowledge().database.feature_schema(feature).kind == Some(Kind::Date);
    Some(match *form {
        Form::Is { concept, is_negated: false } => message!(a_concept, concept),
        Form::Is { concept, .. } => message!(other_than, other = message!(a_concept, concept)),
        Form::Among { ref values, is_negated: false, .. } => message!(any_value, values = Field::list(values)),
        Form::Among { ref values, .. } if values.len() == 1 => message!(other_than, other = values[0]),
        Form::Among { ref values, .. } => message!(none_of_values, values = Field::list(values)),
        Form::Compares(_, comparator, limit) => comparison(comparator, limit.kind() == Kind::Date, limit.into()),
        Form::Versus(_, Comparator::Equal, other) => message!(same_as, other),
        Form::Versus(feature, comparator, other) => comparison(comparator, is_date(feature), word(other)),
        Form::General => return None,
    })
}

/// The clause or rule in words, as the subject of a sentence.
pub fn source_in_words(source: RowSource) -> Message {
    match source {
        RowSource::Clause(_) => message!(the_clause, clause = source),
        _ => message!(the_rule, rule = source),
    }
}
