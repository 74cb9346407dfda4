//! Queries, decisions and verdicts for applications, which send values and no statements.

use super::Session;
use super::given_facts::{CaseFacts, CaseInput, case_facts, fit_to_feature, given_facts, one_value, predicate_named};
use crate::engine::{self, Reading};
use crate::kb::dispatch::execute;
use crate::kb::explain::decisions::explain_decision;
use crate::kb::explain::facts::why_fact;
use crate::kb::results::{Response, check_weight, within_weight};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::version_numbered;
use crate::kb::snapshot::usage::{check_decidable, check_decided};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::assumptions::{assume_facts, assume_unknown};
use crate::model::{
    Abbreviations, Allowance, Atom, Binding, Confidence, Fact, Field, Literal, Need, Predicate, Result, Source, Step,
    Term, Value, Version, error,
};
use crate::reduce::RowSource;
use crate::syntax::{Goal, Parameter, Parameters, Phrase, Role, Statement, StepRef, parse_body};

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
    /// The published version that decided; `None` for the working rules.
    pub version: Option<u32>,
    /// What `why` answers.
    pub reasons: Option<Response>,
    pub abbreviations: Abbreviations,
}

#[derive(Clone, Debug)]
pub struct Feedback {
    pub is_accepted: bool,
    pub target: FeedbackTarget,
    pub because: Vec<Phrase>,
    /// They are stored before the verdict is given.
    pub facts: Vec<Phrase>,
}

#[derive(Clone, Debug)]
pub enum FeedbackTarget {
    Step { task: Phrase, then: Vec<Phrase> },
    Decision { outcome: String, case: CaseInput, value: Parameter },
}

impl Session {
    /// Answers `?- conditions` as if `facts` were stored.
    pub(crate) fn query_with_facts(
        &mut self,
        facts: &[Phrase],
        conditions: &str,
        parameters: &Parameters,
    ) -> Result<Response> {
        let conditions = conditions.trim_start().strip_prefix("?-").unwrap_or(conditions);
        self.ask_with_facts(facts, |transaction| {
            let body = parse_body(conditions, &parameters.beside(&transaction.names()))?;
            let answers = execute(transaction, &Statement::Query(body, Default::default()))?
                .abbreviating(&transaction.abbreviations());
            check_weight([&answers]).map(|()| answers)
        })
    }

    /// Solves a task as if `facts` were stored. `with_reasons` also gives what `why` answers for each step.
    pub(crate) fn solve_with_facts(
        &mut self,
        facts: &[Phrase],
        task: &Phrase,
        first: bool,
        with_reasons: bool,
    ) -> Result<(Response, Vec<Response>)> {
        self.ask_with_facts(facts, |transaction| {
            let task = task.atom(Role::Label, &transaction.names())?;
            // The hint speaks of statements to type next.
            let steps = execute(transaction, &Statement::Solve { task, filter: Vec::new(), first })?.hinting(None);
            let (abbreviations, mut proofs) = (transaction.abbreviations(), Vec::new());
            for number in (1..=steps.output.len()).filter(|_| with_reasons) {
                proofs.push(
                    execute(transaction, &Statement::Why(Goal::Step(StepRef::Numbered(number))))?
                        .abbreviating(&abbreviations),
                );
            }
            check_weight(proofs.iter().chain([&steps]))?;
            Ok((steps.abbreviating(&abbreviations), proofs))
        })
    }

    /// Decides afresh, as if `facts` and the case's values were stored and its outcome were not.
    #[doc(hidden)]
    pub fn decide_with_facts(
        &mut self,
        facts: &[Phrase],
        case: &CaseInput,
        outcome: &str,
        with_reasons: bool,
    ) -> Result<CaseDecision> {
        let wanted = self.version;
        self.ask_with_facts(&[], |transaction| {
            let outcome = predicate_named(transaction, outcome)?;
            let version = enter_version(transaction, outcome, wanted)?;
            let CaseFacts { object, facts: mut given, blanks } = case_facts(transaction, case, outcome)?;
            given.extend(given_facts(transaction, facts)?);
            if given.iter().any(|fact| fact.name == outcome && fact.values[0] == object) {
                return Err(error!(outcome_is_given, outcome));
            }
            blanks.into_iter().chain([outcome]).for_each(|feature| assume_unknown(transaction, feature, object));
            assume_facts(transaction, &given, Source::file("the request"))?;
            let is_concept = transaction.ontology().knows(Predicate::concept(outcome))
                && !transaction.knowledge().is_decided(outcome);
            let decide = if is_concept { decide_concept } else { decide_feature };
            let mut decided = decide(transaction.snapshot()?, outcome, object, with_reasons)?;
            decided.reasons = decided.reasons.map(|proof| proof.abbreviating(&decided.abbreviations));
            check_weight(&decided.reasons).map(|()| CaseDecision { version, ..decided })
        })
    }

    /// Stores the facts and the verdict as one transaction.
    pub(crate) fn judge(&mut self, feedback: &Feedback) -> Result<Response> {
        let verb = if feedback.is_accepted { "accept" } else { "reject" };
        let summary = match &feedback.target {
            FeedbackTarget::Step { task, then } => {
                format!("{verb} {task} => {}.", Vec::from_iter(then.iter().map(Phrase::to_string)).join(", "))
            }
            FeedbackTarget::Decision { outcome, case, value } => {
                format!(
                    "{verb} {outcome}({}, {value}).",
                    case.object.as_ref().map(Parameter::to_string).unwrap_or_default()
                )
            }
        };
        let mut responses =
            self.transact(&summary, |transaction| take_feedback(transaction, feedback).map(|response| vec![response]))?;
        Ok(responses.pop().unwrap_or_default())
    }

    /// Runs `ask` in a transaction that is never committed.
    fn ask_with_facts<T>(&mut self, facts: &[Phrase], ask: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let (mut transaction, _allowance) = (self.begin(), Allowance::of(self.limits.memory));
        self.commit = transaction.before.number;
        given_facts(&transaction, facts)
            .and_then(|facts| assume_facts(&mut transaction, &facts, Source::file("the request")))
            .and_then(|()| ask(&mut transaction))
            .map_err(|error| within_weight(error).abbreviating(|| transaction.abbreviations()))
    }
}

/// Puts a transaction that is never committed under the wanted version's rules, and gives its number.
fn enter_version(transaction: &mut Transaction, outcome: Value, wanted: Version) -> Result<Option<u32>> {
    let version = match wanted {
        Version::Latest => transaction.knowledge().teachings.versions_of(outcome).next_back(),
        Version::Number(number) => Some(version_numbered(transaction, outcome, number)?),
        Version::Draft => None,
    };
    let Some(version) = version.cloned() else { return Ok(None) };
    *transaction = Transaction::fork(transaction, transaction.history.state_under(&transaction.before, &version));
    Ok(Some(version.number))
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
        version: None,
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
        version: None,
        needs,
        reasons: with_reasons.then(|| why_fact(snapshot, &atom, holds)).transpose()?,
        abbreviations: snapshot.abbreviations(),
    })
}

fn take_feedback(transaction: &mut Transaction, feedback: &Feedback) -> Result<Response> {
    let mut facts = given_facts(transaction, &feedback.facts)?;
    let step = match &feedback.target {
        FeedbackTarget::Step { task, then } => {
            let ground = |phrase: &Phrase| {
                let fact = phrase.atom(Role::Label, &transaction.names())?.ground(&Binding::new());
                fact.ok_or_else(|| error!(given_step_has_variable, phrase = Field::text(phrase)))
            };
            Step { task: ground(task)?, then: then.iter().map(ground).collect::<Result<_>>()? }
        }
        FeedbackTarget::Decision { outcome, case, value } => {
            let outcome = predicate_named(transaction, outcome)?;
            check_decided(transaction, outcome)?;
            let description = case_facts(transaction, case, outcome)?;
            if description.facts.iter().chain(&facts).all(|fact| fact.values.len() == 1) {
                transaction.names().unheard_of(description.object).map_or(Ok(()), Err)?;
            }
            facts.extend(description.facts);
            let value = fit_to_feature(transaction, outcome, one_value(transaction, value, "value")?)?;
            transaction.knowledge().outcome(outcome).step(description.object, value)
        }
    };
    let because =
        feedback.because.iter().map(|phrase| phrase.atom(Role::Predicate, &transaction.names()).map(Literal::Atom));
    let (step, because) = (StepRef::Spelled(step), because.collect::<Result<_>>()?);
    facts.iter().try_for_each(|fact: &Fact| transaction.state_later(fact))?;
    execute(
        transaction,
        &if feedback.is_accepted { Statement::Accept { step, because } } else { Statement::Reject { step, because } },
    )
}
