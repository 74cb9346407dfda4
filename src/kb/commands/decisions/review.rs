//! `review`: an outcome's gaps, overlaps and dead rules.

use crate::kb::results::{FindingRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::model::{Field, Predicate, Result, Source, Value, message};
use crate::reduce::{Example, Finding, Form, Review, RowSource};

pub fn review(snapshot: &Snapshot, outcome: Value, concept: Option<Value>) -> Result<Response> {
    check_decided(snapshot, outcome)?;
    concept.map_or(Ok(()), |concept| check_known(snapshot, Predicate::concept(concept)))?;
    let concepts = concept.map_or_else(|| decided_concepts(snapshot, outcome), |concept| vec![concept]);
    let Review { findings, rules, unjudged, not_single, is_cut_short } =
        snapshot.reasoner().review(snapshot.scenario(), outcome, &concepts)?;
    // A typed clause has no place to be named by.
    let named = |source: RowSource| match source {
        RowSource::Clause(origin) if origin.source == Source::TYPED => {
            let clause = snapshot.ontology().clauses_for(outcome).into_iter().find(|found| found.0 == origin);
            clause.map(|(_, clause)| message!(as_typed, text = Field::Clause(clause.clone().into()))).into()
        }
        _ => Field::from(source),
    };
    let row = |finding| match finding {
        Finding::Gap(example) => {
            FindingRow { kind: "gap", rules: Vec::new(), example: record(example), text: message!(finding_gap) }
        }
        Finding::Overlap([(first, value), (second, other)], example) => FindingRow {
            kind: "overlap",
            rules: vec![named(first), named(second)],
            example: record(example),
            text: message!(finding_overlap, value, other),
        },
        Finding::Dead(rule, None) => FindingRow {
            kind: "dead",
            rules: vec![named(rule)],
            example: record(Vec::new()),
            text: message!(finding_never_applies),
        },
        Finding::Dead(rule, Some((earlier, example))) => FindingRow {
            kind: "dead",
            rules: vec![named(rule)],
            example: record(example),
            text: message!(finding_overshadowed, earlier = earlier.map(named)),
        },
    };
    let rows = Vec::from_iter(findings.into_iter().map(row));
    let [gaps, overlaps, dead] =
        ["gap", "overlap", "dead"].map(|kind| rows.iter().filter(|row| row.kind == kind).count());
    let unjudged = unjudged
        .iter()
        .map(|(rule, conditions)| message!(condition_unjudged, conditions = &conditions[..], rule = *rule));
    let unjudged = Field::list(unjudged);
    Ok(Response { summary: vec![("unjudged", unjudged.clone())], ..Response::of(Output::Findings(rows)) }
        .noting(message!(rules_reviewed, rules = rules.len(), gaps, overlaps, dead))
        .noting(is_cut_short.then(|| message!(review_cut_short)))
        .noting((!unjudged.is_empty()).then(|| message!(review_incomplete, unjudged)))
        .noting(
            (!not_single.is_empty()).then(|| message!(review_assumes_single, features = Field::first(8, not_single))),
        ))
}

/// The concepts whose instances the outcome is for. Without tables, lists or a domain, a last rule that asks for
/// nothing but a concept shows which is meant.
pub(super) fn decided_concepts(snapshot: &Snapshot, outcome: Value) -> Vec<Value> {
    let (reasoner, ontology) = (snapshot.reasoner(), snapshot.ontology());
    let mut concepts = reasoner.subject_concepts(outcome);
    if concepts.is_empty() {
        concepts.extend(ontology.most_specific(ontology.domain(outcome)));
    }
    let plan = reasoner.plan(outcome, Value::OBJECT);
    let last = plan.rows.last().into_iter().flat_map(|row| &row.when).map(|test| Form::of(&test.body));
    if concepts.is_empty()
        && let [Form::Is { concept, is_negated: false }] = Vec::from_iter(last)[..]
    {
        concepts.insert(concept);
    }
    if concepts.is_empty() {
        concepts.insert(Value::OBJECT);
    }
    concepts.extend(reasoner.concepts_with_rules(outcome));
    concepts.into_iter().collect()
}

fn record(example: Example) -> Field {
    let entry = |(input, value): (Predicate, Option<Value>)| {
        (input.name, if input.arity == 1 { value.is_some().into() } else { value.into() })
    };
    Field::Record(example.into_iter().map(entry).collect())
}
