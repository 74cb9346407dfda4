//! Lists of what the ontology has: concepts, features, clauses, tasks, scenarios and files.

use std::collections::{BTreeMap, BTreeSet};

use super::Reply;
use super::cases::listing;
use super::transaction::Transaction;
use crate::model::{Atom, Cell, Declaration, Predicate, Quality, Scenario, Source, Table, Term, Value};

impl Transaction {
    pub(super) fn list_concepts(&self) -> Reply {
        let (ontology, voice, stated) = (self.ontology(), self.voice(), self.stated_counts());
        let mut table = Table::new(&["concept", "parents", "stated", "typed"]);
        for predicate in ontology.predicates().into_iter().filter(|one| one.arity == 1 && ontology.is_concept(one.name))
        {
            let count = stated.get(&predicate).copied().unwrap_or(0);
            table.push([
                voice.cell(predicate.name),
                voice.cells(ontology.parent_concepts(predicate.name)),
                count.into(),
                self.typed(predicate.name),
            ]);
        }
        listing(table, &["concept", "parents", "stated"], "There are no concepts yet.")
    }

    pub(super) fn list_features(&self) -> Reply {
        const COLUMNS: [&str; 7] = ["feature", "domain", "range", "parents", "qualities", "stated", "typed"];
        let (ontology, voice, stated) = (self.ontology(), self.voice(), self.stated_counts());
        let mut table = Table::new(&COLUMNS);
        for predicate in ontology.predicates().into_iter().filter(|one| one.arity == 2 && !one.name.is_rdf_machinery())
        {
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
                voice.cell(name),
                voice.cells(BTreeSet::from_iter(ontology.domain(name).into_iter().chain(ontology.tables_with(name)))),
                Cell::list(ontology.range(name).into_iter().map(|range| voice.printer().range(range))),
                voice.cells(ontology.parent_features(name)),
                Cell::list(qualities.chain(self.knowledge().teachings.feature(name).map(|_| "elicited"))),
                stated.get(&predicate).copied().unwrap_or(0).into(),
                self.typed(name),
            ]);
        }
        listing(table, &COLUMNS[..6], "There are no features yet.")
    }

    pub(super) fn list_clauses(&self, name: Option<Value>) -> Reply {
        let mut table = Table::new(&["clause", "source"]);
        let clauses = self.ontology().declarations().filter_map(|(declaration, origins)| match declaration {
            Declaration::Clause(clause) if name.is_none_or(|name| clause.head.name == name) => Some((clause, origins)),
            _ => None,
        });
        let mut clauses = Vec::from_iter(clauses);
        // In the order in which they decide.
        clauses.sort_by_key(|(clause, origins)| (clause.head.name, origins[0]));
        for (clause, origins) in clauses {
            table.push([self.voice().printer().clause(clause).into(), Cell::list(origins.iter().map(Cell::text))]);
        }
        let none = table.rows.is_empty();
        let reply = listing(table, &["clause", "source"], "There are no such clauses.");
        if none { reply } else { reply.hinting("`retract` before a clause removes it.") }
    }

    pub(super) fn list_tasks(&self) -> Reply {
        let voice = self.voice();
        let mut table = Table::new(&["kind", "name", "form", "text", "rules", "takes"]);
        for (declaration, _) in self.ontology().declarations() {
            let (kind, wording) = match declaration {
                Declaration::Task(wording) => ("task", wording),
                Declaration::Solution(wording) => ("solution", wording),
                _ => continue,
            };
            let form = Atom::new(wording.name, wording.parameters.iter().copied().map(Term::Var));
            let rules = self.knowledge().rules_where(|rule| match kind {
                "task" => rule.step.task.name == wording.name,
                _ => rule.step.then.iter().any(|result| result.name == wording.name),
            });
            let rules = Cell::list(rules.iter().map(|rule| Cell::text(rule.name)));
            table.push([
                kind.into(),
                Cell::text(wording.name),
                voice.printer().task_pattern(&form).into(),
                voice.sentence(&form).into(),
                rules,
                self.likely_concepts(wording),
            ]);
        }
        listing(
            table,
            &["kind", "form", "text", "rules"],
            "There are no tasks yet; `help task.` shows how to declare one.",
        )
    }

    pub(super) fn list_scenarios(&self) -> Reply {
        let relations = self.knowledge().database.relations();
        let mut table = Table::new(&["scenario", "facts", "cases", "current"]);
        for scenario in [Scenario::SHARED].into_iter().chain(self.scenarios()) {
            let facts: usize = relations.iter().filter(|(layer, ..)| *layer == scenario).map(|(.., rows)| rows).sum();
            let cases = self.knowledge().teachings.cases().filter(|case| case.scenario == scenario).count();
            table.push([Cell::text(scenario.0), facts.into(), cases.into(), (scenario == self.scenario()).into()]);
        }
        listing(table, &["scenario", "facts", "cases", "current"], "")
    }

    pub(super) fn list_files(&self) -> Reply {
        let mut counts = BTreeMap::<Source, (usize, usize)>::new();
        for batch in self.knowledge().database.batches(None).into_iter().filter(super::loading::is_counted) {
            counts.entry(batch.source).or_default().0 += batch.len();
        }
        for origin in self.ontology().declarations().flat_map(|(_, origins)| origins) {
            counts.entry(origin.source).or_default().1 += 1;
        }
        let mut table = Table::new(&["file", "facts", "declarations"]);
        for (path, (facts, declarations)) in
            counts.into_iter().filter_map(|(source, counts)| Some((source.path()?, counts)))
        {
            table.push([path.into(), facts.into(), declarations.into()]);
        }
        listing(table, &["file", "facts", "declarations"], "No file has stated anything.")
    }

    /// How many facts of each predicate are stated in the present scenario.
    fn stated_counts(&self) -> BTreeMap<Predicate, usize> {
        let mut counts = BTreeMap::new();
        for (layer, predicate, rows) in self.knowledge().database.relations() {
            if self.scenario().layers().any(|visible| visible == layer) {
                *counts.entry(predicate).or_default() += rows;
            }
        }
        counts
    }
}
