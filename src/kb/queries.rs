//! `?-`: Datalog queries.

use std::collections::BTreeSet;

use super::reply::listed;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::engine::{Reading, check_safety};
use crate::model::{Atom, Binding, Cell, Datum, Expr, Kind, Literal, Result, Table, Term, Value};

impl Transaction {
    pub(super) fn query(&self, body: &[Literal]) -> Result<Reply> {
        check_safety(&[], body, &[])?;
        let mut vars = Literal::outer_vars(body);
        vars.retain(|var| !var.is_anonymous());
        let mut rows = self.reasoner().evaluator(self.scenario()).ask(body, &Binding::new(), &vars, Reading::Closed)?;
        // A cell with its text takes about this much.
        self.budget().check_memory(rows.len() * (vars.len() + 1) * 2 * size_of::<Cell>())?;
        rows.sort();
        let (voice, mut table) = (self.voice(), Table::new(&vars.iter().map(|var| var.name()).collect::<Vec<_>>()));
        table.rows.reserve(rows.len());
        for row in rows.iter() {
            if table.rows.len() % 65_536 == 65_535 {
                self.budget().check()?;
            }
            table.push(row.iter().map(|&value| voice.cell(value)).collect::<Vec<_>>());
        }
        let mut reply = Reply::of(table, if vars.is_empty() { Layout::Truth } else { Layout::Table });
        reply.notes = self.likely_slips(body, rows.is_empty())?;
        Ok(reply)
    }

    /// Constants that can match nothing: text that lacks its language or datatype, and, if the answer was
    /// empty, a name that nothing knows.
    pub fn likely_slips(&self, body: &[Literal], was_empty: bool) -> Result<Vec<String>> {
        let mut atoms: Vec<Atom> = Vec::new();
        body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
        let mut notes = Vec::new();
        for atom in atoms.iter().filter(|atom| !atom.predicate().is_internal()) {
            for (position, term) in atom.terms.iter().enumerate() {
                let compared = body.iter().filter_map(|literal| constant_compared_with(literal, *term));
                for value in term.value(&Binding::new()).into_iter().chain(compared) {
                    let unheard = || self.voice().unheard_of(value).map(|error| sentence(error.message()));
                    notes.extend(
                        self.other_literal(atom, position, value, was_empty)
                            .or_else(|| was_empty.then(unheard).flatten()),
                    );
                }
            }
        }
        notes.dedup();
        Ok(notes)
    }

    /// Points to the values that read like `value`, where the column has those and not `value` itself.
    fn other_literal(&self, atom: &Atom, position: usize, value: Value, was_empty: bool) -> Option<String> {
        let (voice, text) = (self.voice(), value.local_name().or(value.as_str())?);
        // Under `not` a slip gives too many rows. A name that is in use is too common to read a column for.
        if !was_empty && value.kind() == Kind::Name && voice.vocabulary.has(value, voice.ontology) {
            return None;
        }
        let (number, date) = (text.parse().ok().map(Value::number), text.parse().ok().map(Value::date));
        let is_alike = |other: &Value| match other.datum() {
            Datum::Tagged(its, _) | Datum::Typed(its, _) => its == text,
            Datum::Text(its) => its == text && value.kind() == Kind::Text,
            _ => *other == value || [number, date].contains(&Some(*other)),
        };
        let database = &self.knowledge().database;
        let column = self.scenario().layers().flat_map(|layer| database.column(layer, atom.predicate(), position));
        let alike = BTreeSet::from_iter(column.filter(is_alike));
        (!alike.is_empty() && !alike.contains(&value)).then(|| {
            let [feature, typed] = [atom.name, value].map(|one| voice.printer().value(one));
            let meant = listed(alike.iter().map(|&one| format!("`{}`", voice.printer().value(one))), 5);
            format!("`{feature}` has {meant} there, but not `{typed}`, which is another value.")
        })
    }
}

/// The `c` of `?x = c` or `?x != c`, for the variable `term`.
fn constant_compared_with(literal: &Literal, term: Term) -> Option<Value> {
    let Literal::Compare(Expr::Term(left), _, Expr::Term(right)) = *literal else { return None };
    term.var()?;
    [(left, right), (right, left)].into_iter().find(|(one, _)| *one == term)?.1.value(&Binding::new())
}

/// An error's message as a note.
pub(super) fn sentence(message: &str) -> String {
    let mut characters = message.chars();
    let start: String = characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect();
    if start.ends_with('?') { start } else { start + "." }
}
