//! Finds the cases that a change may have made stale, so that a write need not check every case.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reasoner;
use crate::model::{Atom, Case, Change, Check, Declaration, Predicate, Rule, Term, Value};

/// Which of the cases that read a predicate may be affected by a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Nowhere,
    /// Only stated facts have changed, so only cases about the objects in those facts are affected.
    Touched,
    Everywhere,
}

struct Footprint<'f> {
    reasoner: &'f Reasoner,
    predicates: FxHashSet<Predicate>,
    objects: FxHashSet<Value>,
    /// Whether a declaration that affects inference has changed, such as a clause or a concept's parent.
    is_structural: bool,
    reaches: FxHashMap<Predicate, Spread>,
    rules: FxHashMap<Value, Spread>,
}

impl Reasoner {
    /// The cases that may have become stale through `changes`, which have already been applied. None is missed, but
    /// some may still be fresh.
    pub fn cases_reached_by(&self, changes: &[Change]) -> Vec<&Arc<Case>> {
        let (predicates, objects, reaches, rules) = Default::default();
        let mut footprint = Footprint { reasoner: self, predicates, objects, is_structural: false, reaches, rules };
        for change in changes {
            match change {
                Change::Facts(_, batch) => {
                    footprint.predicates.insert(batch.predicate);
                    footprint.objects.extend(&batch.values);
                    footprint.is_structural |= self.knowledge.database.touches_same_objects(batch);
                    if batch.predicate == Predicate::ABSENT {
                        footprint.predicates.extend(batch.rows().map(|(row, _)| Predicate::feature(row[0])));
                    }
                }
                Change::Declaration(
                    _,
                    Declaration::Prefix { .. } | Declaration::Scenario(_) | Declaration::Relation(_),
                    _,
                )
                | Change::Declaration(
                    _,
                    Declaration::Task(_)
                    | Declaration::Solution(_)
                    | Declaration::Opinion(_)
                    | Declaration::Expectation(_),
                    _,
                )
                | Change::Record(..) => {}
                Change::Declaration(..) => footprint.is_structural = true,
            }
        }
        if !footprint.is_structural && footprint.predicates.is_empty() {
            return Vec::new();
        }
        self.knowledge
            .teachings
            .cases()
            .filter(|case| footprint.is_structural || footprint.reaches_case(case))
            .collect()
    }
}

impl Footprint<'_> {
    fn reaches_case(&mut self, case: &Case) -> bool {
        let is_reached = |reach, is_touched: &dyn Fn() -> bool| {
            reach == Spread::Everywhere || reach == Spread::Touched && is_touched()
        };
        for ground in &case.grounds {
            let reach = self.reach(ground.pattern.predicate());
            let is_touched =
                |term: &Term| if let Term::Value(value) = term { self.objects.contains(value) } else { true };
            if is_reached(reach, &|| ground.pattern.terms.iter().all(is_touched)) {
                return true;
            }
        }
        let reasoner = self.reasoner;
        reasoner.observations_in_force(case).any(|(bindings, rule)| {
            let reach = self.reach_into(rule);
            let bindings = bindings.iter();
            let objects =
                bindings.flat_map(|one| one.excepts.iter().map(|except| &except.objects).chain([&one.objects]));
            let seen = objects
                .flat_map(|objects| objects.values())
                .map(|seen| &seen.value)
                .filter(|value| !value.is_ordered());
            is_reached(reach, &|| seen.clone().chain(&case.step.task.values).any(|value| self.objects.contains(value)))
        })
    }

    fn reach_into(&mut self, rule: &Rule) -> Spread {
        if let Some(&reach) = self.rules.get(&rule.name) {
            return reach;
        }
        // Whether a value counts as missing depends on the object's concepts.
        let mut reach =
            if self.predicates.iter().any(|changed| changed.arity == 1) { Spread::Touched } else { Spread::Nowhere };
        for literal in rule.conditions().flat_map(|condition| &condition.relations) {
            literal.visit_atoms(&mut |atom: &Atom| {
                // A new fact about another object can give the case a binding that it did not have.
                let is_about_task = atom.vars().any(|var| rule.step.task.vars().any(|own| own == var));
                reach = reach.max(match self.reach(atom.predicate()) {
                    Spread::Touched if !is_about_task => Spread::Everywhere,
                    own => own,
                });
            });
        }
        for test in rule.conditions().flat_map(|condition| &condition.bounds).flat_map(|bounds| bounds.tests()) {
            if let Check::Is(concept) = test.check {
                reach = reach.max(self.reach(Predicate::concept(concept)));
            }
        }
        self.rules.insert(rule.name, reach);
        reach
    }

    fn reach(&mut self, predicate: Predicate) -> Spread {
        let (database, changed) = (&self.reasoner.knowledge.database, &self.predicates);
        let is_derived = |used: Predicate| {
            use crate::model::Quality::{Symmetric, Transitive};
            use Declaration::{Clause, ImpliedDomain, ImpliedRange, Inverse, Quality};
            database.ontology().about(used.name).any(|declaration| match declaration {
                Clause(_) | Inverse { .. } | Quality { quality: Symmetric | Transitive, .. } => true,
                ImpliedDomain { concept, .. } | ImpliedRange { concept, .. } => *concept == used.name,
                _ => false,
            })
        };
        *self.reaches.entry(predicate).or_insert_with(|| match predicate {
            _ if !database.dependencies(predicate).chain([predicate]).any(|used| changed.contains(&used)) => {
                Spread::Nowhere
            }
            _ if database.dependencies(predicate).any(is_derived) => Spread::Everywhere,
            _ => Spread::Touched,
        })
    }
}
