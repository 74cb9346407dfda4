//! What applications ask and tell, with no statement to write.

use super::reply::listed;
use super::supposing::Description;
use super::transaction::Transaction;
use super::{Described, Reply, Session};
use crate::engine::Reading;
use crate::model::{
    Atom, Binding, Cell, Declaration, Ensemble, Error, Fact, Literal, Predicate, Result, Step, Term, Value, Var,
};
use crate::syntax::{Goal, Parameter, Parameters, Phrase, Role, Statement, StepRef, parse_body};

/// An outcome's value for one object.
#[derive(Clone, Debug)]
pub struct Decided {
    /// Null if clauses define the outcome, and none applies.
    pub value: Cell,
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
                row.push(Cell::list(transaction.reasons(Goal::Step(StepRef::Numbered(index + 1)))?));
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
        if transaction.is_learned(outcome) {
            transaction.decide_by_learning(outcome, object, with_reasons)
        } else {
            transaction.decide_by_clauses(outcome, object, with_reasons)
        }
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
    fn is_learned(&self, outcome: Value) -> bool {
        self.knowledge().teachings.ensemble(outcome).is_some()
    }

    fn decide_by_learning(&mut self, outcome: Value, object: Value, with_reasons: bool) -> Result<Decided> {
        let reply = self.execute(&Statement::Decide { outcome, concept: object, into: None })?;
        let row = reply.table.rows.first().map(|cells| reply.table.row(cells));
        let row = row.ok_or_else(|| Error::new(format!("`{object}` has nothing left to decide")))?;
        let asked = Goal::Atom(Atom::new(outcome, [Term::Value(object), Term::Var(Var::named("value"))]));
        Ok(Decided {
            value: row.cell("value").clone(),
            confidence: row.text("confidence"),
            rule: row.texts("rule").pop(),
            needs: row.texts("needs"),
            reasons: with_reasons.then(|| self.reasons(asked)).transpose()?,
        })
    }

    /// A concept is decided as true or false.
    fn decide_by_clauses(&mut self, outcome: Value, object: Value, with_reasons: bool) -> Result<Decided> {
        let is_concept = self.ontology().knows(Predicate::concept(outcome));
        let predicate = if is_concept { Predicate::concept(outcome) } else { Predicate::feature(outcome) };
        self.require(predicate)?;
        let is_defined = |declaration: &Declaration| matches!(declaration, Declaration::Clause(clause) if clause.head.predicate() == predicate);
        if !is_concept && !self.ontology().about(outcome).any(is_defined) {
            return Err(Error::new(format!("no clause concludes `{outcome}`, and it has not been learned")));
        }
        let wanted = Vec::from_iter((!is_concept).then(|| Var::named("value")));
        let atom = Atom::new(outcome, [Term::Value(object)].into_iter().chain(wanted.iter().copied().map(Term::Var)));
        let (body, evaluator) = ([Literal::Atom(atom.clone())], self.reasoner().evaluator(self.scenario()));
        let mut found = evaluator.ask(&body, &Binding::new(), &wanted, Reading::Certain)?;
        found.sort();
        let needs =
            if found.is_empty() { self.voice().needs(&evaluator.needs(&body, &Binding::new())?) } else { Vec::new() };
        let value = match found.len() {
            0 if !is_concept || !needs.is_empty() => Cell::Null,
            holds if is_concept => Cell::Bool(holds > 0),
            1 => self.voice().cell(found.row(0)[0]),
            _ => {
                let values = listed(found.iter().map(|row| self.voice().printer().value(row[0])), 5);
                return Err(Error::new(format!("the clauses for `{outcome}` disagree: they give {values}")));
            }
        };
        let confidence = if needs.is_empty() { "sure" } else { "unknown" }.to_owned();
        let reasons = with_reasons.then(|| self.reasons(Goal::Atom(atom))).transpose()?;
        Ok(Decided { value, confidence, rule: None, needs, reasons })
    }

    fn reasons(&mut self, goal: Goal) -> Result<Vec<String>> {
        let table = self.execute(&Statement::Why(goal))?.table;
        let line = |cells: &Vec<Cell>| {
            let row = table.row(cells);
            "  ".repeat(row.text("depth").parse().unwrap_or(0)) + &row.text("text")
        };
        Ok(table.rows.iter().map(line).collect())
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
                if !self.is_learned(outcome) {
                    return Err(Error::new(format!("`{outcome}` has not been learned, so it takes no feedback")));
                }
                let description = self.description(case, outcome)?;
                facts.extend(description.facts);
                let value = self.fitted(outcome, self.one_value(value, "value")?)?;
                Ensemble::step(outcome, description.object, value)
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
