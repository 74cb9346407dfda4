//! `forget concept`, `feature`, `object`, `task` and `scenario`: a name goes, with what is stated of it.
//!
//! A rule that reads the name stands in the way, since it would silently stop applying.

use std::sync::Arc;

use super::axioms::check_not_imported;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::check_scenario_exists;
use crate::kb::snapshot::usage::check_known;
use crate::kb::transaction::Transaction;
use crate::learn::forget_verdict;
use crate::model::{
    Case, CaseKind, Change, Declaration, Direction, FactBatch, Field, Origin, Predicate, Range, Record, Result,
    Scenario, Source, Value, error, message,
};
use crate::store::TreeForm;
use crate::syntax::Named;

pub fn forget_named(transaction: &mut Transaction, kind: Named, name: Value) -> Result<Response> {
    transaction.snapshot()?;
    check_is(transaction, kind, name)?;
    let declarations = declarations_of(transaction, kind, name)?;
    let parents =
        Vec::from_iter(transaction.ontology().parent_concepts(name).filter(|&it| it != Value::OBJECT && it != name));

    let is_about = |case: &&Arc<Case>| match kind {
        Named::Scenario => case.scenario.0 == name,
        Named::Object => case.step.parts().any(|part| part.values.contains(&name)),
        Named::Task => case.step.parts().any(|part| part.name == name),
        Named::Concept | Named::Feature => false,
    };
    let cases = Vec::from_iter(transaction.knowledge().teachings.cases.iter().filter(is_about).cloned());
    let verdicts = cases.iter().filter(|case| case.kind == CaseKind::Judged).count();
    let mut facts = 0;
    for batch in facts_of(transaction, kind, name) {
        facts += batch.len();
        for &parent in parents.iter().filter(|_| batch.predicate == Predicate::concept(name)) {
            let mut members = FactBatch::new(batch.scenario, Source::TYPED, Predicate::concept(parent));
            batch.rows().for_each(|(row, _)| members.push(row, 0));
            transaction.state_all(members);
        }
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
    }
    cases.iter().try_for_each(|case| transaction.with_draft(|draft, stamp| forget_verdict(draft, case, stamp)))?;
    for declaration in &declarations {
        transaction.undeclare(declaration);
        let inherited = parents.iter().filter_map(|&parent| passed_up(declaration, name, parent));
        Vec::from_iter(inherited).into_iter().for_each(|one| transaction.declare(one, Origin::TYPED));
    }
    for record in Vec::from_iter(transaction.knowledge().teachings.records()) {
        let is_own = match &record {
            Record::Feature(learned) => kind == Named::Feature && learned.name == name,
            Record::Home { scenario, .. } => kind == Named::Scenario && scenario.0 == name,
            _ => false,
        };
        if is_own {
            transaction.apply(Change::Record(Direction::Remove, record));
        }
    }
    if kind == Named::Scenario && transaction.scenario().0 == name {
        transaction.session_mut().scenario = Scenario::SHARED;
    }
    let note = message!(name_forgotten, name, facts, verdicts, parents);
    Ok(Response::saying(note).hinting(message!(hint_undo)))
}

fn check_is(view: &TransactionView, kind: Named, name: Value) -> Result<()> {
    match kind {
        _ if [Value::OBJECT, Scenario::SHARED.0].contains(&name) => Err(error!(name_reserved, name).blaming(name)),
        Named::Concept => check_known(view, Predicate::concept(name)),
        Named::Feature => check_known(view, Predicate::feature(name)),
        Named::Scenario => check_scenario_exists(view.ontology(), Scenario(name)),
        Named::Task if view.ontology().task(name).or(view.ontology().solution(name)).is_some() => Ok(()),
        Named::Object if view.name_index.is_stated(name) => Ok(()),
        Named::Task | Named::Object => Err(error!(name_unknown, name).blaming(name)),
    }
}

/// The declarations that go with the name. Fails if a rule, a test, a table or imported RDF has it.
fn declarations_of(view: &TransactionView, kind: Named, name: Value) -> Result<Vec<Declaration>> {
    let has_name = |change: Change| -> Result<bool> {
        let mut is_found = false;
        change.to_tree()?.visit_values(&mut |value| is_found |= *value == name);
        Ok(is_found)
    };
    let (mut own, mut users) = (Vec::new(), Vec::<Field>::new());
    for (declaration, origins) in view.ontology().declarations() {
        if kind == Named::Scenario {
            let is_own =
                *declaration == Declaration::Scenario(Scenario(name)) || declaration.scenario() == Some(Scenario(name));
            own.extend(is_own.then(|| declaration.clone()));
            continue;
        }
        if !has_name(Change::Declaration(Direction::Add, declaration.clone(), Origin::TYPED))? {
            continue;
        }
        match declaration {
            Declaration::Table(_) if kind != Named::Task => {
                return Err(error!(forgotten_name_in_table, name, file = origins[0].source.file_name()).blaming(name));
            }
            Declaration::Rule(rule) => users.push(rule.name.into()),
            Declaration::Clause(_) | Declaration::Opinion(_) | Declaration::Expectation(_) => {
                users.push(declaration.clone().into())
            }
            Declaration::Task(wording) | Declaration::Solution(wording) => {
                own.extend((kind == Named::Task && wording.name == name).then(|| declaration.clone()));
            }
            Declaration::Scenario(_) | Declaration::Parameter(_) => {}
            _ if matches!(kind, Named::Concept | Named::Feature) => {
                check_not_imported(view, declaration)?;
                own.push(declaration.clone());
            }
            _ => {}
        }
    }
    for rule in view.knowledge().teachings.rules().filter(|_| kind != Named::Scenario) {
        users.extend(has_name(Change::Record(Direction::Add, Record::Rule(rule.clone())))?.then(|| rule.name.into()));
    }
    let lists = view.knowledge().teachings.outcomes().flat_map(|definition| &definition.lists);
    let own_lists = lists.filter(|list| kind == Named::Concept && list.concept == name);
    users.extend(own_lists.flat_map(|list| &list.rules).map(|listed| Field::from(listed.name)));
    if users.is_empty() {
        Ok(own)
    } else {
        Err(error!(forgotten_name_in_use, name, users = Field::first(5, users)).blaming(name))
    }
}

/// In every scenario.
fn facts_of(view: &TransactionView, kind: Named, name: Value) -> Vec<FactBatch> {
    let batches = view.knowledge().database.batches_naming(&[name]).into_iter().map(|batch| {
        let is_own = |row: &[Value]| match kind {
            Named::Scenario => batch.scenario.0 == name,
            Named::Object => row.contains(&name),
            Named::Concept | Named::Feature => {
                batch.predicate.name == name || batch.predicate == Predicate::ABSENT && row[0] == name
            }
            Named::Task => false,
        };
        let mut own = FactBatch::new(batch.scenario, batch.source, batch.predicate);
        batch.rows().filter(|(row, _)| is_own(row)).for_each(|(row, line)| own.push(row, line));
        own
    });
    batches.filter(|batch| !batch.is_empty()).collect()
}

/// The declaration with `parent` in place of the concept that goes, where it still means something.
fn passed_up(declaration: &Declaration, gone: Value, parent: Value) -> Option<Declaration> {
    Some(match *declaration {
        Declaration::Subconcept { concept, .. } if concept != gone => Declaration::Subconcept { concept, parent },
        Declaration::Domain { feature, .. } => Declaration::Domain { feature, concept: parent },
        Declaration::Range { feature, .. } => Declaration::Range { feature, range: Range::Concept(parent) },
        _ => return None,
    })
}
