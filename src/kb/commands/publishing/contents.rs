//! Gathers all that an outcome's decisions depend on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::inputs::{Reads, split_reads};
use super::readings::{origin_in_version, readings};
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Change, Declaration, Direction, FeatureSchema, Origin, OutcomeDefinition, Predicate, Range, Record, Result,
    Scenario, Value,
};
use crate::store::TreeForm;

/// The contents of a version, in a stable order, and what it reads.
pub fn gather(snapshot: &Snapshot, outcome: Value) -> Result<(Vec<Change>, Reads)> {
    let (knowledge, ontology) = (snapshot.knowledge(), snapshot.ontology());
    let steps = knowledge.outcome(outcome);
    let rules = knowledge.rules_where(|rule| steps.head_of(&rule.step).is_some());
    let (written, taught): (Vec<_>, Vec<_>) = rules.into_iter().cloned().partition(|rule| rule.is_written());
    // Where decisions were stored, and what learning may use, belong to the work on the rules.
    let definition = knowledge.teachings.outcome(outcome).map(|definition| {
        let mut definition = OutcomeDefinition { stored_in: Vec::new(), ..OutcomeDefinition::clone(definition) };
        for list in &mut definition.lists {
            (list.evidence, list.scenario) = (Default::default(), Scenario::SHARED);
        }
        Record::Outcome(Arc::new(definition))
    });
    let records = Vec::from_iter(taught.into_iter().map(Record::Rule).chain(definition));

    let mut declarations = BTreeSet::from_iter(written.into_iter().map(Declaration::Rule));
    let mut waiting = vec![outcome, steps.task, steps.solution, Predicate::same_as().name, Predicate::rdf_type().name];
    waiting.extend(snapshot.reasoner().subject_concepts(outcome));
    for tree in records.iter().map(Record::to_tree).chain(declarations.iter().map(Declaration::to_tree)) {
        tree?.visit_values(&mut |name| waiting.push(*name));
    }
    let mut seen = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        snapshot.budget().check()?;
        for declaration in ontology.about(name).filter(|_| !seen.contains(&name)) {
            let Some(needed) = needed_for(name, declaration)? else { continue };
            declarations.insert(declaration.clone());
            waiting.extend(needed);
        }
        seen.insert(name);
    }
    declarations.extend(ontology.general().filter(|one| matches!(one, Declaration::Prefix { .. })).cloned());

    let reads = split_reads(snapshot, outcome)?;
    let mut contents = Vec::new();
    for declaration in &declarations {
        let origins =
            BTreeSet::from_iter(ontology.origins(declaration).iter().map(|&it| origin_in_version(snapshot, it)));
        contents.extend(origins.into_iter().map(|it| Change::Declaration(Direction::Add, declaration.clone(), it)));
    }
    // A column's kind is told from its facts, which another store may not have.
    for feature in reads.inputs.iter().filter(|input| input.arity == 2).map(|input| input.name) {
        let kind = knowledge.database.feature_schema(feature).kind;
        let undeclared = kind.filter(|_| FeatureSchema::declared(ontology, feature).kind.is_none());
        let declaration = undeclared.map(|kind| Declaration::Range { feature, range: Range::Kind(kind) });
        contents.extend(declaration.map(|one| Change::Declaration(Direction::Add, one, Origin::TYPED)));
    }
    contents.extend(reads.fixed.iter().map(|batch| Change::Facts(Direction::Add, batch.clone())));
    let added = |record| Change::Record(Direction::Add, record);
    contents.extend(records.into_iter().map(added));
    contents.extend(readings(snapshot, &declarations, &contents)?.into_iter().map(added));
    Ok((contents, reads))
}

/// The other names that a declaration about `name` brings in; `None` if the meaning of `name` does not depend on it.
fn needed_for(name: Value, declaration: &Declaration) -> Result<Option<Vec<Value>>> {
    Ok(match *declaration {
        Declaration::Domain { feature, .. } | Declaration::Range { feature, .. } if feature != name => None,
        Declaration::Parameter(dated) if dated.scenario != Scenario::SHARED => None,
        Declaration::Table(ref layout) => Some(vec![layout.concept]),
        _ => {
            let mut names = Vec::new();
            declaration.to_tree()?.visit_values(&mut |other| names.push(*other));
            Some(names)
        }
    })
}
