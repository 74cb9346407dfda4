//! Lowers an outcome's clauses and rules to one list of rows, in order of precedence.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{RuleTest, split_tests};
use crate::model::{
    Check, Comparator, Confidence, Declaration, Expr, ListedRule, Literal, Origin, Outcome, Predicate, Result, Rule,
    RuleList, Scenario, Term, Value, Var, error,
};
use crate::reduce::{Bound, Knowledge, Reasoner, rule_body};

/// A decision list: the first row whose tests certainly hold gives the value.
///
/// The decision is unknown if an earlier row with another value might hold. Otherwise its confidence is the lowest
/// among the rows that might be the first to hold.
#[derive(Debug, PartialEq)]
pub struct Plan {
    pub outcome: Outcome,
    /// The concept of the learned list whose rules are the last rows, if there is one.
    pub list: Option<Value>,
    pub rows: Vec<PlanRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanRow {
    pub source: RowSource,
    /// The tests, which must all hold. If `then` is a variable, there is exactly one test, and it binds that variable.
    pub when: Vec<RuleTest>,
    pub then: Term,
    /// Alternative sets of tests. The row is sure for an object that certainly passes all the tests of one set.
    pub sure_if: Vec<Vec<RuleTest>>,
    /// The row's confidence for an object that does not meet `sure_if`.
    pub otherwise: Confidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowSource {
    Clause(Origin),
    Written(Value),
    Taught(Value),
    /// A rule of a learned list, whether edited or not.
    Listed(Value),
}

/// A cache of plans, and of the outcome of each task. It is cleared when declarations or rules change.
#[derive(Clone, Default)]
pub(in crate::reduce) struct Plans {
    /// Keyed by the outcome's feature and the concept.
    plans: RefCell<FxHashMap<(Value, Value), Rc<Plan>>>,
    tasks: RefCell<FxHashMap<Value, Option<Outcome>>>,
}

impl Reasoner {
    /// The plan for the instances of `concept`. For objects whose concepts have no rules of their own, pass
    /// [`Value::OBJECT`].
    pub fn plan(&self, feature: Value, concept: Value) -> Rc<Plan> {
        let mut plans = self.plans.plans.borrow_mut();
        plans.entry((feature, concept)).or_insert_with(|| Rc::new(lower(&self.knowledge, feature, concept))).clone()
    }

    /// [`Knowledge::outcome_of_task`], cached.
    pub fn outcome_of_task(&self, task: Predicate) -> Option<Outcome> {
        let find = || self.knowledge.outcome_of_task(task.name);
        (task.arity == 1).then(|| *self.plans.tasks.borrow_mut().entry(task.name).or_insert_with(find))?
    }

    /// The concepts that have rules of their own for the outcome.
    pub fn concepts_with_rules(&self, feature: Value) -> BTreeSet<Value> {
        let knowledge = &self.knowledge;
        let taught = knowledge.rules_giving(knowledge.outcome(feature));
        let taught = taught.into_iter().filter_map(|rule| taught_for(knowledge, feature, rule));
        let learned = knowledge.teachings.lists(feature).iter().map(|list| list.concept);
        learned.chain(taught).filter(|&concept| concept != Value::OBJECT).collect()
    }

    /// Groups the objects by the plan that decides them, and gives each plan with the positions of its objects. `among`
    /// is a concept that they all have.
    pub fn plans_for(
        &self,
        scenario: Scenario,
        feature: Value,
        objects: &[Value],
        among: Option<Value>,
    ) -> Result<Vec<(Rc<Plan>, Vec<usize>)>> {
        let (ontology, evaluator) = (self.knowledge.ontology(), self.evaluator(scenario));
        let shared = ontology.with_ancestors(among);
        let mut concepts = Vec::new();
        for concept in
            self.concepts_with_rules(feature).into_iter().filter(|&one| ontology.knows(Predicate::concept(one)))
        {
            let members = || evaluator.rows_including(Predicate::concept(concept), objects);
            let members = (!shared.contains(&concept)).then(members).transpose()?;
            concepts.push((concept, members.map(|rows| FxHashSet::from_iter(rows.iter().map(|row| row[0])))));
        }

        let (mut groups, mut own) = (Vec::<(Vec<Value>, Vec<usize>)>::new(), Vec::new());
        for (position, object) in objects.iter().enumerate() {
            let has = concepts.iter().filter(|(_, members)| members.as_ref().is_none_or(|all| all.contains(object)));
            own.clear();
            own.extend(has.map(|&(concept, _)| concept));
            match groups.iter_mut().find(|(concepts, _)| *concepts == own) {
                Some((_, positions)) => positions.push(position),
                None => groups.push((own.clone(), vec![position])),
            }
        }
        let with_plan = |(concepts, positions): (Vec<Value>, Vec<usize>)| match ontology.most_specific(concepts)[..] {
            [] => Ok((self.plan(feature, Value::OBJECT), positions)),
            [concept] => Ok((self.plan(feature, concept), positions)),
            [one, other, ..] => {
                Err(error!(object_in_two_rule_sets, object = objects[positions[0]], one, other, feature))
            }
        };
        groups.into_iter().map(with_plan).collect()
    }
}

/// Clauses decide first, then written rules, then taught ones, and last the list that was learned.
fn lower(knowledge: &Knowledge, feature: Value, concept: Value) -> Plan {
    let (ontology, outcome) = (knowledge.ontology(), knowledge.outcome(feature));
    let above = ontology.with_ancestors([concept, Value::OBJECT]);
    let mut rows = Vec::new();
    for (origin, clause) in ontology.clauses_for(feature) {
        let head = [clause.head.terms[0], clause.head.terms[1]];
        rows.push(PlanRow::whole(RowSource::Clause(origin), head, &clause.body, Confidence::Sure));
    }

    let mut rules = knowledge.rules_giving(outcome);
    rules.retain(|rule| taught_for(knowledge, feature, rule).is_none_or(|own| above.contains(&own)));
    // Each taught rule gives a row for each bound. All the sure rows come before the merely plausible ones.
    for (bound, confidence) in [(Bound::Lower, Confidence::Sure), (Bound::Upper, Confidence::Plausible)] {
        for rule in &rules {
            let (Some(body), Some(head)) = (rule_body(rule, bound), outcome.head_of(&rule.step)) else { continue };
            let source = if rule.is_written() { RowSource::Written } else { RowSource::Taught }(rule.name);
            if bound == Bound::Lower || rule_body(rule, Bound::Lower).as_ref() != Some(&body) {
                rows.push(PlanRow::whole(source, head, &body, confidence));
            }
        }
    }

    let lists = knowledge.teachings.lists(feature).iter().filter(|list| above.contains(&list.concept));
    let list = lists.max_by_key(|list| (list.concept != Value::OBJECT, ontology.with_ancestors([list.concept]).len()));
    rows.extend(
        list.iter().flat_map(|list| list.rules.iter().filter_map(|listed| PlanRow::listed(knowledge, list, listed))),
    );
    Plan { outcome, list: list.map(|list| list.concept), rows }
}

/// The concept that a taught rule is confined to: that of a table or learned list to which all its examples belong.
/// However general its upper bound is, the rule decides no object outside this concept.
fn taught_for(knowledge: &Knowledge, feature: Value, rule: &Rule) -> Option<Value> {
    let (ontology, subject) = (knowledge.ontology(), rule.step.task.terms[0].var()?);
    let lower = rule.main.bounds.iter().flat_map(|bounds| &bounds.lower).filter(|test| test.var == subject);
    let shared = lower.filter_map(|test| if let Check::Is(concept) = test.check { Some(concept) } else { None });
    let is_kind = |&concept: &Value| {
        let is_its_table = |one: &Declaration| matches!(one, Declaration::Table(layout) if layout.concept == concept);
        knowledge.teachings.lists(feature).iter().any(|list| list.concept == concept)
            || ontology.about(concept).any(is_its_table)
    };
    ontology.most_general(ontology.with_ancestors(shared).into_iter().filter(is_kind)).first().copied()
}

impl Plan {
    /// The tests of every row, including those in `sure_if`.
    pub fn tests(&self) -> impl Iterator<Item = &RuleTest> {
        self.rows.iter().flat_map(PlanRow::tests)
    }
}

impl PlanRow {
    /// A row whose whole body is one test. It is not split, because one literal may guard a calculation in another.
    /// `head` has the terms for the object and its value.
    fn whole(source: RowSource, head: [Term; 2], body: &[Literal], confidence: Confidence) -> PlanRow {
        let subject = Term::Var(Outcome::subject());
        let mut swap = |term: Term| match term {
            Term::Var(_) if term == head[0] => subject,
            _ if term == subject => Term::Var(head[0].var().unwrap_or(Var::named("x_"))),
            _ => term,
        };
        let mut body: Vec<Literal> = body.iter().map(|literal| literal.map_terms(&mut swap)).collect();
        if let Term::Value(object) = head[0] {
            body.push(Literal::Compare(Expr::Term(subject), Comparator::Equal, Expr::value(object)));
        }
        PlanRow {
            source,
            when: vec![RuleTest::plain(body)],
            then: swap(head[1]),
            sure_if: Vec::new(),
            otherwise: confidence,
        }
    }

    fn listed(knowledge: &Knowledge, list: &RuleList, listed: &ListedRule) -> Option<PlanRow> {
        let rule = knowledge.teachings.rule(listed.name)?;
        let tests = |body: &[Literal]| -> Vec<RuleTest> {
            let bodies =
                if body.iter().any(calculates) { vec![body.to_vec()] } else { split_tests(knowledge.ontology(), body) };
            bodies.into_iter().map(|body| RuleTest::learned(body, &list.categories)).collect()
        };
        let when = tests(&rule_body(rule, Bound::Upper)?);
        let tells_nothing = list.rules.len() == 1 && when.is_empty() && !rule.is_edited();
        Some(PlanRow {
            source: RowSource::Listed(rule.name),
            when,
            then: rule.step.then[0].terms[1],
            sure_if: listed.sure_if.iter().filter(|_| !tells_nothing).map(|body| tests(body)).collect(),
            otherwise: if tells_nothing { Confidence::Guess } else { Confidence::Plausible },
        })
    }

    pub fn tests(&self) -> impl Iterator<Item = &RuleTest> {
        self.when.iter().chain(self.sure_if.iter().flatten())
    }

    /// The sets of tests that make the row sure; `None` if it is always sure.
    pub fn sure_alternatives(&self) -> Option<&[Vec<RuleTest>]> {
        (self.otherwise != Confidence::Sure && !self.sure_if.iter().any(Vec::is_empty)).then_some(&self.sure_if)
    }

    /// The value that the row gives; `None` if that is a variable, and so depends on the object.
    pub fn constant(&self) -> Option<Value> {
        if let Term::Value(value) = self.then { Some(value) } else { None }
    }
}

fn calculates(literal: &Literal) -> bool {
    match literal {
        Literal::Atom(_) => false,
        Literal::Compare(left, _, right) => [left, right].iter().any(|side| matches!(side, Expr::Apply(..))),
        _ => literal.inner_bodies().iter().flatten().any(calculates),
    }
}

impl RowSource {
    pub fn rule(self) -> Option<Value> {
        match self {
            RowSource::Clause(_) => None,
            RowSource::Written(rule) | RowSource::Taught(rule) | RowSource::Listed(rule) => Some(rule),
        }
    }

    pub fn is_written(self) -> bool {
        matches!(self, RowSource::Clause(_) | RowSource::Written(_))
    }
}

/// `R3`, or `clause statute.kb:3`. The file's folders are left out, so that the name is the same on every machine.
impl fmt::Display for RowSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RowSource::Clause(origin) => match origin.source.file_name() {
                Some(file) => write!(out, "clause {file}:{}", origin.line),
                None => out.write_str("clause"),
            },
            RowSource::Written(rule) | RowSource::Taught(rule) | RowSource::Listed(rule) => rule.fmt(out),
        }
    }
}
