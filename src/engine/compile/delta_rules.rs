//! The rules that bring a derived table up to date, by "delete and rederive" (Gupta, Mumick and Subrahmanian, 1993).
//!
//! A rule can give another result only where one of its atoms meets a changed row. A plain atom loses results only by a row that
//! is gone, and gains them only by one that has come. Inside a `not`, an `or` or an aggregate, either is taken to do both.

use std::ops::Range;
use std::sync::Arc;

use super::catalog::Catalog;
use super::component::Component;
use super::rule_set::RuleSet;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Flow, Subgoal};
use crate::engine::rules::vars::Vars;
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::{Atom, Literal, Predicate, Term, Var};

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
    let mut inputs = Vec::from_iter(all.map(|atom| atom.input));
    inputs.sort();
    inputs.dedup();
    inputs
}

/// An input, and whether it has lost rows and gained some.
#[derive(Clone, Copy)]
pub struct ChangedInput {
    pub input: Input,
    pub has_lost: bool,
    pub has_gained: bool,
}

/// The members' tables, and the inputs that have changed since those were derived.
pub struct Outdated<'a> {
    pub component: &'a Component,
    pub tables: &'a [DerivedTable],
    pub changed: &'a [ChangedInput],
}

impl Outdated<'_> {
    /// To run on the old facts: derives the members' rows that may no longer hold. The relations after the members are to
    /// be given the changed rows of each input. `None` if there can be no such rows.
    pub fn for_suspects(&self, catalog: &Catalog) -> Option<RuleSet> {
        let starts = self.starts(catalog, |changed| changed.has_lost);
        let mut rule_set = (!starts.is_empty()).then(|| self.relations())?;
        starts.into_iter().for_each(|(head, rule)| rule_set.add(head, Vec::new(), rule));
        for (head, rule) in &self.component.rules {
            let steps = recursive_goals(rule).into_iter().map(|goal| variant(rule, &[goal], Vec::new()));
            steps.for_each(|rule| rule_set.add(*head, Vec::new(), rule));
        }
        Some(rule_set)
    }

    /// To run on the new facts, once the tables are without their suspects: derives the rows that they lack. After the
    /// relations for the inputs, one for each member is to be given these `columns` of its suspects, if it has any.
    /// `None` if a rule is too recursive.
    pub fn for_missing(&self, catalog: &Catalog, columns: &[Option<Range<usize>>]) -> Option<RuleSet> {
        let mut rule_set = self.relations();
        rule_set.skips_known = true;
        let suspects =
            Vec::from_iter(columns.iter().map(|own| own.clone().map(|own| (rule_set.relation(own.len()), own))));
        let starts = self.starts(catalog, |changed| changed.has_gained);
        starts.into_iter().for_each(|(head, rule)| rule_set.add(head, Vec::new(), rule));
        for (head, rule) in &self.component.rules {
            let recursive = Some(recursive_goals(rule)).filter(|goals| goals.len() <= MOST_RECURSIVE_ATOMS)?;
            if let Some((relation, columns)) = suspects[*head].clone() {
                let suspect = Subgoal::Local(relation, rule.head[columns].to_vec());
                rule_set.add(*head, Vec::new(), variant(rule, &[], vec![suspect]));
            }
            for subset in 1..1_usize << recursive.len() {
                let local =
                    recursive.iter().enumerate().filter(|(nth, _)| subset >> nth & 1 == 1).map(|(_, &goal)| goal);
                rule_set.add(*head, Vec::new(), variant(rule, &Vec::from_iter(local), Vec::new()));
            }
        }
        Some(rule_set)
    }

    /// The rules that start from a changed row, each with its head. `matters` is asked for a plain atom.
    fn starts(&self, catalog: &Catalog, matters: fn(&ChangedInput) -> bool) -> Vec<(usize, FlatRule)> {
        let of_rule = |(head, rule): &(usize, FlatRule)| {
            let starts = self.changed_rows(catalog, rule, matters).into_iter();
            Vec::from_iter(starts.map(|start| (*head, variant(rule, &[], start))))
        };
        self.component.rules.iter().flat_map(of_rule).collect()
    }

    fn relations(&self) -> RuleSet {
        let mut rule_set = self.component.relations();
        rule_set.known = self.tables.iter().cloned().map(Arc::new).collect();
        for Input::Stored(predicate) | Input::Derived(predicate) in self.changed.iter().map(|it| it.input) {
            rule_set.relation(predicate.arity.into());
        }
        rule_set
    }

    /// For each atom of a changed input, goals that give the rule's variables the values that a changed row bears on.
    /// Inside a `not` or an aggregate, the unchanged atoms beside it may lead from the row to those variables.
    fn changed_rows(
        &self,
        catalog: &Catalog,
        rule: &FlatRule,
        matters: fn(&ChangedInput) -> bool,
    ) -> Vec<Vec<Subgoal>> {
        let outer: Vars = Flow::of(&rule.body, &Vars::default()).into_iter().flat_map(|flow| flow.vars).collect();
        let is_inner = |term: &Term| term.var().is_some_and(|var| !outer.contains(&var));
        let goals = input_atoms(catalog, rule).into_iter().filter_map(|InputAtom { input, atom, mut beside }| {
            let position = |input| self.changed.iter().position(|other| other.input == input);
            let nth = position(input).filter(|&nth| !beside.is_empty() || matters(&self.changed[nth]))?;
            beside.retain(|other| position(input_of(catalog, other)).is_none());
            let mut inner = Vec::from_iter(atom.terms.iter().copied().filter(is_inner));
            let mut links = Vec::new();
            while let Some(at) = beside.iter().position(|other| other.terms.iter().any(|term| inner.contains(term))) {
                inner.extend(beside[at].terms.iter().copied().filter(is_inner));
                links.push(beside.remove(at));
            }
            // Under their own names, the inner variables would no longer be local to their literal.
            let apart = &mut |term| inner.iter().position(|&it| it == term).map_or(term, |at| Term::Var(inner_var(at)));
            let row = Subgoal::Local(self.component.members.len() + nth, atom.map_terms(apart).terms);
            let links = links.into_iter().map(|link| Subgoal::Literal(Literal::Atom(link.map_terms(apart))));
            Some([row].into_iter().chain(links).collect())
        });
        goals.collect()
    }
}

/// The rule with `more` goals. Its recursive atoms read the tables, except for those at the positions in `local`.
fn variant(rule: &FlatRule, local: &[usize], more: Vec<Subgoal>) -> FlatRule {
    let goals = rule.body.iter().enumerate().map(|(at, goal)| match goal {
        Subgoal::Local(member, terms) if !local.contains(&at) => Subgoal::Known(*member, terms.clone()),
        _ => goal.clone(),
    });
    FlatRule { head: rule.head.clone(), body: goals.chain(more).collect(), clause: rule.clause.clone() }
}

fn inner_var(number: usize) -> Var {
    Var::named(&format!("#inner{number}"))
}

fn recursive_goals(rule: &FlatRule) -> Vec<usize> {
    (0..rule.body.len()).filter(|&at| matches!(rule.body[at], Subgoal::Local(..))).collect()
}

struct InputAtom<'r> {
    input: Input,
    atom: &'r Atom,
    /// The atoms of the inner bodies that it lies in, itself included. Empty for a plain atom.
    beside: Vec<&'r Atom>,
}

fn input_atoms<'r>(catalog: &Catalog, rule: &'r FlatRule) -> Vec<InputAtom<'r>> {
    let mut atoms = Vec::new();
    let mut waiting = Vec::from_iter(rule.body.iter().filter_map(|goal| Some((goal.literal()?, Vec::new()))));
    while let Some((literal, beside)) = waiting.pop() {
        for body in literal.inner_bodies() {
            let beside = Vec::from_iter(beside.iter().copied().chain(body.iter().filter_map(Literal::as_atom)));
            waiting.extend(body.iter().map(|inner| (inner, beside.clone())));
        }
        atoms.extend(literal.as_atom().map(|atom| InputAtom { input: input_of(catalog, atom), atom, beside }));
    }
    for goal in &rule.body {
        if let Subgoal::Stated(atom) = goal {
            atoms.push(InputAtom { input: Input::Stored(atom.predicate()), atom, beside: Vec::new() });
        }
    }
    atoms
}

fn input_of(catalog: &Catalog, atom: &Atom) -> Input {
    let is_derived = catalog.derived(atom.predicate(), Reading::Closed).is_some();
    (if is_derived { Input::Derived } else { Input::Stored })(atom.predicate())
}
