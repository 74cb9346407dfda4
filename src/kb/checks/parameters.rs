//! Every parameter that a condition reads exists, and has one value at a time, always of one kind.

use std::collections::{BTreeMap, BTreeSet};

use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::place_of;
use crate::model::{
    Change, Declaration, Direction, Literal, Ontology, Predicate, Result, Source, Value, error, message,
};
use crate::syntax::function_names;

pub fn check_parameters_known(ontology: &Ontology, body: &[Literal]) -> Result<()> {
    let Some(name) = unknown_parameter(ontology, body) else { return Ok(()) };
    let hint = ontology.knows(Predicate::feature(name)).then(|| message!(hint_feature_value, name));
    let known = function_names().map(Value::name).chain(ontology.parameter_names());
    Err(error!(parameter_unknown, name, hint).suggesting(name, known))
}

pub fn check_parameters(view: &TransactionView, changes: &[Change]) -> Result<()> {
    let mut changed = BTreeSet::new();
    for change in changes {
        match change {
            Change::Declaration(_, Declaration::Parameter(dated), _) => changed.extend([dated.name]),
            Change::Declaration(Direction::Add, declaration, origin) => {
                let known = declaration
                    .conditions()
                    .into_iter()
                    .try_for_each(|body| check_parameters_known(view.ontology(), body));
                known.map_err(|error| error.at_origin(*origin))?;
            }
            _ => {}
        }
    }
    changed.iter().try_for_each(|&name| check_values(view, name))?;
    if changed.iter().any(|&name| view.ontology().parameter_values(name).next().is_none()) {
        check_none_lost(view)
    } else {
        Ok(())
    }
}

fn check_values(view: &TransactionView, name: Value) -> Result<()> {
    let ontology = view.ontology();
    let (mut first, mut days) = (None, BTreeMap::new());
    let stated = |dated| ontology.origins(&Declaration::Parameter(dated)).iter().map(move |&origin| (origin, dated));
    for (origin, dated) in BTreeSet::from_iter(ontology.parameter_values(name).flat_map(stated)) {
        let usual = *first.get_or_insert(dated.value);
        if usual.kind() != dated.value.kind() {
            return Err(error!(parameter_kinds_differ, name, one = usual, other = dated.value).at_origin(origin));
        }
        let day = (dated.scenario, origin.source == Source::TYPED, dated.from);
        let (other, its_origin) = *days.entry(day).or_insert((dated.value, origin));
        if other != dated.value {
            let place = place_of(view, its_origin);
            return Err(error!(parameter_has_two_values, name, from = dated.from, value = dated.value, other, place)
                .at_origin(origin));
        }
    }
    Ok(())
}

/// Fails if a clause, rule or test reads a parameter that is gone.
fn check_none_lost(view: &TransactionView) -> Result<()> {
    let ontology = view.ontology();
    let declared = ontology.declarations().flat_map(|(declaration, _)| declaration.conditions());
    let taught = view.knowledge().teachings.rules().flat_map(|rule| rule.conditions()).map(|one| &one.relations[..]);
    match declared.chain(taught).find_map(|body| Some((unknown_parameter(ontology, body)?, body))) {
        Some((name, conditions)) => Err(error!(parameter_still_read, name, conditions)),
        None => Ok(()),
    }
}

fn unknown_parameter(ontology: &Ontology, body: &[Literal]) -> Option<Value> {
    let mut read = Vec::new();
    body.iter().for_each(|literal| literal.visit_parameters(&mut |name, _| read.push(name)));
    read.into_iter().find(|&name| ontology.parameter_values(name).next().is_none())
}
