//! Static analysis of the tuples that missing values might add to an aggregate.

use std::cell::RefCell;
use std::rc::Rc;

use crate::engine::plan::aggregate::PossibleTuples;
use crate::engine::plan::operations::{JoinPlan, VarRegisters};
use crate::engine::rules::reading::Reading;
use crate::engine::schema::definition::Mapping;
use crate::engine::storage::database::Database;
use crate::model::{Aggregate, Literal, Term};

pub fn possible_tuples(
    database: &Database,
    aggregate: &Aggregate,
    scope: &VarRegisters,
    tuples: JoinPlan,
) -> PossibleTuples {
    let schema = database.schema();
    // Use only features that are not derived, because `single` and ranges are enforced only on stated values.
    let stated = aggregate.body.iter().filter_map(|literal| match literal {
        Literal::Atom(atom) if atom.terms.len() == 2 && atom.terms[1].var().is_some() => {
            let definition = schema.definition(atom.predicate());
            let is_direct = definition.sources.iter().all(|&(_, mapping)| mapping == Mapping::Same);
            (is_direct && !definition.is_derived(Reading::Closed)).then_some(atom)
        }
        _ => None,
    });
    let stated = Vec::from_iter(stated);
    let giving = |term: Term| stated.iter().filter(move |atom| atom.terms[1] == term);
    let terms = &aggregate.terms;
    let mut determined = vec![false; terms.len()];
    for column in 0..terms.len() {
        let is_kept = |term| (0..terms.len()).any(|at| at != column && !determined[at] && terms[at] == term);
        let is_fixed = |term: Term| term.var().is_none_or(|var| scope.contains_key(&var)) || is_kept(term);
        determined[column] =
            giving(terms[column]).any(|atom| database.feature_schema(atom.name).is_single() && is_fixed(atom.terms[0]));
    }
    let kind = terms.first().and_then(|&first| giving(first).find_map(|atom| database.feature_schema(atom.name).kind));
    PossibleTuples { tuples, determined, kind, groups: RefCell::default(), latest: Rc::default() }
}
