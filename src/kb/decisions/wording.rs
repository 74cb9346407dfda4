//! The rules of an ensemble in short: each with its own tests only.

use crate::kb::transaction::Transaction;
use crate::model::{Atom, Comparator, Ensemble, Expr, InducedRule, Literal, Rule, Term, Value, Voter};
use crate::reduce::{Authority, Decider, Ground, conjoin};

impl Transaction {
    /// For a rule of a leading list: the rule before it, its own tests, and what the expert added.
    pub fn induced_text(&self, rule: &Rule) -> Option<String> {
        let (ensemble, at) = self.knowledge().teachings.ensembles().find_map(|ensemble| {
            let is_it = |induced: &InducedRule| {
                induced.among(&self.knowledge().teachings).is_some_and(|other| other.name == rule.name)
            };
            Some((ensemble, ensemble.leading().iter().position(is_it)?))
        })?;
        let list = &ensemble.vote.lists[0].rules;
        let previous = at.checked_sub(1).map(|previous| ensemble.rules[previous].name);
        let mut text = match (self.tests_text(ensemble, &list[at]), previous) {
            (None, None) => "always".to_owned(),
            (None, Some(previous)) => format!("after {previous}: otherwise"),
            (Some(tests), None) => tests,
            (Some(tests), Some(previous)) => format!("after {previous}: {tests}"),
        };
        let gained = ensemble.rules[at].gained(rule);
        text.extend(gained.and_then(|gained| self.condition_text(&gained)).map(|gained| format!("; only if {gained}")));
        text.extend(
            rule.except_when
                .iter()
                .filter_map(|except| self.condition_text(except))
                .map(|except| format!("; except when {except}")),
        );
        Some(text)
    }

    /// `None` for a list's last rule.
    pub(super) fn tests_text(&self, ensemble: &Ensemble, voter: &Voter) -> Option<String> {
        let tests = voter.tests.iter().map(|&test| &ensemble.vote.tests[test as usize]);
        let (on_columns, others): (Vec<_>, Vec<_>) = tests.partition(|test| self.column_test(test).is_some());
        let mut parts: Vec<String> = on_columns.into_iter().filter_map(|test| self.column_test(test)).collect();
        parts.extend(self.voice().printer().conditions(&conjoin(self.ontology(), others)));
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub(super) fn test_text(&self, test: &[Literal]) -> String {
        self.column_test(test).unwrap_or_else(|| self.voice().printer().body(test))
    }

    /// `income <= 22000`, `region is north or east`, `tenure is not owner`.
    fn column_test(&self, test: &[Literal]) -> Option<String> {
        let voice = self.voice();
        let printer = voice.printer();
        let read = |atom: &Atom| match atom.terms[..] {
            [subject, value] if subject == Term::Var(Ensemble::subject()) && value != subject => {
                Some((printer.value(atom.name), value))
            }
            _ => None,
        };
        let (is_negated, body) = match test {
            [Literal::Not(body)] => (true, &body[..]),
            _ => (false, test),
        };
        let (Literal::Atom(first), rest) = body.split_first()? else { return None };
        let (name, value) = read(first)?;
        let compared = |left: &Expr, comparator, right: String| {
            let sign = printer.literal(&Literal::Compare(left.clone(), comparator, left.clone()));
            (*left == Expr::Term(value) && !is_negated)
                .then(|| format!("{name} {} {right}", sign.split(' ').nth(1).unwrap_or_default()))
        };
        let values: Vec<Value> = match (value, rest) {
            (Term::Value(value), []) => vec![value],
            (_, [Literal::Not(others)]) => others.iter().map(excluded_value).collect::<Option<_>>()?,
            (_, [Literal::Compare(left, comparator, Expr::Term(Term::Value(limit)))]) => {
                return compared(left, *comparator, printer.value(*limit));
            }
            (_, [Literal::Atom(second), Literal::Compare(left, comparator, _)]) => {
                return compared(left, *comparator, read(second)?.0);
            }
            _ => return None,
        };
        let values = Vec::from_iter(values.into_iter().map(|value| printer.value(value)));
        Some(match (is_negated, values.len()) {
            (false, _) => format!("{name} is {}", values.join(" or ")),
            (true, 1) => format!("{name} is not {}", values[0]),
            (true, _) => format!("{name} is neither {}", values.join(" nor ")),
        })
    }

    /// What stands in the `rule` column of `decide`.
    pub(in crate::kb) fn ground_name(&self, decider: &Decider, ground: &Ground) -> Option<String> {
        match *ground {
            Ground::Ruling(ruling) => Some(authority_name(decider.rulings[ruling].authority)),
            Ground::Voter { list, rule } => Some(voter_name(decider.ensemble, list, rule)),
            Ground::Verdict(_) | Ground::None => decider.rule_of(ground).map(|rule| rule.to_string()),
        }
    }
}

/// `R3` in the leading list; `rival 4.2` for the second rule of the fourth rival.
pub(super) fn voter_name(ensemble: &Ensemble, list: usize, rule: usize) -> String {
    if list == 0 { ensemble.rules[rule].name.to_string() } else { format!("rival {list}.{}", rule + 1) }
}

pub(super) fn authority_name(authority: Authority) -> String {
    match authority {
        Authority::Clause(origin) => match origin.source.path().and_then(|path| path.rsplit(['/', '\\']).next()) {
            Some(file) => format!("clause {file}:{}", origin.line),
            None => "clause".to_owned(),
        },
        Authority::Refinement(rule) => format!("exception to {rule}"),
        Authority::Written(rule) | Authority::Taught(rule) | Authority::Reservation(rule) => rule.to_string(),
    }
}

/// The `a` of `?x != a`.
fn excluded_value(literal: &Literal) -> Option<Value> {
    match *literal {
        Literal::Compare(_, Comparator::NotEqual, Expr::Term(Term::Value(value))) => Some(value),
        _ => None,
    }
}
