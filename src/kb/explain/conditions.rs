//! Conditions and bounds, as they would be typed and in plain words.

use crate::kb::snapshot::Snapshot;
use crate::model::{
    Binding, Check, Comparator, Condition, Expr, Field, Kind, LearnedFeature, Literal, Message, Predicate, Range, Rule,
    Term, Test, Value, message,
};
use crate::reduce::{Bound, condition_body, own_vars};

/// A rule's lower bound and except-when conditions, on one line.
pub fn rule_text(rule: &Rule) -> Message {
    let except_when = Field::list(rule.except_when.iter().filter_map(condition_text));
    message!(rule_condition, main = condition_text(&rule.main), except_when)
}

/// A condition's lower bound, with a variable that can have only one value replaced by that.
pub fn condition_text(condition: &Condition) -> Option<Message> {
    let mut condition = condition.clone();
    let (mut fixed, mut sets) = (Binding::new(), Vec::new());
    condition.bounds.as_mut()?.lower.retain(|test| {
        match &test.check {
            Check::OneOf(values) if values.len() == 1 => drop(fixed.insert(test.var, values[0])),
            Check::OneOf(_) => sets.extend(tests_in_words(std::slice::from_ref(test))),
            _ => return true,
        }
        false
    });
    let mut body: Vec<Literal> = Vec::new();
    for literal in condition_body(&condition, Bound::Lower)?.iter().map(|literal| literal.substitute(&fixed)) {
        if !body.contains(&literal) {
            body.push(literal);
        }
    }
    Some(message!(condition, conditions = Field::Conditions(body), choices = sets))
}

/// How a rule's condition has changed, in a sentence.
pub fn describe_change(old: &Rule, new: &Rule) -> Option<Message> {
    let mut gains = Vec::new();
    if let Some(added) = new.main.relations.get(old.main.relations.len()..).filter(|added| !added.is_empty()) {
        let (old_vars, mut bounds) = (own_vars(old, None), new.main.bounds.clone().unwrap_or_default());
        bounds.lower.retain(|test| !old_vars.contains(&test.var));
        let gained = Condition { relations: added.to_vec(), bounds: Some(bounds) };
        gains.extend(condition_text(&gained).map(|condition| message!(gain_requirement, condition)));
    }
    for (index, condition) in new.except_when.iter().enumerate() {
        let (was, is) = (old.except_when.get(index).and_then(condition_text), condition_text(condition));
        gains.extend(is.filter(|is| Some(is) != was.as_ref()).map(|condition| message!(gain_exception, condition)));
    }
    let name = new.name;
    if !gains.is_empty() {
        return Some(message!(rule_gained, rule = name, gains));
    }
    let (old, new) = (old.main.bounds.as_ref()?, new.main.bounds.as_ref()?);
    if old.lower != new.lower {
        let moved = |test: &&Test| new.lower.iter().any(|other| other.var == test.var && !old.lower.contains(other));
        let tests = tests_in_words(&new.lower.iter().filter(moved).cloned().collect::<Vec<_>>());
        return Some(match tests.is_empty() {
            true => message!(lower_bound_loosened, rule = name),
            false => message!(lower_bound_changed, rule = name, tests = Field::first(6, tests)),
        });
    }
    let clauses = new.upper.iter().filter(|clause| !old.upper.contains(clause));
    let tests = Field::first(3, clauses.map(|clause| clause_in_words(clause)));
    (!tests.is_empty()).then(|| message!(upper_bound_changed, rule = name, tests))
}

/// `?state has_as_people ?people`; anything longer as it would be typed.
pub fn literal_in_words(snapshot: &Snapshot, literal: &Literal) -> Field {
    let term = |term: Term| {
        if term.var().is_some_and(|var| var.is_anonymous()) { Field::from(message!(anything)) } else { term.into() }
    };
    Field::from(match literal {
        Literal::Atom(atom) => match atom.terms[..] {
            [feature, subject] if atom.predicate() == Predicate::ABSENT => {
                message!(has_no_value, subject = term(subject), feature = term(feature))
            }
            [subject] if snapshot.ontology().is_concept(atom.name) => {
                message!(value_test, subject = term(subject), requirement = message!(a_concept, concept = atom.name))
            }
            [subject, value] => message!(has_value, subject = term(subject), feature = atom.name, value = term(value)),
            _ => return atom.clone().into(),
        },
        Literal::Not(body) => {
            message!(not_so, conditions = Field::list(body.iter().map(|literal| literal_in_words(snapshot, literal))))
        }
        _ if literal.as_match().is_some() => return literal.clone().into(),
        Literal::Compare(left, comparator, right) => {
            let is_date = matches!(right, Expr::Term(Term::Value(value)) if value.kind() == Kind::Date);
            message!(value_test, subject = left, requirement = comparison(*comparator, is_date, right.into()))
        }
        Literal::Aggregate(_) | Literal::Or(_) => return literal.clone().into(),
    })
}

/// One phrase for each test, or for the two ends of an interval.
pub fn tests_in_words(tests: &[Test]) -> Vec<Message> {
    tests_about(tests, &Binding::new())
}

/// Like `tests_in_words`, but about the values that `binding` gives the variables.
pub fn tests_about(tests: &[Test], binding: &Binding) -> Vec<Message> {
    let (mut phrases, mut rest) = (Vec::new(), tests);
    while let [test, later @ ..] = rest {
        rest = later;
        let requirement = match (&test.check, later.first().filter(|next| next.var == test.var).map(|next| &next.check))
        {
            (Check::Compares(Comparator::AtLeast, low), Some(Check::Compares(Comparator::AtMost, high))) => {
                rest = &later[1..];
                if low == high { message!(exactly, value = low) } else { message!(within_range, low, high) }
            }
            (Check::Compares(comparator, value), _) => {
                comparison(*comparator, value.kind() == Kind::Date, value.into())
            }
            (Check::Is(concept), _) => message!(a_concept, concept),
            (Check::OneOf(values), _) if values.len() == 1 => message!(equal_to, other = values[0]),
            (Check::OneOf(values), _) => message!(one_of, values = Field::list(values)),
        };
        phrases.push(message!(value_test, subject = Term::Var(test.var).substitute(binding), requirement));
    }
    phrases
}

/// A clause of an upper bound.
pub fn clause_in_words(clause: &[Test]) -> Message {
    message!(any_test, tests = Field::list(clause.iter().flat_map(|test| tests_in_words(std::slice::from_ref(test)))))
}

/// A sentence for the domain, and one for the range.
pub fn feature_bounds_in_words(name: Value, feature: &LearnedFeature) -> [Message; 2] {
    let ranges = |ranges: &[Range]| match ranges {
        [] => Field::list([Range::Concept(Value::OBJECT)]),
        _ => Field::list(ranges.iter().copied()),
    };
    let concepts = |concepts: &[Value]| ranges(&Vec::from_iter(concepts.iter().copied().map(Range::Concept)));
    let (lower, upper) = (concepts(&feature.lower_domain), concepts(&feature.upper_domain));
    let domain = message!(learned_domain, feature = name, is_settled = lower == upper, lower, upper);
    let (lower, upper) = (ranges(&feature.lower_range), ranges(&feature.upper_range));
    [domain, message!(learned_range, feature = name, is_settled = lower == upper, lower, upper)]
}

/// What a comparison asks of a value: `at most 21000`, `before 2024-03-01`.
pub fn comparison(comparator: Comparator, is_date: bool, other: Field) -> Message {
    match (comparator, is_date) {
        (Comparator::Equal, _) => message!(equal_to, other),
        (Comparator::NotEqual, _) => message!(other_than, other),
        (Comparator::Less, false) => message!(less_than, other),
        (Comparator::AtMost, false) => message!(at_most, other),
        (Comparator::Greater, false) => message!(more_than, other),
        (Comparator::AtLeast, false) => message!(at_least, other),
        (Comparator::Less, true) => message!(before_date, other),
        (Comparator::AtMost, true) => message!(on_or_before, other),
        (Comparator::Greater, true) => message!(after_date, other),
        (Comparator::AtLeast, true) => message!(on_or_after, other),
    }
}
