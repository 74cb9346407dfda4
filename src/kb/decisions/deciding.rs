//! `decide`: a value for every object whose outcome is not known.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::kb::reply::{counted, listed};
use crate::kb::transaction::Transaction;
use crate::kb::{Layout, Reply};
use crate::learn::define_outcome;
use crate::model::{
    Cell, Change, Confidence, Declaration, Direction, Error, FactBatch, Predicate, Result, Source, Table, Value,
};
use crate::reduce::Decision;

const COLUMNS: [&str; 6] = ["object", "value", "confidence", "rule", "needs", "leaning"];

impl Transaction {
    pub(in crate::kb) fn decide(&mut self, outcome: Value, among: Value, into: Option<Value>) -> Result<Reply> {
        self.check_decided(outcome)?;
        let (objects, concept) = self.undecided(outcome, among)?;
        let decisions = self.reasoner().decide(self.scenario(), outcome, &objects, concept)?;

        let (voice, mut table) = (self.voice(), Table::new(&COLUMNS));
        self.budget().check_memory(decisions.len() * 12 * size_of::<Cell>())?;
        for decision in &decisions {
            table.push([
                voice.cell(decision.object),
                decision.value.map(|value| voice.cell(value)).into(),
                Cell::text(decision.confidence),
                decision.source().map(Cell::text).into(),
                Cell::list(voice.needs(&decision.needs)),
                decision.leaning.map(|value| voice.cell(value)).into(),
            ]);
        }
        let mut reply = self.tally(outcome, among, table, &decisions);
        if let Some(feature) = into {
            self.store(outcome, feature, &decisions)?;
            let stored = decisions.iter().filter(|decision| decision.value.is_some()).count();
            let (stored, feature) = (counted(stored, "value"), self.voice().printer().value(feature));
            reply.notes.push(format!("Stored {stored} as {feature}; `learn` will never read it."));
        }
        Ok(reply)
    }

    /// Fails unless a clause, a rule or a verdict gives the outcome values.
    pub(in crate::kb) fn check_decided(&self, outcome: Value) -> Result<()> {
        self.check_outcome(outcome)?;
        if self.knowledge().is_decided(outcome) {
            return Ok(());
        }
        let message =
            format!("`{outcome}` has not been learned, and no clause concludes it; say `learn {outcome}.` first");
        Err(Error::new(message).suggesting(outcome, self.knowledge().outcomes()))
    }

    /// The instances of a concept that have no stated outcome, sorted, and that concept. One object
    /// can stand in the place of the concept.
    pub(super) fn undecided(&self, outcome: Value, among: Value) -> Result<(Vec<Value>, Option<Value>)> {
        let (reasoner, scenario) = (self.reasoner(), self.scenario());
        if !self.ontology().knows(Predicate::concept(among)) {
            if self.ontology().knows(Predicate::feature(among)) {
                return Err(Error::new(format!("`{among}` is a feature; give a concept, or one object")).blaming(among));
            }
            let is_open = reasoner.stated_value(scenario, outcome, among).is_none();
            return match self.voice().unheard_of(among) {
                None if is_open => self.check_decidable(outcome, among).map(|()| (vec![among], None)),
                None => Ok((Vec::new(), None)),
                Some(slip) if slip.message().ends_with('?') => Err(slip),
                Some(slip) => Err(slip.suggesting(among, self.ontology().predicates().iter().map(|known| known.name))),
            };
        }
        Ok((reasoner.undecided(scenario, outcome, among)?, Some(among)))
    }

    /// A name can outlast its row, and the rules for a concept say nothing of an object that is in none.
    pub(in crate::kb) fn check_decidable(&self, outcome: Value, object: Value) -> Result<()> {
        let evaluator = self.reasoner().evaluator(self.scenario());
        if !evaluator.concepts_of(object)?.is_empty() {
            return Ok(());
        }
        let is_for_all = self.knowledge().teachings.lists(outcome).iter().any(|list| list.concept == Value::OBJECT);
        let Some(concept) = self.reasoner().subject_concepts(outcome).pop_first().filter(|_| !is_for_all) else {
            return Ok(());
        };
        let message = format!(
            "`{object}` is no {concept}, and `{outcome}` is decided for those; if its row is gone, `at` answers as of an earlier day"
        );
        Err(Error::new(message).blaming(object))
    }

    fn tally(&self, outcome: Value, among: Value, table: Table, decisions: &[Decision]) -> Reply {
        let (voice, lists) = (self.voice(), self.knowledge().teachings.lists(outcome));
        let [outcome, among] = [outcome, among].map(|name| voice.printer().value(name));
        let Some(first) = decisions.iter().min_by_key(|decision| decision.confidence) else {
            return Reply::of(table, Layout::Notes)
                .noting(format!("Nothing is left to decide: {outcome} is known for {among}."));
        };
        let levels =
            [Confidence::Judged, Confidence::Sure, Confidence::Plausible, Confidence::Guess, Confidence::Unknown];
        let counts =
            levels.map(|level| (decisions.iter().filter(|decision| decision.confidence == level).count(), level));
        let counts =
            counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, level)| format!("{count} {level}"));

        let mut reply = Reply::of(table, Layout::Columns(&COLUMNS)).noting(format!(
            "{}: {}.",
            counted(decisions.len(), "decision"),
            listed(counts, 5)
        ));

        let contested = decisions.iter().filter(|decision| decision.is_contested);
        let contested = listed(contested.map(|decision| voice.printer().value(decision.object)), 5);
        reply.notes.extend(
            (!contested.is_empty()).then(|| format!("Clauses disagree about {contested}; the first one decided.")),
        );
        let unseen =
            listed(decisions.iter().flat_map(|decision| &decision.unseen).map(|fact| voice.printer().fact(fact)), 5);
        reply.notes.extend((!unseen.is_empty()).then(|| {
            format!("No past decision had a value like {unseen}. Correct it, or decide such a case yourself and learn again.")
        }));
        let open = decisions.iter().filter(|decision| !decision.is_made()).count();
        let learned_for = listed(lists.iter().map(|list| voice.printer().value(list.concept)), 5);
        reply.notes.extend((open > 0).then(|| match learned_for.is_empty() {
            true => format!("No rule gives a value for {open}; `learn {outcome}.` would, from past decisions."),
            false => format!("No rule gives a value for {open}. The learned rules decide only for {learned_for}."),
        }));
        let why = format!("`why {outcome}({}).` explains one", voice.printer().value(first.object));
        reply.hinting(match first.confidence {
            Confidence::Sure | Confidence::Judged => format!("{why}."),
            _ => format!("{why}; `ask {outcome} for {among}.` says what to find out."),
        })
    }

    /// In place of what an earlier `into` stored for these objects.
    fn store(&mut self, outcome: Value, feature: Value, decisions: &[Decision]) -> Result<()> {
        let (scenario, predicate, knowledge) = (self.scenario(), Predicate::feature(feature), self.knowledge().clone());
        self.check_arity(predicate)?;
        let mut definition = Arc::unwrap_or_clone(define_outcome(&mut self.draft, outcome)?);
        if !definition.stored_in.contains(&feature) {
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
            definition.stored_in.push(feature);
            self.draft.put_outcome(definition);
        }
        let [mut old, mut new] = [(); 2].map(|()| FactBatch::new(scenario, Source::TYPED, predicate));
        decisions
            .iter()
            .filter_map(|decision| Some([decision.object, decision.value?]))
            .for_each(|row| new.push(&row, 0));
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
