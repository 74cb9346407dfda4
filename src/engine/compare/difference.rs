//! The objects for which a predicate or a body may give another answer in one state than in another, under any reading.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::links::Links;
use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::engine::storage::rows::Rows;
use crate::model::{Atom, Literal, Predicate, Result, Term, Value};

/// Past this many objects, it is quicker to compare all at once.
const MOST_OBJECTS: usize = 2_000;
/// What still spreads through a recursion after this many rounds is taken to reach everything.
const MOST_ROUNDS: usize = 8;

/// The objects that a change may matter to.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    Only(BTreeSet<Value>),
    Everything,
}

pub struct Difference {
    sides: [Rc<Evaluator>; 2],
    /// For each predicate, the first arguments of the rows that may differ.
    known: RefCell<FxHashMap<Predicate, Reach>>,
}

impl Reach {
    pub const NOTHING: Reach = Reach::Only(BTreeSet::new());

    pub fn of(objects: impl IntoIterator<Item = Value>) -> Reach {
        let objects = BTreeSet::from_iter(objects);
        if objects.len() > MOST_OBJECTS { Reach::Everything } else { Reach::Only(objects) }
    }

    pub fn add(&mut self, other: Reach) {
        match (&mut *self, other) {
            (Reach::Only(own), Reach::Only(others)) if own.len() + others.len() <= MOST_OBJECTS => own.extend(others),
            _ => *self = Reach::Everything,
        }
    }

    /// `None` for everything.
    pub fn objects(&self) -> Option<&BTreeSet<Value>> {
        if let Reach::Only(objects) = self { Some(objects) } else { None }
    }

    pub fn includes(&self, object: Value) -> bool {
        self.objects().is_none_or(|objects| objects.contains(&object))
    }
}

impl Difference {
    /// Both evaluators are for the same scenario.
    pub fn between(sides: [Rc<Evaluator>; 2]) -> Difference {
        Difference { sides, known: RefCell::default() }
    }

    /// The first arguments of the predicate's rows that may differ.
    pub fn of_predicate(&self, predicate: Predicate) -> Result<Reach> {
        self.explore([predicate])?;
        Ok(self.known.borrow()[&predicate].clone())
    }

    /// Whether the rows that fit the pattern may differ.
    pub fn may_change(&self, pattern: &Atom) -> Result<bool> {
        self.explore([pattern.predicate()])?;
        let reach = &self.known.borrow()[&pattern.predicate()];
        Ok(match pattern.subject() {
            Some(Term::Value(object)) => reach.includes(object),
            _ => *reach != Reach::NOTHING,
        })
    }

    /// The values of the first `given` term for which the body's solutions may differ, whatever the others are.
    pub fn of_body(&self, given: &[Term], body: &[Literal]) -> Result<Reach> {
        let [was, is] = self.sides.each_ref().map(|side| side.database().schema().knows_all(body));
        if was != is {
            return Ok(Reach::Everything);
        }
        let rule = FlatRule::plain(given.to_vec(), Subgoal::all(body));
        self.explore(predicates_read(&rule))?;
        self.of_rule(&rule)
    }

    /// Works out the predicates, and all that they read.
    fn explore(&self, predicates: impl IntoIterator<Item = Predicate>) -> Result<()> {
        let (mut waiting, mut found) = (Vec::from_iter(predicates), Vec::new());
        while let Some(predicate) = waiting.pop() {
            if self.known.borrow().contains_key(&predicate) {
                continue;
            }
            let [rules, later] = self.sides.each_ref().map(|side| match predicate {
                Predicate::ABSENT => Vec::new(),
                _ => side.catalog.rules(predicate, Reading::Possible, (predicate.arity > 0).into()),
            });
            let is_same = rules.iter().map(|it| (&it.head, &it.body)).eq(later.iter().map(|it| (&it.head, &it.body)));
            let reach =
                if is_same && self.has_same_place(predicate) { self.of_stated(predicate) } else { Reach::Everything };
            if reach != Reach::Everything {
                waiting.extend(rules.iter().flat_map(predicates_read));
                found.push((predicate, rules));
            }
            self.known.borrow_mut().insert(predicate, reach);
        }
        for round in 1.. {
            let mut has_grown = false;
            for (predicate, rules) in found.iter().rev() {
                let before = self.known.borrow()[predicate].clone();
                let mut reach = before.clone();
                rules.iter().try_for_each(|rule| self.of_rule(rule).map(|own| reach.add(own)))?;
                if reach != before {
                    has_grown = true;
                    let reach = if round < MOST_ROUNDS { reach } else { Reach::Everything };
                    self.known.borrow_mut().insert(*predicate, reach);
                }
            }
            if !has_grown {
                break;
            }
        }
        Ok(())
    }

    /// Whether a concept is still one, with the same subconcepts. A case records its objects' concepts, and is
    /// read under the present hierarchy, whatever their rows now are.
    fn has_same_place(&self, predicate: Predicate) -> bool {
        let place = |side: &Rc<Evaluator>| {
            let (schema, ontology) = (side.database().schema(), side.database().ontology());
            (schema.concepts(ontology).contains(&predicate.name), schema.definition(predicate).sources.clone())
        };
        predicate.arity != 1 || place(&self.sides[0]) == place(&self.sides[1])
    }

    fn of_stated(&self, predicate: Predicate) -> Reach {
        let [was, is] = self.sides.each_ref().map(|side| side.catalog.view(predicate));
        let subject = predicate.subject_column();
        match was.difference(&is, predicate.arity.into(), 8 * MOST_OBJECTS) {
            Some(rows) if rows.iter().all(Rows::is_empty) || predicate.arity > 0 => {
                Reach::of(rows.iter().flat_map(Rows::iter).map(|row| row[subject]))
            }
            _ => Reach::Everything,
        }
    }

    /// By the first term of the rule's head.
    fn of_rule(&self, rule: &FlatRule) -> Result<Reach> {
        let [was, is] = self.sides.each_ref().map(|side| &side.catalog);
        if was.same.version != is.same.version {
            return Ok(Reach::Everything);
        }
        let body = literals_of(rule);
        let subject = rule.head.first().copied();
        let links = Links::from(&rule.head, &body);
        Ok(match (self.of_conjunction(&body, &links)?, subject) {
            (Reach::Everything, Some(Term::Value(object))) => Reach::of([object]),
            (reach, _) => reach,
        })
    }

    fn of_conjunction<'a>(&self, body: &'a [Literal], outer: &Links<'a>) -> Result<Reach> {
        let (links, mut reach) = (outer.extended(body, &self.sides), Reach::NOTHING);
        for literal in body {
            if self.reads_other_declarations(literal) {
                return Ok(Reach::Everything);
            }
            for inner in literal.inner_bodies() {
                reach.add(self.of_conjunction(inner, &links)?);
            }
            let Literal::Atom(atom) = literal else { continue };
            let mut changed = Reach::NOTHING;
            predicates_behind(atom).for_each(|predicate| changed.add(self.known.borrow()[&predicate].clone()));
            reach.add(match (changed, atom.subject()) {
                (changed, _) if changed == Reach::NOTHING => changed,
                (changed, Some(Term::Value(object))) if !changed.includes(object) => Reach::NOTHING,
                (Reach::Only(objects), Some(Term::Var(var))) => {
                    links.subjects(var, objects, &self.sides)?.map_or(Reach::Everything, Reach::of)
                }
                _ => Reach::Everything,
            });
        }
        Ok(reach)
    }

    /// Whether the literal depends on declarations that no rule shows, and those may differ: a parameter's values, or
    /// what is declared of the missing values in an aggregate.
    fn reads_other_declarations(&self, literal: &Literal) -> bool {
        let [was, is] = self.sides.each_ref().map(|side| side.database());
        match literal {
            Literal::Compare(..) => {
                let mut calls_parameter = false;
                literal.visit_parameters(&mut |_, _| calls_parameter = true);
                calls_parameter && !was.has_same_parameters(is)
            }
            Literal::Aggregate(aggregate) => {
                let mut differs = false;
                let schema = |name| [was, is].map(|side| side.feature_schema(name)).map(|it| (it.is_single(), it.kind));
                literal.visit_atoms(&mut |atom| {
                    let [before, after] = schema(atom.name);
                    differs |= before != after;
                });
                differs && self.sides[1].may_be_unknown(&aggregate.body)
            }
            _ => false,
        }
    }
}

/// `no f(x)` is possible wherever `f` is missing, so it also depends on `f`.
fn predicates_behind(atom: &Atom) -> impl Iterator<Item = Predicate> {
    let denied =
        atom.as_absence().into_iter().flat_map(|(name, _)| [Predicate::feature(name), Predicate::concept(name)]);
    denied.chain([atom.predicate()])
}

fn predicates_read(rule: &FlatRule) -> Vec<Predicate> {
    let mut predicates = Vec::new();
    literals_of(rule).iter().for_each(|it| it.visit_atoms(&mut |atom| predicates.extend(predicates_behind(atom))));
    predicates
}

/// Literals that read at least what the rule's body reads.
fn literals_of(rule: &FlatRule) -> Vec<Literal> {
    let literals = rule.body.iter().filter_map(|goal| match goal {
        Subgoal::Widen { step, .. } => Some(Literal::Not(step.clone())),
        Subgoal::Stated(atom) => Some(Literal::Atom(atom.clone())),
        _ => goal.literal().cloned(),
    });
    literals.collect()
}
