//! Printing records, as the trees that `restore record` reads.

use super::{Printer, commas};
use crate::model::{Term, Tree};
use crate::syntax::lexer::Tok;
use crate::syntax::quoting::{is_one_token, quote};

/// A list or map that would be wider than this many bytes is printed with one item on each line.
const WIDTH: usize = 100;

impl Printer<'_> {
    pub fn tree(&self, tree: &Tree) -> String {
        self.indented(tree, 0)
    }

    fn indented(&self, tree: &Tree, depth: usize) -> String {
        let (open, items, close): (_, Vec<String>, _) = match tree {
            Tree::Term(term) => return self.exact_term(*term),
            Tree::Word(word) => return (*word).to_owned(),
            Tree::Atom(atom) => {
                return format!("{}({})", self.value(atom.name), commas(&atom.terms, |&term| self.exact_term(term)));
            }
            // A single item adds no level of indentation.
            Tree::List(items) if items.len() == 1 => return format!("({})", self.indented(&items[0], depth)),
            Tree::Map(entries) if entries.len() == 1 => return format!("{{{}}}", self.entry(&entries[0], depth)),
            Tree::List(items) => ('(', items.iter().map(|item| self.indented(item, depth + 1)).collect(), ')'),
            Tree::Map(entries) => ('{', entries.iter().map(|entry| self.entry(entry, depth + 1)).collect(), '}'),
        };
        let margin = "  ".repeat(depth);
        let length: usize = items.iter().map(|item| item.len() + 2).sum();
        if items.is_empty() || margin.len() + length <= WIDTH {
            format!("{open}{}{close}", items.join(", "))
        } else {
            format!("{open}\n{margin}  {}\n{margin}{close}", items.join(&format!(",\n{margin}  ")))
        }
    }

    fn entry(&self, (key, item): &(Tree, Tree), depth: usize) -> String {
        format!("{}: {}", self.indented(key, depth), self.indented(item, depth))
    }

    fn exact_term(&self, term: Term) -> String {
        match term {
            Term::Var(var) if !is_one_token(&var.to_string(), Tok::Variable) => format!("?{}", quote(var.name(), '\'')),
            _ => self.term(term),
        }
    }
}
