//! The rules of predicates that are recursive with one another, and the program that derives all their rows.

use super::catalog::Catalog;
use super::magic_sets::{number, recursive_atom};
use super::rule_set::RuleSet;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::share::Share;
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::model::{Literal, Predicate, Term};

pub struct Component {
    pub members: Vec<Predicate>,
    /// Each rule, with its head's position among the members. Its recursive atoms are local ones, numbered likewise.
    pub rules: Vec<(usize, FlatRule)>,
    reading: Reading,
}

impl Component {
    /// `members` has at least one. The others are added after it.
    pub fn of(catalog: &Catalog, mut members: Vec<Predicate>, reading: Reading) -> Component {
        let (mut rules, mut head) = (Vec::new(), 0);
        while let Some(&member) = members.get(head) {
            for mut rule in catalog.rules(member, reading, 0) {
                for goal in &mut rule.body {
                    if let Some(atom) = recursive_atom(catalog, goal, member, reading) {
                        *goal = Subgoal::Local(number(&mut members, atom.predicate()), atom.terms.clone());
                    }
                }
                rules.push((head, rule));
            }
            head += 1;
        }
        Component { members, rules, reading }
    }

    /// A rule set with no rules yet, whose first relations are the members.
    pub fn relations(&self) -> RuleSet {
        let mut rule_set = RuleSet::default();
        self.members.iter().for_each(|member| _ = rule_set.relation(member.arity.into()));
        rule_set
    }

    pub fn for_all_rows(&self) -> RuleSet {
        let mut rule_set = self.relations();
        for (head, mut rule) in self.rules.iter().cloned() {
            if self.reading == Reading::Closed {
                join_ahead(&mut rule, &mut rule_set);
            }
            rule_set.add(head, Vec::new(), rule);
        }
        rule_set
    }

    /// A column of the only member that each recursive rule copies from its recursive atoms to its head. Rows with
    /// different values in it are then derived independently. Aggregates rule it out, as each share would gather them.
    pub fn pivot(&self) -> Option<usize> {
        let ([member], Reading::Closed) = (&self.members[..], self.reading) else { return None };
        let keeps = |rule: &FlatRule, column: usize| {
            rule.body.iter().all(|goal| match goal {
                Subgoal::Local(_, terms) => terms[column] == rule.head[column],
                _ => !matches!(goal.literal(), Some(Literal::Aggregate(_))),
            })
        };
        (0..member.arity.into()).find(|&column| self.rules.iter().all(|(_, rule)| keeps(rule, column)))
    }

    /// The rules for the rows whose value in the [`Component::pivot`] is in the share.
    pub fn for_share(&self, pivot: usize, share: Share) -> RuleSet {
        let mut rules = self.rules.clone();
        for (_, rule) in &mut rules {
            if !rule.body.iter().any(|goal| matches!(goal, Subgoal::Local(..))) {
                rule.body.push(Subgoal::InShare(rule.head[pivot], share));
            }
        }
        Component { members: self.members.clone(), rules, reading: self.reading }.for_all_rows()
    }
}

/// In `p(y, w) :- e(y, x), p(x, z), p(z, w)`, each new row of the last atom would join the first two again. So they are
/// joined once, into a supplementary relation without `x`.
fn join_ahead(rule: &mut FlatRule, rule_set: &mut RuleSet) {
    let locals = Vec::from_iter((0..rule.body.len()).filter(|&at| matches!(rule.body[at], Subgoal::Local(..))));
    let atoms = (0..rule.body.len()).filter(|&at| matches!(rule.body[at], Subgoal::Literal(Literal::Atom(_))));
    let mut pairs = atoms.filter(|_| locals.len() > 1).flat_map(|atom| locals.iter().map(move |&local| [atom, local]));
    let found = pairs.find_map(|pair| {
        let [one, other] = pair.map(|at| rule.body[at].arguments().unwrap_or_default());
        let vars = Vec::from_iter(one.iter().chain(other).filter_map(|term| term.var()));
        let mut kept = vars.clone();
        kept.retain(|&var| rule.occurrences(var) > vars.iter().filter(|&&it| it == var).count());
        kept.sort();
        kept.dedup();
        let drops_link =
            one.iter().any(|term| other.contains(term) && term.var().is_some_and(|it| !kept.contains(&it)));
        (drops_link && kept.len() <= other.len()).then(|| (pair, Vec::from_iter(kept.into_iter().map(Term::Var))))
    });
    if let Some(([atom, local], head)) = found {
        let relation = rule_set.relation(head.len());
        let joined = std::mem::replace(&mut rule.body[local], Subgoal::Local(relation, head.clone()));
        let body = vec![rule.body.remove(atom), joined];
        rule_set.add(relation, Vec::new(), FlatRule { head, body, clause: rule.clause.clone() });
    }
}
