//! Warns when a clause spells a value differently from the facts: `North` and `north` are two values.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::exchange::{MOST_CATEGORIES, category_word};
use crate::kb::snapshot::TransactionView;
use crate::model::{Atom, Change, Declaration, Direction, Kind, Message, Predicate, Term, Value, message};

/// A note on each name in a new clause or written rule that its feature's facts spell otherwise.
pub fn report_spellings(view: &TransactionView, changes: &[Change]) -> Vec<Message> {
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
        let stated = stated_categories(view, feature);
        for value in values {
            let Some(usual) = spelling_among(&stated, value).filter(|&usual| usual != value) else { continue };

            notes.push(message!(value_spelled_otherwise, feature = feature.name, value, usual));
        }
    }
    notes
}

pub fn stated_categories(view: &TransactionView, feature: Predicate) -> BTreeSet<Value> {
    categories(view.scenario().layers().flat_map(|layer| view.knowledge().database.column(layer, feature, 1)))
}

/// The distinct values, if they are few and all names. Otherwise empty.
pub fn categories(values: impl Iterator<Item = Value>) -> BTreeSet<Value> {
    let mut seen = FxHashSet::default();
    for value in values {
        if seen.insert(value) && (value.kind() != Kind::Name || seen.len() > MOST_CATEGORIES) {
            return BTreeSet::new();
        }
    }
    seen.into_iter().collect()
}

/// `value` itself if it is known, or else another spelling of its word.
pub fn spelling_among(known: &BTreeSet<Value>, value: Value) -> Option<Value> {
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
