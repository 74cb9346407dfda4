//! What a decision relies on in one row of a table. Rows that agree in all of that get the same decision.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::engine::Database;
use crate::model::{Atom, Declaration, Expr, Literal, Outcome, Predicate, Quality, TableLayout, Term, Value, Var};
use crate::reduce::Reasoner;

#[derive(Debug, Default)]
pub struct Reliance {
    /// The table's features that are read.
    pub features: BTreeMap<Value, ValueUse>,
    /// Whether the row's name matters even if nothing else is known under it, as in `length(?x) > 3`.
    pub reads_name: bool,
    /// The objects that a clause's head or a verdict is about.
    pub named: BTreeSet<Value>,
}

#[derive(Debug, PartialEq)]
pub enum ValueUse {
    /// All that matters is how the value compares with these constants.
    Compared(BTreeSet<Value>),
    Exact,
}

impl Reasoner {
    /// `None` if a row's decision may depend on other rows of the table.
    pub fn reliance(&self, outcome: Value, table: &TableLayout) -> Option<Reliance> {
        let (database, ontology) = (&self.knowledge.database, self.knowledge.ontology());
        // A new row also lacks what the concept's other tables have.
        let tables = ontology.with_ancestors([table.concept]).into_iter().flat_map(|one| ontology.layouts_of(one));
        let columns = tables.chain([table]).flat_map(|layout| &layout.columns).map(|column| column.1);
        let stated = FxHashSet::from_iter(columns.chain([Predicate::concept(table.concept)]));
        let mut walk = Walk { database, table, stated, entered: FxHashSet::default(), found: Reliance::default() };
        if database.links_of_sameness().into_iter().chain([Predicate::rdf_type()]).any(|link| walk.is_affected(link)) {
            return None;
        }
        let concepts = self.concepts_with_rules(outcome);
        concepts.iter().try_for_each(|&concept| walk.enter(Predicate::concept(concept)))?;
        for plan in concepts.into_iter().chain([Value::OBJECT]).map(|concept| self.plan(outcome, concept)) {
            for (row, test) in plan.rows.iter().flat_map(|row| row.tests().map(move |test| (row, test))) {
                let mut bodies = [&test.body].into_iter().chain(test.unseen.as_ref().map(|read| &read.body));
                bodies.try_for_each(|body| walk.follow(body, Some(Outcome::subject()), &[row.then]))?;
            }
        }
        let cases = self.knowledge.teachings.cases_named(self.knowledge.outcome(outcome).task);
        walk.found.named.extend(cases.flat_map(|case| &case.step.task.values));
        Some(walk.found)
    }
}

/// Each of its steps gives `None` on finding that other rows are read.
struct Walk<'w> {
    database: &'w Database,
    table: &'w TableLayout,
    /// The predicates that a new row changes directly.
    stated: FxHashSet<Predicate>,
    entered: FxHashSet<Predicate>,
    found: Reliance,
}

impl Walk<'_> {
    /// `row` is the variable for the row's object, and `passed_on` are the other terms of the head.
    fn follow(&mut self, body: &[Literal], row: Option<Var>, passed_on: &[Term]) -> Option<()> {
        let mut atoms = Vec::new();
        body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
        let mentions = |term: Term| {
            let mut count = passed_on.iter().filter(|&&other| other == term).count();
            body.iter().for_each(|literal| literal.visit_terms(&mut |other| count += usize::from(other == term)));
            count
        };
        let mut as_subject = 0;
        for atom in &atoms {
            let (predicate, subject) = match atom.as_absence() {
                Some((name, subject)) => (self.database.ontology().denied_by_no(name), subject),
                None => (atom.predicate(), atom.terms[0]),
            };
            if row.map(Term::Var) != Some(subject) {
                (!self.is_affected(predicate)).then_some(())?;
                continue;
            }
            as_subject += 1;
            self.enter(predicate)?;
            match atom.terms[..] {
                _ if atom.as_absence().is_some() => {}
                [_, Term::Value(value)] => self.read(atom.name, Some(vec![value])),
                [_, value] => {
                    let limits = limits(body, value);
                    let is_alike = |other: &&Atom| *other == atom;
                    let is_only_compared = mentions(value) == atoms.iter().filter(is_alike).count() + limits.len();
                    self.read(atom.name, is_only_compared.then_some(limits));
                }
                _ => {}
            }
        }
        self.found.reads_name |= row.is_some_and(|row| mentions(Term::Var(row)) > as_subject);
        Some(())
    }

    /// Follows all that says whether the predicate holds of the row, or may.
    fn enter(&mut self, predicate: Predicate) -> Option<()> {
        if !self.entered.insert(predicate) {
            return Some(());
        }
        let (ontology, name, is_feature) = (self.database.ontology(), predicate.name, predicate.arity == 2);
        let mut bounding = Vec::new();
        if is_feature {
            self.read(name, Some(Vec::new()));
            bounding = [ontology.domain(name), ontology.tables_with_column(name)].concat();
        } else if ontology.is_open_concept(name) {
            bounding.extend(ontology.with_ancestors([name]));
        }
        bounding.into_iter().try_for_each(|concept| self.enter(Predicate::concept(concept)))?;
        for (declaration, _) in ontology.declarations() {
            match *declaration {
                Declaration::Clause(ref clause) if clause.head.predicate() == predicate => {
                    let (subject, others) = clause.head.terms.split_first()?;
                    self.found.named.extend(if let Term::Value(object) = *subject { Some(object) } else { None });
                    self.follow(&clause.body, subject.var(), others)?;
                }
                Declaration::Subconcept { concept, parent } if predicate == Predicate::concept(parent) => {
                    self.enter(Predicate::concept(concept))?
                }
                Declaration::ImpliedDomain { feature, concept } if predicate == Predicate::concept(concept) => {
                    self.enter(Predicate::feature(feature))?
                }
                Declaration::Subfeature { feature, parent } if is_feature && parent == name => {
                    self.enter(Predicate::feature(feature))?;
                    self.read(feature, None);
                }
                Declaration::ImpliedRange { feature, concept } if predicate == Predicate::concept(concept) => {
                    self.turn(feature)?
                }
                Declaration::Inverse { feature, of } if is_feature && [feature, of].contains(&name) => {
                    self.turn(name)?
                }
                Declaration::Quality { feature, quality: Quality::Symmetric | Quality::Transitive }
                    if is_feature && feature == name =>
                {
                    self.turn(name)?
                }
                _ => {}
            }
        }
        Some(())
    }

    /// The feature is also read from its other end, or along a chain.
    fn turn(&mut self, feature: Value) -> Option<()> {
        self.found.reads_name = true;
        (!self.is_affected(Predicate::feature(feature))).then_some(())
    }

    /// `limits` is `None` if the value itself matters.
    fn read(&mut self, feature: Value, limits: Option<Vec<Value>>) {
        if self.table.columns.iter().any(|column| column.1 == Predicate::feature(feature)) {
            match (self.found.features.entry(feature).or_insert(ValueUse::Compared(BTreeSet::new())), limits) {
                (ValueUse::Compared(known), Some(limits)) => known.extend(limits),
                (known, _) => *known = ValueUse::Exact,
            }
        }
    }

    fn is_affected(&self, predicate: Predicate) -> bool {
        self.database.dependencies(predicate).any(|used| self.stated.contains(&used))
    }
}

/// The constant of each comparison between `own` and a constant.
fn limits(body: &[Literal], own: Term) -> Vec<Value> {
    let of_literal = |literal: &Literal| match *literal {
        Literal::Compare(Expr::Term(term), _, Expr::Term(Term::Value(limit)))
        | Literal::Compare(Expr::Term(Term::Value(limit)), _, Expr::Term(term))
            if term == own =>
        {
            vec![limit]
        }
        _ => literal.inner_bodies().iter().flat_map(|inner| limits(inner, own)).collect(),
    };
    body.iter().flat_map(of_literal).collect()
}
