//! `rules`, and forgetting a rule.

use std::sync::Arc;

use crate::kb::explain::conditions::rule_text;
use crate::kb::explain::rule_lists::{for_whom, learned_row, record_text, rule_listing};
use crate::kb::results::{Output, Response, RuleRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rule_named;
use crate::kb::transaction::Transaction;
use crate::learn::{self, exceptions};
use crate::model::{Declaration, Message, Provenance, Result, Rule, Term, Value, Verdict, message};

/// The rules of a learned list come last, in the order in which they decide.
pub fn list(snapshot: &Snapshot) -> Result<Response> {
    let teachings = &snapshot.knowledge().teachings;
    let unlisted = snapshot.knowledge().rules_where(|rule| teachings.list_with(rule.name).is_none());
    let mut rows = Vec::from_iter(unlisted.into_iter().map(|rule| rule_row(snapshot, rule, rule_text(rule))));
    let mut notes = Vec::new();
    for (feature, list) in teachings.outcomes().flat_map(|one| one.lists.iter().map(|list| (one.outcome.feature, list)))
    {
        let listing = rule_listing(snapshot, feature, list)?;
        for (nth, listed) in list.rules.iter().enumerate() {
            let (Some(at), Some(rule)) = (listing.row_of(listed.name), teachings.rule(listed.name)) else {
                continue;
            };
            let learned = learned_row(snapshot, &listing, at);
            let after = nth.checked_sub(1).map(|previous| list.rules[previous].name);
            rows.push(RuleRow {
                outcome: Some(feature),
                value: Some(learned.value),
                sure: Some(learned.sure),
                tests: Some(learned.tests),
                examples: learned.examples,
                wrong: learned.wrong,
                unknown: learned.unknown,
                reads: Some(learned.reads),
                accuracy: learned.accuracy,
                concept: Some(learned.concept),
                ..rule_row(snapshot, rule, message!(listed_condition, after, when = learned.when))
            });
        }
        notes.push(message!(
            outcome_has_list,
            outcome = feature,
            concept = for_whom(list.concept),
            record = record_text(&listing)
        ));
    }
    let mut response = Response::of(Output::Rules(rows)).if_empty(message!(no_rules));
    response.notes.append(&mut notes);
    Ok(response)
}

fn rule_row(snapshot: &Snapshot, rule: &Arc<Rule>, when: Message) -> RuleRow {
    let knowledge = snapshot.knowledge();
    let count = |verdict| knowledge.teachings.cases.of_rule(rule.name).filter(|case| case.verdict == verdict).count();
    let kind = match rule.provenance {
        Provenance::Written => "written",
        Provenance::Taught { .. } => "taught",
        Provenance::Learned { .. } => "learned",
        Provenance::Edited { .. } => "edited",
    };
    RuleRow {
        rule: rule.name,
        kind,
        step: rule.step.clone(),
        when,
        accepted: count(Verdict::Accepted),
        rejected: count(Verdict::Rejected),
        exceptions: exceptions(knowledge, rule).len(),
        tags: rule.tags.clone(),
        outcome: None,
        value: None,
        sure: None,
        tests: None,
        examples: None,
        wrong: None,
        unknown: None,
        reads: None,
        accuracy: None,
        concept: None,
    }
}

pub fn forget_rule(transaction: &mut Transaction, name: Value) -> Result<Response> {
    let rule = rule_named(transaction, name)?;
    if rule.is_written() {
        transaction.undeclare(&Declaration::Rule(rule));
    }
    let outcome = transaction.knowledge().teachings.list_with(name).map(|(definition, _)| definition.outcome.feature);
    let cases = transaction.with_draft(|draft, stamp| learn::forget_rule(draft, name, stamp))?;
    let mut response = Response::saying(match outcome {
        Some(outcome) => message!(listed_rule_forgotten, rule = name, outcome),
        None => message!(rule_forgotten, rule = name, cases),
    });
    // Find the opinions about this rule. They must not pass to the next rule, which may get the same name.
    let is_about = |declaration: &&Declaration| {
        let Declaration::Opinion(opinion) = declaration else { return false };
        let mut terms = opinion.ranking.concat();
        opinion.when.iter().for_each(|literal| literal.visit_terms(&mut |term| terms.push(term)));
        terms.contains(&Term::Value(name))
    };
    for opinion in Vec::from_iter(transaction.ontology().general().filter(is_about).cloned()) {
        response.notes.push(message!(opinion_retracted_with_rule, opinion = opinion.clone()));
        transaction.undeclare(&opinion);
    }
    Ok(response.hinting(message!(hint_undo)))
}
