//! Counterfactuals: the smallest changes to an object's own values that would give it another outcome.

use std::collections::BTreeMap;

use jiff::ToSpan;
use rust_decimal::Decimal;

use super::subject::Changes;
use super::{Decision, Form, Plan, Subject, TestPart};
use crate::model::{Comparator, Instant, Result, Value};

/// The most candidate changes that are tried, and the most successful ones that are returned.
const MOST_TRIED: usize = 12;
const MOST_GIVEN: usize = 3;

pub struct Alternative {
    pub changes: Changes,
    /// The decision after the changes.
    pub decision: Decision,
}

struct AlternativeSearch<'s> {
    subject: Subject<'s>,
    plan: &'s Plan,
}

impl Subject<'_> {
    /// Counterfactuals for `decision`, those with the fewest changes first. With `wanted`, only those that lead to that
    /// value. Each is checked against the whole plan, so that no other rule overrides it.
    pub fn alternatives(self, plan: &Plan, decision: &Decision, wanted: Option<Value>) -> Result<Vec<Alternative>> {
        let search = AlternativeSearch { subject: self, plan };
        let deciding = decision.row.map_or(plan.rows.len(), |(at, _)| at);
        let mut escapes = Vec::new();
        for test in search.tests(deciding) {
            escapes.extend(search.meeting(&test.form.clone().negated()));
        }

        let mut candidates = escapes.clone();
        let is_wanted =
            |value: Option<Value>| value != decision.value && wanted.is_none_or(|wanted| value == Some(wanted));
        for at in (0..plan.rows.len()).filter(|&at| at != deciding && is_wanted(plan.rows[at].constant())) {
            let Some(entry) = search.entering(at)? else { continue };
            candidates.extend(
                escapes
                    .iter()
                    .filter(|_| at > deciding)
                    .map(|escape| escape.clone().into_iter().chain(entry.clone()).collect()),
            );
            candidates.push(entry);
        }
        candidates.sort_by_key(BTreeMap::len);

        let mut found: Vec<Alternative> = Vec::new();
        for changes in candidates.into_iter().filter(|changes| !changes.is_empty()).take(MOST_TRIED) {
            let says_more = |other: &Alternative| other.changes.keys().any(|feature| !changes.contains_key(feature));
            if found.len() < MOST_GIVEN && found.iter().all(says_more) {
                let decision =
                    self.decide_with(plan, &changes)?.filter(|other| other.value.is_some() && is_wanted(other.value));
                found.extend(decision.map(|decision| Alternative { changes, decision }));
            }
        }
        Ok(found)
    }
}

impl AlternativeSearch<'_> {
    fn tests(&self, at: usize) -> impl Iterator<Item = &TestPart> {
        let tests = self.plan.rows.get(at).into_iter().flat_map(|row| &row.when);
        tests.flat_map(|test| test.parts(self.subject.reasoner.knowledge.ontology()))
    }

    /// The changes that would make every test of row `at` hold. `None` if no change to the object's own values is found
    /// for some test.
    fn entering(&self, at: usize) -> Result<Option<Changes>> {
        let mut changes = Changes::new();
        for test in self.tests(at) {
            if !self.subject.is_certain(test)? {
                let Some(change) = self.meeting(&test.form) else { return Ok(None) };
                changes.extend(change);
            }
        }
        Ok(Some(changes))
    }

    /// The change of one feature to the nearest value that passes the test.
    fn meeting(&self, form: &Form) -> Option<Changes> {
        let (Subject { reasoner, scenario, .. }, stated) = (self.subject, |feature| self.subject.stated(feature));
        let (feature, new) = match *form {
            Form::Among { feature, ref values, is_negated: false } => (feature, *values.first()?),
            Form::Among { feature, ref values, is_negated: true } => {
                let lists = reasoner.knowledge.teachings.lists(self.plan.outcome.feature);
                let known = lists.iter().flat_map(|list| &list.categories).filter(|known| known.feature == feature);
                let others = reasoner.stated_values(scenario, feature).map(|(_, value)| value).take(1000);
                let is_other = |value: &Value| !values.contains(value);
                (
                    feature,
                    known
                        .flat_map(|known| known.values.iter().copied())
                        .find(is_other)
                        .or_else(|| others.filter(is_other).min())?,
                )
            }
            Form::Compares(feature, comparator, limit) => (feature, nearest(comparator, limit, stated(feature)?)?),
            Form::Versus(feature, comparator, other) => {
                (feature, nearest(comparator, stated(other)?, stated(feature)?)?)
            }
            Form::Is { .. } | Form::General => return None,
        };
        Some(Changes::from([(feature, (stated(feature).filter(|&old| old != new)?, new))]))
    }
}

/// The value nearest to `limit` that satisfies `value comparator limit`. It has as many decimal places as `limit` or
/// `present`: for `> 20` and a present value of 7.5, it is 20.1.
fn nearest(comparator: Comparator, limit: Value, present: Value) -> Option<Value> {
    let steps = match comparator {
        Comparator::Equal | Comparator::AtMost | Comparator::AtLeast => return Some(limit),
        Comparator::Less => -1,
        Comparator::Greater | Comparator::NotEqual => 1,
    };
    if let (Some(limit), Some(_)) = (limit.as_instant(), present.as_instant()) {
        let clock = limit.clock().checked_add(steps.seconds()).ok()?;
        return Some(Value::instant(Instant::new(clock, limit.offset())));
    }
    if let Some(date) = limit.as_date() {
        return date.checked_add(steps.days()).ok().map(Value::date);
    }
    let (limit, present) = (limit.as_number()?, present.as_number()?);
    limit.checked_add(Decimal::new(steps, limit.scale().max(present.scale()))).map(Value::number)
}
