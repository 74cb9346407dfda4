//! `adopt` and `dismiss` a candidate, and the `audit` of what was adopted.

use super::discover::numbered_candidate;
use crate::kb::explain::conditions::{describe_change, feature_bounds_in_words, rule_text};
use crate::kb::results::{Layout, Reply, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::kb::snapshot::usage::check_arity;
use crate::kb::transaction::Transaction;
use crate::learn::{self, Adopted, Answer, CaseEvaluator, exceptions};
use crate::model::{Audit, Case, Cell, Change, Direction, Dismissal, Error, Need, Record, Result, Rule, Table, Value};
use crate::syntax::Adoption;

const AUDIT_COLUMNS: [&str; 9] = ["feature", "rule", "step", "scenario", "who", "when", "facts", "before", "after"];

pub fn adopt(transaction: &mut Transaction, adoption: &Adoption) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    let candidate =
        match adoption.number.map(|number| numbered_candidate(snapshot, number, &adoption.rules)).transpose() {
            Err(_) if is_in_place(snapshot, adoption) => return Ok(Reply::saying("That is adopted already.")),
            candidate => candidate?,
        };
    let rules: Vec<Value> = match &candidate {
        Some(candidate) if candidate.feature.is_some() || !adoption.rules.is_empty() => candidate.rules(),
        _ => {
            let named = |rule: &Rule, name| {
                !adoption.rules.is_empty()
                    || !snapshot.knowledge().teachings.is_dismissed(&Dismissal::Existing { rule: rule.name, name })
            };
            let rules = rules_named(snapshot, &adoption.rules)?;
            rules
                .iter()
                .filter(|rule| adoption.facts.iter().all(|fact| named(rule, fact.name)))
                .map(|rule| rule.name)
                .collect()
        }
    };
    for fact in &adoption.facts {
        check_arity(snapshot, fact.predicate())?;
        let (_, subject) = fact.topic();
        if let Some(slip) = snapshot.names().unheard_of(subject).filter(|_| !snapshot.is_in_file()) {
            return Err(slip);
        }
    }
    let answer = Answer {
        candidate: candidate.as_ref(),
        rules: &rules,
        facts: &adoption.facts,
        under: adoption.under,
        scenario: snapshot.scenario(),
    };
    let adopted = transaction.with_draft(|draft, stamp| learn::adopt(draft, &answer, stamp))?;
    let snapshot = transaction.snapshot()?;
    report_adoption(snapshot, &adopted, &rules)
}

pub fn dismiss(transaction: &mut Transaction, number: usize, rules: &[Value]) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    let candidate = numbered_candidate(snapshot, number, rules)?;
    for impact in &candidate.impacts {
        transaction.apply(Change::Record(Direction::Add, Record::Dismissal(candidate.dismissal(impact))));
    }
    let what = match &Vec::from_iter(candidate.features().map(|name| transaction.spell(name)))[..] {
        [] => format!("That new {}", candidate.kind),
        names => names.join(" with "),
    };
    Ok(Reply::saying(format!("{what} will not be offered again for {}.", listed(candidate.rules(), 9))))
}

pub fn audit(snapshot: &Snapshot, feature: Option<Value>) -> Result<Reply> {
    let audits = || snapshot.knowledge().teachings.audits();
    if let Some(name) = feature
        .filter(|&name| audits().all(|audit| audit.feature != name) && snapshot.ontology().about(name).next().is_none())
    {
        return Err(Error::new(format!("`{name}` is no known feature or concept"))
            .suggesting(name, audits().map(|audit| audit.feature)));
    }
    let table = audit_table(
        snapshot,
        audits().map(|audit| &**audit).filter(|audit| feature.is_none_or(|name| audit.feature == name)),
    );
    Ok(match table.rows.len() {
        0 => Reply::of(table, Layout::Notes).noting("No exception has been eliminated by an adoption."),
        _ => Reply::of(table, Layout::Records),
    })
}

fn audit_table<'a>(snapshot: &Snapshot, audits: impl Iterator<Item = &'a Audit>) -> Table {
    let (names, mut table) = (snapshot.names(), Table::new(&AUDIT_COLUMNS));
    for audit in audits {
        let (before, after) = (rule_text(snapshot, &audit.before), rule_text(snapshot, &audit.after));
        for (scenario, step) in &audit.eliminated {
            table.push([
                names.cell(audit.feature),
                Cell::text(audit.after.name),
                names.printer().step(step).into(),
                Cell::text(scenario.0),
                Cell::text(&audit.stamp.author),
                audit.stamp.time().into(),
                Cell::list(audit.facts.iter().map(|fact| names.printer().fact(fact))),
                Cell::text(&before),
                Cell::text(&after),
            ]);
        }
    }
    table
}

/// Whether an earlier adoption had these very facts.
fn is_in_place(snapshot: &Snapshot, adoption: &Adoption) -> bool {
    let audited = |fact| snapshot.knowledge().teachings.audits().any(|audit| audit.facts.contains(fact));
    !adoption.facts.is_empty() && adoption.facts.iter().all(audited)
}

fn report_adoption(snapshot: &Snapshot, adopted: &Adopted, rules: &[Value]) -> Result<Reply> {
    let names = snapshot.names();
    let mut reply = Reply::of(audit_table(snapshot, adopted.audits.iter().map(|audit| &**audit)), Layout::Notes);
    for &(predicate, _) in adopted.extensions.iter().filter(|(_, is_new)| *is_new) {
        let name = names.printer().value(predicate.name);
        reply.notes.push(match snapshot.knowledge().teachings.feature(predicate.name) {
            Some(learned) => format!("New feature {name}. {}", feature_bounds_in_words(snapshot, learned).join(" ")),
            None => format!("New concept {name}."),
        });
    }
    for (scenario, fact) in &adopted.elsewhere {
        reply.notes.push(format!(
            "{} is stated in the scenario {}, where its case is.",
            names.printer().fact(fact),
            scenario.0
        ));
    }
    for audit in &adopted.audits {
        let change = describe_change(snapshot, &audit.before, &audit.after)
            .unwrap_or_else(|| format!("{} has taken in the new values.", audit.after.name));
        reply.notes.push(format!("{change} That eliminates {}.", counted(audit.eliminated.len(), "exception")));
    }
    reply.notes.dedup();
    if adopted.audits.is_empty() {
        reply.notes.push(
            "That eliminates no exception, so no rule gains a condition. Any facts that you gave are kept.".to_owned(),
        );
    }
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    let is_about = |need: &&Need| adopted.extensions.iter().any(|(feature, _)| feature.name == need.feature);
    let waits = |rule: &Rule, case: &Case| case_evaluator.awaited(rule, case).iter().any(is_about);
    let rules = rules.iter().filter_map(|&name| snapshot.knowledge().rule(name));
    let waiting = rules
        .flat_map(|rule| snapshot.knowledge().teachings.cases_of_rule(rule.name).filter(|case| waits(rule, case)))
        .count();
    reply
        .notes
        .extend((waiting > 0).then(|| format!("Judged cases that wait for a value: {waiting}. `cases.` lists them.")));
    let left: usize =
        snapshot.knowledge().rules().into_iter().map(|rule| exceptions(snapshot.knowledge(), rule).len()).sum();
    reply.hint = Some(match left {
        0 => "No exception is left. `audit.` shows what changed.".to_owned(),
        _ => format!("Exceptions left: {left}. `discover.` looks for more."),
    });
    for (feature, _) in
        adopted.extensions.iter().filter(|(feature, _)| feature.arity == 2 && !adopted.audits.is_empty())
    {
        let (lacking, name) = (
            learn::lacking(snapshot.reasoner(), snapshot.scenario(), feature.name)?.len(),
            names.printer().value(feature.name),
        );
        reply.notes.extend(
            (lacking > 0)
                .then(|| format!("Undecided objects that now lack {name}: {lacking}. `missing {name}.` lists them.")),
        );
    }
    Ok(reply)
}
