//! Evaluates each condition once, for all the objects together.

use std::collections::hash_map::Entry;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use super::column::Column;
use crate::engine::{Evaluator, Reading};
use crate::model::{Atom, Binding, Ensemble, Literal, Predicate, Quality, Result, Scenario, Term, Value};
use crate::reduce::Reasoner;

/// Up to so many objects are asked about one by one, on the statement's own evaluator.
const FEW: usize = 32;

/// For each object, a bit in each.
pub struct Truth {
    pub certain: Vec<u64>,
    pub possible: Vec<u64>,
}

impl Truth {
    pub fn is_certain(&self, object: usize) -> bool {
        has(&self.certain, object)
    }

    pub fn is_possible(&self, object: usize) -> bool {
        has(&self.possible, object)
    }
}

struct Objects<'a> {
    all: &'a [Value],
    positions: FxHashMap<Value, usize>,
    /// A concept that they all have, through which the engine can list them.
    concept: Option<Value>,
}

/// `bodies` are conditions on [`Ensemble::subject`].
pub fn truths(
    reasoner: &Reasoner,
    scenario: Scenario,
    bodies: &[&[Literal]],
    all: &[Value],
    concept: Option<Value>,
) -> Result<Vec<Truth>> {
    let (database, budget, evaluator) = (&reasoner.knowledge.database, &reasoner.budget, reasoner.evaluator(scenario));
    budget.check_memory(bodies.len() * all.len() / 4)?;
    let mut concept = concept.filter(|_| all.len() > FEW);
    if let Some(name) = concept {
        let members = evaluator.lookup(Predicate::concept(name), &[None])?.len();
        concept = concept.filter(|_| members < all.len() * 16);
    }
    let objects = Objects { all, positions: all.iter().copied().zip(0..).collect(), concept };

    if all.len() <= FEW {
        return bodies.iter().map(|body| objects.truth(&evaluator, body)).collect();
    }
    let mut columns: FxHashMap<Value, Column> = FxHashMap::default();
    for feature in bodies.iter().filter_map(|body| only_column(&evaluator, body)) {
        if let Entry::Vacant(entry) = columns.entry(feature) {
            entry.insert(Column::new(&evaluator, feature, all, &objects.positions)?);
        }
    }
    let truth = |evaluator: &mut Evaluator, body: &&[Literal]| {
        budget.check()?;
        match only_column(evaluator, body) {
            Some(feature) => columns[&feature].truth(evaluator, body, all),
            None => objects.truth(evaluator, body),
        }
    };
    bodies.par_iter().map_init(|| Evaluator::new(database, scenario, budget), truth).collect()
}

impl Objects<'_> {
    fn truth(&self, evaluator: &Evaluator, body: &[Literal]) -> Result<Truth> {
        let certain = self.holding(evaluator, body, Reading::Certain)?;
        let is_open = evaluator.may_be_unknown(body);
        let possible = if is_open { self.holding(evaluator, body, Reading::Possible)? } else { certain.clone() };
        Ok(Truth { certain, possible })
    }

    fn holding(&self, evaluator: &Evaluator, body: &[Literal], reading: Reading) -> Result<Vec<u64>> {
        let mut bits = vec![0; self.all.len().div_ceil(64)];
        let mut mark = |object: usize| bits[object / 64] |= 1 << (object % 64);
        let Some(concept) = self.concept else {
            for (position, &object) in self.all.iter().enumerate() {
                if evaluator.holds(body, &given(object), reading)? {
                    mark(position);
                }
            }
            return Ok(bits);
        };
        let subject = Ensemble::subject();
        let member = Literal::Atom(Atom::new(concept, [Term::Var(subject)]));
        let body = Vec::from_iter([member].into_iter().chain(body.iter().cloned()));
        let rows = evaluator.ask(&body, &Binding::new(), &[subject], reading)?;
        rows.iter().filter_map(|row| self.positions.get(&row[0])).for_each(|&position| mark(position));
        Ok(bits)
    }
}

/// The single feature of the subject that is all that `body` reads.
fn only_column(evaluator: &Evaluator, body: &[Literal]) -> Option<Value> {
    let subject = Term::Var(Ensemble::subject());
    let (mut features, mut mentions) = (Vec::new(), 0);
    for literal in body {
        literal.visit_atoms(&mut |atom| {
            features.push((atom.terms.len() == 2 && atom.terms[0] == subject).then_some(atom.name))
        });
        literal.visit_terms(&mut |term| mentions += usize::from(term == subject));
    }
    let [Some(feature)] = features[..] else { return None };
    // Nothing keeps a derived feature to one value.
    let is_stated = || evaluator.database().dependencies(Predicate::feature(feature)).all(|used| used.name == feature);
    (mentions == 1 && evaluator.database().ontology().has_quality(feature, Quality::Single) && is_stated())
        .then_some(feature)
}

pub fn given(object: Value) -> Binding {
    Binding::from([(Ensemble::subject(), object)])
}

pub fn has(bits: &[u64], object: usize) -> bool {
    bits[object / 64] >> (object % 64) & 1 == 1
}

/// The objects whose bit is set.
pub fn ones(bits: &[u64]) -> impl Iterator<Item = usize> {
    bits.iter().enumerate().flat_map(|(word, &set)| {
        let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| word * 64 + rest.trailing_zeros() as usize)
    })
}
