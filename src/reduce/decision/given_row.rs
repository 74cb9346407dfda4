//! Decides an object that is not stored from its values alone, without stating them or planning a query.
//!
//! This serves the commonest request: rules that test the object's own columns, for one value in each. All else goes
//! through the engine, and a property test holds the two to the same decisions and reasons.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::evaluation::{RowResults, decide_by_rows};
use super::{Decision, Form, Plan, RuleTest, TestPart, TestResult, given};
use crate::engine::Reading;
use crate::model::{
    Atom, Declaration, Fact, FeatureSchema, Kind, Literal, Need, Ontology, Outcome, Predicate, Quality, Result,
    Scenario, Term, Value,
};
use crate::reduce::Reasoner;

/// A plan whose tests all have a simple [`Form`], for the new objects of some concepts.
#[derive(Debug)]
pub struct RowPlan {
    pub plan: Plan,
    /// The given concepts, and those above them.
    pub concepts: FxHashSet<Value>,
    columns: Vec<ReadColumn>,
    /// The pairs of columns that a test compares.
    pairs: Vec<[Value; 2]>,
}

#[derive(Debug)]
struct ReadColumn {
    feature: Value,
    /// The kind of the constants that it is compared with.
    kind: Option<Kind>,
    /// Whether a blank makes each test on it unknown, and does nothing else.
    is_blank_unknown: bool,
}

/// An object that has nothing but the plan's concepts, and one value for each of some features.
#[derive(Clone)]
pub struct GivenRow<'r> {
    pub plan: &'r RowPlan,
    pub object: Value,
    ontology: &'r Ontology,
    cells: SmallVec<[(Value, Value); 16]>,
}

impl Reasoner {
    /// `None` if the rules need the engine. All that is stated of `blank` must be that it has the `concepts`.
    pub fn row_plan(
        &self,
        scenario: Scenario,
        outcome: Value,
        blank: Value,
        concepts: &[Value],
    ) -> Result<Option<RowPlan>> {
        let (database, ontology, evaluator) =
            (&self.knowledge.database, self.knowledge.ontology(), self.evaluator(scenario));
        let own = ontology.with_ancestors(concepts.iter().copied());
        // No value of the row may decide which plan it gets.
        let is_settled = |concept: &Value| {
            let member = [Literal::Atom(Atom::new(*concept, [Term::Var(Outcome::subject())]))];
            own.contains(concept)
                || !evaluator.may_be_unknown(&member)
                    && database.dependencies(Predicate::concept(*concept)).all(|used| used.arity == 1)
        };
        let plans = self.plans_for(scenario, outcome, &[blank], None)?;
        let [(plan, _)] = &plans[..] else { return Ok(None) };
        if !self.concepts_with_rules(outcome).iter().all(is_settled)
            || plan.rows.iter().any(|row| row.constant().is_none())
        {
            return Ok(None);
        }

        let mut found = RowPlan {
            plan: Plan { rows: plan.rows.clone(), ..**plan },
            concepts: own.clone(),
            columns: Vec::new(),
            pairs: Vec::new(),
        };
        for test in plan.tests() {
            let is_possible = evaluator.holds(&test.body, &given(blank), Reading::Possible)?;
            for TestPart { body, form } in test.parts(ontology) {
                let is_unknown = is_possible && !evaluator.holds(body, &given(blank), Reading::Certain)?;
                let fits = match *form {
                    Form::Is { concept, is_negated } => !is_negated && concepts.contains(&concept),
                    Form::Among { feature, ref values, .. } => found.read(feature, values, is_unknown),
                    Form::Compares(feature, _, limit) => {
                        limit.is_ordered() && found.read(feature, &[limit], is_unknown)
                    }
                    Form::Versus(one, _, other) => {
                        found.pairs.push([one, other]);
                        found.read(one, &[], false) && found.read(other, &[], false)
                    }
                    Form::General => false,
                };
                if !fits {
                    return Ok(None);
                }
            }
        }
        for column in &mut found.columns {
            let (feature, schema) = (column.feature, FeatureSchema::declared(ontology, column.feature));
            if feature == outcome || !is_only_stated(self, feature) || schema.open && !schema.is_single() {
                return Ok(None);
            }
            // Otherwise the row's other values could show that it is of a kind that has no such column.
            let tables = ontology.tables_with_column(feature);
            column.is_blank_unknown &= schema.domain.iter().all(|concept| own.contains(concept))
                && (tables.is_empty() || tables.iter().any(|concept| own.contains(concept)));
        }
        Ok(Some(found))
    }
}

fn is_only_stated(reasoner: &Reasoner, feature: Value) -> bool {
    let derives = |declaration: &Declaration| match *declaration {
        Declaration::Clause(ref clause) => clause.head.name == feature,
        Declaration::Quality { quality, .. } => matches!(quality, Quality::Symmetric | Quality::Transitive),
        Declaration::Inverse { .. } => true,
        _ => false,
    };
    !reasoner.knowledge.ontology().about(feature).any(derives)
        && reasoner.knowledge.database.dependencies(Predicate::feature(feature)).all(|used| used.name == feature)
}

impl RowPlan {
    /// Notes a test of the feature against `constants`. False if they are of several kinds, or have a time of day.
    fn read(&mut self, feature: Value, constants: &[Value], is_blank_unknown: bool) -> bool {
        let at = self.columns.iter().position(|column| column.feature == feature).unwrap_or_else(|| {
            self.columns.push(ReadColumn { feature, kind: None, is_blank_unknown: true });
            self.columns.len() - 1
        });
        let column = &mut self.columns[at];
        column.is_blank_unknown &= is_blank_unknown;
        constants
            .iter()
            .all(|value| *column.kind.get_or_insert(value.kind()) == value.kind() && value.as_instant().is_none())
    }

    /// `cells` has each feature at most once, with its value. `None` if these values need the engine.
    pub fn row<'r>(
        &'r self,
        ontology: &'r Ontology,
        object: Value,
        cells: impl IntoIterator<Item = (Value, Value)>,
    ) -> Option<GivenRow<'r>> {
        let row = GivenRow { plan: self, object, ontology, cells: cells.into_iter().collect() };
        let fits = |column: &ReadColumn| match row.value(column.feature) {
            Some(value) => column.kind.is_none_or(|kind| kind == value.kind()) && value.as_instant().is_none(),
            None => column.is_blank_unknown,
        };
        let are_alike = |pair: &[Value; 2]| matches!(pair.map(|it| row.value(it)), [Some(one), Some(other)] if one.is_ordered() && one.kind() == other.kind());
        (self.columns.iter().all(fits) && self.pairs.iter().all(are_alike)).then_some(row)
    }
}

impl<'r> GivenRow<'r> {
    pub fn decide(&self) -> Result<Decision> {
        decide_by_rows(self.ontology, &self.plan.plan, self.object, &[], self)
    }

    pub fn value(&self, feature: Value) -> Option<Value> {
        self.cells.iter().find(|cell| cell.0 == feature).map(|cell| cell.1)
    }

    /// The same object with other values; `None` if those need the engine.
    pub(super) fn with(&self, changed: impl Fn(Value) -> Option<Value>) -> Option<GivenRow<'r>> {
        let cells = self.cells.iter().map(|&(feature, value)| (feature, changed(feature).unwrap_or(value)));
        self.plan.row(self.ontology, self.object, cells)
    }

    /// The given facts that match the atoms of a test that holds.
    pub fn facts_meeting(&self, test: &TestPart) -> impl Iterator<Item = Fact> {
        test.body.iter().filter_map(|literal| match literal {
            Literal::Atom(atom) => {
                let value = self.value(atom.name).filter(|_| atom.terms.len() == 2);
                Some(Fact::new(atom.name, [self.object].into_iter().chain(value)))
            }
            _ => None,
        })
    }

    pub(super) fn result(&self, form: &Form) -> TestResult {
        let holds = match *form {
            Form::Is { .. } => Some(true),
            Form::Among { feature, ref values, is_negated } => {
                self.value(feature).map(|own| values.contains(&own) != is_negated)
            }
            Form::Compares(feature, comparator, limit) => self.value(feature).map(|own| comparator.holds(own, limit)),
            Form::Versus(one, comparator, other) => {
                self.value(one).zip(self.value(other)).map(|(one, other)| comparator.holds(one, other))
            }
            Form::General => None,
        };
        holds.map_or(TestResult::Unknown, |holds| if holds { TestResult::Holds } else { TestResult::Fails })
    }

    fn of_test(&self, test: &RuleTest) -> TestResult {
        if self.unseen(test).is_some() {
            return TestResult::Unknown;
        }
        test.parts(self.ontology).iter().map(|part| self.result(&part.form)).min().unwrap_or(TestResult::Holds)
    }

    fn of_all(&self, tests: &[RuleTest]) -> TestResult {
        tests.iter().map(|test| self.of_test(test)).min().unwrap_or(TestResult::Holds)
    }

    /// The feature and the value, if the test reads a category that no past decision had.
    fn unseen(&self, test: &RuleTest) -> Option<(Value, Value)> {
        let read = test.unseen.as_ref()?;
        self.value(read.atom.name).filter(|value| !read.known.contains(value)).map(|value| (read.atom.name, value))
    }
}

impl RowResults for GivenRow<'_> {
    fn when(&self, at: usize) -> TestResult {
        self.of_all(&self.plan.plan.rows[at].when)
    }

    fn is_sure(&self, at: usize) -> bool {
        self.plan.plan.rows[at].sure_if.iter().any(|tests| self.of_all(tests) == TestResult::Holds)
    }

    fn values(&self, at: usize) -> Result<Vec<Value>> {
        Ok(Vec::from_iter(self.plan.plan.rows[at].constant().filter(|_| self.when(at) == TestResult::Holds)))
    }

    fn add_needs(&self, at: usize, decision: &mut Decision) -> Result<()> {
        for test in &self.plan.plan.rows[at].when {
            let read = test.parts(self.ontology).iter().filter_map(|part| part.form.column());
            let (blank, unseen) = (read.filter(|&feature| self.value(feature).is_none()), self.unseen(test));
            let needed = blank.chain(unseen.map(|(feature, _)| feature));
            decision.needs.extend(needed.map(|feature| Need { feature, subject: self.object }));
            decision.unseen.extend(unseen.map(|(feature, value)| Fact::new(feature, [self.object, value])));
        }
        Ok(())
    }
}
