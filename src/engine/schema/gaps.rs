//! Gaps: the conditions under which an object lacks a value.
//!
//! A value of an open feature can be missing, and so can membership of an open concept, or of the concept that a blank
//! cell would have named.

use std::collections::BTreeSet;

use super::dependencies::Schema;
use crate::engine::rules::mask::{Mask, has_column};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal, column_terms, column_var};
use crate::model::{Atom, Comparator, Expr, Function, Literal, Ontology, Predicate, TableLayout, Term, Value};

/// Bodies whose subject is `column_var(0)`. An object lacks the value if any of them holds for it.
#[derive(Default)]
pub struct Gaps {
    /// The bodies for objects that are known to be in the feature's domain or table.
    members: Vec<Vec<Literal>>,
    /// The bodies for objects that only might be in it. Such objects cannot be enumerated, so these apply only when the
    /// subject is bound.
    candidates: Vec<Vec<Literal>>,
}

impl Gaps {
    /// The gaps of an open feature. A value of `valued` fills the gap; that is `feature` itself or an ancestor.
    pub fn of_feature(schema: &Schema, ontology: &Ontology, feature: Value, valued: Value) -> Gaps {
        let mut unfilled = vec![not(Literal::Atom(Atom::new(valued, column_terms(2))))];
        unfilled.extend(ontology.with_parent_features(feature).into_iter().map(|above| not(absence(above))));
        let (domain, tables) = (ontology.domain(feature), BTreeSet::from_iter(ontology.tables_with_column(feature)));
        let mut gaps = Gaps::default();
        if tables.is_empty() {
            gaps.add(schema, ontology, &unfilled, &domain);
        }
        for table in tables {
            gaps.add(schema, ontology, &unfilled, &[&domain[..], &[table]].concat());
        }
        gaps
    }

    /// The gaps of a concept that is open, or that a table's column names. Any concept of that column fills the latter.
    pub fn of_concept(schema: &Schema, ontology: &Ontology, concept: Value) -> Gaps {
        let mut gaps = Gaps::default();
        if ontology.is_open_concept(concept) {
            // Only members of its closed ancestors can be in it, so that those stay closed.
            let above = BTreeSet::from_iter(ontology.with_ancestors([concept]));
            let (open, closed): (Vec<_>, Vec<_>) =
                above.into_iter().filter(|&one| one != Value::OBJECT).partition(|&one| ontology.is_open_concept(one));
            let unfilled = [member(concept)].into_iter().chain(open.into_iter().map(absence)).map(not);
            gaps.members.push(unfilled.chain(closed.into_iter().map(member)).collect());
        }
        for (table, choices) in ontology.concept_columns_with(concept) {
            let unfilled = choices.into_iter().map(member).chain([absence(concept)]).map(not);
            gaps.add(schema, ontology, &Vec::from_iter(unfilled), &[table]);
        }
        gaps
    }

    pub fn conditions(&self, is_subject_given: bool) -> impl Iterator<Item = &Vec<Literal>> {
        self.members.iter().chain(self.candidates.iter().filter(move |_| is_subject_given))
    }

    fn add(&mut self, schema: &Schema, ontology: &Ontology, unfilled: &[Literal], concepts: &[Value]) {
        let membership = Vec::from_iter(concepts.iter().copied().map(member));
        self.members.push([unfilled, &membership].concat());
        if !concepts.is_empty() {
            let subject = Expr::var(column_var(0));
            let is_name =
                Literal::Compare(Expr::Apply(Function::Name, vec![subject.clone()]), Comparator::Equal, subject);
            let others = other_kinds(schema, ontology, concepts).into_iter().map(member).map(not);
            self.candidates
                .push(unfilled.iter().cloned().chain([Literal::Not(membership), is_name]).chain(others).collect());
        }
    }
}

impl Schema {
    /// The rules for `no f(x)` under the possible reading: it may hold if it is stated, or if the value is missing.
    pub fn absence_rules(&self, ontology: &Ontology, mask: Mask) -> Vec<FlatRule> {
        let is_given = has_column(mask, 1);
        let mut rules = self.definition(Predicate::ABSENT).rules(self, ontology, Reading::Possible, mask);
        for name in self.open_names() {
            for gap in self.gap_conditions(ontology, name, is_given) {
                let (subject, body) = gap_rule(gap, is_given);
                rules.push(FlatRule::plain(vec![Term::Value(name), subject], body));
            }
        }
        rules
    }

    /// The conditions under which a subject lacks `name`: an open feature or concept, or a concept that a column names.
    /// Other names have none.
    pub fn gap_conditions(
        &self,
        ontology: &Ontology,
        name: Value,
        is_subject_given: bool,
    ) -> impl Iterator<Item = &Vec<Literal>> + use<'_> {
        let all = [Predicate::feature(name), Predicate::concept(name)].map(|open| self.gaps(ontology, open));
        all.into_iter().flat_map(move |gaps| gaps.conditions(is_subject_given))
    }
}

/// Whether the gap has a positive atom, by which its subjects can be enumerated.
pub fn has_domain(gap: &[Literal]) -> bool {
    gap.iter().any(|literal| matches!(literal, Literal::Atom(_)))
}

/// The subject and the body of the rule for a gap. If the subject is not bound and cannot be enumerated, it is
/// [`Value::UNKNOWN`].
pub fn gap_rule(gap: &[Literal], is_given: bool) -> (Term, Vec<Subgoal>) {
    match is_given || has_domain(gap) {
        true => (Term::Var(column_var(0)), gap.iter().cloned().map(Subgoal::Closed).collect()),
        false => (Term::Value(Value::UNKNOWN), Vec::new()),
    }
}

/// Like [`gap_rule`], for calls that give only the value. All such calls have the same subjects, so they read the
/// possible absences, which are derived once, instead of scanning the domain.
pub fn gap_rule_by_value(gap: &[Literal], feature: Value) -> (Term, Vec<Subgoal>) {
    let tests = gap.iter().filter(|literal| !matches!(literal, Literal::Atom(_))).cloned().map(Subgoal::Closed);
    (Term::Var(column_var(0)), tests.chain([Subgoal::Literal(absence(feature))]).collect())
}

/// The most general concepts that are taken to be disjoint from `concepts`, sorted. Such a concept shares no subconcept
/// with them, and no column of their tables names it.
fn other_kinds(schema: &Schema, ontology: &Ontology, concepts: &[Value]) -> Vec<Value> {
    let mut related = Vec::from_iter(ontology.with_descendants(ontology.most_specific(concepts.iter().copied())));
    let layouts = ontology.with_ancestors(related.iter().copied()).into_iter().flat_map(|one| ontology.layouts_of(one));
    related.extend(ontology.with_descendants(layouts.flat_map(TableLayout::concept_cells).map(|cell| cell.1)));
    let related = ontology.with_ancestors(related);
    // A concept that clauses define is never disjoint, as any kind of object may satisfy them.
    let is_other = |concept: &Value| {
        let node = schema.node(Predicate::concept(*concept));
        !related.contains(concept) && node.clauses.is_empty() && node.is_answerable()
    };
    let others = BTreeSet::from_iter(schema.concepts(ontology).iter().copied().filter(is_other));
    let is_covered = |concept: Value| {
        let is_above = |parent: Value| !ontology.with_ancestors([parent]).contains(&concept);
        ontology.parent_concepts(concept).any(|parent| others.contains(&parent) && is_above(parent))
    };
    others.iter().copied().filter(|&concept| !is_covered(concept)).collect()
}

fn member(concept: Value) -> Literal {
    Literal::Atom(Atom::new(concept, column_terms(1)))
}

fn absence(name: Value) -> Literal {
    Literal::Atom(Atom::new(Predicate::ABSENT.name, [Term::Value(name), Term::Var(column_var(0))]))
}

fn not(literal: Literal) -> Literal {
    Literal::Not(vec![literal])
}
