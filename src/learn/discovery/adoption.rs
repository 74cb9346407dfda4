//! Adoption: the ontology takes in the expert's answer, and every rule that it helps is refined.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::candidate::Candidate;
use super::known_candidates::may_explain;
use super::relearning::{lists_concerned, relearn};
use super::repair::refine;
use super::survey::{KnownValues, Survey};
use crate::engine::Reading;
use crate::learn::rule_lists::keep_refinements;
use crate::learn::version_space::{CaseEvaluator, Draft, Sign, exception_keys, exceptions};
use crate::model::{
    Audit, Binding, CandidateKind, Change, Declaration, Direction, Fact, Kind, LearnedFeature, Literal, Origin,
    Predicate, Quality, Range, Record, Result, Scenario, Stamp, Value, error,
};
use crate::reduce::Reasoner;

pub struct AdoptionAnswer<'a> {
    pub candidate: Option<&'a Candidate>,
    /// The rules that may be refined.
    pub rules: &'a [Value],
    pub facts: &'a [Fact],
    /// The parent of a new feature or concept.
    pub under: Option<Value>,
    pub scenario: Scenario,
}

#[derive(Default)]
pub struct Adopted {
    /// The features and concepts that the answer is about, and whether each is new.
    pub extensions: Vec<(Predicate, bool)>,
    /// The audit records of the rules that it refined.
    pub audits: Vec<Arc<Audit>>,
    /// The outcome and concept of each list that it learned again.
    pub lists: Vec<(Value, Value)>,
    /// Facts that were stated in the scenario of their case, rather than in the current scenario.
    pub elsewhere: Vec<(Scenario, Fact)>,
}

pub fn adopt(draft: &mut Draft, answer: &AdoptionAnswer, stamp: &Stamp) -> Result<Adopted> {
    keep_refinements(draft, stamp)?;
    let mut adopted = Adopted { extensions: extensions(draft, answer)?, ..Adopted::default() };
    for &(predicate, _) in adopted.extensions.iter().filter(|(_, is_new)| *is_new) {
        declare_new(draft, predicate, answer.under);
    }
    // In a closed concept, `no` holds without being stated.
    let concepts = adopted.extensions.iter().map(|&(predicate, _)| predicate).filter(|predicate| predicate.arity == 1);
    let closed = Vec::from_iter(concepts.map(|one| one.name).filter(|&name| !draft.ontology().is_deniable(name)));
    for fact in
        answer.facts.iter().filter(|fact| fact.predicate() != Predicate::ABSENT || !closed.contains(&fact.values[0]))
    {
        for scenario in scenarios_for(draft, answer, fact)? {
            draft.state(scenario, fact, Origin::TYPED);
            adopted.elsewhere.extend((scenario != answer.scenario).then(|| (scenario, fact.clone())));
        }
    }
    draft.settle()?;

    let features: Vec<Predicate> = adopted.extensions.iter().map(|&(predicate, _)| predicate).collect();
    let asked = answer.candidate.is_none_or(|candidate| candidate.kind != CandidateKind::Known);
    let pairs = features.iter().enumerate().flat_map(|(nth, &a)| features[nth + 1..].iter().map(move |&b| vec![a, b]));
    let offered = answer.candidate.and_then(|candidate| candidate.partner).map(|_| features[..2].to_vec());
    // The answers are evidence for a learned rule, which is derived again. A `known` candidate has none, and is an edit.
    let is_derived_again = |name| {
        let teachings = &draft.knowledge().teachings;
        asked && teachings.list_with(name).is_some() && teachings.rule(name).is_some_and(|rule| !rule.is_edited())
    };
    let (learned, refined): (Vec<Value>, Vec<Value>) = answer.rules.iter().partition(|&&name| is_derived_again(name));
    for together in offered.into_iter().chain(features.iter().map(|&feature| vec![feature])).chain(pairs) {
        let mut trial = draft.trial();
        make_open(&mut trial, if asked { &together } else { &[] }, answer)?;
        let opening = trial.changes().len();
        for &rule in &refined {
            adopted.audits.extend(repair(&mut trial, rule, &together, answer, stamp)?);
        }
        if trial.changes().len() > opening {
            draft.take_over(trial);
        }
    }
    keep_refinements(draft, stamp)?;
    for &(feature, is_new) in adopted.extensions.iter().filter(|(feature, _)| feature.arity == 2) {
        if is_new || draft.knowledge().teachings.feature(feature.name).is_some() {
            learn_bounds(draft, feature.name)?;
        }
    }
    for (outcome, concept, names) in lists_concerned(draft.reasoner(), answer, &learned, &features)? {
        make_open(draft, &Vec::from_iter(features.iter().copied().filter(|one| names.contains(&one.name))), answer)?;
        relearn(draft, (outcome, concept), &names, answer.facts, stamp)?;
        adopted.lists.push((outcome, concept));
    }
    Ok(adopted)
}

/// Once the expert has been asked for a feature's values, a missing value means "unknown" rather than "no".
fn make_open(draft: &mut Draft, features: &[Predicate], answer: &AdoptionAnswer) -> Result<()> {
    for feature in features.iter().filter(|feature| feature.arity == 2) {
        if !is_open_for(draft, feature.name, answer)? && !Survey::new(draft.reasoner()).is_derived(*feature) {
            draft.declare(Declaration::Quality { feature: feature.name, quality: Quality::Open }, Origin::TYPED);
        }
    }
    Ok(())
}

/// The objects that a rule reading `feature` might apply to, and that lack a value for it. Sorted.
pub fn lacking(reasoner: &Reasoner, scenario: Scenario, feature: Value) -> Result<Vec<Value>> {
    let survey = Survey::new(reasoner);
    let mut objects = BTreeSet::new();
    let teachings = &reasoner.knowledge.teachings;
    let readers = reasoner.knowledge.rules_where(|rule| rule.reads(feature));
    let outcomes = readers.iter().filter_map(|rule| Some(teachings.list_with(rule.name)?.0.outcome.feature));
    for outcome in BTreeSet::from_iter(outcomes) {
        let subjects = Vec::from_iter(reasoner.subjects(scenario, outcome)?);
        let needs =
            reasoner.decide(scenario, outcome, &subjects, None)?.into_iter().flat_map(|decision| decision.needs);
        objects.extend(needs.filter(|need| need.feature == feature).map(|need| need.subject));
    }
    for rule in readers.iter().filter(|rule| teachings.list_with(rule.name).is_none()) {
        let Some(body) = reasoner.enumerating_body(rule) else { continue };
        let mut subjects = Vec::new();
        for literal in &body {
            literal.visit_atoms(&mut |atom| {
                subjects.extend(atom.topic().filter(|topic| topic.0 == feature).and_then(|topic| topic.1.var()));
            });
        }
        let outer = Literal::outer_vars(&body);
        subjects.retain(|var| outer.contains(var));
        let wanted = Vec::from_iter(BTreeSet::from_iter(rule.step.vars().chain(subjects.iter().copied())));
        for binding in reasoner.bindings(scenario, &body, &Binding::new(), &wanted, Reading::Possible)? {
            if rule.step.ground(&binding).is_none_or(|step| reasoner.case_in_force(scenario, &step).is_none()) {
                objects.extend(subjects.iter().filter_map(|var| binding.get(var).copied()));
            }
        }
    }
    // If no rule reads the feature, only clauses do, and any row of a table that has it may need a value.
    if readers.is_empty() {
        for concept in reasoner.knowledge.ontology().tables_with(feature) {
            let members = reasoner.evaluator(scenario).lookup(Predicate::concept(concept), &[None])?;
            objects.extend(members.iter().map(|row| row[0]));
        }
    }
    let mut missing = Vec::new();
    for object in objects {
        missing.extend(
            (survey.held(scenario, Predicate::feature(feature), object)? == KnownValues::Missing).then_some(object),
        );
    }
    Ok(missing)
}

/// The predicates that the answer adds to the rules, each with whether it is new: first the candidate's own, then those
/// of the answer's facts.
fn extensions(draft: &Draft, answer: &AdoptionAnswer) -> Result<Vec<(Predicate, bool)>> {
    let ontology = draft.ontology();
    let stated = || answer.facts.iter().map(Fact::predicate).filter(|predicate| !predicate.is_internal());
    let is_concept = answer.candidate.is_some_and(|candidate| candidate.kind == CandidateKind::Concept);
    let new = if is_concept { Predicate::concept } else { Predicate::feature };
    let by_name = |name| {
        let known = [Predicate::feature(name), Predicate::concept(name)]
            .into_iter()
            .find(|&predicate| ontology.knows(predicate));
        stated().find(|predicate| predicate.name == name).or(known).unwrap_or(new(name))
    };
    let named = answer.facts.iter().map(|fact| fact.topic().0);
    let mut extensions = Vec::new();
    for predicate in answer.candidate.into_iter().flat_map(Candidate::features).chain(named).map(by_name) {
        if predicate.arity > 2 {
            return Err(error!(adopted_relation_too_wide, name = predicate.name, arity = predicate.arity)
                .blaming(predicate.name));
        }
        if extensions.iter().all(|&(other, _)| other != predicate) {
            extensions.push((predicate, !ontology.knows(predicate)));
        }
    }
    if extensions.is_empty() {
        return Err(error!(adoption_without_facts));
    }
    Ok(extensions)
}

fn declare_new(draft: &mut Draft, Predicate { name, arity }: Predicate, under: Option<Value>) {
    let declarations = if arity == 1 {
        vec![
            Some(Declaration::Concept(name)),
            Some(Declaration::OpenConcept(name)),
            under.map(|parent| Declaration::Subconcept { concept: name, parent }),
        ]
    } else {
        let open = Declaration::Quality { feature: name, quality: Quality::Open };
        vec![
            Some(Declaration::Feature(name)),
            Some(open),
            under.map(|parent| Declaration::Subfeature { feature: name, parent }),
        ]
    };
    declarations.into_iter().flatten().for_each(|declaration| draft.declare(declaration, Origin::TYPED));
}

/// Whether the feature is open for all the objects that the answer gives it for.
fn is_open_for(draft: &Draft, feature: Value, answer: &AdoptionAnswer) -> Result<bool> {
    let (survey, tables) = (Survey::new(draft.reasoner()), draft.ontology().tables_with_column(feature));
    for (_, subject) in answer.facts.iter().map(Fact::topic).filter(|&(name, _)| !tables.is_empty() && name == feature)
    {
        if !survey.concepts(answer.scenario, subject)?.iter().any(|concept| tables.contains(concept)) {
            return Ok(false);
        }
    }
    Ok(draft.ontology().has_quality(feature, Quality::Open))
}

/// The scenarios in which to state `fact`: the current one, unless its subject occurs only in cases of other scenarios.
fn scenarios_for(draft: &Draft, answer: &AdoptionAnswer, fact: &Fact) -> Result<BTreeSet<Scenario>> {
    let (_, subject) = fact.topic();
    let mut scenarios = BTreeSet::new();
    let is_shared =
        answer.scenario == Scenario::SHARED && !draft.reasoner().seen(Scenario::SHARED, subject)?.concepts.is_empty();
    for &rule in answer.rules.iter().filter(|_| !is_shared) {
        for case in draft.knowledge().teachings.cases.of_rule(rule) {
            let mut bindings = case.under(rule).into_iter().flat_map(|observation| &observation.bindings);
            if bindings.any(|recorded| recorded.objects.values().any(|seen| seen.value == subject)) {
                scenarios.insert(case.scenario);
            }
        }
    }
    let stays = scenarios.is_empty() || scenarios.contains(&answer.scenario);
    Ok(if stays { BTreeSet::from([answer.scenario]) } else { scenarios })
}

/// Refines one rule for as long as that eliminates exceptions, and writes the audit records.
fn repair(
    draft: &mut Draft,
    name: Value,
    features: &[Predicate],
    answer: &AdoptionAnswer,
    stamp: &Stamp,
) -> Result<Vec<Arc<Audit>>> {
    let current = |draft: &Draft| draft.knowledge().teachings.rule(name).cloned();
    let Some(before) =
        current(draft).filter(|rule| features.iter().all(|f| may_explain(draft.reasoner(), rule, f.name)))
    else {
        return Ok(Vec::new());
    };
    let earlier = exception_keys(draft, name);
    let accuracy = draft.knowledge().teachings.list_with(name).and_then(|(_, list)| list.accuracy_once_known());
    let impacts =
        answer.candidate.into_iter().flat_map(|candidate| &candidate.impacts).filter(|impact| impact.rule == name);
    let preferred: Vec<_> = impacts.flat_map(|impact| impact.vars.iter().copied()).collect();
    refine(draft, name, features, &preferred)?;
    let eliminated: Vec<_> = earlier.difference(&exception_keys(draft, name)).cloned().collect();
    let Some(after) = current(draft).filter(|_| !eliminated.is_empty()) else { return Ok(Vec::new()) };
    let mut audits = Vec::new();
    for feature in features.iter().map(|feature| feature.name) {
        let case_evaluator = CaseEvaluator::new(draft.ontology());
        let mut left = exceptions(draft.knowledge(), &after);
        left.retain(|one| {
            one.sign == Sign::Negative
                && case_evaluator.awaited(&after, &one.case).iter().any(|need| need.feature == feature)
        });
        let audit = Arc::new(Audit {
            number: draft.knowledge().teachings.next_audit_number(),
            feature,
            stamp: stamp.clone(),
            facts: answer.facts.iter().filter(|fact| fact.topic().0 == feature).cloned().collect(),
            eliminated: eliminated.clone(),
            left: left.iter().map(|one| (one.case.scenario, one.case.step.clone())).collect(),
            accuracy,
            before: (*before).clone(),
            after: (*after).clone(),
        });
        draft.apply(Change::Record(Direction::Add, Record::Audit(audit.clone())));
        audits.push(audit);
    }
    Ok(audits)
}

/// Learns a feature's domain and range from its facts. The lower bounds are the most specific concepts that cover the
/// facts; the upper bounds are the parent feature's, or `object`.
fn learn_bounds(draft: &mut Draft, name: Value) -> Result<()> {
    let (knowledge, ontology) = (draft.knowledge(), draft.ontology());
    let survey = Survey::new(draft.reasoner());
    let (mut shared, mut kinds): ([Option<Vec<Value>>; 2], _) = ([None, None], BTreeSet::new());
    for (scenario, predicate, _) in
        knowledge.database.relations().into_iter().filter(|(_, p, _)| *p == Predicate::feature(name))
    {
        for (fact, _) in knowledge.database.stated(scenario, predicate, &[None, None]) {
            kinds.insert(fact.values[1].kind());
            for (shared, &value) in shared.iter_mut().zip(&fact.values) {
                let concepts = survey.concepts(scenario, value)?;
                shared.get_or_insert_with(|| concepts.to_vec()).retain(|concept| concepts.contains(concept));
            }
        }
    }
    let [lower_domain, value_concepts] = shared.map(|concepts| ontology.most_specific(concepts.unwrap_or_default()));
    let kind = kinds.first().copied().filter(|_| kinds.len() == 1);
    let or = |ranges: Vec<Range>, otherwise: Option<Range>| {
        if ranges.is_empty() { Vec::from_iter(otherwise) } else { ranges }
    };
    let widest = kind.filter(|&kind| kind != Kind::Name).map_or(Range::Concept(Value::OBJECT), Range::Kind);
    let learned = LearnedFeature {
        name,
        lower_domain,
        upper_domain: Some(ontology.domain(name)).filter(|domain| !domain.is_empty()).unwrap_or(vec![Value::OBJECT]),
        lower_range: or(value_concepts.into_iter().map(Range::Concept).collect(), kind.map(Range::Kind)),
        upper_range: or(ontology.range(name), Some(widest)),
    };
    let old = knowledge.teachings.feature(name).cloned().map(Record::Feature);
    draft.replace(old, Record::Feature(Arc::new(learned)));
    Ok(())
}
