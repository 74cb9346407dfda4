//! All that is known at one moment.

use std::sync::Arc;

use crate::engine::Database;
use crate::model::{Change, Declaration, Direction, FactBatch, Ontology, Record, Rule, Teachings, Value};

/// The facts, declarations and teachings. A clone is a cheap snapshot.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub database: Database,
    pub teachings: Teachings,
}

impl Knowledge {
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Facts(direction, batch) => self.database.apply_facts(*direction, batch),
            Change::Declaration(direction, declaration, origin) => {
                self.database.apply_declaration(*direction, declaration, *origin);
            }
            Change::Record(direction, record) => self.teachings.apply(*direction, record),
        }
    }

    /// The additions that build this state from nothing.
    pub fn as_changes(&self) -> Vec<Change> {
        self.as_changes_with(self.database.batches(None))
    }

    /// Like [`Knowledge::as_changes`], with only these facts.
    pub fn as_changes_with(&self, facts: Vec<FactBatch>) -> Vec<Change> {
        let declarations = self.ontology().declarations().flat_map(|(declaration, origins)| {
            origins.iter().map(|&origin| Change::Declaration(Direction::Add, declaration.clone(), origin))
        });
        let facts = facts.into_iter().map(|batch| Change::Facts(Direction::Add, Arc::new(batch)));
        let records = self.teachings.records().map(|record: Record| Change::Record(Direction::Add, record));
        declarations.chain(facts).chain(records).collect()
    }

    pub fn ontology(&self) -> &Ontology {
        self.database.ontology()
    }

    /// Written rules, then learned ones; `R2` comes before `R10`.
    pub fn rules(&self) -> Vec<&Arc<Rule>> {
        self.rules_where(|_| true)
    }

    pub fn rules_where(&self, wanted: impl Fn(&Rule) -> bool) -> Vec<&Arc<Rule>> {
        let mut rules: Vec<_> =
            self.written_rules().chain(self.teachings.rules()).filter(|rule| wanted(rule)).collect();
        rules.sort_by_cached_key(|rule| (!rule.is_written(), Rule::number(rule.name), rule.name));
        rules
    }

    pub fn rule(&self, name: Value) -> Option<&Arc<Rule>> {
        self.teachings.rule(name).or_else(|| self.written_rules().find(|rule| rule.name == name))
    }

    /// The next free rule name: `R` and one more than the highest number in any rule, case or audit record.
    pub fn next_rule_name(&self) -> Value {
        let names = self.written_rules().map(|rule| rule.name).chain(self.teachings.rule_names());
        Rule::numbered(names.filter_map(Rule::number).max().unwrap_or(0) + 1)
    }

    fn written_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.ontology().general().filter_map(|declaration| match declaration {
            Declaration::Rule(rule) => Some(rule),
            _ => None,
        })
    }
}
