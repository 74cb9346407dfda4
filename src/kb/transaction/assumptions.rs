//! Facts that hold for one question or test only, over and in place of what is stored.

use std::sync::Arc;

use super::Transaction;
use crate::kb::snapshot::TransactionView;
use crate::model::{Change, Direction, Fact, FactBatch, FeatureSchema, Predicate, Result, Source, Value, error};

/// A value of a single feature takes the place of the stored one, and `no` that of any.
pub fn assume_facts(transaction: &mut Transaction, facts: &[Fact], source: Source) -> Result<()> {
    let mut facts = Vec::from_iter(facts);
    facts.sort_by_key(|fact| (fact.name.bits(), fact.values.len(), fact.values[0].bits()));
    let mut memberships = Vec::new();
    for group in facts.chunk_by(|a, b| a.predicate() == b.predicate()) {
        transaction.budget().check()?;
        let predicate = group[0].predicate();
        let schema = FeatureSchema::declared(transaction.ontology(), predicate.name);
        if predicate.arity == 1 && transaction.ontology().is_deniable(predicate.name) {
            for fact in group {
                take_out(transaction, Predicate::ABSENT, &[Some(fact.name), Some(fact.values[0])]);
            }
        }
        for (nth, fact) in group.iter().enumerate().filter(|_| predicate.arity == 2) {
            if predicate == Predicate::ABSENT {
                assume_unknown(transaction, fact.values[0], fact.values[1]);
            } else if schema.is_single() {
                assume_unknown(transaction, fact.name, fact.values[0]);
            } else {
                take_out(transaction, Predicate::ABSENT, &[Some(fact.name), Some(fact.values[0])]);
            }
            let is_second = |other: &&&Fact| other.values[0] == fact.values[0] && other.values[1] != fact.values[1];
            if let Some(other) = group[..nth].last().filter(|_| schema.is_single()).filter(is_second) {
                return Err(error!(given_facts_contradict, one = *fact, other = *other));
            }
            memberships.extend(schema.memberships(fact).map(|(concept, member)| (*fact, concept, member)));
        }
    }
    for group in facts.chunk_by(|a, b| a.predicate() == b.predicate()) {
        let mut batch = FactBatch::new(transaction.scenario(), source, group[0].predicate());
        group.iter().for_each(|fact| batch.push(&fact.values, 0));
        transaction.state_all(batch);
    }
    for absence in facts.iter().filter(|fact| fact.predicate() == Predicate::ABSENT) {
        let (feature, pattern) =
            (transaction.ontology().denied_by_no(absence.values[0]), [Some(absence.values[1]), None]);
        let pattern = &pattern[..feature.arity.into()];
        if let Some((fact, _)) =
            transaction.knowledge().database.stated(transaction.scenario(), feature, pattern).first()
        {
            return Err(error!(given_facts_contradict, one = fact, other = *absence));
        }
    }
    let is_given = |concept, member| facts.iter().any(|fact| fact.name == concept && fact.values[..] == [member]);
    // Looking through the given facts is quicker than asking the engine, while they are few.
    memberships.retain(|&(_, concept, member)| facts.len() > 64 || !is_given(concept, member));
    memberships.into_iter().try_for_each(|(fact, concept, member)| require_member(transaction, fact, concept, member))
}

/// Sets aside all that is stored about one feature of an object.
pub fn assume_unknown(transaction: &mut Transaction, feature: Value, object: Value) {
    if object.slot().is_none() || transaction.before.name_index.has(object, transaction.ontology()) {
        let predicate = transaction.ontology().denied_by_no(feature);
        take_out(transaction, predicate, &[Some(object), None][..predicate.arity.into()]);
        take_out(transaction, Predicate::ABSENT, &[Some(feature), Some(object)]);
    }
}

fn require_member(view: &TransactionView, fact: &Fact, concept: Value, member: Value) -> Result<()> {
    let evaluator = view.reasoner().evaluator(view.scenario());
    if !evaluator.lookup(Predicate::concept(concept), &[Some(member)])?.is_empty() {
        return Ok(());
    }
    Err(error!(given_fact_needs_concept, fact, needed = Fact::new(concept, [member])))
}

fn take_out(transaction: &mut Transaction, predicate: Predicate, pattern: &[Option<Value>]) {
    for layer in transaction.scenario().layers() {
        for (fact, origin) in transaction.knowledge().database.stated(layer, predicate, pattern) {
            transaction.apply(Change::Facts(Direction::Remove, Arc::new(FactBatch::of(layer, &fact, origin))));
        }
    }
}
