//! Sets of variables. A body has few, so a short list is quicker than a hash table.

use std::borrow::Borrow;

use smallvec::SmallVec;

use crate::model::Var;

#[derive(Clone, Default)]
pub struct Vars(SmallVec<[Var; 16]>);

impl Vars {
    pub fn contains(&self, var: &Var) -> bool {
        self.0.contains(var)
    }

    pub fn iter(&self) -> impl Iterator<Item = Var> {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether `var` was in the set.
    pub fn remove(&mut self, var: &Var) -> bool {
        self.0.iter().position(|other| other == var).map(|position| self.0.swap_remove(position)).is_some()
    }

    /// Returns whether `var` is new.
    pub fn insert(&mut self, var: Var) -> bool {
        let is_new = !self.contains(&var);
        if is_new {
            self.0.push(var);
        }
        is_new
    }
}

impl<V: Borrow<Var>> Extend<V> for Vars {
    fn extend<I: IntoIterator<Item = V>>(&mut self, vars: I) {
        for var in vars {
            self.insert(*var.borrow());
        }
    }
}

impl FromIterator<Var> for Vars {
    fn from_iter<I: IntoIterator<Item = Var>>(vars: I) -> Vars {
        let mut set = Vars::default();
        set.extend(vars);
        set
    }
}
