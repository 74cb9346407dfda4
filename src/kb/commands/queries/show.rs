//! `show`: a rule, concept, feature, task or object, so that a non-programmer can follow it.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::kb::explain::conditions::{clause_in_words, feature_bounds_in_words, literal_in_words, tests_in_words};
use crate::kb::explain::labels::{label_of, labelled};
use crate::kb::explain::rule_lists::{show_listed_rule, show_outcome};
use crate::kb::results::{Line, Output, Response, line};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Exception, exceptions};
use crate::model::{
    Condition, Declaration, Fact, Field, Message, Predicate, Provenance, Result, Rule, Value, Verdict, error, message,
};

/// How many items of a list are shown.
const SHOWN: usize = 20;
const FACTS_SHOWN: usize = 60;
/// More past decisions would push an outcome's rules off the screen.
const DECISIONS_SHOWN: usize = 3;

/// Shows what has this name, or else what has it as its label.
pub fn show(snapshot: &Snapshot, name: Value) -> Result<Response> {
    let mut lines = describe(snapshot, name)?;
    if lines.is_empty() {
        let (words, same) =
            (name.to_string().to_lowercase(), snapshot.knowledge().database.same_objects(snapshot.scenario()));
        let found = labelled(snapshot, |label| label.to_lowercase() == words)?;
        for name in BTreeSet::from_iter(found.into_iter().map(|name| same.usual_name(name))).into_iter().take(SHOWN) {
            lines.extend(describe(snapshot, name)?);
        }
    }
    if lines.is_empty() {
        let rules = snapshot.knowledge().rules().into_iter().map(|rule| rule.name);
        let known = rules.chain(snapshot.ontology().predicates().into_iter().map(|predicate| predicate.name));
        return Err(error!(name_unknown, name).suggesting(name, known.chain(snapshot.names().name_index.names())));
    }
    Ok(Response::of(Output::Description(lines)))
}

fn describe(snapshot: &Snapshot, name: Value) -> Result<Vec<Line>> {
    // A rule or task may share its name with an imported IRI.
    let label = name.local_name().map_or(name, Value::name);
    let mut lines =
        snapshot.knowledge().rule(label).map(|rule| show_rule(snapshot, rule)).transpose()?.unwrap_or_default();
    if snapshot.knowledge().is_outcome(name) {
        lines.extend(show_outcome(snapshot, name)?);
    }
    lines.extend(show_task(snapshot, label));
    lines.extend(show_concept(snapshot, name)?);
    lines.extend(show_relation(snapshot, name));
    lines.extend(show_object(snapshot, name, lines.is_empty())?);
    Ok(lines)
}

fn show_rule(snapshot: &Snapshot, rule: &Arc<Rule>) -> Result<Vec<Line>> {
    let names = snapshot.names();
    let count = |verdict| {
        snapshot.knowledge().teachings.cases.of_rule(rule.name).filter(|case| case.verdict == verdict).count()
    };
    let (name, accepted, rejected) = (rule.name, count(Verdict::Accepted), count(Verdict::Rejected));
    let heading = match rule.provenance {
        Provenance::Written => message!(written_rule_heading, rule = name),
        Provenance::Taught { .. } => message!(taught_rule_heading, rule = name, accepted, rejected),
        Provenance::Learned { .. } => message!(learned_rule_heading, rule = name),
        Provenance::Edited { .. } => message!(edited_rule_heading, rule = name, accepted, rejected),
    };
    let mut lines = vec![line(0, heading), line(1, message!(rule_task, task = names.sentence(&rule.step.task)))];
    lines.extend(rule.question.clone().map(|question| line(1, message!(rule_question, question))));
    lines.extend(rule.answer.clone().map(|answer| line(1, message!(rule_answer, answer))));
    lines.extend(rule.step.then.iter().map(|result| line(1, message!(rule_result, result = names.sentence(result)))));
    lines.extend((!rule.tags.is_empty()).then(|| line(1, message!(rule_tags, tags = Field::first(SHOWN, &rule.tags)))));
    let main = [message!(heading_when), message!(heading_lower_bound), message!(heading_upper_bound)];
    let listed = show_listed_rule(snapshot, rule.name)?;
    let excepts = if listed.is_some() { &[][..] } else { &rule.except_when };
    lines.extend(listed.unwrap_or_else(|| show_condition(snapshot, &rule.main, main, 1)));
    for condition in excepts.iter().filter(|condition| condition.bounds.is_some()) {
        let except =
            [message!(heading_except_when), message!(heading_except_lower_bound), message!(heading_except_upper_bound)];
        lines.extend(show_condition(snapshot, condition, except, 2));
    }
    let found = exceptions(snapshot.knowledge(), rule);
    lines.extend((!found.is_empty()).then(|| line(1, message!(heading_exceptions))));
    for Exception { sign, case, .. } in found.iter().take(SHOWN) {
        lines.push(line(2, message!(rule_exception, sign = *sign, step = names.step_sentence(&case.step))));
    }
    lines.extend((found.len() > SHOWN).then(|| line(2, message!(and_more, count = found.len() - SHOWN))));
    Ok(lines)
}

fn show_condition(
    snapshot: &Snapshot,
    condition: &Condition,
    [when, lower, upper]: [Message; 3],
    depth: usize,
) -> Vec<Line> {
    let mut lines = vec![line(1, when)];
    lines.extend(condition.relations.iter().map(|literal| line(2, literal_in_words(snapshot, literal))));
    lines.extend(condition.relations.is_empty().then(|| line(2, message!(always))));
    match &condition.bounds {
        None => {
            lines.extend([line(depth, message!(heading_proposes_nothing)), line(depth + 1, message!(no_accepted_case))])
        }
        Some(bounds) if bounds.lower.is_empty() => {}
        Some(bounds) if bounds.upper.iter().eq(bounds.lower.chunks(1)) && depth > 1 => {
            lines.extend(tests_in_words(&bounds.lower).into_iter().map(|test| line(2, test)));
        }
        Some(bounds) => {
            lines.push(line(depth, lower));
            lines.extend(tests_in_words(&bounds.lower).into_iter().map(|test| line(depth + 1, test)));
            lines.push(line(depth, upper));
            lines.extend(bounds.upper.iter().map(|clause| line(depth + 1, clause_in_words(clause))));
            lines.extend(bounds.upper.is_empty().then(|| line(depth + 1, message!(any_objects))));
        }
    }
    lines
}

fn show_task(snapshot: &Snapshot, name: Value) -> Vec<Line> {
    let wordings =
        snapshot.ontology().about(name).filter(|one| matches!(one, Declaration::Task(_) | Declaration::Solution(_)));
    let mut lines: Vec<Line> = wordings.map(|wording| line(0, wording.clone())).collect();
    let rules = snapshot.knowledge().rules_where(|rule| {
        rule.step.parts().any(|part| part.name == name) && snapshot.knowledge().teachings.list_with(rule.name).is_none()
    });
    lines.extend(rules.iter().map(|rule| line(1, message!(step_of_rule, rule = rule.name, step = rule.step.clone()))));
    lines
}

fn show_concept(snapshot: &Snapshot, name: Value) -> Result<Vec<Line>> {
    let ontology = snapshot.ontology();
    if !ontology.knows(Predicate::concept(name)) {
        return Ok(Vec::new());
    }
    let mut members = snapshot.reasoner().evaluator(snapshot.scenario()).lookup(Predicate::concept(name), &[None])?;
    members.sort();
    let features = ontology.about(name).filter_map(|declaration| match *declaration {
        Declaration::Domain { feature, concept } | Declaration::ImpliedDomain { feature, concept }
            if concept == name =>
        {
            Some(feature)
        }
        _ => None,
    });
    let (parents, children) =
        (Field::first(SHOWN, ontology.parent_concepts(name)), Field::first(SHOWN, ontology.child_concepts(name)));
    let (features, instances) = (Field::first(SHOWN, features), Field::first(SHOWN, members.iter().map(|row| row[0])));
    let mut lines = vec![line(0, message!(concept_heading, name, is_declared = ontology.is_concept(name)))];
    lines.extend((!parents.is_empty()).then(|| line(1, message!(concept_parents, parents))));
    lines.extend((!children.is_empty()).then(|| line(1, message!(concept_children, children))));
    lines.extend((!features.is_empty()).then(|| line(1, message!(concept_features, features))));
    lines.extend(
        (!instances.is_empty()).then(|| line(1, message!(concept_instances, count = members.len(), instances))),
    );
    lines.extend(clause_lines(snapshot, Predicate::concept(name)));
    Ok(lines)
}

fn show_relation(snapshot: &Snapshot, name: Value) -> Vec<Line> {
    let (ontology, learned) = (snapshot.ontology(), snapshot.knowledge().teachings.feature(name));
    let mut lines = Vec::new();
    for predicate in (2..=8).map(|arity| Predicate { name, arity }).filter(|&predicate| ontology.knows(predicate)) {
        lines.push(line(
            0,
            message!(relation_heading, name, is_feature = predicate.arity == 2, is_adopted = learned.is_some()),
        ));
        lines.extend(
            learned
                .into_iter()
                .flat_map(|learned| feature_bounds_in_words(name, learned))
                .map(|bounds| line(1, bounds)),
        );
        let says_more = |declaration: &&Declaration| {
            !matches!(
                declaration,
                Declaration::Relation(_) | Declaration::Feature(_) | Declaration::Clause(_) | Declaration::Table(_)
            ) && declaration.predicates().first() == Some(&predicate)
        };
        lines.extend(ontology.about(name).filter(says_more).map(|declaration| line(1, declaration.clone())));
        lines.extend(ontology.tables_with(name).map(|concept| line(1, message!(feature_is_column, concept))));
        lines.extend(clause_lines(snapshot, predicate));
        let rules =
            Field::first(SHOWN, snapshot.knowledge().rules_where(|rule| rule.reads(name)).iter().map(|rule| rule.name));
        lines.extend((!rules.is_empty()).then(|| line(1, message!(feature_read_by, rules))));
        let mut facts = stated_here(snapshot, predicate, &vec![None; predicate.arity.into()]);
        facts.extend(stated_here(snapshot, Predicate::ABSENT, &[Some(name), None]));
        let is_outcome = snapshot.knowledge().teachings.outcome(name).is_some();
        lines.extend(fact_lines(&facts, if is_outcome { DECISIONS_SHOWN } else { FACTS_SHOWN }));
    }
    lines
}

/// If nothing else is known of it, a label is enough to make it an object.
fn show_object(snapshot: &Snapshot, name: Value, is_nothing_else: bool) -> Result<Vec<Line>> {
    let same = snapshot.knowledge().database.same_objects(snapshot.scenario());
    let names = same.names(&name);
    let mut facts =
        Vec::from_iter(names.iter().flat_map(|&it| stated_here(snapshot, Predicate::ABSENT, &[None, Some(it)])));
    for predicate in
        snapshot.ontology().predicates().into_iter().filter(|one| one.arity > 1 && !one.name.is_rdf_machinery())
    {
        for (position, &name) in (0..usize::from(predicate.arity)).flat_map(|at| names.iter().map(move |it| (at, it))) {
            let mut pattern = vec![None; predicate.arity.into()];
            pattern[position] = Some(name);
            facts.extend(stated_here(snapshot, predicate, &pattern));
        }
    }
    facts.sort_by_key(|fact| !names.contains(&fact.values[0]));
    let concepts =
        snapshot.ontology().most_specific(snapshot.reasoner().evaluator(snapshot.scenario()).concepts_of(name)?);
    let is_labelled = is_nothing_else && label_of(snapshot, name)?.is_some();
    if facts.is_empty() && concepts.is_empty() && names.len() == 1 && !is_labelled {
        return Ok(Vec::new());
    }
    let heading = message!(object_heading, name, concepts = Field::first(SHOWN, concepts));
    let others = Field::first(SHOWN, names.iter().filter(|&&other| other != name));
    let others = (!others.is_empty()).then(|| line(1, message!(object_other_names, names = others)));
    Ok([line(0, heading)].into_iter().chain(others).chain(fact_lines(&facts, FACTS_SHOWN)).collect())
}

fn stated_here(snapshot: &Snapshot, predicate: Predicate, pattern: &[Option<Value>]) -> Vec<Fact> {
    let stated =
        snapshot.scenario().layers().flat_map(|layer| snapshot.knowledge().database.stated(layer, predicate, pattern));
    let mut facts: Vec<Fact> = stated.map(|(fact, _)| fact).collect();
    facts.dedup();
    facts
}

fn fact_lines(facts: &[Fact], most: usize) -> Vec<Line> {
    let heading = (!facts.is_empty()).then(|| line(1, message!(heading_stated_facts, count = facts.len())));
    let more = (facts.len() > most).then(|| line(2, message!(and_more, count = facts.len() - most)));
    heading.into_iter().chain(facts.iter().take(most).map(|fact| line(2, fact))).chain(more).collect()
}

fn clause_lines(snapshot: &Snapshot, predicate: Predicate) -> Vec<Line> {
    let defines = |declaration: &&Declaration| matches!(declaration, Declaration::Clause(clause) if clause.head.predicate() == predicate);
    snapshot.ontology().about(predicate.name).filter(defines).map(|clause| line(1, clause.clone())).collect()
}
