//! Points out a constant in a condition that is probably mistyped.

use std::collections::BTreeSet;

use crate::kb::snapshot::Snapshot;
use crate::model::{Atom, Binding, Datum, Expr, Field, Kind, Literal, Message, Result, Term, Value, message};

/// Constants that can match nothing: text that lacks its language or datatype, and, if the answer was
/// empty, a name that nothing knows.
pub fn likely_slips(snapshot: &Snapshot, body: &[Literal], was_empty: bool) -> Result<Vec<Message>> {
    let mut atoms: Vec<Atom> = Vec::new();
    body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
    let mut notes = Vec::new();
    for atom in atoms.iter().filter(|atom| !atom.predicate().is_internal()) {
        for (position, term) in atom.terms.iter().enumerate() {
            let compared = body.iter().filter_map(|literal| constant_compared_with(literal, *term));
            for value in term.value(&Binding::new()).into_iter().chain(compared) {
                let unheard = || snapshot.names().note_if_unheard_of(value);
                notes.extend(
                    other_literal(snapshot, atom, position, value, was_empty)
                        .or_else(|| was_empty.then(unheard).flatten()),
                );
            }
        }
    }
    notes.dedup();
    Ok(notes)
}

/// Suggests values that are spelled like `value` but differ in type or language, if the column has those and not
/// `value`.
fn other_literal(snapshot: &Snapshot, atom: &Atom, position: usize, value: Value, was_empty: bool) -> Option<Message> {
    let (names, text) = (snapshot.names(), value.local_name().or(value.as_str())?);
    // Non-empty answers are checked too, as a typo under `not` gives too many rows. But skip names in use, which are
    // too common to scan a column for.
    if !was_empty && value.kind() == Kind::Name && names.name_index.has(value, names.ontology) {
        return None;
    }
    let (number, date) = (text.parse().ok().map(Value::number), Value::of_iso(text));
    let is_alike = |other: &Value| match other.datum() {
        Datum::Tagged(its, _) | Datum::Typed(its, _) => its == text,
        Datum::Text(its) => its == text && value.kind() == Kind::Text,
        _ => *other == value || [number, date].contains(&Some(*other)),
    };
    let database = &snapshot.knowledge().database;
    let column = snapshot.scenario().layers().flat_map(|layer| database.column(layer, atom.predicate(), position));
    let alike = BTreeSet::from_iter(column.filter(is_alike));
    (!alike.is_empty() && !alike.contains(&value)).then(|| {
        message!(
            value_written_otherwise,
            feature = atom.name,
            found = Field::first(5, alike.iter().map(|&one| message!(as_typed, text = one))),
            value
        )
    })
}

/// The `c` of `?x = c` or `?x != c`, for the variable `term`.
fn constant_compared_with(literal: &Literal, term: Term) -> Option<Value> {
    let Literal::Compare(Expr::Term(left), _, Expr::Term(right)) = *literal else { return None };
    term.var()?;
    [(left, right), (right, left)].into_iter().find(|(one, _)| *one == term)?.1.value(&Binding::new())
}
