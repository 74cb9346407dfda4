//! Collects the grounds of a verdict on an outcome: every fact about the object that the outcome's rules read.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::Evaluator;
use crate::model::{Atom, Fact, Ground, Literal, Outcome, Predicate, Result, Scenario, Term, Value, Var};
use crate::reduce::Reasoner;

/// A pattern that matches more facts than this is left out: it describes a population, not the judged object.
const MOST_FACTS: usize = 1000;

type FactPattern = (Predicate, Vec<Option<Value>>);

impl Reasoner {
    /// Collects [`Case::grounds`](crate::model::Case::grounds) by following the atoms of each test outwards from the
    /// object.
    pub fn grounds(&self, scenario: Scenario, outcome: Outcome, object: Value) -> Result<Vec<Ground>> {
        let evaluator = self.evaluator(scenario);
        let mut walk = Walk { evaluator: &evaluator, outcome, found: BTreeMap::new() };
        for (plan, _) in self.plans_for(scenario, outcome.feature, &[object], None)? {
            plan.tests().try_for_each(|test| walk.follow(&test.body, object))?;
        }
        let ground = |((predicate, pattern), facts): (FactPattern, Vec<Fact>)| {
            let term = |(nth, value): (usize, Option<Value>)| value.map_or(Term::Var(Var::anonymous(nth)), Term::Value);
            Ground { pattern: Atom::new(predicate.name, pattern.into_iter().enumerate().map(term)), facts }
        };
        Ok(walk.found.into_iter().filter(|(_, facts)| facts.len() <= MOST_FACTS).map(ground).collect())
    }
}

struct Walk<'w> {
    evaluator: &'w Evaluator,
    outcome: Outcome,
    found: BTreeMap<FactPattern, Vec<Fact>>,
}

impl Walk<'_> {
    fn follow(&mut self, body: &[Literal], object: Value) -> Result<()> {
        let mut atoms = Vec::new();
        body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
        let mut reached = BTreeMap::from([(Outcome::subject(), BTreeSet::from([object]))]);
        while !atoms.is_empty() {
            let link = |atom: &Atom| {
                atom.terms.iter().position(|term| term.var().is_some_and(|var| reached.contains_key(&var)))
            };
            let atom = atoms.remove(atoms.iter().position(|atom| link(atom).is_some()).unwrap_or(0));
            let mut facts = Vec::new();
            match link(&atom).and_then(|place| Some((place, atom.terms[place].var()?))) {
                Some((place, var)) => {
                    for &value in reached[&var].iter().take(MOST_FACTS) {
                        facts.extend(self.read_about(&atom, place, value)?);
                    }
                }
                None => facts = self.read(atom.predicate(), constants(&atom))?,
            }
            for (place, var) in atom.terms.iter().enumerate().filter_map(|(place, term)| Some((place, term.var()?))) {
                reached.entry(var).or_insert_with(|| facts.iter().map(|fact| fact.values[place]).collect());
            }
        }
        Ok(())
    }

    /// Records and returns the facts of the atom's predicate that have `object` at position `place`. For a feature of
    /// the object itself, all its values are recorded, and so is a `no` fact.
    fn read_about(&mut self, atom: &Atom, place: usize, object: Value) -> Result<Vec<Fact>> {
        let (predicate, mut pattern) = (atom.predicate(), constants(atom));
        pattern[place] = Some(object);
        let database = self.evaluator.database();
        // A derived predicate can stay the same while the columns behind it change.
        let is_column =
            |used: &Predicate| used.arity == 2 && database.ontology().tables_with(used.name).next().is_some();
        let mut own = Vec::from_iter(database.dependencies(predicate).filter(is_column));
        own.extend((predicate.arity == 2 && place == 0 && !predicate.is_internal()).then_some(predicate));
        for feature in own.into_iter().filter(|_| place == 0) {
            if self.read(feature, vec![Some(object), None])?.is_empty() {
                self.read(Predicate::ABSENT, vec![Some(feature.name), Some(object)])?;
            }
        }
        if predicate.arity == 2 && place == 0 && !predicate.is_internal() {
            pattern[1] = None;
        }
        self.read(predicate, pattern)
    }

    fn read(&mut self, predicate: Predicate, pattern: Vec<Option<Value>>) -> Result<Vec<Fact>> {
        let key = (predicate, pattern);
        if predicate.name == self.outcome.feature || !self.evaluator.database().ontology().knows(predicate) {
            return Ok(Vec::new());
        }
        if !self.found.contains_key(&key) {
            let mut rows = self.evaluator.lookup(predicate, &key.1)?;
            rows.sort();
            self.found
                .insert(key.clone(), rows.iter().map(|row| Fact::new(predicate.name, row.iter().copied())).collect());
        }
        Ok(self.found[&key].clone())
    }
}

fn constants(atom: &Atom) -> Vec<Option<Value>> {
    atom.terms.iter().map(|term| if let Term::Value(value) = *term { Some(value) } else { None }).collect()
}
