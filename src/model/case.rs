//! What the expert judged, the facts it was judged on, and the audit trail.

use std::collections::BTreeMap;

use super::{Atom, Binding, Fact, Rule, Scenario, Step, Term, Value, Var};

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    /// Since the Unix epoch.
    pub seconds: i64,
    pub author: String,
}

impl Stamp {
    /// The time in UTC, as RFC 3339 writes it.
    pub fn time(&self) -> String {
        jiff::Timestamp::from_second(self.seconds).unwrap_or_default().to_string()
    }
}

/// What the expert said of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The step is right.
    Accepted,
    /// The step is wrong.
    Rejected,
}

/// A judged step. There is at most one for each scenario and step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub scenario: Scenario,
    pub step: Step,
    pub verdict: Verdict,
    pub kind: CaseKind,
    pub stamp: Stamp,
    /// What each rule saw of the step. An accepted case is a positive example for these rules, and a rejected one a
    /// negative example.
    pub observations: Vec<Observation>,
    /// Further facts that the verdict rests on. For a verdict on an outcome, these are all the facts about the object
    /// that the outcome's rules read. They are kept even if those rules go.
    pub grounds: Vec<Ground>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    /// Someone accepted or rejected the step.
    Judged,
    /// A recorded outcome shows that a learned rule is right or wrong about the object. It is evidence for learning,
    /// but unlike a verdict it never overrides a rule.
    PastDecision,
}

/// All the facts that matched a pattern when a case was judged, such as `income(ann, _)`. There may have been none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ground {
    pub pattern: Atom,
    pub facts: Vec<Fact>,
}

impl Ground {
    /// The ground that consists of this one fact.
    pub fn of(fact: Fact) -> Ground {
        Ground { pattern: Atom::from(&fact), facts: vec![fact] }
    }
}

impl Case {
    /// Whether one of the values occurs anywhere in the case.
    pub fn has_any(&self, values: &[Value]) -> bool {
        let Case { scenario, step, observations, grounds, verdict: _, kind: _, stamp: _ } = self;
        let is_one = |value: &Value| values.contains(value);
        let in_fact = |fact: &Fact| is_one(&fact.name) || fact.values.iter().any(is_one);
        let in_objects =
            |objects: &Objects| objects.values().any(|it| is_one(&it.value) || it.concepts.iter().any(is_one));
        let in_binding = |RecordedBinding { objects, excepts, waiting }: &RecordedBinding| {
            in_objects(objects)
                || excepts.iter().any(|except| in_objects(&except.objects))
                || waiting.iter().any(|need| is_one(&need.feature) || is_one(&need.subject))
        };
        let in_ground = |Ground { pattern, facts }: &Ground| {
            let is_given = |term: &Term| matches!(term, Term::Value(value) if is_one(value));
            is_one(&pattern.name) || pattern.terms.iter().any(is_given) || facts.iter().any(in_fact)
        };
        is_one(&scenario.0)
            || step.parts().any(in_fact)
            || observations.iter().any(|it| is_one(&it.rule) || it.bindings.iter().any(in_binding))
            || grounds.iter().any(in_ground)
    }

    pub fn under(&self, rule: Value) -> Option<&Observation> {
        self.observations.iter().find(|observation| observation.rule == rule)
    }
}

/// How a case looked to one rule when it was judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub rule: Value,
    /// For a rejected case, every binding that satisfies the rule's relations; for an accepted case, the one that was
    /// chosen. Empty if no binding satisfies them.
    pub bindings: Vec<RecordedBinding>,
}

/// One binding of a rule's variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedBinding {
    pub objects: Objects,
    /// The extensions of this binding that satisfy the relations of an except-when condition.
    pub excepts: Vec<ExceptBinding>,
    /// The values that the rule reads but that were missing. Their variables have no entry in `objects`.
    pub waiting: Vec<Need>,
}

impl RecordedBinding {
    pub fn binding(&self) -> Binding {
        self.objects.iter().map(|(&var, seen)| (var, seen.value)).collect()
    }

    pub fn wait_for(&mut self, needs: impl IntoIterator<Item = Need>) {
        self.waiting.extend(needs);
        self.waiting.sort();
        self.waiting.dedup();
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExceptBinding {
    /// An index into the rule's except-when conditions.
    pub condition: u32,
    /// The values of the variables that this condition introduces.
    pub objects: Objects,
    /// Whether the expert gave this binding as the reason to reject. If so, it shapes the condition's lower bound.
    pub explains: bool,
}

pub type Objects = BTreeMap<Var, RecordedValue>;

/// A value, and its concepts when the case was judged. Their ancestors are looked up in the present hierarchy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedValue {
    pub value: Value,
    pub concepts: Vec<Value>,
}

/// A missing value: `subject` has no value for the open `feature`. For a blank cell in a column of concepts, `feature`
/// is one of the concepts that the cell might have named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Need {
    /// The feature whose value is missing.
    pub feature: Value,
    /// The object that lacks it.
    pub subject: Value,
}

/// What adopting a feature did to one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    /// The record's position in the audit trail, from 1. Timestamps cannot order two adoptions within one second.
    pub number: u32,
    pub feature: Value,
    pub stamp: Stamp,
    /// The facts that were elicited.
    pub facts: Vec<Fact>,
    /// The exceptions that adopting the feature eliminated.
    pub eliminated: Vec<(Scenario, Step)>,
    /// The rule's exceptions that it did not eliminate, but that further values of the feature might.
    pub left: Vec<(Scenario, Step)>,
    /// For a learned rule, the accuracy that its list had before, in thousandths.
    pub accuracy: Option<u16>,
    pub before: Rule,
    pub after: Rule,
}

/// The expert's word that a candidate does not explain these exceptions. It says nothing of later ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dismissal {
    pub offer: Offer,
    pub exceptions: Vec<(Scenario, Step)>,
}

/// A candidate, as it is offered for one rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Offer {
    /// An existing feature or concept.
    Existing {
        rule: Value,
        name: Value,
    },
    NewFeature {
        rule: Value,
        vars: Vec<Var>,
    },
    NewConcept {
        rule: Value,
        var: Var,
    },
    /// Two existing features or concepts, offered together. The names are in order.
    Pair {
        rule: Value,
        names: [Value; 2],
    },
}

impl Offer {
    pub fn rule(&self) -> Value {
        match *self {
            Offer::Existing { rule, .. }
            | Offer::NewFeature { rule, .. }
            | Offer::NewConcept { rule, .. }
            | Offer::Pair { rule, .. } => rule,
        }
    }
}

/// What `discover` offers as the reason for exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CandidateKind {
    /// An existing feature whose known facts already separate examples from exceptions.
    Known,
    /// An existing feature that could separate them, once the expert gives its missing values.
    Values,
    /// A new feature.
    Feature,
    /// A new concept.
    Concept,
}

impl CandidateKind {
    /// Each kind with its keyword, as typed after `discover kind` and as shown in results.
    pub const KEYWORDS: &[(&str, CandidateKind)] = &[
        ("known", CandidateKind::Known),
        ("values", CandidateKind::Values),
        ("feature", CandidateKind::Feature),
        ("concept", CandidateKind::Concept),
    ];
}
