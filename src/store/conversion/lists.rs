//! Converts the learned rules of format 1 to decision lists. The list that `rules` showed becomes the one that decides.
//!
//! In format 1 each learned rule stood alone: its own tests were followed by the negation of every earlier rule. The
//! conversion drops those negations. Also, an object that the expert's additions excluded from a rule got a fallback
//! value, which no rule showed. That becomes an explicit exception rule.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{OldOutcome, OldState};
use crate::model::{
    Case, CaseKind, Categories, Comparator, Condition, Declaration, EvidenceLimits, Expr, ListedRule, Literal, Outcome,
    OutcomeDefinition, Provenance, Record, Rule, RuleList, Scenario, Term, Test, Value, Verdict,
};

#[derive(Default)]
pub(super) struct Lists {
    /// Every learned rule, and the definitions of their outcomes.
    pub records: Vec<Record>,
    /// The outcome of each format 1 rule that is in a list.
    pub outcome_of: BTreeMap<Value, Outcome>,
}

pub(super) fn is_learned(rule: &Rule) -> bool {
    matches!(rule.provenance, Provenance::Learned { .. })
}

impl Lists {
    pub(super) fn of(state: &OldState) -> Lists {
        let (mut lists, mut tasks) = (Lists::default(), BTreeSet::new());
        for old in state.outcomes.values() {
            let shown = Outcome::labelled(old.feature, Value::name(&old.feature.to_string()));
            // In format 1, two IRIs with the same local name shared their step names. The later one now uses its full
            // IRI.
            let outcome = if tasks.insert(shown.task) { shown } else { Outcome::labelled(old.feature, old.feature) };
            lists.add(&OutcomeConversion { state, old, shown, outcome });
        }
        // A learned rule that is in no list can come only from a dump that was edited by hand.
        for rule in
            state.teachings.rules().filter(|rule| is_learned(rule) && !lists.outcome_of.contains_key(&rule.name))
        {
            let all = rule.main.relations.len();
            lists.records.push(Record::Rule(OldRule { rule, own: all, found: all }.converted().into()));
        }
        lists
    }

    fn add(&mut self, conversion: &OutcomeConversion) {
        let OutcomeConversion { old, outcome, .. } = *conversion;
        let in_order = conversion.rules_in_order();
        let scenario = conversion.scenario(&in_order);
        let mut listed = Vec::new();
        for (at, old_rule) in in_order.iter().enumerate() {
            let rule = Rule { step: outcome.pattern(old_rule.value()), ..old_rule.converted() };
            let is_caught = |&value: &Term| {
                in_order.get(at + 1).is_some_and(|next| next.own == 0 && !next.is_refined() && next.value() == value)
            };
            let fallback = old_rule.is_refined().then(|| conversion.fallback_value(old_rule, scenario)).flatten();
            let exception = fallback.map(Term::Value).filter(|value| !is_caught(value)).map(|value| Rule {
                name: conversion.exception_name(rule.name),
                provenance: Provenance::Edited { fixed: old_rule.own as u32 },
                step: outcome.pattern(value),
                question: None,
                answer: None,
                tags: Vec::new(),
                main: Condition::exact(old_rule.own_tests().to_vec()),
                except_when: Vec::new(),
            });
            self.outcome_of.insert(rule.name, outcome);
            let as_learned = old_rule.is_refined().then(|| old_rule.own_tests().to_vec());
            for (rule, as_learned) in [(rule, as_learned)].into_iter().chain(exception.map(|rule| (rule, None))) {
                listed.push(ListedRule { name: rule.name, sure_if: Vec::new(), as_learned });
                self.records.push(Record::Rule(rule.into()));
            }
        }
        let list = RuleList {
            concept: conversion.concept(),
            scenario,
            rules: listed,
            values: old.values.clone(),
            categories: conversion.categories(&in_order),
            accuracy: None,
            outlook: None,
            evidence: EvidenceLimits {
                adopted: Vec::new(),
                using: Vec::new(),
                ignoring: old.ignoring.clone(),
                left_out: old.left_out.clone(),
            },
        };
        let definition = OutcomeDefinition { stored_in: old.stored_in.clone(), ..OutcomeDefinition::new(outcome) };
        self.records.push(Record::Outcome(definition.with_list(list).into()));
    }
}

struct OutcomeConversion<'a> {
    state: &'a OldState,
    old: &'a OldOutcome,
    /// The task and solution names in format 1.
    shown: Outcome,
    /// The task and solution names after the conversion.
    outcome: Outcome,
}

impl<'a> OutcomeConversion<'a> {
    /// The rules in their new order: kept rules that the expert refined, the leading list, and the other kept rules. In
    /// format 1, a refined kept rule overrode the vote of the lists, and any other kept rule decided nothing.
    fn rules_in_order(&self) -> Vec<OldRule<'a>> {
        let leading = self.old.leading.iter().filter_map(|leading| {
            let rule = self.rule(leading.name, leading.found)?;
            Some(OldRule { own: count_own_tests(&leading.tests, rule.own_tests()), ..rule })
        });
        let kept = self.old.kept.iter().filter_map(|&(name, found)| self.rule(name, found));
        let (refined, idle): (Vec<_>, Vec<_>) = kept.partition(OldRule::is_refined);
        refined.into_iter().chain(leading).chain(idle).collect()
    }

    /// The learned rule called `name`; `None` if it was forgotten.
    fn rule(&self, name: Value, found: u32) -> Option<OldRule<'a>> {
        let rule = self.state.teachings.rule(name).filter(|rule| is_learned(rule))?;
        let found = rule.main.relations.len().min(found as usize);
        self.shown.head_of(&rule.step).map(|_| OldRule { rule, own: found, found })
    }

    fn cases(&self, rule: &OldRule) -> impl Iterator<Item = &'a Arc<Case>> + use<'a> {
        self.state.teachings.cases.of_rule(rule.rule.name)
    }

    /// The concept of the table that the examples came from.
    fn concept(&self) -> Value {
        let ontology = &self.state.ontology;
        let above = ontology.with_ancestors(self.old.scope.iter().copied());
        let tables = above.into_iter().filter(|&concept| ontology.layouts_of(concept).next().is_some());
        ontology.most_specific(tables).into_iter().min().unwrap_or(Value::OBJECT)
    }

    /// The scenario of the past decisions. Refined rules are consulted last, as they may still have cases from an
    /// earlier `learn` in another scenario.
    fn scenario(&self, rules: &[OldRule]) -> Scenario {
        let (refined, plain): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_refined());
        let mut cases = plain.into_iter().chain(refined).flat_map(|rule| self.cases(rule));
        cases.find(|case| case.kind == CaseKind::PastDecision).map_or(Scenario::SHARED, |case| case.scenario)
    }

    /// The known values of each categorical feature that a learned rule tests.
    fn categories(&self, rules: &[OldRule]) -> Vec<Categories> {
        let mut tested = BTreeSet::new();
        for literal in rules.iter().flat_map(OldRule::own_tests) {
            literal.visit_atoms(&mut |atom| tested.extend([atom.name]));
        }
        let mut known: BTreeMap<Value, BTreeSet<Value>> = BTreeMap::new();
        for (feature, values) in self.old.unseen_tests.iter().filter_map(|test| excluded_names(test)) {
            if tested.contains(&feature) {
                known.entry(feature).or_default().extend(values);
            }
        }
        // A name that the expert wrote into a rule is known too.
        for literal in rules.iter().flat_map(|old| old.rule.conditions()).flat_map(|condition| &condition.relations) {
            literal.visit_atoms(&mut |atom| {
                if let (Some(values), &[_, Term::Value(name)]) = (known.get_mut(&atom.name), &atom.terms[..]) {
                    values.insert(name);
                }
            });
        }
        known.into_iter().map(|(feature, values)| Categories { feature, values: Vec::from_iter(values) }).collect()
    }

    /// The value that format 1 gave to objects which a refinement excluded from the rule. It is the most frequent
    /// outcome among the rule's rejected cases, or else the commonest value other than the rule's own.
    fn fallback_value(&self, rule: &OldRule, scenario: Scenario) -> Option<Value> {
        let mut counts: BTreeMap<Value, usize> = BTreeMap::new();
        let rejected = self.cases(rule).filter(|case| case.verdict == Verdict::Rejected);
        for (object, _) in rejected.filter_map(|case| self.shown.decision_in(&case.step)) {
            let stated = || self.state.past_decisions.value(scenario, self.old.feature, object);
            if let Some(value) = self.accepted_value(object, scenario).or_else(stated) {
                *counts.entry(value).or_default() += 1;
            }
        }
        let values = counts.keys().chain(self.old.values.iter().rev()).copied();
        values.filter(|&value| Term::Value(value) != rule.value()).max_by_key(|value| counts.get(value))
    }

    fn accepted_value(&self, object: Value, scenario: Scenario) -> Option<Value> {
        let (teachings, task) = (&self.state.teachings, self.shown.task_for(object));
        let in_force = |case: &Arc<Case>| scenario.layers().find_map(|layer| teachings.cases.get(layer, &case.step));
        let mut cases = teachings.cases.of_task(&task).filter_map(in_force);
        let accepted = cases.find(|case| case.kind == CaseKind::Judged && case.verdict == Verdict::Accepted)?;
        self.shown.decision_in(&accepted.step).map(|(_, value)| value)
    }

    fn exception_name(&self, rule: Value) -> Value {
        let is_taken = |name: Value| {
            let is_written = |one: &_| matches!(one, Declaration::Rule(rule) if rule.name == name);
            self.state.teachings.rule(name).is_some() || self.state.ontology.general().any(is_written)
        };
        let mut name = Value::name(&format!("{rule}_exception"));
        while is_taken(name) {
            name = Value::name(&format!("{name}_2"));
        }
        name
    }
}

/// A learned rule of format 1. Its relations are in three parts:
///
/// - `..own` are its own tests, which are kept;
/// - `own..found` negate the earlier rules, and are dropped;
/// - `found..` were added by the expert, and are kept.
struct OldRule<'a> {
    rule: &'a Rule,
    own: usize,
    found: usize,
}

impl OldRule<'_> {
    fn own_tests(&self) -> &[Literal] {
        &self.rule.main.relations[..self.own]
    }

    fn value(&self) -> Term {
        self.rule.step.then[0].terms[1]
    }

    fn is_refined(&self) -> bool {
        self.rule.main.relations.len() > self.found || !self.rule.except_when.is_empty()
    }

    /// The rule in the present model. It keeps only the bounds on variables that the expert added, as no others
    /// affected decisions.
    fn converted(&self) -> Rule {
        let (found, gained) = self.rule.main.relations.split_at(self.found);
        let learned_vars = Literal::outer_vars(found);
        let is_gained = |test: &Test| test.var != Outcome::subject() && !learned_vars.contains(&test.var);
        let mut bounds = self.rule.main.bounds.clone().filter(|_| !gained.is_empty()).unwrap_or_default();
        bounds.lower.retain(is_gained);
        bounds.upper.retain(|clause| clause.iter().any(is_gained));
        let fixed = self.own as u32;
        Rule {
            provenance: if self.is_refined() { Provenance::Edited { fixed } } else { Provenance::Learned { fixed } },
            main: Condition { relations: [self.own_tests(), gained].concat(), bounds: Some(bounds) },
            ..self.rule.clone()
        }
    }
}

/// How many of the leading `relations` came from `tests`. It can be fewer than `tests.len()`, because a column that
/// several tests read was written only once.
fn count_own_tests(tests: &[Literal], relations: &[Literal]) -> usize {
    tests.iter().fold(0, |count, test| {
        let was_written = match (test, relations.get(count)) {
            (Literal::Atom(atom), Some(Literal::Atom(written))) => atom.name == written.name,
            (Literal::Atom(_), _) | (_, None) => false,
            _ => true,
        };
        count + usize::from(was_written)
    })
}

/// The feature and the names of a test that ends like `feature(?y, ?v), ?v != a, ?v != b`.
fn excluded_names(test: &[Literal]) -> Option<(Value, Vec<Value>)> {
    let (path, checks) = test.split_at(test.iter().take_while(|one| matches!(one, Literal::Atom(_))).count());
    let Some(Literal::Atom(last)) = path.last() else { return None };
    let excluded = |check: &Literal| match *check {
        Literal::Compare(Expr::Term(read), Comparator::NotEqual, Expr::Term(Term::Value(name))) => {
            (last.terms.get(1) == Some(&read) && !name.is_ordered()).then_some(name)
        }
        _ => None,
    };
    let names: Vec<Value> = checks.iter().map(excluded).collect::<Option<_>>()?;
    (!names.is_empty()).then_some((last.name, names))
}
