//! Merges several conditions on one subject into a single readable body.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Literal, Ontology, Outcome, Quality, Term, Value, Var};

/// The conjunction of `bodies`, which share no variable but [`Outcome::subject`]. Each single-valued feature of the
/// subject is read only once, and variables whose names clash are numbered.
pub fn conjoin<'b>(ontology: &Ontology, bodies: impl IntoIterator<Item = &'b Vec<Literal>>) -> Vec<Literal> {
    let subject = Outcome::subject();
    let mut apart = Vec::new();
    for (nth, body) in bodies.into_iter().enumerate() {
        // A typed name cannot contain a space, so these temporary names clash with none.
        let mut mark = |term| match term {
            Term::Var(var) if var != subject => Term::Var(Var::named(&format!("{} {nth}", var.name()))),
            _ => term,
        };
        apart.extend(body.iter().map(|literal| literal.map_terms(&mut mark)));
    }
    let names = BTreeMap::from([(subject, subject)]);
    VariableScope { ontology, names, taken: BTreeSet::from([subject]), columns: BTreeMap::new() }.rename(&apart)
}

#[derive(Clone)]
struct VariableScope<'a> {
    ontology: &'a Ontology,
    names: BTreeMap<Var, Var>,
    taken: BTreeSet<Var>,
    /// The variable that holds the subject's value, for each single-valued feature.
    columns: BTreeMap<Value, Var>,
}

impl VariableScope<'_> {
    fn rename(mut self, body: &[Literal]) -> Vec<Literal> {
        let mut kept = Vec::new();
        for literal in body {
            if let Some((feature, var)) = self.column_read(literal) {
                if let Some(&known) = self.columns.get(&feature) {
                    self.names.insert(var, known);
                    continue;
                }
                let name = self.name(var);
                self.columns.insert(feature, name);
            }
            kept.push(literal);
        }
        for var in Literal::outer_vars(body) {
            self.name(var);
        }
        let renamed = kept.into_iter().map(|literal| match literal {
            Literal::Not(inner) => Literal::Not(self.clone().rename(inner)),
            _ => {
                let mut inner = self.clone();
                literal.map_terms(&mut |term| term.var().map_or(term, |var| Term::Var(inner.name(var))))
            }
        });
        renamed.collect()
    }

    fn column_read(&self, literal: &Literal) -> Option<(Value, Var)> {
        let Literal::Atom(atom) = literal else { return None };
        let [Term::Var(subject), Term::Var(var)] = atom.terms[..] else { return None };
        let is_new = subject == Outcome::subject() && !var.is_anonymous() && !self.names.contains_key(&var);
        (is_new && self.ontology.has_quality(atom.name, Quality::Single)).then_some((atom.name, var))
    }

    fn name(&mut self, var: Var) -> Var {
        if let Some(&name) = self.names.get(&var) {
            return name;
        }
        let stem = var.name().split(' ').next().unwrap_or_default();
        let numbered = |number: usize| match number {
            _ if var.is_anonymous() => Var::anonymous(number),
            1 => Var::named(stem),
            _ => Var::named(&format!("{stem}_{number}")),
        };
        let name = (1..).map(numbered).find(|name| !self.taken.contains(name)).unwrap_or(var);
        self.taken.insert(name);
        self.names.insert(var, name);
        name
    }
}
