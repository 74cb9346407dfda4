//! `reject … because`: the expert's reason becomes a relation or an except-when condition.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::Reading;
use crate::learn::version_space::{
    CaseEvaluator, Draft, Explains, Generaliser, Refinement, Sign, Trial, solve_explanation, try_refinement,
};
use crate::model::{
    Atom, Binding, Case, Field, Kind, Literal, Predicate, RecordedBinding, Result, Rule, Scenario, Step, Term, Var,
    Verdict, error,
};

/// Refines each learned rule under which the rejected step has a binding. Gives whether any changed.
pub fn correct(draft: &mut Draft, scenario: Scenario, step: &Step, because: &[Literal]) -> Result<bool> {
    draft.settle()?;
    // Read as `Closed`, not `Certain`: what the expert says the case lacks may be a value that is only missing.
    let solution = solve_explanation(draft.reasoner(), scenario, because, Reading::Closed)?;
    let Some(case) = draft.knowledge().teachings.cases.get(scenario, step).cloned() else { return Ok(false) };
    let rules = case.observations.iter().filter(|observation| !observation.bindings.is_empty());
    let rules: Vec<Arc<Rule>> =
        rules.filter_map(|observation| draft.knowledge().teachings.rule(observation.rule)).cloned().collect();
    let (mut separated, mut changed) = (rules.is_empty() && !is_proposed(draft, &case), false);
    for rule in &rules {
        let reason = RejectionReason { draft, rule, case: &case, because, solution: &solution };
        if let Some(trial) = reason.best_trial()? {
            separated = true;
            changed |= !trial.draft.changes().is_empty();
            draft.take_over(trial.draft);
        }
    }
    match (separated, rules.first()) {
        (true, _) => Ok(changed),
        (false, None) => Err(error!(written_rule_does_not_learn)),
        (false, Some(rule)) => Err(error!(reason_does_not_separate, rule = Field::Label(rule.name))),
    }
}

fn is_proposed(draft: &Draft, case: &Case) -> bool {
    case.observations
        .iter()
        .any(|observation| !observation.bindings.is_empty() && draft.knowledge().rule(observation.rule).is_some())
}

struct RejectionReason<'a> {
    draft: &'a Draft,
    rule: &'a Arc<Rule>,
    case: &'a Case,
    because: &'a [Literal],
    solution: &'a Binding,
}

impl RejectionReason<'_> {
    /// Tries each reading of the reason. Of those that exclude the case, returns the first that harms the fewest
    /// accepted cases.
    fn best_trial(&self) -> Result<Option<Trial>> {
        let teachings = &self.draft.knowledge().teachings;
        let case_evaluator = CaseEvaluator::new(self.draft.ontology());
        let is_example =
            |case: &&Arc<Case>| case.verdict == Verdict::Accepted && case_evaluator.sign(self.rule, case).is_none();
        let examples: Vec<&Arc<Case>> = teachings.cases.of_rule(self.rule.name).filter(is_example).collect();
        let mut best: Option<(bool, Trial)> = None;
        for refinement in self.readings(&examples)? {
            let Some(trial) = try_refinement(self.draft, self.rule, &refinement)? else { continue };
            let after = trial.draft.knowledge();
            let (Some(rule), Some(case)) =
                (after.rule(self.rule.name), after.teachings.cases.get(self.case.scenario, &self.case.step))
            else {
                continue;
            };
            let still_exception = case_evaluator.sign(rule, case) == Some(Sign::Negative);
            let told_apart = self.has_effect(&case_evaluator, rule, case) && trial.harmed.len() < examples.len().max(1);
            let better = |(exception, other): &(bool, Trial)| {
                (still_exception, trial.harmed.len()) < (*exception, other.harmed.len())
            };
            if told_apart && best.as_ref().is_none_or(better) {
                best = Some((still_exception, trial));
            }
        }
        Ok(best.map(|(_, trial)| trial))
    }

    /// Whether the refinement counts against each of the case's bindings: the binding is gone, is blocked, waits for a
    /// value or fails a test of a new variable.
    fn has_effect(&self, case_evaluator: &CaseEvaluator, refined: &Rule, case: &Case) -> bool {
        let (Some(before), Some(after)) = (self.case.under(refined.name), case.under(refined.name)) else {
            return false;
        };
        let new_tests = || refined.main.bounds.iter().flat_map(|bounds| &bounds.lower);
        before.bindings.iter().any(|old| {
            let extends_old =
                |new: &&RecordedBinding| old.objects.iter().all(|(var, seen)| new.objects.get(var) == Some(seen));
            after.bindings.iter().filter(extends_old).all(|new| {
                case_evaluator.is_blocked(refined, new)
                    || new.waiting.len() > old.waiting.len()
                    || new_tests()
                        .any(|test| !old.objects.contains_key(&test.var) && case_evaluator.fails(test, &new.objects))
            })
        })
    }

    /// The refinements that the expert's reason could mean, the most general first.
    fn readings(&self, examples: &[&Arc<Case>]) -> Result<Vec<Refinement>> {
        let mut mentioned = BTreeSet::new();
        for literal in self.because {
            literal.visit_terms(&mut |term| mentioned.extend(term.value(self.solution)));
        }
        let overlap = |binding: &Binding| {
            binding.values().filter(|value| value.kind() == Kind::Name && mentioned.contains(value)).count()
        };
        let closest = |case: &Case| {
            let bindings = case.under(self.rule.name).into_iter().flat_map(|observation| &observation.bindings);
            bindings
                .map(|recorded| recorded.binding())
                .min_by_key(|binding| std::cmp::Reverse(overlap(binding)))
                .unwrap_or_default()
        };
        let own = closest(self.case);
        let example =
            examples.iter().map(|case| closest(case)).min_by_key(|binding| std::cmp::Reverse(overlap(binding)));
        // A reason about an accepted case's objects says what that case has and this one lacks.
        let about_example = example.filter(|binding| overlap(binding) > overlap(&own));
        let lacking = self.lacking(&own);
        let mut readings = Vec::new();
        for pinned in [false, true] {
            let generalised = |binding: &Binding, literals: &[Literal]| -> Result<(Vec<Literal>, Binding)> {
                let mut generaliser =
                    Generaliser::within(self.draft.reasoner(), self.case.scenario, self.rule, binding);
                if pinned {
                    generaliser.keeping.extend(mentioned.iter().filter(|value| !value.is_ordered()));
                }
                let relations = generaliser.relations(literals, self.solution)?;
                Ok((self.without_known(relations, &generaliser.binding), generaliser.binding))
            };
            if let Some(binding) = &about_example {
                readings.push(Refinement::Require(generalised(binding, self.because)?.0));
                continue;
            }
            if let Some(atoms) = &lacking {
                readings.push(Refinement::Require(generalised(&own, atoms)?.0));
            }
            let (relations, named) = generalised(&own, self.because)?;
            let explains = Explains::Case((self.case.scenario, self.case.step.clone()), named);
            let except_when =
                |join| Refinement::ExceptWhen { relations: relations.clone(), join, explains: explains.clone() };
            readings.extend([true, false].map(except_when));
        }
        Ok(readings)
    }

    /// If the reason only says what the case lacks, with `not` or `no`, the literals that it lacks.
    fn lacking(&self, own: &Binding) -> Option<Vec<Literal>> {
        let known: Vec<Literal> = self.rule.main.relations.iter().map(|relation| relation.substitute(own)).collect();
        let mut lacking = Vec::new();
        for literal in self.because.iter().filter(|literal| !known.contains(literal)) {
            match literal {
                Literal::Not(body) => lacking.extend(body.iter().cloned()),
                Literal::Atom(atom) if atom.predicate() == Predicate::ABSENT => {
                    let feature = atom.terms[0].value(self.solution)?;
                    let value = Var::named(&format!("{feature}{}", "_".repeat(lacking.len())));
                    lacking.push(Literal::Atom(Atom::new(feature, [atom.terms[1], Term::Var(value)])));
                }
                _ => return None,
            }
        }
        Some(lacking).filter(|lacking| !lacking.is_empty())
    }

    /// Drops the atoms that repeat a relation of the main condition, and uses its variables for theirs.
    fn without_known(&self, relations: Vec<Literal>, binding: &Binding) -> Vec<Literal> {
        let terms = |literal: &Literal| {
            let mut terms = Vec::new();
            literal.visit_terms(&mut |term| terms.push(term));
            terms
        };
        let (mut renaming, mut new) = (Vec::<(Term, Term)>::new(), Vec::new());
        for literal in relations {
            let same = |known: &&Literal| {
                matches!(known, Literal::Atom(_)) && known.substitute(binding) == literal.substitute(binding)
            };
            match self.rule.main.relations.iter().find(same) {
                Some(known) => renaming
                    .extend(terms(&literal).into_iter().zip(terms(known)).filter(|(ours, _)| ours.var().is_some())),
                None => new.push(literal),
            }
        }
        let mut rename =
            |term: Term| renaming.iter().find(|(ours, _)| *ours == term).map_or(term, |&(_, theirs)| theirs);
        new.iter().map(|literal| literal.map_terms(&mut rename)).collect()
    }
}
