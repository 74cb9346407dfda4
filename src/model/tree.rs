//! A generic tree form for any stored type. Dumps and `rename` work on trees, so they need no code for each kind of
//! record.

use super::{Atom, MAX_ARITY, Result, Term, Value, error};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    /// A value or variable. Strings and integers are stored as values too.
    Term(Term),
    /// The name of a field or variant, `true` or `false`. When a tree is read, a name value is accepted in its place.
    Word(&'static str),
    /// An [`Atom`] or a [`Fact`](super::Fact).
    Atom(Atom),
    /// A sequence or tuple. An option is a list of zero or one items.
    List(Vec<Tree>),
    /// A struct or map. An enum variant with contents is a map with one entry.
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

    /// Fails if an atom has no arguments, or more than [`MAX_ARITY`].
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
