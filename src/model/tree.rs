//! Any stored type as a tree of terms. Dumps and `rename` work on trees, and so cover every kind
//! of record without knowing one.

use super::{Atom, MAX_ARITY, Result, Term, Value, error};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// Refuses an atom that no predicate could have.
    pub fn check_atoms(&self) -> Result<()> {
        match self {
            Tree::Atom(atom) if !(1..=MAX_ARITY).contains(&atom.terms.len()) => {
                Err(error!(arity_out_of_range, name = atom.name, most = MAX_ARITY))
            }
            Tree::List(items) => items.iter().try_for_each(Tree::check_atoms),
            Tree::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).try_for_each(Tree::check_atoms),
            _ => Ok(()),
        }
    }

    pub fn value(value: Value) -> Tree {
        Tree::Term(Term::Value(value))
    }

    pub fn variant(name: &'static str, contents: Tree) -> Tree {
        Tree::Map(vec![(Tree::Word(name), contents)])
    }
}
