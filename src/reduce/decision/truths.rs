//! Evaluates each condition once, for all the objects together.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::column::SortedColumn;
use crate::engine::{Evaluator, Reading};
use crate::model::{Atom, Binding, Literal, Outcome, Predicate, Quality, Result, Scenario, Scope, Term, Value};
use crate::reduce::Reasoner;

/// Up to this many objects are queried one by one, on the statement's own evaluator.
const FEW: usize = 32;

/// A three-valued result for many objects, as two bit sets: whether a test certainly holds, and whether it might.
#[derive(Clone)]
pub struct Truth {
    pub certain: Vec<u64>,
    pub possible: Vec<u64>,
}

impl Truth {
    /// The conjunction of `truths`. `objects` is the number of objects.
    pub fn all(objects: usize, truths: &[Truth]) -> Truth {
        Truth::fold(objects, u64::MAX, truths, |word, other| word & other)
    }

    /// The disjunction of `truths`. `objects` is the number of objects.
    pub fn any(objects: usize, truths: &[Truth]) -> Truth {
        Truth::fold(objects, 0, truths, |word, other| word | other)
    }

    fn fold(objects: usize, start: u64, truths: &[Truth], combine: fn(u64, u64) -> u64) -> Truth {
        let side = |of: fn(&Truth) -> &[u64]| {
            let word = |at| truths.iter().fold(start, |word, truth| combine(word, of(truth)[at]));
            (0..objects.div_ceil(64)).map(word).collect()
        };
        Truth { certain: side(|truth| &truth.certain), possible: side(|truth| &truth.possible) }
    }

    /// A copy that is unknown (possible, but not certain) for each object for which `doubt` is certain.
    pub(super) fn unknown_where(&self, doubt: &Truth) -> Truth {
        Truth {
            certain: self.certain.iter().zip(&doubt.certain).map(|(word, doubt)| word & !doubt).collect(),
            possible: self.possible.iter().zip(&doubt.certain).map(|(word, doubt)| word | doubt).collect(),
        }
    }

    pub fn is_certain(&self, object: usize) -> bool {
        has(&self.certain, object)
    }

    pub fn is_possible(&self, object: usize) -> bool {
        has(&self.possible, object)
    }
}

struct Subjects<'a> {
    all: &'a [Value],
    positions: FxHashMap<Value, usize>,
    /// A concept that all the objects have. With it, one query replaces a query for each object.
    concept: Option<Value>,
    /// For each column that is read, the objects with no value in it.
    blanks: FxHashMap<Value, Vec<usize>>,
}

impl Reasoner {
    /// Evaluates each body, a condition on [`Outcome::subject`], for each object in `all`.
    pub fn truths(
        &self,
        scenario: Scenario,
        bodies: &[&[Literal]],
        all: &[Value],
        concept: Option<Value>,
    ) -> Result<Vec<Truth>> {
        let (database, budget, evaluator) = (&self.knowledge.database, &self.budget, self.evaluator(scenario));
        budget.check_memory(bodies.len() * all.len() / 4)?;
        let concept =
            concept.filter(|&name| all.len() > FEW && !evaluator.are_few(all.len(), Predicate::concept(name)));
        let positions = all.iter().copied().zip(0..).collect();
        let mut objects = Subjects { all, positions, concept, blanks: FxHashMap::default() };
        let read = bodies.iter().filter(|body| all.len() > FEW || evaluator.may_be_unknown(body));
        let read = FxHashSet::from_iter(read.filter_map(|body| own_features(body)).flatten());
        let mut columns: FxHashMap<Value, SortedColumn> = FxHashMap::default();
        for feature in read.into_iter().filter(|&feature| is_column(&evaluator, feature)) {
            let blanks = if all.len() <= FEW {
                (0..all.len()).filter(|&at| self.stated_value(scenario, feature, all[at]).is_none()).collect()
            } else {
                let column = SortedColumn::new(&evaluator, feature, all, &objects.positions)?;
                columns.entry(feature).or_insert(column).blanks().collect()
            };
            objects.blanks.insert(feature, blanks);
        }
        if all.len() <= FEW {
            return bodies.iter().map(|body| objects.truth(&evaluator, body)).collect();
        }
        let truth = |evaluator: &mut Evaluator, body: &&[Literal]| {
            budget.check()?;
            match own_features(body).as_deref() {
                Some([only]) if let Some(column) = columns.get(only) => column.truth(evaluator, body, all),
                _ => objects.truth(evaluator, body),
            }
        };
        let scope = Scope::current();
        // SAFETY: the scope outlives these jobs and their results, and no other job runs inside one.
        let in_scope = |evaluator: &mut Evaluator, body| unsafe { scope.run(|| truth(evaluator, body)) };
        bodies.par_iter().map_init(|| Evaluator::new(database, scenario, budget), in_scope).collect()
    }
}

impl Subjects<'_> {
    fn truth(&self, evaluator: &Evaluator, body: &[Literal]) -> Result<Truth> {
        let certain = self.holding(evaluator, body, Reading::Certain)?;
        let mut possible = certain.clone();
        if !evaluator.may_be_unknown(body) {
            return Ok(Truth { certain, possible });
        }
        let blanks = |features: Vec<Value>| features.iter().map(|feature| self.blanks.get(feature)).collect();
        let Some(blanks): Option<Vec<_>> = own_features(body).and_then(blanks) else {
            return Ok(Truth { certain, possible: self.holding(evaluator, body, Reading::Possible)? });
        };
        // The certain and possible readings differ only for an object that lacks one of the values.
        for &object in blanks.into_iter().flatten() {
            if !has(&possible, object) && evaluator.holds(body, &given(self.all[object]), Reading::Possible)? {
                possible[object / 64] |= 1 << (object % 64);
            }
        }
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
        let subject = Outcome::subject();
        let member = Literal::Atom(Atom::new(concept, [Term::Var(subject)]));
        let body = Vec::from_iter([member].into_iter().chain(body.iter().cloned()));
        let rows = evaluator.ask(&body, &Binding::new(), &[subject], reading)?;
        rows.iter().filter_map(|row| self.positions.get(&row[0])).for_each(|&position| mark(position));
        Ok(bits)
    }
}

/// The feature of each atom, if `body` reads nothing but features of the subject.
fn own_features(body: &[Literal]) -> Option<Vec<Value>> {
    let subject = Term::Var(Outcome::subject());
    let (mut features, mut mentions) = (Vec::new(), 0);
    for literal in body {
        literal.visit_atoms(&mut |atom| {
            features.push((atom.terms.len() == 2 && atom.terms[0] == subject).then_some(atom.name))
        });
        literal.visit_terms(&mut |term| mentions += usize::from(term == subject));
    }
    (mentions == features.len()).then(|| features.into_iter().collect())?
}

/// Whether the feature is single-valued and has only stated values. `single` is not enforced on derived values.
fn is_column(evaluator: &Evaluator, feature: Value) -> bool {
    let database = evaluator.database();
    database.ontology().has_quality(feature, Quality::Single)
        && database.dependencies(Predicate::feature(feature)).all(|used| used.name == feature)
}

pub fn given(object: Value) -> Binding {
    Binding::from([(Outcome::subject(), object)])
}

fn has(bits: &[u64], object: usize) -> bool {
    bits[object / 64] >> (object % 64) & 1 == 1
}
