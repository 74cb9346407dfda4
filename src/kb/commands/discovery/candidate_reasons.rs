//! The evidence for a candidate, and doubts about a case, in words.

use crate::kb::results::{counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Candidate, CandidateKind, Reason, Side, Subject, Suspicion, ValuePattern};
use crate::model::{Case, Value, Verdict};

/// One line on why the candidate is offered, from the rule with the best evidence.
pub fn candidate_reason(snapshot: &Snapshot, candidate: &Candidate) -> String {
    let Some(impact) = candidate.impacts.iter().rev().max_by(|a, b| a.ln_odds.total_cmp(&b.ln_odds)) else {
        return String::new();
    };
    let (cause, required, support, contradicted, is_identifier, by_analogy, by_words) = match impact.reason {
        Reason::Waiting => return format!("{} reads it, and these cases were judged without it", impact.rule),
        Reason::Unnamed if candidate.kind == CandidateKind::Concept => {
            return "a new concept for one side".to_owned();
        }
        Reason::Unnamed if impact.vars.len() == 2 => {
            return format!("a new relation between {} and {}", impact.vars[0], impact.vars[1]);
        }
        Reason::Unnamed => return "a difference that you name".to_owned(),
        Reason::Together { causes, examples } => {
            let has = |(name, cause)| match (snapshot.spell(name), cause) {
                (name, ValuePattern::Any) => name,
                (name, _) => format!("{name} {}", trait_text(snapshot, cause)),
            };
            let both = listed(candidate.features().zip(causes).map(has), 2);
            let exceptions = counted(impact.eliminates.len(), "exception");
            return format!("{both} together: in {exceptions}, and in none of {examples} examples");
        }
        Reason::Evidence { cause, required, support, contradicted, is_identifier, by_analogy, by_words, .. } => {
            (cause, required, support, contradicted, is_identifier, by_analogy, by_words)
        }
    };
    let having = trait_text(snapshot, cause);
    // For an except-when condition, the examples are rejected cases.
    let is_reversed = |one: &Subject| one.side == Side::Example && one.case.verdict == Verdict::Rejected;
    let example = if impact.subjects.iter().any(is_reversed) { "rejected case" } else { "example" };
    let sides = [(support.0, example, required), (support.1, "exception", !required)];
    let verb = |count, has| [["lack", "lacks"], ["have", "has"]][usize::from(has)][usize::from(count == 1)];
    let known = sides.iter().filter(|(count, ..)| *count > 0).enumerate();
    let known = known.map(|(nth, &(count, side, has))| {
        format!("{} {} {}", counted(count, side), verb(count, has), if nth == 0 { &having } else { "that" })
    });
    let mut parts = vec![known.collect::<Vec<_>>().join(", ")];
    if cause == ValuePattern::Unseen || support == (0, 0) {
        let known = ["no value is known", "only an exception's value is known", "only an example's value is known"];
        parts[0] = format!("it applies, but {}", known[if support.0 > 0 { 2 } else { support.1.min(1) }]);
    }
    parts.extend((contradicted > 0).then(|| format!("but it would shut out {}", counted(contradicted, example))));
    let remarks = [
        (is_identifier, "but its values only name the objects"),
        (by_analogy, "it has served other rules"),
        (by_words, "it has your words"),
    ];
    parts.extend(remarks.iter().filter(|(holds, _)| *holds).map(|(_, remark)| (*remark).to_owned()));
    parts.join("; ")
}

fn trait_text(snapshot: &Snapshot, cause: ValuePattern) -> String {
    let typed = |value| snapshot.spell(value);
    match cause {
        ValuePattern::Has(value) => typed(value),
        ValuePattern::Equals(var) => format!("it to {var}"),
        ValuePattern::Within(concept) => format!("some {}", typed(concept)),
        ValuePattern::Between(Some(low), Some(high)) => format!("{low} to {high}"),
        ValuePattern::Between(Some(low), None) => format!("{low} or more"),
        ValuePattern::Between(None, high) => format!("{} or less", high.unwrap_or(Value::UNKNOWN)),
        ValuePattern::Any => "it".to_owned(),
        ValuePattern::Unseen => "some other value".to_owned(),
    }
}

pub fn describe_suspicion(snapshot: &Snapshot, rule: Value, suspicion: &Suspicion) -> String {
    let names = snapshot.names();
    let step = |case: &Case| names.printer().step(&case.step);
    match suspicion {
        Suspicion::Stale(case) => {
            format!("Check first: facts have changed since {} was judged; judging it again may settle it.", step(case))
        }
        Suspicion::Twins { exception, example } => format!(
            "Check first: {} was rejected and {} accepted, though all that is known of them is the same; a verdict may be wrong, or something is not recorded.",
            step(exception),
            step(example)
        ),
        Suspicion::Outlier { example, exceptions } => format!(
            "Check first: only the accepted step {} stretches {rule} over {}; its facts or its verdict may be wrong.",
            step(example),
            counted(*exceptions, "exception")
        ),
        Suspicion::SecondValue { exception, fact } => format!(
            "Check first: {} rests on {}, a second value where others have one; that fact may be wrong.",
            step(exception),
            names.printer().fact(fact)
        ),
    }
}
