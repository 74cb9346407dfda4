//! What a file or a person can declare, besides facts.

mod parameter;

use std::sync::Arc;

use super::{Clause, Fact, Kind, Literal, Predicate, Rule, Scenario, Step, Template, Term, Value, Var};
pub use parameter::{DatedValue, Schedule};

/// One indivisible statement about the ontology. Like a fact, it is in force as long as any source states it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Declaration {
    Prefix {
        prefix: String,
        iri: String,
    },
    Scenario(Scenario),
    /// The predicate has been stated or derived, so a query about it is not taken for a typo.
    Relation(Predicate),
    Concept(Value),
    Subconcept {
        concept: Value,
        parent: Value,
    },
    Feature(Value),
    Subfeature {
        feature: Value,
        parent: Value,
    },
    /// A fact whose subject is outside the concept is refused.
    Domain {
        feature: Value,
        concept: Value,
    },
    /// A fact whose value is outside the range is refused.
    Range {
        feature: Value,
        range: Range,
    },
    /// `rdfs:domain`: the feature's subjects gain the concept.
    ImpliedDomain {
        feature: Value,
        concept: Value,
    },
    /// `rdfs:range`: the feature's values gain the concept.
    ImpliedRange {
        feature: Value,
        concept: Value,
    },
    Quality {
        feature: Value,
        quality: Quality,
    },
    Inverse {
        feature: Value,
        of: Value,
    },
    Clause(Arc<Clause>),
    Task(Arc<TaskWording>),
    Solution(Arc<TaskWording>),
    /// A written rule.
    Rule(Arc<Rule>),
    Opinion(Arc<Opinion>),
    Table(Arc<TableLayout>),
    /// An object is in the concept or out of it only once that is stated.
    OpenConcept(Value),
    /// No two rows of the relation have the same values in these columns, which count from 0.
    Key {
        relation: Predicate,
        columns: Vec<u8>,
    },
    Parameter(DatedValue),
    Expectation(Arc<Expectation>),
}

impl Declaration {
    /// The bodies of a clause, a rule, an opinion or a test. Other declarations have none.
    pub fn conditions(&self) -> Vec<&[Literal]> {
        match self {
            Declaration::Clause(clause) => vec![&clause.body],
            Declaration::Rule(rule) => rule.conditions().map(|condition| &condition.relations[..]).collect(),
            Declaration::Opinion(opinion) => vec![&opinion.when],
            Declaration::Expectation(test) if let Claim::Conditions(body) = &test.claim => vec![body],
            _ => Vec::new(),
        }
    }

    /// The scenario of a parameter's value or a test. Other declarations are the same in all scenarios.
    pub fn scenario(&self) -> Option<Scenario> {
        match self {
            Declaration::Parameter(dated) => Some(dated.scenario),
            Declaration::Expectation(test) => Some(test.scenario),
            _ => None,
        }
    }

    /// The declaration as it is meant when it is made in `scenario`: it belongs there unless it names another.
    pub fn made_in(&self, scenario: Scenario) -> Declaration {
        let mut declaration = self.clone();
        match &mut declaration {
            _ if self.scenario() != Some(Scenario::SHARED) => {}
            Declaration::Parameter(dated) => dated.scenario = scenario,
            Declaration::Expectation(test) => Arc::make_mut(test).scenario = scenario,
            _ => {}
        }
        declaration
    }

    /// The predicates that become known through this declaration.
    pub fn predicates(&self) -> Vec<Predicate> {
        let (concept, feature) = (Predicate::concept, Predicate::feature);
        match *self {
            Declaration::Relation(predicate) | Declaration::Key { relation: predicate, .. } => vec![predicate],
            Declaration::Concept(name) | Declaration::OpenConcept(name) => vec![concept(name)],
            Declaration::Subconcept { concept: name, parent } => vec![concept(name), concept(parent)],
            Declaration::Feature(name)
            | Declaration::Quality { feature: name, .. }
            | Declaration::Domain { feature: name, concept: Value::OBJECT }
            | Declaration::Range { feature: name, range: Range::Kind(_) | Range::Concept(Value::OBJECT) } => {
                vec![feature(name)]
            }
            Declaration::Subfeature { feature: name, parent: other }
            | Declaration::Inverse { feature: name, of: other } => {
                vec![feature(name), feature(other)]
            }
            Declaration::Domain { feature: name, concept: class }
            | Declaration::Range { feature: name, range: Range::Concept(class) }
            | Declaration::ImpliedDomain { feature: name, concept: class }
            | Declaration::ImpliedRange { feature: name, concept: class } => vec![feature(name), concept(class)],
            Declaration::Clause(ref clause) => vec![clause.head.predicate()],
            Declaration::Table(ref layout) => {
                layout.columns.iter().map(|column| column.1).chain([concept(layout.concept)]).collect()
            }
            Declaration::Prefix { .. }
            | Declaration::Scenario(_)
            | Declaration::Task(_)
            | Declaration::Solution(_)
            | Declaration::Rule(_)
            | Declaration::Opinion(_)
            | Declaration::Parameter(_)
            | Declaration::Expectation(_) => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Range {
    Concept(Value),
    Kind(Kind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Quality {
    /// At most one value for each subject.
    Single,
    /// A missing value is unknown, not false.
    Open,
    Symmetric,
    Transitive,
}

/// The expert's sentence for a task or solution, with a placeholder for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskWording {
    pub name: Value,
    pub parameters: Vec<Var>,
    pub template: Template,
}

/// A preference about order: each item of a group in `ranking` should come before each item of the later groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opinion {
    pub ranking: Vec<Vec<Term>>,
    /// A number from 0 to 1.
    pub weight: Value,
    /// Barnett's Simple reading: only neighbouring groups are compared.
    pub adjacent: bool,
    /// The condition under which the opinion applies. An opinion that has one is a control rule.
    pub when: Vec<Literal>,
}

/// A stored test: what must follow once the `given` facts are assumed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expectation {
    pub claim: Claim,
    pub given: Vec<Fact>,
    pub scenario: Scenario,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Claim {
    Conditions(Vec<Literal>),
    /// The step is proposed, or is not.
    Step {
        step: Step,
        is_proposed: bool,
    },
}

/// The layout of an imported table. Its columns are open features of the concept's instances, so a blank cell is
/// unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableLayout {
    pub concept: Value,
    /// The key column's header, as the file spells it; `None` if rows are named by their number.
    pub key: Option<String>,
    /// Each other column's header, as the file spells it, with its predicate and kind of value.
    pub columns: Vec<(String, Predicate, Kind)>,
}

impl TableLayout {
    /// Each concept that is named in a column imported `as concept`, with that column's header.
    pub fn concept_cells(&self) -> impl Iterator<Item = (&str, Value)> {
        self.columns.iter().filter(|column| column.1.arity == 1).map(|column| (column.0.as_str(), column.1.name))
    }
}
