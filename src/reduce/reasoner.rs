//! A snapshot of the knowledge, with an evaluator for each scenario.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Knowledge;
use super::control::Control;
use super::decision::Plans;
use crate::engine::{Evaluator, Reading};
use crate::model::{Binding, Budget, Change, Literal, Record, Result, Scenario, Value, Var};

#[derive(Clone)]
pub struct Reasoner {
    pub knowledge: Knowledge,
    pub budget: Budget,
    evaluators: RefCell<FxHashMap<Scenario, Rc<Evaluator>>>,
    pub(super) control: OnceCell<Rc<Control>>,
    pub(super) plans: Plans,
}

impl Reasoner {
    pub fn new(knowledge: &Knowledge, budget: &Budget) -> Reasoner {
        Reasoner {
            knowledge: knowledge.clone(),
            budget: budget.clone(),
            evaluators: RefCell::default(),
            control: OnceCell::new(),
            plans: Plans::default(),
        }
    }

    pub fn apply(&mut self, change: &Change) {
        if !matches!(change, Change::Record(..)) {
            self.evaluators.get_mut().clear();
            self.control.take();
        }
        if !matches!(change, Change::Facts(..) | Change::Record(_, Record::Case(_))) {
            self.plans = Plans::default();
        }
        self.knowledge.apply(change);
    }

    pub fn evaluator(&self, scenario: Scenario) -> Rc<Evaluator> {
        let mut evaluators = self.evaluators.borrow_mut();
        let new = || Rc::new(Evaluator::new(&self.knowledge.database, scenario, &self.budget));
        evaluators.entry(scenario).or_insert_with(new).clone()
    }

    /// The solutions of `body`, sorted: `given`, extended with values for `wanted`. A variable whose value is missing
    /// is left unbound.
    pub fn bindings(
        &self,
        scenario: Scenario,
        body: &[Literal],
        given: &Binding,
        wanted: &[Var],
        reading: Reading,
    ) -> Result<Vec<Binding>> {
        let mut rows = self.evaluator(scenario).ask(body, given, wanted, reading)?;
        rows.sort();
        let extended = |row: &[Value]| {
            let known = wanted.iter().copied().zip(row.iter().copied()).filter(|&(_, value)| value != Value::UNKNOWN);
            given.iter().map(|(&var, &value)| (var, value)).chain(known).collect()
        };
        Ok(rows.iter().map(extended).collect())
    }

    /// The first solution in which `body` certainly holds. An aggregate may pass on its bounds alone, with its exact
    /// result unknown. It is then given its result over the known facts.
    pub fn witness(
        &self,
        scenario: Scenario,
        body: &[Literal],
        given: &Binding,
        wanted: &[Var],
    ) -> Result<Option<Binding>> {
        let first =
            |given, wanted, reading| Ok(self.bindings(scenario, body, given, wanted, reading)?.into_iter().next());
        let mut others = wanted.to_vec();
        others.retain(|&var| body.iter().all(|literal| literal.result() != Some(var)));
        match first(given, &others, Reading::Certain)? {
            Some(found) if others.len() < wanted.len() => first(&found, wanted, Reading::Closed),
            found => Ok(found),
        }
    }
}
