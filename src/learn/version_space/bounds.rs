//! Derives a rule's plausible version spaces from the set of its cases.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::case_evaluator::CaseEvaluator;
use crate::model::{
    Bounds, Check, Comparator, Condition, Literal, Objects, Range, RecordedBinding, RecordedValue, Rule, Test, Value,
    Var, Verdict,
};
use crate::reduce::{Knowledge, own_vars};

/// The rule with the bounds that its cases give. Their order does not matter.
pub fn rederive(rule: &Rule, knowledge: &Knowledge) -> Rule {
    if rule.is_exact() {
        return Rule { main: Condition::exact(rule.main.relations.clone()), ..rule.clone() };
    }
    if knowledge.teachings.cases.of_rule(rule.name).next().is_none() && knowledge.teachings.has_received(rule) {
        return rule.clone();
    }
    let case_evaluator = CaseEvaluator::new(knowledge.ontology());
    let bindings = |verdict| -> Vec<&RecordedBinding> {
        let cases = knowledge.teachings.cases.of_rule(rule.name).filter(|case| case.verdict == verdict);
        cases.filter_map(|case| case.under(rule.name)).flat_map(|observation| &observation.bindings).collect()
    };
    let (accepted, rejected) = (bindings(Verdict::Accepted), bindings(Verdict::Rejected));
    let mut derived = rule.clone();
    // For an except-when condition the roles are reversed: rejected cases are its examples.
    for index in 0..rule.except_when.len() {
        let examples = except_objects(&rejected, index, true);
        let space = Space::new(&case_evaluator, rule, Some(index));
        derived.except_when[index].bounds = space.bounds(&examples, &except_objects(&accepted, index, false));
    }
    let [examples, counterexamples] = [accepted, rejected].map(|bindings| {
        let unblocked = bindings.into_iter().filter(|recorded| !case_evaluator.is_blocked(&derived, recorded));
        unblocked.map(|recorded| &recorded.objects).collect::<Vec<_>>()
    });
    let bounds = Space::new(&case_evaluator, rule, None).bounds(&examples, &counterexamples);
    // A rule with fixed relations applies even if it has no example.
    derived.main.bounds = bounds.or_else(|| rule.fixed_relations().map(|_| Bounds::default()));
    derived
}

pub fn except_objects<'a>(bindings: &[&'a RecordedBinding], index: usize, only_explaining: bool) -> Vec<&'a Objects> {
    let excepts = bindings.iter().flat_map(|recorded| &recorded.excepts);
    let wanted = excepts.filter(|except| except.condition as usize == index && (except.explains || !only_explaining));
    wanted.map(|except| &except.objects).collect()
}

/// The generalisations open to one condition.
pub struct Space<'a> {
    case_evaluator: &'a CaseEvaluator<'a>,
    relations: &'a [Literal],
    vars: Vec<Var>,
    task_vars: Vec<Var>,
}

impl<'a> Space<'a> {
    pub fn new(case_evaluator: &'a CaseEvaluator<'a>, rule: &'a Rule, except_when: Option<usize>) -> Space<'a> {
        let relations = &except_when.map_or(&rule.main, |index| &rule.except_when[index]).relations;
        let mut vars = own_vars(rule, except_when);
        if let (None, Some(fixed)) = (except_when, rule.fixed_relations()) {
            let fixed = Literal::outer_vars(fixed);
            vars.retain(|var| !fixed.contains(var) && rule.step.task.vars().all(|own| own != *var));
        }
        if except_when.is_some() {
            // Put no bounds on a variable that the expert compared: their threshold already says how far the exception
            // reaches. An interval around the one rejected value would let the rest of that range through as plausible.
            let compared =
                |var| relations.iter().any(|literal| matches!(literal, Literal::Compare(..)) && literal.mentions(var));
            vars.retain(|&var| !compared(var));
        }
        Space { case_evaluator, relations, vars, task_vars: rule.step.task.vars().collect() }
    }

    fn bounds(&self, examples: &[&Objects], counterexamples: &[&Objects]) -> Option<Bounds> {
        if examples.is_empty() {
            return None;
        }
        let shared = self.shared_tests(examples);
        // Where the expert has listed a variable's values with `in`, the others in that list are plausible too.
        let is_listed = |var| self.relations.iter().any(|one| one.as_membership().is_some() && one.mentions(var));
        let sets = shared.iter().filter(|test| matches!(test.check, Check::OneOf(_)) && !is_listed(test.var)).cloned();
        let start = sets.chain(self.domains_and_ranges().into_iter().filter(|test| shared.contains(test)));
        let cuts: BTreeSet<Vec<Test>> =
            counterexamples.iter().filter_map(|objects| self.cut(&shared, objects)).collect();
        let mut upper: Vec<Vec<Test>> = Vec::new();
        for clause in start.map(|test| vec![test]).chain(cuts) {
            if !upper.iter().any(|other| self.clause_implies(other, &clause)) {
                upper.retain(|other| !self.clause_implies(&clause, other));
                upper.push(clause);
            }
        }
        upper.sort_by_cached_key(|clause| {
            (clause.len(), self.vars.iter().position(|&var| var == clause[0].var), clause.clone())
        });
        let lower = self.with_concepts(&shared, |concepts| self.case_evaluator.ontology.most_specific(concepts));
        Some(Bounds { lower, upper })
    }

    /// Every test that all the examples pass: the lower bound, with each concept's ancestors too.
    pub fn shared_tests(&self, examples: &[&Objects]) -> Vec<Test> {
        let mut tests = Vec::new();
        for &var in &self.vars {
            let seen: Vec<&RecordedValue> = examples.iter().filter_map(|objects| objects.get(&var)).collect();
            tests.extend(self.shared_checks(var, &seen).into_iter().map(|check| Test { var, check }));
        }
        tests
    }

    fn shared_checks(&self, var: Var, seen: &[&RecordedValue]) -> Vec<Check> {
        let values = || seen.iter().map(|seen| seen.value);
        let (Some(least), Some(most)) = (values().min(), values().max()) else { return Vec::new() };
        if least.is_ordered() && least.kind() == most.kind() {
            return vec![Check::Compares(Comparator::AtLeast, least), Check::Compares(Comparator::AtMost, most)];
        }
        // A plain value has no concept to generalise to. List the values seen, as having no test would admit any value.
        if !self.task_vars.contains(&var) && seen.iter().any(|seen| seen.concepts.is_empty()) {
            return vec![Check::OneOf(Vec::from_iter(BTreeSet::from_iter(values())))];
        }
        let mut shared: Vec<Value> = self.case_evaluator.concepts(seen[0]).iter().copied().collect();
        let mut done = FxHashSet::default();
        for other in seen.iter().filter(|other| done.insert(&other.concepts)) {
            let concepts = self.case_evaluator.concepts(other);
            shared.retain(|concept| concepts.contains(concept));
        }
        shared.sort();
        shared.into_iter().map(Check::Is).collect()
    }

    fn domains_and_ranges(&self) -> Vec<Test> {
        let mut tests = Vec::new();
        for literal in self.relations {
            let Literal::Atom(atom) = literal else { continue };
            let [subject, value] = atom.terms[..] else { continue };
            let ranges = self.case_evaluator.ontology.range(atom.name).into_iter().filter_map(|range| match range {
                Range::Concept(concept) => Some((value, concept)),
                Range::Kind(_) => None,
            });
            let domains = self.case_evaluator.ontology.domain(atom.name).into_iter().map(|concept| (subject, concept));
            tests.extend(
                domains
                    .chain(ranges)
                    .filter_map(|(term, concept)| Some(Test { var: term.var()?, check: Check::Is(concept) })),
            );
        }
        tests
    }

    /// The upper bound's clause (a disjunction) that excludes a counterexample: the shared tests that it fails, with a
    /// number or date cut at the counterexample's own value. `None` if it fails no test, or fails a `OneOf`, which the
    /// upper bound has anyway.
    fn cut(&self, shared: &[Test], objects: &Objects) -> Option<Vec<Test>> {
        let mut clause = Vec::new();
        for test in shared.iter().filter(|test| self.case_evaluator.fails(test, objects)) {
            let value = objects[&test.var].value;
            let check = match test.check {
                Check::OneOf(_) => return None,
                Check::Compares(Comparator::AtLeast, least) if least.kind() == value.kind() => {
                    Check::Compares(Comparator::Greater, value)
                }
                Check::Compares(Comparator::AtMost, most) if most.kind() == value.kind() => {
                    Check::Compares(Comparator::Less, value)
                }
                _ => test.check.clone(),
            };
            clause.push(Test { var: test.var, check });
        }
        (!clause.is_empty())
            .then(|| self.with_concepts(&clause, |concepts| self.case_evaluator.ontology.most_general(concepts)))
    }

    /// The tests, with each variable's concepts reduced to those that `choose` returns.
    fn with_concepts(&self, tests: &[Test], choose: impl Fn(Vec<Value>) -> Vec<Value>) -> Vec<Test> {
        let concept = |test: &Test| match test.check {
            Check::Is(concept) => Some(concept),
            _ => None,
        };
        let mut kept = Vec::new();
        for group in tests.chunk_by(|a, b| a.var == b.var) {
            let chosen = choose(group.iter().filter_map(concept).collect());
            kept.extend(group.iter().filter(|test| concept(test).is_none_or(|name| chosen.contains(&name))).cloned());
        }
        kept
    }

    fn clause_implies(&self, clause: &[Test], other: &[Test]) -> bool {
        clause
            .iter()
            .all(|test| other.iter().any(|weaker| test.var == weaker.var && self.implies(&test.check, &weaker.check)))
    }

    fn implies(&self, check: &Check, weaker: &Check) -> bool {
        match (check, weaker) {
            (&Check::Is(concept), Check::Is(above)) => {
                self.case_evaluator.concepts(&RecordedValue { value: concept, concepts: vec![concept] }).contains(above)
            }
            (Check::Compares(Comparator::Greater, a), Check::Compares(Comparator::Greater, b)) => a >= b,
            (Check::Compares(Comparator::Less, a), Check::Compares(Comparator::Less, b)) => a <= b,
            _ => check == weaker,
        }
    }
}
