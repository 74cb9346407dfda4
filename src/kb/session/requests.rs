//! Queries, tasks and verdicts for applications, which send values and no statements.

use std::borrow::Cow;

use super::Session;
use super::given_facts::{CaseInput, CaseReader, case_facts, fit_to_feature, given_facts, one_value, predicate_named};
use crate::kb::dispatch::execute;
use crate::kb::results::{Response, check_weight, within_weight};
use crate::kb::snapshot::usage::check_decided;
use crate::kb::transaction::Transaction;
use crate::kb::transaction::assumptions::assume_facts;
use crate::model::{Allowance, Binding, Fact, Field, Literal, Result, Source, Step, error};
use crate::syntax::{Goal, Parameter, Parameters, Phrase, Role, Statement, StepRef, parse_body};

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
            .and_then(|facts| assume_facts(&mut transaction, &facts, Source::request()))
            .and_then(|()| ask(&mut transaction))
            .map_err(|error| within_weight(error).abbreviating(|| transaction.abbreviations()))
    }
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
            let description = case_facts(transaction, case, &mut Cow::Owned(CaseReader::new(outcome)))?;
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
