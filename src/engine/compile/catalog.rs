//! Finds where the rows of each predicate are, in one snapshot and one scenario.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::equal_times::loosen;
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::rules::mask::Mask;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::engine::storage::database::Database;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::same_objects::SameObjects;
use crate::engine::storage::view::StoredView;
use crate::model::{Atom, Comparator, Expr, Literal, Predicate, Scenario, Term, Var};

/// Caches one [`StoredView`] or [`DerivedPredicate`] for each predicate, so that all plans share its rows.
pub struct Catalog {
    pub database: Database,
    pub scenario: Scenario,
    pub same: Arc<SameObjects>,
    views: RefCell<FxHashMap<Predicate, Rc<StoredView>>>,
    derived: RefCell<FxHashMap<(Predicate, Reading), Rc<DerivedPredicate>>>,
}

impl Catalog {
    pub fn new(database: Database, scenario: Scenario) -> Catalog {
        let same = database.same_objects(scenario);
        Catalog { database, scenario, same, views: RefCell::default(), derived: RefCell::default() }
    }

    pub fn rules(&self, predicate: Predicate, reading: Reading, mask: Mask) -> Vec<FlatRule> {
        let mut rules = self.database.schema().rules(self.database.ontology(), predicate, reading, mask);
        rules.iter_mut().for_each(|rule| loosen(&mut rule.body, &[], &self.database));
        rules.iter_mut().filter(|_| !self.same.is_empty()).for_each(|rule| self.conclude_for_all_names(rule));
        rules
    }

    pub fn view(&self, predicate: Predicate) -> Rc<StoredView> {
        let sources = || self.database.schema().definition(predicate);
        let view = || Rc::new(StoredView::new(&self.database, self.scenario, &self.same, &sources().sources));
        self.views.borrow_mut().entry(predicate).or_insert_with(view).clone()
    }

    /// `None` if the predicate needs no rules, so that its view has all its rows.
    pub fn derived(&self, predicate: Predicate, reading: Reading) -> Option<Rc<DerivedPredicate>> {
        let schema = self.database.schema();
        let reading = if schema.node(predicate).reaches_open { reading } else { Reading::Closed };
        schema.definition(predicate).is_derived(reading).then(|| self.shared_derived(predicate, reading))
    }

    /// Like [`Catalog::derived`], for an atom. Under the possible reading, `no f(x)` is derived too if `f` is open.
    pub fn derived_for(&self, atom: &Atom, reading: Reading) -> Option<Rc<DerivedPredicate>> {
        match reading == Reading::Possible && atom.as_absence().is_some() && self.database.schema().reaches_open(atom) {
            true => Some(self.shared_derived(Predicate::ABSENT, reading)),
            false => self.derived(atom.predicate(), reading),
        }
    }

    /// Takes the table for all the predicate's rows under the closed reading. No plan may have been made yet.
    pub fn assume(&self, predicate: Predicate, table: Arc<DerivedTable>) {
        let derived = DerivedPredicate::new(&self.database, self.scenario, predicate, Reading::Closed);
        let derived = DerivedPredicate { whole: table.into(), ..derived };
        self.derived.borrow_mut().insert((predicate, Reading::Closed), Rc::new(derived));
    }

    /// The tables that have been derived whole so far, under the closed reading.
    pub fn whole_tables(&self) -> Vec<(Predicate, Arc<DerivedTable>)> {
        let derived = self.derived.borrow();
        let closed = derived.values().filter(|derived| derived.reading == Reading::Closed);
        closed.filter_map(|derived| Some((derived.predicate, derived.whole.get()?.clone()))).collect()
    }

    /// Where the head gets a constant that is one of an object's names, it gets the others too.
    fn conclude_for_all_names(&self, rule: &mut FlatRule) {
        for (column, term) in rule.head.iter_mut().enumerate() {
            let assigned = |goal: &Subgoal| match goal {
                Subgoal::Literal(Literal::Compare(Expr::Term(left), Comparator::Equal, Expr::Term(right))) => {
                    [(left, right), (right, left)].into_iter().find(|sides| sides.0 == term).map(|sides| *sides.1)
                }
                _ => None,
            };
            let mut given = [*term].into_iter().chain(rule.body.iter().filter_map(assigned));
            if given.any(|given| matches!(given, Term::Value(name) if self.same.has_other_names(name))) {
                let other = Term::Var(Var::named(&format!("#name{column}")));
                let link = Atom::new(Predicate::same_as().name, [std::mem::replace(term, other), other]);
                rule.body.push(Subgoal::Literal(Literal::Atom(link)));
            }
        }
    }

    fn shared_derived(&self, predicate: Predicate, reading: Reading) -> Rc<DerivedPredicate> {
        let new = || Rc::new(DerivedPredicate::new(&self.database, self.scenario, predicate, reading));
        self.derived.borrow_mut().entry((predicate, reading)).or_insert_with(new).clone()
    }
}
