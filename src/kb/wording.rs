//! Conditions and bounds, as they would be typed and in plain words.

use super::reply::listed;
use super::transaction::Transaction;
use crate::model::{
    Binding, Check, Comparator, Condition, Expr, Kind, LearnedFeature, Literal, Predicate, Range, Rule, Term, Test,
    Value,
};
use crate::reduce::{Bound, condition_body, own_vars};

impl Transaction {
    /// A rule's lower bound and except-when conditions, on one line.
    pub fn rule_text(&self, rule: &Rule) -> String {
        let main = self.condition_text(&rule.main).unwrap_or_else(|| "never, as it has no example".to_owned());
        let excepts = rule.except_when.iter().filter_map(|condition| self.condition_text(condition));
        excepts.fold(main, |text, except| format!("{text}; except when {except}"))
    }

    /// A condition's lower bound, with a variable that can have only one value replaced by that.
    pub fn condition_text(&self, condition: &Condition) -> Option<String> {
        let (voice, mut condition) = (self.voice(), condition.clone());
        let (mut fixed, mut sets) = (Binding::new(), Vec::new());
        condition.bounds.as_mut()?.lower.retain(|test| {
            match &test.check {
                Check::OneOf(values) if values.len() == 1 => drop(fixed.insert(test.var, values[0])),
                Check::OneOf(_) => sets.extend(self.tests_in_words(std::slice::from_ref(test))),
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
        let parts = [voice.printer().conditions(&body), sets].concat();
        Some(if parts.is_empty() { "always".to_owned() } else { parts.join(", ") })
    }

    /// How a rule's condition has changed, in a sentence.
    pub fn describe_change(&self, old: &Rule, new: &Rule) -> Option<String> {
        let mut gains = Vec::new();
        if let Some(added) = new.main.relations.get(old.main.relations.len()..).filter(|added| !added.is_empty()) {
            let (old_vars, mut bounds) = (own_vars(old, None), new.main.bounds.clone().unwrap_or_default());
            bounds.lower.retain(|test| !old_vars.contains(&test.var));
            let gained = Condition { relations: added.to_vec(), bounds: Some(bounds) };
            gains.extend(self.condition_text(&gained).map(|text| format!("also requires {text}")));
        }
        for (index, condition) in new.except_when.iter().enumerate() {
            let (was, is) =
                (old.except_when.get(index).and_then(|was| self.condition_text(was)), self.condition_text(condition));
            gains.extend(is.filter(|is| Some(is) != was.as_ref()).map(|text| format!("does not apply when {text}")));
        }
        let name = new.name;
        if !gains.is_empty() {
            return Some(format!("{name} now {}.", listed(gains, usize::MAX)));
        }
        let (old, new) = (old.main.bounds.as_ref()?, new.main.bounds.as_ref()?);
        if old.lower != new.lower {
            let moved =
                |test: &&Test| new.lower.iter().any(|other| other.var == test.var && !old.lower.contains(other));
            let phrases = self.tests_in_words(&new.lower.iter().filter(moved).cloned().collect::<Vec<_>>());
            let now = if phrases.is_empty() {
                "has fewer tests".to_owned()
            } else {
                format!("requires that {}", listed(phrases, 6))
            };
            return Some(format!("The lower bound of {name} now {now}."));
        }
        let clauses = new.upper.iter().filter(|clause| !old.upper.contains(clause));
        let clauses = listed(clauses.map(|clause| self.clause_in_words(clause)), 3);
        (!clauses.is_empty()).then(|| format!("The upper bound of {name} now requires that {clauses}."))
    }

    /// `?state has_as_people ?people`; anything longer as it would be typed.
    pub fn literal_in_words(&self, literal: &Literal) -> String {
        let voice = self.voice();
        let printer = voice.printer();
        let term = |term: Term| {
            if term.var().is_some_and(|var| var.is_anonymous()) { "anything".to_owned() } else { printer.term(term) }
        };
        match literal {
            Literal::Atom(atom) => match atom.terms[..] {
                [feature, subject] if atom.predicate() == Predicate::ABSENT => {
                    format!("{} is known to have no {}", term(subject), term(feature))
                }
                [subject] if self.ontology().is_concept(atom.name) => {
                    format!("{} is {}", term(subject), self.a(atom.name))
                }
                [subject, value] => format!("{} {} {}", term(subject), printer.value(atom.name), term(value)),
                _ => printer.atom(atom),
            },
            Literal::Not(body) => format!(
                "it is not so that {}",
                listed(body.iter().map(|literal| self.literal_in_words(literal)), usize::MAX)
            ),
            Literal::Compare(left, comparator, right) => {
                let is_date = matches!(right, Expr::Term(Term::Value(value)) if value.kind() == Kind::Date);
                format!("{} is {}{}", printer.expr(left), comparator_words(*comparator, is_date), printer.expr(right))
            }
            Literal::Aggregate(_) => printer.literal(literal),
        }
    }

    /// One phrase for each test, or for the two ends of an interval.
    pub fn tests_in_words(&self, tests: &[Test]) -> Vec<String> {
        self.tests_about(tests, &Binding::new())
    }

    /// The same, of the values that `binding` gives the variables.
    pub fn tests_about(&self, tests: &[Test], binding: &Binding) -> Vec<String> {
        let voice = self.voice();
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
                (Check::Is(concept), _) => self.a(*concept),
                (Check::OneOf(values), _) => {
                    let values: Vec<String> = values.iter().map(|&value| voice.printer().value(value)).collect();
                    if values.len() == 1 { values.concat() } else { format!("one of {{{}}}", values.join(", ")) }
                }
            };
            phrases.push(format!("{} is {what}", voice.printer().term(Term::Var(test.var).substitute(binding))));
        }
        phrases
    }

    /// A clause of an upper bound.
    pub fn clause_in_words(&self, clause: &[Test]) -> String {
        let alternatives = clause.iter().flat_map(|test| self.tests_in_words(std::slice::from_ref(test)));
        alternatives.collect::<Vec<_>>().join(", or ")
    }

    /// A sentence for the domain, and one for the range.
    pub fn feature_bounds_in_words(&self, feature: &LearnedFeature) -> [String; 2] {
        let voice = self.voice();
        let ranges = |ranges: &[Range]| match ranges {
            [] => "object".to_owned(),
            _ => listed(ranges.iter().map(|&range| voice.printer().range(range)), usize::MAX),
        };
        let concepts = |concepts: &[Value]| ranges(&concepts.iter().copied().map(Range::Concept).collect::<Vec<_>>());
        [
            format!(
                "Domain: lower bound {}, upper bound {}.",
                concepts(&feature.lower_domain),
                concepts(&feature.upper_domain)
            ),
            format!(
                "Range: lower bound {}, upper bound {}.",
                ranges(&feature.lower_range),
                ranges(&feature.upper_range)
            ),
        ]
    }

    /// `a firm`, `an alliance`.
    pub fn a(&self, concept: Value) -> String {
        let name = self.voice().printer().value(concept);
        let article = if name.trim_start_matches('\'').starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) {
            "an"
        } else {
            "a"
        };
        format!("{article} {name}")
    }
}

pub(super) fn comparator_words(comparator: Comparator, is_date: bool) -> &'static str {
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
