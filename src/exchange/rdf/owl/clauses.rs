//! Inclusions between classes and between roles, as declarations and Datalog clauses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::classes::{ClassExpression, ClassId, Classes, PropertyExpression};
use crate::exchange::rdf::terms::is_blank;
use crate::model::{Atom, Clause, Comparator, Declaration, Expr, Literal, Term, Value, Var};

/// How much of the current axiom could be translated.
#[derive(Default)]
pub struct AxiomCoverage {
    /// Whether any of it is now reasoned with.
    pub stated: bool,
    /// The constructs in it that are not reasoned with.
    pub gaps: BTreeSet<&'static str>,
}

#[derive(Default)]
pub struct Clauses {
    pub declarations: BTreeMap<Declaration, u32>,
    /// The `someValuesFrom` restrictions that occur in the heads of clauses, each with its line.
    pub concluded: BTreeMap<ClassId, u32>,
    /// The class expressions that occur in the bodies of clauses, each with whether a clause defines its predicate.
    pub tested: BTreeMap<ClassId, bool>,
    pub outcome: AxiomCoverage,
    pub line: u32,
}

/// The variables of a clause are `?x`, `?y`, `?z`, `?x3` and so on.
pub fn var(number: usize) -> Term {
    Term::Var(["x", "y", "z"].get(number).map_or_else(|| Var::named(&format!("x{number}")), |name| Var::named(name)))
}

impl Clauses {
    pub fn declare(&mut self, declaration: Declaration) {
        self.outcome.stated = true;
        self.declarations.entry(declaration).or_insert(self.line);
    }

    pub fn clause(&mut self, head: Atom, body: Vec<Literal>) {
        if body.is_empty() {
            self.gap("a statement about everything");
        } else if body.contains(&Literal::Atom(head.clone())) {
            self.outcome.stated = true;
        } else {
            self.declare(Declaration::Clause(Arc::new(Clause { head, body })));
        }
    }

    pub fn gap(&mut self, construct: &'static str) {
        self.outcome.gaps.insert(construct);
    }

    /// `sub ⊑ sup`
    pub fn include(&mut self, classes: &Classes, sub: ClassId, sup: ClassId) {
        match classes.get(sub) {
            ClassExpression::Or(parts) => parts.iter().for_each(|&part| self.include(classes, part, sup)),
            _ => {
                if let Some(body) = self.condition(classes, sub, var(0)) {
                    self.conclude(classes, &body, 0, sup);
                }
            }
        }
    }

    /// `chain[0] ∘ chain[1] ∘ … ⊑ sup`
    pub fn include_roles(&mut self, chain: &[PropertyExpression], sup: PropertyExpression) {
        match *chain {
            [sub] if sub == sup => self.outcome.stated = true,
            [sub] if sub.inverse == sup.inverse => {
                self.declare(Declaration::Subfeature { feature: sub.property, parent: sup.property });
            }
            _ => {
                let body = chain.iter().enumerate().map(|(at, role)| Literal::Atom(role.atom(var(at), var(at + 1))));
                self.clause(sup.atom(var(0), var(chain.len())), body.collect());
            }
        }
    }

    /// States that wherever `body` holds, variable number `subject` is in `class`. Higher numbers are free for use.
    pub fn conclude(&mut self, classes: &Classes, body: &[Literal], subject: usize, class: ClassId) {
        let it = var(subject);
        match *classes.get(class) {
            ClassExpression::Thing => self.outcome.stated = true,
            ClassExpression::Named(concept) => match plain_declaration(body, it, concept) {
                Some(declaration) => self.declare(declaration),
                None => self.clause(Atom::new(concept, [it]), body.to_vec()),
            },
            ClassExpression::And(ref parts) => {
                parts.iter().for_each(|&part| self.conclude(classes, body, subject, part))
            }
            ClassExpression::HasValue(role, value) => self.clause(role.atom(it, Term::Value(value)), body.to_vec()),
            ClassExpression::HasSelf(role) => self.clause(role.atom(it, it), body.to_vec()),
            ClassExpression::All(role, filler) => {
                let step = Literal::Atom(role.atom(it, var(subject + 1)));
                self.conclude(classes, &[body, &[step]].concat(), subject + 1, filler);
            }
            ClassExpression::Some(..) => {
                // Datalog cannot invent the value, but it can record that one exists.
                self.clause(Atom::new(classes.name(class), [it]), body.to_vec());
                if !body.is_empty() {
                    self.concluded.entry(class).or_insert(self.line);
                }
                self.gap("a value that exists but is not named");
            }
            ClassExpression::Or(_) | ClassExpression::OneOf(_) => self.gap("a choice as a conclusion"),
            ClassExpression::Opaque(_, construct) => self.gap(construct),
        }
    }

    /// Literals that hold only if `it` is in `class`; `None` if Datalog has none.
    pub fn condition(&mut self, classes: &Classes, class: ClassId, it: Term) -> Option<Vec<Literal>> {
        let atom = match *classes.get(class) {
            ClassExpression::Thing => return Some(Vec::new()),
            ClassExpression::And(ref parts) => {
                let parts = parts.iter().map(|&part| self.condition(classes, part, it));
                return Some(parts.collect::<Option<Vec<_>>>()?.concat());
            }
            ClassExpression::Named(concept) => {
                if !super::is_users(concept) {
                    self.declarations
                        .entry(Declaration::Relation(Atom::new(concept, [it]).predicate()))
                        .or_insert(self.line);
                }
                Atom::new(concept, [it])
            }
            ClassExpression::HasValue(role, value) => role.atom(it, Term::Value(value)),
            ClassExpression::HasSelf(role) => role.atom(it, it),
            ClassExpression::Some(..) | ClassExpression::Or(_) | ClassExpression::OneOf(_) => {
                self.define(classes, class).then(|| Atom::new(classes.name(class), [it]))?
            }
            ClassExpression::All(..) => {
                self.gap("owl:allValuesFrom as a condition");
                return None;
            }
            ClassExpression::Opaque(_, construct) => {
                self.gap(construct);
                return None;
            }
        };
        Some(vec![Literal::Atom(atom)])
    }

    /// Defines the class's predicate, with a clause for each way to be in the class. Returns whether there is any.
    fn define(&mut self, classes: &Classes, class: ClassId) -> bool {
        if self.tested.get(&class) == Some(&true) {
            return true;
        }
        let (x, y) = (var(0), var(1));
        let mut bodies: Vec<Vec<Literal>> = match *classes.get(class) {
            ClassExpression::Some(role, filler) => Vec::from_iter(
                self.condition(classes, filler, y).map(|rest| [vec![Literal::Atom(role.atom(x, y))], rest].concat()),
            ),
            ClassExpression::Or(ref parts) => {
                parts.iter().filter_map(|&part| self.condition(classes, part, x)).collect()
            }
            ClassExpression::OneOf(ref members) => {
                let equal = |&member| vec![Literal::Compare(Expr::Term(x), Comparator::Equal, Expr::value(member))];
                members.iter().map(equal).collect()
            }
            _ => Vec::new(),
        };
        if bodies.iter().any(Vec::is_empty) {
            self.gap("a statement about everything");
            bodies.retain(|body| !body.is_empty());
        }
        let defined = !bodies.is_empty();
        let stated = self.outcome.stated;
        bodies.into_iter().for_each(|body| self.clause(Atom::new(classes.name(class), [x]), body));
        self.outcome.stated = stated;
        self.tested.insert(class, defined);
        defined
    }
}

/// `concept(it) :- body` as a subconcept, domain or range declaration, if it is one. Learning can use those.
fn plain_declaration(body: &[Literal], it: Term, concept: Value) -> Option<Declaration> {
    let [Literal::Atom(Atom { name, terms })] = body else { return None };
    match terms[..] {
        _ if is_blank(*name) || is_blank(concept) => None,
        [_] if *name != concept => Some(Declaration::Subconcept { concept: *name, parent: concept }),
        [from, to @ Term::Var(_)] if from == it && to != it => {
            Some(Declaration::ImpliedDomain { feature: *name, concept })
        }
        [from @ Term::Var(_), to] if to == it && from != it => {
            Some(Declaration::ImpliedRange { feature: *name, concept })
        }
        _ => None,
    }
}
