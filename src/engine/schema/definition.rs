//! The definition of a predicate: a union of stored relations, plus rules. The concept and feature hierarchies are
//! flattened into that union, so that they need no recursion.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::dependencies::Schema;
use super::gaps::{Gaps, gap_rule, gap_rule_by_value, has_domain};
use crate::engine::rules::mask::{Mask, has_column};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{Citation, FlatRule, Subgoal, column_terms};
use crate::model::{Atom, Clause, Literal, Ontology, Predicate, Scope, Term, Value, Var};

pub struct Definition {
    predicate: Predicate,
    /// The stored relations whose rows belong to the predicate.
    pub sources: Vec<(Predicate, Mapping)>,
    /// Empty if the predicate is only the union of its sources.
    rules: Vec<FlatRule>,
    /// The open features and concepts whose missing values might add rows to the predicate.
    open: Vec<(Predicate, Mapping)>,
    gaps: OnceLock<Vec<(Value, Mapping, Gaps)>>,
}

/// How a row of one predicate becomes a row of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mapping {
    Same,
    Flipped,
    /// The value in this column becomes the whole row, if it is a name.
    Column(usize),
}

impl Definition {
    pub fn new(schema: &Schema, predicate: Predicate) -> Definition {
        let is_transitive = |predicate: Predicate| {
            let node = schema.node(predicate);
            node.transitive || node.clauses.iter().any(|(clause, _)| is_transitivity(clause))
        };
        let transitive = is_transitive(predicate);
        let mut definition =
            Definition { predicate, sources: Vec::new(), rules: Vec::new(), open: Vec::new(), gaps: OnceLock::new() };
        let mut seen = FxHashSet::default();
        let mut waiting = vec![(predicate, Mapping::Same)];
        while let Some((part, mapping)) = waiting.pop() {
            if !seen.insert((part, mapping)) {
                continue;
            }
            // The closure of a transitive subfeature must be derived separately. A concept or a transitive parent would
            // gain no rows from that closure, so it reads the stated rows instead.
            if predicate.arity == 2 && !transitive && is_transitive(part) {
                let atom = Atom::new(part.name, column_terms(2));
                definition.rules.push(mapping.rule(&atom, &[Literal::Atom(atom.clone())], None));
                continue;
            }
            let node = schema.node(part);
            definition.sources.push((part, mapping));
            let clauses = node.clauses.iter().filter(|(clause, _)| !is_transitivity(clause));
            for cited in clauses {
                let bodies = schema.bodies(&cited.0).unwrap_or_default();
                definition
                    .rules
                    .extend(bodies.iter().map(|body| mapping.rule(&cited.0.head, body, Some(cited.clone()))));
            }
            // If the predicate is open itself, its own subjects decide what is missing, not those of its inverse.
            if node.open && predicate.arity == part.arity && (mapping == Mapping::Same || !schema.node(predicate).open)
            {
                definition.open.push((part, mapping));
            }
            waiting.extend(node.includes.iter().map(|included| (included.predicate, mapping.after(included.mapping))));
        }
        if transitive || !definition.rules.is_empty() {
            definition.rules.push(definition.stated_rule());
        }
        if transitive {
            let steps: Vec<FlatRule> = definition.rules.iter().map(|rule| continued(rule, predicate)).collect();
            definition.rules.extend(steps);
        }
        definition
    }

    /// Whether the predicate needs rules to be answered, beyond a lookup in its sources.
    pub fn is_derived(&self, reading: Reading) -> bool {
        !self.rules.is_empty() || (reading == Reading::Possible && !self.open.is_empty())
    }

    /// The rules that answer a call in which the columns of `mask` have values.
    pub fn rules(&self, schema: &Schema, ontology: &Ontology, reading: Reading, mask: Mask) -> Vec<FlatRule> {
        let mut rules = if self.rules.is_empty() { vec![self.stated_rule()] } else { self.rules.clone() };
        let gaps = if reading == Reading::Possible { self.gaps(schema, ontology) } else { &[] };
        for (name, mapping, gaps) in gaps {
            let is_given = has_column(mask, mapping.source_column(0));
            for gap in gaps.conditions(is_given) {
                let (subject, body) = match is_given {
                    false if mask != 0 && has_domain(gap) => gap_rule_by_value(gap, *name),
                    _ => gap_rule(gap, is_given),
                };
                let row = [subject, Term::Value(Value::UNKNOWN)];
                rules.push(FlatRule::plain(mapping.apply(&row[..self.predicate.arity.into()]), body));
            }
        }
        rules
    }

    /// Each open feature or concept that the predicate includes, with the conditions under which a subject lacks
    /// it.
    pub fn gaps(&self, schema: &Schema, ontology: &Ontology) -> &[(Value, Mapping, Gaps)] {
        let gaps = |&(open, mapping): &(Predicate, Mapping)| {
            let valued = if mapping == Mapping::Same { self.predicate.name } else { open.name };
            match open.arity {
                1 => (open.name, mapping, Gaps::of_concept(schema, ontology, open.name)),
                _ => (open.name, mapping, Gaps::of_feature(schema, ontology, open.name, valued)),
            }
        };
        self.gaps.get_or_init(|| Scope::outside(|| self.open.iter().map(gaps).collect()))
    }

    /// The rules of a transitive feature that do not use transitivity.
    pub fn first_steps(&self) -> &[FlatRule] {
        &self.rules[..self.rules.len() / 2]
    }

    /// Whether the predicate is exactly the transitive closure of its sources.
    pub fn is_closure(&self) -> bool {
        matches!(&self.rules[..], [first, _] if matches!(first.body[..], [Subgoal::Stated(_)]))
    }

    fn stated_rule(&self) -> FlatRule {
        let head = column_terms(self.predicate.arity);
        FlatRule::plain(head.clone(), vec![Subgoal::Stated(Atom::new(self.predicate.name, head))])
    }
}

impl Mapping {
    /// The column of the source that fills `column`.
    pub fn source_column(self, column: usize) -> usize {
        match self {
            Mapping::Same => column,
            Mapping::Flipped => 1 - column,
            Mapping::Column(source) => source,
        }
    }

    pub fn apply(self, row: &[Term]) -> Vec<Term> {
        match self {
            Mapping::Same => row.to_vec(),
            Mapping::Flipped => vec![row[1], row[0]],
            Mapping::Column(source) => vec![row[source]],
        }
    }

    /// The mapping that does `first`, and then this.
    fn after(self, first: Mapping) -> Mapping {
        match (self, first) {
            (Mapping::Same, only) | (only, Mapping::Same) => only,
            (Mapping::Column(column), _) => Mapping::Column(first.source_column(column)),
            (Mapping::Flipped, _) => Mapping::Same,
        }
    }

    fn rule(self, head: &Atom, body: &[Literal], clause: Citation) -> FlatRule {
        let (head, mut body) = (self.apply(&head.terms), Subgoal::all(body));
        if let Mapping::Column(_) = self {
            body.push(Subgoal::IsName(head[0]));
        }
        FlatRule { head, body, clause }
    }
}

/// Turns `p(x, y) :- body` into `p(x, z) :- body, p(y, z)`. Such rules compute the transitive closure by linear
/// recursion.
fn continued(rule: &FlatRule, predicate: Predicate) -> FlatRule {
    let end = Term::Var(Var::named("#end"));
    let rest = Subgoal::Literal(Literal::Atom(Atom::new(predicate.name, [rule.head[1], end])));
    FlatRule {
        head: vec![rule.head[0], end],
        body: [rule.body.as_slice(), &[rest]].concat(),
        clause: rule.clause.clone(),
    }
}

/// Whether it is `p(x, z) :- p(x, y), p(y, z)`, in either order.
pub fn is_transitivity(clause: &Clause) -> bool {
    let pair = |atom: &Atom| match atom.terms[..] {
        [Term::Var(from), Term::Var(to)] if atom.name == clause.head.name && from != to => Some((from, to)),
        _ => None,
    };
    let [Literal::Atom(first), Literal::Atom(second)] = &clause.body[..] else { return false };
    let (Some(head), Some(first), Some(second)) = (pair(&clause.head), pair(first), pair(second)) else { return false };
    [(first, second), (second, first)].iter().any(|(left, right)| left.1 == right.0 && head == (left.0, right.1))
}
