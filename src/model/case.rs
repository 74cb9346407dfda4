//! What the expert judged, the facts it was judged on, and the audit trail.

use std::collections::BTreeMap;

use super::{Atom, Binding, Fact, Rule, Scenario, Step, Value, Var};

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
    /// An accepted case is an example of the rules here; a rejected one counts against them.
    pub observations: Vec<Observation>,
    /// What it was judged on, besides its observations. For a verdict on an outcome, that is all that the
    /// outcome's rules read of the object. They outlast those rules.
    pub grounds: Vec<Ground>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    /// Someone accepted or rejected the step.
    Judged,
    /// A known outcome shows that a learned rule is right or wrong about the object. It is evidence, and binds nothing.
    PastDecision,
}

/// All the facts that matched a pattern when a case was judged, such as `income(ann, _)`. There may have been none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ground {
    pub pattern: Atom,
    pub facts: Vec<Fact>,
}

impl Ground {
    /// That the fact held.
    pub fn of(fact: Fact) -> Ground {
        Ground { pattern: Atom::from(&fact), facts: vec![fact] }
    }
}

impl Case {
    pub fn under(&self, rule: Value) -> Option<&Observation> {
        self.observations.iter().find(|observation| observation.rule == rule)
    }
}

/// How a case looked to one rule when it was judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub rule: Value,
    /// Every way in which a rejected case has the rule's relations, or the one chosen for an
    /// accepted case. Empty if it lacks them.
    pub bindings: Vec<RecordedBinding>,
}

/// One binding of a rule's variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedBinding {
    pub objects: Objects,
    /// The ways in which it has the relations of an except-when condition.
    pub excepts: Vec<ExceptBinding>,
    /// Missing values of relations that the rule reads. `objects` lacks their variables.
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
    /// Which of the rule's except-when conditions.
    pub condition: u32,
    /// That condition's own variables.
    pub objects: Objects,
    /// The expert gave this as the reason to reject, so it shapes the condition's lower bound.
    pub explains: bool,
}

pub type Objects = BTreeMap<Var, RecordedValue>;

/// A value, and the concepts that it had. Their ancestors come from the present hierarchy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedValue {
    pub value: Value,
    pub concepts: Vec<Value>,
}

/// A missing value of an open feature; or, where a column of concepts is blank, one of its concepts.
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
    /// Its place in the audit, from 1. Stamps cannot order the adoptions of one second.
    pub number: u32,
    pub feature: Value,
    pub stamp: Stamp,
    /// The facts that were elicited.
    pub facts: Vec<Fact>,
    /// The exceptions that it eliminated.
    pub eliminated: Vec<(Scenario, Step)>,
    pub before: Rule,
    pub after: Rule,
}

/// A candidate that is not to be offered again for a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dismissal {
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
    /// Two existing ones together, in order.
    Pair {
        rule: Value,
        names: [Value; 2],
    },
}

impl Dismissal {
    pub fn rule(&self) -> Value {
        match *self {
            Dismissal::Existing { rule, .. }
            | Dismissal::NewFeature { rule, .. }
            | Dismissal::NewConcept { rule, .. }
            | Dismissal::Pair { rule, .. } => rule,
        }
    }
}
