//! The stored definition of an outcome: the feature whose values are decisions.

use std::sync::LazyLock;

use super::{Atom, Fact, Literal, Scenario, Step, StepPattern, Term, Value, Var};

/// With the outcome's clauses, rules and verdicts, this is all that its decisions depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutcomeDefinition {
    pub outcome: Outcome,
    /// The features that `decide … into` has filled. They are never evidence.
    pub stored_in: Vec<Value>,
    /// One for each concept that it was learned for, sorted by that.
    pub lists: Vec<RuleList>,
}

/// The names in an outcome's steps, which have the form `task(ann) => solution(ann, granted)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outcome {
    pub feature: Value,
    pub task: Value,
    pub solution: Value,
}

/// What `learn` found for one concept, as the expert has edited it since. The first rule that fits decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleList {
    /// It decides only the instances of this concept; [`Value::OBJECT`] for every object.
    pub concept: Value,
    /// Where its past decisions are.
    pub scenario: Scenario,
    pub rules: Vec<ListedRule>,
    /// The outcomes that the past decisions had, the commonest first.
    pub values: Vec<Value>,
    /// For each feature whose names a rule tests, sorted by it.
    pub categories: Vec<Categories>,
    /// Cross-validated, in thousandths. `None` with too few examples, or once the list has been changed.
    pub accuracy: Option<u16>,
    pub evidence: EvidenceLimits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedRule {
    /// That of the [`Rule`](super::Rule) with its condition and value.
    pub name: Value,
    /// Its lower bound: it is sure where one of these conditions on [`Outcome::subject`] holds too.
    pub sure_if: Vec<Vec<Literal>>,
    /// Its condition before the expert changed it.
    pub as_learned: Option<Vec<Literal>>,
    /// The features whose adoption changed it, if nothing else did. Such a change rests on a few answers, so it gives
    /// way once `learn` can use these features itself.
    pub adopted: Vec<Value>,
}

/// The names that past decisions had for a feature. To a learned rule, any other is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Categories {
    pub feature: Value,
    pub values: Vec<Value>,
}

/// What `learn` may read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EvidenceLimits {
    /// Empty if everything may be used.
    pub using: Vec<Value>,
    pub ignoring: Vec<Value>,
    /// Identifiers, and what gives the outcome away.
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

    /// With `list` in place of any for its concept. A list without rules is left out.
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
    /// With the task `label`, and the solution `label_is`. `label` is a plain name or an IRI.
    pub fn labelled(feature: Value, label: Value) -> Outcome {
        let text = format!("{}_is", label.as_str().unwrap_or_default());
        let solution = if label.local_name().is_some() { Value::iri(&text) } else { Value::name(&text) };
        Outcome { feature, task: label, solution }
    }

    /// The object that is being decided.
    pub fn subject() -> Var {
        static SUBJECT: LazyLock<Var> = LazyLock::new(|| Var::named("x"));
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

    /// The terms for the object and its value, if the pattern gives this outcome's steps.
    pub fn head_of(self, step: &StepPattern) -> Option<[Term; 2]> {
        let ([object], [result]) = (&step.task.terms[..], &step.then[..]) else { return None };
        let [same, value] = result.terms[..] else { return None };
        (step.task.name == self.task && result.name == self.solution && same == *object).then_some([same, value])
    }
}
