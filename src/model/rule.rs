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

    /// The binding under which the pattern is `step`.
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

/// The expert's words, with places for objects: `"What is the role of {?state}?"`.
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

    /// The sentence, with each place filled by `fill`.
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
    /// Labels for control rules to speak of.
    pub tags: Vec<Value>,
    pub main: Condition,
    pub except_when: Vec<Condition>,
}

impl Rule {
    /// The name `R7` for 7.
    pub fn numbered(number: u64) -> Value {
        Value::name(&format!("R{number}"))
    }

    /// The 7 of the name `R7`.
    pub fn number(name: Value) -> Option<u64> {
        name.as_str()?.strip_prefix('R')?.parse::<u32>().ok().map(u64::from)
    }

    pub fn is_written(&self) -> bool {
        self.provenance == Provenance::Written
    }

    /// The relations whose variables get no bounds from cases; `None` if all do.
    pub fn fixed_relations(&self) -> Option<&[Literal]> {
        match self.provenance {
            Provenance::Written => Some(&self.main.relations),
            Provenance::Taught { .. } => None,
            Provenance::Learned { fixed } | Provenance::Edited { fixed } => self.main.relations.get(..fixed as usize),
        }
    }

    /// Whether its condition is its relations, whatever its cases are.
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

    /// The facts that held when a case had this recorded binding, as far as the rule's relations show them.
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

    /// Whether a condition speaks of the concept, feature or relation `name`.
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
    /// Found by `learn` in past decisions. Its first `fixed` relations count as they stand, with no bounds on
    /// their variables.
    Learned { fixed: u32 },
    /// The same, but as the expert has changed it. Learning again keeps it.
    Edited { fixed: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition {
    pub relations: Vec<Literal>,
    /// `None` while no case supports the condition, which then covers nothing.
    pub bounds: Option<Bounds>,
}

impl Condition {
    /// A condition that is its relations and no more.
    pub fn exact(relations: Vec<Literal>) -> Condition {
        Condition { relations, bounds: Some(Bounds::default()) }
    }
}

/// A plausible version space. Invariant: what passes `lower` passes `upper`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bounds {
    /// Every test must hold.
    pub lower: Vec<Test>,
    /// In each clause, at least one test must hold.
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
    /// Compares so with a number or date.
    Compares(Comparator, Value),
    OneOf(Vec<Value>),
}

/// How far a step can be trusted, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Confidence {
    /// It hangs on a missing value.
    Unknown,
    /// No rule tells this object from any other.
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

/// An elicited feature's domain and range, as bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LearnedFeature {
    pub name: Value,
    /// The most specific concepts that all its subjects share.
    pub lower_domain: Vec<Value>,
    pub upper_domain: Vec<Value>,
    pub lower_range: Vec<Range>,
    pub upper_range: Vec<Range>,
}
