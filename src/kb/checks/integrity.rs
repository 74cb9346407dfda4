//! What must hold at the end of every transaction: domains, ranges, single values and absences.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};

use super::remedies::remedy_for_clash;
use crate::engine::Evaluator;
use crate::exchange::is_rdf;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::scenarios::scenarios;
use crate::model::{
    Change, Declaration, Direction, Error, Fact, FactBatch, FeatureSchema, Field, Message, Ontology, Origin, Predicate,
    Quality, Range, Result, Scenario, Source, Value, error, message,
};

/// The type facts that imported RDF implies by a domain or range. For a typed fact, a missing type is an error instead.
type ImpliedTypes = BTreeMap<(Scenario, Fact), Origin>;

/// The constraints on a feature's facts, including those inherited from its parent features.
struct Constraints {
    /// For the subject, and for the value.
    ranges: [Vec<Range>; 2],
    /// Which of this feature and its ancestors are single-valued.
    single: Vec<Value>,
    /// This feature and its ancestors.
    features: Vec<Value>,
}

/// A fact of a feature, and where it was stated.
#[derive(Clone, Copy)]
struct StatedFact {
    feature: Value,
    subject: Value,
    value: Value,
    origin: Origin,
}

/// Checks the constraints that `changes` could have broken. Returns the type facts that imported RDF implies, for the
/// caller to state.
pub fn check_integrity(view: &TransactionView, changes: &[Change]) -> Result<Vec<FactBatch>> {
    let mut implied = ImpliedTypes::new();
    let (mut whole_features, mut lost_concept) = (BTreeSet::new(), FxHashSet::default());
    let mut declared = false;
    if check_same_objects(view, changes)? {
        whole_features.extend(view.ontology().declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Quality { feature, quality: Quality::Single } => Some(*feature),
            _ => None,
        }));
    }
    let added = FxHashSet::from_iter(changes.iter().filter_map(|change| match change {
        Change::Declaration(Direction::Add, declaration, origin) => Some((declaration, *origin)),
        _ => None,
    }));
    for change in changes {
        match change {
            Change::Facts(Direction::Add, batch) if batch.predicate == Predicate::ABSENT => {
                check_absences(view, batch)?
            }
            Change::Facts(Direction::Add, batch) => check_facts(view, batch, &mut implied)?,
            Change::Facts(Direction::Remove, batch) if batch.predicate.arity == 1 => lost_concept.extend(&batch.values),
            Change::Declaration(direction, declaration, _) => {
                declared = true;
                // Each table declares its features again, which asks nothing new of their facts.
                let is_old = |origin: &Origin| !added.contains(&(declaration, *origin));
                let was_in_force =
                    || *direction == Direction::Add && view.ontology().origins(declaration).iter().any(is_old);
                whole_features.extend(features_affected_by(view, *direction, declaration).filter(|_| !was_in_force()));
            }
            _ => {}
        }
    }
    if declared {
        view.knowledge().database.check_stratified()?;
    }
    if !whole_features.is_empty() || !lost_concept.is_empty() {
        recheck(view, changes, &whole_features, &lost_concept, &mut implied)?;
    }
    let mut batches = BTreeMap::new();
    for ((scenario, fact), origin) in implied {
        let new = || FactBatch::new(scenario, origin.source, fact.predicate());
        batches.entry((scenario, origin.source, fact.name)).or_insert_with(new).push(&fact.values, origin.line);
    }
    Ok(batches.into_values().collect())
}

/// Fails if the facts would not fit in memory under all the names of their objects. Returns whether the changes have
/// made more names one object.
fn check_same_objects(view: &TransactionView, changes: &[Change]) -> Result<bool> {
    const MOST_COPIES: usize = 20_000_000;
    let database = &view.knowledge().database;
    if !view.ontology().knows(Predicate::same_as()) {
        return Ok(false);
    }
    let (links, mut has_joined, mut is_touched) = (database.links_of_sameness(), false, false);
    for change in changes {
        match change {
            Change::Facts(Direction::Add, batch) => {
                has_joined |= links.contains(&batch.predicate);
                is_touched = is_touched || database.touches_same_objects(batch);
            }
            Change::Declaration(Direction::Add, Declaration::Subfeature { feature, .. }, _) => {
                has_joined |= links.contains(&Predicate::feature(*feature));
            }
            _ => {}
        }
    }
    for scenario in scenarios_seeing(view, Scenario::SHARED).into_iter().filter(|_| has_joined || is_touched) {
        let (same, relations) = (database.same_objects(scenario), database.relations());
        let predicates = BTreeSet::from_iter(relations.into_iter().map(|relation| relation.1));
        let copies = predicates.into_iter().map(|predicate| same.count_copies(database.rows(scenario, predicate)));
        if copies.fold(0, usize::saturating_add) > MOST_COPIES {
            return Err(error!(Limit: too_many_same_objects, most = MOST_COPIES));
        }
    }
    Ok(has_joined)
}

/// The feature whose facts, and those of its subfeatures, must all be checked again after this change of a declaration.
/// [`Value::OBJECT`] stands for every feature.
fn features_affected_by(view: &TransactionView, direction: Direction, declaration: &Declaration) -> Option<Value> {
    match (direction, declaration) {
        (
            Direction::Add,
            Declaration::Domain { feature, .. }
            | Declaration::Range { feature, .. }
            | Declaration::Subfeature { feature, .. }
            | Declaration::Quality { feature, quality: Quality::Single },
        ) => Some(*feature),
        (Direction::Remove, Declaration::Subconcept { .. } | Declaration::Clause(_))
            if view.ontology().origins(declaration).is_empty() =>
        {
            Some(Value::OBJECT)
        }
        _ => None,
    }
}

fn recheck(
    view: &TransactionView,
    changes: &[Change],
    whole_features: &BTreeSet<Value>,
    lost_concept: &FxHashSet<Value>,
    implied: &mut ImpliedTypes,
) -> Result<()> {
    /// For up to this many objects, looking each up is quicker than scanning the feature.
    const FEW: usize = 64;
    let database = &view.knowledge().database;
    let mut checked: FxHashMap<(Scenario, Predicate), usize> = FxHashMap::default();
    for change in changes {
        if let Change::Facts(Direction::Add, batch) = change {
            *checked.entry((batch.scenario, batch.predicate)).or_default() += batch.len();
        }
    }
    let has_old_rows = |&(scenario, predicate, rows): &(Scenario, Predicate, usize)| {
        predicate.arity == 2 && checked.get(&(scenario, predicate)) != Some(&rows)
    };
    for (scenario, predicate, _) in database.relations().into_iter().filter(has_old_rows) {
        let constraints = Constraints::of(view.ontology(), predicate.name);
        let has_ranges = constraints.ranges.iter().any(|ranges| !ranges.is_empty());
        let whole = constraints.features.iter().any(|feature| whole_features.contains(feature))
            || has_ranges && (whole_features.contains(&Value::OBJECT) || lost_concept.len() > FEW);
        let patterns: Vec<[Option<Value>; 2]> = match (whole, has_ranges) {
            (true, _) if has_ranges || !constraints.single.is_empty() => vec![[None, None]],
            (false, true) => BTreeSet::from_iter(lost_concept)
                .into_iter()
                .flat_map(|&object| [[Some(object), None], [None, Some(object)]])
                .collect(),
            _ => continue,
        };
        let stated: Vec<_> =
            patterns.iter().flat_map(|pattern| database.stated(scenario, predicate, pattern)).collect();
        let rows = stated.iter().map(|(fact, origin)| (&fact.values[..], *origin));
        check_rows(view, scenario, predicate.name, &constraints, rows, implied)?;
    }
    Ok(())
}

fn check_facts(view: &TransactionView, batch: &FactBatch, implied: &mut ImpliedTypes) -> Result<()> {
    if batch.predicate.arity == 1 {
        return check_not_denied(view, batch);
    }
    if batch.predicate.arity != 2 {
        return Ok(());
    }
    let rows = batch.rows().map(|(row, line)| (row, Origin::at(batch.source, line)));
    check_rows(
        view,
        batch.scenario,
        batch.predicate.name,
        &Constraints::of(view.ontology(), batch.predicate.name),
        rows,
        implied,
    )
}

fn check_rows<'a>(
    view: &TransactionView,
    scenario: Scenario,
    feature: Value,
    constraints: &Constraints,
    rows: impl Iterator<Item = (&'a [Value], Origin)>,
    implied: &mut ImpliedTypes,
) -> Result<()> {
    /// For fewer new rows than this, looking each up is quicker than listing the absences.
    const FEW: usize = 16;
    let seen_from: Vec<_> =
        scenarios_seeing(view, scenario).into_iter().map(|one| view.reasoner().evaluator(one)).collect();
    let contested = contested_subjects(view, &seen_from, constraints, rows.size_hint().0)?;
    let mut absent = (rows.size_hint().0 >= FEW).then(FxHashSet::default);
    if let Some(absent) = &mut absent {
        for (evaluator, &above) in
            seen_from.iter().flat_map(|one| constraints.features.iter().map(move |above| (one, above)))
        {
            absent.extend(evaluator.lookup(Predicate::ABSENT, &[Some(above), None])?.iter().map(|row| row[1]));
        }
    }
    let is_clear = |suspects: &Option<FxHashSet<Value>>| suspects.as_ref().is_some_and(FxHashSet::is_empty);
    if is_clear(&contested) && is_clear(&absent) && constraints.ranges.iter().all(Vec::is_empty) {
        return Ok(());
    }
    for (nth, (row, origin)) in rows.enumerate() {
        if nth % 4096 == 0 {
            view.budget().check()?;
        }
        let stated = StatedFact { feature, subject: row[0], value: row[1], origin };
        check_ranges(&seen_from[0], constraints, stated, implied)?;
        let is_suspect =
            |suspects: &Option<FxHashSet<Value>>| suspects.as_ref().is_none_or(|all| all.contains(&row[0]));
        for evaluator in &seen_from {
            for &single in constraints.single.iter().filter(|_| is_suspect(&contested)) {
                check_single(view, evaluator, single, stated)?;
            }
            for &above in constraints.features.iter().filter(|_| is_suspect(&absent)) {
                check_not_absent(view, evaluator, above, stated)?;
            }
        }
    }
    Ok(())
}

fn check_ranges(
    evaluator: &Evaluator,
    constraints: &Constraints,
    stated: StatedFact,
    implied: &mut ImpliedTypes,
) -> Result<()> {
    for ((part, value), ranges) in
        [("domain", stated.subject), ("range", stated.value)].into_iter().zip(&constraints.ranges)
    {
        for &range in ranges {
            let fact = || Fact::new(stated.feature, [stated.subject, stated.value]);
            let error = match range {
                Range::Kind(kind) if value.kind() != kind => {
                    error!(
                        fact_of_wrong_kind,
                        fact = fact(),
                        feature = stated.feature,
                        value,
                        found = value.kind(),
                        kind
                    )
                }
                Range::Concept(concept)
                    if evaluator.lookup(Predicate::concept(concept), &[Some(value)])?.is_empty() =>
                {
                    let membership = Fact::new(concept, [value]);
                    if is_rdf(stated.origin.source) {
                        implied.entry((evaluator.scenario(), membership)).or_insert(stated.origin);
                        continue;
                    }
                    error!(
                        fact_needs_concept,
                        fact = fact(),
                        feature = stated.feature,
                        part = Field::Keyword(part),
                        concept,
                        needed = membership
                    )
                }
                _ => continue,
            };
            return Err(error.at_origin(stated.origin).blaming(value));
        }
    }
    Ok(())
}

fn check_single(view: &TransactionView, evaluator: &Evaluator, single: Value, stated: StatedFact) -> Result<()> {
    let values = evaluator.lookup(Predicate::feature(single), &[Some(stated.subject), None])?;
    let counts = |&other: &Value| {
        !evaluator.same_objects().names(&stated.value).contains(&other)
            && !is_only_written(view, evaluator.scenario(), single, stated.subject, other)
    };
    let Some(other) = values.iter().map(|row| row[1]).filter(counts).min() else { return Ok(()) };
    let mut names = evaluator.same_objects().names(&stated.subject).iter().map(|&it| Fact::new(single, [it, other]));
    let old = names.find(|fact| where_stated(view, evaluator.scenario(), fact).is_some());
    let old = old.unwrap_or_else(|| Fact::new(single, [stated.subject, other]));
    let other_name = Some(old.values[0]).filter(|&name| name != stated.subject);
    let place = where_stated(view, evaluator.scenario(), &old);
    let remedy = remedy_for_clash(view, evaluator.scenario(), &old, stated.origin.source);
    let fact = Fact::new(stated.feature, [stated.subject, stated.value]);
    Err(error!(second_value, fact, feature = single, value = other, other_name, place, remedy)
        .at_origin(stated.origin)
        .blaming(stated.value))
}

fn check_not_absent(view: &TransactionView, evaluator: &Evaluator, feature: Value, stated: StatedFact) -> Result<()> {
    if evaluator.lookup(Predicate::ABSENT, &[Some(feature), Some(stated.subject)])?.is_empty() {
        return Ok(());
    }
    let (new, old) =
        (Fact::new(stated.feature, [stated.subject, stated.value]), Fact::absence(feature, stated.subject));
    let error = contradiction_of(view, evaluator.scenario(), &new, &old, stated.origin.source);
    Err(error.blaming(stated.feature).at_origin(stated.origin))
}

/// Whether the value is only derived by a clause, not stated. A past decision may contradict such a value: it was still
/// made, and `learn` lists it.
fn is_only_written(view: &TransactionView, scenario: Scenario, feature: Value, subject: Value, value: Value) -> bool {
    let fact = Fact::new(feature, [subject, value]);
    view.ontology().about(feature).any(|declaration| matches!(declaration, Declaration::Clause(_)))
        && scenario.layers().all(|layer| view.knowledge().database.origins(layer, &fact).is_empty())
}

/// The subjects with two values for a single-valued feature. `None` if there are so few new rows that looking each up
/// is quicker than scanning the features.
fn contested_subjects(
    view: &TransactionView,
    seen_from: &[impl Deref<Target = Evaluator>],
    constraints: &Constraints,
    new_rows: usize,
) -> Result<Option<FxHashSet<Value>>> {
    let is_single = |predicate: &Predicate| predicate.arity == 2 && constraints.single.contains(&predicate.name);
    let stated = || view.knowledge().database.relations().into_iter().filter(|one| is_single(&one.1)).map(|one| one.2);
    if new_rows < 1024 || constraints.single.is_empty() || new_rows * 8 < stated().sum() {
        return Ok(None);
    }
    let mut contested = FxHashSet::default();
    for (evaluator, &single) in
        seen_from.iter().flat_map(|one| constraints.single.iter().map(move |single| (one, single)))
    {
        let (feature, database) = (Predicate::feature(single), evaluator.database());
        let subjects = database.rows(evaluator.scenario(), feature).map(|row| row[0]);
        if database.is_only_stated(feature)
            && evaluator.same_objects().is_empty()
            && Value::are_plainly_different(subjects)
        {
            continue;
        }
        let rows = evaluator.lookup(feature, &[None, None])?;
        let mut seen = FxHashSet::with_capacity_and_hasher(rows.len(), Default::default());
        contested.extend(rows.iter().map(|row| row[0]).filter(|&subject| !seen.insert(subject)));
    }
    Ok(Some(contested))
}

/// Fails if `batch` puts an object in a concept that `no` says it is not in.
fn check_not_denied(view: &TransactionView, batch: &FactBatch) -> Result<()> {
    let concept = batch.predicate.name;
    if view.ontology().denied_by_no(concept) != batch.predicate {
        return Ok(());
    }
    for scenario in scenarios_seeing(view, batch.scenario) {
        let denied = view.reasoner().evaluator(scenario).lookup(Predicate::ABSENT, &[Some(concept), None])?;
        let denied = FxHashSet::from_iter(denied.iter().map(|row| row[1]));
        if let Some((row, line)) = batch.rows().find(|(row, _)| denied.contains(&row[0])) {
            let error = contradiction_of(
                view,
                scenario,
                &Fact::new(concept, [row[0]]),
                &Fact::absence(concept, row[0]),
                batch.source,
            );
            return Err(error.blaming(concept).at_origin(Origin::at(batch.source, line)));
        }
    }
    Ok(())
}

/// The error for a `new` fact from `source` that contradicts the stored fact `old`.
fn contradiction_of(view: &TransactionView, scenario: Scenario, new: &Fact, old: &Fact, source: Source) -> Error {
    let (place, remedy) = (where_stated(view, scenario, old), remedy_for_clash(view, scenario, old, source));

    error!(facts_contradict, new, old, place, remedy)
}

fn check_absences(view: &TransactionView, batch: &FactBatch) -> Result<()> {
    for scenario in scenarios_seeing(view, batch.scenario) {
        for (row, line) in batch.rows() {
            let (predicate, origin) = (view.ontology().denied_by_no(row[0]), Origin::at(batch.source, line));

            if !view.ontology().knows(predicate) {
                let known =
                    view.ontology().predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
                return Err(error!(absence_of_unknown_feature, fact = Fact::absence(row[0], row[1]), feature = row[0])
                    .suggesting(row[0], known)
                    .at_origin(origin));
            }
            let pattern = &[Some(row[1]), None][..predicate.arity.into()];
            if let Some(held) = view.reasoner().evaluator(scenario).lookup(predicate, pattern)?.iter().min() {
                let (new, old) = (Fact::absence(row[0], row[1]), Fact::new(row[0], held.iter().copied()));
                return Err(contradiction_of(view, scenario, &new, &old, batch.source)
                    .blaming(row[0])
                    .at_origin(origin));
            }
        }
    }
    Ok(())
}

/// The scenarios in which the facts of `layer` hold, itself first.
fn scenarios_seeing(view: &TransactionView, layer: Scenario) -> Vec<Scenario> {
    let others = if layer == Scenario::SHARED { scenarios(view) } else { Vec::new() };
    [layer].into_iter().chain(others).collect()
}

/// Where a fact is stated, as far as that helps to find it.
pub(super) fn where_stated(view: &TransactionView, scenario: Scenario, fact: &Fact) -> Option<Message> {
    let (layer, origin) =
        scenario.layers().find_map(|layer| Some((layer, *view.knowledge().database.origins(layer, fact).last()?)))?;
    Some(message!(stated_at, origin, scenario = (layer != view.scenario()).then_some(layer)))
}

impl Constraints {
    fn of(ontology: &Ontology, name: Value) -> Constraints {
        let FeatureSchema { domain, range, single, .. } = FeatureSchema::declared(ontology, name);
        let ranges = [domain.into_iter().map(Range::Concept).collect(), range];
        Constraints { ranges, single, features: ontology.with_parent_features(name) }
    }
}
