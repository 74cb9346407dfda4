//! Facts that hold for one question only, over and in place of what is stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reply::listed;
use super::spellings::spelling_among;
use super::transaction::Transaction;
use crate::exchange::MOST_CATEGORIES;
use crate::model::{
    Binding, Change, Datum, Direction, Error, Fact, FactBatch, FeatureSchema, Kind, Predicate, Range, Result, Source,
    Value,
};
use crate::syntax::{Names, Parameter, Phrase, Role, Written};

/// An object and its values, as a row of a table gives them.
#[derive(Clone, Debug, Default)]
pub struct Described {
    /// `None` for an object that is not stored, and needs no name.
    pub object: Option<Parameter>,
    /// By default, the domain of the outcome.
    pub concept: Option<String>,
    /// By feature. An empty list says that the value is not known.
    pub values: Vec<(String, Parameter)>,
}

/// What a [`Described`] comes to.
pub(super) struct Description {
    pub object: Value,
    pub facts: Vec<Fact>,
    /// The features whose values are not known.
    pub blanks: Vec<Value>,
}

impl Transaction {
    /// A misspelt name would silently go unread, so each predicate must be known.
    pub(super) fn given_facts(&self, phrases: &[Phrase]) -> Result<Vec<Fact>> {
        let fact = |phrase: &Phrase| {
            let fact = phrase.atom(Role::Predicate, &self.voice())?.ground(&Binding::new());
            let mut fact = fact.ok_or_else(|| Error::new(format!("`{phrase}` is no fact, as it has a variable")))?;
            match fact.values[..] {
                [feature, _] if fact.predicate() == Predicate::ABSENT => self.require(Predicate::feature(feature))?,
                [_, value] => fact.values[1] = self.fitted(fact.name, value)?,
                _ => self.require(fact.predicate())?,
            }
            Ok(fact)
        };
        phrases.iter().map(fact).collect()
    }

    pub(super) fn description(&self, described: &Described, outcome: Value) -> Result<Description> {
        let voice = self.voice();
        let object = match &described.object {
            Some(object) => self.one_value(object, "object")?,
            None => self.unused_name(),
        };
        let concepts = match &described.concept {
            Some(concept) => vec![self.predicate_named(concept)?],
            None if described.object.is_some() && voice.vocabulary.has(object, voice.ontology) => Vec::new(),
            None => {
                let concepts = self.ontology().most_general(self.reasoner().subject_concepts(outcome));
                if let [one, other, ..] = concepts[..]
                    && self.reasoner().concepts_with_rules(outcome).len() > 1
                {
                    let message = format!(
                        "`{one}` and `{other}` each have rules for `{outcome}`; say which the case is, with `concept`"
                    );
                    return Err(Error::new(message));
                }
                let table = concepts.first().copied();
                self.ontology().domain(outcome).into_iter().chain(table).collect()
            }
        };
        let mut description = Description { object, facts: Vec::new(), blanks: Vec::new() };
        for concept in concepts {
            self.require(Predicate::concept(concept))?;
            description.facts.push(Fact::new(concept, [object]));
        }
        for (feature, values) in &described.values {
            let (feature, values) = (self.predicate_named(feature)?, values.values(&voice)?);
            if values.is_empty() {
                self.require(Predicate::feature(feature))?;
                description.blanks.push(feature);
            }
            for value in values {
                description.facts.push(Fact::new(feature, [object, self.fitted(feature, value)?]));
            }
        }
        Ok(description)
    }

    /// A value of a single feature takes the place of the stored one, and `no` that of any.
    pub(super) fn suppose(&mut self, facts: &[Fact]) -> Result<()> {
        let mut facts = Vec::from_iter(facts);
        facts.sort_by_key(|fact| (fact.name.bits(), fact.values.len(), fact.values[0].bits()));
        let mut memberships = Vec::new();
        for group in facts.chunk_by(|a, b| a.predicate() == b.predicate()) {
            self.budget().check()?;
            let predicate = group[0].predicate();
            let schema = FeatureSchema::declared(self.ontology(), predicate.name);
            for (nth, fact) in group.iter().enumerate().filter(|_| predicate.arity == 2) {
                if predicate == Predicate::ABSENT {
                    self.suppose_unknown(fact.values[0], fact.values[1]);
                } else if schema.is_single() {
                    self.suppose_unknown(fact.name, fact.values[0]);
                } else {
                    self.take_out(Predicate::ABSENT, &[Some(fact.name), Some(fact.values[0])]);
                }
                let is_second = |other: &&&Fact| other.values[0] == fact.values[0] && other.values[1] != fact.values[1];
                if let Some(other) = group[..nth].last().filter(|_| schema.is_single()).filter(is_second) {
                    return Err(self.contradiction(fact, other));
                }
                memberships.extend(schema.domain.iter().map(|&concept| (*fact, concept, fact.values[0])));
                memberships.extend(schema.range.iter().filter_map(|&range| match range {
                    Range::Concept(concept) => Some((*fact, concept, fact.values[1])),
                    Range::Kind(_) => None,
                }));
            }
        }
        for group in facts.chunk_by(|a, b| a.predicate() == b.predicate()) {
            let mut batch = FactBatch::new(self.scenario(), Source::file("the request"), group[0].predicate());
            group.iter().for_each(|fact| batch.push(&fact.values, 0));
            self.draft.state_all(batch);
        }
        self.count_names();
        for absence in facts.iter().filter(|fact| fact.predicate() == Predicate::ABSENT) {
            let (feature, pattern) = (Predicate::feature(absence.values[0]), [Some(absence.values[1]), None]);
            if let Some((fact, _)) = self.knowledge().database.stated(self.scenario(), feature, &pattern).first() {
                return Err(self.contradiction(fact, absence));
            }
        }
        let is_given = |concept, member| facts.iter().any(|fact| fact.name == concept && fact.values[..] == [member]);
        // Looking through the given facts is quicker than asking the engine, while they are few.
        memberships.retain(|&(_, concept, member)| facts.len() > 64 || !is_given(concept, member));
        memberships.into_iter().try_for_each(|(fact, concept, member)| self.require_member(fact, concept, member))
    }

    /// Sets aside all that is stored about one feature of an object.
    pub(super) fn suppose_unknown(&mut self, feature: Value, object: Value) {
        if object.slot().is_none() || self.before.vocabulary.has(object, self.ontology()) {
            self.take_out(Predicate::feature(feature), &[Some(object), None]);
            self.take_out(Predicate::ABSENT, &[Some(feature), Some(object)]);
        }
    }

    pub(super) fn predicate_named(&self, name: &str) -> Result<Value> {
        self.voice().resolve(Written::Plain(name), Role::Predicate)
    }

    pub(super) fn one_value(&self, parameter: &Parameter, what: &str) -> Result<Value> {
        match parameter.values(&self.voice())?[..] {
            [value] => Ok(value),
            _ => Err(Error::new(format!("`{what}` is one value, not a list"))),
        }
    }

    /// `value` as the kind that `feature` holds. JSON has one spelling for names, text and dates, and a
    /// category may look like a number.
    pub(super) fn fitted(&self, feature: Value, value: Value) -> Result<Value> {
        self.require(Predicate::feature(feature))?;
        let Some(kind) = self.knowledge().database.feature_schema(feature).kind else { return Ok(value) };
        let fitted = match (value.datum(), kind) {
            _ if kind == value.kind() => Some(value),
            (Datum::Date(date), Kind::Text) => Some(Value::text(&date.to_string())),
            (Datum::Date(date), Kind::Name) => Some(Value::name(&date.to_string())),
            (Datum::Name(text), Kind::Text) => Some(Value::text(text)),
            (Datum::Number(number), Kind::Name) => Some(Value::name(&number.to_string())),
            _ => None,
        };
        let fitted = fitted.ok_or_else(|| {
            let [feature, shown] = [feature, value].map(|value| self.voice().printer().value(value));
            Error::new(format!("`{feature}` holds {kind}s, but {shown} is a {}", value.kind()))
        })?;
        if kind == Kind::Name { self.as_category(feature, fitted) } else { Ok(fitted) }
    }

    /// In the spelling that the column has. A new word is a new category; a truth value or number
    /// among words is more likely one of them in another form.
    fn as_category(&self, feature: Value, value: Value) -> Result<Value> {
        let (database, mut known) = (&self.knowledge().database, BTreeSet::new());
        for other in self.scenario().layers().flat_map(|layer| database.column(layer, Predicate::feature(feature), 1)) {
            if other == value || known.insert(other) && known.len() > MOST_CATEGORIES {
                return Ok(value);
            }
        }
        let is_word = |value: Value| value.as_str().is_some_and(|text| !text.contains(char::is_numeric));
        let is_coded =
            value.as_str().is_some_and(|text| ["true", "false"].contains(&text) || text.parse::<f64>().is_ok());
        match spelling_among(&known, value) {
            None if is_coded && !known.is_empty() && known.iter().copied().all(is_word) => {
                let typed = |value| self.voice().printer().value(value);
                let known = listed(known.into_iter().map(typed), 12);
                Err(Error::new(format!(
                    "`{}` has the values {known}, and {} is none of them",
                    typed(feature),
                    typed(value)
                )))
            }
            usual => Ok(usual.unwrap_or(value)),
        }
    }

    pub(super) fn require(&self, predicate: Predicate) -> Result<()> {
        if self.ontology().knows(predicate) {
            return Ok(());
        }
        self.check_arity(predicate)?;
        let known = self.ontology().predicates().into_iter().map(|known| known.name);
        let what = ["concept", "feature"].get(usize::from(predicate.arity) - 1).unwrap_or(&"relation");
        Err(Error::new(format!("`{}` is no known {what}", predicate.name)).suggesting(predicate.name, known))
    }

    fn require_member(&self, fact: &Fact, concept: Value, member: Value) -> Result<()> {
        let evaluator = self.reasoner().evaluator(self.scenario());
        if !evaluator.lookup(Predicate::concept(concept), &[Some(member)])?.is_empty() {
            return Ok(());
        }
        let [fact, needed] = [fact, &Fact::new(concept, [member])].map(|fact| self.voice().printer().fact(fact));
        Err(Error::new(format!("`{fact}` needs `{needed}`, which is neither stored nor given")))
    }

    fn take_out(&mut self, predicate: Predicate, pattern: &[Option<Value>]) {
        for layer in self.scenario().layers() {
            for (fact, origin) in self.knowledge().database.stated(layer, predicate, pattern) {
                self.draft.apply(Change::Facts(Direction::Remove, Arc::new(FactBatch::of(layer, &fact, origin))));
            }
        }
    }

    /// The same for every request, so that none of them leaves a name behind.
    fn unused_name(&self) -> Value {
        let mut name = "this".to_owned();
        while self.before.vocabulary.has(Value::name(&name), self.ontology()) {
            name.push('_');
        }
        Value::name(&name)
    }

    fn contradiction(&self, one: &Fact, other: &Fact) -> Error {
        let [one, other] = [one, other].map(|fact| self.voice().printer().fact(fact));
        Error::new(format!("`{one}` and `{other}` are both given, but only one can hold"))
    }
}
