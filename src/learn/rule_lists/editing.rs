//! The expert's changes to a learned list: `edit`, `forget`, and what `adopt` and `reject … because` add to a rule.

use std::collections::BTreeMap;

use super::categories::categories;
use super::defining::put_list;
use super::filing::file_cases;
use super::labels::labels_of;
use crate::learn::version_space::Draft;
use crate::model::{
    Binding, Bounds, Check, Condition, ListedRule, Literal, Provenance, Result, Rule, RuleList, Stamp, Term, Value,
    Verdict,
};
use crate::reduce::{Bound, conjoin, rule_body, split_tests};

/// `edited` takes the place of the listed rule of its name. It is sure wherever it applies, like a written rule.
pub fn edit_listed_rule(draft: &mut Draft, edited: Rule, stamp: &Stamp) -> Result<()> {
    let Some((feature, mut list, at)) = place_of(draft, edited.name) else { return Ok(()) };
    let learned = draft.knowledge().teachings.rule(edited.name).map(|rule| rule.main.relations.clone());
    let listed = &mut list.rules[at];
    (listed.as_learned, listed.sure_if) = (listed.as_learned.take().or(learned), vec![Vec::new()]);
    draft.put_rule(edited);
    revise(draft, feature, list, stamp)
}

/// Takes the rule out of its list, if it is in one. The later rules then decide its objects.
pub fn unlist_rule(draft: &mut Draft, name: Value, stamp: &Stamp) -> Result<()> {
    let Some((feature, mut list, at)) = place_of(draft, name) else { return Ok(()) };
    list.rules.remove(at);
    revise(draft, feature, list, stamp)
}

/// Folds the bounds that a listed rule has gained into its tests: the upper bound says where it applies, and the lower
/// bound where it is sure. A list thus decides exactly as it is shown, and cases that are filed later cannot change it.
pub fn keep_refinements(draft: &mut Draft, stamp: &Stamp) -> Result<()> {
    let is_refined = |draft: &Draft, name| draft.knowledge().teachings.rule(name).is_some_and(|rule| !rule.is_exact());
    let teachings = draft.knowledge().teachings.clone();
    for definition in teachings.outcomes() {
        for old in definition
            .lists
            .iter()
            .filter(|list| list.rules.iter().any(|listed| is_refined(draft, listed.name)))
            .cloned()
            .collect::<Vec<_>>()
        {
            draft.settle()?;
            let mut list = old.clone();
            for listed in &old.rules {
                let Some(rule) = draft.knowledge().teachings.rule(listed.name).filter(|rule| !rule.is_exact()).cloned()
                else {
                    continue;
                };
                keep_refinement(draft, definition.outcome.feature, &mut list, &rule)?;
            }
            revise(draft, definition.outcome.feature, list, stamp)?;
        }
    }
    Ok(())
}

fn keep_refinement(draft: &mut Draft, feature: Value, list: &mut RuleList, rule: &Rule) -> Result<()> {
    let (Some(at), Some(fixed)) = (list.position(rule.name), rule.fixed_relations()) else { return Ok(()) };
    let pinned = with_only_values_pinned(rule);
    let [lower, upper] =
        [Bound::Lower, Bound::Upper].map(|bound| rule_body(&pinned, bound).unwrap_or_else(|| fixed.to_vec()));
    let ontology = draft.ontology();
    let (when, mut only_sure) = (split_tests(ontology, &upper), split_tests(ontology, &lower));
    only_sure.retain(|test| !when.contains(test));

    let listed = &mut list.rules[at];
    listed.as_learned.get_or_insert_with(|| fixed.to_vec());
    listed.sure_if.iter_mut().for_each(|body| *body = conjoin(ontology, [&*body].into_iter().chain(&only_sure)));
    let fallback = fallback_outcome(draft, feature, list, rule)?;
    draft.put_rule(edited(rule, upper));

    // The refined rule now excludes objects that it got wrong. Add a rule after it that gives them another value, or
    // they could fall through to the same wrong one.
    let Some(value) = fallback.filter(|&value| !is_caught(draft, list, at, fixed, value)) else { return Ok(()) };
    let mut follower = Rule { name: draft.knowledge().next_rule_name(), ..edited(rule, fixed.to_vec()) };
    follower.step.then[0].terms[1] = Term::Value(value);
    list.rules.insert(at + 1, ListedRule { name: follower.name, sure_if: Vec::new(), as_learned: None });
    draft.put_rule(follower);
    Ok(())
}

fn edited(rule: &Rule, relations: Vec<Literal>) -> Rule {
    let provenance = Provenance::Edited { fixed: relations.len() as u32 };
    Rule { provenance, main: Condition::exact(relations), except_when: Vec::new(), ..rule.clone() }
}

/// The rule with each variable that has only one allowed value replaced by it: `has_car(?x, ?v)` becomes `has_car(?x,
/// yes)`.
fn with_only_values_pinned(rule: &Rule) -> Rule {
    let mut rule = rule.clone();
    let mut outer = Binding::new();
    for (nth, condition) in std::iter::once(&mut rule.main).chain(&mut rule.except_when).enumerate() {
        let Some(Bounds { lower, upper }) = &mut condition.bounds else { continue };
        let mut pinned = outer.clone();
        pinned.extend(lower.iter().filter_map(|test| match &test.check {
            Check::OneOf(values) if let [only] = values[..] => Some((test.var, only)),
            _ => None,
        }));
        lower.retain(|test| !pinned.contains_key(&test.var));
        upper.retain(|clause| clause.iter().all(|test| !pinned.contains_key(&test.var)));
        condition.relations.iter_mut().for_each(|literal| *literal = literal.substitute(&pinned));
        if nth == 0 {
            outer = pinned;
        }
    }
    rule
}

/// The outcome that the rule's rejected cases had most often, or else the commonest other one.
fn fallback_outcome(draft: &Draft, feature: Value, list: &RuleList, rule: &Rule) -> Result<Option<Value>> {
    let labels = BTreeMap::from_iter(labels_of(draft.reasoner(), list.scenario, feature, list.concept)?);
    let mut counts: BTreeMap<Value, usize> = BTreeMap::new();
    for case in draft.knowledge().teachings.cases.of_rule(rule.name).filter(|case| case.verdict == Verdict::Rejected) {
        labels.get(&case.step.task.values[0]).into_iter().for_each(|&label| *counts.entry(label).or_default() += 1);
    }
    let values = counts.keys().chain(list.values.iter().rev()).copied();
    Ok(values.filter(|&value| Term::Value(value) != rule.step.then[0].terms[1]).max_by_key(|value| counts.get(value)))
}

/// Whether the rule after `at` already covers everything that meets `condition`, and gives either `value` or another
/// value that the expert chose.
fn is_caught(draft: &Draft, list: &RuleList, at: usize, condition: &[Literal], value: Value) -> bool {
    let rule = |at: usize| draft.knowledge().teachings.rule(list.rules.get(at)?.name);
    let (Some(own), Some(next)) = (rule(at), rule(at + 1)) else { return false };
    let (tests, gives) = (split_tests(draft.ontology(), condition), next.step.then[0].terms[1]);
    split_tests(draft.ontology(), &next.main.relations).iter().all(|test| tests.contains(test))
        && (gives == Term::Value(value) || next.is_edited() && gives != own.step.then[0].terms[1])
}

fn place_of(draft: &Draft, rule: Value) -> Option<(Value, RuleList, usize)> {
    let (definition, list) = draft.knowledge().teachings.list_with(rule)?;
    Some((definition.outcome.feature, list.clone(), list.position(rule)?))
}

/// Stores the changed list. The accuracy that was measured for it no longer holds.
fn revise(draft: &mut Draft, feature: Value, mut list: RuleList, stamp: &Stamp) -> Result<()> {
    let labels = labels_of(draft.reasoner(), list.scenario, feature, list.concept)?;
    list.categories = categories(draft.reasoner(), &list, &Vec::from_iter(labels.iter().map(|&(object, _)| object)))?;
    (list.accuracy, list.outlook) = (None, None);
    put_list(draft, feature, list.concept, list)?;
    file_cases(draft, feature, None, stamp)
}
