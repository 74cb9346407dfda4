//! Reads the facts that a request gives for one question.

use std::collections::BTreeSet;

use crate::exchange::MOST_CATEGORIES;
use crate::kb::checks::spellings::{spelling_among, tested_categories};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::usage::check_known;

use crate::model::{Binding, Datum, Fact, Field, Kind, Predicate, Result, Value, error};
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
    let object = match &described.object {
        Some(object) => one_value(view, object, "object")?,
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
            description.facts.push(match (predicate.arity, value.as_str()) {
                (1, Some("true" | "yes")) => Fact::new(feature, [object]),
                (1, Some("false" | "no")) => Fact::absence(feature, object),
                (1, _) => return Err(error!(given_membership_unclear, concept = feature, value)),
                _ => Fact::new(feature, [object, fit_to_feature(view, feature, value)?]),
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

/// `value` as the kind that `feature` holds. JSON has one spelling for names, text and dates, and a
/// category may look like a number.
pub fn fit_to_feature(view: &TransactionView, feature: Value, value: Value) -> Result<Value> {
    check_known(view, Predicate::feature(feature))?;
    let Some(kind) = view.knowledge().database.feature_schema(feature).kind else { return Ok(value) };
    let fitted = match (value.datum(), kind) {
        _ if kind == value.kind() => Some(value),
        (Datum::Date(_) | Datum::Instant(_), Kind::Text) => Some(Value::text(&value.to_string())),
        (Datum::Date(_) | Datum::Instant(_), Kind::Name) => Some(Value::name(&value.to_string())),
        (Datum::Name(text), Kind::Text) => Some(Value::text(text)),
        (Datum::Number(number), Kind::Name) => Some(Value::name(&number.to_string())),
        _ => None,
    };
    let fitted = fitted.ok_or_else(|| error!(given_value_kind_differs, feature, kind, value, found = value.kind()))?;
    if kind == Kind::Name { as_category(view, feature, fitted) } else { Ok(fitted) }
}

/// In the spelling that the column has. A new word is a new category; a truth value or number
/// among words is more likely one of them in another form.
fn as_category(view: &TransactionView, feature: Value, value: Value) -> Result<Value> {
    let (database, mut known) = (&view.knowledge().database, BTreeSet::new());
    for other in view.scenario().layers().flat_map(|layer| database.column(layer, Predicate::feature(feature), 1)) {
        if other == value || known.insert(other) && known.len() > MOST_CATEGORIES {
            return Ok(value);
        }
    }
    if known.is_empty() {
        known = tested_categories(view, Predicate::feature(feature));
    }
    let is_word = |value: Value| value.as_str().is_some_and(|text| !text.contains(char::is_numeric));
    let is_coded = value.as_str().is_some_and(|text| ["true", "false"].contains(&text) || text.parse::<f64>().is_ok());
    match spelling_among(&known, value) {
        None if is_coded && !known.is_empty() && known.iter().copied().all(is_word) => {
            Err(error!(given_category_unknown, feature, value, known = Field::first(12, known)))
        }
        usual => Ok(usual.unwrap_or(value)),
    }
}

/// A name for an object that is not stored. Every request gets the same one, so that names do not pile up.
fn unused_name(view: &TransactionView) -> Value {
    let mut name = "this".to_owned();
    while view.before.name_index.has(Value::name(&name), view.ontology()) {
        name.push('_');
    }
    Value::name(&name)
}
