//! Replaces names inside a fact, declaration or record.

use std::sync::Arc;

use crate::model::{Change, Check, Direction, FactBatch, Predicate, Record, Result, Rule, Scenario, Term, Tree, Value};
use crate::store::TreeForm;

/// The fields and variants of stored types that hold objects, beside the arguments of atoms.
const ARGUMENT_FIELDS: [&str; 9] =
    ["value", "values", "subject", "order", "items", "OneOf", "Compare", "Term", "Opinion"];

/// The part of an added change that `map` alters, before and after. `map` is told whether each value is an argument.
pub fn renamed(change: &Change, map: &mut impl FnMut(Value, bool) -> Value) -> Result<Option<(Change, Change)>> {
    if let Change::Facts(_, batch) = change {
        let all = mapped(batch, map);
        let whole = (all.scenario, all.predicate) != (batch.scenario, batch.predicate);
        let mut parts = [&**batch, &all].map(|batch| FactBatch::new(batch.scenario, batch.source, batch.predicate));
        for (old, new) in batch.rows().zip(all.rows()).filter(|(old, new)| whole || old != new) {
            parts[0].push(old.0, old.1);
            parts[1].push(new.0, new.1);
        }
        let is_changed = !parts[0].is_empty();
        return Ok(is_changed.then(|| parts.map(|part| Change::Facts(Direction::Add, Arc::new(part))).into()));
    }
    let mut tree = change.to_tree()?;
    map_tree(&mut tree, false, map);
    let mut new = Change::from_tree(tree)?;
    if new == *change {
        return Ok(None);
    }
    if let Change::Record(_, Record::Rule(rule)) = &mut new {
        sort_choices(Arc::make_mut(rule));
    }
    Ok(Some((change.clone(), new)))
}

/// The objects and other values that the change has as arguments, with repeats.
pub fn arguments_in(change: &Change) -> Result<Vec<Value>> {
    let mut arguments = Vec::new();
    renamed(change, &mut |value, is_argument| {
        arguments.extend(is_argument.then_some(value));
        value
    })?;
    Ok(arguments)
}

pub fn mapped(batch: &FactBatch, map: &mut impl FnMut(Value, bool) -> Value) -> FactBatch {
    let is_argument = |position: usize| batch.predicate != Predicate::ABSENT || position % 2 == 1;
    FactBatch {
        scenario: Scenario(map(batch.scenario.0, false)),
        source: batch.source,
        predicate: Predicate { name: map(batch.predicate.name, false), ..batch.predicate },
        values: batch.values.iter().enumerate().map(|(position, &value)| map(value, is_argument(position))).collect(),
        lines: batch.lines.clone(),
    }
}

fn map_tree(tree: &mut Tree, is_argument: bool, map: &mut impl FnMut(Value, bool) -> Value) {
    match tree {
        Tree::Term(Term::Value(value)) => *value = map(*value, is_argument),
        Tree::Term(Term::Var(_)) | Tree::Word(_) => {}
        Tree::Atom(atom) => {
            let is_absence = atom.as_absence().is_some();
            atom.name = map(atom.name, false);
            for (position, term) in atom.terms.iter_mut().enumerate() {
                if let Term::Value(value) = term {
                    *value = map(*value, !is_absence || position > 0);
                }
            }
        }
        Tree::List(items) => items.iter_mut().for_each(|item| map_tree(item, is_argument, map)),
        Tree::Map(entries) => {
            for (key, item) in entries {
                let holds_arguments = matches!(key, Tree::Word(field) if ARGUMENT_FIELDS.contains(field));
                map_tree(key, is_argument, map);
                map_tree(item, is_argument || holds_arguments, map);
            }
        }
    }
}

/// Sorts the values of each `OneOf` test again, as they are looked up by binary search.
fn sort_choices(rule: &mut Rule) {
    let conditions = std::iter::once(&mut rule.main).chain(&mut rule.except_when);
    for bounds in conditions.filter_map(|condition| condition.bounds.as_mut()) {
        for test in bounds.lower.iter_mut().chain(bounds.upper.iter_mut().flatten()) {
            if let Check::OneOf(values) = &mut test.check {
                values.sort();
            }
        }
    }
}
