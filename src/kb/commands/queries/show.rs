//! `show`: a rule, concept, feature, task or object, so that a non-programmer can follow it.

use std::sync::Arc;

use crate::kb::explain::conditions::{clause_in_words, feature_bounds_in_words, literal_in_words, tests_in_words};
use crate::kb::explain::rule_lists::{show_listed_rule, show_outcome};
use crate::kb::results::{Lines, Reply, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Sign, exceptions};
use crate::model::{Condition, Declaration, Error, Fact, Predicate, Provenance, Result, Rule, Value, Verdict};

/// How many items of a list are shown.
const SHOWN: usize = 20;

pub fn show(snapshot: &Snapshot, name: Value) -> Result<Reply> {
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
    lines.extend(show_object(snapshot, name)?);
    if lines.is_empty() {
        let rules = snapshot.knowledge().rules().into_iter().map(|rule| rule.name);
        let known = rules.chain(snapshot.ontology().predicates().into_iter().map(|predicate| predicate.name));
        return Err(Error::new(format!("nothing is known of `{name}`"))
            .suggesting(name, known.chain(snapshot.names().name_index.names())));
    }
    Ok(Reply::outline(lines))
}

fn show_rule(snapshot: &Snapshot, rule: &Arc<Rule>) -> Result<Lines> {
    let names = snapshot.names();
    let count = |verdict| {
        snapshot.knowledge().teachings.cases_of_rule(rule.name).filter(|case| case.verdict == verdict).count()
    };
    let cases = format!("{} accepted and {} rejected", count(Verdict::Accepted), count(Verdict::Rejected));
    let heading = match rule.provenance {
        Provenance::Written => format!("Rule {}, written", rule.name),
        Provenance::Taught { .. } => format!("Rule {}, taught; its cases: {cases}", rule.name),
        Provenance::Learned { .. } => format!("Rule {}, learned from past decisions", rule.name),
        Provenance::Edited { .. } => format!("Rule {}, as you changed it; its cases: {cases}", rule.name),
    };
    let mut lines = vec![(0, heading), (1, format!("Task: {}", names.sentence(&rule.step.task)))];
    for (label, template) in [("Question", &rule.question), ("Answer", &rule.answer)] {
        lines.extend(template.as_ref().map(|template| (1, format!("{label}: {}", names.fill(template, |term| term)))));
    }
    lines.extend(rule.step.then.iter().map(|result| (1, format!("Then: {}", names.sentence(result)))));
    lines.extend((!rule.tags.is_empty()).then(|| (1, format!("Tags: {}", listed(&rule.tags, SHOWN)))));
    let main = ["When", "It is sure if also (lower bound)", "It is plausible if at least (upper bound)"];
    let listed = show_listed_rule(snapshot, rule.name)?;
    let excepts = if listed.is_some() { &[][..] } else { &rule.except_when };
    lines.extend(listed.unwrap_or_else(|| show_condition(snapshot, &rule.main, main, 1)));
    for condition in excepts.iter().filter(|condition| condition.bounds.is_some()) {
        let except = [
            "Except when",
            "which blocks it if also (lower bound)",
            "and leaves it only plausible if at least (upper bound)",
        ];
        lines.extend(show_condition(snapshot, condition, except, 2));
    }
    let found = exceptions(snapshot.knowledge(), rule);
    lines.extend((!found.is_empty()).then(|| (1, "Exceptions".to_owned())));
    for exception in found.iter().take(SHOWN) {
        let verdict = if exception.sign == Sign::Negative { "wrong" } else { "right" };
        lines.push((2, format!("{verdict}: {}", names.step_sentence(&exception.case.step))));
    }
    lines.extend((found.len() > SHOWN).then(|| (2, format!("and {} more", found.len() - SHOWN))));
    Ok(lines)
}

fn show_condition(
    snapshot: &Snapshot,
    condition: &Condition,
    [relations, lower, upper]: [&str; 3],
    depth: usize,
) -> Lines {
    let mut lines = Vec::new();
    let mut section = |depth, heading: &str, items: Vec<String>, if_empty: &str| {
        lines.push((depth, heading.to_owned()));
        let items = if items.is_empty() { vec![if_empty.to_owned()] } else { items };
        lines.extend(items.into_iter().map(|item| (depth + 1, item)));
    };
    section(
        1,
        relations,
        condition.relations.iter().map(|literal| literal_in_words(snapshot, literal)).collect(),
        "always",
    );
    match &condition.bounds {
        None => section(depth, "It proposes nothing", Vec::new(), "no accepted case supports it"),
        Some(bounds) if bounds.lower.is_empty() => {}
        Some(bounds) if bounds.upper.iter().eq(bounds.lower.chunks(1)) && depth > 1 => {
            lines.extend(tests_in_words(snapshot, &bounds.lower).into_iter().map(|test| (2, test)));
        }
        Some(bounds) => {
            section(depth, lower, tests_in_words(snapshot, &bounds.lower), "");
            section(
                depth,
                upper,
                bounds.upper.iter().map(|clause| clause_in_words(snapshot, clause)).collect(),
                "whatever the objects are",
            );
        }
    }
    lines
}

fn show_task(snapshot: &Snapshot, name: Value) -> Lines {
    let names = snapshot.names();
    let wordings =
        snapshot.ontology().about(name).filter(|one| matches!(one, Declaration::Task(_) | Declaration::Solution(_)));
    let mut lines: Lines = wordings.map(|wording| (0, names.printer().declaration(wording))).collect();
    let rules = snapshot.knowledge().rules_where(|rule| {
        rule.step.parts().any(|part| part.name == name) && snapshot.knowledge().teachings.list_with(rule.name).is_none()
    });
    lines.extend(rules.iter().map(|rule| (1, format!("{}: {}", rule.name, names.printer().pattern(&rule.step)))));
    lines
}

fn show_concept(snapshot: &Snapshot, name: Value) -> Result<Lines> {
    let (ontology, names) = (snapshot.ontology(), snapshot.names());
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
    let sections: [(String, Vec<Value>); 4] = [
        ("Below".to_owned(), ontology.parent_concepts(name).collect()),
        ("Above".to_owned(), ontology.child_concepts(name).collect()),
        ("Features".to_owned(), features.collect()),
        (counted(members.len(), "instance"), members.iter().map(|row| row[0]).collect()),
    ];
    let mut lines = vec![(
        0,
        format!("{} {}", if ontology.is_concept(name) { "Concept" } else { "Predicate" }, names.printer().value(name)),
    )];
    for (label, values) in sections.into_iter().filter(|(_, values)| !values.is_empty()) {
        lines.push((
            1,
            format!("{label}: {}", listed(values.into_iter().map(|value| names.printer().value(value)), SHOWN)),
        ));
    }
    lines.extend(clause_lines(snapshot, Predicate::concept(name)));
    Ok(lines)
}

fn show_relation(snapshot: &Snapshot, name: Value) -> Lines {
    let (ontology, names, teachings) = (snapshot.ontology(), snapshot.names(), &snapshot.knowledge().teachings);
    let mut lines = Vec::new();
    for predicate in (2..=8).map(|arity| Predicate { name, arity }).filter(|&predicate| ontology.knows(predicate)) {
        let kind = if predicate.arity == 2 { "Feature" } else { "Relation" };
        lines.push((
            0,
            format!(
                "{kind} {}{}",
                names.printer().value(name),
                if teachings.feature(name).is_some() { ", elicited" } else { "" }
            ),
        ));
        lines.extend(
            teachings
                .feature(name)
                .into_iter()
                .flat_map(|learned| feature_bounds_in_words(snapshot, learned))
                .map(|line| (1, line)),
        );
        let says_more = |declaration: &&Declaration| {
            !matches!(
                declaration,
                Declaration::Relation(_) | Declaration::Feature(_) | Declaration::Clause(_) | Declaration::Table(_)
            ) && declaration.predicates().first() == Some(&predicate)
        };
        lines.extend(
            ontology.about(name).filter(says_more).map(|declaration| (1, names.printer().declaration(declaration))),
        );
        lines.extend(
            ontology
                .tables_with(name)
                .map(|concept| (1, format!("A column of the table of {}", names.printer().value(concept)))),
        );
        lines.extend(clause_lines(snapshot, predicate));
        let readers =
            listed(snapshot.knowledge().rules_where(|rule| rule.reads(name)).iter().map(|rule| rule.name), SHOWN);
        lines.extend((!readers.is_empty()).then(|| (1, format!("Read by {readers}"))));
        let mut facts = stated_here(snapshot, predicate, &vec![None; predicate.arity.into()]);
        facts.extend(stated_here(snapshot, Predicate::ABSENT, &[Some(name), None]));
        lines.extend(fact_lines(snapshot, &facts));
    }
    lines
}

fn show_object(snapshot: &Snapshot, name: Value) -> Result<Lines> {
    let mut facts = stated_here(snapshot, Predicate::ABSENT, &[None, Some(name)]);
    for predicate in
        snapshot.ontology().predicates().into_iter().filter(|one| one.arity > 1 && !one.name.is_rdf_machinery())
    {
        for position in 0..usize::from(predicate.arity) {
            let mut pattern = vec![None; predicate.arity.into()];
            pattern[position] = Some(name);
            facts.extend(stated_here(snapshot, predicate, &pattern));
        }
    }
    facts.sort_by_key(|fact| fact.values[0] != name);
    let concepts =
        snapshot.ontology().most_specific(snapshot.reasoner().evaluator(snapshot.scenario()).concepts_of(name)?);
    if facts.is_empty() && concepts.is_empty() {
        return Ok(Vec::new());
    }
    let names = snapshot.names();
    let concepts = listed(concepts.into_iter().map(|concept| names.printer().value(concept)), SHOWN);
    let heading =
        format!("Object {}{}{concepts}", names.printer().value(name), if concepts.is_empty() { "" } else { ": " });
    Ok([vec![(0, heading)], fact_lines(snapshot, &facts)].concat())
}

fn stated_here(snapshot: &Snapshot, predicate: Predicate, pattern: &[Option<Value>]) -> Vec<Fact> {
    let stated =
        snapshot.scenario().layers().flat_map(|layer| snapshot.knowledge().database.stated(layer, predicate, pattern));
    let mut facts: Vec<Fact> = stated.map(|(fact, _)| fact).collect();
    facts.dedup();
    facts
}

fn fact_lines(snapshot: &Snapshot, facts: &[Fact]) -> Lines {
    const FACTS_SHOWN: usize = 3 * SHOWN;
    let names = snapshot.names();
    let heading = (!facts.is_empty()).then(|| (1, counted(facts.len(), "stated fact")));
    let more = (facts.len() > FACTS_SHOWN).then(|| (2, format!("and {} more", facts.len() - FACTS_SHOWN)));
    heading
        .into_iter()
        .chain(facts.iter().take(FACTS_SHOWN).map(|fact| (2, names.printer().fact(fact))))
        .chain(more)
        .collect()
}

fn clause_lines(snapshot: &Snapshot, predicate: Predicate) -> Lines {
    let defines = |declaration: &&Declaration| matches!(declaration, Declaration::Clause(clause) if clause.head.predicate() == predicate);
    snapshot
        .ontology()
        .about(predicate.name)
        .filter(defines)
        .map(|clause| (1, snapshot.names().printer().declaration(clause)))
        .collect()
}
