//! One transaction: statements run on a private copy of the state, which is kept whole or not at all.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loading::Reading;
use super::netting::net;
use super::outputs::Output;
use super::session::Client;
use super::state::State;
use super::vocabulary::Vocabulary;
use super::voice::Voice;
use super::{Files, KnowledgeBase, Reply, Session};
use crate::learn::{Draft, enrol};
use crate::model::{
    Budget, Change, Datum, Declaration, Direction, Fact, FactBatch, Ontology, Origin, Predicate, Result, Scenario,
    Source, Stamp, Value,
};
use crate::reduce::{Knowledge, Reasoner};
use crate::syntax::{Parameters, Parser};

pub(crate) struct Transaction {
    pub base: KnowledgeBase,
    pub before: Arc<State>,
    /// Every change goes through it.
    pub draft: Draft,
    pub client: Client,
    pub stamp: Stamp,
    pub files: Arc<dyn Files>,
    /// The files being loaded, the innermost last.
    pub readings: Vec<Reading>,
    /// Files that appear once the transaction has committed.
    pub outputs: Vec<Output>,
    /// The commit that this transaction takes back.
    pub undoes: Option<u64>,
    /// The line of the running statement.
    pub line: u32,
    /// The plain names that it has joined with IRIs.
    pub joined: FxHashSet<Value>,
    vocabulary: Vocabulary,
    /// How many of the draft's changes `vocabulary` has seen, and how many have been verified.
    counted: usize,
    verified: usize,
    pending: Pending,
}

/// What a transaction comes to.
pub(crate) struct Outcome {
    pub state: State,
    pub changes: Vec<Change>,
    pub client: Client,
    pub outputs: Vec<Output>,
    pub undoes: Option<u64>,
    pub notes: Vec<String>,
}

/// Facts that are stated but not yet indexed, so that a run of them is one change.
#[derive(Default)]
struct Pending {
    batches: Vec<FactBatch>,
    positions: FxHashMap<(Scenario, Source, Predicate), usize>,
    /// Counted ahead of time, so that the next statement can use their local names.
    iris: Vec<Value>,
}

impl Transaction {
    pub fn new(session: &Session, before: Arc<State>, stamp: Stamp, budget: &Budget) -> Transaction {
        Transaction::starting(
            before,
            session.base.clone(),
            session.client.clone(),
            session.files.clone(),
            stamp,
            budget,
        )
    }

    /// A transaction of the same client that starts from `state`, and is never committed.
    pub fn aside(&self, state: Arc<State>) -> Transaction {
        let aside = Transaction::starting(
            state,
            self.base.clone(),
            self.client.clone(),
            self.files.clone(),
            self.stamp.clone(),
            self.budget(),
        );
        Transaction { readings: self.readings.clone(), line: self.line, ..aside }
    }

    fn starting(
        before: Arc<State>,
        base: KnowledgeBase,
        client: Client,
        files: Arc<dyn Files>,
        stamp: Stamp,
        budget: &Budget,
    ) -> Transaction {
        Transaction {
            base,
            draft: Draft::new(&before.knowledge, budget),
            vocabulary: before.vocabulary.clone(),
            before,
            client,
            stamp,
            files,
            readings: Vec::new(),
            outputs: Vec::new(),
            undoes: None,
            line: 0,
            joined: FxHashSet::default(),
            counted: 0,
            verified: 0,
            pending: Pending::default(),
        }
    }

    /// One reply for each statement.
    pub fn run_text(&mut self, text: &str, parameters: &Parameters) -> Result<Vec<Reply>> {
        let mut parser = Parser::new(text, None);
        let (mut replies, mut last) = (Vec::new(), None);
        loop {
            let Some(parsed) = parser.next(&parameters.beside(&self.voice())).transpose()? else { break };
            let reply = self.check_scenario_for(&parsed.statement).and_then(|()| self.execute(&parsed.statement));
            replies.push(reply.map_err(|error| parser.locate(&parsed, error))?);
            last = Some(parsed);
        }
        // Here the fault can still be pointed at, if there was only one statement to cause it.
        self.verify().map_err(|error| match last.filter(|_| replies.len() == 1) {
            Some(only) => parser.locate(&only, error),
            None => error,
        })?;
        Ok(replies)
    }

    pub fn finish(mut self) -> Result<Outcome> {
        self.verify()?;
        let changes = net(self.draft.changes());
        let notes = [self.report_spellings(&changes), self.report_affected(&changes)?].concat();
        Ok(Outcome {
            state: self.state(),
            changes,
            client: self.client,
            outputs: self.outputs,
            undoes: self.undoes,
            notes,
        })
    }

    /// Brings indexes, bounds and names up to date. Every statement that reads does this first.
    pub fn settle(&mut self) -> Result<()> {
        self.flush();
        self.draft.settle()?;
        self.count_names();
        Ok(())
    }

    /// Settles, and makes the checks that belong to the end of a transaction.
    pub fn verify(&mut self) -> Result<()> {
        self.flush();
        if self.verified < self.draft.changes().len() {
            let changes = net(&self.draft.changes()[self.verified..]);
            self.check_integrity(&changes)?;
            self.check_declared_kinds(&changes)?;
            self.check_new_opinions(&changes)?;
            for change in &changes {
                if let Change::Declaration(Direction::Add, Declaration::Rule(rule), origin) = change {
                    self.check_step_form(&rule.step).map_err(|error| error.at_origin(*origin))?;
                    enrol(&mut self.draft, rule)?;
                }
            }
        }
        self.settle()?;
        self.verified = self.draft.changes().len();
        Ok(())
    }

    /// For changes that come whole, with their bounds and cases, and have been checked.
    pub fn take_as_verified(&mut self) {
        self.draft.take_as_settled();
        self.verified = self.draft.changes().len();
    }

    /// The state as it stands, once settled.
    pub fn state(&self) -> State {
        State { knowledge: self.knowledge().clone(), vocabulary: self.vocabulary.clone(), number: self.before.number }
    }

    pub fn knowledge(&self) -> &Knowledge {
        self.draft.knowledge()
    }

    pub fn ontology(&self) -> &Ontology {
        self.draft.ontology()
    }

    pub fn reasoner(&self) -> &Reasoner {
        self.draft.reasoner()
    }

    pub fn budget(&self) -> &Budget {
        &self.reasoner().budget
    }

    pub fn scenario(&self) -> Scenario {
        self.client.scenario
    }

    pub fn voice(&self) -> Voice<'_> {
        let exact = self.readings.last().is_some_and(|reading| reading.exact_names);
        let renamer = self.readings.last().map(|reading| &reading.renamer);
        Voice {
            vocabulary: &self.vocabulary,
            ontology: self.ontology(),
            before: &self.before,
            joined: Some(&self.joined),
            exact,
            renamer,
        }
    }

    /// Who owns what the running statement states.
    pub fn origin(&self) -> Origin {
        let in_file =
            |reading: &Reading| Origin { file_rank: reading.file_rank, ..Origin::at(reading.source, self.line) };
        self.readings.last().map_or(Origin::TYPED, in_file)
    }

    /// States a fact, to be indexed at the next [`Transaction::flush`].
    pub fn state_later(&mut self, fact: &Fact) -> Result<()> {
        let (scenario, Origin { source, line, .. }, predicate) = (self.scenario(), self.origin(), fact.predicate());
        let position = match self.pending.positions.get(&(scenario, source, predicate)) {
            Some(&position) => position,
            None => {
                self.check_arity(predicate)?;
                if !predicate.is_internal() {
                    self.draft.declare(Declaration::Relation(predicate), Origin::TYPED);
                    self.count_names();
                }
                self.pending.positions.insert((scenario, source, predicate), self.pending.batches.len());
                self.pending.batches.push(FactBatch::new(scenario, source, predicate));
                self.pending.batches.len() - 1
            }
        };
        self.pending.batches[position].push(&fact.values, line);
        for &value in &fact.values {
            if matches!(value.datum(), Datum::Iri(_)) && !self.vocabulary.has(value, self.draft.ontology()) {
                self.vocabulary.count(Direction::Add, &[value]);
                self.pending.iris.push(value);
            }
        }
        Ok(())
    }

    pub fn flush(&mut self) {
        let Pending { batches, iris, .. } = std::mem::take(&mut self.pending);
        batches.into_iter().for_each(|batch| self.draft.state_all(batch));
        self.count_names();
        self.vocabulary.count(Direction::Remove, &iris);
    }

    pub fn count_names(&mut self) {
        self.draft.changes()[self.counted..].iter().for_each(|change| self.vocabulary.apply(change));
        self.counted = self.draft.changes().len();
    }
}
