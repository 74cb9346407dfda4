//! Exceptions of learned rules that look like slips: a few wrong past decisions, with no common cause.

use std::sync::Arc;

use super::candidate::{Candidate, CandidateReason, RuleImpact};
use super::known_candidates::is_convincing;
use crate::learn::version_space::exceptions;
use crate::model::{CaseKind, Rule, Value};
use crate::reduce::Knowledge;

/// A rule that is wrong on a larger share of its past decisions than this probably lacks a test.
const MOST_SLIPS: f64 = 0.05;

pub struct Slips {
    pub rules: Vec<Value>,
    /// How many past decisions those rules apply to.
    pub decisions: usize,
    /// The objects whose decisions go against the rules. Those under the most reliable rule come first.
    pub objects: Vec<Value>,
}

/// The exceptions that are rare under their rule, and for whose cause `candidates` have no evidence.
pub fn slips(knowledge: &Knowledge, rules: &[Arc<Rule>], candidates: &[Candidate]) -> Option<Slips> {
    let explains =
        |impact: &&RuleImpact| !matches!(impact.reason, CandidateReason::Unnamed | CandidateReason::Telling { .. });
    let existing = || candidates.iter().flat_map(|one| &one.impacts).filter(explains);
    let mut found = Vec::new();
    for rule in rules.iter().filter(|rule| !existing().any(|impact| impact.rule == rule.name && is_convincing(impact)))
    {
        let decisions = knowledge.teachings.cases.of_rule(rule.name).count();
        let exceptions = exceptions(knowledge, rule);
        let share = exceptions.len() as f64 / decisions as f64;
        // The expert's own verdict is no slip.
        let past = exceptions.iter().filter(|exception| exception.case.kind == CaseKind::PastDecision);
        let objects = Vec::from_iter(past.map(|exception| exception.case.step.task.values[0]));
        if share <= MOST_SLIPS && !objects.is_empty() {
            found.push((share, rule.name, decisions, objects));
        }
    }
    let (rules, decisions) = (Vec::from_iter(found.iter().map(|one| one.1)), found.iter().map(|one| one.2).sum());
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    (!rules.is_empty()).then(|| Slips { rules, decisions, objects: found.into_iter().flat_map(|one| one.3).collect() })
}
