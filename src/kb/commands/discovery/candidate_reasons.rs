//! The evidence for a candidate, and doubts about a case, in words.

use crate::learn::{Candidate, CandidateReason, Side, Subject, Suspicion, ValuePattern};
use crate::model::{CandidateKind, Field, Message, Value, Verdict, message};

/// One line on why the candidate is offered, from the rule with the best evidence.
pub fn candidate_reason(candidate: &Candidate) -> Option<Message> {
    let impact = candidate.impacts.iter().rev().max_by(|a, b| a.ln_odds.total_cmp(&b.ln_odds))?;
    let reason = match impact.reason {
        CandidateReason::Telling { answered } => message!(offered_as_telling, answered),
        CandidateReason::Clustered(clustering) => message!(
            offered_as_clustered,
            variable = impact.vars[0],
            objects = clustering.objects,
            exceptions = clustering.exceptions
        ),
        CandidateReason::Waiting => message!(offered_as_awaited, rule = impact.rule),
        CandidateReason::Unnamed if candidate.kind == CandidateKind::Concept => message!(offered_as_new_concept),
        CandidateReason::Unnamed if impact.vars.len() == 2 => {
            message!(offered_as_new_relation, one = impact.vars[0], other = impact.vars[1])
        }
        CandidateReason::Unnamed => message!(offered_as_new_feature),
        CandidateReason::Together { causes, examples } => {
            let has = |(feature, cause)| {
                message!(
                    feature_with_pattern,
                    feature,
                    pattern = (cause != ValuePattern::Any).then(|| pattern_text(cause))
                )
            };
            let features = Field::list(candidate.features().zip(causes).map(has));
            message!(offered_together, features, exceptions = impact.eliminates.len(), examples)
        }
        CandidateReason::Evidence {
            cause,
            required,
            support,
            contradicted,
            is_identifier,
            by_analogy,
            by_words,
            ..
        } => {
            // For an except-when condition, the examples are rejected cases.
            let is_reversed = |one: &Subject| one.side == Side::Example && one.case.verdict == Verdict::Rejected;
            let example = if impact.subjects.iter().any(is_reversed) { "rejected_case" } else { "example" };
            let sides = [(support.0, example, required), (support.1, "exception", !required)];
            let known =
                sides.into_iter().filter(|(count, ..)| *count > 0).enumerate().map(|(nth, (count, side, has))| {
                    message!(
                        side_has_pattern,
                        cases = counted_cases(count, side),
                        count,
                        has,
                        pattern = (nth == 0).then(|| pattern_text(cause))
                    )
                });
            let evidence = match support {
                (0, 0) => message!(no_value_known),
                (examples, _) if cause == ValuePattern::Unseen => {
                    message!(one_side_known, side = if examples > 0 { Side::Example } else { Side::Exception })
                }
                _ => message!(joined_items, items = Field::list(known)),
            };
            message!(
                offered_on_evidence,
                evidence,
                shut_out = (contradicted > 0).then(|| counted_cases(contradicted, example)),
                is_identifier,
                by_analogy,
                by_words
            )
        }
    };
    Some(match impact.through.is_empty() {
        true => reason,
        false => message!(
            offered_through_links,
            variable = impact.vars[0],
            links = Field::Conditions(impact.through.clone()),
            reason
        ),
    })
}

fn counted_cases(count: usize, side: &'static str) -> Message {
    message!(cases_of_side, count, side = Field::Keyword(side))
}

fn pattern_text(cause: ValuePattern) -> Field {
    Field::from(match cause {
        ValuePattern::Has(value) => return value.into(),
        ValuePattern::Equals(variable) => message!(pattern_equals, variable),
        ValuePattern::Within(concept) => message!(pattern_within, concept),
        ValuePattern::Between(low, high) => message!(pattern_between, low, high),
        ValuePattern::Any => message!(pattern_any),
        ValuePattern::Unseen => message!(pattern_unseen),
    })
}

pub fn describe_suspicion(rule: Value, suspicion: &Suspicion) -> Message {
    match suspicion {
        Suspicion::Stale(case) => message!(suspect_stale, step = &case.step),
        Suspicion::Twins { exception, example } => {
            message!(suspect_twins, rejected = &exception.step, accepted = &example.step)
        }
        Suspicion::Outlier { example, exceptions } => {
            message!(suspect_outlier, step = &example.step, rule, exceptions = *exceptions)
        }
        Suspicion::SecondValue { exception, fact } => message!(suspect_second_value, step = &exception.step, fact),
    }
}
