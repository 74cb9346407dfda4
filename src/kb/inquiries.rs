//! What applications ask and tell, with no statement to write.

use super::supposing::Description;
use super::transaction::Transaction;
use super::{Described, Reply, Session};
use crate::engine::{self, Reading};
use crate::model::{Atom, Binding, Cell, Confidence, Error, Fact, Literal, Predicate, Result, Step, Term, Value};

use crate::syntax::{Goal, Parameter, Parameters, Phrase, Role, Statement, StepRef, parse_body};

/// An outcome's value for one object.
#[derive(Clone, Debug)]
pub struct Decided {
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
    pub judged: Judged,
    pub because: Vec<Phrase>,
    /// They are stored before the verdict is given.
    pub facts: Vec<Phrase>,
}

#[derive(Clone, Debug)]
pub enum Judged {
    Step { task: Phrase, then: Vec<Phrase> },
    Decision { outcome: String, case: Described, value: Parameter },
}

impl Session {
    /// Answers `?- conditions` as if `facts` were stored.
    pub fn query_supposing(&mut self, facts: &[Phrase], conditions: &str, parameters: &Parameters) -> Result<Reply> {
        let mut transaction = self.begin_supposing(facts)?;
        let conditions = conditions.trim_start().strip_prefix("?-").unwrap_or(conditions);
        let body = parse_body(conditions, &parameters.beside(&transaction.voice()))?;
        transaction.execute(&Statement::Query(body))
    }

    /// Solves a task as if `facts` were stored. `with_reasons` adds the column `reasons`.
    pub fn solve_supposing(
        &mut self,
        facts: &[Phrase],
        task: &Phrase,
        first: bool,
        with_reasons: bool,
    ) -> Result<Reply> {
        let mut transaction = self.begin_supposing(facts)?;
        let task = task.atom(Role::Label, &transaction.voice())?;
        let mut reply = transaction.execute(&Statement::Solve { task, filter: Vec::new(), first })?;
        // It speaks of statements to type next.
        reply.hint = None;
        if with_reasons {
            reply.table.columns.push("reasons".to_owned());
            for (index, row) in reply.table.rows.iter_mut().enumerate() {
                let why = Statement::Why(Goal::Step(StepRef::Numbered(index + 1)));
                row.push(Cell::list(indented(transaction.execute(&why)?)));
            }
        }
        Ok(reply)
    }

    /// Decides afresh, as if `facts` and the case's values were stored and its outcome were not.
    pub fn decide_supposing(
        &mut self,
        facts: &[Phrase],
        case: &Described,
        outcome: &str,
        with_reasons: bool,
    ) -> Result<Decided> {
        let mut transaction = self.begin_supposing(&[])?;
        let outcome = transaction.predicate_named(outcome)?;
        let Description { object, facts: mut given, blanks } = transaction.description(case, outcome)?;
        given.extend(transaction.given_facts(facts)?);
        if given.iter().any(|fact| fact.name == outcome && fact.values[0] == object) {
            return Err(Error::new(format!("`{outcome}` is what is to be decided, so it cannot also be given")));
        }
        blanks.into_iter().chain([outcome]).for_each(|feature| transaction.suppose_unknown(feature, object));
        transaction.suppose(&given)?;
        let decided = if transaction.ontology().knows(Predicate::concept(outcome))
            && !transaction.knowledge().is_decided(outcome)
        {
            transaction.decide_concept(outcome, object, with_reasons)
        } else {
            transaction.decide_feature(outcome, object, with_reasons)
        };
        decided.map_err(|error| transaction.voice().spell_out(error))
    }

    /// Stores the facts and the verdict as one transaction.
    pub fn judge(&mut self, feedback: &Feedback) -> Result<Reply> {
        let verb = if feedback.is_accepted { "accept" } else { "reject" };
        let summary = match &feedback.judged {
            Judged::Step { task, then } => {
                format!("{verb} {task} => {}.", Vec::from_iter(then.iter().map(Phrase::to_string)).join(", "))
            }
            Judged::Decision { outcome, case, value } => {
                format!(
                    "{verb} {outcome}({}, {value}).",
                    case.object.as_ref().map(Parameter::to_string).unwrap_or_default()
                )
            }
        };
        let mut replies =
            self.transact(&summary, |transaction| transaction.take_feedback(feedback).map(|reply| vec![reply]))?;
        Ok(replies.pop().unwrap_or_default())
    }

    /// A transaction that is never committed.
    fn begin_supposing(&mut self, facts: &[Phrase]) -> Result<Transaction> {
        let mut transaction = self.begin();
        self.commit = transaction.before.number;
        transaction.suppose(&transaction.given_facts(facts)?)?;
        Ok(transaction)
    }
}

impl Transaction {
    fn decide_feature(&self, outcome: Value, object: Value, with_reasons: bool) -> Result<Decided> {
        self.check_decided(outcome)?;
        self.check_decidable(outcome, object)?;
        let (decision, voice) = (self.reasoner().decide_one(self.scenario(), outcome, object)?, self.voice());
        let explain = || self.explain_decision(self.scenario(), outcome, &decision, None);
        Ok(Decided {
            value: decision.value.map(|value| voice.cell(value)).into(),
            leaning: decision.leaning.map(|value| voice.cell(value)).into(),
            confidence: decision.confidence.to_string(),
            rule: decision.source().map(|source| source.to_string()),
            needs: voice.needs(&decision.needs),
            reasons: with_reasons.then(explain).transpose()?.map(indented),
        })
    }

    /// True or false, unless that hangs on a missing value.
    fn decide_concept(&self, concept: Value, object: Value, with_reasons: bool) -> Result<Decided> {
        let atom = Atom::new(concept, [Term::Value(object)]);
        let (body, evaluator) = ([Literal::Atom(atom.clone())], self.reasoner().evaluator(self.scenario()));
        let holds = evaluator.holds(&body, &Binding::new(), Reading::Certain)?;
        let needs =
            if holds { Vec::new() } else { self.voice().needs(&engine::needs(&evaluator, &body, &Binding::new())?) };
        Ok(Decided {
            value: if needs.is_empty() { Cell::Bool(holds) } else { Cell::Null },
            leaning: Cell::Null,
            confidence: if needs.is_empty() { Confidence::Sure } else { Confidence::Unknown }.to_string(),
            rule: None,
            needs,
            reasons: with_reasons.then(|| self.why_fact(&atom, holds)).transpose()?.map(indented),
        })
    }

    fn take_feedback(&mut self, feedback: &Feedback) -> Result<Reply> {
        let mut facts = self.given_facts(&feedback.facts)?;
        let step = match &feedback.judged {
            Judged::Step { task, then } => {
                let ground = |phrase: &Phrase| {
                    let fact = phrase.atom(Role::Label, &self.voice())?.ground(&Binding::new());
                    fact.ok_or_else(|| Error::new(format!("`{phrase}` has a variable, but a step is about objects")))
                };
                Step { task: ground(task)?, then: then.iter().map(ground).collect::<Result<_>>()? }
            }
            Judged::Decision { outcome, case, value } => {
                let outcome = self.predicate_named(outcome)?;
                self.check_decided(outcome)?;
                let description = self.description(case, outcome)?;
                if description.facts.iter().chain(&facts).all(|fact| fact.values.len() == 1) {
                    self.voice().unheard_of(description.object).map_or(Ok(()), Err)?;
                }
                facts.extend(description.facts);
                let value = self.fitted(outcome, self.one_value(value, "value")?)?;
                self.knowledge().outcome(outcome).step(description.object, value)
            }
        };
        let because =
            feedback.because.iter().map(|phrase| phrase.atom(Role::Predicate, &self.voice()).map(Literal::Atom));
        let (step, because) = (StepRef::Spelled(step), because.collect::<Result<_>>()?);
        facts.iter().try_for_each(|fact: &Fact| self.state_later(fact))?;
        self.execute(&if feedback.is_accepted {
            Statement::Accept { step, because }
        } else {
            Statement::Reject { step, because }
        })
    }
}

/// The lines of an outline.
fn indented(Reply { table, .. }: Reply) -> Vec<String> {
    let line = |cells: &Vec<Cell>| {
        let row = table.row(cells);
        "  ".repeat(row.text("depth").parse().unwrap_or(0)) + &row.text("text")
    };
    table.rows.iter().map(line).collect()
}
