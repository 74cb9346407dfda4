//! Records the categories that past decisions had, for each feature whose categories a list's rules test.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::Reading;
use crate::model::{Binding, Categories, Outcome, Result, RuleList, Value};
use crate::reduce::{CategoryRead, Reasoner, split_tests};

/// The known categories of each tested feature: those that the list has already, those of the `decided` objects for a
/// feature that is new to the list, and those that its rules name. A multi-valued feature has none.
pub(super) fn categories(reasoner: &Reasoner, list: &RuleList, decided: &[Value]) -> Result<Vec<Categories>> {
    let (knowledge, decided) = (&reasoner.knowledge, FxHashSet::from_iter(decided.iter().copied()));
    let bodies = list.rules.iter().flat_map(|listed| {
        knowledge.teachings.rule(listed.name).map(|rule| &rule.main.relations).into_iter().chain(&listed.sure_if)
    });
    let tests = bodies.flat_map(|body| split_tests(knowledge.ontology(), body));
    let reads = Vec::from_iter(tests.filter_map(|test| CategoryRead::of(&test)));

    let mut known: BTreeMap<Value, BTreeSet<Value>> = BTreeMap::new();
    let (mut asked, mut many_valued) = (FxHashSet::default(), FxHashSet::default());
    for (read, _) in reads.iter().filter(|(read, _)| asked.insert(&read.body)) {
        let feature = read.atom.name;
        if let Some(kept) = list.categories.iter().find(|kept| kept.feature == feature) {
            known.entry(feature).or_default().extend(&kept.values);
            continue;
        }
        let wanted = Vec::from_iter([Outcome::subject()].into_iter().chain(read.atom.vars()));
        let rows = reasoner.evaluator(list.scenario).ask(&read.body, &Binding::new(), &wanted, Reading::Closed)?;
        let mut value_of = FxHashMap::default();
        for row in rows.iter().filter(|row| decided.contains(&row[0])) {
            known.entry(feature).or_default().insert(row[2]);
            many_valued.extend((*value_of.entry(row[1]).or_insert(row[2]) != row[2]).then_some(feature));
        }
    }
    for (read, named) in reads {
        known.entry(read.atom.name).and_modify(|values| values.extend(named));
    }
    known.retain(|feature, _| !many_valued.contains(feature));
    Ok(known
        .into_iter()
        .map(|(feature, values)| Categories { feature, values: values.into_iter().collect() })
        .collect())
}
