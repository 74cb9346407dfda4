//! The steps that rules and verdicts give for one task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Bound, Decision, Reasoner, rule_body, test_literal};
use crate::engine::{self, Reading};
use crate::model::{
    Atom, Binding, Case, Check, Condition, Confidence, Fact, Literal, Need, Outcome, Predicate, Provenance, Result,
    Rule, Scenario, Step, StepPattern, Term, Value, Var, Verdict,
};

#[derive(Clone, Debug)]
pub struct Proposal {
    pub step: Step,
    pub rule: Arc<Rule>,
    pub confidence: Confidence,
    /// The values of the variables that are needed to fill in the rule's question and answer.
    pub binding: Binding,
    /// The missing values that an unknown step depends on.
    pub needs: Vec<Need>,
}

impl Reasoner {
    /// The steps for `task`, in the order in which to try them. Each appears once, with its most confident rule and
    /// binding.
    pub fn proposals(&self, scenario: Scenario, task: &Fact) -> Result<Vec<Proposal>> {
        self.in_agenda_order(scenario, self.competing_steps(scenario, task)?)
    }

    /// The steps for `task` before opinions reorder them: the most confident first, and then by rule.
    pub fn competing_steps(&self, scenario: Scenario, task: &Fact) -> Result<Vec<Proposal>> {
        let outcome = self.outcome_of_task(task.predicate());
        let rules = self.rules_beside_outcome(task.predicate());
        let mut best = BTreeMap::<Step, Proposal>::new();
        for rule in &rules {
            for proposal in self.apply_rule(scenario, rule, task)? {
                if best.get(&proposal.step).is_none_or(|other| other.confidence < proposal.confidence) {
                    best.insert(proposal.step.clone(), proposal);
                }
            }
        }
        let is_decision = |case: &Arc<Case>| outcome.is_some_and(|outcome| outcome.decision_in(&case.step).is_some());
        for case in self.cases_in_force(scenario, task).filter(|case| !is_decision(case)) {
            if self.is_stale(case, scenario)? {
                if let Some(proposal) = best.get_mut(&case.step) {
                    proposal.confidence = proposal.confidence.min(Confidence::Plausible);
                }
            } else if case.verdict == Verdict::Rejected {
                best.remove(&case.step);
            } else if let Some(judged) = self.judged(case) {
                best.insert(case.step.clone(), judged);
            }
        }
        let decided = outcome.map(|outcome| self.decided_step(scenario, outcome, task.values[0])).transpose()?;
        let mut proposals: Vec<Proposal> = best.into_values().chain(decided.flatten()).collect();
        let place = |proposal: &Proposal| rules.iter().position(|rule| rule.name == proposal.rule.name);
        proposals.sort_by_cached_key(|proposal| (std::cmp::Reverse(proposal.confidence), place(proposal)));
        Ok(proposals)
    }

    /// The rules for `task`, except those that decide an outcome, which are applied through the outcome's plan.
    pub fn rules_beside_outcome(&self, task: Predicate) -> Vec<&Arc<Rule>> {
        let outcome = self.outcome_of_task(task);
        self.knowledge.rules_where(|rule| {
            rule.step.task.predicate() == task && outcome.is_none_or(|outcome| outcome.head_of(&rule.step).is_none())
        })
    }

    /// The one step that gives an object its outcome.
    fn decided_step(&self, scenario: Scenario, outcome: Outcome, object: Value) -> Result<Option<Proposal>> {
        let decision = self.decide_one(scenario, outcome.feature, object)?;
        if !decision.is_made() {
            return Ok(None);
        }
        let value = decision.value.unwrap_or(Value::UNKNOWN);
        let (step, source) = (outcome.step(object, value), decision.source());
        // Every proposal needs a rule, so one is made up for a decision by a clause or a verdict.
        let stand_in = || Rule {
            name: source.map_or(Value::UNKNOWN, |source| Value::name(&source.to_string())),
            provenance: Provenance::Written,
            step: StepPattern::from(&step),
            question: None,
            answer: None,
            tags: Vec::new(),
            main: Condition::exact(Vec::new()),
            except_when: Vec::new(),
        };
        let rule = source.and_then(|source| self.knowledge.rule(source.rule()?).cloned());
        let rule = rule.unwrap_or_else(|| Arc::new(stand_in()));
        let mut binding = Binding::new();
        if rule.question.is_some() || rule.answer.is_some() {
            let own = self.apply_rule(scenario, &rule, &step.task)?.into_iter().min_by_key(|own| own.step != step);
            binding.extend(own.into_iter().flat_map(|own| own.binding));
        }
        Ok(Some(Proposal { step, rule, confidence: decision.confidence, binding, needs: decision.needs }))
    }

    /// The case about `step` that applies in `scenario`: the scenario's own, or else the shared one.
    pub fn case_in_force(&self, scenario: Scenario, step: &Step) -> Option<&Arc<Case>> {
        scenario.layers().find_map(|layer| self.knowledge.teachings.cases.get(layer, step))
    }

    /// Every task of the form `pattern` that some rule might reduce, sorted.
    pub fn tasks_matching(&self, scenario: Scenario, pattern: &Atom) -> Result<BTreeSet<Fact>> {
        let (mut tasks, first) = (BTreeSet::new(), pattern.terms.first().and_then(|it| it.value(&Binding::new())));
        if let Some(outcome) = self.outcome_of_task(pattern.predicate()) {
            let only = first.map(|first| BTreeSet::from([first]));
            let subjects = Vec::from_iter(self.subjects_among(scenario, outcome.feature, only.as_ref())?);
            let decided =
                self.decide(scenario, outcome.feature, &subjects, None)?.into_iter().filter(Decision::is_made);
            tasks.extend(decided.map(|decision| outcome.task_for(decision.object)));
        }
        for rule in self.rules_beside_outcome(pattern.predicate()) {
            let vars: Vec<Var> = rule.step.task.vars().collect();
            let Some(body) = self.enumerating_body(rule) else { continue };
            let given = Binding::from_iter(rule.step.task.terms.first().and_then(|term| term.var()).zip(first));
            let bindings = self.bindings(scenario, &body, &given, &vars, Reading::Possible);
            let bindings = bindings.map_err(|error| error.in_rule(rule.name))?;
            tasks.extend(bindings.iter().filter_map(|binding| rule.step.task.ground(binding)));
        }
        let judged = self
            .knowledge
            .teachings
            .cases
            .starting(pattern.name, &[])
            .filter(|case| scenario.layers().any(|layer| layer == case.scenario));
        tasks.extend(judged.map(|case| case.step.task.clone()));
        tasks.retain(|task| pattern.unify(task, &mut Binding::new()));
        Ok(tasks)
    }

    /// The rule's upper bound as a query that lists its tasks. If no relation can enumerate a task variable, the
    /// concepts of its lower bound are added to do so. `None` if a variable still cannot be enumerated.
    pub fn enumerating_body(&self, rule: &Rule) -> Option<Vec<Literal>> {
        let mut body = rule_body(rule, Bound::Upper)?;
        let evaluator = self.evaluator(Scenario::SHARED);
        for var in rule.step.task.vars() {
            let mentions =
                |literal: &&Literal| matches!(literal, Literal::Atom(atom) if atom.terms.contains(&Term::Var(var)));
            if body.iter().filter(mentions).any(|literal| !evaluator.may_be_unknown(std::slice::from_ref(literal))) {
                continue;
            }
            let lower = rule.main.bounds.iter().flat_map(|bounds| &bounds.lower);
            body.extend(lower.filter(|test| test.var == var && matches!(test.check, Check::Is(_))).map(test_literal));
            body.iter().find(mentions)?;
        }
        Some(body)
    }

    /// The steps that one rule proposes for `task`, ignoring verdicts.
    pub fn apply_rule(&self, scenario: Scenario, rule: &Arc<Rule>, task: &Fact) -> Result<Vec<Proposal>> {
        let mut given = Binding::new();
        let (true, Some(plausible), Some(sure)) =
            (rule.step.task.unify(task, &mut given), rule_body(rule, Bound::Upper), rule_body(rule, Bound::Lower))
        else {
            return Ok(Vec::new());
        };
        let evaluator = self.evaluator(scenario);
        let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
        let wanted = Vec::from_iter(BTreeSet::from_iter(rule.step.vars().chain(worded.filter_map(Term::var))));
        let levels = [
            (Confidence::Sure, &sure, Reading::Certain, true),
            (Confidence::Plausible, &plausible, Reading::Certain, sure != plausible),
            (Confidence::Unknown, &plausible, Reading::Possible, evaluator.may_be_unknown(&plausible)),
        ];
        let mut found = BTreeMap::new();
        for (confidence, body, reading, _) in levels.into_iter().filter(|&(.., worth_asking)| worth_asking) {
            for binding in
                self.bindings(scenario, body, &given, &wanted, reading).map_err(|error| error.in_rule(rule.name))?
            {
                let step = with_gaps(rule, &binding);
                if found.contains_key(&step) {
                    continue;
                }
                let mut needs = Vec::new();
                if confidence == Confidence::Unknown {
                    let of_step = rule.step.vars().filter_map(|var| Some((var, *binding.get(&var)?))).collect();
                    needs = engine::needs_for(&evaluator, body, &of_step, &wanted)?;
                }
                found.insert(step.clone(), Proposal { step, rule: rule.clone(), confidence, binding, needs });
            }
        }
        Ok(found.into_values().collect())
    }

    fn cases_in_force<'a>(&'a self, scenario: Scenario, task: &'a Fact) -> impl Iterator<Item = &'a Arc<Case>> {
        let in_force = move |case: &&Arc<Case>| {
            self.case_in_force(scenario, &case.step).is_some_and(|other| other.scenario == case.scenario)
        };
        self.knowledge.teachings.cases.of_task(task).filter(in_force)
    }

    fn judged(&self, case: &Case) -> Option<Proposal> {
        case.observations.iter().find_map(|observation| {
            let rule = self.knowledge.rule(observation.rule)?;
            let mut binding = rule.step.unify(&case.step)?;
            binding.extend(observation.bindings.first().map(|recorded| recorded.binding()).unwrap_or_default());
            let (step, rule) = (case.step.clone(), rule.clone());
            Some(Proposal { step, rule, confidence: Confidence::Judged, binding, needs: Vec::new() })
        })
    }
}

/// The rule's step under `binding`, with [`Value::UNKNOWN`] where a value is missing.
fn with_gaps(rule: &Rule, binding: &Binding) -> Step {
    let filled =
        |atom: &Atom| Fact::new(atom.name, atom.terms.iter().map(|term| term.value(binding).unwrap_or(Value::UNKNOWN)));
    Step { task: filled(&rule.step.task), then: rule.step.then.iter().map(filled).collect() }
}
