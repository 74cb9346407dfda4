//! The state in which a published version decides: its own rules, over the present facts and verdicts.

use std::sync::Arc;

use super::State;
use crate::model::{
    Case, CaseKind, Change, Declaration, Direction, FactBatch, Origin, PublishedVersion, Record, Renaming, Scenario,
};
use crate::reduce::Knowledge;

pub fn state_under(present: &State, version: &PublishedVersion) -> State {
    let database = present.knowledge.database.facts_without(own_facts(version).map(|batch| batch.predicate));
    let knowledge = Knowledge { database, teachings: Default::default() };
    let mut state = State { knowledge, ..present.clone() };
    version.contents.iter().for_each(|change| state.apply(change));

    // An application may send values that only later rules read, and may ask in any scenario.
    let ontology = present.knowledge.ontology();
    let later = ontology.predicates().into_iter().filter(|&known| !state.knowledge.ontology().knows(known));
    let of_scenarios = ontology.declarations().filter(|(declaration, _)| match declaration {
        Declaration::Parameter(dated) => dated.scenario != Scenario::SHARED,
        other => matches!(other, Declaration::Scenario(_)),
    });
    let of_scenarios = of_scenarios.map(|(declaration, origins)| (declaration.clone(), origins[0]));
    let later = later.map(|predicate| (Declaration::Relation(predicate), Origin::TYPED));
    for (declaration, origin) in Vec::from_iter(later.chain(of_scenarios)) {
        state.apply(&Change::Declaration(Direction::Add, declaration, origin));
    }

    // `rename` has changed the version too, but a request may still have the names that the tables have.
    let teachings = &present.knowledge.teachings;
    for renaming in teachings.all_renamings().filter(|renaming| teachings.tables_of(renaming.source).is_some()) {
        let renaming = Renaming { source: PublishedVersion::tables(), ..renaming };
        state.apply(&Change::Record(Direction::Add, Record::Renaming(renaming)));
    }

    let task = state.knowledge.outcome(version.outcome).task;
    for case in present.knowledge.teachings.cases.starting(task, &[]).filter(|case| case.kind == CaseKind::Judged) {
        // What a verdict recorded for a rule that has changed since says nothing about the published one.
        let mut case = Case::clone(case);
        case.observations.retain(|seen| state.knowledge.rule(seen.rule) == present.knowledge.rule(seen.rule));
        state.apply(&Change::Record(Direction::Add, Record::Case(Arc::new(case))));
    }
    state
}

/// The state under the version, from one that was `earlier`. Only facts may have changed since.
pub fn with_present_facts(earlier: &State, present: &State, version: &PublishedVersion) -> State {
    let own = own_facts(version).map(|batch| batch.predicate);
    let database = earlier.knowledge.database.over_facts_of(&present.knowledge.database, own);
    let knowledge = Knowledge { database, teachings: earlier.knowledge.teachings.clone() };
    let mut name_index = present.name_index.clone();
    version.contents.iter().for_each(|change| name_index.apply(change));
    State { knowledge, name_index, ..*present }
}

fn own_facts(version: &PublishedVersion) -> impl Iterator<Item = &FactBatch> {
    version.contents.iter().filter_map(|change| match change {
        Change::Facts(_, batch) => Some(&**batch),
        _ => None,
    })
}
