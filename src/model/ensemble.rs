//! What `learn` keeps for one outcome: rival rule lists, and how they vote.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{Atom, Fact, Literal, Rule, Step, StepPattern, Teachings, Term, Value, Var};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ensemble {
    /// The feature that it decides.
    pub outcome: Value,
    /// The most specific concepts that all the examples had.
    pub scope: Vec<Value>,
    pub ignoring: Vec<Value>,
    /// Identifiers, and what gives the outcome away.
    pub left_out: Vec<Value>,
    /// The features that `decide … into` has filled. They are never evidence.
    pub stored_in: Vec<Value>,
    /// One for each rule of the leading list; then those of earlier lists that the expert refined.
    pub rules: Vec<InducedRule>,
    pub vote: Vote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InducedRule {
    pub name: Value,
    /// How many of its relations `learn` found. The rest, and its except-whens, are the expert's.
    pub found: u32,
}

/// In each list, the first rule whose tests certainly hold gives its weight to its value. The
/// heaviest value wins, and its *margin* is its lead over the next.
///
/// A list *hangs* if an earlier rule, with another value, might hold for all that is known. The
/// *firm margin* is the margin less twice the weight of the lists that hang. The confidence is the
/// first of these that applies:
///
/// | Confidence | When |
/// |---|---|
/// | sure | the firm margin is at least `sure`, the leading list does not hang, and no `strange` test certainly holds |
/// | unknown | the firm margin is negative, or the leading list hangs |
/// | guess | the margin is 0, or the leading list is a single rule |
/// | plausible | otherwise |
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    /// The commonest first, which is also how ties go.
    pub values: Vec<Value>,
    /// Conditions on [`Ensemble::subject`].
    pub tests: Vec<Vec<Literal>>,
    /// The leading list first, then by weight.
    pub lists: Vec<RuleList>,
    /// The tests that hold for a value which no example had.
    pub strange: Vec<u32>,
    pub sure: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleList {
    /// No less than that of any of its rules.
    pub weight: u32,
    /// The last has no tests.
    pub rules: Vec<Voter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Voter {
    /// Positions in [`Vote::tests`].
    pub tests: Vec<u32>,
    /// A position in [`Vote::values`].
    pub value: u32,
    /// The list's weight, times how reliable the rule was.
    pub weight: u32,
}

impl InducedRule {
    /// `None` once it is forgotten.
    pub fn among(self, teachings: &Teachings) -> Option<&Arc<Rule>> {
        teachings.rule(self.name)
    }
}

impl Vote {
    /// What the lists weigh together, but for rounding.
    pub const FULL_WEIGHT: u32 = 10_000;

    /// The leading list, with only the tests that it uses.
    pub fn leading_only(&self) -> Vote {
        let (mut list, mut tests) = (self.lists[0].clone(), Vec::new());
        for test in list.rules.iter_mut().flat_map(|rule| &mut rule.tests) {
            tests.push(self.tests[*test as usize].clone());
            *test = tests.len() as u32 - 1;
        }
        Vote { values: self.values.clone(), tests, lists: vec![list], strange: Vec::new(), sure: self.sure }
    }

    /// The winner, and its margin.
    pub fn winner(weights: &[u32]) -> (usize, u32) {
        let winner = (0..weights.len()).rev().max_by_key(|&value| weights[value]).unwrap_or(0);
        let next = (0..weights.len()).filter(|&value| value != winner).map(|value| weights[value]).max();
        (winner, weights[winner] - next.unwrap_or(0))
    }
}

impl Ensemble {
    /// Stands in where nothing is learned: its one rule has no weight, and gives [`Value::UNKNOWN`].
    pub fn unlearned(outcome: Value) -> Ensemble {
        let list =
            RuleList { weight: Vote::FULL_WEIGHT, rules: vec![Voter { tests: Vec::new(), value: 0, weight: 0 }] };
        Ensemble {
            outcome,
            scope: Vec::new(),
            ignoring: Vec::new(),
            left_out: Vec::new(),
            stored_in: Vec::new(),
            rules: Vec::new(),
            vote: Vote {
                values: vec![Value::UNKNOWN],
                tests: Vec::new(),
                lists: vec![list],
                strange: Vec::new(),
                sure: Vote::FULL_WEIGHT,
            },
        }
    }

    pub fn is_learned(&self) -> bool {
        !self.rules.is_empty()
    }

    /// The object that is being decided.
    pub fn subject() -> Var {
        static SUBJECT: LazyLock<Var> = LazyLock::new(|| Var::named("x"));
        *SUBJECT
    }

    /// `outcome(?x) => outcome_is(?x, value)`
    pub fn pattern(outcome: Value, value: Term) -> StepPattern {
        let subject = Term::Var(Ensemble::subject());
        StepPattern {
            task: Atom::new(Value::name(&outcome.to_string()), [subject]),
            then: vec![Atom::new(Value::name(&format!("{outcome}_is")), [subject, value])],
        }
    }

    /// `outcome(object) => outcome_is(object, value)`
    pub fn step(outcome: Value, object: Value, value: Value) -> Step {
        let pattern = Ensemble::pattern(outcome, Term::Value(value));
        Step {
            task: Fact::new(pattern.task.name, [object]),
            then: vec![Fact::new(pattern.then[0].name, [object, value])],
        }
    }

    /// `R3` in the leading list; `rival 4.2` for the second rule of the fourth rival.
    pub fn voter_name(&self, list: usize, rule: usize) -> String {
        match self.rules.get(rule) {
            Some(induced) if list == 0 => induced.name.to_string(),
            _ => format!("rival {list}.{}", rule + 1),
        }
    }

    /// The rules of the leading list.
    pub fn leading(&self) -> &[InducedRule] {
        &self.rules[..self.vote.lists[0].rules.len()]
    }
}
