//! One word in two letter cases is two values, of which a rule sees only one. So a table's categories take the
//! spelling that is in use, and a clause that departs from it is pointed out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::transaction::Transaction;
use crate::exchange::{Imported, MOST_CATEGORIES, category_word, column_name};
use crate::model::{Atom, Change, Declaration, Direction, FactBatch, ImportOptions, Kind, Predicate, Term, Value};

impl Transaction {
    /// `withdrawn` is what the file stated before. Its spellings bind only where rules have come to rest on them.
    pub(super) fn respell(&self, table: &mut Imported, withdrawn: &[Arc<FactBatch>], options: &ImportOptions) {
        for batch in table.batches.iter_mut().filter(|batch| batch.predicate.arity == 2) {
            let feature = batch.predicate;
            let is_it = |header: &str| column_name(header) == column_name(&feature.name.to_string());
            if feature.is_internal() || options.columns.iter().any(|(header, _)| is_it(header)) {
                continue;
            }
            let own = categories(batch.rows().map(|(row, _)| row[1]));
            if own.is_empty() {
                continue;
            }
            let has_rules = self.knowledge().teachings.outcome(feature.name).is_some()
                || !self.knowledge().rules_where(|rule| rule.reads(feature.name)).is_empty();
            let earlier = withdrawn.iter().filter(|earlier| has_rules && earlier.predicate == feature);
            let earlier = categories(earlier.flat_map(|earlier| earlier.rows().map(|(row, _)| row[1])));
            let declared = self.ontology().declarations().flat_map(|(declaration, _)| constants(declaration));
            let declared = categories(declared.filter(|&(of, _)| of == feature).map(|(_, value)| value));
            let in_use = [self.stated_categories(feature), earlier, declared];
            let usual = |value| in_use.iter().find_map(|known| spelling_among(known, value));
            let slips: BTreeMap<Value, Value> = own
                .into_iter()
                .filter_map(|value| Some((value, usual(value).filter(|&usual| usual != value)?)))
                .collect();
            for value in batch.values.iter_mut().skip(1).step_by(2) {
                *value = slips.get(value).copied().unwrap_or(*value);
            }
            table.notes.extend(slips.iter().map(|(slip, usual)| {
                format!("\"{slip}\" was read as \"{usual}\", as {} has it already", feature.name).into()
            }));
        }
    }

    /// A note on each name in a new clause or written rule that its feature's facts spell otherwise.
    pub(super) fn report_spellings(&self, changes: &[Change]) -> Vec<String> {
        let mut used: BTreeMap<Predicate, BTreeSet<Value>> = BTreeMap::new();
        for change in changes {
            if let Change::Declaration(Direction::Add, declaration, _) = change {
                for (feature, value) in constants(declaration) {
                    used.entry(feature).or_default().insert(value);
                }
            }
        }
        let mut notes = Vec::new();
        for (feature, values) in used {
            let stated = self.stated_categories(feature);
            for value in values {
                let Some(usual) = spelling_among(&stated, value).filter(|&usual| usual != value) else { continue };
                let [feature, value, usual] = [feature.name, value, usual].map(|one| self.voice().printer().value(one));
                notes.push(format!(
                    "No {feature} is `{value}`, which is another value than `{usual}`; write `{usual}`."
                ));
            }
        }
        notes
    }

    fn stated_categories(&self, feature: Predicate) -> BTreeSet<Value> {
        categories(self.scenario().layers().flat_map(|layer| self.knowledge().database.column(layer, feature, 1)))
    }
}

/// The different values, if they are few and all names.
fn categories(values: impl Iterator<Item = Value>) -> BTreeSet<Value> {
    let mut seen = FxHashSet::default();
    for value in values {
        if seen.insert(value) && (value.kind() != Kind::Name || seen.len() > MOST_CATEGORIES) {
            return BTreeSet::new();
        }
    }
    seen.into_iter().collect()
}

/// `value` itself if it is known, or else another spelling of its word.
pub(super) fn spelling_among(known: &BTreeSet<Value>, value: Value) -> Option<Value> {
    let word = |value: Value| category_word(value.as_str().filter(|_| value.local_name().is_none())?);
    known.get(&value).copied().or_else(|| {
        let own = word(value)?;
        known.iter().copied().find(|&other| word(other).as_ref() == Some(&own))
    })
}

/// The names that a clause or written rule gives as the values of features.
fn constants(declaration: &Declaration) -> Vec<(Predicate, Value)> {
    let mut found = Vec::new();
    let mut note = |atom: &Atom| match atom.terms[..] {
        [_, Term::Value(value)] if value.kind() == Kind::Name && !atom.predicate().is_internal() => {
            found.push((atom.predicate(), value));
        }
        _ => {}
    };
    match declaration {
        Declaration::Clause(clause) => {
            note(&clause.head);
            clause.body.iter().for_each(|literal| literal.visit_atoms(&mut note));
        }
        Declaration::Rule(rule) => rule.main.relations.iter().for_each(|literal| literal.visit_atoms(&mut note)),
        _ => {}
    }
    found
}
