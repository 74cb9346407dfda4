//! What must hold at the end of every transaction: domains, ranges, single values and absences.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use rustc_hash::FxHashSet;

use super::transaction::Transaction;
use crate::engine::Evaluator;
use crate::exchange::RdfFormat;
use crate::model::{
    Change, Declaration, Direction, Error, Fact, FactBatch, Ontology, Origin, Predicate, Quality, Range, Result,
    Scenario, Value,
};

/// What a feature's facts must meet, with what it inherits.
#[derive(Default)]
struct Constraints {
    /// For the subject, and for the value.
    ranges: [Vec<Range>; 2],
    /// The features, itself or above it, that allow a subject one value.
    single: Vec<Value>,
    /// Itself and the features above it.
    features: Vec<Value>,
}

/// Types that imported RDF gains where a typed fact would be refused.
type Gains = BTreeMap<(Scenario, Fact), Origin>;

impl Transaction {
    /// Looks only at what `changes` can have broken.
    pub(super) fn check_integrity(&mut self, changes: &[Change]) -> Result<()> {
        let mut gains = Gains::new();
        let (mut whole_features, mut lost_concept) = (BTreeSet::new(), FxHashSet::default());
        let mut declared = false;
        for change in changes {
            match change {
                Change::Facts(Direction::Add, batch) if batch.predicate == Predicate::ABSENT => {
                    self.check_absences(batch)?
                }
                Change::Facts(Direction::Add, batch) => self.check_facts(batch, &mut gains)?,
                Change::Facts(Direction::Remove, batch) if batch.predicate.arity == 1 => {
                    lost_concept.extend(&batch.values)
                }
                Change::Declaration(direction, declaration, _) => {
                    declared = true;
                    whole_features.extend(self.features_affected_by(*direction, declaration));
                }
                _ => {}
            }
        }
        if declared {
            self.knowledge().database.check_stratified()?;
        }
        if !whole_features.is_empty() || !lost_concept.is_empty() {
            self.recheck(&whole_features, &lost_concept, &mut gains)?;
        }
        let mut batches = BTreeMap::new();
        for ((scenario, fact), origin) in gains {
            let new = || FactBatch::new(scenario, origin.source, fact.predicate());
            batches.entry((scenario, origin.source, fact.name)).or_insert_with(new).push(&fact.values, origin.line);
        }
        batches.into_values().for_each(|batch| self.draft.state_all(batch));
        Ok(())
    }

    /// The features whose facts, with those of the features below them, must all be looked at
    /// again; [`Value::OBJECT`] for every feature.
    fn features_affected_by(&self, direction: Direction, declaration: &Declaration) -> Option<Value> {
        match (direction, declaration) {
            (
                Direction::Add,
                Declaration::Domain { feature, .. }
                | Declaration::Range { feature, .. }
                | Declaration::Subfeature { feature, .. }
                | Declaration::Quality { feature, quality: Quality::Single },
            ) => Some(*feature),
            (Direction::Remove, Declaration::Subconcept { .. } | Declaration::Clause(_))
                if self.ontology().origins(declaration).is_empty() =>
            {
                Some(Value::OBJECT)
            }
            _ => None,
        }
    }

    fn recheck(
        &self,
        whole_features: &BTreeSet<Value>,
        lost_concept: &FxHashSet<Value>,
        gains: &mut Gains,
    ) -> Result<()> {
        /// For up to so many objects, looking them up is quicker than going through the feature.
        const FEW: usize = 64;
        let database = &self.knowledge().database;
        for (scenario, predicate, _) in
            database.relations().into_iter().filter(|(_, predicate, _)| predicate.arity == 2)
        {
            let constraints = Constraints::of(self.ontology(), predicate.name);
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
            self.check_rows(scenario, predicate.name, &constraints, rows, gains)?;
        }
        Ok(())
    }

    fn check_facts(&self, batch: &FactBatch, gains: &mut Gains) -> Result<()> {
        if batch.predicate.arity != 2 {
            return Ok(());
        }
        let rows = batch.rows().map(|(row, line)| (row, Origin { source: batch.source, line }));
        self.check_rows(
            batch.scenario,
            batch.predicate.name,
            &Constraints::of(self.ontology(), batch.predicate.name),
            rows,
            gains,
        )
    }

    fn check_rows<'a>(
        &self,
        scenario: Scenario,
        feature: Value,
        constraints: &Constraints,
        rows: impl Iterator<Item = (&'a [Value], Origin)>,
        gains: &mut Gains,
    ) -> Result<()> {
        let own = self.reasoner().evaluator(scenario);
        let seen_from: Vec<_> =
            self.seeing(scenario).into_iter().map(|scenario| self.reasoner().evaluator(scenario)).collect();
        let mut absent = FxHashSet::default();
        let few = rows.size_hint().1.is_some_and(|count| count < 16);
        for (evaluator, &above) in
            seen_from.iter().flat_map(|one| constraints.features.iter().map(move |above| (one, above))).filter(|_| !few)
        {
            absent.extend(evaluator.lookup(Predicate::ABSENT, &[Some(above), None])?.iter().map(|row| row[1]));
        }
        let contested = self.contested_subjects(&seen_from, constraints, rows.size_hint().0)?;
        let voice = self.voice();
        let show = |value| voice.printer().value(value);
        for (nth, (row, origin)) in rows.enumerate() {
            if nth % 4096 == 0 {
                self.budget().check()?;
            }
            let refuse = |culprit: Value, cause: String| {
                let fact = voice.printer().fact(&Fact::new(feature, row.iter().copied()));
                Err(Error::new(format!("`{fact}` {cause}")).blaming(culprit).at_origin(origin))
            };
            for (position, range) in
                (0..2).flat_map(|position| constraints.ranges[position].iter().map(move |range| (position, range)))
            {
                let (value, part) = (row[position], ["domain", "range"][position]);
                match *range {
                    Range::Kind(kind) if value.kind() != kind => {
                        return refuse(
                            value,
                            format!(
                                "breaks the {part} of its feature: {} is a {}, not a {kind}",
                                show(value),
                                value.kind()
                            ),
                        );
                    }
                    Range::Concept(concept) if own.lookup(Predicate::concept(concept), &[Some(value)])?.is_empty() => {
                        let membership = Fact::new(concept, [value]);
                        if origin.source.path().and_then(RdfFormat::of_path).is_none() {
                            let needed = voice.printer().fact(&membership);
                            return refuse(
                                value,
                                format!("breaks the {part} of its feature: it needs `{needed}`, which does not hold"),
                            );
                        }
                        gains.entry((scenario, membership)).or_insert(origin);
                    }
                    _ => {}
                }
            }
            for evaluator in &seen_from {
                for &single in
                    constraints.single.iter().filter(|_| contested.as_ref().is_none_or(|all| all.contains(&row[0])))
                {
                    let values = evaluator.lookup(Predicate::feature(single), &[Some(row[0]), None])?;
                    let others = values.iter().map(|other| other[1]).filter(|&other| other != row[1]);
                    let counts = |&other: &Value| !self.is_only_written(evaluator.scenario(), single, row[0], other);
                    if let Some(other) = others.filter(counts).min() {
                        let fact = Fact::new(single, [row[0], other]);
                        let stated = self.whence(evaluator.scenario(), &fact);
                        let remedy = if origin.source.path().is_some() {
                            "retract that, or read this file `replacing` the other"
                        } else {
                            "retract that first"
                        };
                        return refuse(
                            row[1],
                            format!(
                                "is a second value for a single feature: it is {} already{stated}; {remedy}",
                                show(other)
                            ),
                        );
                    }
                }
                for &above in constraints.features.iter().filter(|_| few || absent.contains(&row[0])) {
                    if !evaluator.lookup(Predicate::ABSENT, &[Some(above), Some(row[0])])?.is_empty() {
                        let absence = Fact::absence(above, row[0]);
                        let (typed, stated) =
                            (voice.printer().fact(&absence), self.whence(evaluator.scenario(), &absence));
                        return refuse(feature, format!("contradicts `{typed}`{stated}; first `retract {typed}.`"));
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the value comes from a clause for the feature. A decision that goes against one has still been made,
    /// and `learn` lists it.
    fn is_only_written(&self, scenario: Scenario, feature: Value, subject: Value, value: Value) -> bool {
        let fact = Fact::new(feature, [subject, value]);
        self.ontology().about(feature).any(|declaration| matches!(declaration, Declaration::Clause(_)))
            && scenario.layers().all(|layer| self.knowledge().database.origins(layer, &fact).is_empty())
    }

    /// The subjects with two values for one of the single features; `None` where there are so few new rows that looking
    /// each one up is quicker than going through the features.
    fn contested_subjects(
        &self,
        seen_from: &[impl Deref<Target = Evaluator>],
        constraints: &Constraints,
        new_rows: usize,
    ) -> Result<Option<FxHashSet<Value>>> {
        let is_single = |predicate: &Predicate| predicate.arity == 2 && constraints.single.contains(&predicate.name);
        let stated =
            || self.knowledge().database.relations().into_iter().filter(|one| is_single(&one.1)).map(|one| one.2);
        if new_rows < 1024 || constraints.single.is_empty() || new_rows * 8 < stated().sum() {
            return Ok(None);
        }
        let mut contested = FxHashSet::default();
        for (evaluator, &single) in
            seen_from.iter().flat_map(|one| constraints.single.iter().map(move |single| (one, single)))
        {
            let rows = evaluator.lookup(Predicate::feature(single), &[None, None])?;
            let mut seen = FxHashSet::with_capacity_and_hasher(rows.len(), Default::default());
            contested.extend(rows.iter().map(|row| row[0]).filter(|&subject| !seen.insert(subject)));
        }
        Ok(Some(contested))
    }

    fn check_absences(&self, batch: &FactBatch) -> Result<()> {
        let voice = self.voice();
        for scenario in self.seeing(batch.scenario) {
            for (row, line) in batch.rows() {
                let (feature, origin) = (Predicate::feature(row[0]), Origin { source: batch.source, line });
                let absence = || voice.printer().fact(&Fact::absence(row[0], row[1]));
                if !self.ontology().knows(feature) {
                    let known = self
                        .ontology()
                        .predicates()
                        .into_iter()
                        .filter(|known| known.arity == 2)
                        .map(|known| known.name);
                    let message = format!(
                        "`{}` speaks of no known feature; declare it with `feature {}.`",
                        absence(),
                        voice.printer().value(row[0])
                    );
                    return Err(Error::new(message).suggesting(row[0], known).at_origin(origin));
                }
                if let Some(value) = self
                    .reasoner()
                    .evaluator(scenario)
                    .lookup(feature, &[Some(row[1]), None])?
                    .iter()
                    .map(|row| row[1])
                    .min()
                {
                    let fact = Fact::new(row[0], [row[1], value]);
                    let message = format!(
                        "`{}` contradicts `{}`{}; retract that first",
                        absence(),
                        voice.printer().fact(&fact),
                        self.whence(scenario, &fact)
                    );
                    return Err(Error::new(message).blaming(row[0]).at_origin(origin));
                }
            }
        }
        Ok(())
    }

    /// The scenarios in which the facts of `layer` hold.
    fn seeing(&self, layer: Scenario) -> Vec<Scenario> {
        let others = if layer == Scenario::SHARED { self.scenarios() } else { Vec::new() };
        [layer].into_iter().chain(others).collect()
    }

    /// Where a fact is stated, in brackets, as far as that helps to find it.
    fn whence(&self, scenario: Scenario, fact: &Fact) -> String {
        let found =
            scenario.layers().find_map(|layer| Some((layer, *self.knowledge().database.origins(layer, fact).last()?)));
        match found {
            Some((layer, origin)) if layer != self.scenario() => format!(" ({origin}, in the scenario {})", layer.0),
            Some((_, origin)) => format!(" ({origin})"),
            None => String::new(),
        }
    }
}

impl Constraints {
    fn of(ontology: &Ontology, name: Value) -> Constraints {
        let mut constraints = Constraints { features: ontology.with_parent_features(name), ..Constraints::default() };
        for &name in &constraints.features {
            for declaration in ontology.about(name) {
                match *declaration {
                    Declaration::Domain { feature, concept } if feature == name => {
                        constraints.ranges[0].push(Range::Concept(concept))
                    }
                    Declaration::Range { feature, range } if feature == name => constraints.ranges[1].push(range),
                    Declaration::Quality { quality: Quality::Single, .. } => constraints.single.push(name),
                    _ => {}
                }
            }
        }
        constraints.ranges.iter_mut().for_each(|ranges| ranges.retain(|&range| range != Range::Concept(Value::OBJECT)));
        constraints
    }
}
