//! Answers questions about one snapshot, in one scenario.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::meter::Meter;
use crate::engine::compile::catalog::Catalog;
use crate::engine::compile::equal_times::loosen;
use crate::engine::compile::rule_set::RuleSet;
use crate::engine::plan::program::Program;
use crate::engine::rules::mask::{Mask, columns, mask_of};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal, column_terms, column_var};
use crate::engine::schema::definition::Mapping;
use crate::engine::storage::database::Database;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::same_objects::SameObjects;
use crate::engine::storage::view::StoredView;
use crate::model::{Atom, Binding, Budget, Literal, Predicate, Range, Result, Scenario, Term, Value, Values, Var};

/// When this many different queries have been compiled, their plans are dropped.
const MOST_QUESTIONS: usize = 4096;

/// Looking up one subject costs about as much as listing this many rows.
const ROWS_PER_LOOKUP: usize = 16;

/// Evaluates queries. It is cheap to create, but it caches plans and derived rows, so reuse it within a statement.
pub struct Evaluator {
    pub(in crate::engine) catalog: Catalog,
    pub(in crate::engine) meter: Rc<Meter>,
    questions: RefCell<HashTable<CompiledQuery>>,
    lookups: RefCell<FxHashMap<(Predicate, Mask), Rc<Program>>>,
    classifier: OnceCell<Classifier>,
}

struct CompiledQuery {
    hash: u64,
    stated: Option<Atom>,
    body: Vec<Literal>,
    given: Vec<Var>,
    wanted: Vec<Var>,
    reading: Reading,
    program: Rc<Program>,
}

/// The concepts that an object can have directly, by a stated fact or a rule, rather than through a subconcept.
struct Classifier {
    stated: Vec<(Value, StoredView)>,
    derived: Vec<Value>,
}

impl Evaluator {
    pub fn new(database: &Database, scenario: Scenario, budget: &Budget) -> Evaluator {
        Evaluator::metered(database, scenario, Rc::new(Meter::new(budget)))
    }

    pub(super) fn metered(database: &Database, scenario: Scenario, meter: Rc<Meter>) -> Evaluator {
        Evaluator {
            catalog: Catalog::new(database.clone(), scenario),
            meter,
            questions: RefCell::default(),
            lookups: RefCell::default(),
            classifier: OnceCell::new(),
        }
    }

    pub fn database(&self) -> &Database {
        &self.catalog.database
    }

    pub fn scenario(&self) -> Scenario {
        self.catalog.scenario
    }

    /// An object with several names is in the rows of an answer under each of them.
    #[inline]
    pub fn same_objects(&self) -> &SameObjects {
        &self.catalog.same
    }

    /// The distinct values of `wanted` for which `body` holds, in no particular order.
    pub fn ask(&self, body: &[Literal], given: &Binding, wanted: &[Var], reading: Reading) -> Result<Rows> {
        self.ask_with(None, body, given, wanted, reading)
    }

    /// Like [`Evaluator::ask`], with the extra atom `stated`. That atom must hold by stated facts and the hierarchies,
    /// without clauses.
    pub(in crate::engine) fn ask_with(
        &self,
        stated: Option<&Atom>,
        body: &[Literal],
        given: &Binding,
        wanted: &[Var],
        reading: Reading,
    ) -> Result<Rows> {
        let program = self.question(stated, body, given, wanted, reading)?;
        self.run_for_rows(&program, &given.values().copied().collect::<Values>())
    }

    /// Whether `body` has a solution. It stops at the first.
    pub fn holds(&self, body: &[Literal], given: &Binding, reading: Reading) -> Result<bool> {
        let program = self.question(None, body, given, &[], reading)?;
        self.run_for_any(&program, &given.values().copied().collect::<Values>())
    }

    /// Whether `body` fails under every reading, because no stated fact fits one of its atoms. Unlike a query, this
    /// compiles nothing, so it suits bodies that are tried only once.
    pub fn lacks_fact_for(&self, body: &[Literal], given: &Binding) -> bool {
        let schema = self.database().schema();
        let lacks = |literal: &Literal| {
            let Literal::Atom(atom) = literal else { return false };
            let subject = atom.terms.first().and_then(|term| term.value(given)).filter(|&it| it != Value::UNKNOWN);
            self.catalog.derived_for(atom, Reading::Possible).is_none()
                && subject.is_some_and(|subject| !self.catalog.view(atom.predicate()).has(subject))
        };
        body.iter().any(lacks) && schema.knows_all(body)
    }

    /// The distinct rows that fit `pattern`, stated or inferred. An unknown predicate has none.
    pub fn lookup(&self, predicate: Predicate, pattern: &[Option<Value>]) -> Result<Rows> {
        let mask = mask_of(pattern.iter().map(Option::is_some));
        if let Some(view) = self.stated_only(predicate).filter(|view| view.is_distinct || mask != 0) {
            let rows = self.listed(&view, pattern)?;
            return Ok(if view.is_distinct || rows.len() < 2 { rows } else { rows.without_repeats() });
        }
        let known = self.lookups.borrow().get(&(predicate, mask)).cloned();
        let program = match known {
            Some(program) => program,
            None => {
                let head = column_terms(predicate.arity);
                let body = vec![Subgoal::Literal(Literal::Atom(Atom::new(predicate.name, head.clone())))];
                let program = self.compile(body, columns(mask).map(column_var).collect(), head, Reading::Closed)?;
                self.lookups.borrow_mut().insert((predicate, mask), program.clone());
                program
            }
        };
        self.run_for_rows(&program, &pattern.iter().flatten().copied().collect::<Values>())
    }

    /// The rows whose first value is one of `subjects`, or else all rows.
    pub fn rows_about(&self, predicate: Predicate, subjects: Option<&BTreeSet<Value>>) -> Result<Rows> {
        match subjects {
            Some(subjects) => self.lookup_each(predicate, subjects),
            None => self.lookup(predicate, &vec![None; predicate.arity.into()]),
        }
    }

    /// At least the rows whose first value is one of `subjects`, with repeats: all rows, if listing them is quicker.
    pub fn rows_including(&self, predicate: Predicate, subjects: &[Value]) -> Result<Rows> {
        match self.stated_only(predicate) {
            _ if self.are_few(subjects.len(), predicate) => self.lookup_each(predicate, subjects),
            Some(view) => self.listed(&view, &vec![None; predicate.arity.into()]),
            None => self.rows_about(predicate, None),
        }
    }

    /// Whether looking up this many subjects is quicker than listing the predicate's rows.
    pub fn are_few(&self, subjects: usize, predicate: Predicate) -> bool {
        let derived = self.catalog.derived(predicate, Reading::Closed);
        subjects <= 1
            || subjects * ROWS_PER_LOOKUP < derived.map_or_else(|| self.catalog.view(predicate).size(), |it| it.facts)
    }

    /// The predicate's rows, if it needs no rules. They are then read without a plan.
    fn stated_only(&self, predicate: Predicate) -> Option<Rc<StoredView>> {
        self.catalog.derived(predicate, Reading::Closed).is_none().then(|| self.catalog.view(predicate))
    }

    fn listed(&self, view: &StoredView, pattern: &[Option<Value>]) -> Result<Rows> {
        let rows = view.matching(pattern);
        self.meter.spend(1 + rows.len() as u64).map(|()| rows)
    }

    fn lookup_each<'s>(&self, predicate: Predicate, subjects: impl IntoIterator<Item = &'s Value>) -> Result<Rows> {
        let mut pattern = vec![None; predicate.arity.into()];
        let mut rows = Rows::new(pattern.len());
        for &subject in subjects {
            pattern[0] = Some(subject);
            self.lookup(predicate, &pattern)?.iter().for_each(|row| rows.push(row.iter().copied()));
        }
        Ok(rows)
    }

    /// Every concept that `object` has, stated or inferred, sorted.
    pub fn concepts_of(&self, object: Value) -> Result<Vec<Value>> {
        let ontology = self.database().ontology();
        let classifier = self.classifier.get_or_init(|| self.classifier());
        self.meter.spend(classifier.stated.len() as u64)?;
        let stated = classifier.stated.iter().filter(|(_, view)| view.has(object)).map(|(concept, _)| *concept);
        let mut concepts: FxHashSet<Value> = ontology.with_ancestors(stated);
        for &concept in &classifier.derived {
            if !concepts.contains(&concept) && !self.lookup(Predicate::concept(concept), &[Some(object)])?.is_empty() {
                concepts.extend(ontology.with_ancestors([concept]));
            }
        }
        let mut concepts = Vec::from_iter(concepts.intersection(self.database().schema().concepts(ontology)).copied());
        concepts.sort();
        Ok(concepts)
    }

    /// Whether `value` is of the kind and the concepts that the feature's range or column requires.
    pub fn is_in_range(&self, feature: Value, value: Value) -> Result<bool> {
        let ontology = self.database().ontology();
        for range in
            ontology.range(feature).into_iter().chain(self.database().feature_schema(feature).kind.map(Range::Kind))
        {
            let fits = match range {
                Range::Kind(kind) => value.kind() == kind,
                Range::Concept(concept) => !self.lookup(Predicate::concept(concept), &[Some(value)])?.is_empty(),
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `body` can reach an open feature. If not, all readings of it agree.
    pub fn may_be_unknown(&self, body: &[Literal]) -> bool {
        self.database().schema().may_be_unknown(body)
    }

    fn question(
        &self,
        stated: Option<&Atom>,
        body: &[Literal],
        given: &Binding,
        wanted: &[Var],
        reading: Reading,
    ) -> Result<Rc<Program>> {
        let given: SmallVec<[Var; 8]> = given.keys().copied().collect();
        let hash = FxBuildHasher.hash_one((body, &given, wanted, reading));
        let same = |other: &CompiledQuery| {
            other.reading == reading
                && other.wanted == wanted
                && other.given[..] == given[..]
                && other.body == body
                && other.stated.as_ref() == stated
        };
        if let Some(question) = self.questions.borrow().find(hash, same) {
            return Ok(question.program.clone());
        }
        self.database().schema().check_known(body)?;
        let mut goals = Subgoal::all(body).into_iter().chain(stated.cloned().map(Subgoal::Stated)).collect();
        loosen(&mut goals, &given, self.database());
        let program = self.compile(goals, given.to_vec(), wanted.iter().copied().map(Term::Var).collect(), reading)?;
        let mut questions = self.questions.borrow_mut();
        if questions.len() == MOST_QUESTIONS {
            questions.clear();
        }
        let (body, given, wanted) = (body.to_vec(), given.to_vec(), wanted.to_vec());
        let question =
            CompiledQuery { hash, stated: stated.cloned(), body, given, wanted, reading, program: program.clone() };
        questions.insert_unique(hash, question, |question| question.hash);
        Ok(program)
    }

    fn compile(&self, body: Vec<Subgoal>, given: Vec<Var>, head: Vec<Term>, reading: Reading) -> Result<Rc<Program>> {
        let mut rule_set = RuleSet::default();
        let relation = rule_set.relation(head.len());
        rule_set.add(relation, given, FlatRule::plain(head, body));
        rule_set.compile(&self.catalog, reading).map(Rc::new)
    }

    fn classifier(&self) -> Classifier {
        let schema = self.database().schema();
        let mut classifier = Classifier { stated: Vec::new(), derived: Vec::new() };
        let ontology = self.database().ontology();
        let matters =
            |name: &Value| schema.concepts(ontology).contains(name) || ontology.parent_concepts(*name).next().is_some();
        for concept in schema.unary().filter(matters) {
            let predicate = Predicate::concept(concept);
            let node = schema.node(predicate);
            if !node.clauses.is_empty() || node.includes.iter().any(|included| included.mapping != Mapping::Same) {
                classifier.derived.push(concept);
                continue;
            }
            let view =
                StoredView::new(self.database(), self.scenario(), self.same_objects(), &[(predicate, Mapping::Same)]);
            if !view.parts.is_empty() {
                classifier.stated.push((concept, view));
            }
        }
        classifier
    }
}
