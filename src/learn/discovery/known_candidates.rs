//! Candidate discovery: Table 2 of Boicu et al., across all the rules at once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::candidate::{Candidate, CandidateReason, MOST_ASKED, RuleImpact, Subject, settled_by, subjects};
use super::contrast::{Contrast, ContrastCase, Side};
use super::likelihood::weigh;
use super::pairs::pair_impacts;
use super::survey::{KnownValues, Survey};
use crate::engine::Reading;
use crate::learn::version_space::{CaseEvaluator, Exception, Sign, Words, exceptions, look_again};
use crate::model::{
    Atom, Binding, CandidateKind, Case, Declaration, Literal, Need, Offer, Predicate, Result, Rule, Term, Value, Var,
};
use crate::reduce::{Knowledge, Reasoner};

/// Factors on a feature's prior: if it has eliminated exceptions before, if its name shares words with the rule's
/// question or answer, and if it shares words with the expert's hint.
const ANALOGY: f64 = 3.0;
const OWN_WORDS: f64 = 3.0;
const HINT: f64 = 50.0;
/// The prior of a feature that might apply to the objects, but has not been seen to.
const UNTRIED: f64 = 0.2;
/// The odds for a feature that the rule reads already.
pub(super) const WAITING: f64 = 30.0;
/// A rule whose odds are below this is dropped from a candidate, if the candidate has better odds for another rule.
const COINCIDENCE: f64 = 0.1;

/// How many objects on each side are asked about for one rule of a learned list, which has many rules.
const ASKED_OF_LISTED: usize = 4;

/// By a feature, and its partner if it has one.
type ImpactsByFeature = BTreeMap<(Value, Option<Value>), Vec<RuleImpact>>;

/// The existing features and concepts that could explain the exceptions of `rules`, and the contrasts that they were tried
/// on. `is_asked_already` says that a rule's list has questions of its own about a feature.
pub fn known_candidates(
    reasoner: &Reasoner,
    rules: &[Arc<Rule>],
    hint: &str,
    is_asked_already: impl Fn(&Rule, Value) -> bool,
) -> Result<(Vec<Candidate>, Vec<Contrast>)> {
    let knowledge = &reasoner.knowledge;
    let search = KnownFeatureSearch { survey: Survey::new(reasoner), hint: Words::of(hint) };
    let mut predicates = knowledge.ontology().predicates();
    predicates.retain(|predicate| matches!(predicate.arity, 1 | 2) && !predicate.is_internal());
    // Skip predicates that have no facts and no declaration beyond their name, such as a column that was removed.
    let stated =
        BTreeSet::from_iter(knowledge.database.relations().into_iter().filter(|one| one.2 > 0).map(|one| one.1));
    let is_declared = |name| knowledge.ontology().about(name).any(|one| !matches!(one, Declaration::Relation(_)));
    predicates.retain(|predicate| stated.contains(predicate) || is_declared(predicate.name));
    let (mut impacts, mut contrasts) = (ImpactsByFeature::new(), Vec::new());
    for rule in rules.iter().filter(|rule| !rule.is_written()) {
        let is_dismissed = |name, impact: &RuleImpact| {
            knowledge.teachings.is_dismissed(&Offer::Existing { rule: rule.name, name }, &impact.eliminates)
        };
        let mut found = search.waiting(rule)?;
        found.retain(|&name, impact| !is_dismissed(name, impact) && !is_asked_already(rule, name));
        for mut contrast in Contrast::all(knowledge, rule) {
            contrast.follow_links(&search.survey)?;
            let concepts = search.concepts_in(&contrast)?;
            let is_relevant = |predicate: &Predicate| {
                (predicate.arity == 2 || concepts.contains(&predicate.name) || search.survey.is_derived(*predicate))
                    && may_explain(reasoner, rule, predicate.name)
                    && !is_asked_already(rule, predicate.name)
            };
            let relevant = Vec::from_iter(predicates.iter().copied().filter(is_relevant));
            for &predicate in &relevant {
                reasoner.budget.check()?;
                if !found.contains_key(&predicate.name)
                    && let Some(impact) = search.best_impact(&contrast, predicate)?
                    && !is_dismissed(predicate.name, &impact)
                {
                    found.insert(predicate.name, impact);
                }
            }
            for ([feature, partner], impact) in search.pairs(&contrast, &relevant, found.values())? {
                impacts.entry((feature, Some(partner))).or_default().push(impact);
            }
            contrasts.push(contrast);
        }
        for (name, impact) in found {
            impacts.entry((name, None)).or_default().push(impact);
        }
    }
    allow_for_chance(knowledge, &mut impacts, predicates.len() * contrasts.len());
    Ok((impacts.into_iter().map(|(names, impacts)| existing(names, impacts)).collect(), contrasts))
}

/// `learn` has already searched the known features, so a pattern that fits a learned rule's exceptions is most often a
/// coincidence. Its odds are therefore divided by the number of `tries` (Bonferroni's correction). If they are then
/// poor, it stays on offer only while there are values to ask for.
fn allow_for_chance(knowledge: &Knowledge, impacts: &mut ImpactsByFeature, tries: usize) {
    /// The tolerated chance that pure noise makes some feature look like the cause.
    const FALSE_ALARM: f64 = 0.05;
    for (&(name, partner), impacts) in impacts.iter_mut() {
        let is_named_by_expert = partner.is_none() && knowledge.teachings.feature(name).is_some();
        impacts.retain_mut(|impact| {
            if knowledge.teachings.list_with(impact.rule).is_none()
                || is_named_by_expert
                || matches!(impact.reason, CandidateReason::Waiting)
            {
                return true;
            }
            impact.ln_odds += (FALSE_ALARM / tries as f64).ln();
            is_convincing(impact) || asks(impact)
        });
    }
    impacts.retain(|_, impacts| !impacts.is_empty());
}

/// Whether the feature `name` may explain the rule's exceptions. The rule's own outcome may not.
pub fn may_explain(reasoner: &Reasoner, rule: &Rule, name: Value) -> bool {
    rule.step.parts().all(|part| part.name != name)
        && crate::learn::rule_lists::may_read(&reasoner.knowledge, rule, name)
}

fn existing((name, partner): (Value, Option<Value>), mut impacts: Vec<RuleImpact>) -> Candidate {
    if impacts.iter().any(is_convincing) {
        impacts.retain(is_convincing);
    }
    let kind = if impacts.iter().any(asks) { CandidateKind::Values } else { CandidateKind::Known };
    Candidate { kind, feature: Some(name), partner, impacts }
}

pub(super) fn is_convincing(impact: &RuleImpact) -> bool {
    impact.ln_odds >= COINCIDENCE.ln()
}

fn asks(impact: &RuleImpact) -> bool {
    impact.subjects.iter().any(|subject| subject.ask)
}

struct KnownFeatureSearch<'a> {
    survey: Survey<'a>,
    hint: Words,
}

impl KnownFeatureSearch<'_> {
    fn concepts_in(&self, contrast: &Contrast) -> Result<BTreeSet<Value>> {
        let mut concepts = BTreeSet::new();
        for (_, contrast_case) in contrast.contrast_cases() {
            for &object in contrast_case.bindings.iter().flat_map(Binding::values) {
                concepts.extend(self.survey.concepts(contrast_case.case.scenario, object)?.iter());
            }
        }
        Ok(concepts)
    }

    /// Two features are tried together only for the exceptions that no known one accounts for alone.
    fn pairs<'h>(
        &self,
        contrast: &Contrast,
        predicates: &[Predicate],
        singles: impl Iterator<Item = &'h RuleImpact>,
    ) -> Result<Vec<([Value; 2], RuleImpact)>> {
        let known = singles.filter(|impact| is_convincing(impact) && !asks(impact));
        let explained = BTreeSet::from_iter(known.flat_map(|impact| &impact.eliminates));
        let open = (0..contrast.exceptions.len()).filter(|&at| !explained.contains(&contrast.exceptions[at].key()));
        let open = Vec::from_iter(open);
        // A pair is needed only if one example has the first feature and another has the second, so it takes two
        // examples.
        if open.is_empty() || contrast.examples.len() < 2 {
            return Ok(Vec::new());
        }
        let mut places = Vec::new();
        for var in contrast.own_vars() {
            for &predicate in predicates {
                places.extend(self.fit(contrast, var, predicate)?.map(|_| (var, predicate)));
            }
        }
        pair_impacts(&self.survey, contrast, &places, &open)
    }

    /// The feature's impact on the rule, at the variable for which the evidence is strongest.
    fn best_impact(&self, contrast: &Contrast, predicate: Predicate) -> Result<Option<RuleImpact>> {
        let mut best = None::<(f64, Var, _)>;
        for var in contrast.vars() {
            let Some(fit) = self.fit(contrast, var, predicate)? else { continue };
            let Some(evidence) = weigh(&self.survey, contrast, var, predicate)? else { continue };
            let ln_odds = evidence.ln_ratio + (fit * contrast.nearness(var)).ln();
            if best.as_ref().is_none_or(|(other, ..)| ln_odds > *other) {
                best = Some((ln_odds, var, evidence));
            }
        }
        let Some((mut ln_odds, var, evidence)) = best else { return Ok(None) };

        let (rule, name, knowledge) = (&contrast.rule, predicate.name, &self.survey.reasoner.knowledge);
        let sibling =
            |other: &Rule| other.name != rule.name && other.step.task.name == rule.step.task.name && other.reads(name);
        let by_analogy =
            knowledge.teachings.audits().any(|audit| audit.feature == name && !audit.eliminated.is_empty())
                || !knowledge.rules_where(sibling).is_empty();
        let own_words = Words::of_templates(rule.question.iter().chain(&rule.answer)).share_of(name);
        let by_words = 1.0 + (OWN_WORDS - 1.0) * own_words + HINT * self.hint.share_of(name);
        ln_odds += (by_words * if by_analogy { ANALOGY } else { 1.0 }).ln();

        let exceptions: Vec<&ContrastCase> =
            evidence.eliminates.iter().map(|&index| &contrast.exceptions[index]).collect();
        let lacks_value =
            |case: &Case, object| Ok(self.survey.held(case.scenario, predicate, object)? == KnownValues::Missing);
        let most = if knowledge.teachings.list_with(rule.name).is_some() { ASKED_OF_LISTED } else { MOST_ASKED };
        let subjects = subjects(contrast, &exceptions, &[var], most, lacks_value)?;
        let reason = CandidateReason::Evidence {
            frequency: evidence.frequency,
            cause: evidence.cause,
            required: evidence.required,
            support: evidence.support,
            contradicted: evidence.contradicted,
            is_identifier: evidence.is_identifier,
            by_analogy,
            by_words: by_words > 1.0,
        };
        let impact = RuleImpact {
            vars: vec![var],
            through: contrast.path_to(var).to_vec(),
            eliminates: settled_by(&subjects, &exceptions, var, lacks_value)?,
            subjects,
            ..RuleImpact::new(rule.name, ln_odds, reason)
        };
        // Linked objects have many features, so one of theirs is offered only if there is evidence for it.
        Ok((impact.through.is_empty() || evidence.support != (0, 0) || by_words > 1.0).then_some(impact))
    }

    /// A prior for how well the feature's domain fits the variable's objects. `None` if the feature does not apply to
    /// them, or the rule already reads it for this variable.
    fn fit(&self, contrast: &Contrast, var: Var, predicate: Predicate) -> Result<Option<f64>> {
        /// Enough objects to tell whether a feature applies to their kind.
        const SAMPLE: usize = 20;
        let sample = contrast.exceptions.iter().take(SAMPLE).chain(contrast.examples.iter().take(SAMPLE));
        let objects: Vec<_> = sample
            .filter_map(|contrast_case| Some((contrast_case.case.scenario, *contrast_case.bindings[0].get(&var)?)))
            .collect();
        let (mut applies, mut declared, mut several_values) = (predicate.arity == 1, false, false);
        for &(scenario, object) in objects.iter().filter(|_| predicate.arity == 2) {
            let inside = self.survey.is_declared_for(scenario, predicate.name, object)?;
            declared |= inside.is_some();
            if inside != Some(false) {
                let held = self.survey.held(scenario, predicate, object)?;
                several_values |= matches!(&held, KnownValues::Values(values) if values.len() > 1);
                applies |= inside == Some(true) || matches!(held, KnownValues::Values(_));
            }
        }
        let is_there = |literal: &Literal| matches!(literal, Literal::Atom(Atom { name, terms }) if *name == predicate.name && terms.first() == Some(&Term::Var(var)));
        if contrast.rule.main.relations.iter().any(is_there) && !several_values {
            return Ok(None);
        }
        let Some(&(scenario, object)) =
            objects.first().filter(|_| !applies && !declared && !self.survey.is_derived(predicate))
        else {
            return Ok(applies.then_some(1.0));
        };
        let (profile, concepts) = (self.survey.profile(scenario, predicate)?, self.survey.concepts(scenario, object)?);
        let shared = &profile.subject_concepts;
        if !shared.is_empty() && shared.iter().all(|concept| concepts.contains(concept)) {
            return Ok(Some(1.0));
        }
        let elicited = self.survey.reasoner.knowledge.teachings.feature(predicate.name).is_some();
        Ok((profile.subjects == 0 || elicited && shared.iter().any(|concept| concepts.contains(concept)))
            .then_some(UNTRIED))
    }

    /// For each feature that the rule reads: the exceptions that were judged without its value.
    fn waiting(&self, rule: &Arc<Rule>) -> Result<BTreeMap<Value, RuleImpact>> {
        let reasoner = self.survey.reasoner;
        let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
        let mut impacts = BTreeMap::new();
        for Exception { case, sign, .. } in exceptions(&reasoner.knowledge, rule) {
            let Some(before) = case.under(rule.name) else { continue };
            let mut needs: BTreeSet<Need> =
                before.bindings.iter().flat_map(|recorded| recorded.waiting.iter().copied()).collect();
            if before.bindings.is_empty() {
                needs.extend(self.first_gap(rule, &case)?);
            }
            let ontology = reasoner.knowledge.ontology();
            let predicate =
                |name| if ontology.is_open_concept(name) { Predicate::concept(name) } else { Predicate::feature(name) };
            needs.retain(|need| ontology.knows(predicate(need.feature)));
            for Need { feature, subject: object } in needs {
                let ask = self.survey.held(case.scenario, predicate(feature), object)? == KnownValues::Missing;
                if !ask {
                    let covered = look_again(reasoner, &case_evaluator, rule, &case, before)?
                        .iter()
                        .any(|one| case_evaluator.covers(rule, one));
                    if covered != (sign == Sign::Positive) {
                        continue;
                    }
                }
                let binding = before
                    .bindings
                    .first()
                    .map(|one| one.binding())
                    .or(rule.step.unify(&case.step))
                    .unwrap_or_default();
                let new = RuleImpact::new(rule.name, WAITING.ln(), CandidateReason::Waiting);
                let impact = impacts.entry(feature).or_insert(new);
                impact.eliminates.push((case.scenario, case.step.clone()));
                impact.subjects.push(Subject {
                    side: Side::Exception,
                    case: case.clone(),
                    binding,
                    object,
                    other: None,
                    ask,
                });
            }
        }
        Ok(impacts)
    }

    /// Follows the rule's relations for an accepted case, and returns the first feature whose value the case lacks. If
    /// all the values have arrived since, returns the last feature read.
    fn first_gap(&self, rule: &Rule, case: &Case) -> Result<Option<Need>> {
        let Some(mut binding) = rule.step.unify(&case.step) else { return Ok(None) };
        let mut atoms: Vec<&Literal> =
            rule.main.relations.iter().filter(|literal| matches!(literal, Literal::Atom(_))).collect();
        let mut last = None;
        while let Some(next) = atoms.iter().position(|literal| binding.keys().any(|&var| literal.mentions(var))) {
            let literal = std::slice::from_ref(atoms.remove(next));
            if let [Literal::Atom(Atom { name, terms })] = literal
                && let [subject, _] = terms[..]
            {
                last = subject.value(&binding).map(|subject| Need { feature: *name, subject }).or(last);
            }
            let vars = Literal::outer_vars(literal);
            match self
                .survey
                .reasoner
                .bindings(case.scenario, literal, &binding, &vars, Reading::Closed)?
                .into_iter()
                .next()
            {
                Some(extended) => binding = extended,
                None => break,
            }
        }
        Ok(last)
    }
}
