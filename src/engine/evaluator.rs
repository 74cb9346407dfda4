//! Answers questions about one snapshot, in one scenario.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::definition::Mapping;
use super::derived::Derived;
use super::goal::{Goal, Rule, column_terms, column_var};
use super::meter::Meter;
use super::program::{Draft, Program};
use super::table::{Mask, columns, mask_of};
use super::view::View;
use super::{Database, Rows};
use crate::model::{Atom, Binding, Budget, Literal, Predicate, Range, Result, Scenario, Term, Value, Values, Var};

/// Past so many different questions, their plans are dropped.
const MOST_QUESTIONS: usize = 4096;

/// What to make of the missing values of open features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// What is not known is false: plain Datalog.
    Closed,
    /// Only what holds whatever the missing values are.
    Certain,
    /// All that might hold. A value that hangs on a missing one is [`Value::UNKNOWN`].
    Possible,
}

/// Cheap to make. It keeps its plans and what it has derived, so reuse it within a statement.
pub struct Evaluator {
    pub(super) database: Database,
    pub(super) scenario: Scenario,
    pub(super) meter: Meter,
    views: RefCell<FxHashMap<Predicate, Rc<View>>>,
    derived: RefCell<FxHashMap<(Predicate, Reading), Rc<Derived>>>,
    questions: RefCell<HashTable<Question>>,
    lookups: RefCell<FxHashMap<(Predicate, Mask), Rc<Program>>>,
    classifier: OnceCell<Classifier>,
}

struct Question {
    hash: u64,
    stated: Option<Atom>,
    body: Vec<Literal>,
    given: Vec<Var>,
    wanted: Vec<Var>,
    reading: Reading,
    program: Rc<Program>,
}

/// The ways to gain a concept other than from a concept below it.
struct Classifier {
    stated: Vec<(Value, View)>,
    derived: Vec<Value>,
}

impl Reading {
    /// The reading of what stands under a `not`.
    pub(super) fn negated(self) -> Reading {
        match self {
            Reading::Closed => Reading::Closed,
            Reading::Certain => Reading::Possible,
            Reading::Possible => Reading::Certain,
        }
    }
}

impl Evaluator {
    pub fn new(database: &Database, scenario: Scenario, budget: &Budget) -> Evaluator {
        Evaluator {
            database: database.clone(),
            scenario,
            meter: Meter::new(budget),
            views: RefCell::default(),
            derived: RefCell::default(),
            questions: RefCell::default(),
            lookups: RefCell::default(),
            classifier: OnceCell::new(),
        }
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub fn scenario(&self) -> Scenario {
        self.scenario
    }

    /// The distinct values of `wanted` for which `body` holds, in no particular order.
    pub fn ask(&self, body: &[Literal], given: &Binding, wanted: &[Var], reading: Reading) -> Result<Rows> {
        self.ask_with(None, body, given, wanted, reading)
    }

    /// The same, joined with an atom that must hold by stated facts and the hierarchies alone.
    pub(super) fn ask_with(
        &self,
        stated: Option<&Atom>,
        body: &[Literal],
        given: &Binding,
        wanted: &[Var],
        reading: Reading,
    ) -> Result<Rows> {
        self.question(stated, body, given, wanted, reading)?.rows(self, &given.values().copied().collect::<Values>())
    }

    /// Stops at the first solution.
    pub fn holds(&self, body: &[Literal], given: &Binding, reading: Reading) -> Result<bool> {
        self.question(None, body, given, &[], reading)?.holds(self, &given.values().copied().collect::<Values>())
    }

    /// The distinct rows that fit `pattern`, stated or inferred. An unknown predicate has none.
    pub fn lookup(&self, predicate: Predicate, pattern: &[Option<Value>]) -> Result<Rows> {
        let mask = mask_of(pattern.iter().map(Option::is_some));
        let known = self.lookups.borrow().get(&(predicate, mask)).cloned();
        let program = match known {
            Some(program) => program,
            None => {
                let head = column_terms(predicate.arity);
                let body = vec![Goal::Literal(Literal::Atom(Atom::new(predicate.name, head.clone())))];
                let program = self.compile(body, columns(mask).map(column_var).collect(), head, Reading::Closed)?;
                self.lookups.borrow_mut().insert((predicate, mask), program.clone());
                program
            }
        };
        program.rows(self, &pattern.iter().flatten().copied().collect::<Values>())
    }

    /// Every concept that `object` has, stated or inferred, sorted.
    pub fn concepts_of(&self, object: Value) -> Result<Vec<Value>> {
        let ontology = self.database.ontology();
        let classifier = self.classifier.get_or_init(|| self.classifier());
        self.meter.spend(classifier.stated.len() as u64)?;
        let stated = classifier.stated.iter().filter(|(_, view)| view.has(object)).map(|(concept, _)| *concept);
        let mut concepts: FxHashSet<Value> = ontology.with_ancestors(stated);
        for &concept in &classifier.derived {
            if !concepts.contains(&concept) && !self.lookup(Predicate::concept(concept), &[Some(object)])?.is_empty() {
                concepts.extend(ontology.with_ancestors([concept]));
            }
        }
        let mut concepts = Vec::from_iter(concepts.intersection(self.database.schema().concepts(ontology)).copied());
        concepts.sort();
        Ok(concepts)
    }

    /// Whether `value` has all that the feature's range or column asks for.
    pub fn is_in_range(&self, feature: Value, value: Value) -> Result<bool> {
        let ontology = self.database.ontology();
        for range in
            ontology.range(feature).into_iter().chain(self.database.feature_schema(feature).kind.map(Range::Kind))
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
        let schema = self.database.schema();
        let mut open = false;
        for literal in body {
            literal.visit_atoms(&mut |atom| open |= schema.reaches_open(atom));
        }
        open
    }

    pub(super) fn view(&self, predicate: Predicate) -> Rc<View> {
        let sources = || self.database.schema().definition(predicate);
        let view = || Rc::new(View::new(&self.database, self.scenario, &sources().sources));
        self.views.borrow_mut().entry(predicate).or_insert_with(view).clone()
    }

    /// `None` if the predicate's view is all there is to it.
    pub(super) fn derived(&self, predicate: Predicate, reading: Reading) -> Option<Rc<Derived>> {
        let schema = self.database.schema();
        let reading = if schema.node(predicate).reaches_open { reading } else { Reading::Closed };
        schema.definition(predicate).is_derived(reading).then(|| self.kept(predicate, reading))
    }

    /// The same for an atom, which may be `no f(x)` of an open feature.
    pub(super) fn derived_for(&self, atom: &Atom, reading: Reading) -> Option<Rc<Derived>> {
        match reading == Reading::Possible && atom.as_absence().is_some() && self.database.schema().reaches_open(atom) {
            true => Some(self.kept(Predicate::ABSENT, reading)),
            false => self.derived(atom.predicate(), reading),
        }
    }

    fn kept(&self, predicate: Predicate, reading: Reading) -> Rc<Derived> {
        let new = || Rc::new(Derived::new(self, predicate, reading));
        self.derived.borrow_mut().entry((predicate, reading)).or_insert_with(new).clone()
    }

    pub(super) fn rules(&self, predicate: Predicate, reading: Reading, mask: Mask) -> Vec<Rule> {
        if predicate == Predicate::ABSENT {
            return self.absence_rules(mask);
        }
        let mut rules = self.database.schema().definition(predicate).rules(&self.database, reading, mask);
        if reading == Reading::Possible {
            rules.iter_mut().for_each(|rule| self.widen(predicate, rule, mask));
        }
        rules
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
        let same = |other: &Question| {
            other.reading == reading
                && other.wanted == wanted
                && other.given[..] == given[..]
                && other.body == body
                && other.stated.as_ref() == stated
        };
        if let Some(question) = self.questions.borrow().find(hash, same) {
            return Ok(question.program.clone());
        }
        self.database.schema().check_known(body)?;
        let goals = Goal::all(body).into_iter().chain(stated.cloned().map(Goal::Stated)).collect();
        let program = self.compile(goals, given.to_vec(), wanted.iter().copied().map(Term::Var).collect(), reading)?;
        let mut questions = self.questions.borrow_mut();
        if questions.len() == MOST_QUESTIONS {
            questions.clear();
        }
        let (body, given, wanted) = (body.to_vec(), given.to_vec(), wanted.to_vec());
        let question =
            Question { hash, stated: stated.cloned(), body, given, wanted, reading, program: program.clone() };
        questions.insert_unique(hash, question, |question| question.hash);
        Ok(program)
    }

    fn compile(&self, body: Vec<Goal>, given: Vec<Var>, head: Vec<Term>, reading: Reading) -> Result<Rc<Program>> {
        let mut draft = Draft::default();
        let relation = draft.relation(head.len());
        draft.add(relation, given, Rule::plain(head, body));
        draft.compile(self, reading).map(Rc::new)
    }

    fn classifier(&self) -> Classifier {
        let schema = self.database.schema();
        let mut classifier = Classifier { stated: Vec::new(), derived: Vec::new() };
        let ontology = self.database.ontology();
        let matters =
            |name: &Value| schema.concepts(ontology).contains(name) || ontology.parent_concepts(*name).next().is_some();
        for concept in schema.unary().filter(matters) {
            let predicate = Predicate::concept(concept);
            let node = schema.node(predicate);
            if !node.clauses.is_empty() || node.includes.iter().any(|included| included.mapping != Mapping::Same) {
                classifier.derived.push(concept);
                continue;
            }
            let view = View::new(&self.database, self.scenario, &[(predicate, Mapping::Same)]);
            if !view.parts.is_empty() {
                classifier.stated.push((concept, view));
            }
        }
        classifier
    }
}
