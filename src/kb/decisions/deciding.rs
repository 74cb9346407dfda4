//! `decide`: a value for every object whose outcome is not known.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::kb::reply::{counted, listed};
use crate::kb::transaction::Transaction;
use crate::kb::{Layout, Reply};
use crate::model::{
    Cell, Change, Declaration, Direction, Ensemble, Error, FactBatch, Predicate, Record, Result, Source, Table, Value,
};
use crate::reduce::{Certainty, Decider, Decision};

impl Transaction {
    pub(in crate::kb) fn decide(&mut self, outcome: Value, among: Value, into: Option<Value>) -> Result<Reply> {
        self.check_outcome(outcome)?;
        let (objects, concept) = self.undecided(outcome, among)?;
        let decider = Decider::new(self.reasoner(), self.scenario(), outcome)?;
        let decisions = decider.decide(&objects, concept)?.each;
        let (voice, mut table) = (self.voice(), Table::new(&["object", "value", "confidence", "rule", "needs"]));
        self.budget().check_memory(decisions.len() * 12 * size_of::<Cell>())?;
        for decision in &decisions {
            table.push([
                voice.cell(decision.object),
                voice.cell(decision.value),
                Cell::text(decision.certainty),
                self.ground_name(&decider, &decision.ground).into(),
                Cell::list(voice.needs(&decision.needs)),
            ]);
        }
        let mut reply = self.tally(outcome, among, table, &decisions);
        if let Some(feature) = into {
            self.store(outcome, feature, &decisions)?;
            let doubtful = decisions.iter().filter(|decision| decision.certainty <= Certainty::Guess).count();
            let doubtful =
                if doubtful > 0 { format!(", the {doubtful} unknown or guessed too") } else { String::new() };
            let feature = self.voice().printer().value(feature);
            reply.notes.push(format!("Stored as {feature}{doubtful}; `learn` will never read it."));
        }
        Ok(reply)
    }

    /// The instances of a concept that have no stated outcome, sorted, and that concept. One object
    /// can stand in the place of the concept.
    pub(super) fn undecided(&self, outcome: Value, among: Value) -> Result<(Vec<Value>, Option<Value>)> {
        let (reasoner, scenario) = (self.reasoner(), self.scenario());
        if !self.ontology().knows(Predicate::concept(among)) {
            if self.ontology().knows(Predicate::feature(among)) {
                return Err(Error::new(format!("`{among}` is a feature; give a concept, or one object")).blaming(among));
            }
            let is_open = reasoner.past_decision(scenario, outcome, among).is_none();
            return match self.voice().unheard_of(among) {
                None if is_open => self.check_decidable(outcome, among).map(|()| (vec![among], None)),
                None => Ok((Vec::new(), None)),
                Some(slip) if slip.message().ends_with('?') => Err(slip),
                Some(slip) => Err(slip.suggesting(among, self.ontology().predicates().iter().map(|known| known.name))),
            };
        }
        Ok((reasoner.undecided(scenario, outcome, among)?, Some(among)))
    }

    /// The concepts of the tables whose columns the outcome's clauses and rules read.
    pub(in crate::kb) fn tables_read(&self, outcome: Value) -> BTreeSet<Value> {
        let mut read = vec![Predicate::feature(outcome), Predicate::concept(outcome)];
        for rule in self.knowledge().rules_where(|rule| rule.step.task.name.as_str() == outcome.as_str()) {
            rule.main.relations.iter().for_each(|literal| literal.visit_atoms(&mut |atom| read.push(atom.predicate())));
        }
        read.retain(|&predicate| self.ontology().knows(predicate));
        let used = read.into_iter().flat_map(|predicate| self.knowledge().database.dependencies(predicate));
        used.flat_map(|predicate| self.ontology().tables_confining(predicate.name)).collect()
    }

    /// Only a table's rows can lack its values. For an object of no concept, a blank would pass for a "no".
    fn check_row(&self, outcome: Value, object: Value) -> Result<()> {
        let (tables, evaluator) = (self.tables_read(outcome), self.reasoner().evaluator(self.scenario()));
        let Some(first) = tables.first() else { return Ok(()) };
        if !evaluator.concepts_of(object)?.is_empty() {
            return Ok(());
        }
        let message = format!(
            "`{object}` is no {first}, whose columns decide `{outcome}`; if its row is gone, `at` answers as of an earlier day"
        );
        Err(Error::new(message).blaming(object))
    }

    /// A name can outlast its row. With no fact at all, it would fall to the last rule as if it had failed the others.
    pub(in crate::kb) fn check_decidable(&self, outcome: Value, object: Value) -> Result<()> {
        self.check_row(outcome, object)?;
        let Some(ensemble) = self.knowledge().teachings.ensemble(outcome) else { return Ok(()) };
        let evaluator = self.reasoner().evaluator(self.scenario());
        if ensemble.scope.is_empty() || !evaluator.concepts_of(object)?.is_empty() {
            return Ok(());
        }
        let rulings = self.reasoner().rulings(self.scenario(), outcome);
        let bodies = ensemble.vote.tests.iter().chain(rulings.iter().map(|ruling| &ruling.body));
        let mut read = BTreeSet::new();
        bodies.flatten().for_each(|literal| literal.visit_atoms(&mut |atom| read.extend([atom.predicate()])));
        for predicate in read.into_iter().filter(|&predicate| self.ontology().knows(predicate)) {
            for place in 0..predicate.arity {
                let pattern = Vec::from_iter((0..predicate.arity).map(|nth| (nth == place).then_some(object)));
                if !evaluator.lookup(predicate, &pattern)?.is_empty() {
                    return Ok(());
                }
            }
        }
        let message = format!(
            "`{object}` is no {}, and has nothing that the rules read; if its row is gone, `at` answers as of an earlier day",
            ensemble.scope[0]
        );
        Err(Error::new(message).blaming(object))
    }

    fn tally(&self, outcome: Value, among: Value, table: Table, decisions: &[Decision]) -> Reply {
        let voice = self.voice();
        let [outcome, among] = [outcome, among].map(|name| voice.printer().value(name));
        let Some(first) = decisions.iter().min_by_key(|decision| decision.certainty) else {
            return Reply::of(table, Layout::Notes)
                .noting(format!("Nothing is left to decide: {outcome} is known for {among}."));
        };
        let levels = [Certainty::Judged, Certainty::Sure, Certainty::Plausible, Certainty::Guess, Certainty::Unknown];
        let counts =
            levels.map(|level| (decisions.iter().filter(|decision| decision.certainty == level).count(), level));
        let counts =
            counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, level)| format!("{count} {level}"));
        let mut reply = Reply::of(table, Layout::Table).noting(format!(
            "{}: {}.",
            counted(decisions.len(), "decision"),
            listed(counts, 5)
        ));
        let contested = decisions
            .iter()
            .filter(|decision| decision.is_contested)
            .map(|decision| voice.printer().value(decision.object));
        let contested = listed(contested, 5);
        reply.notes.extend(
            (!contested.is_empty()).then(|| format!("Clauses disagree about {contested}; the first one decided.")),
        );
        let open = decisions.iter().filter(|decision| decision.value == Value::UNKNOWN).count();
        reply.notes.extend((open > 0).then(|| {
            format!("No written rule gives a value for {open}; `learn {outcome}.` would, from past decisions.")
        }));
        let value = if first.value == Value::UNKNOWN { "_".to_owned() } else { voice.printer().value(first.value) };
        let why = format!("`why {outcome}({}, {value}).` explains one", voice.printer().value(first.object));
        reply.hinting(match first.certainty {
            Certainty::Sure | Certainty::Judged => format!("{why}."),
            _ => format!("{why}; `ask {outcome} for {among}.` says what to find out."),
        })
    }

    /// In place of what an earlier `into` stored for these objects.
    fn store(&mut self, outcome: Value, feature: Value, decisions: &[Decision]) -> Result<()> {
        let (scenario, predicate, knowledge) = (self.scenario(), Predicate::feature(feature), self.knowledge().clone());
        let Some(ensemble) = knowledge.teachings.ensemble(outcome) else {
            let message = format!(
                "`into` stores what was learned, but `{outcome}` is not; `export \"FILE\" from decide …` keeps these"
            );
            return Err(Error::new(message).blaming(feature));
        };
        self.check_arity(predicate)?;
        if !ensemble.stored_in.contains(&feature) {
            let has_facts = knowledge.database.relations().iter().any(|&(_, other, _)| other == predicate);
            let is_derived =
                self.ontology().about(feature).any(|declaration| matches!(declaration, Declaration::Clause(_)));
            if feature == outcome || has_facts || is_derived {
                let cause =
                    if feature == outcome { "would pass for past decisions" } else { "would mix with what it holds" };
                let message = format!(
                    "stored in `{feature}`, the decisions {cause}; give a new name, as in `into proposed_{outcome}`"
                );
                return Err(Error::new(message).blaming(feature));
            }
            let stored_in = ensemble.stored_in.iter().copied().chain([feature]).collect();
            let marked = Ensemble { stored_in, ..Ensemble::clone(ensemble) };
            self.draft.replace(Some(Record::Ensemble(ensemble.clone())), Record::Ensemble(Arc::new(marked)));
        }
        let [mut old, mut new] = [(); 2].map(|()| FactBatch::new(scenario, Source::TYPED, predicate));
        decisions.iter().for_each(|decision| new.push(&[decision.object, decision.value], 0));
        let objects: FxHashSet<Value> = decisions.iter().map(|decision| decision.object).collect();
        let pattern = [Some(decisions).filter(|all| all.len() == 1).map(|only| only[0].object), None];
        for (fact, origin) in knowledge.database.stated(scenario, predicate, &pattern) {
            if origin.source == Source::TYPED && objects.contains(&fact.values[0]) {
                old.push(&fact.values, origin.line);
            }
        }
        if !old.is_empty() {
            self.draft.apply(Change::Facts(Direction::Remove, Arc::new(old)));
        }
        self.draft.state_all(new);
        self.count_names();
        Ok(())
    }
}
