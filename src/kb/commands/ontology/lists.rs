//! Lists of what the ontology has: concepts, features, clauses, tasks, scenarios and files.

use std::collections::{BTreeMap, BTreeSet};

use crate::kb::results::{ClauseRow, ConceptRow, FeatureRow, FileRow, Output, Response, ScenarioRow, TaskRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::is_counted;
use crate::kb::snapshot::scenarios::scenarios;
use crate::model::{
    Atom, Check, Declaration, Literal, Predicate, Quality, Rule, Scenario, Source, TaskWording, Term, Test, Value,
    message,
};

pub fn list_concepts(snapshot: &Snapshot) -> Response {
    let (ontology, stated) = (snapshot.ontology(), stated_counts(snapshot));
    let concepts = ontology.predicates().into_iter().filter(|one| one.arity == 1 && ontology.is_concept(one.name));
    let rows = concepts.map(|predicate| ConceptRow {
        concept: predicate.name,
        parents: ontology.parent_concepts(predicate.name).collect(),
        stated: stated.get(&predicate).copied().unwrap_or(0),
        typed: predicate.name,
    });
    Response::of(Output::Concepts(rows.collect())).if_empty(message!(no_concepts))
}

pub fn list_features(snapshot: &Snapshot) -> Response {
    let (ontology, stated, mut rows) = (snapshot.ontology(), stated_counts(snapshot), Vec::new());
    for predicate in ontology.predicates().into_iter().filter(|one| one.arity == 2 && !one.name.is_rdf_machinery()) {
        let name = predicate.name;
        let qualities = [
            (Quality::Single, "single"),
            (Quality::Open, "open"),
            (Quality::Symmetric, "symmetric"),
            (Quality::Transitive, "transitive"),
        ];
        let qualities =
            qualities.into_iter().filter(|&(quality, _)| ontology.has_quality(name, quality)).map(|(_, word)| word);
        rows.push(FeatureRow {
            feature: name,
            domain: Vec::from_iter(BTreeSet::from_iter(
                ontology.domain(name).into_iter().chain(ontology.tables_with(name)),
            )),
            range: Vec::from_iter(ontology.range(name)),
            parents: Vec::from_iter(ontology.parent_features(name)),
            qualities: qualities.chain(snapshot.knowledge().teachings.feature(name).map(|_| "elicited")).collect(),
            stated: stated.get(&predicate).copied().unwrap_or(0),
            typed: name,
        });
    }
    Response::of(Output::Features(rows)).if_empty(message!(no_features))
}

pub fn list_clauses(snapshot: &Snapshot, name: Option<Value>) -> Response {
    let clauses = snapshot.ontology().declarations().filter_map(|(declaration, origins)| match declaration {
        Declaration::Clause(clause) if name.is_none_or(|name| clause.head.name == name) => Some((clause, origins)),
        _ => None,
    });
    let mut clauses = Vec::from_iter(clauses);
    // In the order in which they decide.
    clauses.sort_by_key(|(clause, origins)| (clause.head.name, origins[0]));
    let hint = (!clauses.is_empty()).then(|| message!(hint_retract_clause));
    let rows =
        clauses.into_iter().map(|(clause, origins)| ClauseRow { clause: clause.clone(), source: origins.to_vec() });
    Response::of(Output::Clauses(rows.collect())).if_empty(message!(no_clauses)).hinting(hint)
}

pub fn list_tasks(snapshot: &Snapshot) -> Response {
    let names = snapshot.names();
    let mut rows = Vec::new();
    for (declaration, _) in snapshot.ontology().declarations() {
        let (kind, wording) = match declaration {
            Declaration::Task(wording) => ("task", wording),
            Declaration::Solution(wording) => ("solution", wording),
            _ => continue,
        };
        let form = Atom::new(wording.name, wording.parameters.iter().copied().map(Term::Var));
        let rules = snapshot.knowledge().rules_where(|rule| match kind {
            "task" => rule.step.task.name == wording.name,
            _ => rule.step.then.iter().any(|result| result.name == wording.name),
        });
        let rules = rules.iter().map(|rule| rule.name).collect();
        rows.push(TaskRow {
            kind,
            name: wording.name,
            text: names.sentence(&form),
            form,
            rules,
            takes: likely_concepts(snapshot, wording),
        });
    }
    Response::of(Output::Tasks(rows)).if_empty(message!(no_tasks))
}

pub fn list_scenarios(snapshot: &Snapshot) -> Response {
    let relations = snapshot.knowledge().database.relations();
    let mut rows = Vec::new();
    for scenario in [Scenario::SHARED].into_iter().chain(scenarios(snapshot)) {
        let facts: usize = relations.iter().filter(|(layer, ..)| *layer == scenario).map(|(.., rows)| rows).sum();
        let cases = snapshot.knowledge().teachings.cases.iter().filter(|case| case.scenario == scenario).count();
        rows.push(ScenarioRow { scenario, facts, cases, current: scenario == snapshot.scenario() });
    }
    Response::of(Output::Scenarios(rows))
}

pub fn list_files(snapshot: &Snapshot) -> Response {
    let mut counts = BTreeMap::<Source, (usize, usize)>::new();
    for batch in snapshot.knowledge().database.batches(None).into_iter().filter(is_counted) {
        counts.entry(batch.source).or_default().0 += batch.len();
    }
    for origin in snapshot.ontology().declarations().flat_map(|(_, origins)| origins) {
        counts.entry(origin.source).or_default().1 += 1;
    }
    let rows = counts
        .into_iter()
        .filter_map(|(source, (facts, declarations))| Some(FileRow { file: source.path()?, facts, declarations }));
    Response::of(Output::Files(rows.collect())).if_empty(message!(no_files))
}

/// How many facts of each predicate are stated in the present scenario.
fn stated_counts(snapshot: &Snapshot) -> BTreeMap<Predicate, usize> {
    let mut counts = BTreeMap::new();
    for (layer, predicate, rows) in snapshot.knowledge().database.relations() {
        if snapshot.scenario().layers().any(|visible| visible == layer) {
            *counts.entry(predicate).or_default() += rows;
        }
    }
    counts
}

/// For each parameter of a task or solution, the concept that its objects are likely to be in.
fn likely_concepts(snapshot: &Snapshot, wording: &TaskWording) -> Vec<Option<Value>> {
    let rules = snapshot.knowledge().rules();
    Vec::from_iter(wording.parameters.iter().enumerate().map(|(position, parameter)| {
        let named = Some(Value::name(parameter.name())).filter(|&name| snapshot.ontology().is_concept(name));
        let by_rule = |rule: &Rule| {
            let term = *rule.step.parts().find(|part| part.name == wording.name)?.terms.get(position)?;
            concept_required(snapshot, rule, term)
        };
        named.or_else(|| rules.iter().find_map(|rule| by_rule(rule)))
    }))
}

fn concept_required(snapshot: &Snapshot, rule: &Rule, term: Term) -> Option<Value> {
    let tested = |test: &Test| match test.check {
        Check::Is(concept) if Term::Var(test.var) == term => Some(concept),
        _ => None,
    };
    let related = |literal: &Literal| match literal {
        Literal::Atom(atom) if atom.terms == [term] => Some(atom.name),
        Literal::Atom(atom) if atom.terms[0] == term => snapshot.ontology().domain(atom.name).first().copied(),
        _ => None,
    };
    let bounds = rule.main.bounds.as_ref()?;
    let widest_first = bounds.upper.iter().flatten().chain(&bounds.lower).filter_map(tested);
    widest_first.chain(rule.main.relations.iter().filter_map(related)).next()
}
