//! `rules OUTCOME for CONCEPT`: all that decides an outcome, as a table with a row for each rule.

use crate::kb::explain::decision_tests::{requirement_text, split_into_tests, sure_text};
use crate::kb::explain::rule_lists::{record_text, rule_listing};
use crate::kb::results::{Output, Response, RuleTableRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::learn::tallies;
use crate::model::{Field, Literal, Message, Outcome, Predicate, Result, Term, Value, message};
use crate::reduce::{Form, RowSource};

pub fn list_rule_table(snapshot: &Snapshot, outcome: Value, concept: Value) -> Result<Response> {
    check_decided(snapshot, outcome)?;
    check_known(snapshot, Predicate::concept(concept))?;
    let plan = snapshot.reasoner().plan(outcome, concept);
    let list = snapshot.knowledge().teachings.lists(outcome).iter().find(|list| Some(list.concept) == plan.list);
    let listing = list.map(|list| rule_listing(snapshot, outcome, list)).transpose()?;
    let tallies = match listing.as_ref().filter(|listing| listing.list.concept == concept) {
        Some(listing) => listing.tallies.clone(),
        None => tallies(snapshot.reasoner(), snapshot.scenario(), &plan)?,
    };
    let rows = plan.rows.iter().enumerate().map(|(at, row)| {
        let (rule, tally) = (row.source.rule().and_then(|name| snapshot.knowledge().rule(name)), tallies.get(at));
        let kind = match row.source {
            RowSource::Clause(_) => "clause",
            RowSource::Written(_) => "written",
            RowSource::Taught(_) => "taught",
            RowSource::Listed(_) if rule.is_some_and(|rule| rule.is_edited()) => "edited",
            RowSource::Listed(_) => "learned",
        };
        let is_plain = kind != "taught" && row.constant().is_some();
        let step = rule.map(|rule| rule.step.clone());
        RuleTableRow {
            rule: row.source,
            kind,
            tests: split_into_tests(snapshot, &row.when)
                .iter()
                .map(|test| describe_test(snapshot, &test.body))
                .collect(),
            value: row.then,
            sure: sure_text(snapshot, row),
            examples: tally.map(|tally| tally.examples),
            wrong: tally.map(|tally| tally.wrong),
            unknown: tally.map(|tally| tally.unknown),
            step: step.filter(|step| is_plain && step.task.terms == [Term::Var(Outcome::subject())]),
        }
    });
    Ok(Response::of(Output::RuleTable(rows.collect())).noting(listing.as_ref().map(record_text)))
}

/// `comparator` is one of those of the language, `in` or `not in`. A test without one is known only by its conditions.
fn describe_test(snapshot: &Snapshot, conditions: &[Literal]) -> Message {
    let form = Form::of(conditions);
    let requirement = requirement_text(snapshot, &form);
    let (feature, comparator, values) = match form {
        Form::Among { feature, values, is_negated } => {
            (Some(feature), Field::Keyword(if is_negated { "not in" } else { "in" }), values)
        }
        Form::Compares(feature, comparator, limit) => (Some(feature), comparator.into(), vec![limit]),
        Form::Versus(feature, ..) => (Some(feature), Field::Null, Vec::new()),
        Form::Is { .. } | Form::General => (None, Field::Null, Vec::new()),
    };
    message!(table_test, feature, requirement, comparator, values, conditions)
}
