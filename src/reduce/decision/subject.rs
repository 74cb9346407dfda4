//! The one object that a decision is about, for those who explain it. Its values are stored, or given as a row.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Decision, GivenRow, Plan, TestPart, TestResult, given};
use crate::engine::Reading;
use crate::model::{
    Atom, Change, Direction, ErrorKind, FactBatch, Literal, Outcome, Predicate, Result, Scenario, Term, Value, Values,
    Var,
};
use crate::reduce::Reasoner;

/// For each feature that changes: its present value and its new value.
pub type Changes = BTreeMap<Value, (Value, Value)>;

#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub reasoner: &'s Reasoner,
    pub scenario: Scenario,
    pub object: Value,
    /// Set if the reasoner knows nothing of the object.
    pub row: Option<&'s GivenRow<'s>>,
}

impl Subject<'_> {
    pub fn result(&self, test: &TestPart) -> Result<TestResult> {
        Ok(match self.row {
            Some(row) => row.result(&test.form),
            None if self.is_certain(test)? => TestResult::Holds,
            None if self.holds(&test.body, Reading::Possible)? => TestResult::Unknown,
            None => TestResult::Fails,
        })
    }

    pub fn is_certain(&self, test: &TestPart) -> Result<bool> {
        match self.row {
            Some(row) => Ok(row.result(&test.form) == TestResult::Holds),
            None => self.holds(&test.body, Reading::Certain),
        }
    }

    /// Its stated and derived values of the feature, sorted.
    pub fn values(&self, feature: Value) -> Result<Values> {
        if let Some(row) = self.row {
            return Ok(row.value(feature).into_iter().collect());
        }
        let evaluator = self.reasoner.evaluator(self.scenario);
        let mut rows = evaluator.lookup(Predicate::feature(feature), &[Some(self.object), None])?;
        rows.sort();
        Ok(rows.iter().map(|row| row[1]).collect())
    }

    /// Whether it might have a value of a feature that its rules read.
    pub fn may_have(&self, feature: Value) -> Result<bool> {
        let any = Atom::new(feature, [Outcome::subject(), Var::anonymous(0)].map(Term::Var));
        Ok(self.row.is_some() || self.holds(&[Literal::Atom(any)], Reading::Possible)?)
    }

    pub(super) fn stated(&self, feature: Value) -> Option<Value> {
        match self.row {
            Some(row) => row.value(feature),
            None => self.reasoner.stated_value(self.scenario, feature, self.object),
        }
    }

    /// What the plan would give with the `changes`. `None` if a calculation fails on the new values.
    pub(super) fn decide_with(&self, plan: &Plan, changes: &Changes) -> Result<Option<Decision>> {
        if let Some(row) = self.row {
            return row
                .with(|feature| changes.get(&feature).map(|change| change.1))
                .map(|row| row.decide())
                .transpose();
        }
        let (mut changed, database) = (self.reasoner.clone(), &self.reasoner.knowledge.database);
        for (&feature, &(_, new)) in changes {
            for layer in self.scenario.layers() {
                for (mut fact, origin) in
                    database.stated(layer, Predicate::feature(feature), &[Some(self.object), None])
                {
                    changed.apply(&Change::Facts(Direction::Remove, Arc::new(FactBatch::of(layer, &fact, origin))));
                    fact.values[1] = new;
                    let mut batch = FactBatch::of(layer, &fact, origin);
                    changed.knowledge.database.retain_new(&mut batch);
                    changed.apply(&Change::Facts(Direction::Add, Arc::new(batch)));
                }
            }
        }
        match changed.apply_plan(self.scenario, plan, &[self.object], None) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(None),
            decisions => Ok(decisions?.pop()),
        }
    }

    /// An error in a calculation counts as failing, since in the whole rule another test guards against it.
    fn holds(&self, body: &[Literal], reading: Reading) -> Result<bool> {
        match self.reasoner.evaluator(self.scenario).holds(body, &given(self.object), reading) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(false),
            holds => holds,
        }
    }
}
