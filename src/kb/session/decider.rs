//! Decides the cases that an application sends, by one version of an outcome at one commit.

use super::Session;
use super::given_facts::{CaseFacts, CaseInput, case_facts, given_facts, predicate_named, request_source};
use crate::engine::{self, Reading};
use crate::exchange::Frame;
use crate::kb::commands::decisions::bulk::frames::{DecidedFrame, Precedents, decide_frame, precedents};
use crate::kb::explain::decisions::explain_decision;
use crate::kb::explain::facts::why_fact;
use crate::kb::results::{Response, check_weight, within_weight};
use crate::kb::snapshot::access::Access;
use crate::kb::snapshot::lookup::version_numbered;
use crate::kb::snapshot::usage::{check_decidable, check_decided, check_known};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::assumptions::{assume_facts, assume_unknown};
use crate::model::{
    Abbreviations, Allowance, Atom, Binding, Confidence, Declaration, Error, Field, ImportOptions, Literal, Need,
    Predicate, Result, Term, Value, Version, error, message,
};
use crate::reduce::RowSource;
use crate::syntax::Phrase;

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
        Ok(Decider { rules, outcome, version, _allowance })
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

    /// Decides afresh, as if `facts` and the case's values were stored and its outcome were not.
    pub fn decide(&mut self, facts: &[Phrase], case: &CaseInput, with_reasons: bool) -> Result<CaseDecision> {
        let (rules, outcome) = (&self.rules, self.outcome);
        let read = || {
            rules.budget().check()?;
            case.object.iter().try_for_each(|_| self.check_may_ask_about_stored())?;
            let mut given = case_facts(rules, case, outcome)?;
            given.facts.extend(given_facts(rules, facts)?);
            match given.facts.iter().any(|fact| fact.name == outcome && fact.values[0] == given.object) {
                true => Err(error!(outcome_is_given, outcome)),
                false => Ok(given),
            }
        };
        let given = read().map_err(|error| for_caller(rules, error))?;
        let mut transaction = Transaction::fork(rules, rules.before.clone());
        let decided = decide_as_stated(&mut transaction, outcome, given, with_reasons);
        let mut decided = decided.map_err(|error| for_caller(&transaction, error))?;
        decided.reasons = decided.reasons.map(|proof| proof.abbreviating(&decided.abbreviations));
        check_weight(&decided.reasons).map(|()| decided)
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

fn for_caller(view: &TransactionView, error: Error) -> Error {
    within_weight(error).abbreviating(|| view.abbreviations())
}

fn decide_as_stated(
    transaction: &mut Transaction,
    outcome: Value,
    CaseFacts { object, facts, blanks }: CaseFacts,
    with_reasons: bool,
) -> Result<CaseDecision> {
    blanks.into_iter().chain([outcome]).for_each(|feature| assume_unknown(transaction, feature, object));
    assume_facts(transaction, &facts, request_source())?;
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
    Ok(CaseDecision {
        object,
        value: decision.value.into(),
        leaning: decision.leaning,
        confidence: decision.confidence,
        rule: decision.source(),
        reasons: with_reasons.then(explain).transpose()?,
        needs: decision.needs,
        abbreviations: snapshot.abbreviations(),
    })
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
