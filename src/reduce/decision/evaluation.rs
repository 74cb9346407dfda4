//! Runs a plan: each test once for all the objects, and then the rows in order for each object.

use std::sync::Arc;

use super::truths::{Truth, given};
use super::{Form, Plan, PlanRow, RowSource, RuleTest};
use crate::engine::{self, Reading};
use crate::model::{Case, Confidence, Error, Fact, Literal, Need, Ontology, Predicate, Result, Scenario, Term, Value};
use crate::reduce::Reasoner;

#[derive(Clone, Debug)]
pub struct Decision {
    pub object: Value,
    /// `None` if it is unknown, or no rule applies.
    pub value: Option<Value>,
    /// For an unknown decision: the value from the first rule that certainly applies.
    pub leaning: Option<Value>,
    pub confidence: Confidence,
    pub basis: Basis,
    /// The row that gives the value. For an unknown decision, the first row that might apply and give a value other
    /// than `leaning`.
    pub row: Option<(usize, RowSource)>,
    /// The values that an unknown decision depends on: the missing ones, and those in `unseen`.
    pub needs: Vec<Need>,
    /// The object's categorical values that occurred in no past decision, if the decision depends on them.
    pub unseen: Vec<Fact>,
    /// Whether a later clause also applies, and gives another value. A catch-all does not count.
    pub is_contested: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    Rules,
    /// The outcome is a stated fact.
    Stated,
    /// The expert accepted the value, or rejected the others.
    Verdict(Arc<Case>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestResult {
    Fails,
    /// It depends on a missing value.
    Unknown,
    Holds,
}

/// How each row of a plan comes out for one object.
pub(super) trait RowResults {
    fn when(&self, at: usize) -> TestResult;

    /// Whether the object certainly meets the row's `sure_if`.
    fn is_sure(&self, at: usize) -> bool;

    /// The values that the row certainly gives the object, sorted.
    fn values(&self, at: usize) -> Result<Vec<Value>>;

    /// Adds what the row is waiting for.
    fn add_needs(&self, at: usize, decision: &mut Decision) -> Result<()>;
}

/// A plan's tests, evaluated for some objects.
pub(super) struct Evaluation<'e> {
    reasoner: &'e Reasoner,
    scenario: Scenario,
    plan: &'e Plan,
    objects: &'e [Value],
    rows: Vec<RowTruths>,
}

struct RowTruths {
    when: Truth,
    tests: Vec<Truth>,
    sure: Truth,
}

impl Reasoner {
    /// Decides each object by the plan alone, ignoring verdicts and stated outcomes. `among` is a concept that all the
    /// objects have.
    pub fn apply_plan(
        &self,
        scenario: Scenario,
        plan: &Plan,
        objects: &[Value],
        among: Option<Value>,
    ) -> Result<Vec<Decision>> {
        let evaluation = Evaluation::new(self, scenario, plan, objects, among)?;
        (0..objects.len()).map(|position| evaluation.decide(position, &[])).collect()
    }

    /// Whether each test certainly holds, and whether it might, for each object.
    pub fn test_truths(
        &self,
        scenario: Scenario,
        tests: &[&RuleTest],
        objects: &[Value],
        among: Option<Value>,
    ) -> Result<Vec<Truth>> {
        let mut bodies: Vec<&[Literal]> = Vec::new();
        let mut numbers = rustc_hash::FxHashMap::default();
        let mut number = |body| {
            *numbers.entry(body).or_insert_with(|| {
                bodies.push(body);
                bodies.len() - 1
            })
        };
        let numbered =
            tests.iter().map(|test| (number(&test.body[..]), test.unseen.as_ref().map(|read| number(&read.body))));
        let numbered = Vec::from_iter(numbered);
        let truths = self.truths(scenario, &bodies, objects, among)?;
        let truth = |(body, unseen): (usize, Option<usize>)| match unseen {
            Some(unseen) => truths[body].unknown_where(&truths[unseen]),
            None => truths[body].clone(),
        };
        Ok(numbered.into_iter().map(truth).collect())
    }
}

impl<'e> Evaluation<'e> {
    pub fn new(
        reasoner: &'e Reasoner,
        scenario: Scenario,
        plan: &'e Plan,
        objects: &'e [Value],
        among: Option<Value>,
    ) -> Result<Evaluation<'e>> {
        reasoner.budget.check_memory(objects.len() * size_of::<Decision>())?;
        let mut evaluation = Evaluation { reasoner, scenario, plan, objects, rows: Vec::new() };
        let truths = reasoner.test_truths(scenario, &Vec::from_iter(plan.tests()), objects, among);
        let mut truths = truths.map_err(|error| evaluation.blame_row(error, among))?.into_iter();
        for row in &plan.rows {
            let tests = Vec::from_iter(truths.by_ref().take(row.when.len()));
            let mut all_of =
                |tests: &Vec<RuleTest>| Truth::all(objects.len(), &Vec::from_iter(truths.by_ref().take(tests.len())));
            let sure = Truth::any(objects.len(), &Vec::from_iter(row.sure_if.iter().map(&mut all_of)));
            evaluation.rows.push(RowTruths { when: Truth::all(objects.len(), &tests), tests, sure });
        }
        Ok(evaluation)
    }

    /// Decides the object at `position`.
    pub fn decide(&self, position: usize, rejected: &[Value]) -> Result<Decision> {
        if position.is_multiple_of(1024) {
            self.reasoner.budget.check()?;
        }
        decide_by_rows(
            self.reasoner.knowledge.ontology(),
            self.plan,
            self.objects[position],
            rejected,
            &(self, position),
        )
    }

    fn values_of(&self, at: usize, position: usize) -> Result<Vec<Value>> {
        let row = &self.plan.rows[at];
        match row.then {
            _ if !self.rows[at].when.is_certain(position) => Ok(Vec::new()),
            Term::Value(value) => Ok(vec![value]),
            // The body can be certain while an aggregate leaves its value unknown.
            Term::Var(var) => {
                let object = given(self.objects[position]);
                let found =
                    self.reasoner.bindings(self.scenario, &row.when[0].body, &object, &[var], Reading::Certain)?;
                Ok(found.iter().filter_map(|binding| binding.get(&var).copied()).collect())
            }
        }
    }

    fn add_needs(&self, at: usize, position: usize, decision: &mut Decision) -> Result<()> {
        let (row, object) = (&self.plan.rows[at], given(self.objects[position]));
        let wanted = row.then.var();
        for (test, truth) in row.when.iter().zip(&self.rows[at].tests) {
            if truth.is_certain(position) && wanted.is_none() {
                continue;
            }
            let evaluator = self.reasoner.evaluator(self.scenario);
            decision.needs.extend(engine::needs_for(&evaluator, &test.body, &object, wanted.as_slice())?);
            let Some(read) = &test.unseen else { continue };
            let vars = Vec::from_iter(read.atom.vars());
            let found = self.reasoner.bindings(self.scenario, &read.body, &object, &vars, Reading::Certain)?;
            for fact in found.iter().filter_map(|binding| read.atom.ground(binding)) {
                decision.needs.push(Need { feature: fact.name, subject: fact.values[0] });
                decision.unseen.push(fact);
            }
        }
        Ok(())
    }

    /// Adds to `error` the clause or rule in which a calculation failed. All rows were evaluated together, so they are
    /// run again one by one to find it.
    fn blame_row(&self, error: Error, among: Option<Value>) -> Error {
        let Evaluation { reasoner, scenario, objects, .. } = *self;
        let failure = |row: &PlanRow| {
            let error = reasoner.test_truths(scenario, &Vec::from_iter(row.tests()), objects, among).err()?;
            Some(match row.source.rule() {
                Some(rule) => error.in_rule(rule),
                // The row has only the clause's body. Looking the feature up gives an error that cites the whole
                // clause.
                None => {
                    let (evaluator, feature) =
                        (reasoner.evaluator(scenario), Predicate::feature(self.plan.outcome.feature));
                    objects
                        .iter()
                        .find_map(|&object| evaluator.lookup(feature, &[Some(object), None]).err())
                        .unwrap_or(error)
                }
            })
        };
        if error.circumstances().is_empty() { error } else { self.plan.rows.iter().find_map(failure).unwrap_or(error) }
    }
}

/// The object at this position.
impl RowResults for (&Evaluation<'_>, usize) {
    #[inline]
    fn when(&self, at: usize) -> TestResult {
        match &self.0.rows[at].when {
            when if !when.is_possible(self.1) => TestResult::Fails,
            when if !when.is_certain(self.1) => TestResult::Unknown,
            _ => TestResult::Holds,
        }
    }

    fn is_sure(&self, at: usize) -> bool {
        self.0.rows[at].sure.is_certain(self.1)
    }

    fn values(&self, at: usize) -> Result<Vec<Value>> {
        self.0.values_of(at, self.1)
    }

    fn add_needs(&self, at: usize, decision: &mut Decision) -> Result<()> {
        self.0.add_needs(at, self.1, decision)
    }
}

/// Goes through the plan's rows in order. A row that would give a `rejected` value is skipped, and the decision is then
/// plausible at best.
pub(super) fn decide_by_rows(
    ontology: &Ontology,
    plan: &Plan,
    object: Value,
    rejected: &[Value],
    results: &impl RowResults,
) -> Result<Decision> {
    let (mut confidence, mut undecided, mut first) = (Confidence::Sure, Vec::new(), None);
    for (at, row) in plan.rows.iter().enumerate() {
        let when = results.when(at);
        if when == TestResult::Fails {
            continue;
        }
        let value = if row.constant().is_some() { row.constant() } else { results.values(at)?.first().copied() };
        if value.is_some_and(|value| rejected.contains(&value)) {
            confidence = confidence.min(Confidence::Plausible);
            continue;
        }
        if !results.is_sure(at) {
            confidence = confidence.min(row.otherwise);
        }
        match value.filter(|_| when == TestResult::Holds) {
            Some(value) => {
                first = Some((at, value));
                break;
            }
            None => undecided.push(at),
        }
    }

    let value = first.map(|(_, value)| value);
    undecided.retain(|&at| value.is_none() || plan.rows[at].constant() != value);
    let row = undecided.first().copied().or(first.map(|(at, _)| at));
    let mut decision = Decision {
        value,
        confidence: if value.is_some() { confidence } else { Confidence::Guess },
        row: row.map(|at| (at, plan.rows[at].source)),
        ..Decision::without_value(object)
    };
    if !undecided.is_empty() {
        (decision.leaning, decision.confidence) = (decision.value.take(), Confidence::Unknown);
        undecided.into_iter().try_for_each(|at| results.add_needs(at, &mut decision))?;
        decision.needs.sort();
        decision.needs.dedup();
        decision.unseen.sort();
        decision.unseen.dedup();
    } else if let Some((at, value)) = first {
        decision.is_contested = is_contested(ontology, plan, at, value, results)?;
    }
    Ok(decision)
}

fn is_contested(
    ontology: &Ontology,
    plan: &Plan,
    first: usize,
    value: Value,
    results: &impl RowResults,
) -> Result<bool> {
    let is_clause = |at: &usize| matches!(plan.rows[*at].source, RowSource::Clause(_));
    for at in (first..plan.rows.len()).take_while(is_clause).filter(|&at| plan.rows[at].constant() != Some(value)) {
        if !is_catch_all(ontology, &plan.rows[at]) && results.values(at)?.iter().any(|&other| other != value) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the row asks only that the object is a row of some table.
fn is_catch_all(ontology: &Ontology, row: &PlanRow) -> bool {
    row.when.iter().flat_map(|test| test.parts(ontology)).all(|part| match part.form {
        Form::Is { concept, is_negated: false } => ontology.layouts_of(concept).next().is_some(),
        _ => false,
    })
}

impl Decision {
    /// The decision for an object to which no rule applies.
    pub fn without_value(object: Value) -> Decision {
        Decision {
            object,
            value: None,
            leaning: None,
            confidence: Confidence::Guess,
            basis: Basis::Rules,
            row: None,
            needs: Vec::new(),
            unseen: Vec::new(),
            is_contested: false,
        }
    }

    pub fn source(&self) -> Option<RowSource> {
        self.row.map(|(_, source)| source)
    }

    /// Whether the decision is a value or "unknown". False if no rule applies.
    pub fn is_made(&self) -> bool {
        self.value.is_some() || self.confidence == Confidence::Unknown
    }
}
