//! The stored definition of an outcome: the feature whose values are decisions.

use std::sync::LazyLock;

use super::{Atom, Fact, Literal, Scenario, Scope, Step, StepPattern, Term, Value, Var};

/// An outcome's names and learned rule lists. Its decisions also depend on its clauses, rules and verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutcomeDefinition {
    pub outcome: Outcome,
    /// The features that `decide … into` has written decisions to. Learning never uses them as evidence.
    pub stored_in: Vec<Value>,
    /// One list for each concept that the outcome was learned for, sorted by concept.
    pub lists: Vec<RuleList>,
}

/// The names in an outcome's steps, which have the form `task(ann) => solution(ann, granted)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outcome {
    pub feature: Value,
    pub task: Value,
    pub solution: Value,
}

/// A decision list: the rules that `learn` found for one concept, with the expert's later edits. The first rule that
/// matches decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleList {
    /// The list decides only instances of this concept. [`Value::OBJECT`] means every object.
    pub concept: Value,
    /// The scenario that holds the past decisions it was learned from.
    pub scenario: Scenario,
    pub rules: Vec<ListedRule>,
    /// The outcomes that the past decisions had, the commonest first.
    pub values: Vec<Value>,
    /// The values seen in training for each categorical feature that a rule tests, sorted by feature.
    pub categories: Vec<Categories>,
    /// The cross-validated accuracy, in thousandths. `None` with too few examples, or once the list has been changed.
    pub accuracy: Option<u16>,
    pub evidence: EvidenceLimits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedRule {
    /// The name of the [`Rule`](super::Rule) that holds the condition and the value.
    pub name: Value,
    /// The rule's lower bound: its decision is sure if one of these conditions on [`Outcome::subject`] also holds.
    pub sure_if: Vec<Vec<Literal>>,
    /// The condition as it was learned, if the expert has changed it since.
    pub as_learned: Option<Vec<Literal>>,
    /// If the rule was changed only by adopting features, those features. Such a change rests on a few answers, so it
    /// is replaced once `learn` can use these features itself.
    pub adopted: Vec<Value>,
}

/// The values of a categorical feature that occurred in past decisions. A learned rule treats any other value as
/// unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Categories {
    pub feature: Value,
    pub values: Vec<Value>,
}

/// Restricts the features that `learn` may use as evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EvidenceLimits {
    /// Empty if everything may be used.
    pub using: Vec<Value>,
    pub ignoring: Vec<Value>,
    /// Identifiers, and features that leak the outcome.
    pub left_out: Vec<Value>,
}

impl OutcomeDefinition {
    pub fn new(outcome: Outcome) -> OutcomeDefinition {
        OutcomeDefinition { outcome, stored_in: Vec::new(), lists: Vec::new() }
    }

    pub fn list_for(&self, concept: Value) -> Option<&RuleList> {
        self.lists.iter().find(|list| list.concept == concept)
    }

    pub fn list_with(&self, rule: Value) -> Option<&RuleList> {
        self.lists.iter().find(|list| list.position(rule).is_some())
    }

    /// Replaces the list for the same concept, or adds it. An empty list only removes the old one.
    pub fn with_list(mut self, list: RuleList) -> OutcomeDefinition {
        self.lists.retain(|other| other.concept != list.concept);
        self.lists.extend((!list.rules.is_empty()).then_some(list));
        self.lists.sort_by_key(|list| list.concept);
        self
    }
}

impl RuleList {
    pub fn position(&self, rule: Value) -> Option<usize> {
        self.rules.iter().position(|listed| listed.name == rule)
    }
}

impl Outcome {
    /// The outcome whose task is named `label` and whose solution is named `label_is`. `label` is a plain name or an
    /// IRI.
    pub fn labelled(feature: Value, label: Value) -> Outcome {
        let text = format!("{}_is", label.as_str().unwrap_or_default());
        let solution = if label.local_name().is_some() { Value::iri(&text) } else { Value::name(&text) };
        Outcome { feature, task: label, solution }
    }

    /// The variable `?x`, which stands for the object being decided.
    pub fn subject() -> Var {
        static SUBJECT: LazyLock<Var> = LazyLock::new(|| Scope::outside(|| Var::named("x")));
        *SUBJECT
    }

    /// `task(?x) => solution(?x, value)`
    pub fn pattern(self, value: Term) -> StepPattern {
        let subject = Term::Var(Outcome::subject());
        StepPattern { task: Atom::new(self.task, [subject]), then: vec![Atom::new(self.solution, [subject, value])] }
    }

    pub fn task_for(self, object: Value) -> Fact {
        Fact::new(self.task, [object])
    }

    pub fn step(self, object: Value, value: Value) -> Step {
        Step { task: self.task_for(object), then: vec![Fact::new(self.solution, [object, value])] }
    }

    /// The object and its value, if the step is one of this outcome's.
    pub fn decision_in(self, step: &Step) -> Option<(Value, Value)> {
        let ([object], [result]) = (&step.task.values[..], &step.then[..]) else { return None };
        let [same, value] = result.values[..] else { return None };
        (step.task.name == self.task && result.name == self.solution && same == *object).then_some((same, value))
    }

    /// The terms for the object and its value, if the pattern has the form of this outcome's steps.
    pub fn head_of(self, step: &StepPattern) -> Option<[Term; 2]> {
        let ([object], [result]) = (&step.task.terms[..], &step.then[..]) else { return None };
        let [same, value] = result.terms[..] else { return None };
        (step.task.name == self.task && result.name == self.solution && same == *object).then_some([same, value])
    }
}
