//! Lists of what the ontology has: concepts, features, clauses, tasks, scenarios and files.

use std::collections::{BTreeMap, BTreeSet};

use crate::kb::results::{Reply, table_or_note};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::is_counted;
use crate::kb::snapshot::scenarios::scenarios;
use crate::model::{
    Atom, Cell, Check, Declaration, Literal, Predicate, Quality, Rule, Scenario, Source, Table, Term, Test, Value,
    Wording,
};

pub fn list_concepts(snapshot: &Snapshot) -> Reply {
    let (ontology, names, stated) = (snapshot.ontology(), snapshot.names(), stated_counts(snapshot));
    let mut table = Table::new(&["concept", "parents", "stated", "typed"]);
    for predicate in ontology.predicates().into_iter().filter(|one| one.arity == 1 && ontology.is_concept(one.name)) {
        let count = stated.get(&predicate).copied().unwrap_or(0);
        table.push([
            names.cell(predicate.name),
            names.cells(ontology.parent_concepts(predicate.name)),
            count.into(),
            snapshot.typed_cell(predicate.name),
        ]);
    }
    table_or_note(table, &["concept", "parents", "stated"], "There are no concepts yet.")
}

pub fn list_features(snapshot: &Snapshot) -> Reply {
    const COLUMNS: [&str; 7] = ["feature", "domain", "range", "parents", "qualities", "stated", "typed"];
    let (ontology, names, stated) = (snapshot.ontology(), snapshot.names(), stated_counts(snapshot));
    let mut table = Table::new(&COLUMNS);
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
        table.push([
            names.cell(name),
            names.cells(BTreeSet::from_iter(ontology.domain(name).into_iter().chain(ontology.tables_with(name)))),
            Cell::list(ontology.range(name).into_iter().map(|range| names.printer().range(range))),
            names.cells(ontology.parent_features(name)),
            Cell::list(qualities.chain(snapshot.knowledge().teachings.feature(name).map(|_| "elicited"))),
            stated.get(&predicate).copied().unwrap_or(0).into(),
            snapshot.typed_cell(name),
        ]);
    }
    table_or_note(table, &COLUMNS[..6], "There are no features yet.")
}

pub fn list_clauses(snapshot: &Snapshot, name: Option<Value>) -> Reply {
    let mut table = Table::new(&["clause", "source"]);
    let clauses = snapshot.ontology().declarations().filter_map(|(declaration, origins)| match declaration {
        Declaration::Clause(clause) if name.is_none_or(|name| clause.head.name == name) => Some((clause, origins)),
        _ => None,
    });
    let mut clauses = Vec::from_iter(clauses);
    // In the order in which they decide.
    clauses.sort_by_key(|(clause, origins)| (clause.head.name, origins[0]));
    for (clause, origins) in clauses {
        table.push([snapshot.names().printer().clause(clause).into(), Cell::list(origins.iter().map(Cell::text))]);
    }
    let none = table.rows.is_empty();
    let reply = table_or_note(table, &["clause", "source"], "There are no such clauses.");
    if none { reply } else { reply.hinting("`retract` before a clause removes it.") }
}

pub fn list_tasks(snapshot: &Snapshot) -> Reply {
    let names = snapshot.names();
    let mut table = Table::new(&["kind", "name", "form", "text", "rules", "takes"]);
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
        let rules = Cell::list(rules.iter().map(|rule| Cell::text(rule.name)));
        table.push([
            kind.into(),
            Cell::text(wording.name),
            names.printer().task_pattern(&form).into(),
            names.sentence(&form).into(),
            rules,
            likely_concepts(snapshot, wording),
        ]);
    }
    table_or_note(
        table,
        &["kind", "form", "text", "rules"],
        "There are no tasks yet; `help task.` shows how to declare one.",
    )
}

pub fn list_scenarios(snapshot: &Snapshot) -> Reply {
    let relations = snapshot.knowledge().database.relations();
    let mut table = Table::new(&["scenario", "facts", "cases", "current"]);
    for scenario in [Scenario::SHARED].into_iter().chain(scenarios(snapshot)) {
        let facts: usize = relations.iter().filter(|(layer, ..)| *layer == scenario).map(|(.., rows)| rows).sum();
        let cases = snapshot.knowledge().teachings.cases().filter(|case| case.scenario == scenario).count();
        table.push([Cell::text(scenario.0), facts.into(), cases.into(), (scenario == snapshot.scenario()).into()]);
    }
    table_or_note(table, &["scenario", "facts", "cases", "current"], "")
}

pub fn list_files(snapshot: &Snapshot) -> Reply {
    let mut counts = BTreeMap::<Source, (usize, usize)>::new();
    for batch in snapshot.knowledge().database.batches(None).into_iter().filter(is_counted) {
        counts.entry(batch.source).or_default().0 += batch.len();
    }
    for origin in snapshot.ontology().declarations().flat_map(|(_, origins)| origins) {
        counts.entry(origin.source).or_default().1 += 1;
    }
    let mut table = Table::new(&["file", "facts", "declarations"]);
    for (path, (facts, declarations)) in
        counts.into_iter().filter_map(|(source, counts)| Some((source.path()?, counts)))
    {
        table.push([path.into(), facts.into(), declarations.into()]);
    }
    table_or_note(table, &["file", "facts", "declarations"], "No file has stated anything.")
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
fn likely_concepts(snapshot: &Snapshot, wording: &Wording) -> Cell {
    let rules = snapshot.knowledge().rules();
    Cell::list(wording.parameters.iter().enumerate().map(|(position, parameter)| {
        let named = Some(Value::name(parameter.name())).filter(|&name| snapshot.ontology().is_concept(name));
        let by_rule = |rule: &Rule| {
            let term = *rule.step.parts().find(|part| part.name == wording.name)?.terms.get(position)?;
            concept_required(snapshot, rule, term)
        };
        let concept = named.or_else(|| rules.iter().find_map(|rule| by_rule(rule)));
        concept.map_or(Cell::Null, |concept| snapshot.typed_cell(concept))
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
