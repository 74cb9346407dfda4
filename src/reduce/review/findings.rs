//! The three questions: which inputs no rule covers, which rules overlap and disagree, and which never decide.

use std::collections::{BTreeMap, BTreeSet};

use super::formula::{Formula, FormulaMaker};
use super::inputs::{Example, Inputs};
use super::search::{Goal, Region};
use crate::engine::Evaluator;
use crate::model::{Budget, Comparator, Literal, Ontology, Predicate, Result, Scenario, Value};
use crate::reduce::decision::{Plan, RowSource, split_tests};
use crate::reduce::reasoner::Reasoner;

/// The most gaps, and the most overlaps, that are listed for one concept.
const MOST_FINDINGS: usize = 100;

pub enum Finding {
    Gap(Example),
    /// Two rules with their values, the earlier first.
    Overlap([(RowSource, Value); 2], Example),
    /// A rule, with an example of where it applies and the earlier rule that applies there too, unless it never applies.
    Dead(RowSource, Option<(Option<RowSource>, Example)>),
}

#[derive(Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    /// The rules that were reviewed.
    pub rules: Vec<RowSource>,
    /// The conditions that are no tests on columns. Each finding holds however they come out.
    pub unjudged: Vec<(RowSource, Vec<Literal>)>,
    /// The features that were taken to have one value, although they are not `single`.
    pub not_single: BTreeSet<Value>,
    /// Whether there are more gaps or overlaps than these.
    pub is_cut_short: bool,
}

/// A row of the plan.
struct ReviewedRule {
    source: RowSource,
    /// Where it gives each value.
    cases: BTreeMap<Option<Value>, Formula>,
    when: Formula,
}

struct Reviewer<'r> {
    rules: Vec<ReviewedRule>,
    inputs: Inputs,
    /// What holds of every object.
    lawful: Goal,
    /// The inputs in which gaps and overlaps are sought. A feature is absent in them only if a rule tests for that.
    usual: Region,
    /// The inputs on which a rule may decide. Here any feature that is not open may be absent too.
    widest: Region,
    /// The dates on which every parameter has a value.
    in_force: Goal,
    budget: &'r Budget,
}

impl Reasoner {
    /// Reviews the rules for the instances of each of the `concepts`. A rule is dead only if it is so for all of them.
    pub fn review(&self, scenario: Scenario, feature: Value, concepts: &[Value]) -> Result<Review> {
        let (evaluator, mut review) = (self.evaluator(scenario), Review::default());
        let (mut dead, mut alive) = (Vec::new(), Vec::new());
        for &concept in concepts {
            let reviewer = Reviewer::new(&evaluator, &self.plan(feature, concept), concept, &self.budget, &mut review)?;
            reviewer.gaps(&mut review)?;
            reviewer.overlaps(&mut review)?;
            for (at, rule) in reviewer.rules.iter().enumerate() {
                if reviewer.may_decide(at)? {
                    alive.push(rule.source);
                } else if dead.iter().all(|(other, _)| *other != rule.source) {
                    dead.push((rule.source, reviewer.overshadowing(at)?));
                }
            }
        }
        dead.retain(|(source, _)| !alive.contains(source));
        review.findings.extend(dead.into_iter().map(|(source, example)| Finding::Dead(source, example)));
        Ok(review)
    }
}

impl<'r> Reviewer<'r> {
    fn new(
        evaluator: &Evaluator,
        plan: &Plan,
        concept: Value,
        budget: &'r Budget,
        review: &mut Review,
    ) -> Result<Reviewer<'r>> {
        let (database, mut maker) = (evaluator.database(), FormulaMaker::new(evaluator, concept));
        let mut rules = Vec::new();
        for row in &plan.rows {
            budget.check()?;
            let mut cases = BTreeMap::from([(row.constant(), Formula::TRUE)]);
            for test in &row.when {
                let own = maker.cases(&test.body, row.then)?;
                if !review.rules.contains(&row.source) && !own.values().all(Formula::is_judged) {
                    for part in split_tests(database.ontology(), &test.body) {
                        let is_judged = maker.cases(&part, row.then)?.values().all(Formula::is_judged);
                        review.unjudged.extend((!is_judged).then_some((row.source, part)));
                    }
                }
                let so_far = cases.remove(&row.constant()).unwrap_or(Formula::FALSE);
                cases =
                    own.into_iter().map(|(value, formula)| (value, Formula::all([so_far.clone(), formula]))).collect();
            }

            review.rules.extend((!review.rules.contains(&row.source)).then_some(row.source));
            rules.push(ReviewedRule {
                source: row.source,
                when: Formula::Any(cases.values().cloned().collect()),
                cases,
            });
        }
        let dated = maker
            .first_days
            .iter()
            .map(|(&date, &first)| Formula::Not(Box::new(Formula::Compares(date, Comparator::Less, first))));
        let dated = Formula::all(dated);
        let inputs = Inputs::of(evaluator, rules.iter().map(|rule| &rule.when).chain([&dated]));
        let features = inputs.predicates().filter(|input| input.arity == 2).map(|input| input.name);
        review.not_single.extend(features.filter(|&feature| !database.feature_schema(feature).is_single()));
        let is_tested = |feature| maker.tested_for_absence.contains(&feature);
        Ok(Reviewer {
            lawful: inputs.goal(&one_concept_per_column(database.ontology(), &inputs), true, false),
            usual: inputs.region(is_tested),
            widest: inputs.region(|feature| is_tested(feature) || !database.feature_schema(feature).open),
            in_force: inputs.goal(&dated, true, false),
            rules,
            inputs,
            budget,
        })
    }

    fn gaps(&self, review: &mut Review) -> Result<()> {
        let gap = self.all_of(
            self.rules.iter().map(|rule| self.inputs.goal(&rule.when, false, false)).chain([self.in_force.clone()]),
        );
        let mut tests = Vec::new();
        self.rules
            .iter()
            .for_each(|rule| rule.when.visit_tests(&mut |test| tests.push(self.inputs.goal(test, true, false))));
        let (mut elsewhere, mut told) = (vec![gap.clone()], BTreeSet::new());
        while let Some(found) = Goal::All(elsewhere.clone()).solve(&self.usual, self.budget)? {
            if elsewhere.len() > MOST_FINDINGS {
                review.is_cut_short = true;
                break;
            }
            let (example, region) = self.inputs.example(&gap, &found, &self.usual);
            // A gap such as `a = b` is many regions, in which all tests come out the same.
            if told.insert(Vec::from_iter(tests.iter().map(|test| test.holds_in(&region)))) {
                review.findings.push(Finding::Gap(example));
            }
            elsewhere.push(Goal::outside(&region));
        }
        Ok(())
    }

    /// A catch-all disagrees with nothing. Nor do learned rules with each other, as they are learned in their order.
    fn overlaps(&self, review: &mut Review) -> Result<()> {
        let mut cases = Vec::new();
        for rule in &self.rules {
            for (&value, formula) in &rule.cases {
                let may_fail = self.all_of([self.inputs.goal(formula, false, true)]).solve(&self.usual, self.budget)?;
                cases.extend(
                    value
                        .filter(|_| may_fail.is_some())
                        .map(|value| ((rule.source, value), self.inputs.goal(formula, true, false))),
                );
            }
        }
        let is_learned = |source| matches!(source, RowSource::Listed(_));
        let mut count = 0;
        for (at, (first, where_first)) in cases.iter().enumerate().filter(|(_, (first, _))| !is_learned(first.0)) {
            for (second, where_second) in cases[at + 1..].iter().filter(|(second, _)| second.1 != first.1) {
                let is_told = |one: &Finding| matches!(one, Finding::Overlap(pair, _) if pair.contains(first) && pair.contains(second));
                if review.findings.iter().any(is_told) {
                    continue;
                }
                let Some(example) = self.example(&self.all_of([where_first.clone(), where_second.clone()]))? else {
                    continue;
                };
                if count == MOST_FINDINGS {
                    review.is_cut_short = true;
                    return Ok(());
                }
                count += 1;
                review.findings.push(Finding::Overlap([*first, *second], example));
            }
        }
        Ok(())
    }

    fn may_decide(&self, at: usize) -> Result<bool> {
        let goals =
            self.rules[..=at].iter().enumerate().rev().map(|(nth, rule)| self.inputs.goal(&rule.when, nth == at, true));
        Ok(self.all_of(goals).solve(&self.widest, self.budget)?.is_some())
    }

    /// An input to which the rule applies, with an earlier rule that does too.
    fn overshadowing(&self, at: usize) -> Result<Option<(Option<RowSource>, Example)>> {
        let applies = self.inputs.goal(&self.rules[at].when, true, true);
        for earlier in &self.rules[..at] {
            if let Some(example) =
                self.example(&self.all_of([applies.clone(), self.inputs.goal(&earlier.when, true, false)]))?
            {
                return Ok(Some((Some(earlier.source), example)));
            }
        }
        Ok(self.example(&self.all_of([applies]))?.map(|example| (None, example)))
    }

    fn example(&self, goal: &Goal) -> Result<Option<Example>> {
        Ok(goal.solve(&self.usual, self.budget)?.map(|found| self.inputs.example(goal, &found, &self.usual).0))
    }

    fn all_of(&self, goals: impl IntoIterator<Item = Goal>) -> Goal {
        Goal::All(goals.into_iter().chain([self.lawful.clone()]).collect())
    }
}

/// A cell in a column of concepts names one of them.
fn one_concept_per_column(ontology: &Ontology, inputs: &Inputs) -> Formula {
    let concepts = Vec::from_iter(inputs.predicates().filter(|input| input.arity == 1));
    let mut pairs = Vec::new();
    for (at, &one) in concepts.iter().enumerate() {
        let columns = ontology.concept_columns_with(one.name);
        let is_rival = |other: &&Predicate| columns.iter().any(|(_, choices)| choices.contains(&other.name));
        pairs.extend(
            concepts[at + 1..].iter().filter(is_rival).map(|&other| Formula::all([one, other].map(Formula::Has))),
        );
    }
    Formula::Not(Box::new(Formula::Any(pairs)))
}
