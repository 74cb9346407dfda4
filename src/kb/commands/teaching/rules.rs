//! `rules`, and forgetting a rule.

use std::sync::Arc;

use crate::kb::explain::conditions::rule_text;
use crate::kb::explain::rule_lists::{ROW_COLUMNS, for_whom, record_text, row_cells, rule_listing, when_text};
use crate::kb::results::{Reply, counted, table_or_note};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rule_named;
use crate::kb::transaction::Transaction;
use crate::learn::{self, exceptions};
use crate::model::{Cell, Declaration, Provenance, Result, Rule, Table, Term, Value, Verdict};

/// The rules of a learned list come last, in the order in which they decide.
pub fn list(snapshot: &Snapshot) -> Result<Reply> {
    let teachings = &snapshot.knowledge().teachings;
    const OWN: [&str; 9] = ["rule", "kind", "step", "when", "accepted", "rejected", "exceptions", "tags", "outcome"];
    let (mut table, mut notes) = (Table::new(&[&OWN[..], &ROW_COLUMNS].concat()), Vec::new());
    for rule in snapshot.knowledge().rules_where(|rule| teachings.list_with(rule.name).is_none()) {
        let mut cells = rule_cells(snapshot, rule, rule_text(snapshot, rule));
        cells.resize(table.columns.len(), Cell::Null);
        table.push(cells);
    }
    for (feature, list) in teachings.outcomes().flat_map(|one| one.lists.iter().map(|list| (one.outcome.feature, list)))
    {
        let listing = rule_listing(snapshot, feature, list)?;
        for (nth, listed) in list.rules.iter().enumerate() {
            let (Some(at), Some(rule)) = (listing.row_of(listed.name), teachings.rule(listed.name)) else {
                continue;
            };
            let after = nth.checked_sub(1).map(|previous| format!("after {}: ", list.rules[previous].name));
            let mut cells =
                rule_cells(snapshot, rule, after.unwrap_or_default() + &when_text(snapshot, &listing.plan, at));
            cells.push(snapshot.typed_cell(feature));
            cells.extend(row_cells(snapshot, &listing, at));
            table.push(cells);
        }
        let outcome = snapshot.spell(feature);
        let rules = format!(
            "`show {outcome}.` lists all the rules of {outcome}{}, and where each is sure.",
            for_whom(snapshot, list)
        );
        notes.push(format!("{rules} {}", record_text(&listing)));
    }
    let shown: &[&str] = match notes.is_empty() {
        true => &["rule", "kind", "step", "when", "exceptions"],
        false => &["rule", "kind", "step", "when", "examples", "wrong", "unknown", "exceptions"],
    };
    let mut reply = table_or_note(table, shown, "There are no rules yet; `help teach.` shows how to make one.");
    reply.notes.append(&mut notes);
    Ok(reply)
}

fn rule_cells(snapshot: &Snapshot, rule: &Arc<Rule>, when: String) -> Vec<Cell> {
    let knowledge = snapshot.knowledge();
    let count = |verdict| knowledge.teachings.cases_of_rule(rule.name).filter(|case| case.verdict == verdict).count();
    let kind = match rule.provenance {
        Provenance::Written => "written",
        Provenance::Taught { .. } => "taught",
        Provenance::Learned { .. } => "learned",
        Provenance::Edited { .. } => "edited",
    };
    vec![
        Cell::text(rule.name),
        kind.into(),
        snapshot.names().printer().pattern(&rule.step).into(),
        when.into(),
        count(Verdict::Accepted).into(),
        count(Verdict::Rejected).into(),
        exceptions(knowledge, rule).len().into(),
        Cell::list(rule.tags.iter().map(Cell::text)),
    ]
}

pub fn forget_rule(transaction: &mut Transaction, name: Value) -> Result<Reply> {
    let rule = rule_named(transaction, name)?;
    if rule.is_written() {
        transaction.undeclare(&Declaration::Rule(rule));
    }
    let outcome = transaction.knowledge().teachings.list_with(name).map(|(definition, _)| definition.outcome.feature);
    let cases = transaction.with_draft(|draft, stamp| learn::forget_rule(draft, name, stamp))?;
    let mut reply = Reply::saying(match outcome.map(|outcome| transaction.spell(outcome)) {
        Some(outcome) => format!(
            "Forgot the rule {name}. The rules after it now decide its cases. `learn {outcome}.` may find it again, \
             unless you are `ignoring` what it read."
        ),
        None => format!("Forgot the rule {name} and {}.", counted(cases, "case")),
    });
    // The next rule may get its name.
    let is_about = |declaration: &&Declaration| {
        let Declaration::Opinion(opinion) = declaration else { return false };
        let mut terms = opinion.ranking.concat();
        opinion.when.iter().for_each(|literal| literal.visit_terms(&mut |term| terms.push(term)));
        terms.contains(&Term::Value(name))
    };
    for opinion in Vec::from_iter(transaction.ontology().general().filter(is_about).cloned()) {
        reply.notes.push(format!("Retracted with it: {}", transaction.names().printer().declaration(&opinion)));
        transaction.undeclare(&opinion);
    }
    Ok(reply.hinting("`undo.` brings it back."))
}
