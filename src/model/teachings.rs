//! Everything that was taught, in collections that are cheap to copy for a snapshot.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::{
    AgendaProgress, Audit, Cases, Direction, Dismissal, LearnedFeature, NamedAgenda, Offer, OutcomeDefinition,
    PublishedVersion, Record, RememberedTable, Renaming, Rule, RuleList, Scenario, Source, Step, Value,
};

#[derive(Clone, Debug, Default)]
pub struct Teachings {
    rules: OrdMap<Value, Arc<Rule>>,
    pub cases: Cases,
    /// Keyed by number, feature and rule. The number alone is not unique: `undo` can restore a record whose number has
    /// been reused.
    audits: OrdMap<(u32, Value, Value), Arc<Audit>>,
    dismissals: OrdSet<Dismissal>,
    features: OrdMap<Value, Arc<LearnedFeature>>,
    outcomes: OrdMap<Value, Arc<OutcomeDefinition>>,
    tables: OrdMap<Source, Arc<Vec<RememberedTable>>>,
    versions: OrdMap<(Value, u32), Arc<PublishedVersion>>,
    lessons: OrdSet<(Source, String)>,
    homes: OrdMap<Source, Scenario>,
    addresses: OrdSet<(Source, String)>,
    agendas: OrdMap<Value, Arc<NamedAgenda>>,
    agenda_progress: OrdMap<Value, AgendaProgress>,
    renamings: OrdMap<(Source, Value), Renaming>,
}

impl Teachings {
    pub fn apply(&mut self, direction: Direction, record: &Record) {
        match record {
            Record::Rule(rule) => update_map(&mut self.rules, direction, rule.name, rule),
            Record::Case(case) if direction == Direction::Add => self.cases.insert(case),
            Record::Case(case) => self.cases.remove(case),
            Record::Audit(audit) => {
                update_map(&mut self.audits, direction, (audit.number, audit.feature, audit.after.name), audit);
            }
            Record::Dismissal(dismissal) => update_set(&mut self.dismissals, direction, dismissal.clone()),
            Record::Feature(feature) => update_map(&mut self.features, direction, feature.name, feature),
            Record::Outcome(one) => update_map(&mut self.outcomes, direction, one.outcome.feature, one),
            Record::Version(one) => update_map(&mut self.versions, direction, (one.outcome, one.number), one),
            Record::Lesson { source, text } => update_set(&mut self.lessons, direction, (*source, text.clone())),
            Record::Agenda(agenda) => update_map(&mut self.agendas, direction, agenda.name, agenda),
            Record::AgendaProgress(one) => update_map(&mut self.agenda_progress, direction, one.name, one),
            Record::Tables { source, tables } => update_map(&mut self.tables, direction, *source, tables),
            Record::Renaming(renaming) => {
                update_map(&mut self.renamings, direction, (renaming.source, renaming.from), renaming);
            }
            Record::Home { source, scenario } => update_map(&mut self.homes, direction, *source, scenario),
            Record::Address { source, path } => update_set(&mut self.addresses, direction, (*source, path.clone())),
        }
    }

    /// The records that rebuild these teachings, in a stable order.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        (self.rules().cloned().map(Record::Rule))
            .chain(self.cases.iter().cloned().map(Record::Case))
            .chain(self.audits().cloned().map(Record::Audit))
            .chain(self.dismissals.iter().cloned().map(Record::Dismissal))
            .chain(self.features.values().cloned().map(Record::Feature))
            .chain(self.outcomes().cloned().map(Record::Outcome))
            .chain(self.versions().cloned().map(Record::Version))
            .chain(self.lessons.iter().cloned().map(|(source, text)| Record::Lesson { source, text }))
            .chain(self.agendas.values().cloned().map(Record::Agenda))
            .chain(self.agenda_progress.values().copied().map(Record::AgendaProgress))
            .chain(self.tables.iter().map(|(&source, tables)| Record::Tables { source, tables: tables.clone() }))
            .chain(self.all_renamings().map(Record::Renaming))
            .chain(self.homes.iter().map(|(&source, &scenario)| Record::Home { source, scenario }))
            .chain(self.addresses.iter().cloned().map(|(source, path)| Record::Address { source, path }))
    }

    pub fn tables_of(&self, source: Source) -> Option<&Arc<Vec<RememberedTable>>> {
        self.tables.get(&source)
    }

    pub fn files_with_tables(&self) -> impl Iterator<Item = Source> {
        self.tables.keys().copied()
    }

    /// The taught and learned rules. Written rules are declarations, and are kept in the ontology.
    pub fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.values()
    }

    pub fn rule(&self, name: Value) -> Option<&Arc<Rule>> {
        self.rules.get(&name)
    }

    /// Every rule name in a rule, case or audit record, including those of rules that no longer exist.
    pub fn rule_names(&self) -> impl Iterator<Item = Value> {
        self.rules.keys().copied().chain(self.cases.rules()).chain(self.audits().map(|audit| audit.after.name))
    }

    /// Oldest first.
    pub fn audits(&self) -> impl Iterator<Item = &Arc<Audit>> {
        self.audits.values()
    }

    pub fn next_audit_number(&self) -> u32 {
        self.audits.get_max().map_or(0, |(_, last)| last.number).saturating_add(1)
    }

    pub fn dismissals(&self) -> impl Iterator<Item = &Dismissal> {
        self.dismissals.iter()
    }

    pub fn dismissals_of(&self, offer: &Offer) -> impl Iterator<Item = &Dismissal> {
        let first = Dismissal { offer: offer.clone(), exceptions: Vec::new() };
        self.dismissals.range(first..).take_while(move |dismissal| dismissal.offer == *offer)
    }

    /// Whether the offer was dismissed for all these exceptions.
    pub fn is_dismissed(&self, offer: &Offer, exceptions: &[(Scenario, Step)]) -> bool {
        self.dismissals_of(offer).any(|dismissal| exceptions.iter().all(|key| dismissal.exceptions.contains(key)))
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Arc<OutcomeDefinition>> {
        self.outcomes.values()
    }

    pub fn outcome(&self, feature: Value) -> Option<&Arc<OutcomeDefinition>> {
        self.outcomes.get(&feature)
    }

    /// The rule lists that were learned for the outcome `feature`.
    pub fn lists(&self, feature: Value) -> &[RuleList] {
        self.outcome(feature).map_or(&[], |definition| &definition.lists)
    }

    /// The outcome and the list that contain `rule`.
    pub fn list_with(&self, rule: Value) -> Option<(&Arc<OutcomeDefinition>, &RuleList)> {
        self.outcomes().find_map(|definition| Some((definition, definition.list_with(rule)?)))
    }

    pub fn versions(&self) -> impl Iterator<Item = &Arc<PublishedVersion>> {
        self.versions.values()
    }

    /// Oldest first.
    pub fn versions_of(&self, outcome: Value) -> impl DoubleEndedIterator<Item = &Arc<PublishedVersion>> {
        self.versions.range((outcome, 0)..=(outcome, u32::MAX)).map(|(_, version)| version)
    }

    /// Whether the rule came in a published file, and so without the cases that its bounds rest on.
    pub fn has_received(&self, rule: &Rule) -> bool {
        let mut received = self.versions().filter(|one| one.source != Source::TYPED).flat_map(|one| one.rules());
        received.any(|it| (&it.step, &it.main, &it.except_when) == (&rule.step, &rule.main, &rule.except_when))
    }

    pub fn feature(&self, name: Value) -> Option<&Arc<LearnedFeature>> {
        self.features.get(&name)
    }

    pub fn agendas(&self) -> impl Iterator<Item = (&Arc<NamedAgenda>, AgendaProgress)> {
        self.agendas.keys().filter_map(|&name| self.agenda(name))
    }

    pub fn agenda(&self, name: Value) -> Option<(&Arc<NamedAgenda>, AgendaProgress)> {
        self.agendas.get(&name).zip(self.agenda_progress.get(&name).copied())
    }

    pub fn lessons_of(&self, source: Source) -> impl Iterator<Item = &str> {
        let lessons = self.lessons.range((source, String::new())..);
        lessons.take_while(move |(other, _)| *other == source).map(|(_, text)| text.as_str())
    }

    pub fn all_renamings(&self) -> impl Iterator<Item = Renaming> {
        self.renamings.values().copied()
    }

    pub fn renamings(&self, source: Source) -> impl Iterator<Item = Renaming> {
        self.all_renamings().filter(move |renaming| renaming.source == source)
    }

    pub fn addresses(&self) -> impl Iterator<Item = &(Source, String)> {
        self.addresses.iter()
    }

    /// The scenario in which a file was first read, unless that is the shared one.
    pub fn home_of(&self, source: Source) -> Option<Scenario> {
        self.homes.get(&source).copied()
    }
}

fn update_map<K: Ord + Clone, V: Clone>(map: &mut OrdMap<K, V>, direction: Direction, key: K, value: &V) {
    match direction {
        Direction::Add => map.insert(key, value.clone()),
        Direction::Remove => map.remove(&key),
    };
}

fn update_set<T: Ord + Clone>(set: &mut OrdSet<T>, direction: Direction, item: T) {
    match direction {
        Direction::Add => set.insert(item),
        Direction::Remove => set.remove(&item),
    };
}
