//! What lies inside a condition that holds: an aggregate's terms, the alternative that holds, a parameter's value.

use std::collections::BTreeSet;

use super::facts::ProofOutline;
use crate::engine::{self, Reading};
use crate::kb::snapshot::origins::place_of;
use crate::model::{
    Aggregate, Binding, Comparator, DatedValue, Declaration, ErrorKind, Expr, Field, Literal, Result, Scenario,
    Schedule, Value, Var, message,
};

/// The most terms that are shown of one aggregate, and in one explanation.
const MOST_TERMS: usize = 25;
const MOST_TERMS_IN_ALL: usize = 400;

impl ProofOutline<'_> {
    /// Explains each literal of `body` in its first solution. Returns whether there is one.
    pub fn conditions(&mut self, body: &[Literal], given: &Binding, depth: usize) -> Result<bool> {
        if !self.evaluator.holds(body, given, Reading::Closed)? {
            return Ok(false);
        }
        let solution = engine::first_solution(self.evaluator, body, given)?;
        for literal in body.iter().map(|literal| literal.substitute(&solution)) {
            // `0 = 0`, which is what `?rate = 0` comes to, explains nothing.
            if !matches!(&literal, Literal::Compare(left, Comparator::Equal, right) if left == right) {
                self.condition(&literal, depth)?;
            }
        }
        Ok(true)
    }

    /// Explains a literal that holds, with its values put in.
    pub fn condition(&mut self, literal: &Literal, depth: usize) -> Result<()> {
        match literal {
            Literal::Atom(atom) if let Some(fact) = atom.ground(&Binding::new()) => self.proof(&fact, depth),
            _ => {
                self.line(depth, "test", literal.clone(), literal.clone(), None);
                self.inside(literal, depth + 1)
            }
        }
    }

    pub(super) fn inside(&mut self, literal: &Literal, depth: usize) -> Result<()> {
        let opened = match literal {
            Literal::Aggregate(aggregate) => self.terms_of(aggregate, depth),
            Literal::Or(alternatives) if literal.as_membership().is_none() => {
                self.first_alternative(alternatives, depth)
            }
            _ => self.parameters(literal, depth),
        };
        unless_invalid(opened).map(drop)
    }

    /// A line for each parameter that the literal reads on a known date.
    pub(super) fn parameters(&mut self, literal: &Literal, depth: usize) -> Result<()> {
        let mut calls = BTreeSet::new();
        literal.visit_parameters(&mut |name, date| calls.extend([(name, date)]));
        for (name, date) in calls {
            let schedule = Schedule::of(self.snapshot.ontology(), name, self.evaluator.scenario());
            let date = self.value_of(date)?.and_then(Value::as_date).map(Value::date);
            let Some(&(dated @ DatedValue { from, value, scenario, .. }, origin)) =
                date.and_then(|date| schedule.on(date))
            else {
                continue;
            };
            let (place, scenario) =
                (place_of(self.snapshot, origin), (scenario != Scenario::SHARED).then_some(scenario));
            let text = message!(parameter_in_force, name, date, value, from, place, scenario);
            self.line(depth, "parameter", text, Declaration::Parameter(dated), Some(origin));
        }
        Ok(())
    }

    fn first_alternative(&mut self, alternatives: &[Vec<Literal>], depth: usize) -> Result<()> {
        for body in alternatives {
            if unless_invalid(self.conditions(body, &Binding::new(), depth))? == Some(true) {
                break;
            }
        }
        Ok(())
    }

    fn terms_of(&mut self, aggregate: &Aggregate, depth: usize) -> Result<()> {
        let vars = Vec::from_iter(aggregate.terms.iter().filter_map(|term| term.var()));
        let rows = self.evaluator.ask(&aggregate.body, &Binding::new(), &vars, Reading::Closed)?;
        let mut rows = self.evaluator.same_objects().once_each(rows);
        rows.sort();
        let shown = rows.len().min(MOST_TERMS).min(MOST_TERMS_IN_ALL - self.terms);
        self.terms += shown;
        for row in rows.iter().take(shown) {
            let binding = Binding::from_iter(vars.iter().copied().zip(row.iter().copied()));
            let values = Field::list(aggregate.terms.iter().map(|term| term.substitute(&binding)));
            self.line(depth, "term", message!(aggregate_term, values = values.clone()), values, None);
            self.conditions(&aggregate.body, &binding, depth + 1)?;
        }
        if shown < rows.len() {
            self.say(depth, message!(more_terms, count = rows.len() - shown, conditions = &aggregate.body[..]));
        }
        Ok(())
    }

    /// `None` if the expression has no value, or has a variable that is local to a negation.
    fn value_of(&self, expr: &Expr) -> Result<Option<Value>> {
        let result = Var::named("its value");
        let body = [Literal::Compare(Expr::var(result), Comparator::Equal, expr.clone())];
        let rows = unless_invalid(self.evaluator.ask(&body, &Binding::new(), &[result], Reading::Closed))?;
        Ok(rows.and_then(|rows| rows.iter().next().map(|row| row[0])))
    }
}

/// A part of a rule may fail to be worked out alone, where another part guards it. That part is then not explained.
fn unless_invalid<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(None),
        outcome => outcome.map(Some),
    }
}
