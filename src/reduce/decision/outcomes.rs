//! Which features are outcomes, which tasks stand for them, and which objects they are about.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::model::{Case, CaseKind, Datum, Declaration, Outcome, Predicate, Result, Rule, Scenario, Step, Term, Value};
use crate::reduce::{Knowledge, Reasoner};

impl Knowledge {
    /// The task and solution names for deciding `feature`: the stored ones, or else new ones. An IRI is shortened to
    /// its local name, unless another feature has the same one.
    pub fn outcome(&self, feature: Value) -> Outcome {
        if let Some(definition) = self.teachings.outcome(feature) {
            return definition.outcome;
        }
        let is_taken = |label| self.teachings.outcomes().any(|other| other.outcome.task == label);
        let label = match feature.local_name() {
            Some(local) if self.features_called(local).all(|other| other == feature) => Value::name(local),
            _ => feature,
        };
        let numbered = (2..).map(|number| Value::name(&format!("{feature}_{number}")));
        let free = [label, feature].into_iter().chain(numbered).find(|&label| !is_taken(label));
        Outcome::labelled(feature, free.unwrap_or(feature))
    }

    /// The outcome that `task` asks for, if any. It has a stored definition, or the expert has declared a task `t` of
    /// one argument and a solution `t_is` of two, or clauses derive the feature.
    pub fn outcome_of_task(&self, task: Value) -> Option<Outcome> {
        if let Some(definition) = self.teachings.outcomes().find(|definition| definition.outcome.task == task) {
            return Some(definition.outcome);
        }
        let ontology = self.ontology();
        let is_worded = match ontology.task(task) {
            Some(wording) => {
                let solution = ontology.solution(Outcome::labelled(task, task).solution);
                Some(true)
                    .filter(|_| wording.parameters.len() == 1 && solution.is_some_and(|it| it.parameters.len() == 2))?
            }
            None => false,
        };
        let feature = match task.datum() {
            Datum::Name(name) if !ontology.knows(Predicate::feature(task)) => self.features_called(name).next(),
            _ => None,
        };
        let outcome = self.outcome(feature.unwrap_or(task));
        (outcome.task == task && (is_worded || !ontology.clauses_for(outcome.feature).is_empty())).then_some(outcome)
    }

    /// The outcome, the object and the value, if the step is a decision.
    pub fn decision_in(&self, step: &Step) -> Option<(Outcome, Value, Value)> {
        let outcome = self.outcome_of_task(step.task.name).filter(|_| step.task.values.len() == 1)?;
        outcome.decision_in(step).map(|(object, value)| (outcome, object, value))
    }

    /// Whether a clause, a rule or a verdict gives the feature values.
    pub fn is_decided(&self, feature: Value) -> bool {
        self.teachings.outcome(feature).is_some()
            || !self.ontology().clauses_for(feature).is_empty()
            || !self.rules_giving(self.outcome(feature)).is_empty()
    }

    /// Whether the feature is an outcome: its value is chosen among alternatives, such as `granted` or `refused`, and
    /// not merely derived like an age or a link.
    pub fn is_outcome(&self, feature: Value) -> bool {
        self.teachings.outcome(feature).is_some()
            || self.ontology().clauses_for(feature).iter().any(|(_, clause)| clause.head.terms[1].var().is_none())
            || !self.rules_giving(self.outcome(feature)).is_empty()
    }

    /// Every feature for which [`Knowledge::is_outcome`] holds.
    pub fn outcomes(&self) -> BTreeSet<Value> {
        let concluded = self.ontology().declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Clause(clause) if let [_, Term::Value(_)] = clause.head.terms[..] => Some(clause.head.name),
            _ => None,
        });
        let tasks = BTreeSet::from_iter(self.rules().into_iter().map(|rule| rule.step.task.name));
        let ruled = tasks.into_iter().filter_map(|task| self.outcome_of_task(task));
        let defined = self.teachings.outcomes().map(|definition| definition.outcome);
        concluded.chain(ruled.chain(defined).map(|outcome| outcome.feature)).collect()
    }

    /// The written and taught rules that give the outcome's steps, in the order of [`Knowledge::rules`].
    pub(in crate::reduce) fn rules_giving(&self, outcome: Outcome) -> Vec<&Arc<Rule>> {
        self.rules_where(|rule| outcome.head_of(&rule.step).is_some() && self.teachings.list_with(rule.name).is_none())
    }

    fn features_called(&self, local: &str) -> impl Iterator<Item = Value> {
        let features =
            self.ontology().predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
        features.filter(move |name| name.local_name().or(name.as_str()) == Some(local))
    }
}

impl Reasoner {
    /// The feature's stated `(object, value)` pairs, in no particular order. Derived values are not included.
    pub fn stated_values(&self, scenario: Scenario, feature: Value) -> impl Iterator<Item = (Value, Value)> {
        let column =
            move |layer, position| self.knowledge.database.column(layer, Predicate::feature(feature), position);
        scenario.layers().flat_map(move |layer| column(layer, 0).zip(column(layer, 1)))
    }

    pub fn stated_value(&self, scenario: Scenario, feature: Value, object: Value) -> Option<Value> {
        let (database, feature) = (&self.knowledge.database, Predicate::feature(feature));
        let stated =
            |&name: &Value| scenario.layers().flat_map(move |it| database.stated(it, feature, &[Some(name), None]));
        database.same_objects(scenario).names(&object).iter().flat_map(stated).map(|it| it.0.values[1]).next()
    }

    /// The instances of `concept` that have no stated outcome, sorted.
    pub fn undecided(&self, scenario: Scenario, feature: Value, concept: Value) -> Result<Vec<Value>> {
        let evaluator = self.evaluator(scenario);
        let same = evaluator.same_objects();
        let decided = FxHashSet::from_iter(self.stated_values(scenario, feature).map(|it| same.usual_name(it.0)));
        let mut members = same.once_each(evaluator.lookup(Predicate::concept(concept), &[None])?);
        members.sort();
        Ok(members.iter().map(|row| row[0]).filter(|object| !decided.contains(object)).collect())
    }

    /// The verdicts in force on the outcome, sorted by object. With `only`, just those about that object, under any
    /// of its names.
    pub fn verdicts(&self, scenario: Scenario, outcome: Outcome, only: Option<Value>) -> Vec<Arc<Case>> {
        let teachings = &self.knowledge.teachings;
        let is_verdict = |case: &&Arc<Case>| case.kind == CaseKind::Judged;
        let counts = |case: &&Arc<Case>| {
            let in_force =
                || scenario.layers().find_map(|layer| teachings.cases.get(layer, &case.step).filter(is_verdict));
            is_verdict(case)
                && outcome.decision_in(&case.step).is_some()
                && in_force().is_some_and(|other| other.scenario == case.scenario)
        };
        match only {
            Some(object) => {
                let same = self.knowledge.database.same_objects(scenario);
                let tasks = Vec::from_iter(same.names(&object).iter().map(|&name| outcome.task_for(name)));
                tasks.iter().flat_map(|task| teachings.cases.of_task(task)).filter(counts).cloned().collect()
            }
            None => teachings.cases.starting(outcome.task, &[]).filter(counts).cloned().collect(),
        }
    }

    /// The predicates that the outcome's rules apply directly to the object being decided.
    fn read_of_subject(&self, feature: Value) -> BTreeSet<Predicate> {
        let mut read = BTreeSet::new();
        for concept in self.concepts_with_rules(feature).into_iter().chain([Value::OBJECT]) {
            for literal in self.plan(feature, concept).tests().flat_map(|test| &test.body) {
                literal.visit_atoms(&mut |atom| {
                    read.extend((atom.terms[0] == Term::Var(Outcome::subject())).then(|| atom.predicate()));
                });
            }
        }
        read.retain(|&predicate| self.knowledge.ontology().knows(predicate));
        read
    }

    /// The concepts whose instances the outcome applies to. The first of these that is not empty is used:
    ///
    /// 1. the concepts that it was learned for;
    /// 2. the concepts of the tables that have it as a column;
    /// 3. the concepts of the tables whose columns its rules read.
    pub fn subject_concepts(&self, feature: Value) -> BTreeSet<Value> {
        let ontology = self.knowledge.ontology();
        let learned = self.knowledge.teachings.lists(feature).iter().map(|list| list.concept);
        let mut concepts = BTreeSet::from_iter(learned.filter(|&concept| concept != Value::OBJECT));
        if concepts.is_empty() {
            concepts.extend(ontology.tables_with(feature));
        }
        if concepts.is_empty() {
            concepts = self.tables_behind(&self.read_of_subject(feature));
        }
        concepts
    }

    /// The concepts of the tables whose columns the predicates read of their first argument. If there are none, those
    /// of the tables that they read at all.
    fn tables_behind(&self, read: &BTreeSet<Predicate>) -> BTreeSet<Value> {
        let (database, ontology) = (&self.knowledge.database, self.knowledge.ontology());
        let (mut own, mut waiting) = (BTreeSet::new(), Vec::from_iter(read.iter().copied()));
        while let Some(predicate) = waiting.pop() {
            for declaration in ontology.about(predicate.name).filter(|_| !own.contains(&predicate)) {
                let Declaration::Clause(clause) = declaration else { continue };
                for literal in clause.body.iter().filter(|_| clause.head.predicate() == predicate) {
                    literal.visit_atoms(&mut |atom| {
                        waiting.extend((atom.terms[0] == clause.head.terms[0]).then(|| atom.predicate()));
                    });
                }
            }
            own.insert(predicate);
        }
        let tables_with = |predicate: Predicate| ontology.tables_with(predicate.name);
        match BTreeSet::from_iter(own.into_iter().flat_map(tables_with)) {
            tables if !tables.is_empty() => tables,
            _ => read.iter().flat_map(|&predicate| database.dependencies(predicate)).flat_map(tables_with).collect(),
        }
    }

    /// Every object that the outcome's rules or verdicts may give a value, or leave unknown.
    pub fn subjects(&self, scenario: Scenario, feature: Value) -> Result<BTreeSet<Value>> {
        self.subjects_among(scenario, feature, None)
    }

    /// Those [`Reasoner::subjects`] that are among `only`, or else all.
    pub fn subjects_among(
        &self,
        scenario: Scenario,
        feature: Value,
        only: Option<&BTreeSet<Value>>,
    ) -> Result<BTreeSet<Value>> {
        let (evaluator, outcome) = (self.evaluator(scenario), self.knowledge.outcome(feature));
        let mut subjects = FxHashSet::default();
        for predicate in self.listing_subjects(feature) {
            let rows = evaluator.rows_about(predicate, only)?;
            subjects.extend(rows.iter().map(|row| evaluator.same_objects().usual_name(row[0])));
        }
        let verdicts = match only {
            Some(only) => only.iter().flat_map(|&object| self.verdicts(scenario, outcome, Some(object))).collect(),
            None => self.verdicts(scenario, outcome, None),
        };
        let mut subjects =
            Vec::from_iter(subjects.into_iter().chain(verdicts.iter().map(|case| case.step.task.values[0])));
        Value::sort(&mut subjects);
        Ok(subjects.into_iter().collect())
    }

    /// The predicates whose first arguments are the outcome's subjects.
    pub(in crate::reduce) fn listing_subjects(&self, feature: Value) -> BTreeSet<Predicate> {
        let ontology = self.knowledge.ontology();
        let read = self.read_of_subject(feature);
        let learned = self.knowledge.teachings.lists(feature).iter().map(|list| list.concept);
        let tables = self.tables_behind(&read);
        let concepts = learned.chain(tables).filter(|&concept| concept != Value::OBJECT).map(Predicate::concept);

        let mut listing = BTreeSet::from_iter(concepts.chain(read.iter().copied()));
        listing.extend(Some(Predicate::feature(feature)).filter(|&predicate| ontology.knows(predicate)));
        listing
    }
}
