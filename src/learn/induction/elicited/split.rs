//! The simplest use of an adopted feature: one test of it tells the exceptions of the rules from their examples.
//!
//! A search would take a handful of answers for noise. But the expert named the feature as the cause, so a test that
//! fits the answers needs no further proof.

use std::collections::{BTreeMap, BTreeSet};

use super::answers::Answers;
use crate::learn::induction::evidence::cuts::roundest;
use crate::learn::induction::probes::paths::Graph;
use crate::learn::induction::{End, Evidence, Found, FoundRule, Hop, Probe};
use crate::model::{Comparator, Value};

/// The test must clear this share of the exceptions that have an answer.
const CLEARED: f32 = 0.75;
/// Turning an example into an exception costs this many times what clearing an exception gains.
const HARM: usize = 2;
/// How many values, or thresholds, are tried.
const MOST_TESTS: usize = 60;

/// One rule's examples that fail the test, and the outcome that they are to get instead.
struct Split {
    rule: usize,
    test: Probe,
    outcome: Value,
    failing: Vec<(Value, Value)>,
    gain: usize,
}

/// Adds the test to the rules whose exceptions it explains. Does nothing unless one test explains most of them.
pub fn split_rules(found: &mut Found, answers: &Answers, evidence: &Evidence, graph: &Graph) {
    let rule_of = |rules: &[FoundRule], object| graph.first_rule(rules.iter().map(|rule| &rule.when), object);
    let mut by_rule: BTreeMap<usize, Vec<(Value, Value)>> = BTreeMap::new();
    for example in answers.examples() {
        rule_of(&found.rules, example.0).into_iter().for_each(|rule| by_rule.entry(rule).or_default().push(example));
    }
    let wrong = |(&rule, examples): (&usize, &Vec<(Value, Value)>)| {
        Vec::from_iter(examples.iter().filter(|example| example.1 != found.rules[rule].value).map(|example| example.0))
    };
    let exceptions = Vec::from_iter(by_rule.iter().flat_map(wrong));
    let splits_by = |tests: [Probe; 2]| -> Vec<Split> {
        let best = |(&rule, examples): (&usize, &Vec<_>)| {
            let splits = tests.iter().rev().filter_map(|test| split(graph, &found.rules, rule, test, examples));
            splits.max_by_key(|split| split.gain)
        };
        by_rule.iter().filter_map(best).collect()
    };
    let gain = |splits: &Vec<Split>| splits.iter().map(|split| split.gain).sum::<usize>();
    let best = tests(answers, &exceptions).into_iter().rev().map(splits_by).max_by_key(gain);
    let Some(splits) = best.filter(|splits| gain(splits) as f32 >= CLEARED * exceptions.len() as f32) else { return };

    for Split { rule: at, test, outcome, failing, gain } in splits.into_iter().rev() {
        // Leave one out: a test that rests on one exception would not have been found without it.
        for (_, given) in found.held_out.iter_mut().filter(|held| gain > 1 && failing.iter().any(|one| one.0 == held.0))
        {
            *given = Some(outcome);
        }
        let (rules, later) = (&found.rules, &found.rules[at + 1..]);
        let mut own = evidence.labels.iter().filter(|example| rule_of(rules, example.0) == Some(at));
        if own.all(|example| rule_of(later, example.0).is_some_and(|next| later[next].value == outcome)) {
            found.rules[at].when.push(test);
        } else {
            let when = [&rules[at].when[..], &[opposite(&test, answers)]].concat();
            found.rules.insert(at, FoundRule { when, value: outcome, sure_if: Vec::new() });
        }
    }
}

/// What it would gain if the rule required `test`. `None` if nothing, or if no example is known to pass it.
fn split(graph: &Graph, rules: &[FoundRule], rule: usize, test: &Probe, examples: &[(Value, Value)]) -> Option<Split> {
    let (passing, failing): (Vec<_>, Vec<_>) =
        examples.iter().copied().partition(|example| graph.holds(test, example.0) == Some(true));
    let count = |examples: &[(Value, Value)], outcome| examples.iter().filter(|example| example.1 == outcome).count();
    let others = BTreeSet::from_iter(failing.iter().map(|example| example.1).filter(|&one| one != rules[rule].value));
    let outcome = others.into_iter().max_by_key(|&outcome| count(&failing, outcome))?;
    let gain = count(&failing, outcome).saturating_sub(HARM * count(&failing, rules[rule].value));
    (gain > 0 && count(&passing, rules[rule].value) > 0).then(|| Split {
        rule,
        test: test.clone(),
        outcome,
        failing,
        gain,
    })
}

/// The tests to try, the simplest first, each with its opposite.
fn tests(answers: &Answers, exceptions: &[Value]) -> Vec<[Probe; 2]> {
    let values = |is_wanted: &dyn Fn(Value) -> bool| -> Vec<Value> {
        let known = answers.known.iter().filter(|(holder, _)| holder.examples.iter().any(|one| is_wanted(one.0)));
        Vec::from_iter(BTreeSet::from_iter(known.flat_map(|(_, held)| held.iter().copied())))
    };
    let (all, exceptional) = (values(&|_| true), values(&|object| exceptions.contains(&object)));
    let mut ends = Vec::new();
    if all.len() > 1 && all.iter().all(|value| value.is_ordered() && value.kind() == all[0].kind()) {
        let beside_exception = all.windows(2).filter(|pair| pair.iter().any(|value| exceptional.contains(value)));
        let gaps = Vec::from_iter(beside_exception);
        ends.extend(gaps.iter().step_by(gaps.len().div_ceil(MOST_TESTS).max(1)).map(|pair| {
            let (cut, _) = roundest(pair[0], pair[1]);
            End::Compares(if cut == pair[1] { Comparator::Less } else { Comparator::AtMost }, cut)
        }));
    } else if matches!(answers.path.last(), Some(Hop::Forward(_))) && all.len() <= MOST_TESTS {
        // Test the exceptions' values first: a value that no exception had is then no reason to leave the rule.
        ends.extend(exceptional.iter().chain(&all).map(|&value| End::OneOf(vec![value])));
    }
    ends.push(End::Anything);
    ends.extend(
        (exceptional.len() > 1 && exceptional.len() * 2 <= exceptions.len()).then_some(End::OneOf(exceptional)),
    );
    let probes = ends.into_iter().map(|end| Probe { path: answers.path[..].into(), end, negated: false });
    probes.map(|probe| [opposite(&probe, answers), probe]).collect()
}

/// The opposite test, said without `not` where each example has exactly one value: `is yes` for `is not no`.
fn opposite(test: &Probe, answers: &Answers) -> Probe {
    let holders = answers.known.iter().map(|(holder, _)| holder).chain(&answers.blank);
    let examples = Vec::from_iter(holders.flat_map(|holder| &holder.examples));
    let is_single =
        answers.known.iter().all(|(_, held)| held.len() == 1) && BTreeSet::from_iter(&examples).len() == examples.len();
    let end = match &test.end {
        _ if !is_single || test.negated => return test.opposite(),
        &End::Compares(comparator, cut) => End::Compares(comparator.opposite(), cut),
        End::NoneOf(values) => End::OneOf(values.clone()),
        End::OneOf(values) => {
            let others = answers.known.iter().map(|(_, held)| held[0]).filter(|value| !values.contains(value));
            match Vec::from_iter(BTreeSet::from_iter(others))[..] {
                [only] => End::OneOf(vec![only]),
                _ => End::NoneOf(values.clone()),
            }
        }
        _ => return test.opposite(),
    };
    Probe { end, ..test.clone() }
}
