//! Lists of rules, cases and exceptions, and which cases a write has made stale.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::decisions::ROW_COLUMNS;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::verdicts::verdict_word;
use super::{Layout, Reply};
use crate::engine;
use crate::learn::{Exception, Judge, Sign, exceptions};
use crate::model::{Case, Cell, Change, ErrorKind, Need, Provenance, Result, Rule, Table, Value, Verdict};
use crate::reduce::Reasoner;

impl Transaction {
    /// The rules of a learned list come last, in the order in which they decide.
    pub(super) fn list_rules(&self) -> Result<Reply> {
        let teachings = &self.knowledge().teachings;
        const OWN: [&str; 9] =
            ["rule", "kind", "step", "when", "accepted", "rejected", "exceptions", "tags", "outcome"];
        let (mut table, mut notes) = (Table::new(&[&OWN[..], &ROW_COLUMNS].concat()), Vec::new());
        for rule in self.knowledge().rules_where(|rule| teachings.list_with(rule.name).is_none()) {
            let mut cells = self.rule_cells(rule, self.rule_text(rule));
            cells.resize(table.columns.len(), Cell::Null);
            table.push(cells);
        }
        for (feature, list) in
            teachings.outcomes().flat_map(|one| one.lists.iter().map(|list| (one.outcome.feature, list)))
        {
            let listing = self.listing(feature, list)?;
            for (nth, listed) in list.rules.iter().enumerate() {
                let (Some(at), Some(rule)) = (listing.row_of(listed.name), teachings.rule(listed.name)) else {
                    continue;
                };
                let after = nth.checked_sub(1).map(|previous| format!("after {}: ", list.rules[previous].name));
                let mut cells = self.rule_cells(rule, after.unwrap_or_default() + &self.when_text(&listing.plan, at));
                cells.push(self.typed(feature));
                cells.extend(self.row_cells(&listing, at));
                table.push(cells);
            }
            let outcome = self.voice().printer().value(feature);
            let rules = format!(
                "`show {outcome}.` lists all the rules of {outcome}{}, and where each is sure.",
                self.for_whom(list)
            );
            notes.push(format!("{rules} {}", self.record_text(&listing)));
        }
        let shown: &[&str] = match notes.is_empty() {
            true => &["rule", "kind", "step", "when", "exceptions"],
            false => &["rule", "kind", "step", "when", "examples", "wrong", "unknown", "exceptions"],
        };
        let mut reply = listing(table, shown, "There are no rules yet; `help teach.` shows how to make one.");
        reply.notes.append(&mut notes);
        Ok(reply)
    }

    fn rule_cells(&self, rule: &Arc<Rule>, when: String) -> Vec<Cell> {
        let knowledge = self.knowledge();
        let count =
            |verdict| knowledge.teachings.cases_of_rule(rule.name).filter(|case| case.verdict == verdict).count();
        let kind = match rule.provenance {
            Provenance::Written => "written",
            Provenance::Taught { .. } => "taught",
            Provenance::Learned { .. } => "learned",
            Provenance::Edited { .. } => "edited",
        };
        vec![
            Cell::text(rule.name),
            kind.into(),
            self.voice().printer().pattern(&rule.step).into(),
            when.into(),
            count(Verdict::Accepted).into(),
            count(Verdict::Rejected).into(),
            exceptions(knowledge, rule).len().into(),
            Cell::list(rule.tags.iter().map(Cell::text)),
        ]
    }

    pub(super) fn list_cases(&self, stale_only: bool, rules: &[Value]) -> Result<Reply> {
        self.rules(rules)?;
        let (voice, judge) = (self.voice(), Judge::new(self.ontology()));
        let mut table = Table::new(&[
            "step",
            "scenario",
            "verdict",
            "rules",
            "stale",
            "exception",
            "waiting",
            "arrived",
            "who",
            "when",
        ]);
        let mut faults = Vec::new();
        for case in self
            .knowledge()
            .teachings
            .cases()
            .filter(|case| rules.is_empty() || rules.iter().any(|&rule| case.under(rule).is_some()))
        {
            self.budget().check()?;
            let stale = self.needs_review(case, &mut faults)?;
            if stale_only && !stale {
                continue;
            }
            let own_rules =
                || case.observations.iter().filter_map(|observation| self.knowledge().rule(observation.rule));
            let [waiting, arrived] = self.awaited(case, own_rules().flat_map(|rule| judge.awaited(rule, case)))?;
            table.push([
                voice.printer().step(&case.step).into(),
                Cell::text(case.scenario.0),
                verdict_word(case.verdict).into(),
                Cell::list(own_rules().map(|rule| Cell::text(rule.name))),
                stale.into(),
                own_rules().any(|rule| judge.sign(rule, case).is_some()).into(),
                Cell::list(waiting),
                Cell::list(arrived),
                Cell::text(case.author()),
                case.stamp.time().into(),
            ]);
        }
        let any_stale = table.column("stale").any(|stale| *stale == Cell::Bool(true));
        let none = if stale_only { "No case is stale." } else { "No step has been judged yet." };
        const SHOWN: [&str; 7] = ["step", "scenario", "verdict", "rules", "stale", "waiting", "arrived"];
        let any_arrived = table.column("arrived").any(|arrived| *arrived != Cell::List(Vec::new()));
        let mut reply = listing(table, &SHOWN[..SHOWN.len() - usize::from(!any_arrived)], none);
        reply.notes.extend(fault_notes(faults));
        reply.notes.extend(any_arrived.then(|| {
            "A value that a case was waiting for has arrived. To take it in, `accept` or `reject` that step again."
                .to_owned()
        }));
        reply.hint = any_stale.then(|| {
            "A stale case was judged on facts that have changed: `accept` or `reject` it again, or `forget` it."
                .to_owned()
        });
        Ok(reply)
    }

    pub(super) fn list_exceptions(&self, rules: &[Value]) -> Result<Reply> {
        let (voice, judge) = (self.voice(), Judge::new(self.ontology()));
        let mut table = Table::new(&["rule", "sign", "step", "scenario", "text", "waiting", "remedy"]);
        let mut faults = Vec::new();
        for rule in self.rules(rules)? {
            for Exception { case, sign, .. } in exceptions(self.knowledge(), &rule) {
                let lacks_relation = case.under(rule.name).is_some_and(|observation| observation.sightings.is_empty());
                let [waiting, arrived] = self.awaited(&case, judge.awaited(&rule, &case))?;
                let remedy = match sign {
                    _ if self.needs_review(&case, &mut faults)? => "its facts have changed: judge it again",
                    _ if !arrived.is_empty() => "the value that it waited for has arrived: judge it again",
                    _ if rule.is_written() => "edit the rule, or keep the exception",
                    Sign::Positive if lacks_relation => "discover, or teach it with a reason of its own",
                    _ => "discover",
                };
                table.push([
                    Cell::text(rule.name),
                    if sign == Sign::Negative { "negative" } else { "positive" }.into(),
                    voice.printer().step(&case.step).into(),
                    Cell::text(case.scenario.0),
                    voice.step_sentence(&case.step).into(),
                    Cell::list(waiting),
                    remedy.into(),
                ]);
            }
        }
        let mut reply = listing(table, &["rule", "sign", "step", "scenario", "remedy"], "There are no exceptions.");
        reply.notes.extend(fault_notes(faults));
        Ok(reply)
    }

    /// Whether the case is stale. So is one whose rule can no longer be worked out, and `faults` gains the cause.
    fn needs_review(&self, case: &Case, faults: &mut Vec<String>) -> Result<bool> {
        match self.reasoner().is_stale(case, case.scenario) {
            Err(error) if error.kind() == ErrorKind::Invalid => {
                let voice = self.voice();
                faults.push(format!(
                    "{} cannot be checked: {}.",
                    voice.printer().step(&case.step),
                    voice.spell_out(error)
                ));
                Ok(true)
            }
            stale => stale,
        }
    }

    /// Of the values that were missing when the case was judged: those that still are, and the others.
    fn awaited<'n>(&self, case: &Case, needs: impl IntoIterator<Item = &'n Need>) -> Result<[BTreeSet<String>; 2]> {
        let (evaluator, mut parts) = (self.reasoner().evaluator(case.scenario), [BTreeSet::new(), BTreeSet::new()]);
        for need in needs {
            let has_arrived = match engine::is_missing(&evaluator, *need) {
                // `needs_review` reports it.
                Err(error) if error.kind() == ErrorKind::Invalid => false,
                is_missing => !is_missing?,
            };
            parts[usize::from(has_arrived)].extend(self.voice().needs([need]));
        }
        Ok(parts)
    }

    /// A note on the judged steps that `changes` have made stale.
    pub(super) fn report_affected(&self, changes: &[Change]) -> Result<Vec<String>> {
        let before = &self.before.knowledge.teachings;
        if before.cases().next().is_none() {
            return Ok(Vec::new());
        }
        let earlier = Reasoner::new(&self.before.knowledge, self.budget());
        let mut stale = Vec::new();
        for case in self.reasoner().cases_reached_by(changes) {
            self.budget().check()?;
            let Some(old) = before.case(case.scenario, &case.step) else { continue };
            let turned = || -> Result<bool> {
                Ok(self.needs_review(case, &mut Vec::new())? && !earlier.is_stale(old, old.scenario)?)
            };
            match turned() {
                Ok(true) => stale.push(case),
                // A rule that reads what is not defined yet must not stand in the way of defining it.
                Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
                _ => {}
            }
        }
        let steps = listed(stale.iter().map(|case| self.voice().printer().step(&case.step)), 3);
        let note = format!(
            "This changes the facts of {}: {steps}. `cases stale.` lists what to review.",
            counted(stale.len(), "judged step")
        );
        Ok(Vec::from_iter((!stale.is_empty()).then_some(note)))
    }
}

fn fault_notes(mut faults: Vec<String>) -> Vec<String> {
    const SHOWN: usize = 3;
    let more = faults.len().saturating_sub(SHOWN);
    faults.truncate(SHOWN);
    faults.extend((more > 0).then(|| format!("Nor can {}.", counted(more, "other case"))));
    faults
}

/// A table of which people see some columns, or else a note that it is empty.
pub(super) fn listing(table: Table, columns: &'static [&'static str], if_empty: &str) -> Reply {
    if table.rows.is_empty() {
        Reply::of(table, Layout::Notes).noting(if_empty)
    } else {
        Reply::of(table, Layout::Columns(columns))
    }
}
