//! The atoms by which a body gets from its subject to each other variable, and the way back along them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::model::{Atom, Literal, Result, Term, Value, Var};

#[derive(Clone)]
pub struct Links<'a> {
    /// How each variable is reached. The subject has no link.
    reached: BTreeMap<Var, Option<Link<'a>>>,
    /// Whether each variable other than the subject is the value of just one atom, and not in the head. A missing link then
    /// leaves its value unknown, and neither another atom nor a caller can supply one.
    is_tree: bool,
}

#[derive(Clone, Copy)]
struct Link<'a> {
    atom: &'a Atom,
    /// The variable that is nearer to the subject, with its column.
    from: (Var, usize),
    to: usize,
}

impl<'a> Links<'a> {
    /// The subject is the first term of the head.
    pub fn from(head: &[Term], body: &[Literal]) -> Links<'a> {
        let subject = head.first().and_then(|term| term.var());
        let (mut values, mut is_tree) = (BTreeSet::from_iter(head.iter().filter_map(|term| term.var())), true);
        for literal in body {
            literal.visit_atoms(&mut |atom| {
                let later = atom.terms.iter().skip(1 + atom.predicate().subject_column());
                later.filter_map(|term| term.var()).for_each(|var| is_tree &= values.insert(var));
            });
        }
        Links { reached: subject.map(|subject| (subject, None)).into_iter().collect(), is_tree }
    }

    /// With the links of a further conjunction. Only stated facts serve, so that no rule has to run.
    pub fn extended(&self, body: &'a [Literal], sides: &[Rc<Evaluator>; 2]) -> Links<'a> {
        let mut links = self.clone();
        while let Some((var, link)) = body.iter().find_map(|literal| {
            let Literal::Atom(atom) = literal else { return None };
            let vars = || atom.terms.iter().enumerate().filter_map(|(column, term)| Some((term.var()?, column)));
            let from = vars().find(|(var, _)| links.reached.contains_key(var))?;
            let (var, to) = vars().find(|(var, _)| !links.reached.contains_key(var))?;
            let serves = |side: &Rc<Evaluator>| {
                side.catalog.derived(atom.predicate(), Reading::Closed).is_none()
                    && (self.is_tree && from.1 == 0 || !side.database().schema().reaches_open(atom))
            };
            sides.iter().all(serves).then_some((var, Link { atom, from, to }))
        }) {
            links.reached.insert(var, Some(link));
        }
        links
    }

    /// The subjects from which `var` can get one of the values, in either state. `None` if that is not known.
    pub fn subjects(
        &self,
        mut var: Var,
        mut values: BTreeSet<Value>,
        sides: &[Rc<Evaluator>; 2],
    ) -> Result<Option<BTreeSet<Value>>> {
        while let Some(Some(Link { atom, from, to })) = self.reached.get(&var) {
            let mut pattern = vec![None; atom.terms.len()];
            for value in std::mem::take(&mut values) {
                pattern[*to] = Some(value);
                for side in sides {
                    values.extend(side.lookup(atom.predicate(), &pattern)?.iter().map(|row| row[from.1]));
                }
            }
            var = from.0;
        }
        Ok(self.reached.contains_key(&var).then_some(values))
    }
}
