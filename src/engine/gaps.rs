//! Missing values: whether a subject has one, and the absences that might yet be stated for them.

use super::definition::Mapping;
use super::goal::{Goal, Rule, column_var};
use super::table::{Mask, has_column};
use super::{Evaluator, Reading};
use crate::model::{Atom, Binding, Literal, Need, Predicate, Result, Term, Value};

impl Evaluator {
    /// Whether the feature is open, and the subject has neither a value of it nor a `no` fact.
    pub fn is_missing(&self, need: Need) -> Result<bool> {
        for gap in self.gaps(need.feature) {
            if self.holds(&gap, &Binding::from([(column_var(0), need.subject)]), Reading::Closed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The rules for what is possibly absent: what is stated to be, and what is missing.
    pub(super) fn absence_rules(&self, mask: Mask) -> Vec<Rule> {
        let schema = self.database.schema();
        let mut rules = schema.definition(Predicate::ABSENT).rules(self.database.ontology(), Reading::Possible, mask);
        for feature in schema.open_features() {
            for gap in self.gaps(feature) {
                let (subject, body) = gap_rule(gap, has_column(mask, 1));
                rules.push(Rule::plain(vec![Term::Value(feature), subject], body));
            }
        }
        rules
    }

    /// None for a feature that is not open.
    pub(super) fn gaps(&self, feature: Value) -> Vec<Vec<Literal>> {
        let (schema, predicate) = (self.database.schema(), Predicate::feature(feature));
        match schema.node(predicate).open {
            true => schema.definition(predicate).gaps(self.database.ontology(), feature, Mapping::Same),
            false => Vec::new(),
        }
    }
}

/// Whether a gap's conditions can list the subjects that have it.
pub fn has_domain(gap: &[Literal]) -> bool {
    gap.iter().any(|literal| matches!(literal, Literal::Atom(_)))
}

/// The subject and the body of the rule for a gap. A subject that is neither given nor listed is unknown.
pub fn gap_rule(gap: Vec<Literal>, is_given: bool) -> (Term, Vec<Goal>) {
    match is_given || has_domain(&gap) {
        true => (Term::Var(column_var(0)), gap.into_iter().map(Goal::Closed).collect()),
        false => (Term::Value(Value::UNKNOWN), Vec::new()),
    }
}

/// The same for calls that give only the value. Each has the same subjects, so they are taken from
/// what is possibly absent, which is derived once, and not from the whole domain again.
pub fn gap_rule_by_value(gap: Vec<Literal>, feature: Value) -> (Term, Vec<Goal>) {
    let subject = Term::Var(column_var(0));
    let absent = Literal::Atom(Atom::new(Predicate::ABSENT.name, [Term::Value(feature), subject]));
    let tests = gap.into_iter().filter(|literal| !matches!(literal, Literal::Atom(_))).map(Goal::Closed);
    (subject, tests.chain([Goal::Literal(absent)]).collect())
}
