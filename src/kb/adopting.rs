//! `adopt`, `dismiss`, `missing` and `audit`: refinement, and the trail that it leaves.

use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::learn::{self, Adopted, Answer, Judge, exceptions};
use crate::model::{Audit, Case, Cell, Change, Direction, Dismissal, Error, Need, Record, Result, Rule, Table, Value};
use crate::syntax::Adoption;

const AUDIT_COLUMNS: [&str; 9] = ["feature", "rule", "step", "scenario", "who", "when", "facts", "before", "after"];

impl Transaction {
    pub(super) fn adopt(&mut self, adoption: &Adoption) -> Result<Reply> {
        let candidate = match adoption.number.map(|number| self.candidate(number, &adoption.rules)).transpose() {
            Err(_) if self.is_in_place(adoption) => return Ok(Reply::saying("That is adopted already.")),
            candidate => candidate?,
        };
        let rules: Vec<Value> = match &candidate {
            Some(candidate) if candidate.feature.is_some() || !adoption.rules.is_empty() => candidate.rules(),
            _ => {
                let named = |rule: &Rule, name| {
                    !adoption.rules.is_empty()
                        || !self.knowledge().teachings.is_dismissed(&Dismissal::Existing { rule: rule.name, name })
                };
                let rules = self.rules(&adoption.rules)?;
                rules
                    .iter()
                    .filter(|rule| adoption.facts.iter().all(|fact| named(rule, fact.name)))
                    .map(|rule| rule.name)
                    .collect()
            }
        };
        for fact in &adoption.facts {
            self.check_arity(fact.predicate())?;
            let (_, subject) = fact.topic();
            if let Some(slip) = self.voice().unheard_of(subject).filter(|_| self.readings.is_empty()) {
                return Err(slip);
            }
        }
        let answer = Answer {
            candidate: candidate.as_ref(),
            rules: &rules,
            facts: &adoption.facts,
            under: adoption.under,
            scenario: self.scenario(),
        };
        let adopted = learn::adopt(&mut self.draft, &answer, &self.stamp)?;
        self.settle()?;
        self.report_adoption(&adopted, &rules)
    }

    pub(super) fn dismiss(&mut self, number: usize, rules: &[Value]) -> Result<Reply> {
        let candidate = self.candidate(number, rules)?;
        for help in &candidate.helps {
            self.draft.apply(Change::Record(Direction::Add, Record::Dismissal(candidate.dismissal(help))));
        }
        let what = match &Vec::from_iter(candidate.features().map(|name| self.voice().printer().value(name)))[..] {
            [] => format!("That new {}", candidate.kind),
            names => names.join(" with "),
        };
        Ok(Reply::saying(format!("{what} will not be offered again for {}.", listed(candidate.rules(), 9))))
    }

    pub(super) fn audit(&self, feature: Option<Value>) -> Result<Reply> {
        let audits = || self.knowledge().teachings.audits();
        if let Some(name) = feature
            .filter(|&name| audits().all(|audit| audit.feature != name) && self.ontology().about(name).next().is_none())
        {
            return Err(Error::new(format!("`{name}` is no known feature or concept"))
                .suggesting(name, audits().map(|audit| audit.feature)));
        }
        let table = self.audit_table(
            audits().map(|audit| &**audit).filter(|audit| feature.is_none_or(|name| audit.feature == name)),
        );
        Ok(match table.rows.len() {
            0 => Reply::of(table, Layout::Notes).noting("No exception has been eliminated by an adoption."),
            _ => Reply::of(table, Layout::Records),
        })
    }

    fn audit_table<'a>(&self, audits: impl Iterator<Item = &'a Audit>) -> Table {
        let (voice, mut table) = (self.voice(), Table::new(&AUDIT_COLUMNS));
        for audit in audits {
            let (before, after) = (self.rule_text(&audit.before), self.rule_text(&audit.after));
            for (scenario, step) in &audit.eliminated {
                table.push([
                    voice.cell(audit.feature),
                    Cell::text(audit.after.name),
                    voice.printer().step(step).into(),
                    Cell::text(scenario.0),
                    Cell::text(&audit.stamp.author),
                    audit.stamp.time().into(),
                    Cell::list(audit.facts.iter().map(|fact| voice.printer().fact(fact))),
                    Cell::text(&before),
                    Cell::text(&after),
                ]);
            }
        }
        table
    }

    /// Whether an earlier adoption had these very facts.
    fn is_in_place(&self, adoption: &Adoption) -> bool {
        let audited = |fact| self.knowledge().teachings.audits().any(|audit| audit.facts.contains(fact));
        !adoption.facts.is_empty() && adoption.facts.iter().all(audited)
    }

    fn report_adoption(&self, adopted: &Adopted, rules: &[Value]) -> Result<Reply> {
        let voice = self.voice();
        let mut reply = Reply::of(self.audit_table(adopted.audits.iter().map(|audit| &**audit)), Layout::Notes);
        for &(predicate, _) in adopted.extensions.iter().filter(|(_, is_new)| *is_new) {
            let name = voice.printer().value(predicate.name);
            reply.notes.push(match self.knowledge().teachings.feature(predicate.name) {
                Some(learned) => format!("New feature {name}. {}", self.feature_bounds_in_words(learned).join(" ")),
                None => format!("New concept {name}."),
            });
        }
        for (scenario, fact) in &adopted.elsewhere {
            reply.notes.push(format!(
                "{} is stated in the scenario {}, where its case is.",
                voice.printer().fact(fact),
                scenario.0
            ));
        }
        for audit in &adopted.audits {
            let change = self
                .describe_change(&audit.before, &audit.after)
                .unwrap_or_else(|| format!("{} has taken in the new values.", audit.after.name));
            reply.notes.push(format!("{change} That eliminates {}.", counted(audit.eliminated.len(), "exception")));
        }
        reply.notes.dedup();
        if adopted.audits.is_empty() {
            reply.notes.push(
                "That eliminates no exception, so no rule gains a condition. Any facts that you gave are kept."
                    .to_owned(),
            );
        }
        let judge = Judge::new(self.ontology());
        let is_about = |need: &&Need| adopted.extensions.iter().any(|(feature, _)| feature.name == need.feature);
        let waits = |rule: &Rule, case: &Case| judge.awaited(rule, case).iter().any(is_about);
        let rules = rules.iter().filter_map(|&name| self.knowledge().rule(name));
        let waiting = rules
            .flat_map(|rule| self.knowledge().teachings.cases_of_rule(rule.name).filter(|case| waits(rule, case)))
            .count();
        reply.notes.extend(
            (waiting > 0).then(|| format!("Judged cases that wait for a value: {waiting}. `cases.` lists them.")),
        );
        let left: usize =
            self.knowledge().rules().into_iter().map(|rule| exceptions(self.knowledge(), rule).len()).sum();
        reply.hint = Some(match left {
            0 => "No exception is left. `audit.` shows what changed.".to_owned(),
            _ => format!("Exceptions left: {left}. `discover.` looks for more."),
        });
        for (feature, _) in
            adopted.extensions.iter().filter(|(feature, _)| feature.arity == 2 && !adopted.audits.is_empty())
        {
            let (lacking, name) = (
                learn::lacking(self.reasoner(), self.scenario(), feature.name)?.len(),
                voice.printer().value(feature.name),
            );
            reply.notes.extend(
                (lacking > 0).then(|| {
                    format!("Undecided objects that now lack {name}: {lacking}. `missing {name}.` lists them.")
                }),
            );
        }
        Ok(reply)
    }
}
