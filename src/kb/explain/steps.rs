//! `why` and `why not` for steps and tasks, in the expert's words.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::conditions::{clause_in_words, condition_text, tests_about};
use super::decisions::{account_for_decision, why_decided};
use super::facts::ProofOutline;
use crate::engine::{self, Evaluator, FailedBody, Reading};
use crate::kb::results::{Response, judge_of};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::{as_task, resolve_step};
use crate::kb::snapshot::usage::check_task;
use crate::model::{
    Binding, Check, Condition, Confidence, Fact, Field, Literal, Result, Rule, Scenario, Step, Template, Test, Value,
    Verdict, error, message,
};
use crate::reduce::{Bound, Proposal, Status, condition_body, rule_body, test_literal};
use crate::syntax::Goal;

/// How many steps are explained, or how many of the rules that came closest.
const SHOWN: usize = 5;

/// Explains why the step is proposed, or why not. `expected` is whether the user thought that it is.
pub fn why_step(snapshot: &Snapshot, goal: &Goal, expected: bool) -> Result<Response> {
    let (scenario, task, step) = match goal {
        Goal::Step(step) => {
            resolve_step(snapshot, step).map(|(scenario, step)| (scenario, step.task.clone(), Some(step)))?
        }
        Goal::Atom(task) => {
            let task = &as_task(snapshot, task);
            check_task(snapshot, task, false)?;
            let one = || error!(why_needs_objects);
            (snapshot.scenario(), task.ground(&Binding::new()).ok_or_else(one)?, None)
        }
    };
    if let Some(outcome) = snapshot.reasoner().outcome_of_task(task.predicate()) {
        let asked = step.as_ref().and_then(|step| outcome.decision_in(step)).map(|(_, value)| value);
        if asked.is_some() || step.is_none() && snapshot.reasoner().rules_beside_outcome(task.predicate()).is_empty() {
            return why_decided(
                snapshot,
                scenario,
                outcome.feature,
                task.values[0],
                asked.filter(|&value| value != Value::UNKNOWN),
            );
        }
    }
    let evaluator = snapshot.reasoner().evaluator(scenario);
    let mut explainer =
        StepExplainer { snapshot, evaluator: &evaluator, scenario, account: ProofOutline::new(snapshot, &evaluator) };
    let mut proposals = snapshot.reasoner().proposals(scenario, &task)?;
    proposals.retain(|proposal| step.as_ref().is_none_or(|step| proposal.step == *step));
    let mut notes = Vec::new();
    // For a task, `why not` explains the rules that give no step, even if other rules give one.
    if proposals.is_empty() || !expected && step.is_none() {
        explainer.misses(&task, step.as_ref(), &proposals)?;
        notes.extend(task.values.iter().filter_map(|&value| snapshot.names().note_if_unheard_of(value)));
        notes.extend((!proposals.is_empty()).then(|| message!(task_has_steps, count = proposals.len())));
    } else {
        proposals.iter().take(SHOWN).try_for_each(|proposal| explainer.step(proposal))?;
        notes.extend((!expected).then(|| message!(step_is_proposed)));
        notes.extend(
            (proposals.len() > SHOWN).then(|| message!(first_of_steps, shown = SHOWN, count = proposals.len())),
        );
    }
    if step.is_none() && !proposals.is_empty() {
        explainer.dead_ends(&task)?;
    }
    Ok(Response { notes, ..explainer.account.response() })
}

struct StepExplainer<'a> {
    snapshot: &'a Snapshot,
    evaluator: &'a Evaluator,
    scenario: Scenario,
    account: ProofOutline<'a>,
}

impl StepExplainer<'_> {
    fn decision(&mut self, outcome: Value, object: Value) -> Result<()> {
        let decision = self.snapshot.reasoner().decide_one(self.scenario, outcome, object)?;
        account_for_decision(self.snapshot, &mut self.account, self.scenario, outcome, &decision, None)
    }

    fn step(&mut self, proposal: &Proposal) -> Result<()> {
        let (Proposal { step, rule, confidence, .. }, names) = (proposal, self.snapshot.names());
        if let Some((outcome, object, _)) = self.snapshot.knowledge().decision_in(step) {
            return self.decision(outcome.feature, object);
        }
        self.account.say(
            0,
            message!(step_proposed, step = names.step_sentence(step), confidence = *confidence, rule = rule.name),
        );
        self.words(rule, &proposal.binding, 1);
        self.verdict(step, 1)?;
        if *confidence == Confidence::Unknown {
            self.account.say(1, message!(step_needs_values, needs = Field::first(8, &proposal.needs)));
            return Ok(());
        }
        let sure = self.solution(rule_body(rule, Bound::Lower), &proposal.binding)?;
        let Some(binding) = sure.clone().or(self.solution(rule_body(rule, Bound::Upper), &proposal.binding)?) else {
            self.account.say(1, message!(step_rests_on_verdict));
            return Ok(());
        };
        self.relations(&rule.main, &binding, 1)?;
        let lower = rule.main.bounds.as_ref().map_or(&[][..], |bounds| &bounds.lower);
        if sure.is_some() {
            // Skip tests for a single plain value, which the facts above already show.
            let telling = lower.iter().filter(|test| !matches!(&test.check, Check::OneOf(values) if values.len() == 1));
            let passed = tests_about(&telling.cloned().collect::<Vec<_>>(), &binding);
            if !passed.is_empty() {
                self.account.say(1, message!(inside_lower_bound, tests = passed));
            }
            return Ok(());
        }
        for test in lower {
            if !self.evaluator.holds(&[test_literal(test)], &binding, Reading::Closed)? {
                self.account.say(1, message!(between_bounds));
                self.failed_tests(std::slice::from_ref(test), &binding, 2)?;
                return Ok(());
            }
        }
        self.account.say(1, message!(near_except_when));
        Ok(())
    }

    /// If the task has no whole solution: the subtasks that no step applies to, or that wait for a value.
    fn dead_ends(&mut self, task: &Fact) -> Result<()> {
        let nodes = self.snapshot.reasoner().solve(self.scenario, std::slice::from_ref(task), true)?.nodes;
        if nodes
            .iter()
            .any(|node| node.depth == 0 && node.overall.is_some_and(|overall| overall != Confidence::Unknown))
        {
            return Ok(());
        }
        let results = nodes.iter().flat_map(|node| node.proposal.step.then.iter().zip(&node.statuses));
        let unsolved =
            BTreeSet::from_iter(results.filter(|(_, status)| **status == Status::Unsolved).map(|found| found.0));
        for subtask in unsolved.into_iter().take(SHOWN) {
            self.account.say(0, message!(subtask_unsolved));
            self.misses(subtask, None, &[])?;
        }
        let waiting = nodes.iter().filter(|node| node.depth > 0 && node.proposal.confidence == Confidence::Unknown);
        for node in waiting.take(SHOWN) {
            self.account.say(0, message!(subtask_waits));
            self.step(&node.proposal)?;
        }
        Ok(())
    }

    /// The rules that give no such step, those that came closest first.
    fn misses(&mut self, task: &Fact, step: Option<&Step>, proposed: &[Proposal]) -> Result<()> {
        let (knowledge, names) = (self.snapshot.knowledge(), self.snapshot.names());
        let outcome = self.snapshot.reasoner().outcome_of_task(task.predicate()).filter(|_| step.is_none());
        if let Some(outcome) =
            outcome.filter(|_| self.snapshot.reasoner().rules_beside_outcome(task.predicate()).is_empty())
        {
            return self.decision(outcome.feature, task.values[0]);
        }
        self.account.say(
            0,
            step.map_or_else(
                || names.sentence(&task.into()),
                |step| message!(step_not_proposed, step = names.step_sentence(step)).into(),
            ),
        );
        let rejected = knowledge.teachings.cases.of_task(task).filter(|case| case.verdict == Verdict::Rejected);
        for case in rejected.filter(|case| step.is_none_or(|step| case.step == *step)) {
            if self
                .snapshot
                .reasoner()
                .case_in_force(self.scenario, &case.step)
                .is_some_and(|own| Arc::ptr_eq(own, case))
            {
                self.verdict(&case.step, 1)?;
            }
        }
        let mut attempts = Vec::new();
        let rules = self.snapshot.reasoner().rules_beside_outcome(task.predicate());
        for rule in rules.into_iter().filter(|rule| proposed.iter().all(|proposal| proposal.rule.name != rule.name)) {
            let mut given = Binding::new();
            let fits =
                step.map_or(rule.step.task.unify(task, &mut given).then_some(given), |step| rule.step.unify(step));
            let Some(given) = fits else { continue };
            // Check the relations before the bounds: a bound says little about objects that do not exist.
            let mut failure = engine::first_failure(self.evaluator, &rule.main.relations, &given)?;
            if let Some(body) = rule_body(rule, Bound::Upper).filter(|_| failure.is_none()) {
                failure = engine::first_failure(self.evaluator, &body, &given)?;
            }
            attempts.push((rule, given, failure));
        }
        let lacking =
            |rule: &Rule, failure: &FailedBody| rule.main.relations.len().saturating_sub(failure.passed.len());
        attempts.sort_by_key(|(rule, _, failure)| {
            failure.as_ref().map(|failure| (failure.failed < rule.main.relations.len(), lacking(rule, failure)))
        });
        if attempts.is_empty() {
            self.account
                .say(1, if proposed.is_empty() { message!(no_rule_of_form) } else { message!(every_rule_applies) });
        }
        for (rule, given, failure) in attempts.iter().take(SHOWN) {
            self.miss(rule, given, failure.as_ref())?;
        }
        if attempts.len() > SHOWN {
            self.account.say(1, message!(other_rules_no_closer, count = attempts.len() - SHOWN));
        }
        Ok(())
    }

    fn miss(&mut self, rule: &Rule, given: &Binding, failure: Option<&FailedBody>) -> Result<()> {
        let names = self.snapshot.names();
        let binding = failure.map_or(given, |failure| &failure.binding);
        let results =
            rule.step.then.iter().map(|result| names.sentence(&result.map_terms(&mut |term| term.substitute(binding))));
        self.account.say(1, message!(rule_would_propose, rule = rule.name, results = Field::list(results)));
        self.words(rule, binding, 2);
        let relations = &rule.main.relations;
        match (failure, &rule.main.bounds) {
            (Some(failure), _) if failure.failed < relations.len() => {
                let passed = failure.passed.iter().copied().filter(|&at| at < relations.len()).collect();
                self.account.failure(relations, &FailedBody { passed, ..failure.clone() }, 2)?;
            }
            (_, None) => self.account.say(2, message!(rule_without_example)),
            (None, _) => self.account.say(2, message!(step_is_exception)),
            (Some(failure), Some(bounds)) => match bounds.upper.get(failure.failed - relations.len()) {
                Some(clause) => {
                    self.account.say(2, message!(outside_upper_bound));
                    self.failed_tests(clause, binding, 3)?;
                }
                None => self.blocked(rule, binding)?,
            },
        }
        Ok(())
    }

    fn blocked(&mut self, rule: &Rule, binding: &Binding) -> Result<()> {
        for condition in &rule.except_when {
            if let Some(binding) = self.solution(condition_body(condition, Bound::Lower), binding)? {
                self.account.say(2, message!(rule_blocked, condition = condition_text(condition)));
                return self.relations(condition, &binding, 3);
            }
        }
        Ok(())
    }

    /// Explains a disjunction of tests that all fail, with what was found instead.
    fn failed_tests(&mut self, tests: &[Test], binding: &Binding, depth: usize) -> Result<()> {
        self.account.say(depth, message!(condition_fails, condition = clause_in_words(tests)));
        for group in tests.chunk_by(|a, b| a.var == b.var) {
            let Some(&value) = binding.get(&group[0].var) else { continue };
            let concepts = Field::list(self.snapshot.ontology().most_specific(self.evaluator.concepts_of(value)?));
            self.account.say(depth, message!(object_found, variable = group[0].var, value, concepts));
        }
        Ok(())
    }

    /// A proof of each relation.
    fn relations(&mut self, condition: &Condition, binding: &Binding, depth: usize) -> Result<()> {
        for literal in &condition.relations {
            self.account.condition(&literal.substitute(binding), depth)?;
        }
        Ok(())
    }

    fn words(&mut self, rule: &Rule, binding: &Binding, depth: usize) {
        let filled = |template: &Template| template.map_terms(&mut |term| term.substitute(binding));
        let question = rule.question.iter().map(|words| message!(step_question, question = filled(words)));
        let answer = rule.answer.iter().map(|words| message!(step_answer, answer = filled(words)));
        question.chain(answer).for_each(|words| self.account.say(depth, words));
    }

    fn verdict(&mut self, step: &Step, depth: usize) -> Result<()> {
        let reasoner = self.snapshot.reasoner();
        if let Some(case) = reasoner.case_in_force(self.scenario, step) {
            let is_stale = reasoner.is_stale(case, self.scenario)?;
            self.account.say(
                depth,
                message!(step_judged, who = judge_of(case), verdict = case.verdict, step, when = &case.stamp, is_stale),
            );
        }
        Ok(())
    }

    /// The first way in which `body` certainly holds.
    fn solution(&self, body: Option<Vec<Literal>>, given: &Binding) -> Result<Option<Binding>> {
        let Some(body) = body else { return Ok(None) };
        self.snapshot.reasoner().witness(self.scenario, &body, given, &Literal::outer_vars(&body))
    }
}
