//! Candidates: extensions of the ontology that could eliminate exceptions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::contrast::{Contrast, ContrastCase, Side};
use super::value_patterns::ValuePattern;
use crate::learn::version_space::CaseKey;
use crate::model::{Binding, Case, Dismissal, Result, Value, Var};

/// With many cases, only so many objects on each side are asked about.
const TELLING_FEW: usize = 12;

/// One extension, across all the rules that it would help.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub kind: CandidateKind,
    /// `None` if it is yet to be named.
    pub feature: Option<Value>,
    /// A second feature, without which the first would not do.
    pub partner: Option<Value>,
    pub impacts: Vec<RuleImpact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CandidateKind {
    /// Facts that are already there separate the cases.
    Known,
    /// An existing feature could, given some values.
    Values,
    /// A new feature.
    Feature,
    /// A new concept.
    Concept,
}

/// What a candidate would do for one rule.
#[derive(Clone, Debug)]
pub struct RuleImpact {
    pub rule: Value,
    /// The variable that it is about, the two that it relates, or one for each feature of a pair.
    pub vars: Vec<Var>,
    pub eliminates: Vec<CaseKey>,
    pub subjects: Vec<Subject>,
    /// The logarithm of the likelihood ratio, with the prior.
    pub ln_odds: f64,
    /// What the candidate's other rules, and this rule's other candidates, add to `ln_odds`.
    pub ln_context: f64,
    pub reason: Reason,
}

/// An object to be told apart.
#[derive(Clone, Debug)]
pub struct Subject {
    pub side: Side,
    pub case: Arc<Case>,
    pub binding: Binding,
    pub object: Value,
    /// The second of a pair.
    pub other: Option<Value>,
    /// Whether it lacks a value.
    pub ask: bool,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Evidence {
        cause: ValuePattern,
        required: bool,
        /// The share of all objects that have the pattern.
        frequency: f64,
        /// How many examples' and exceptions' objects bear it out.
        support: (usize, usize),
        /// How many examples it would turn into exceptions.
        contradicted: usize,
        is_identifier: bool,
        /// It has eliminated exceptions before, or a rule about the same task reads it.
        by_analogy: bool,
        /// Its name has words of the expert's hint, question or answer.
        by_words: bool,
    },
    /// The exceptions have a pattern of each of two features, and none of so many examples has both.
    Together { causes: [ValuePattern; 2], examples: usize },
    /// The rule reads the feature already, and these cases were judged without its value.
    Waiting,
    /// Nothing is known yet, but the objects differ.
    Unnamed,
}

impl Candidate {
    /// The sum of `ln(1 + 3·LR)`: a rule that it does not explain never counts against it.
    pub fn plausibility(&self) -> f64 {
        let softplus = |x: f64| if x > 30.0 { x } else { x.exp().ln_1p() };
        self.impacts.iter().map(|impact| softplus(impact.ln_odds + impact.ln_context + 3f64.ln())).sum()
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

    /// The record that keeps it from being offered again for one of its rules.
    pub fn dismissal(&self, impact: &RuleImpact) -> Dismissal {
        let rule = impact.rule;
        match (self.feature, self.kind) {
            (Some(name), _) if let Some(partner) = self.partner => Dismissal::Pair { rule, names: [name, partner] },
            (Some(name), _) => Dismissal::Existing { rule, name },
            (None, CandidateKind::Concept) => Dismissal::NewConcept { rule, var: impact.vars[0] },
            (None, _) => Dismissal::NewFeature { rule, vars: impact.vars.clone() },
        }
    }
}

impl CandidateKind {
    pub const ALL: [CandidateKind; 4] =
        [CandidateKind::Known, CandidateKind::Values, CandidateKind::Feature, CandidateKind::Concept];
}

impl fmt::Display for CandidateKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            CandidateKind::Known => "known",
            CandidateKind::Values => "values",
            CandidateKind::Feature => "feature",
            CandidateKind::Concept => "concept",
        })
    }
}

/// The objects of `vars` in the examples and in `exceptions`. With many cases it takes a telling
/// few: those whose values are known first, and otherwise those in the most cases.
pub fn subjects(
    contrast: &Contrast,
    exceptions: &[&ContrastCase],
    vars: &[Var],
    lacks_value: impl Fn(&Case, Value) -> Result<bool>,
) -> Result<Vec<Subject>> {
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
        ranked.sort_by_key(|&(ask, cases, ..)| (ask, cases));
        all.extend(ranked.into_iter().take(TELLING_FEW).map(|(ask, _, objects, contrast_case, binding)| Subject {
            side,
            case: contrast_case.case.clone(),
            binding: binding.clone(),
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
