//! `learn`: past decisions in, one list of rules out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::accuracy::AccuracyEstimate;
use super::categories::categories;
use super::defining::{define_outcome, put_list};
use super::editing::keep_refinements;
use super::evaluation::Trial;
use super::filing::file_cases;
use super::gathering::{gather, may_test};
use super::labels::{labels, labels_of};
use super::phrasing::phrase;
use super::splicing::{SplicedRule, splice};
use super::subject::subject_concept;
use crate::learn::induction::{Cap, Flaw, FoundRule, Probe, induce};
use crate::learn::version_space::{Draft, remove_rule};
use crate::model::{
    Condition, EvidenceLimits, Field, ListedRule, Literal, Ontology, Outcome, Provenance, Result, Rule, RuleList,
    Scenario, Stamp, Term, Value, error,
};
use crate::reduce::{Knowledge, Plan, Reasoner, RowSource, conjoin, split_tests};

/// The options of `learn`. One that is `None` keeps its value from the last run.
#[derive(Clone, Copy, Default)]
pub struct LearnOptions<'a> {
    pub concept: Option<Value>,
    /// Empty for everything.
    pub using: Option<&'a [Value]>,
    pub ignoring: Option<&'a [Value]>,
}

/// What `learn` has to report, besides the list that it leaves.
pub struct Learned {
    pub concept: Value,
    /// Past decisions that a clause or written rule contradicts: the object, and the position of that rule in the plan.
    pub contradictions: Vec<(Value, usize)>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
    /// The past decisions that were decided without being learned from.
    pub held_out: Vec<Trial>,
}

/// A past decision, as the search is to see it.
struct LabelledExample {
    object: Value,
    /// The past outcome, or the value that the list now gives the object if an expert's edit changed that.
    label: Value,
    edit: Option<EditEffect>,
}

#[derive(Clone, Copy, PartialEq)]
enum EditEffect {
    TakenBy(Value),
    /// This rule covered the example before it was edited, and no longer does.
    ReleasedBy(Value),
    /// An edited rule might cover the example, depending on a missing value.
    Waiting,
}

pub fn learn_outcome(
    draft: &mut Draft,
    scenario: Scenario,
    feature: Value,
    options: LearnOptions,
    stamp: &Stamp,
) -> Result<Learned> {
    keep_refinements(draft, stamp)?;
    let before = draft.reasoner().clone();
    let (concept, earlier) = subject(&before, scenario, feature, options)?;
    let labels = labels_of(&before, scenario, feature, concept)?;
    check_labels(feature, concept, &labels)?;
    let mut limits = earlier.map(|earlier| earlier.evidence.clone()).unwrap_or_default();
    let sorted = |names: &[Value]| Vec::from_iter(BTreeSet::from_iter(names.iter().copied()));
    limits.using = options.using.map_or(limits.using, sorted);
    limits.ignoring = options.ignoring.map_or(limits.ignoring, sorted);
    earlier.map_or(Ok(()), |earlier| check_edits(&before.knowledge, feature, earlier, &limits))?;

    let decided = Vec::from_iter(labels.iter().map(|&(object, _)| object));
    let examples = examples(&before, scenario, &before.plan(feature, concept), earlier, &labels)?;
    let taught = examples.iter().map(|example| (example.object, example.label)).collect();
    let evidence = gather(&before, scenario, feature, &limits, taught, &decided)?;
    let found = induce(&evidence, &before.budget)?;
    limits.left_out = found.left_out.iter().map(|&(name, _)| name).collect();

    let outcome = define_outcome(draft, feature)?.outcome;
    let learned = found.rules.iter().map(|rule| learned_rule(before.knowledge.ontology(), outcome, rule)).collect();
    let rules = with_edits(&before, scenario, outcome, learned, earlier, &examples)?;
    let rules = put_rules(draft, rules, earlier, &evidence.elicited);
    let mut list = RuleList {
        concept,
        scenario,
        rules,
        values: commonest_first(&labels),
        categories: Vec::new(),
        accuracy: None,
        outlook: None,
        evidence: limits,
    };
    list.categories = categories(draft.reasoner(), &list, &decided)?;
    put_list(draft, feature, earlier.map_or(concept, |earlier| earlier.concept), list.clone())?;

    let plan = draft.reasoner().plan(feature, concept);
    let decisions =
        draft.reasoner().apply_plan(scenario, &plan, &decided, Some(concept).filter(|&one| one != Value::OBJECT))?;
    let (mut contradictions, mut trials) = (Vec::new(), AccuracyEstimate::default());
    let held_out = FxHashMap::from_iter(found.held_out.iter().copied());
    let mut tried = Vec::new();
    for (decision, &(object, label)) in decisions.iter().zip(&labels) {
        let is_learned = |name| draft.knowledge().teachings.rule(name).is_some_and(|rule| !rule.is_edited());
        let decided = match decision.row {
            Some((_, RowSource::Listed(name))) if is_learned(name) && decision.value.is_some() => {
                trials.add_learned(held_out.get(&object), label);
                held_out.get(&object).copied()
            }
            _ => {
                trials.add_fixed(decision.value == Some(label));
                Some(decision.value)
            }
        };
        tried.extend(decided.map(|decided| Trial { object, actual: label, decided }));
        let waits =
            !decision.needs.is_empty() && decision.needs.iter().all(|need| evidence.elicited.contains(&need.feature));
        trials.waiting += usize::from(waits);
        let overruling = decision
            .row
            .filter(|(_, source)| source.is_written() && decision.value.is_some_and(|value| value != label));
        contradictions.extend(overruling.map(|(at, _)| (object, at)));
    }
    let outlook = found.once_known.and_then(|chance| trials.outlook(chance));
    put_list(draft, feature, concept, RuleList { accuracy: trials.accuracy(), outlook, ..list })?;
    file_cases(draft, feature, None, stamp)?;
    draft.settle()?;
    Ok(Learned { concept, contradictions, left_out: found.left_out, caps: found.caps, held_out: tried })
}

/// The concept to learn for, and the list that the new one replaces.
fn subject<'r>(
    reasoner: &'r Reasoner,
    scenario: Scenario,
    feature: Value,
    options: LearnOptions,
) -> Result<(Value, Option<&'r RuleList>)> {
    let lists = reasoner.knowledge.teachings.lists(feature);
    let list_for = |concept| lists.iter().find(|list| list.concept == concept);
    if let Some(concept) = options.concept {
        return Ok((concept, list_for(concept)));
    }
    let labels = labels(reasoner, scenario, feature, None)?;
    check_labels(feature, Value::OBJECT, &labels)?;
    let ignoring = options.ignoring.or(lists.first().map(|list| &list.evidence.ignoring[..])).unwrap_or_default();
    let decided = Vec::from_iter(labels.iter().map(|&(object, _)| object));
    let concept = subject_concept(reasoner, scenario, feature, &decided, ignoring)?;
    // An only list is also replaced if its concept changes to or from `object`, as when the examples come to share one.
    let moved = lists.first().filter(|only| lists.len() == 1 && [only.concept, concept].contains(&Value::OBJECT));
    Ok((concept, list_for(concept).or(moved)))
}

fn check_labels(feature: Value, concept: Value, labels: &[(Value, Value)]) -> Result<()> {
    let values = FxHashSet::from_iter(labels.iter().map(|&(_, value)| value)).len();
    let error = if labels.is_empty() {
        error!(no_past_decisions, concept, feature)
    } else if values > 30 && values * 2 > labels.len() {
        error!(too_many_outcomes, feature, values, decisions = labels.len())
    } else {
        return Ok(());
    };
    Err(error.blaming(feature))
}

/// Fails if an edited rule reads a feature that the new `limits` exclude, since learning never drops an edited rule.
fn check_edits(knowledge: &Knowledge, feature: Value, earlier: &RuleList, limits: &EvidenceLimits) -> Result<()> {
    for (_, rule) in rules_of(knowledge, earlier).filter(|(_, rule)| rule.is_edited()) {
        let mut read = Vec::new();
        rule.main.relations.iter().for_each(|literal| literal.visit_atoms(&mut |atom| read.push(atom.predicate())));
        let is_allowed = |limits, predicate| may_test(knowledge, feature, limits, predicate);
        if let Some(barred) =
            read.into_iter().find(|&one| is_allowed(&earlier.evidence, one) && !is_allowed(limits, one))
        {
            return Err(error!(edited_rule_reads_ignored, rule = Field::Label(rule.name), feature = barred.name)
                .blaming(barred.name));
        }
    }
    Ok(())
}

fn rules_of<'k>(knowledge: &'k Knowledge, list: &'k RuleList) -> impl Iterator<Item = (&'k ListedRule, &'k Arc<Rule>)> {
    list.rules.iter().filter_map(|listed| Some((listed, knowledge.teachings.rule(listed.name)?)))
}

/// The training examples: the past decisions that no clause or written rule settles, or all of them if that leaves
/// none. Where the expert has edited a rule, the label is what the list now gives. Otherwise the search would learn the
/// old rule again.
fn examples(
    reasoner: &Reasoner,
    scenario: Scenario,
    plan: &Plan,
    earlier: Option<&RuleList>,
    labels: &[(Value, Value)],
) -> Result<Vec<LabelledExample>> {
    let edited = Vec::from_iter(
        earlier.into_iter().flat_map(|list| rules_of(&reasoner.knowledge, list)).filter(|(_, rule)| rule.is_edited()),
    );
    let counts = |source: RowSource| match source {
        RowSource::Listed(name) => !edited.is_empty() && earlier.is_some_and(|list| list.position(name).is_some()),
        _ => source.is_written(),
    };
    let plan = Plan { rows: plan.rows.iter().filter(|row| counts(row.source)).cloned().collect(), ..*plan };
    let objects = Vec::from_iter(labels.iter().map(|&(object, _)| object));
    let among = earlier.map(|list| list.concept).filter(|&concept| concept != Value::OBJECT);
    let mut originals = Vec::new();
    for (listed, _) in &edited {
        let row = plan.rows.iter().position(|row| row.source == RowSource::Listed(listed.name));
        if let (Some(row), Some(body)) = (row, &listed.as_learned) {
            originals.extend(
                reasoner.truths(scenario, &[body], &objects, among)?.pop().map(|truth| (row, listed.name, truth)),
            );
        }
    }

    let mut examples = Vec::new();
    for (position, decision) in reasoner.apply_plan(scenario, &plan, &objects, among)?.into_iter().enumerate() {
        let is_edited = |name| edited.iter().any(|(listed, _)| listed.name == name);
        let edit = match (decision.row, decision.value) {
            (Some((_, source)), Some(_)) if source.is_written() => continue,
            (Some((_, RowSource::Listed(name))), Some(_)) if is_edited(name) => Some(EditEffect::TakenBy(name)),
            (Some((_, RowSource::Listed(name))), None) if is_edited(name) => Some(EditEffect::Waiting),
            (Some((at, _)), Some(_)) => {
                let had_it = originals.iter().find(|(row, _, truth)| *row < at && truth.is_certain(position));
                had_it.map(|&(_, name, _)| EditEffect::ReleasedBy(name))
            }
            _ => None,
        };
        let label = decision.value.filter(|_| edit.is_some()).unwrap_or(labels[position].1);
        examples.push(LabelledExample { object: decision.object, label, edit });
    }
    if examples.is_empty() {
        examples.extend(labels.iter().map(|&(object, label)| LabelledExample { object, label, edit: None }));
    }
    Ok(examples)
}

fn learned_rule(ontology: &Ontology, outcome: Outcome, found: &FoundRule) -> (ListedRule, Rule) {
    let body = |probes: &Vec<Probe>| conjoin(ontology, &Vec::from_iter(probes.iter().map(phrase)));
    unnamed_rule(outcome, body(&found.when), found.value, found.sure_if.iter().map(body).collect())
}

fn unnamed_rule(outcome: Outcome, tests: Vec<Literal>, value: Value, sure_if: Vec<Vec<Literal>>) -> (ListedRule, Rule) {
    let rule = Rule {
        name: Value::UNKNOWN,
        provenance: Provenance::Learned { fixed: tests.len() as u32 },
        step: outcome.pattern(Term::Value(value)),
        question: None,
        answer: None,
        tags: Vec::new(),
        main: Condition::exact(tests),
        except_when: Vec::new(),
    };
    (ListedRule { name: rule.name, sure_if, as_learned: None }, rule)
}

fn with_edits(
    reasoner: &Reasoner,
    scenario: Scenario,
    outcome: Outcome,
    mut rules: Vec<(ListedRule, Rule)>,
    earlier: Option<&RuleList>,
    examples: &[LabelledExample],
) -> Result<Vec<(ListedRule, Rule)>> {
    let Some(earlier) = earlier else { return Ok(rules) };
    let mut old_places = vec![None; rules.len()];
    for (listed, rule) in rules_of(&reasoner.knowledge, earlier).filter(|(_, rule)| rule.is_edited()) {
        rules.push((listed.clone(), Rule::clone(rule)));
        // Add a rule for the examples that the edit released, in case the search took them for noise. Splicing drops it
        // if not.
        let released = examples.iter().filter(|example| example.edit == Some(EditEffect::ReleasedBy(rule.name)));
        let values = commonest_first(&Vec::from_iter(released.map(|example| (example.object, example.label))));
        if let (Some(tests), Some(&value)) = (&listed.as_learned, values.first()) {
            rules.push(unnamed_rule(outcome, tests.clone(), value, Vec::new()));
        }
        old_places.resize(rules.len(), earlier.position(rule.name));
    }
    if old_places.iter().all(Option::is_none) {
        return Ok(rules);
    }
    let objects = Vec::from_iter(examples.iter().map(|example| example.object));
    let bodies = Vec::from_iter(rules.iter().map(|(_, rule)| &rule.main.relations[..]));
    let truths = reasoner.truths(scenario, &bodies, &objects, None)?;
    let entries = rules.iter().zip(truths).zip(old_places).map(|(((_, rule), holds), old_place)| {
        // Undoing the expert's edit for even one example costs more than all other errors together.
        let cost = |example: &LabelledExample| {
            let is_wrong = usize::from(rule.step.then[0].terms[1] != Term::Value(example.label));
            match example.edit {
                None => is_wrong,
                Some(EditEffect::TakenBy(name)) => usize::from(name != rule.name) * examples.len(),
                Some(EditEffect::ReleasedBy(_)) => is_wrong * examples.len(),
                Some(EditEffect::Waiting) => 0,
            }
        };
        let (is_edited, is_unconditional) = (rule.is_edited(), rule.main.relations.is_empty());
        SplicedRule { holds, costs: examples.iter().map(cost).collect(), old_place, is_edited, is_unconditional }
    });
    Ok(splice(&Vec::from_iter(entries)).into_iter().map(|nth| rules[nth].clone()).collect())
}

/// A rule keeps its name if it has changed at most in its tests of `elicited` features. The others get names that the
/// earlier list did not have.
fn put_rules(
    draft: &mut Draft,
    rules: Vec<(ListedRule, Rule)>,
    earlier: Option<&RuleList>,
    elicited: &[Value],
) -> Vec<ListedRule> {
    let before = draft.knowledge().clone();
    let mut retired =
        Vec::from_iter(earlier.into_iter().flat_map(|list| rules_of(&before, list)).map(|(_, rule)| rule));
    let tests = |rule: &Rule| -> BTreeSet<Vec<Literal>> {
        split_tests(before.ontology(), &rule.main.relations)
            .iter()
            .map(|test| conjoin(before.ontology(), [test]))
            .collect()
    };
    let other_tests = |rule: &Rule| {
        let mut tests = tests(rule);
        tests.retain(|test| {
            let mut reads_elicited = false;
            test.iter()
                .for_each(|literal| literal.visit_atoms(&mut |atom| reads_elicited |= elicited.contains(&atom.name)));
            !reads_elicited
        });
        (tests, rule.main.relations.is_empty())
    };
    let mut named = Vec::new();
    for (listed, mut rule) in rules {
        let is_same = |old: &&Arc<Rule>| match rule.is_edited() {
            true => old.name == rule.name,
            false => !old.is_edited() && old.step == rule.step && tests(old) == tests(&rule),
        };
        let is_refined =
            |old: &&Arc<Rule>| !old.is_edited() && old.step == rule.step && other_tests(old) == other_tests(&rule);
        match (retired.iter().position(is_same), retired.iter().position(is_refined)) {
            (Some(at), _) => rule = Rule::clone(retired.remove(at)),
            (None, Some(at)) => rule.name = retired.remove(at).name,
            (None, None) => rule.name = draft.knowledge().next_rule_name(),
        }
        named.push(ListedRule { name: rule.name, ..listed });
        draft.put_rule(rule);
    }
    for rule in retired {
        remove_rule(draft, rule.name);
    }
    named
}

fn commonest_first(labels: &[(Value, Value)]) -> Vec<Value> {
    let mut counts: BTreeMap<Value, usize> = BTreeMap::new();
    labels.iter().for_each(|&(_, label)| *counts.entry(label).or_default() += 1);
    let mut values = Vec::from_iter(counts.keys().copied());
    values.sort_by_key(|value| std::cmp::Reverse(counts[value]));
    values
}
