//! `discover`: every candidate for the exceptions of some rules, the most plausible first.

use std::sync::Arc;

use super::candidate::{Candidate, CandidateReason, RuleImpact, Subject};
use super::contrast::{MOST_CASES, Side};
use super::known_candidates::{WAITING, known_candidates};
use super::new_candidates::unnamed_candidates;
use super::ranking::rank;
use super::repair::refine;
use crate::learn::rule_lists::{Elicitation, Next, TellingObject, elicitations};
use crate::learn::version_space::{Draft, exception_keys};
use crate::model::{
    Binding, CandidateKind, Case, CaseKind, Offer, Outcome, Predicate, Result, Rule, Scenario, Stamp, Value, Verdict,
};
use crate::reduce::Reasoner;

/// How many objects are asked about before a list is learned again.
const ASKED_AT_A_TIME: usize = 10;
/// How many `known` candidates are tried out, and so can be offered.
const MOST_TRIED: usize = 40;

pub struct Discovered {
    /// Those that are not dismissed, the most plausible first.
    pub candidates: Vec<Candidate>,
    /// The adopted features about which more answers would not help.
    pub finished: Vec<Elicitation>,
}

pub fn discover(reasoner: &Reasoner, rules: &[Arc<Rule>], hint: &str) -> Result<Discovered> {
    let teachings = &reasoner.knowledge.teachings;
    let (mut telling, mut finished, mut under_way) = (Vec::new(), Vec::new(), Vec::new());
    for (outcome, list) in teachings.outcomes().flat_map(|one| one.lists.iter().map(|list| (one.outcome, list))) {
        let own = Vec::from_iter(rules.iter().filter(|rule| list.position(rule.name).is_some()));
        if own.is_empty() {
            continue;
        }
        for elicitation in elicitations(reasoner, outcome.feature, list)? {
            let name = elicitation.feature;
            under_way.push((list, name));
            let rule = own.iter().find(|rule| rule.reads(name)).unwrap_or(&own[0]).name;
            match &elicitation.next {
                Next::Ask(_) if teachings.is_dismissed(&Offer::Existing { rule, name }, &[]) => {}
                Next::Ask(objects) => telling.push(more_answers(&elicitation, objects, rule, outcome, list.scenario)),
                Next::Confirmed | Next::Useless => finished.push(elicitation),
            }
        }
    }
    let is_under_way = |rule: &Rule, name| {
        under_way.iter().any(|&(list, feature)| feature == name && list.position(rule.name).is_some())
    };
    let (mut candidates, contrasts) = known_candidates(reasoner, rules, hint, is_under_way)?;
    candidates.extend(unnamed_candidates(&reasoner.knowledge, &contrasts)?);
    rank(&mut candidates);
    let mut tried = 0;
    for candidate in candidates.iter_mut().filter(|candidate| candidate.kind == CandidateKind::Known) {
        tried += 1;
        if tried <= MOST_TRIED { try_out(reasoner, candidate)? } else { candidate.impacts.clear() }
    }
    candidates.retain(|candidate| !candidate.impacts.is_empty());
    // The expert has already named these features as the cause, so they come first.
    Ok(Discovered { candidates: [telling, candidates].concat(), finished })
}

/// Adopts a `known` candidate on trial, and has it promise only the exceptions that this eliminates.
fn try_out(reasoner: &Reasoner, candidate: &mut Candidate) -> Result<()> {
    let knowledge = &reasoner.knowledge;
    let predicate = |name| {
        [Predicate::concept(name)]
            .into_iter()
            .find(|&one| knowledge.ontology().knows(one))
            .unwrap_or(Predicate::feature(name))
    };
    let features = Vec::from_iter(candidate.features().map(predicate));
    for impact in &mut candidate.impacts {
        // With more cases, a trial is slow, and the sample of them is large enough to be trusted.
        if knowledge.teachings.cases.of_rule(impact.rule).nth(MOST_CASES).is_none() {
            let mut trial = Draft::new(knowledge, &reasoner.budget);
            let before = exception_keys(&trial, impact.rule);
            refine(&mut trial, impact.rule, &features, &impact.vars)?;
            impact.eliminates = before.difference(&exception_keys(&trial, impact.rule)).cloned().collect();
        }
    }
    candidate.impacts.retain(|impact| !impact.eliminates.is_empty());
    Ok(())
}

/// The candidate that asks for the next few values of an adopted feature.
fn more_answers(
    elicitation: &Elicitation,
    objects: &[TellingObject],
    rule: Value,
    outcome: Outcome,
    scenario: Scenario,
) -> Candidate {
    let subjects = objects.iter().take(ASKED_AT_A_TIME).map(|TellingObject { object, decision, outcome: past }| {
        let case = Case {
            scenario,
            step: outcome.step(decision.object, *past),
            verdict: Verdict::Accepted,
            kind: CaseKind::PastDecision,
            stamp: Stamp { seconds: 0, author: String::new() },
            observations: Vec::new(),
            grounds: Vec::new(),
        };
        let side = if decision.value.is_some_and(|value| value != *past) { Side::Exception } else { Side::Example };
        Subject { side, case: Arc::new(case), binding: Binding::new(), object: *object, other: None, ask: true }
    });
    let reason = CandidateReason::Telling { answered: elicitation.answered };
    let impact = RuleImpact { subjects: subjects.collect(), ..RuleImpact::new(rule, WAITING.ln(), reason) };
    Candidate { kind: CandidateKind::Values, feature: Some(elicitation.feature), partner: None, impacts: vec![impact] }
}
