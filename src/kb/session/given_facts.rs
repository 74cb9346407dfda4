//! Reads the facts that a request gives for one question.

use std::collections::BTreeSet;

use crate::kb::commands::files::readings::{cell_reading, key_reading};
use crate::kb::commands::files::value_uses::compared_kind;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::usage::check_known;
use crate::model::{Binding, Datum, Fact, Field, Kind, Predicate, Result, Source, Value, error};
use crate::syntax::{Names, Parameter, Phrase, Role, Written};

/// A name that one of a feature's first rows has needs no further reading.
const ROWS_TRIED: usize = 1000;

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
}

/// Where `why` says that a given fact was stated.
pub fn request_source() -> Source {
    Source::file("the request")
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

pub fn case_facts(view: &TransactionView, described: &CaseInput, outcome: Value) -> Result<CaseFacts> {
    let names = view.names();
    let table = match &described.concept {
        Some(concept) => Some(predicate_named(view, concept)?),
        None => Some(view.reasoner().subject_concepts(outcome))
            .filter(|all| all.len() == 1)
            .and_then(|mut it| it.pop_first()),
    };
    let object = match &described.object {
        Some(object) => object_given(view, one_value(view, object, "object")?, table)?,
        None => unused_name(view),
    };
    let concepts = match &described.concept {
        Some(concept) => vec![predicate_named(view, concept)?],
        None if described.object.is_some() && names.name_index.has(object, names.ontology) => Vec::new(),
        None => {
            let concepts = view.ontology().most_general(view.reasoner().subject_concepts(outcome));
            if let [one, other, ..] = concepts[..]
                && view.reasoner().concepts_with_rules(outcome).len() > 1
            {
                return Err(error!(case_concept_ambiguous, one, other, outcome));
            }
            let table = concepts.first().copied();
            view.ontology().domain(outcome).into_iter().chain(table).collect()
        }
    };
    let mut description = CaseFacts { object, facts: Vec::new(), blanks: Vec::new() };
    for concept in concepts {
        check_known(view, Predicate::concept(concept))?;
        description.facts.push(Fact::new(concept, [object]));
    }
    for (feature, values) in &described.values {
        let (feature, values) = (predicate_named(view, feature)?, values.values(&names)?);
        let predicate = view.ontology().denied_by_no(feature);
        if values.is_empty() {
            check_known(view, predicate)?;
            description.blanks.push(feature);
        }
        for value in values {
            let word = value.as_str().map(|text| text.trim().to_lowercase());
            description.facts.push(match (predicate.arity, word.as_deref()) {
                (1, Some("true" | "yes")) => Fact::new(feature, [object]),
                (1, Some("false" | "no")) => Fact::absence(feature, object),
                (1, _) => return Err(error!(given_membership_unclear, concept = feature, value)),
                _ if let Some(value) = read_as_cell(view, feature, table, value)? => {
                    Fact::new(feature, [object, value])
                }
                _ => {
                    description.blanks.push(feature);
                    continue;
                }
            });
        }
    }
    Ok(description)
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
    read_as_cell(view, feature, None, value)?.ok_or_else(|| error!(given_value_is_blank, feature, value))
}

/// `None` for a blank. A string arrives as a name, whatever it stands for.
fn read_as_cell(view: &TransactionView, feature: Value, concept: Option<Value>, value: Value) -> Result<Option<Value>> {
    let (predicate, database) = (Predicate::feature(feature), &view.knowledge().database);
    check_known(view, predicate)?;
    let is_string = matches!(value.datum(), Datum::Name(_));
    let held = database.feature_schema(feature).kind;
    let kind = held.or_else(|| is_string.then(|| compared_kind(view, feature)).flatten()).unwrap_or(value.kind());
    let mut stated = database.rows(view.scenario(), predicate).take(ROWS_TRIED);
    if kind == Kind::Name && value.kind() == kind && (!is_string || stated.any(|row| row[1] == value)) {
        return Ok(Some(value));
    }
    let (reading, text) = (cell_reading(view, predicate, concept, kind), value.to_string());
    let read = match value.kind() {
        _ if reading.is_blank(&text) => return Ok(None),
        own if own == kind && !is_string => Some(value),
        // The name of a linked row may be given in place of its key.
        _ if reading.keys.is_some() && is_string && view.names().name_index.is_stated(value) => Some(value),
        Kind::Name if !is_string => None,
        Kind::Name | Kind::Text => reading.value(&text),
        Kind::Number | Kind::Date => reading.value(&text).filter(|_| matches!(kind, Kind::Name | Kind::Text)),
    };
    let read = read.ok_or_else(|| error!(given_value_kind_differs, feature, kind, value, found = value.kind()))?;
    let Datum::Name(name) = read.datum() else { return Ok(Some(read)) };
    // A new word is a new category. A truth value or number among words is more likely one of them in another form.
    let is_coded = ["true", "false"].contains(&name) || name.parse::<f64>().is_ok();
    let known = BTreeSet::from_iter(reading.categories());
    if is_coded
        && held.is_some()
        && reading.has_only_words()
        && !known.iter().any(|it| it == &read || is_truth(*it) && is_truth(read))
    {
        return Err(error!(given_category_unknown, feature, value = read, known = Field::first(12, known)));
    }
    view.names().resolve(Written::Plain(name), Role::Thing).map(Some)
}

fn is_truth(value: Value) -> bool {
    matches!(value.as_str(), Some("true" | "false"))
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
fn unused_name(view: &TransactionView) -> Value {
    let mut name = "this".to_owned();
    while view.before.name_index.has(Value::name(&name), view.ontology()) {
        name.push('_');
    }
    Value::name(&name)
}
