//! A cell's test as conditions of a clause, and as the set of values that it admits.

use super::feel::{CellTest, Input};
use super::names::TableNames;
use crate::exchange::decision_tables::value_set::ValueSet;
use crate::exchange::decision_tables::words::truth;
use crate::model::{Atom, Comparator, Expr, Function, Kind, Literal, Outcome, Term, Value};

/// An atom about the object being decided.
pub fn about_subject(name: Value, rest: impl IntoIterator<Item = Term>) -> Literal {
    Literal::Atom(Atom::new(name, [Term::Var(Outcome::subject())].into_iter().chain(rest)))
}

/// Adds the conditions that `body` lacks.
pub fn extend(body: &mut Vec<Literal>, more: impl IntoIterator<Item = Literal>) {
    for literal in more {
        body.extend((!body.contains(&literal)).then_some(literal));
    }
}

/// The conditions under which the expressions are not null: their features have values, and no divisor is zero.
pub fn reads<'e>(expressions: impl IntoIterator<Item = &'e Expr>, names: &TableNames) -> Vec<Literal> {
    let mut body = Vec::new();
    for expression in expressions {
        match *expression {
            Expr::Term(term) => extend(&mut body, term.var().map(|var| about_subject(names.feature_of(var), [term]))),
            Expr::Apply(function, ref arguments) => {
                extend(&mut body, reads(arguments, names));
                if let (Function::Divide | Function::Mod, [_, divisor]) = (function, &arguments[..])
                    && constant(divisor).is_none()
                {
                    body.push(Literal::Compare(divisor.clone(), Comparator::NotEqual, Expr::value(Value::integer(0))));
                }
            }
        }
    }
    body
}

pub fn constant(expression: &Expr) -> Option<Value> {
    if let Expr::Term(Term::Value(value)) = *expression { Some(value) } else { None }
}

impl Input {
    /// The feature or concept, if the column tests one as it is.
    pub fn feature(&self, names: &TableNames) -> Option<Value> {
        if let Input::Value(Expr::Term(Term::Var(var))) = *self { Some(names.feature_of(var)) } else { None }
    }

    /// For a column of truth values that no feature holds: the conditions under which it is not null, and the one
    /// under which it is true.
    fn as_condition(&self, names: &TableNames) -> Option<(Vec<Literal>, Literal)> {
        match self {
            Input::Comparison(left, comparator, right) => {
                Some((reads([left, right], names), Literal::Compare(left.clone(), *comparator, right.clone())))
            }
            Input::Value(_) => {
                let concept = self.feature(names).filter(|&name| names.database.ontology().is_concept(name))?;
                Some((Vec::new(), about_subject(concept, [])))
            }
        }
    }
}

impl CellTest {
    pub fn limits(&self) -> impl Iterator<Item = &Expr> {
        self.alternatives.iter().flatten().map(|(_, limit)| limit)
    }

    /// `None` if it depends on other inputs, or on a time of day.
    pub fn values(&self) -> Option<ValueSet> {
        let (mut set, mut points) = (ValueSet::EMPTY, Vec::new());
        for alternative in &self.alternatives {
            let mut own = ValueSet::NOT_NULL;
            for (comparator, limit) in alternative {
                let limit = constant(limit).filter(|limit| limit.as_instant().is_none())?;
                own = own.and(&ValueSet::comparing(*comparator, limit));
            }
            match own.points() {
                Some(own) => points.extend(own),
                None => set = set.or(&own),
            }
        }
        set = set.or(&ValueSet::of(points));
        set = if self.is_negated { ValueSet::NOT_NULL.without(&set) } else { set };
        set.has_null = self.admits_null();
        Some(set)
    }

    /// The conditions under which the input passes. `None` if it never does.
    pub fn conditions(&self, input: &Input, names: &TableNames) -> Option<Vec<Literal>> {
        let (mut body, passes) = match (input.as_condition(names), input) {
            (None, Input::Value(value)) => {
                (reads([value].into_iter().chain(self.limits()), names), self.comparisons(value))
            }
            (condition, _) => {
                let ((reads, holds), values) = (condition?, self.values()?);
                let passes = match [true, false].map(|holds| values.contains(truth(holds))) {
                    [true, true] => Some(Vec::new()),
                    [true, false] => Some(vec![holds]),
                    [false, true] => negation(Some(vec![holds])),
                    [false, false] => None,
                };
                (reads, passes)
            }
        };
        if !self.admits_null() || body.is_empty() {
            body.extend(passes?);
            return Some(shortened(body));
        }
        let Some(fails) = negation(passes) else { return Some(Vec::new()) };
        body.extend(fails);
        Some(vec![Literal::Not(shortened(body))])
    }

    /// In FEEL, null is not equal to any value. Compared by order, it neither passes nor fails.
    fn admits_null(&self) -> bool {
        match self.is_negated {
            true => !self.has_null && self.is_list(),
            false => self.has_null || self.alternatives.iter().flatten().any(|test| test.0 == Comparator::NotEqual),
        }
    }

    fn is_list(&self) -> bool {
        self.alternatives.iter().flatten().all(|test| test.0 == Comparator::Equal)
    }

    /// The conditions on a value that is not null.
    fn comparisons(&self, value: &Expr) -> Option<Vec<Literal>> {
        let compare = |(how, limit): &(Comparator, Expr)| Literal::Compare(value.clone(), *how, limit.clone());
        let mut bodies = Vec::from_iter(self.alternatives.iter().map(|tests| tests.iter().map(compare).collect()));
        let passes = if bodies.len() > 1 { Some(vec![Literal::Or(bodies)]) } else { bodies.pop() };
        if self.is_negated { negation(passes) } else { passes }
    }
}

/// `None` stands for a body that never holds.
fn negation(body: Option<Vec<Literal>>) -> Option<Vec<Literal>> {
    let Some(body) = body else { return Some(Vec::new()) };
    Some(match &body[..] {
        [] => return None,
        [Literal::Not(inner)] => inner.clone(),
        [Literal::Compare(left, how, right)] => vec![Literal::Compare(left.clone(), how.opposite(), right.clone())],
        _ => vec![Literal::Not(body)],
    })
}

/// `tenure(?x, owner)` for `tenure(?x, ?t), ?t = owner`. A date stays in a comparison, which also finds instants.
fn shortened(body: Vec<Literal>) -> Vec<Literal> {
    match &body[..] {
        [Literal::Atom(atom), Literal::Compare(Expr::Term(read), Comparator::Equal, limit)]
            if let Some(value) = constant(limit).filter(|it| it.kind() != Kind::Date && atom.terms[1] == *read) =>
        {
            vec![about_subject(atom.name, [Term::Value(value)])]
        }
        _ => body,
    }
}
