//! Reads the facts that a request gives for one question.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::value_readers::{ValueReader, ValueReaders};
use crate::kb::commands::files::readings::key_reading;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::usage::check_known;
use crate::model::{Binding, Datum, Fact, Field, Predicate, Result, Value, error};
use crate::syntax::{Names, Parameter, Phrase, Role, Written};

/// An object and its values, as a row of a table gives them.
#[derive(Clone, Debug, Default)]
pub struct CaseInput {
    /// `None` for an object that is not stored, and needs no name.
    pub object: Option<Parameter>,
    /// By default, the domain of the outcome.
    pub concept: Option<String>,
    /// By feature. An empty list says that the value is not known.
    pub values: Vec<(String, Parameter)>,
}

/// What a [`CaseInput`] comes to.
pub struct CaseFacts {
    pub object: Value,
    pub facts: Vec<Fact>,
    /// The features whose values are not known.
    pub blanks: Vec<Value>,
    /// Each concept that the values require an object to have, with that object.
    pub memberships: Vec<(Value, Value)>,
}

/// What reading cases for one outcome has found out so far. It holds for one scenario, and as long as nothing but facts
/// changes.
#[derive(Clone)]
pub struct CaseReader {
    outcome: Value,
    /// The concepts whose objects the outcome is about.
    subjects: Option<Arc<BTreeSet<Value>>>,
    /// What a new object is taken to be, unless the case says.
    default_concepts: Option<Arc<[Value]>>,
    values: ValueReaders,
}

impl CaseReader {
    pub fn new(outcome: Value) -> CaseReader {
        CaseReader { outcome, subjects: None, default_concepts: None, values: ValueReaders::default() }
    }
}

/// A misspelt name would silently go unread, so each predicate must be known.
pub fn given_facts(view: &TransactionView, phrases: &[Phrase]) -> Result<Vec<Fact>> {
    let fact = |phrase: &Phrase| {
        let fact = phrase.atom(Role::Predicate, &view.names())?.ground(&Binding::new());
        let mut fact = fact.ok_or_else(|| error!(given_fact_has_variable, phrase = Field::text(phrase)))?;
        match fact.values[..] {
            [feature, _] if fact.predicate() == Predicate::ABSENT => {
                check_known(view, view.ontology().denied_by_no(feature))?
            }
            [_, value] => fact.values[1] = fit_to_feature(view, fact.name, value)?,
            _ => check_known(view, fact.predicate())?,
        }
        Ok(fact)
    };
    phrases.iter().map(fact).collect()
}

/// `reader` becomes owned if it finds out more.
pub fn case_facts(view: &TransactionView, described: &CaseInput, reader: &mut Cow<CaseReader>) -> Result<CaseFacts> {
    let names = view.names();
    let concept = described.concept.as_ref().map(|concept| predicate_named(view, concept)).transpose()?;
    concept.iter().try_for_each(|&concept| check_known(view, Predicate::concept(concept)))?;
    let table = concept.or_else(|| Some(subjects(view, reader)).filter(|all| all.len() == 1)?.first().copied());
    let object = match &described.object {
        Some(object) => object_given(view, one_value(view, object, "object")?, table)?,
        None => unused_name(view),
    };
    let facts = Vec::with_capacity(described.values.len() + 1);
    let mut case = CaseFacts { object, facts, blanks: Vec::new(), memberships: Vec::new() };
    match concept {
        Some(concept) => case.facts.push(Fact::new(concept, [object])),
        None if described.object.is_some() && names.name_index.has(object, names.ontology) => {}
        None => case.facts.extend(default_concepts(view, reader)?.iter().map(|&concept| Fact::new(concept, [object]))),
    }
    for (feature, values) in &described.values {
        let (feature, values) = (predicate_named(view, feature)?, values.values(&names)?);
        let predicate = view.ontology().denied_by_no(feature);
        if values.is_empty() {
            check_known(view, predicate)?;
            case.blanks.push(feature);
        }
        for value in values {
            if predicate.arity == 1 {
                case.facts.push(membership(feature, object, value)?);
                continue;
            }
            let column = value_reader(view, reader, feature, table)?;
            match column.read(view, value)?.map(|value| Fact::new(feature, [object, value])) {
                Some(fact) => {
                    case.memberships.extend(column.schema.memberships(&fact));
                    case.facts.push(fact);
                }
                None => case.blanks.push(feature),
            }
        }
    }
    Ok(case)
}

fn membership(concept: Value, object: Value, value: Value) -> Result<Fact> {
    match value.as_str().map(|text| text.trim().to_lowercase()).as_deref() {
        Some("true" | "yes") => Ok(Fact::new(concept, [object])),
        Some("false" | "no") => Ok(Fact::absence(concept, object)),
        _ => Err(error!(given_membership_unclear, concept, value)),
    }
}

fn subjects(view: &TransactionView, reader: &mut Cow<CaseReader>) -> Arc<BTreeSet<Value>> {
    reader.subjects.clone().unwrap_or_else(|| {
        let subjects = Arc::new(view.reasoner().subject_concepts(reader.outcome));
        reader.to_mut().subjects.insert(subjects).clone()
    })
}

fn default_concepts(view: &TransactionView, reader: &mut Cow<CaseReader>) -> Result<Arc<[Value]>> {
    if let Some(known) = &reader.default_concepts {
        return Ok(known.clone());
    }
    let (outcome, general) = (reader.outcome, view.ontology().most_general(subjects(view, reader).iter().copied()));
    if let [one, other, ..] = general[..]
        && view.reasoner().concepts_with_rules(outcome).len() > 1
    {
        return Err(error!(case_concept_ambiguous, one, other, outcome));
    }
    let concepts: Arc<[Value]> = view.ontology().domain(outcome).into_iter().chain(general.first().copied()).collect();
    concepts.iter().try_for_each(|&concept| check_known(view, Predicate::concept(concept)))?;
    Ok(reader.to_mut().default_concepts.insert(concepts).clone())
}

fn value_reader(
    view: &TransactionView,
    reader: &mut Cow<CaseReader>,
    feature: Value,
    concept: Option<Value>,
) -> Result<Arc<ValueReader>> {
    if let Some(known) = reader.values.get(view, feature, concept) {
        return Ok(known.clone());
    }
    let new = Arc::new(ValueReader::new(view, feature, concept)?);
    reader.to_mut().values.add(new.clone());
    Ok(new)
}

pub fn predicate_named(view: &TransactionView, name: &str) -> Result<Value> {
    view.names().resolve(Written::Plain(name), Role::Predicate)
}

pub fn one_value(view: &TransactionView, parameter: &Parameter, key: &str) -> Result<Value> {
    match parameter.values(&view.names())?[..] {
        [value] => Ok(value),
        _ => Err(error!(one_value_expected, key)),
    }
}

/// `value` as an import would read it in the feature's column. It must not be a blank there.
pub fn fit_to_feature(view: &TransactionView, feature: Value, value: Value) -> Result<Value> {
    ValueReader::new(view, feature, None)?
        .read(view, value)?
        .ok_or_else(|| error!(given_value_is_blank, feature, value))
}

/// The object, which may be given by its key in the concept's table, as `17` for `applicant_17`.
fn object_given(view: &TransactionView, given: Value, concept: Option<Value>) -> Result<Value> {
    let has_keys = |&concept: &Value| view.ontology().layouts_of(concept).any(|layout| layout.key.is_some());
    let is_key =
        matches!(given.datum(), Datum::Number(_) | Datum::Name(_)) && !view.names().name_index.is_stated(given);
    let Some(concept) = concept.filter(|concept| is_key && has_keys(concept)) else { return Ok(given) };
    view.names().resolve(Written::Plain(&key_reading(view, concept).name_of(&given.to_string())), Role::Thing)
}

/// A name for an object that is not stored. Every request gets the same one, so that names do not pile up.
pub fn unused_name(view: &TransactionView) -> Value {
    let mut name = "this".to_owned();
    while view.before.name_index.has(Value::name(&name), view.ontology()) {
        name.push('_');
    }
    Value::name(&name)
}
