//! Warns when a clause spells a value differently from the facts: `North` and `north` are two values.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::exchange::{MOST_CATEGORIES, category_word};
use crate::kb::snapshot::TransactionView;
use crate::model::{
    Atom, Binding, Change, Declaration, Direction, Expr, Kind, Literal, Message, Predicate, Scenario, Term, Value,
    message,
};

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
        let stated = Spellings::among(stated_categories(view, feature));
        for value in values {
            let Some(usual) = stated.usual(value).filter(|&usual| usual != value) else { continue };

            notes.push(message!(value_spelled_otherwise, feature = feature.name, value, usual));
        }
    }
    notes
}

pub fn stated_categories(view: &TransactionView, feature: Predicate) -> BTreeSet<Value> {
    categories(view.scenario().layers().flat_map(|layer| view.knowledge().database.column(layer, feature, 1)))
}

/// The names that clauses and rules give the feature, compare it with, or look it up among.
pub fn names_in_rules(view: &TransactionView, feature: Predicate) -> BTreeSet<Value> {
    let (teachings, mut names) = (&view.knowledge().teachings, Vec::new());
    let written = view.ontology().declarations().flat_map(|(declaration, _)| {
        let head = if let Declaration::Clause(clause) = declaration { Some(&clause.head) } else { None };
        declaration.conditions().into_iter().map(move |body| (head, body))
    });
    let taught = teachings.rules().flat_map(|rule| rule.conditions()).map(|one| (None, &one.relations[..]));
    for (head, body) in written.chain(taught) {
        let mut note = |atom: &Atom| match atom.terms[..] {
            [_, Term::Value(value)] if atom.name == feature.name => names.push(value),
            [_, var] if atom.name == feature.name => values_met(view, feature, var, body, &mut names),
            _ => {}
        };
        head.into_iter().for_each(&mut note);
        body.iter().for_each(|literal| literal.visit_atoms(&mut note));
    }
    let lists = teachings.outcomes().flat_map(|definition| &definition.lists);
    let learned = lists.flat_map(|list| &list.categories).filter(|seen| seen.feature == feature.name);
    names.extend(learned.flat_map(|seen| &seen.values));
    names.into_iter().filter(|name| name.kind() == Kind::Name).collect()
}

/// Adds the values that `body` compares the feature's variable with, or looks it up among.
fn values_met(view: &TransactionView, feature: Predicate, var: Term, body: &[Literal], met: &mut Vec<Value>) {
    for literal in body {
        match literal {
            Literal::Compare(Expr::Term(left), _, Expr::Term(right)) if [left, right].contains(&&var) => {
                met.extend([left, right].into_iter().filter_map(|side| side.value(&Binding::new())));
            }
            Literal::Atom(atom) if atom.predicate() != feature => {
                let column = |at| view.knowledge().database.column(Scenario::SHARED, atom.predicate(), at);
                let stated = (0..atom.terms.len()).filter(|&at| atom.terms[at] == var).flat_map(column);
                met.extend(categories(stated));
            }
            _ => literal.inner_bodies().iter().for_each(|inner| values_met(view, feature, var, inner, met)),
        }
    }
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

/// Names, to be found under any spelling of their words.
pub struct Spellings {
    known: BTreeSet<Value>,
    by_word: FxHashMap<String, Value>,
}

impl Spellings {
    pub fn among(known: BTreeSet<Value>) -> Spellings {
        let by_word = known.iter().rev().filter_map(|&name| Some((word(name)?, name))).collect();
        Spellings { known, by_word }
    }

    /// `value` itself if it is known, or else another spelling of its word.
    pub fn usual(&self, value: Value) -> Option<Value> {
        let respelled = || (!self.by_word.is_empty()).then(|| self.by_word.get(&word(value)?))?;
        self.known.get(&value).or_else(respelled).copied()
    }
}

fn word(name: Value) -> Option<String> {
    category_word(name.as_str().filter(|_| name.local_name().is_none())?)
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
