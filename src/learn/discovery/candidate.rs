//! Candidates: extensions of the ontology that could eliminate exceptions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::clustering::Clustering;
use super::contrast::{Contrast, ContrastCase, Side};
use super::value_patterns::ValuePattern;
use crate::learn::induction::shuffle_key;
use crate::learn::version_space::CaseKey;
use crate::model::{Binding, CandidateKind, Case, Literal, Offer, Result, Value, Var};

/// The most objects that the expert is asked about on each side (examples and exceptions).
pub const MOST_ASKED: usize = 12;

/// One possible extension of the ontology, with its effect on every rule that it would help.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub kind: CandidateKind,
    /// The feature or concept. `None` for a new one, which the expert has yet to name.
    pub feature: Option<Value>,
    /// A second feature, if only the two together separate the cases.
    pub partner: Option<Value>,
    pub impacts: Vec<RuleImpact>,
}

/// What a candidate would do for one rule.
#[derive(Clone, Debug)]
pub struct RuleImpact {
    pub rule: Value,
    /// The rule variables concerned: one for a feature or concept, two for a relation between objects, and one per
    /// feature for a pair of features.
    pub vars: Vec<Var>,
    /// The links that lead to those variables from the rule's own. Empty if they are the rule's own.
    pub through: Vec<Literal>,
    /// The exceptions that it would eliminate, if the answers about `subjects` tell them from the examples.
    pub eliminates: Vec<CaseKey>,
    pub subjects: Vec<Subject>,
    /// The log odds that the candidate explains the exceptions: log likelihood ratio plus log prior.
    pub ln_odds: f64,
    /// A correction to `ln_odds` from the candidate's other rules and this rule's other candidates. Set by
    /// `ranking.rs`.
    pub ln_context: f64,
    /// How much this rule counts in the plausibility. The rules of a learned list share a weight of 1.
    pub weight: f64,
    pub reason: CandidateReason,
}

impl RuleImpact {
    /// An impact that eliminates nothing and asks for nothing, to be filled in.
    pub fn new(rule: Value, ln_odds: f64, reason: CandidateReason) -> RuleImpact {
        let (vars, through, eliminates, subjects) = Default::default();
        RuleImpact { rule, vars, through, eliminates, subjects, ln_odds, ln_context: 0.0, weight: 1.0, reason }
    }
}

/// An object of an example or exception, which the candidate must tell from those on the other side.
#[derive(Clone, Debug)]
pub struct Subject {
    pub side: Side,
    pub case: Arc<Case>,
    pub binding: Binding,
    pub object: Value,
    /// The second object, if the candidate is a relation between two.
    pub other: Option<Value>,
    /// Whether the object lacks a value, so that the expert must be asked.
    pub ask: bool,
}

#[derive(Clone, Debug)]
pub enum CandidateReason {
    Evidence {
        cause: ValuePattern,
        required: bool,
        /// The share of all objects that have the pattern.
        frequency: f64,
        /// How many objects of examples, and how many of exceptions, agree with the pattern.
        support: (usize, usize),
        /// How many examples it would turn into exceptions.
        contradicted: usize,
        is_identifier: bool,
        /// The feature has eliminated exceptions before, or another rule for the same task reads it.
        by_analogy: bool,
        /// The feature's name shares words with the expert's hint, question or answer.
        by_words: bool,
    },
    /// The exceptions match both patterns, one per feature, and no example does. `examples` counts the examples.
    Together { causes: [ValuePattern; 2], examples: usize },
    /// The rule reads the feature already, and these cases were judged without its value.
    Waiting,
    /// The feature was adopted for a learned list, which would learn the most from its values for these objects.
    Telling { answered: usize },
    /// The exceptions cluster on some of the objects, so a new feature or concept of those could separate the cases.
    Clustered(Clustering),
    /// A new feature or concept could separate the cases, as their objects differ. There is no evidence beyond that.
    Unnamed,
}

impl Candidate {
    /// The score by which candidates are ranked: the sum over its rules of `ln(1 + 3·LR)`, where LR is the likelihood
    /// ratio. Every term is positive, so a rule that the candidate does not explain never lowers the score.
    pub fn plausibility(&self) -> f64 {
        let softplus = |x: f64| if x > 30.0 { x } else { x.exp().ln_1p() };
        self.impacts.iter().map(|impact| impact.weight * softplus(impact.ln_odds + impact.ln_context + 3f64.ln())).sum()
    }

    /// The existing features that it names.
    pub fn features(&self) -> impl Iterator<Item = Value> + use<> {
        self.feature.into_iter().chain(self.partner)
    }

    pub fn rules(&self) -> Vec<Value> {
        distinct(self.impacts.iter().map(|impact| impact.rule))
    }

    pub fn eliminates(&self) -> BTreeSet<(Value, &CaseKey)> {
        self.impacts.iter().flat_map(|impact| impact.eliminates.iter().map(|case| (impact.rule, case))).collect()
    }

    /// The objects that lack a value, once each, the examples' first.
    pub fn ask(&self) -> Vec<Value> {
        let mut asked: Vec<&Subject> = self.subjects().filter(|subject| subject.ask).collect();
        asked.sort_by_key(|subject| subject.side);
        distinct(asked.into_iter().map(|subject| subject.object))
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.impacts.iter().flat_map(|impact| &impact.subjects)
    }

    /// What a dismissal names it by, for one of its rules.
    pub fn offer(&self, impact: &RuleImpact) -> Offer {
        let rule = impact.rule;
        match (self.feature, self.kind) {
            (Some(name), _) if let Some(partner) = self.partner => Offer::Pair { rule, names: [name, partner] },
            (Some(name), _) => Offer::Existing { rule, name },
            (None, CandidateKind::Concept) => Offer::NewConcept { rule, var: impact.vars[0] },
            (None, CandidateKind::Feature | CandidateKind::Known | CandidateKind::Values) => {
                Offer::NewFeature { rule, vars: impact.vars.clone() }
            }
        }
    }
}

/// Those of `exceptions` that `subjects` would settle: each of their objects is among the subjects, or has its value.
pub fn settled_by(
    subjects: &[Subject],
    exceptions: &[&ContrastCase],
    var: Var,
    lacks_value: impl Fn(&Case, Value) -> Result<bool>,
) -> Result<Vec<CaseKey>> {
    let mut settled = Vec::new();
    for contrast_case in exceptions {
        let mut is_settled = true;
        for &object in contrast_case.bindings.iter().filter_map(|binding| binding.get(&var)) {
            is_settled &= subjects.iter().any(|one| one.object == object) || !lacks_value(&contrast_case.case, object)?;
        }
        settled.extend(is_settled.then(|| contrast_case.key()));
    }
    Ok(settled)
}

/// The objects that `vars` are bound to in the examples and in `exceptions`, up to `most` on each side. It prefers objects
/// whose values are known, then those that occur in the most cases, and otherwise draws them at random.
pub fn subjects(
    contrast: &Contrast,
    exceptions: &[&ContrastCase],
    vars: &[Var],
    most: usize,
    lacks_value: impl Fn(&Case, Value) -> Result<bool>,
) -> Result<Vec<Subject>> {
    let own_vars = contrast.own_vars();
    let own = |binding: &Binding| binding.clone().into_iter().filter(|(var, _)| own_vars.contains(var)).collect();
    let mut all = Vec::new();
    for (side, contrast_cases) in
        [(Side::Example, contrast.examples.iter().collect()), (Side::Exception, exceptions.to_vec())]
    {
        let mut found = BTreeMap::new();
        for contrast_case in contrast_cases {
            for (binding, identity) in contrast_case.bindings.iter().zip(contrast_case.identities(vars)) {
                let Some(identity) = identity else { continue };
                found.entry(identity).or_insert((0usize, contrast_case, binding)).0 += 1;
            }
        }
        let mut ranked = Vec::new();
        for ((_, objects), (cases, contrast_case, binding)) in found {
            ranked.push((
                lacks_value(&contrast_case.case, objects[0])?,
                std::cmp::Reverse(cases),
                objects,
                contrast_case,
                binding,
            ));
        }
        ranked.sort_by_cached_key(|(ask, cases, objects, ..)| (*ask, *cases, shuffle_key(objects[0])));
        ranked.truncate(most);
        ranked.sort_by_cached_key(|(ask, cases, objects, ..)| (*ask, *cases, objects.clone()));
        all.extend(ranked.into_iter().map(|(ask, _, objects, contrast_case, binding)| Subject {
            side,
            case: contrast_case.case.clone(),
            binding: own(binding),
            object: objects[0],
            other: objects.get(1).copied(),
            ask,
        }));
    }
    Ok(all)
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut seen = BTreeSet::new();
    values.filter(|&value| seen.insert(value)).collect()
}
