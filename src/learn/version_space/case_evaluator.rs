//! Where a case lies with respect to a rule's bounds, going by the facts that it was judged on.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    Case, Check, Condition, ExceptBinding, Need, Objects, Ontology, Predicate, RecordedBinding, RecordedValue, Rule,
    Test, Value, Verdict,
};
use crate::reduce::Knowledge;

/// A case on which its rule disagrees with the expert's verdict.
#[derive(Clone, Debug)]
pub struct Exception {
    pub rule: Arc<Rule>,
    pub case: Arc<Case>,
    pub sign: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Rejected, yet inside the lower bound.
    Negative,
    /// Accepted, yet it lacks a relation or an except-when condition blocks it.
    Positive,
}

/// The exceptions of one rule, in the order of their steps.
pub fn exceptions(knowledge: &Knowledge, rule: &Arc<Rule>) -> Vec<Exception> {
    let case_evaluator = CaseEvaluator::new(knowledge.ontology());
    let cases = knowledge.teachings.cases.of_rule(rule.name);
    cases
        .filter_map(|case| {
            Some(Exception { sign: case_evaluator.sign(rule, case)?, rule: rule.clone(), case: case.clone() })
        })
        .collect()
}

/// Applies tests to recorded objects. The engine cannot, as it knows only the present facts.
pub struct CaseEvaluator<'a> {
    pub ontology: &'a Ontology,
    closures: RefCell<FxHashMap<Vec<Value>, Rc<FxHashSet<Value>>>>,
}

impl<'a> CaseEvaluator<'a> {
    pub fn new(ontology: &'a Ontology) -> CaseEvaluator<'a> {
        CaseEvaluator { ontology, closures: RefCell::default() }
    }

    /// All the concepts of a recorded object, by the present hierarchy.
    pub fn concepts(&self, seen: &RecordedValue) -> Rc<FxHashSet<Value>> {
        if let Some(closure) = self.closures.borrow().get(&seen.concepts) {
            return closure.clone();
        }
        let mut closure = self.ontology.with_ancestors(seen.concepts.iter().copied());
        closure.retain(|&concept| concept != Value::OBJECT && self.ontology.knows(Predicate::concept(concept)));
        self.closures.borrow_mut().entry(seen.concepts.clone()).or_insert(Rc::new(closure)).clone()
    }

    /// A missing value fails no test.
    pub fn fails(&self, test: &Test, objects: &Objects) -> bool {
        objects.get(&test.var).is_some_and(|seen| match &test.check {
            Check::Is(concept) => !self.concepts(seen).contains(concept),
            Check::Compares(comparator, value) => !comparator.holds(seen.value, *value),
            Check::OneOf(values) => values.binary_search(&seen.value).is_err(),
        })
    }

    pub fn is_inside_lower(&self, condition: &Condition, objects: &Objects) -> bool {
        condition.bounds.as_ref().is_some_and(|bounds| !bounds.lower.iter().any(|test| self.fails(test, objects)))
    }

    pub fn blocks(&self, rule: &Rule, except: &ExceptBinding) -> bool {
        let condition = rule.except_when.get(except.condition as usize);
        condition.is_some_and(|condition| self.is_inside_lower(condition, &except.objects))
    }

    pub fn is_blocked(&self, rule: &Rule, recorded: &RecordedBinding) -> bool {
        recorded.excepts.iter().any(|except| self.blocks(rule, except))
    }

    /// Whether the rule's lower bound covers the recorded binding, as far as its values are known.
    pub fn covers(&self, rule: &Rule, recorded: &RecordedBinding) -> bool {
        self.is_inside_lower(&rule.main, &recorded.objects) && !self.is_blocked(rule, recorded)
    }

    /// The missing values that could change how the rule answers the case.
    pub fn awaited<'c>(&self, rule: &Rule, case: &'c Case) -> Vec<&'c Need> {
        let bindings = case.under(rule.name).into_iter().flat_map(|observation| &observation.bindings);
        bindings.filter(|recorded| self.covers(rule, recorded)).flat_map(|recorded| &recorded.waiting).collect()
    }

    /// What kind of exception of `rule` the case is, if any.
    pub fn sign(&self, rule: &Rule, case: &Case) -> Option<Sign> {
        let covered = case.under(rule.name)?.bindings.iter().any(|recorded| self.covers(rule, recorded));
        match case.verdict {
            Verdict::Accepted => (!covered).then_some(Sign::Positive),
            Verdict::Rejected => covered.then_some(Sign::Negative),
        }
    }
}
