//! Refuses two rows of a relation that have the same key, whether they are stated or derived.

use rustc_hash::FxHashMap;

use super::integrity::where_stated;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::scenarios;
use crate::model::{
    Change, Declaration, Direction, ErrorKind, Fact, Field, Predicate, Result, Scenario, Value, Values, error,
};

/// For up to this many new rows, looking up the key of each is quicker than reading the relation.
const FEW: usize = 64;

pub fn check_keys(view: &TransactionView, changes: &[Change]) -> Result<()> {
    for (declaration, _) in view.ontology().declarations() {
        let &Declaration::Key { relation, ref columns } = declaration else { continue };
        for pattern in patterns_to_check(view, relation, columns, changes) {
            for scenario in [Scenario::SHARED].into_iter().chain(scenarios(view)) {
                check_rows(view, scenario, relation, columns, &pattern)?;
            }
        }
    }
    Ok(())
}

/// Patterns for the rows among which `changes` may have caused a clash.
fn patterns_to_check(
    view: &TransactionView,
    relation: Predicate,
    key: &[u8],
    changes: &[Change],
) -> Vec<Vec<Option<Value>>> {
    let used = Vec::from_iter(view.knowledge().database.dependencies(relation));
    let is_only_stated = used.len() == 1
        && view
            .ontology()
            .about(relation.name)
            .all(|one| !matches!(one, Declaration::Clause(_) | Declaration::Quality { .. }));
    let mut patterns = Vec::new();
    for change in changes {
        match change {
            Change::Record(..) => {}
            Change::Facts(_, batch) if !used.contains(&batch.predicate) => {}
            Change::Facts(Direction::Remove, _) if is_only_stated => {}
            Change::Facts(_, batch) if is_only_stated && patterns.len() + batch.len() <= FEW => {
                patterns.extend(batch.rows().map(|(row, _)| {
                    (0..).zip(row).map(|(column, &value)| key.contains(&column).then_some(value)).collect()
                }));
            }
            _ => return vec![vec![None; relation.arity.into()]],
        }
    }
    patterns
}

fn check_rows(
    view: &TransactionView,
    scenario: Scenario,
    relation: Predicate,
    key: &[u8],
    pattern: &[Option<Value>],
) -> Result<()> {
    let evaluator = view.reasoner().evaluator(scenario);
    let mut rows = match evaluator.lookup(relation, pattern) {
        // A relation that cannot be worked out has no rows to clash, and whoever reads it gets the error.
        Err(error) if error.kind() == ErrorKind::Invalid => return Ok(()),
        rows => evaluator.same_objects().once_each(rows?),
    };
    rows.sort();
    let mut seen = FxHashMap::default();
    for row in rows.iter() {
        let values = Values::from_iter(key.iter().filter_map(|&column| row.get(usize::from(column)).copied()));
        let Some(earlier) = seen.insert(values.clone(), row) else { continue };
        let [one, other] = [earlier, row].map(|row| Fact::new(relation.name, row.iter().copied()));
        let [one_place, other_place] = [&one, &other].map(|fact| where_stated(view, scenario, fact));
        let (key, scenario) = (Field::list(values), (scenario != Scenario::SHARED).then_some(scenario));
        return Err(error!(key_repeated, one, one_place, other, other_place, key, scenario));
    }
    Ok(())
}
