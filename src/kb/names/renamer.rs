//! Applies a file's recorded renamings as it is read, and detects when they would merge two of its names.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::model::{Datum, Field, Renaming, Result, Value, error};

#[derive(Clone, Default)]
pub struct Renamer {
    pub renamings: Vec<Renaming>,
    /// For each resulting name, the first name in the file that led to it.
    written: RefCell<FxHashMap<Value, Value>>,
    /// Two different names in the file, and the one name that both became.
    clash: RefCell<Option<[Value; 3]>>,
    /// The new names of the file's own `rename` statements.
    own: Vec<String>,
}

impl Renamer {
    pub fn new(renamings: impl Iterator<Item = Renaming>) -> Renamer {
        Renamer { renamings: renamings.collect(), ..Renamer::default() }
    }

    pub fn follow(&self, name: Value) -> Value {
        self.reading(name, Renaming::follow(&self.renamings, name))
    }

    /// Records that the file's `name` is read as `now`, and returns `now`.
    pub fn reading(&self, name: Value, now: Value) -> Value {
        if !self.renamings.is_empty() && matches!(name.datum(), Datum::Name(_) | Datum::Iri(_) | Datum::Blank(_)) {
            let first = *self.written.borrow_mut().entry(now).or_insert(name);
            let is_local = |plain: Value, iri: Value| iri.local_name().map(Datum::Name) == Some(plain.datum());
            let is_one_name =
                first == name || (first != now && name != now && (is_local(first, name) || is_local(name, first)));
            // Match by substring, as the names of numbered objects and of an outcome's task contain the new name.
            if !is_one_name && !self.own.iter().any(|own| now.to_string().contains(own)) {
                self.clash.borrow_mut().get_or_insert([first, name, now]);
            }
        }
        now
    }

    /// Records that the file itself renames something to `to`, so using both the old and the new name is no clash.
    pub fn allow(&mut self, to: Value) {
        self.own.push(to.to_string());
        self.clash.take();
    }

    /// Fails if two of the names so far were read as one.
    pub fn check(&self) -> Result<()> {
        let Some([first, second, now]) = *self.clash.borrow() else { return Ok(()) };
        let old = if first == now { second } else { first };
        let is_unclear = first.to_string() == second.to_string() || old.to_string() == now.to_string();
        let shown = |name: Value| match name.datum() {
            Datum::Iri(iri) if is_unclear => Field::Code(format!("<{iri}>")),
            _ => Field::Label(name),
        };
        let [first, second, old, now] = [first, second, old, now].map(shown);
        Err(error!(renamed_names_merge, first, second, old, now))
    }
}
