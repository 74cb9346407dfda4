//! Parameters: amounts and limits whose value depends on a date.

use super::Declaration;
use crate::model::{Ontology, Origin, Result, Scenario, Source, Value, error};

/// One value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DatedValue {
    pub name: Value,
    pub scenario: Scenario,
    /// The first day in force. `None` if the value has always been in force.
    pub from: Option<Value>,
    pub value: Value,
}

/// The values of one parameter that are in force in one scenario, oldest first.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub values: Vec<(DatedValue, Origin)>,
}

impl Schedule {
    /// Typed values take over from those in files, and a scenario's from the shared ones, each from their first date on.
    pub fn of(ontology: &Ontology, name: Value, scenario: Scenario) -> Schedule {
        let mut values: Vec<(DatedValue, Origin)> = Vec::new();
        for layer in [Scenario::SHARED, scenario] {
            for is_typed in [false, true] {
                let own = Vec::from_iter(ontology.parameter_values(name).filter_map(|dated| {
                    let mut origins = ontology.origins(&Declaration::Parameter(dated)).iter();
                    let origin = origins.find(|origin| (origin.source == Source::TYPED) == is_typed)?;
                    (dated.scenario == layer).then_some((dated, *origin))
                }));
                values.retain(|(old, _)| own.first().is_none_or(|(first, _)| old.from < first.from));
                values.extend(own);
            }
        }
        Schedule { values }
    }

    /// The value in force on `date`, and where it was stated.
    pub fn on(&self, date: Value) -> Option<&(DatedValue, Origin)> {
        self.values[..self.values.partition_point(|(dated, _)| dated.from <= Some(date))].last()
    }

    /// The result of the call `name(argument)`; `None` if the argument is no date. A date before the first value is an
    /// error, as a rule would otherwise silently not apply.
    pub fn call(&self, name: Value, argument: Value) -> Result<Option<Value>> {
        let Some(date) = argument.as_date().map(Value::date) else { return Ok(None) };
        match self.on(date) {
            Some((dated, _)) => Ok(Some(dated.value)),
            None => {
                Err(error!(parameter_not_in_force, name, date, first = self.values.first().and_then(|it| it.0.from)))
            }
        }
    }
}
