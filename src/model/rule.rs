//! Task reduction rules, and the bounds of their conditions.

use std::fmt;

use super::{Atom, Binding, Comparator, Fact, Literal, Range, RecordedBinding, Term, Value, Var};

/// A task, and the solution or subtasks that it is reduced to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    pub task: Fact,
    pub then: Vec<Fact>,
}

impl Step {
    pub fn parts(&self) -> impl Iterator<Item = &Fact> {
        std::iter::once(&self.task).chain(&self.then)
    }
}

/// A step with variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepPattern {
    pub task: Atom,
    pub then: Vec<Atom>,
}

impl From<&Step> for StepPattern {
    fn from(step: &Step) -> StepPattern {
        StepPattern { task: (&step.task).into(), then: step.then.iter().map(Atom::from).collect() }
    }
}

impl StepPattern {
    pub fn parts(&self) -> impl Iterator<Item = &Atom> {
        std::iter::once(&self.task).chain(&self.then)
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.parts().flat_map(Atom::vars)
    }

    /// The binding that turns the pattern into `step`, if there is one.
    pub fn unify(&self, step: &Step) -> Option<Binding> {
        let mut binding = Binding::new();
        let fits = self.then.len() == step.then.len()
            && self.parts().zip(step.parts()).all(|(atom, fact)| atom.unify(fact, &mut binding));
        fits.then_some(binding)
    }

    pub fn ground(&self, binding: &Binding) -> Option<Step> {
        let then = self.then.iter().map(|atom| atom.ground(binding)).collect::<Option<_>>()?;
        Some(Step { task: self.task.ground(binding)?, then })
    }

    pub fn map_terms(&self, map: &mut impl FnMut(Term) -> Term) -> StepPattern {
        StepPattern { task: self.task.map_terms(map), then: self.then.iter().map(|atom| atom.map_terms(map)).collect() }
    }
}

/// The expert's words, with placeholders for objects: `"What is the role of {?state}?"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Piece {
    Words(String),
    Term(Term),
}

impl Template {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Term(term) => Some(*term),
            Piece::Words(_) => None,
        })
    }

    pub fn map_terms(&self, map: &mut impl FnMut(Term) -> Term) -> Template {
        let mapped = |piece: &Piece| match piece {
            Piece::Term(term) => Piece::Term(map(*term)),
            words @ Piece::Words(_) => words.clone(),
        };
        Template(self.0.iter().map(mapped).collect())
    }

    /// The sentence, with each placeholder replaced by what `fill` returns.
    pub fn fill(&self, fill: impl Fn(Term) -> String) -> String {
        let filled = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Term(term) => fill(*term),
        };
        self.0.iter().map(filled).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule {
    pub name: Value,
    pub provenance: Provenance,
    pub step: StepPattern,
    pub question: Option<Template>,
    pub answer: Option<Template>,
    /// Labels that control rules can test with `step_tag`.
    pub tags: Vec<Value>,
    pub main: Condition,
    pub except_when: Vec<Condition>,
}

impl Rule {
    /// The name `R7` for 7.
    pub fn numbered(number: u64) -> Value {
        Value::name(&format!("R{number}"))
    }

    /// The inverse of [`Rule::numbered`]: 7 for `R7`.
    pub fn number(name: Value) -> Option<u64> {
        name.as_str()?.strip_prefix('R')?.parse::<u32>().ok().map(u64::from)
    }

    pub fn is_written(&self) -> bool {
        self.provenance == Provenance::Written
    }

    /// The leading relations of the main condition whose variables are not bounded by cases. `None` for a taught rule,
    /// in which every variable is.
    pub fn fixed_relations(&self) -> Option<&[Literal]> {
        match self.provenance {
            Provenance::Written => Some(&self.main.relations),
            Provenance::Taught { .. } => None,
            Provenance::Learned { fixed } | Provenance::Edited { fixed } => self.main.relations.get(..fixed as usize),
        }
    }

    /// Whether the rule's relations alone say when it applies, so that no case can affect that.
    pub fn is_exact(&self) -> bool {
        self.except_when.is_empty()
            && self.fixed_relations().is_some_and(|fixed| fixed.len() == self.main.relations.len())
    }

    pub fn is_edited(&self) -> bool {
        matches!(self.provenance, Provenance::Edited { .. })
    }

    /// The main condition, then the except-when conditions.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        std::iter::once(&self.main).chain(&self.except_when)
    }

    /// The facts that held when `recorded` was observed: the rule's atoms, with the recorded values put in.
    pub fn facts_seen(&self, recorded: &RecordedBinding) -> Vec<Fact> {
        let facts = |relations: &[Literal], binding: Binding| {
            let fact = |literal: &Literal| if let Literal::Atom(atom) = literal { atom.ground(&binding) } else { None };
            Vec::from_iter(relations.iter().filter_map(fact))
        };
        let mut seen = facts(&self.main.relations, recorded.binding());
        for except in &recorded.excepts {
            let objects = recorded.objects.iter().chain(&except.objects).map(|(&var, seen)| (var, seen.value));
            let condition = self.except_when.get(except.condition as usize);
            seen.extend(condition.into_iter().flat_map(|one| facts(&one.relations, objects.clone().collect())));
        }

        seen.retain(|fact| recorded.waiting.iter().all(|need| (need.feature, need.subject) != fact.topic()));
        seen
    }

    /// Whether any condition mentions the concept, feature or relation `name`.
    pub fn reads(&self, name: Value) -> bool {
        let mut found = false;
        for literal in self.conditions().flat_map(|condition| &condition.relations) {
            literal
                .visit_atoms(&mut |atom| found |= atom.as_absence().map_or(atom.name, |(feature, _)| feature) == name);
        }
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Provenance {
    /// Written out by the expert. It is always sure, and no verdict changes it.
    Written,
    /// Learned from an example, whose explanation gave the first `explained` relations.
    Taught { explained: u32 },
    /// Induced by `learn` from past decisions. Cases put no bounds on the variables of its first `fixed` relations.
    Learned { fixed: u32 },
    /// A learned rule that the expert has edited. Learning again keeps it.
    Edited { fixed: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition {
    pub relations: Vec<Literal>,
    /// `None` if no case supports the condition. It then covers nothing.
    pub bounds: Option<Bounds>,
}

impl Condition {
    /// A condition with empty bounds, which holds whenever its relations do.
    pub fn exact(relations: Vec<Literal>) -> Condition {
        Condition { relations, bounds: Some(Bounds::default()) }
    }
}

/// A plausible version space: the most specific and the most general form of a condition.
///
/// Invariant: a binding that passes `lower` also passes `upper`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bounds {
    /// Every test must hold.
    pub lower: Vec<Test>,
    /// In conjunctive normal form: at least one test of each inner list must hold.
    pub upper: Vec<Vec<Test>>,
}

impl Bounds {
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.lower.iter().chain(self.upper.iter().flatten())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Test {
    pub var: Var,
    pub check: Check,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Check {
    /// Is an instance of this concept.
    Is(Value),
    /// A comparison with a number or date, such as `>= 18`.
    Compares(Comparator, Value),
    OneOf(Vec<Value>),
}

/// How far a step can be trusted, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Confidence {
    /// It depends on a missing value.
    Unknown,
    /// Only a default applies: no rule distinguishes this object from others.
    Guess,
    /// Inside the upper bound only.
    Plausible,
    /// Inside the lower bound.
    Sure,
    /// The expert accepted it.
    Judged,
}

impl Confidence {
    /// Its name in results, such as `sure`.
    pub fn keyword(self) -> &'static str {
        match self {
            Confidence::Unknown => "unknown",
            Confidence::Guess => "guess",
            Confidence::Plausible => "plausible",
            Confidence::Sure => "sure",
            Confidence::Judged => "judged",
        }
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.keyword())
    }
}

/// The lower and upper bounds on the domain and range of a feature that was elicited from the expert.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LearnedFeature {
    pub name: Value,
    /// The most specific concepts that all its subjects share.
    pub lower_domain: Vec<Value>,
    pub upper_domain: Vec<Value>,
    pub lower_range: Vec<Range>,
    pub upper_range: Vec<Range>,
}
