//! Any stored type as a tree of terms. Dumps and `rename` work on trees, and so cover every kind
//! of record without knowing one.

mod reading;
mod writing;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Atom, Error, Result, Term, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    /// A value or variable; also a string, as text, and a whole number.
    Term(Term),
    /// The name of a field or variant, `true` or `false`. A name does as well when it is read.
    Word(&'static str),
    /// An [`Atom`] or a [`Fact`](super::Fact).
    Atom(Atom),
    /// A sequence or tuple; or an option, as none or one.
    List(Vec<Tree>),
    /// A struct or map; or a variant with contents, as one entry.
    Map(Vec<(Tree, Tree)>),
}

impl Tree {
    pub fn of(data: &impl Serialize) -> Result<Tree> {
        data.serialize(writing::Writer::COMPACT)
    }

    /// Only the shape is checked, and none of the type's invariants.
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        T::deserialize(self)
    }

    /// `data` with each of its values, also those that name predicates, replaced by `map`'s.
    pub fn map_values<T: Serialize + DeserializeOwned>(data: &T, map: &mut impl FnMut(Value) -> Value) -> Result<T> {
        let mut tree = Tree::of(data)?;
        tree.visit_values(&mut |value| *value = map(*value));
        tree.read()
    }

    pub fn visit_values(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match self {
            Tree::Term(Term::Value(value)) => visit(value),
            Tree::Term(Term::Var(_)) | Tree::Word(_) => {}
            Tree::Atom(atom) => {
                visit(&mut atom.name);
                for term in &mut atom.terms {
                    if let Term::Value(value) = term {
                        visit(value);
                    }
                }
            }
            Tree::List(items) => items.iter_mut().for_each(|item| item.visit_values(visit)),
            Tree::Map(entries) => {
                entries.iter_mut().flat_map(|(key, item)| [key, item]).for_each(|tree| tree.visit_values(visit));
            }
        }
    }

    fn value(value: Value) -> Tree {
        Tree::Term(Term::Value(value))
    }

    fn variant(name: &'static str, contents: Tree) -> Tree {
        Tree::Map(vec![(Tree::Word(name), contents)])
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::new(message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::new(message.to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;
    use crate::model::{Fact, Var};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Shape {
        Unit,
        Pair(u64, f64),
        Fields { label: String, truth: bool, maybe: Option<Option<Value>> },
        Nested(BTreeMap<Var, (Fact, Term)>),
    }

    fn shapes(name: Value) -> Vec<Shape> {
        let values = [name, Value::UNKNOWN, Value::integer(-1 << 40), Value::date(jiff::civil::date(2024, 2, 29))];
        vec![
            Shape::Unit,
            Shape::Pair(u64::MAX, 1e-300),
            Shape::Fields { label: "Unit".into(), truth: true, maybe: Some(Some(name)) },
            Shape::Fields { label: String::new(), truth: false, maybe: Some(None) },
            Shape::Nested([(Var::named("Unit"), (Fact::new(name, values), Term::Var(Var::named("Unit"))))].into()),
        ]
    }

    #[test]
    fn mapping_reaches_every_value_and_no_variable_string_or_variant() {
        let (old, new) = (Value::name("Unit"), Value::iri("urn:new"));
        let mapped = Tree::map_values(&shapes(old), &mut |value| if value == old { new } else { value });
        assert_eq!(mapped.unwrap(), shapes(new));
    }
}
