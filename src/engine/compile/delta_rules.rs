//! The rules that bring a derived table up to date, by "delete and rederive" (Gupta, Mumick and Subrahmanian, 1993).
//!
//! A rule can give another result only where one of its atoms meets a changed row. That holds as well for an atom inside
//! a `not` or an aggregate, so additions and removals need not be told apart.

use super::catalog::Catalog;
use super::component::Component;
use super::rule_set::RuleSet;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Flow, Subgoal, key_var};
use crate::engine::rules::vars::Vars;
use crate::model::{Atom, Literal, Predicate, Term};

/// A rule is rewritten once for each subset of its recursive atoms, so it may have only this many.
const MOST_RECURSIVE_ATOMS: usize = 4;

/// Rows that a component reads, and does not derive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Stored(Predicate),
    Derived(Predicate),
}

pub fn inputs(catalog: &Catalog, component: &Component) -> Vec<Input> {
    let all = component.rules.iter().flat_map(|(_, rule)| input_atoms(catalog, rule));
    let mut inputs = Vec::from_iter(all.map(|(input, _)| input));
    inputs.sort();
    inputs.dedup();
    inputs
}

/// To run on the old facts and tables: derives the members' rows that may no longer hold. The relations after the members
/// are to be given the changed rows of each of `changed`.
pub fn for_suspects(catalog: &Catalog, component: &Component, changed: &[Input]) -> RuleSet {
    let mut rule_set = with_changes(component, changed);
    for (head, rule) in &component.rules {
        let recursive = recursive_goals(rule);
        for start in changed_rows(catalog, component, rule, changed) {
            rule_set.add(*head, Vec::new(), variant(component, rule, &[], [start]));
        }
        recursive.iter().for_each(|&goal| rule_set.add(*head, Vec::new(), variant(component, rule, &[goal], [])));
    }
    rule_set
}

/// To run on the new facts, and the tables without their suspects: derives the rows that those tables lack. After the
/// relations for `changed`, one for each member is to be given its suspects. `None` if a rule is too recursive.
pub fn for_missing(catalog: &Catalog, component: &Component, changed: &[Input]) -> Option<RuleSet> {
    let mut rule_set = with_changes(component, changed);
    let suspects = Vec::from_iter(component.members.iter().map(|member| rule_set.relation(member.arity.into())));
    for (head, rule) in &component.rules {
        let recursive = Some(recursive_goals(rule)).filter(|goals| goals.len() <= MOST_RECURSIVE_ATOMS)?;
        let known = Literal::Atom(Atom::new(component.members[*head].name, rule.head.clone()));
        let is_new = Subgoal::Literal(Literal::Not(vec![known]));
        let rederived = Subgoal::Local(suspects[*head], rule.head.clone());
        for start in changed_rows(catalog, component, rule, changed).into_iter().chain([rederived]) {
            rule_set.add(*head, Vec::new(), variant(component, rule, &[], [start, is_new.clone()]));
        }
        for subset in 1..1_usize << recursive.len() {
            let local = recursive.iter().enumerate().filter(|(nth, _)| subset >> nth & 1 == 1).map(|(_, &goal)| goal);
            rule_set.add(*head, Vec::new(), variant(component, rule, &Vec::from_iter(local), [is_new.clone()]));
        }
    }
    Some(rule_set)
}

fn with_changes(component: &Component, changed: &[Input]) -> RuleSet {
    let mut rule_set = component.relations();
    for Input::Stored(predicate) | Input::Derived(predicate) in changed {
        rule_set.relation(predicate.arity.into());
    }
    rule_set
}

/// The rule with `more` goals. Its recursive atoms read the whole tables, except for those at the positions in `local`.
fn variant<const N: usize>(component: &Component, rule: &FlatRule, local: &[usize], more: [Subgoal; N]) -> FlatRule {
    let goals = rule.body.iter().enumerate().map(|(at, goal)| match goal {
        Subgoal::Local(member, terms) if !local.contains(&at) => {
            Subgoal::Literal(Literal::Atom(Atom::new(component.members[*member].name, terms.clone())))
        }
        _ => goal.clone(),
    });
    FlatRule { head: rule.head.clone(), body: goals.chain(more).collect(), clause: rule.clause.clone() }
}

/// For each atom of a changed input, a goal that gives the rule's variables their values in a changed row.
fn changed_rows(catalog: &Catalog, component: &Component, rule: &FlatRule, changed: &[Input]) -> Vec<Subgoal> {
    let outer: Vars = Flow::of(&rule.body, &Vars::default()).into_iter().flat_map(|flow| flow.vars).collect();
    let goals = input_atoms(catalog, rule).into_iter().filter_map(|(input, atom)| {
        let relation = component.members.len() + changed.iter().position(|&other| other == input)?;
        let terms = atom.terms.iter().enumerate().map(|(column, &term)| match term {
            Term::Var(var) if !outer.contains(&var) => Term::Var(key_var(column)),
            _ => term,
        });
        Some(Subgoal::Local(relation, terms.collect()))
    });
    goals.collect()
}

fn recursive_goals(rule: &FlatRule) -> Vec<usize> {
    (0..rule.body.len()).filter(|&at| matches!(rule.body[at], Subgoal::Local(..))).collect()
}

fn input_atoms(catalog: &Catalog, rule: &FlatRule) -> Vec<(Input, Atom)> {
    let mut atoms = Vec::new();
    for goal in &rule.body {
        if let Subgoal::Stated(atom) = goal {
            atoms.push((Input::Stored(atom.predicate()), atom.clone()));
        }
        goal.literal().into_iter().for_each(|literal| {
            literal.visit_atoms(&mut |atom| {
                let is_derived = catalog.derived(atom.predicate(), Reading::Closed).is_some();
                atoms.push((if is_derived { Input::Derived } else { Input::Stored }(atom.predicate()), atom.clone()));
            });
        });
    }
    atoms
}
