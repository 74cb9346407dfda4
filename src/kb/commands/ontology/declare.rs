//! Declarations: concepts, features, clauses, written rules, tasks, opinions, parameters and tests.

use std::sync::Arc;

use super::parameters::make_way_for;
use crate::engine::check_safety;
use crate::kb::checks::opinions::check_opinion;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::scenario_exists;
use crate::kb::snapshot::usage::check_arity;
use crate::kb::transaction::Transaction;
use crate::model::{
    Claim, Declaration, Field, Literal, Message, Origin, Result, Rule, Scenario, Term, Value, Var, error, message,
    nearest,
};
use crate::reduce::StepPredicate;

pub fn declare(transaction: &mut Transaction, declarations: &[Declaration]) -> Result<Response> {
    let mut response = Response::default();
    let declarations =
        &Vec::from_iter(declarations.iter().map(|declaration| declaration.made_in(transaction.scenario())));
    if let Some(Declaration::Parameter(first)) = declarations.first().filter(|_| !transaction.is_in_file()) {
        response.notes.extend(make_way_for(transaction, *first, declarations));
    }
    for declaration in declarations {
        if let Some(scenario) = declaration.scenario().filter(|&one| !scenario_exists(transaction.ontology(), one)) {
            transaction.declare(Declaration::Scenario(scenario), Origin::TYPED);
        }
        let mut declaration = declaration.clone();
        match &mut declaration {
            Declaration::Clause(clause) => {
                check_safety(&clause.head.vars().collect::<Vec<_>>(), &clause.body, &[])?;
                check_arity(transaction, clause.head.predicate())?;
                transaction.declare(Declaration::Relation(clause.head.predicate()), Origin::TYPED);
                response.notes.extend(unknown_in(transaction, &clause.body));
            }
            Declaration::Rule(rule) => {
                let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
                let needed: Vec<Var> = rule.step.vars().chain(worded.filter_map(Term::var)).collect();
                check_safety(&needed, &rule.main.relations, &rule.step.task.vars().collect::<Vec<_>>())?;
                Arc::make_mut(rule).name = name_for(transaction, rule)?;
                response.notes.extend((!transaction.is_in_file()).then(|| message!(rule_written, rule = rule.name)));
                response.notes.extend(unknown_in(transaction, &rule.main.relations));
            }
            Declaration::Expectation(test) => {
                if let Claim::Conditions(body) = &test.claim {
                    check_safety(&[], body, &[])?;
                }
                response.hint = (!transaction.is_in_file()).then(|| message!(hint_run_tests));
            }
            // A file may mean two concepts to be equivalent.
            &mut Declaration::Subconcept { concept, parent }
                if !transaction.is_in_file() && transaction.ontology().with_ancestors([parent]).contains(&concept) =>
            {
                return Err(error!(concepts_in_cycle, concept, parent).blaming(parent));
            }
            Declaration::Key { relation, .. } => check_arity(transaction, *relation)?,
            Declaration::Opinion(opinion) => {
                check_opinion(opinion)?;
                response.notes.extend(unknown_in(transaction, &opinion.when));
            }
            Declaration::Task(wording) | Declaration::Solution(wording) => {
                let name = wording.name;
                let (task, solution) = (transaction.ontology().task(name), transaction.ontology().solution(name));
                if if matches!(declaration, Declaration::Task(_)) { solution } else { task }.is_some() {
                    return Err(error!(task_and_solution, name).blaming(name));
                }
            }
            _ => {}
        }
        for outdated in outdated_by(transaction, &declaration, declarations) {
            transaction.undeclare(&outdated);
        }
        let origin = transaction.ontology().next_origin(&declaration, transaction.loader.origin());
        transaction.declare(declaration, origin);
    }
    response.notes.extend(note_on_reach(transaction, declarations));
    Ok(response)
}

/// A note that a declaration holds in every scenario. Someone typing in a scenario may expect it to stay there, as a
/// fact does.
pub fn note_on_reach(view: &TransactionView, declarations: &[Declaration]) -> Option<Message> {
    let is_common = declarations.iter().any(|one| !matches!(one, Declaration::Scenario(_)) && one.scenario().is_none());
    (is_common && !view.is_in_file() && view.scenario() != Scenario::SHARED)
        .then(|| message!(holds_in_every_scenario, scenario = view.scenario()))
}

/// A written rule keeps its name when its file is edited, so that its cases stay with it.
fn name_for(view: &TransactionView, rule: &Rule) -> Result<Value> {
    let knowledge = view.knowledge();
    if rule.name != Value::UNKNOWN {
        if knowledge.teachings.rule(rule.name).is_some() {
            return Err(error!(rule_name_taken, rule = rule.name).blaming(rule.name));
        }
        return Ok(rule.name);
    }
    let same = |other: &Rule| Rule { name: other.name, ..rule.clone() } == *other;
    let former = view.loader.current().into_iter().flat_map(|open| &open.former_rules);
    let mut unclaimed = former.filter(|old| knowledge.rule(old.name).is_none());
    let standing = knowledge.rules_where(same).first().copied();
    let known = standing.or(unclaimed.clone().find(|old| same(old))).or(unclaimed.find(|old| old.step == rule.step));
    let next = [knowledge, &view.before.knowledge].map(|knowledge| knowledge.next_rule_name());
    Ok(known.map_or_else(|| std::cmp::max_by_key(next[0], next[1], |&name| Rule::number(name)), |rule| rule.name))
}

/// The declarations that `new` replaces. `statement` is everything that is declared along with it.
fn outdated_by(view: &TransactionView, new: &Declaration, statement: &[Declaration]) -> Vec<Declaration> {
    let ontology = view.ontology();
    let typed = |old: &Declaration| !view.is_in_file() && ontology.origins(old) == [Origin::TYPED];
    let replaces = |old: &&Declaration| match (new, *old) {
        _ if *old == new || statement.contains(old) => false,
        (Declaration::Task(_), Declaration::Task(_)) | (Declaration::Solution(_), Declaration::Solution(_)) => true,
        (Declaration::Prefix { prefix, .. }, Declaration::Prefix { prefix: other, .. }) => prefix == other,
        (Declaration::Rule(rule), Declaration::Rule(other)) => rule.name == other.name,
        (Declaration::Domain { feature, .. }, Declaration::Domain { feature: other, .. })
        | (Declaration::Range { feature, .. }, Declaration::Range { feature: other, .. }) => {
            feature == other && typed(old)
        }
        _ => false,
    };
    match new {
        Declaration::Task(wording) | Declaration::Solution(wording) => {
            ontology.about(wording.name).filter(replaces).cloned().collect()
        }
        Declaration::Domain { feature, .. } | Declaration::Range { feature, .. } => {
            ontology.about(*feature).filter(replaces).cloned().collect()
        }
        Declaration::Prefix { .. } | Declaration::Rule(_) => ontology.general().filter(replaces).cloned().collect(),
        _ => Vec::new(),
    }
}

/// At the prompt, a warning that a rule reads what nothing defines yet. It is no error, as
/// mutually recursive clauses have to be typed one by one.
fn unknown_in(view: &TransactionView, body: &[Literal]) -> Option<Message> {
    let mut unknown = Vec::new();
    for literal in body.iter().filter(|_| !view.is_in_file()) {
        literal.visit_atoms(&mut |atom| {
            unknown.extend(Some(atom.predicate()).filter(|&predicate| !view.ontology().knows(predicate)))
        });
    }
    unknown.retain(|&predicate| !StepPredicate::includes(predicate));
    let first = unknown.first()?.name;
    let near =
        nearest(&first.to_string(), view.ontology().predicates().into_iter().map(|known| known.name.to_string()));
    let relations =
        unknown.iter().map(|predicate| message!(relation_with_arity, name = predicate.name, arity = predicate.arity));
    Some(message!(reads_undefined, relations = Field::first(5, relations), suggestion = near.first()))
}
