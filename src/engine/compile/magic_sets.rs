//! Rewrites a predicate's rules into a program that derives what is asked for, and little else.
//!
//! A recursive call with bound arguments uses supplementary magic sets (Beeri and Ramakrishnan). Right-linear recursion
//! is factored (Naughton et al.), so that it stores no answers for intermediate calls.

use super::catalog::Catalog;
use super::rule_set::RuleSet;
use crate::engine::rules::mask::{Mask, columns, has_column, mask_of};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{Citation, FlatRule, Flow, Subgoal, column_var, key_var};
use crate::engine::rules::vars::Vars;
use crate::model::{Atom, Literal, Predicate, Term, Var};

/// A program for calls in which the columns of `mask` are bound. Its first relation holds the other columns. `None` if
/// it would derive a whole predicate anyway.
pub fn for_call(catalog: &Catalog, predicate: Predicate, mask: Mask, reading: Reading) -> Option<RuleSet> {
    let mut calls = vec![(predicate, mask)];
    let mut chains: Vec<Vec<AdornedRule>> = Vec::new();
    while let Some(&(member, mask)) = calls.get(chains.len()) {
        if mask == 0 && reading != Reading::Possible {
            return None;
        }
        let is_recursive = |goal: &Subgoal| recursive_atom(catalog, goal, predicate, reading).is_some();
        let rules = catalog.rules(member, reading, mask).into_iter();
        chains.push(rules.map(|rule| AdornedRule::new(rule, mask, is_recursive, &mut calls)).collect());
    }
    let mut rule_set = RuleSet::default();
    let free: Vec<Term> = (0..predicate.arity.into())
        .filter(|&column| !has_column(mask, column))
        .map(|column| Term::Var(column_var(column)))
        .collect();
    rule_set.relation(free.len());
    if chains[0].iter().all(|chain| chain.links.is_empty()) {
        chains.swap_remove(0).into_iter().for_each(|chain| chain.add_plain(&mut rule_set));
        return Some(rule_set);
    }

    rule_set.locals_lead = true;
    let demands: Vec<usize> = calls.iter().map(|(_, mask)| rule_set.relation(mask.count_ones() as usize)).collect();
    let key: Vec<Var> = columns(mask).map(key_var).collect();
    rule_set.add(demands[0], key.clone(), FlatRule::plain(terms(&key), Vec::new()));
    let factored = chains.iter().flatten().all(AdornedRule::passes_answers_on);
    let answers: Vec<usize> = match factored {
        true => Vec::new(),
        false => calls.iter().map(|(member, _)| rule_set.relation(member.arity.into())).collect(),
    };
    for (call, chains) in chains.into_iter().enumerate() {
        for chain in chains {
            match factored {
                true => chain.add_factored(&mut rule_set, demands[call], &demands),
                false => chain.add_magic(&mut rule_set, call, &demands, &answers),
            }
        }
    }
    if !factored {
        let body = vec![Subgoal::Local(answers[0], [terms(&key), free.clone()].concat())];
        rule_set.add(0, key, FlatRule::plain(free, body));
    }
    Some(rule_set)
}

/// A program that derives a subject's direct values of a transitive feature: those that need no transitivity.
pub fn for_first_steps(catalog: &Catalog, feature: Predicate) -> RuleSet {
    let mut rule_set = RuleSet::default();
    rule_set.relation(1);
    for rule in catalog.database.schema().definition(feature).first_steps() {
        AdornedRule::new(rule.clone(), 1, |_| false, &mut Vec::new()).add_plain(&mut rule_set);
    }
    rule_set
}

/// A rule whose subgoals are ordered so that values pass from the head to each recursive atom.
struct AdornedRule {
    /// The variables in the head's bound columns. `free` has the terms in its other columns.
    key: Vec<Var>,
    free: Vec<Term>,
    links: Vec<RecursiveCall>,
    /// The goals after the last recursive atom.
    rest: Vec<Subgoal>,
    clause: Citation,
}

struct RecursiveCall {
    before: Vec<Subgoal>,
    /// An index into the list of calls. A call is an adorned predicate: a predicate with a set of bound columns.
    call: usize,
    key: Vec<Term>,
    free: Vec<Term>,
    /// The variables that are bound before the call, and are needed by it or after it.
    carried: Vec<Var>,
}

impl AdornedRule {
    fn new(
        rule: FlatRule,
        mask: Mask,
        is_recursive: impl Fn(&Subgoal) -> bool,
        calls: &mut Vec<(Predicate, Mask)>,
    ) -> AdornedRule {
        let FlatRule { head, mut body, clause } = rule;
        let (given, free) = split(&head, mask);
        let mut key = Vec::new();
        for (column, term) in columns(mask).zip(given) {
            let var = term.var().filter(|var| !key.contains(var)).unwrap_or_else(|| {
                body.push(Subgoal::equal(Term::Var(key_var(column)), term));
                key_var(column)
            });
            key.push(var);
        }
        body.sort();
        let mut bound: Vars = key.iter().copied().collect();
        let flows = Flow::of(&body, &bound);
        let mut waiting: Vec<(Subgoal, Flow)> = body.into_iter().zip(flows).collect();
        let (mut links, mut before) = (Vec::new(), Vec::new());
        while waiting.iter().any(|(goal, _)| is_recursive(goal)) {
            let ranks = waiting.iter().map(|(goal, flow)| rank(goal, flow, is_recursive(goal), &bound));
            let next = ranks.enumerate().min_by_key(|&(_, rank)| rank).map_or(0, |(at, _)| at);
            let (goal, flow) = waiting.remove(next);
            match &goal {
                Subgoal::Literal(Literal::Atom(atom)) if is_recursive(&goal) => {
                    let mask = mask_of(atom.terms.iter().map(|term| term.var().is_none_or(|var| bound.contains(&var))));
                    let later = waiting.iter().flat_map(|(_, flow)| flow.vars.iter().copied());
                    let needed = key.iter().copied().chain(free.iter().filter_map(|term| term.var()));
                    let mut carried: Vec<Var> = needed.chain(atom.vars()).chain(later).collect();
                    let mut unseen = bound.clone();
                    carried.retain(|var| unseen.remove(var));
                    let (key, free) = split(&atom.terms, mask);
                    let call = number(calls, (atom.predicate(), mask));
                    links.push(RecursiveCall { before: std::mem::take(&mut before), call, key, free, carried });
                }
                _ => before.push(goal),
            }
            bound.extend(flow.vars);
        }
        AdornedRule { key, free, links, rest: waiting.into_iter().map(|(goal, _)| goal).collect(), clause }
    }

    /// Whether the rule can be factored: it is not recursive, or it is right-linear and returns the answers of its last
    /// atom unchanged.
    fn passes_answers_on(&self) -> bool {
        let distinct: Vars = self.free.iter().filter_map(|term| term.var()).collect();
        match &self.links[..] {
            [] => true,
            [link] => self.rest.is_empty() && link.free == self.free && distinct.len() == self.free.len(),
            _ => false,
        }
    }

    fn add_plain(self, rule_set: &mut RuleSet) {
        rule_set.add(0, self.key, FlatRule { head: self.free, body: self.rest, clause: self.clause });
    }

    /// Adds the factored rule: `demand(y) :- demand(x), e(x, y)` if it is recursive, and otherwise
    /// `answer(z) :- demand(x), e(x, z)`.
    fn add_factored(mut self, rule_set: &mut RuleSet, demand: usize, demands: &[usize]) {
        let (relation, head, mut body) = match self.links.pop() {
            Some(link) => (demands[link.call], link.key, link.before),
            None => (0, self.free, self.rest),
        };
        body.push(Subgoal::Local(demand, terms(&self.key)));
        rule_set.add(relation, Vec::new(), FlatRule { head, body, clause: self.clause });
    }

    /// Adds the magic-set rules. Before each recursive atom, a supplementary relation stores the bindings so far, and a
    /// demand rule asks for the atom's answers.
    fn add_magic(self, rule_set: &mut RuleSet, call: usize, demands: &[usize], answers: &[usize]) {
        let rule = |head, body| FlatRule { head, body, clause: self.clause.clone() };
        let mut body = vec![Subgoal::Local(demands[call], terms(&self.key))];
        for link in self.links {
            body.extend(link.before);
            if body.len() > 1 {
                let (relation, head) = (rule_set.relation(link.carried.len()), terms(&link.carried));
                let kept = vec![Subgoal::Local(relation, head.clone())];
                rule_set.add(relation, Vec::new(), rule(head, std::mem::replace(&mut body, kept)));
            }
            rule_set.add(demands[link.call], Vec::new(), rule(link.key.clone(), body.clone()));
            body.push(Subgoal::Local(answers[link.call], [link.key, link.free].concat()));
        }
        body.extend(self.rest);
        rule_set.add(answers[call], Vec::new(), rule([terms(&self.key), self.free].concat(), body));
    }
}

/// The subgoal of the lowest rank comes next. Calculations come after all recursive atoms. If they ran earlier, they
/// could demand new values without end, or fail on a row that a recursive atom rules out.
fn rank(goal: &Subgoal, flow: &Flow, recursive: bool, bound: &Vars) -> u8 {
    let connected = flow.vars.iter().any(|var| bound.contains(var));
    match goal.arguments() {
        None if flow.is_ready(bound) && !goal.calculates() => 0,
        None => u8::MAX,
        Some(_) if connected => 1 + u8::from(recursive),
        Some(terms) if terms.len() > flow.vars.len() => 3 + u8::from(recursive),
        Some(_) => 5 + u8::from(recursive),
    }
}

pub(super) fn recursive_atom<'a>(
    catalog: &Catalog,
    goal: &'a Subgoal,
    head: Predicate,
    reading: Reading,
) -> Option<&'a Atom> {
    let Subgoal::Literal(Literal::Atom(atom)) = goal else { return None };
    let schema = catalog.database.schema();
    let together = schema.node(atom.predicate()).component == schema.node(head).component;
    (together && schema.definition(atom.predicate()).is_derived(reading)).then_some(atom)
}

/// The terms in the columns of `mask`, and the others.
fn split(terms: &[Term], mask: Mask) -> (Vec<Term>, Vec<Term>) {
    let part = |given| (0..terms.len()).filter(move |&at| has_column(mask, at) == given).map(|at| terms[at]).collect();
    (part(true), part(false))
}

fn terms(vars: &[Var]) -> Vec<Term> {
    vars.iter().copied().map(Term::Var).collect()
}

/// The position of `item`, which is added if it is new.
pub(super) fn number<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|other| *other == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
