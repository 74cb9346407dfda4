//! Observes a step: finds the bindings of a rule's relations, in the form that a case records.

use super::{Reasoner, own_vars};
use crate::engine::{self, Reading};
use crate::model::{
    Binding, ExceptBinding, Fact, Literal, Need, Objects, RecordedBinding, RecordedValue, Result, Rule, Scenario, Step,
    Value, Var, error,
};

/// The most bindings that one case may have for one condition.
const MAX_BINDINGS: usize = 10_000;

impl Reasoner {
    /// Every binding for `step` that satisfies the rule's relations, or might once missing values are known.
    pub fn observe(&self, scenario: Scenario, rule: &Rule, step: &Step) -> Result<Vec<RecordedBinding>> {
        match rule.step.unify(step) {
            Some(given) => self.observe_from(scenario, rule, &given).map_err(|error| error.in_rule(rule.name)),
            None => Ok(Vec::new()),
        }
    }

    /// Like [`Reasoner::observe`], for the bindings that extend `given`.
    pub fn observe_from(&self, scenario: Scenario, rule: &Rule, given: &Binding) -> Result<Vec<RecordedBinding>> {
        let sights = self.observe_relations(scenario, &rule.main.relations, given, &own_vars(rule, None))?;
        let recorded = |(objects, waiting)| RecordedBinding { objects, excepts: Vec::new(), waiting };
        let mut bindings = Vec::from_iter(sights.into_iter().map(recorded));
        for index in 0..rule.except_when.len() {
            self.observe_except_when(rule, index, bindings.iter_mut().map(|recorded| (scenario, recorded)))?;
        }
        Ok(bindings)
    }

    /// Adds to each of the `bindings` its extensions that satisfy the relations of except-when condition `index`.
    pub fn observe_except_when<'b>(
        &self,
        rule: &Rule,
        index: usize,
        bindings: impl Iterator<Item = (Scenario, &'b mut RecordedBinding)>,
    ) -> Result<()> {
        let (relations, wanted) = (&rule.except_when[index].relations, own_vars(rule, Some(index)));
        let mut needed = own_vars(rule, None);
        needed.retain(|&var| relations.iter().any(|literal| literal.mentions(var)));
        for (scenario, recorded) in bindings.filter(|one| needed.iter().all(|var| one.1.objects.contains_key(var))) {
            for (objects, waiting) in self.observe_relations(scenario, relations, &recorded.binding(), &wanted)? {
                if waiting.is_empty() {
                    recorded.excepts.push(ExceptBinding { condition: index as u32, objects, explains: false });
                }
                recorded.wait_for(waiting);
            }
        }
        Ok(())
    }

    /// For each possible solution of `relations`: the values of `wanted` with their concepts, and the missing values
    /// that the solution depends on.
    pub fn observe_relations(
        &self,
        scenario: Scenario,
        relations: &[Literal],
        given: &Binding,
        wanted: &[Var],
    ) -> Result<Vec<(Objects, Vec<Need>)>> {
        let evaluator = self.evaluator(scenario);
        if evaluator.lacks_fact_for(relations, given) {
            return Ok(Vec::new());
        }
        let bindings = self.bindings(scenario, relations, given, wanted, Reading::Possible)?;
        if bindings.len() > MAX_BINDINGS {
            return Err(error!(Limit: too_many_matches, count = bindings.len(), most = MAX_BINDINGS));
        }
        let open = evaluator.may_be_unknown(relations);
        let mut sights = Vec::new();
        for binding in bindings {
            let complete = wanted.iter().all(|var| binding.contains_key(var));
            let certain = !open || complete && evaluator.holds(relations, &binding, Reading::Certain)?;
            let waiting =
                if certain { Vec::new() } else { engine::needs_for(&evaluator, relations, &binding, wanted)? };
            let known = wanted.iter().filter_map(|&var| Some((var, *binding.get(&var)?)));
            let objects = known.map(|(var, value)| Ok((var, self.seen(scenario, value)?))).collect::<Result<_>>()?;
            sights.push((objects, waiting));
        }
        Ok(sights)
    }

    /// A value with its stated and its most specific concepts. Concepts that it only inherits are left out.
    pub fn seen(&self, scenario: Scenario, value: Value) -> Result<RecordedValue> {
        if value.is_ordered() {
            return Ok(RecordedValue { value, concepts: Vec::new() });
        }
        let mut concepts = self.evaluator(scenario).concepts_of(value)?;
        concepts.retain(|&concept| concept != Value::OBJECT);
        let specific = self.knowledge.ontology().most_specific(concepts.iter().copied());
        concepts.retain(|&concept| {
            let fact = Fact::new(concept, [value]);
            specific.contains(&concept)
                || scenario.layers().any(|layer| !self.knowledge.database.origins(layer, &fact).is_empty())
        });
        Ok(RecordedValue { value, concepts })
    }
}
