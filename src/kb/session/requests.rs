//! Queries, decisions and verdicts for applications, which send values and no statements.

use super::Session;
use super::given_facts::{
    CaseFacts, CaseInput, assume_facts, assume_unknown, case_facts, fit_to_feature, given_facts, one_value,
    predicate_named,
};
use crate::engine::{self, Reading};
use crate::kb::dispatch::execute;
use crate::kb::explain::decisions::explain_decision;
use crate::kb::explain::facts::why_fact;
use crate::kb::results::Reply;
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_decidable, check_decided};
use crate::kb::transaction::Transaction;
use crate::model::{Atom, Binding, Cell, Confidence, Error, Fact, Literal, Predicate, Result, Step, Term, Value};
use crate::syntax::{Goal, Parameter, Parameters, Phrase, Role, Statement, StepRef, parse_body};

/// An outcome's value for one object.
#[derive(Clone, Debug)]
pub struct CaseDecision {
    /// Null if it is unknown, or no rule applies.
    pub value: Cell,
    /// For an unknown decision: what the rules that certainly apply would give.
    pub leaning: Cell,
    pub confidence: String,
    pub rule: Option<String>,
    pub needs: Vec<String>,
    /// Lines that are indented by their depth.
    pub reasons: Option<Vec<String>>,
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
    pub fn query_with_facts(&mut self, facts: &[Phrase], conditions: &str, parameters: &Parameters) -> Result<Reply> {
        let mut transaction = self.begin_with_facts(facts)?;
        let conditions = conditions.trim_start().strip_prefix("?-").unwrap_or(conditions);
        let body = parse_body(conditions, &parameters.beside(&transaction.names()))?;
        execute(&mut transaction, &Statement::Query(body))
    }

    /// Solves a task as if `facts` were stored. `with_reasons` adds the column `reasons`.
    pub fn solve_with_facts(
        &mut self,
        facts: &[Phrase],
        task: &Phrase,
        first: bool,
        with_reasons: bool,
    ) -> Result<Reply> {
        let mut transaction = self.begin_with_facts(facts)?;
        let task = task.atom(Role::Label, &transaction.names())?;
        let mut reply = execute(&mut transaction, &Statement::Solve { task, filter: Vec::new(), first })?;
        // It speaks of statements to type next.
        reply.hint = None;
        if with_reasons {
            reply.table.columns.push("reasons".to_owned());
            for (index, row) in reply.table.rows.iter_mut().enumerate() {
                let why = Statement::Why(Goal::Step(StepRef::Numbered(index + 1)));
                row.push(Cell::list(indented(execute(&mut transaction, &why)?)));
            }
        }
        Ok(reply)
    }

    /// Decides afresh, as if `facts` and the case's values were stored and its outcome were not.
    pub fn decide_with_facts(
        &mut self,
        facts: &[Phrase],
        case: &CaseInput,
        outcome: &str,
        with_reasons: bool,
    ) -> Result<CaseDecision> {
        let mut transaction = self.begin_with_facts(&[])?;
        let outcome = predicate_named(&transaction, outcome)?;
        let CaseFacts { object, facts: mut given, blanks } = case_facts(&transaction, case, outcome)?;
        given.extend(given_facts(&transaction, facts)?);
        if given.iter().any(|fact| fact.name == outcome && fact.values[0] == object) {
            return Err(Error::new(format!("`{outcome}` is what is to be decided, so it cannot also be given")));
        }
        blanks.into_iter().chain([outcome]).for_each(|feature| assume_unknown(&mut transaction, feature, object));
        assume_facts(&mut transaction, &given)?;
        let decided = if transaction.ontology().knows(Predicate::concept(outcome))
            && !transaction.knowledge().is_decided(outcome)
        {
            decide_concept(transaction.snapshot()?, outcome, object, with_reasons)
        } else {
            decide_feature(transaction.snapshot()?, outcome, object, with_reasons)
        };
        decided.map_err(|error| transaction.names().spell_out(error))
    }

    /// Stores the facts and the verdict as one transaction.
    pub fn judge(&mut self, feedback: &Feedback) -> Result<Reply> {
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
        let mut replies =
            self.transact(&summary, |transaction| take_feedback(transaction, feedback).map(|reply| vec![reply]))?;
        Ok(replies.pop().unwrap_or_default())
    }

    /// A transaction that is never committed.
    fn begin_with_facts(&mut self, facts: &[Phrase]) -> Result<Transaction> {
        let mut transaction = self.begin();
        self.commit = transaction.before.number;
        let facts = given_facts(&transaction, facts)?;
        assume_facts(&mut transaction, &facts)?;
        Ok(transaction)
    }
}

fn decide_feature(snapshot: &Snapshot, outcome: Value, object: Value, with_reasons: bool) -> Result<CaseDecision> {
    check_decided(snapshot, outcome)?;
    check_decidable(snapshot, outcome, object)?;
    let (decision, names) = (snapshot.reasoner().decide_one(snapshot.scenario(), outcome, object)?, snapshot.names());
    let explain = || explain_decision(snapshot, snapshot.scenario(), outcome, &decision, None);
    Ok(CaseDecision {
        value: decision.value.map(|value| names.cell(value)).into(),
        leaning: decision.leaning.map(|value| names.cell(value)).into(),
        confidence: decision.confidence.to_string(),
        rule: decision.source().map(|source| source.to_string()),
        needs: names.needs(&decision.needs),
        reasons: with_reasons.then(explain).transpose()?.map(indented),
    })
}

/// True or false, unless that hangs on a missing value.
fn decide_concept(snapshot: &Snapshot, concept: Value, object: Value, with_reasons: bool) -> Result<CaseDecision> {
    let atom = Atom::new(concept, [Term::Value(object)]);
    let (body, evaluator) = ([Literal::Atom(atom.clone())], snapshot.reasoner().evaluator(snapshot.scenario()));
    let holds = evaluator.holds(&body, &Binding::new(), Reading::Certain)?;
    let needs =
        if holds { Vec::new() } else { snapshot.names().needs(&engine::needs(&evaluator, &body, &Binding::new())?) };
    Ok(CaseDecision {
        value: if needs.is_empty() { Cell::Bool(holds) } else { Cell::Null },
        leaning: Cell::Null,
        confidence: if needs.is_empty() { Confidence::Sure } else { Confidence::Unknown }.to_string(),
        rule: None,
        needs,
        reasons: with_reasons.then(|| why_fact(snapshot, &atom, holds)).transpose()?.map(indented),
    })
}

fn take_feedback(transaction: &mut Transaction, feedback: &Feedback) -> Result<Reply> {
    let mut facts = given_facts(transaction, &feedback.facts)?;
    let step = match &feedback.target {
        FeedbackTarget::Step { task, then } => {
            let ground = |phrase: &Phrase| {
                let fact = phrase.atom(Role::Label, &transaction.names())?.ground(&Binding::new());
                fact.ok_or_else(|| Error::new(format!("`{phrase}` has a variable, but a step is about objects")))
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

/// The lines of an outline.
fn indented(Reply { table, .. }: Reply) -> Vec<String> {
    let line = |cells: &Vec<Cell>| {
        let row = table.row(cells);
        "  ".repeat(row.text("depth").parse().unwrap_or(0)) + &row.text("text")
    };
    table.rows.iter().map(line).collect()
}
