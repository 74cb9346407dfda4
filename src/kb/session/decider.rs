//! Decides the cases that an application sends, by one version of an outcome at one commit.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use super::given_facts::{CaseFacts, CaseInput, case_facts, given_facts, predicate_named, unused_name};
use super::preparations::{Preparation, Preparations, Ruling};
use crate::engine::{self, Reading};
use crate::exchange::Frame;
use crate::kb::commands::decisions::bulk::frames::{DecidedFrame, Precedents, decide_frame, precedents};
use crate::kb::explain::decisions::{explain_decision, explain_row};
use crate::kb::explain::facts::why_fact;
use crate::kb::results::{Response, check_weight, within_weight};
use crate::kb::snapshot::access::Access;
use crate::kb::snapshot::lookup::version_numbered;
use crate::kb::snapshot::usage::{check_decidable, check_decided, check_known};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::assumptions::{assume_facts, assume_unknown};
use crate::model::{
    Abbreviations, Allowance, Atom, Binding, Confidence, Datum, Declaration, Error, ErrorKind, Fact, Field,
    ImportOptions, Literal, Need, Predicate, Result, Scope, Source, Term, Value, Version, error, message,
};
use crate::reduce::{Decision, RowPlan, RowSource};
use crate::syntax::Phrase;

/// How many different sets of concepts an outcome keeps plans for.
const MOST_ROW_PLANS: usize = 16;

/// An outcome's value for one object.
#[derive(Clone, Debug)]
pub struct CaseDecision {
    pub object: Value,
    /// Null if it is unknown, or no rule applies. A concept gives true or false.
    pub value: Field,
    /// For an unknown decision: what the rules that certainly apply would give.
    pub leaning: Option<Value>,
    pub confidence: Confidence,
    pub rule: Option<RowSource>,
    pub needs: Vec<Need>,
    /// What `why` answers.
    pub reasons: Option<Response>,
    pub abbreviations: Abbreviations,
}

/// The cases that it decides do not see one another, and nothing of them is stored.
pub struct Decider {
    /// Under the version's rules. It never changes.
    rules: Transaction,
    outcome: Value,
    version: Option<u32>,
    prepared: Arc<Preparation>,
    shared: Arc<Preparations>,
    rows_without_engine: usize,
    _allowance: Allowance,
}

impl Session {
    /// Decides by the version that [`Session::set_version`] has chosen.
    #[doc(hidden)]
    pub fn decider(&mut self, outcome: &str) -> Result<Decider> {
        let (present, _allowance) = (self.begin(), Allowance::of(self.limits.memory));
        self.commit = present.before.number;
        let outcome = predicate_named(&present, outcome).map_err(|error| for_caller(&present, error))?;
        let version = match self.version {
            Version::Latest => present.knowledge().teachings.versions_of(outcome).next_back(),
            Version::Number(number) => {
                Some(version_numbered(&present, outcome, number).map_err(|error| for_caller(&present, error))?)
            }
            Version::Draft => None,
        };
        let (version, rules) = match version {
            Some(it) => {
                (Some(it.number), Transaction::fork(&present, present.history.state_under(&present.before, it)))
            }
            None => (None, present),
        };
        let shared = self.preparations.clone();
        let prepared = shared.get(Ruling { outcome, version, scenario: rules.scenario() }, &rules.before);
        Ok(Decider { rules, outcome, version, prepared, shared, rows_without_engine: 0, _allowance })
    }

    /// Decides one case: see [`Decider::decide`].
    #[doc(hidden)]
    pub fn decide_with_facts(
        &mut self,
        facts: &[Phrase],
        case: &CaseInput,
        outcome: &str,
        with_reasons: bool,
    ) -> Result<CaseDecision> {
        self.decider(outcome)?.decide(facts, case, with_reasons)
    }
}

impl Decider {
    /// The published version that decides; `None` for the working rules.
    pub fn version(&self) -> Option<u32> {
        self.version
    }

    pub fn commit(&self) -> u64 {
        self.rules.before.number
    }

    /// How many cases it has decided from their values alone.
    pub fn rows_without_engine(&self) -> usize {
        self.rows_without_engine
    }

    /// Decides afresh, as if `facts` and the case's values were stored and its outcome were not.
    pub fn decide(&mut self, facts: &[Phrase], case: &CaseInput, with_reasons: bool) -> Result<CaseDecision> {
        let given = self.read(facts, case).map_err(|error| for_caller(&self.rules, error))?;
        let as_row = if facts.is_empty() { self.decide_as_row(&given, with_reasons) } else { Ok(None) };
        let mut decided = match as_row.map_err(|error| for_caller(&self.rules, error))? {
            Some(decided) => decided,
            None => {
                let mut transaction = Transaction::fork(&self.rules, self.rules.before.clone());
                let decided = decide_as_stated(&mut transaction, self.outcome, given, with_reasons);
                decided.map_err(|error| for_caller(&transaction, error))?
            }
        };
        decided.reasons = decided.reasons.map(|proof| proof.abbreviating(&decided.abbreviations));
        check_weight(&decided.reasons).map(|()| decided)
    }

    fn read(&mut self, facts: &[Phrase], case: &CaseInput) -> Result<CaseFacts> {
        self.rules.budget().check()?;
        case.object.iter().try_for_each(|_| self.check_may_ask_about_stored())?;
        let mut reader = Cow::Borrowed(&self.prepared.reader);
        let mut given = case_facts(&self.rules, case, &mut reader)?;
        if let Cow::Owned(reader) = reader {
            self.prepare(|prepared| prepared.reader = reader);
        }
        given.facts.extend(given_facts(&self.rules, facts)?);
        match given.facts.iter().any(|fact| fact.name == self.outcome && fact.values[0] == given.object) {
            true => Err(error!(outcome_is_given, outcome = self.outcome)),
            false => Ok(given),
        }
    }

    fn prepare(&mut self, change: impl FnOnce(&mut Preparation)) {
        change(Arc::make_mut(&mut self.prepared));
        // The name of an unknown outcome is freed with its request.
        if self.rules.ontology().knows(Predicate::feature(self.outcome)) {
            self.shared.keep(&self.prepared);
        }
    }

    /// `None` if the case has to be stated, for the engine to decide it.
    fn decide_as_row(&mut self, case: &CaseFacts, with_reasons: bool) -> Result<Option<CaseDecision>> {
        if !is_row(&self.rules, case, self.outcome) {
            return Ok(None);
        }
        let concepts = case.facts.iter().filter(|fact| fact.values.len() == 1).map(|fact| fact.name);
        let Some(plan) = self.row_plan(concepts)? else { return Ok(None) };
        let snapshot = self.rules.snapshot()?;
        for &(concept, member) in &case.memberships {
            let is_member = match member == case.object {
                true => plan.concepts.contains(&concept),
                false => {
                    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
                    !evaluator.lookup(Predicate::concept(concept), &[Some(member)])?.is_empty()
                }
            };
            if !is_member {
                return Ok(None);
            }
        }
        let cells = case.facts.iter().filter_map(|fact| Some((fact.name, *fact.values.get(1)?)));
        let Some(row) = plan.row(snapshot.ontology(), case.object, cells) else { return Ok(None) };
        let decision = row.decide()?;
        let reasons = with_reasons.then(|| explain_row(snapshot, &row, &decision)).transpose()?;
        self.rows_without_engine += 1;
        Ok(Some(CaseDecision::of(snapshot, decision, reasons)))
    }

    fn row_plan(&mut self, concepts: impl Iterator<Item = Value> + Clone) -> Result<Option<Arc<RowPlan>>> {
        let plans = &self.prepared.row_plans;
        match plans.iter().find(|(known, _)| known.iter().copied().eq(concepts.clone())) {
            Some((_, plan)) => return Ok(plan.clone()),
            None if plans.len() == MOST_ROW_PLANS => return Ok(None),
            None => {}
        }
        let concepts = Vec::from_iter(concepts);
        let plan = match Scope::outside(|| plan_for_rows(&self.rules, self.outcome, &concepts)) {
            // The engine's way reports it.
            Err(error) if error.kind() == ErrorKind::Invalid => None,
            plan => plan?.map(Arc::new),
        };
        self.prepare(|prepared| prepared.row_plans.push((concepts, plan.clone())));
        Ok(plan)
    }

    /// Decides the rows of a frame. With `with_precedents`, it also counts the stated outcomes behind each decision.
    pub(crate) fn decide_frame(
        &self,
        frame: &Frame,
        [concept, key]: [Option<&str>; 2],
        with_precedents: bool,
    ) -> Result<(DecidedFrame, Vec<Precedents>, Abbreviations)> {
        let (mut transaction, outcome) = (Transaction::fork(&self.rules, self.rules.before.clone()), self.outcome);
        let mut decide = || {
            let snapshot = transaction.snapshot()?;
            let concept = concept.map(|concept| predicate_named(snapshot, concept)).transpose()?;
            concept.map_or(Ok(()), |concept| check_known(snapshot, Predicate::concept(concept)))?;
            let options = ImportOptions { concept, key: key.map(str::to_owned), ..ImportOptions::default() };
            let decided = decide_frame(snapshot, outcome, frame, &options)?;
            let past = if with_precedents { precedents(snapshot, outcome, &decided.decisions)? } else { Vec::new() };
            Ok((decided, past, snapshot.abbreviations()))
        };
        decide().map_err(|error| for_caller(&self.rules, error))
    }

    /// A stored concept, or a derived value such as an age, is no decision. To ask for it is to read the store.
    fn check_may_ask_about_stored(&self) -> Result<()> {
        let Some(access) = self.rules.permissions.access.filter(|&access| access < Access::Read) else { return Ok(()) };
        let (knowledge, concept) = (self.rules.knowledge(), Predicate::concept(self.outcome));
        let defines =
            |one: &Declaration| matches!(one, Declaration::Clause(clause) if clause.head.predicate() == concept);
        let is_decision = knowledge.teachings.versions_of(self.outcome).next().is_some()
            || self.version.is_some()
            || knowledge.is_outcome(self.outcome)
            || knowledge.ontology().about(self.outcome).any(defines);
        if is_decision { Ok(()) } else { access.require(Access::Read, message!(deed_read_stored, name = self.outcome)) }
    }
}

impl CaseDecision {
    fn of(snapshot: &Snapshot, decision: Decision, reasons: Option<Response>) -> CaseDecision {
        CaseDecision {
            object: decision.object,
            value: decision.value.into(),
            leaning: decision.leaning,
            confidence: decision.confidence,
            rule: decision.source(),
            reasons,
            needs: decision.needs,
            abbreviations: snapshot.abbreviations(),
        }
    }
}

/// Whether nothing is known of the object but the case, which has at most one value for each feature and brings no new
/// IRI and no other name of anything.
fn is_row(view: &TransactionView, CaseFacts { object, facts, .. }: &CaseFacts, outcome: Value) -> bool {
    let (knowledge, is_known) = (view.knowledge(), |name| view.name_index.has(name, view.ontology()));
    let is_plain = |value: &Value| !matches!(value.datum(), Datum::Iri(_)) || is_known(*value);
    let is_first = |(at, fact): (usize, &Fact)| {
        fact.values.len() == 1 || facts[..at].iter().all(|earlier| earlier.name != fact.name)
    };
    let is_cell = |fact: &Fact| !fact.predicate().is_internal() && fact.values[1..].iter().all(is_plain);
    let has_no_other_names = || {
        let (same, links) = (knowledge.database.same_objects(view.scenario()), knowledge.database.links_of_sameness());
        facts
            .iter()
            .all(|fact| !links.contains(&fact.predicate()) && fact.values.iter().all(|&it| !same.has_other_names(it)))
    };
    matches!(object.datum(), Datum::Name(_))
        && !is_known(*object)
        && knowledge.teachings.cases.of_task(&knowledge.outcome(outcome).task_for(*object)).next().is_none()
        && facts.iter().all(is_cell)
        && facts.iter().enumerate().all(is_first)
        && (!view.ontology().knows(Predicate::same_as()) || has_no_other_names())
}

/// Tries the rules on an object that has the `concepts` and no values.
fn plan_for_rows(rules: &TransactionView, outcome: Value, concepts: &[Value]) -> Result<Option<RowPlan>> {
    let (mut transaction, blank) = (Transaction::fork(rules, rules.before.clone()), unused_name(rules));
    let facts = Vec::from_iter(concepts.iter().map(|&concept| Fact::new(concept, [blank])));
    assume_facts(&mut transaction, &facts, Source::request())?;
    let snapshot = transaction.snapshot()?;
    check_decided(snapshot, outcome)?;
    check_decidable(snapshot, outcome, blank)?;
    snapshot.reasoner().row_plan(snapshot.scenario(), outcome, blank, concepts)
}

fn for_caller(view: &TransactionView, error: Error) -> Error {
    within_weight(error).abbreviating(|| view.abbreviations())
}

fn decide_as_stated(
    transaction: &mut Transaction,
    outcome: Value,
    CaseFacts { object, facts, blanks, .. }: CaseFacts,
    with_reasons: bool,
) -> Result<CaseDecision> {
    blanks.into_iter().chain([outcome]).for_each(|feature| assume_unknown(transaction, feature, object));
    assume_facts(transaction, &facts, Source::request())?;
    let is_concept =
        transaction.ontology().knows(Predicate::concept(outcome)) && !transaction.knowledge().is_decided(outcome);
    let decide = if is_concept { decide_concept } else { decide_feature };
    decide(transaction.snapshot()?, outcome, object, with_reasons)
}

fn decide_feature(snapshot: &Snapshot, outcome: Value, object: Value, with_reasons: bool) -> Result<CaseDecision> {
    check_decided(snapshot, outcome)?;
    check_decidable(snapshot, outcome, object)?;
    let decision = snapshot.reasoner().decide_one(snapshot.scenario(), outcome, object)?;
    let explain = || explain_decision(snapshot, snapshot.scenario(), outcome, &decision, None);
    let reasons = with_reasons.then(explain).transpose()?;
    Ok(CaseDecision::of(snapshot, decision, reasons))
}

/// True or false, unless that hangs on a missing value.
fn decide_concept(snapshot: &Snapshot, concept: Value, object: Value, with_reasons: bool) -> Result<CaseDecision> {
    let atom = Atom::new(concept, [Term::Value(object)]);
    let (body, evaluator) = ([Literal::Atom(atom.clone())], snapshot.reasoner().evaluator(snapshot.scenario()));
    let holds = evaluator.holds(&body, &Binding::new(), Reading::Certain)?;
    let needs = if holds { Vec::new() } else { Vec::from_iter(engine::needs(&evaluator, &body, &Binding::new())?) };
    Ok(CaseDecision {
        object,
        value: needs.is_empty().then_some(holds).into(),
        leaning: None,
        confidence: if needs.is_empty() { Confidence::Sure } else { Confidence::Unknown },
        rule: None,
        needs,
        reasons: with_reasons.then(|| why_fact(snapshot, &atom, holds)).transpose()?,
        abbreviations: snapshot.abbreviations(),
    })
}
