//! Stored types as [`Tree`]s, through serde.

mod reading;
mod writing;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::wire::{FromModel, IntoModel};
use super::{common, format_1, format_2};
use crate::model::{Change, Declaration, Direction, Error, Field, Record, Result, Tree, Value, error};
use crate::store::formats::old_changes::OldChange;

/// Conversion to and from a [`Tree`], using the present format's names for fields and variants.
pub trait TreeForm: Sized {
    fn to_tree(&self) -> Result<Tree>;

    /// Checks only the tree's shape, not the type's invariants.
    fn from_tree(tree: Tree) -> Result<Self>;

    /// A copy with `map` applied to every value, including the names of predicates.
    fn map_values(&self, map: &mut impl FnMut(Value) -> Value) -> Result<Self> {
        let mut tree = self.to_tree()?;
        tree.visit_values(&mut |value| *value = map(*value));
        Self::from_tree(tree)
    }
}

macro_rules! tree_forms {
    ($($model:ty: $stored:ty),*) => {$(
        impl TreeForm for $model {
            fn to_tree(&self) -> Result<Tree> {
                write(&<$stored>::from_model(self))
            }

            fn from_tree(tree: Tree) -> Result<$model> {
                read::<$stored>(tree).map(IntoModel::into_model)
            }
        }
    )*};
}

tree_forms!(Change: format_2::Change, Record: format_2::Record, Declaration: common::Declaration<format_2::Provenance>);

/// Reads one record of a format 1 dump, as a change that adds it.
pub fn read_format_1_record(tree: Tree) -> Result<OldChange> {
    let record: format_1::Record = read(tree)?;
    write(&record)?.check_atoms()?;
    record.read(Direction::Add).ok_or_else(|| error!(record_lists_inconsistent))
}

fn write(stored: &impl Serialize) -> Result<Tree> {
    stored.serialize(writing::Writer::COMPACT)
}

fn read<T: DeserializeOwned>(tree: Tree) -> Result<T> {
    T::deserialize(tree)
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        error!(record_invalid, cause = Field::text(message))
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        error!(record_invalid, cause = Field::text(message))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::{Atom, Clause, Literal, Term, Var};

    fn clause(name: Value) -> Declaration {
        let values = [name, Value::UNKNOWN, Value::integer(-1 << 40), Value::date(jiff::civil::date(2024, 2, 29))];
        let body = vec![Literal::Atom(Atom::new(name, values.map(Term::Value)))];
        Declaration::Clause(Arc::new(Clause { head: Atom::new(name, [Term::Var(Var::named("Clause"))]), body }))
    }

    #[test]
    fn mapping_reaches_every_value_and_no_variable_string_or_variant() {
        let (old, new) = (Value::name("Clause"), Value::iri("urn:new"));
        let mut map = |value| if value == old { new } else { value };
        let prefix = Declaration::Prefix { prefix: "Clause".into(), iri: String::new() };
        assert_eq!(clause(old).map_values(&mut map).unwrap(), clause(new));
        assert_eq!(prefix.map_values(&mut map).unwrap(), prefix);
    }
}
