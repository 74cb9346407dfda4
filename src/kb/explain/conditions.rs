//! Conditions and bounds, as they would be typed and in plain words.

use crate::kb::results::listed;
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Binding, Check, Comparator, Condition, Expr, Kind, LearnedFeature, Literal, Predicate, Range, Rule, Term, Test,
    Value,
};
use crate::reduce::{Bound, condition_body, own_vars};

/// A rule's lower bound and except-when conditions, on one line.
pub fn rule_text(snapshot: &Snapshot, rule: &Rule) -> String {
    let main = condition_text(snapshot, &rule.main).unwrap_or_else(|| "never, as it has no example".to_owned());
    let excepts = rule.except_when.iter().filter_map(|condition| condition_text(snapshot, condition));
    excepts.fold(main, |text, except| format!("{text}; except when {except}"))
}

/// A condition's lower bound, with a variable that can have only one value replaced by that.
pub fn condition_text(snapshot: &Snapshot, condition: &Condition) -> Option<String> {
    let (names, mut condition) = (snapshot.names(), condition.clone());
    let (mut fixed, mut sets) = (Binding::new(), Vec::new());
    condition.bounds.as_mut()?.lower.retain(|test| {
        match &test.check {
            Check::OneOf(values) if values.len() == 1 => drop(fixed.insert(test.var, values[0])),
            Check::OneOf(_) => sets.extend(tests_in_words(snapshot, std::slice::from_ref(test))),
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
    let parts = [names.printer().conditions(&body), sets].concat();
    Some(if parts.is_empty() { "always".to_owned() } else { parts.join(", ") })
}

/// How a rule's condition has changed, in a sentence.
pub fn describe_change(snapshot: &Snapshot, old: &Rule, new: &Rule) -> Option<String> {
    let mut gains = Vec::new();
    if let Some(added) = new.main.relations.get(old.main.relations.len()..).filter(|added| !added.is_empty()) {
        let (old_vars, mut bounds) = (own_vars(old, None), new.main.bounds.clone().unwrap_or_default());
        bounds.lower.retain(|test| !old_vars.contains(&test.var));
        let gained = Condition { relations: added.to_vec(), bounds: Some(bounds) };
        gains.extend(condition_text(snapshot, &gained).map(|text| format!("also requires {text}")));
    }
    for (index, condition) in new.except_when.iter().enumerate() {
        let (was, is) = (
            old.except_when.get(index).and_then(|was| condition_text(snapshot, was)),
            condition_text(snapshot, condition),
        );
        gains.extend(is.filter(|is| Some(is) != was.as_ref()).map(|text| format!("does not apply when {text}")));
    }
    let name = new.name;
    if !gains.is_empty() {
        return Some(format!("{name} now {}.", listed(gains, usize::MAX)));
    }
    let (old, new) = (old.main.bounds.as_ref()?, new.main.bounds.as_ref()?);
    if old.lower != new.lower {
        let moved = |test: &&Test| new.lower.iter().any(|other| other.var == test.var && !old.lower.contains(other));
        let phrases = tests_in_words(snapshot, &new.lower.iter().filter(moved).cloned().collect::<Vec<_>>());
        let now = if phrases.is_empty() {
            "has fewer tests".to_owned()
        } else {
            format!("requires that {}", listed(phrases, 6))
        };
        return Some(format!("The lower bound of {name} now {now}."));
    }
    let clauses = new.upper.iter().filter(|clause| !old.upper.contains(clause));
    let clauses = listed(clauses.map(|clause| clause_in_words(snapshot, clause)), 3);
    (!clauses.is_empty()).then(|| format!("The upper bound of {name} now requires that {clauses}."))
}

/// `?state has_as_people ?people`; anything longer as it would be typed.
pub fn literal_in_words(snapshot: &Snapshot, literal: &Literal) -> String {
    let names = snapshot.names();
    let printer = names.printer();
    let term = |term: Term| {
        if term.var().is_some_and(|var| var.is_anonymous()) { "anything".to_owned() } else { printer.term(term) }
    };
    match literal {
        Literal::Atom(atom) => match atom.terms[..] {
            [feature, subject] if atom.predicate() == Predicate::ABSENT => {
                format!("{} is known to have no {}", term(subject), term(feature))
            }
            [subject] if snapshot.ontology().is_concept(atom.name) => {
                format!("{} is {}", term(subject), with_article(snapshot, atom.name))
            }
            [subject, value] => format!("{} {} {}", term(subject), printer.value(atom.name), term(value)),
            _ => printer.atom(atom),
        },
        Literal::Not(body) => format!(
            "it is not so that {}",
            listed(body.iter().map(|literal| literal_in_words(snapshot, literal)), usize::MAX)
        ),
        Literal::Compare(left, comparator, right) => {
            let is_date = matches!(right, Expr::Term(Term::Value(value)) if value.kind() == Kind::Date);
            format!("{} is {}{}", printer.expr(left), comparator_words(*comparator, is_date), printer.expr(right))
        }
        Literal::Aggregate(_) => printer.literal(literal),
    }
}

/// One phrase for each test, or for the two ends of an interval.
pub fn tests_in_words(snapshot: &Snapshot, tests: &[Test]) -> Vec<String> {
    tests_about(snapshot, tests, &Binding::new())
}

/// The same, of the values that `binding` gives the variables.
pub fn tests_about(snapshot: &Snapshot, tests: &[Test], binding: &Binding) -> Vec<String> {
    let names = snapshot.names();
    let (mut phrases, mut rest) = (Vec::new(), tests);
    while let [test, later @ ..] = rest {
        rest = later;
        let what = match (&test.check, later.first().filter(|next| next.var == test.var).map(|next| &next.check)) {
            (Check::Compares(Comparator::AtLeast, low), Some(Check::Compares(Comparator::AtMost, high))) => {
                rest = &later[1..];
                if low == high { format!("exactly {low}") } else { format!("from {low} to {high}") }
            }
            (Check::Compares(comparator, value), _) => {
                format!("{}{value}", comparator_words(*comparator, value.kind() == Kind::Date))
            }
            (Check::Is(concept), _) => with_article(snapshot, *concept),
            (Check::OneOf(values), _) => {
                let values: Vec<String> = values.iter().map(|&value| names.printer().value(value)).collect();
                if values.len() == 1 { values.concat() } else { format!("one of {{{}}}", values.join(", ")) }
            }
        };
        phrases.push(format!("{} is {what}", names.printer().term(Term::Var(test.var).substitute(binding))));
    }
    phrases
}

/// A clause of an upper bound.
pub fn clause_in_words(snapshot: &Snapshot, clause: &[Test]) -> String {
    let alternatives = clause.iter().flat_map(|test| tests_in_words(snapshot, std::slice::from_ref(test)));
    alternatives.collect::<Vec<_>>().join(", or ")
}

/// A sentence for the domain, and one for the range.
pub fn feature_bounds_in_words(snapshot: &Snapshot, feature: &LearnedFeature) -> [String; 2] {
    let names = snapshot.names();
    let ranges = |ranges: &[Range]| match ranges {
        [] => "object".to_owned(),
        _ => listed(ranges.iter().map(|&range| names.printer().range(range)), usize::MAX),
    };
    let concepts = |concepts: &[Value]| ranges(&concepts.iter().copied().map(Range::Concept).collect::<Vec<_>>());
    [
        format!(
            "Domain: lower bound {}, upper bound {}.",
            concepts(&feature.lower_domain),
            concepts(&feature.upper_domain)
        ),
        format!("Range: lower bound {}, upper bound {}.", ranges(&feature.lower_range), ranges(&feature.upper_range)),
    ]
}

/// `a firm`, `an alliance`.
pub fn with_article(snapshot: &Snapshot, concept: Value) -> String {
    let name = snapshot.spell(concept);
    let article =
        if name.trim_start_matches('\'').starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) { "an" } else { "a" };
    format!("{article} {name}")
}

pub fn comparator_words(comparator: Comparator, is_date: bool) -> &'static str {
    match (comparator, is_date) {
        (Comparator::Equal, _) => "",
        (Comparator::NotEqual, _) => "not ",
        (Comparator::Less, false) => "less than ",
        (Comparator::AtMost, false) => "at most ",
        (Comparator::Greater, false) => "more than ",
        (Comparator::AtLeast, false) => "at least ",
        (Comparator::Less, true) => "before ",
        (Comparator::AtMost, true) => "on or before ",
        (Comparator::Greater, true) => "after ",
        (Comparator::AtLeast, true) => "on or after ",
    }
}
