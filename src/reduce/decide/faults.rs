//! Finds the clause or rule in which a calculation failed, as all rulings are evaluated together.

use crate::model::{Error, Predicate, Scenario, Value};
use crate::reduce::Reasoner;

impl Reasoner {
    /// `error` again, with the ruling that it comes from.
    pub(super) fn blame_ruling(
        &self,
        scenario: Scenario,
        outcome: Value,
        objects: &[Value],
        concept: Option<Value>,
        error: Error,
    ) -> Error {
        if error.circumstances().is_empty() {
            return error;
        }
        for ruling in self.rulings(scenario, outcome) {
            let Err(error) = self.rule_on(scenario, std::slice::from_ref(&ruling), objects, concept) else { continue };
            if let Some(rule) = ruling.authority.rule() {
                return error.in_rule(rule);
            }
            // A ruling has only the body of its clause, but the engine knows the whole.
            let evaluator = self.evaluator(scenario);
            let failing = |&object: &Value| evaluator.lookup(Predicate::feature(outcome), &[Some(object), None]).err();
            return objects.iter().find_map(failing).unwrap_or(error);
        }
        error
    }
}
