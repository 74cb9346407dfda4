//! `why` for a decision, as a letter would put it: the rule, the values that met it, and what would have changed it.

use std::collections::BTreeSet;

use super::decision_tests::{requirement_text, source_in_words, split_into_tests, sure_text};
use super::facts::ProofOutline;
use crate::engine;
use crate::kb::results::Response;
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_decidable;
use crate::model::{
    Atom, Binding, Confidence, ErrorKind, Fact, Field, Literal, Message, Origin, Result, Scenario, Source, Term, Value,
    Verdict, message,
};
use crate::reduce::{Basis, Decision, Form, GivenRow, Plan, PlanRow, RowSource, Subject, TestPart, TestResult, given};

/// Whether `why` should explain the atom as a decision. If only clauses define its feature, it is an ordinary fact
/// where that is stated, or where they do not choose between values.
pub fn is_decision(snapshot: &Snapshot, atom: &Atom) -> bool {
    let [Term::Value(object), _] = atom.terms[..] else { return false };
    let has_choice = || {
        let rows = &snapshot.reasoner().plan(atom.name, Value::OBJECT).rows;
        BTreeSet::from_iter(rows.iter().filter_map(PlanRow::constant)).len() > 1
            || rows.iter().any(|row| row.source.rule().is_some())
    };
    snapshot.knowledge().teachings.outcome(atom.name).is_some()
        || has_choice() && snapshot.reasoner().stated_value(snapshot.scenario(), atom.name, object).is_none()
}

/// Explains a decision. `asked` is the value that the user expected.
pub fn why_decided(
    snapshot: &Snapshot,
    scenario: Scenario,
    outcome: Value,
    object: Value,
    asked: Option<Value>,
) -> Result<Response> {
    snapshot.names().unheard_of(object).map_or(Ok(()), Err)?;
    check_decidable(snapshot, outcome, object)?;
    explain_decision(snapshot, scenario, outcome, &snapshot.reasoner().decide_one(scenario, outcome, object)?, asked)
}

pub fn explain_decision(
    snapshot: &Snapshot,
    scenario: Scenario,
    outcome: Value,
    decision: &Decision,
    asked: Option<Value>,
) -> Result<Response> {
    let evaluator = snapshot.reasoner().evaluator(scenario);
    let mut account = ProofOutline::new(snapshot, &evaluator);
    account_for_decision(snapshot, &mut account, scenario, outcome, decision, asked)?;
    Ok(account.response())
}

/// Explains the decision for an object whose values are not stored.
pub fn explain_row(snapshot: &Snapshot, row: &GivenRow, decision: &Decision) -> Result<Response> {
    let (reasoner, scenario) = (snapshot.reasoner(), snapshot.scenario());
    let (evaluator, subject) =
        (reasoner.evaluator(scenario), Subject { reasoner, scenario, object: row.object, row: Some(row) });
    let mut account = ProofOutline::new(snapshot, &evaluator);
    DecisionExplainer { snapshot, account: &mut account, subject, plan: &row.plan.plan, decision, asked: None }
        .write()?;
    Ok(account.response())
}

pub fn account_for_decision(
    snapshot: &Snapshot,
    account: &mut ProofOutline,
    scenario: Scenario,
    outcome: Value,
    decision: &Decision,
    asked: Option<Value>,
) -> Result<()> {
    let asked = asked.filter(|&asked| Some(asked) != decision.value);
    let subject = Subject { reasoner: snapshot.reasoner(), scenario, object: decision.object, row: None };
    for (plan, _) in snapshot.reasoner().plans_for(scenario, outcome, &[decision.object], None)? {
        DecisionExplainer { snapshot, account, subject, plan: &plan, decision, asked }.write()?;
    }
    Ok(())
}

struct DecisionExplainer<'l, 'a> {
    snapshot: &'l Snapshot,
    account: &'l mut ProofOutline<'a>,
    subject: Subject<'l>,
    plan: &'l Plan,
    decision: &'l Decision,
    asked: Option<Value>,
}

impl DecisionExplainer<'_, '_> {
    fn write(&mut self) -> Result<()> {
        self.opening();
        let rejected = self.verdicts()?;
        if self.decision.basis != Basis::Rules {
            return self.overruled_rule();
        }
        let rows = &self.plan.rows;
        let deciding = self.decision.row.filter(|_| self.decision.value.is_some()).map(|(at, _)| at);
        if let Some(at) = deciding {
            self.applying(at)?;
        }
        for (at, row) in rows.iter().enumerate().filter(|&(at, _)| Some(at) != deciding) {
            let is_asked = self.asked.is_some() && row.constant() == self.asked;
            let is_rival = row.constant().is_none() || row.constant() != self.decision.value;
            let is_earlier = deciding.is_none_or(|deciding| at < deciding);
            let is_contest = self.decision.is_contested && matches!(row.source, RowSource::Clause(_));
            if !(is_rival && (is_earlier || is_asked || is_contest))
                || row.constant().is_some_and(|value| rejected.contains(&value))
            {
                continue;
            }
            let holds = self.rival(row, is_earlier || is_asked, is_earlier)?;
            if holds && is_earlier {
                break;
            }
        }
        self.doubt(deciding);
        self.alternatives()
    }

    fn opening(&mut self) {
        let (outcome, asked, &Decision { object, value, confidence, ref needs, .. }) =
            (self.plan.outcome.feature, self.asked, self.decision);
        self.account.say(
            0,
            match (value, confidence) {
                (Some(value), _) => message!(decision_is, outcome, object, value, asked, confidence),
                (None, Confidence::Unknown) => {
                    message!(decision_unknown, outcome, object, needs = Field::first(12, needs))
                }
                (None, _) => message!(decision_without_rule, outcome, object),
            },
        );
    }

    /// Tells the expert's verdicts on the object, and returns the rejected values.
    fn verdicts(&mut self) -> Result<Vec<Value>> {
        let (reasoner, mut rejected) = (self.snapshot.reasoner(), Vec::new());
        if let (Basis::Stated, Some(value)) = (&self.decision.basis, self.decision.value) {
            self.account.say(1, message!(decision_on_record));
            self.account.proof(&Fact::new(self.plan.outcome.feature, [self.decision.object, value]), 2)?;
        }
        for case in reasoner.verdicts(self.subject.scenario, self.plan.outcome, Some(self.decision.object)) {
            let (is_stale, value) = (reasoner.is_stale(&case, self.subject.scenario)?, case.step.then[0].values[1]);
            let (who, when) = (&case.stamp.author, &case.stamp);
            self.account.say(1, message!(decision_judged, who, verdict = case.verdict, value, when, is_stale));
            rejected.extend((!is_stale && case.verdict == Verdict::Rejected).then_some(value));
        }
        if matches!(&self.decision.basis, Basis::Verdict(case) if case.verdict == Verdict::Rejected) {
            self.account.say(1, message!(no_value_left));
        }
        Ok(rejected)
    }

    fn overruled_rule(&mut self) -> Result<()> {
        let by_rules =
            self.snapshot.reasoner().apply_plan(self.subject.scenario, self.plan, &[self.decision.object], None)?.pop();
        match by_rules {
            Some(Decision { value, row: Some((at, _)), .. }) if value == self.decision.value => self.applying(at)?,
            Some(Decision { value: Some(value), row: Some((_, source)), .. }) => {
                self.account.say(1, message!(decision_overrules, rule = source_in_words(source), value));
            }
            Some(Decision { needs, .. }) if !needs.is_empty() => {
                self.account.say(1, message!(rules_alone_unknown, needs = Field::first(12, &needs)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Explains the rule that gives the value, with the facts that met each of its tests.
    fn applying(&mut self, at: usize) -> Result<()> {
        let row = &self.plan.rows[at];
        let (rule, value) = (source_in_words(row.source), Term::Value(self.decision.value.unwrap_or(Value::UNKNOWN)));
        let tests = split_into_tests(self.snapshot, &row.when);
        self.account.say(
            1,
            match (&tests[..], at) {
                ([], 0) => message!(rule_gives_to_all, rule, value),
                ([], _) => message!(rule_gives_otherwise, rule, value),
                _ => message!(rule_gives_because, rule, value),
            },
        );
        tests.iter().try_for_each(|test| self.met(row, test))
    }

    fn met(&mut self, row: &PlanRow, test: &TestPart) -> Result<()> {
        let form = &test.form;
        let said = self.found(form)?.map(|found| match form {
            Form::Among { values, is_negated: false, .. } if values.len() == 1 => found,
            Form::Is { .. } => found,
            _ => message!(test_met, found, requirement = requirement_text(self.snapshot, form)),
        });
        // Where a written rule decides, an appeal needs to know where each fact came from.
        let (depth, is_said) = (2 + usize::from(said.is_some()), said.is_some());
        let cites_facts = !is_said || row.source.is_written();
        said.into_iter().for_each(|said| self.account.say(2, said));
        if let Some(given) = self.subject.row {
            for fact in given.facts_meeting(test).filter(|_| cites_facts) {
                self.account.stated(&fact, self.subject.scenario, Origin::at(Source::request(), 0), depth);
            }
            return Ok(());
        }
        let solution = self.solution(&test.body)?.unwrap_or_default();
        for literal in &test.body {
            let fact = if let Literal::Atom(atom) = literal { atom.ground(&solution) } else { None };
            let is_stated = |fact: &Fact| {
                let database = &self.snapshot.knowledge().database;
                self.subject.scenario.layers().any(|layer| !database.origins(layer, fact).is_empty())
            };
            match fact.filter(|fact| !fact.predicate().is_internal()) {
                Some(fact) if cites_facts || !is_stated(&fact) => self.account.proof(&fact, depth)?,
                None if !is_said => self.account.condition(&literal.substitute(&solution), depth)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Explains why a rule with another value does not decide. Returns whether its tests hold.
    fn rival(&mut self, row: &PlanRow, tell_failure: bool, is_earlier: bool) -> Result<bool> {
        let tests = split_into_tests(self.snapshot, &row.when);
        let statuses = tests.iter().map(|test| self.status(test)).collect::<Result<Vec<_>>>()?;
        let worst = statuses.iter().copied().min().unwrap_or(TestResult::Holds);
        let would = message!(rule_would_give, rule = source_in_words(row.source), value = row.constant());
        if worst == TestResult::Holds {
            self.account
                .say(1, if is_earlier { message!(rival_may_apply, would) } else { message!(rival_comes_later, would) });
            tests.iter().filter(|_| !is_earlier).try_for_each(|test| self.met(row, test))?;
            return Ok(true);
        }
        let unmet = tests.iter().zip(statuses).filter(|&(_, status)| status == worst && tell_failure);
        for (test, _) in unmet.take(if worst == TestResult::Fails { 1 } else { usize::MAX }) {
            let form = &test.form;
            match (self.found(form)?, form.column()) {
                (Some(found), Some(column)) => {
                    let requirement = requirement_text(self.snapshot, form);
                    self.account.say(1, message!(rival_test_unmet, would = would.clone(), column, requirement, found));
                }
                _ => self.unmet_in_general(&would, &test.body, worst)?,
            }
        }
        Ok(false)
    }

    fn unmet_in_general(&mut self, would: &Message, test: &[Literal], status: TestResult) -> Result<()> {
        let evaluator = self.snapshot.reasoner().evaluator(self.subject.scenario);
        let object = given(self.decision.object);
        let condition = Field::Conditions(test.iter().map(|literal| literal.substitute(&object)).collect());
        let is_unknown = status == TestResult::Unknown;
        self.account.say(1, message!(rival_condition_unmet, would = would.clone(), condition, is_unknown));
        match engine::first_failure(&evaluator, test, &object) {
            Ok(Some(failure)) if status == TestResult::Fails => self.account.failure(test, &failure, 2),
            Err(error) if error.kind() != ErrorKind::Invalid => Err(error),
            _ => Ok(()),
        }
    }

    /// Why the rule is less than sure.
    fn doubt(&mut self, deciding: Option<usize>) {
        let Some(row) = deciding.map(|at| &self.plan.rows[at]) else { return };
        let rule = source_in_words(row.source);
        let line = match (self.decision.confidence, row.sure_alternatives()) {
            (Confidence::Guess, _) => message!(doubt_guess),
            (Confidence::Plausible, Some(_)) if matches!(row.source, RowSource::Taught(_)) => {
                message!(doubt_unlike_examples, rule)
            }
            (Confidence::Plausible, Some([])) => {
                message!(doubt_weak_evidence, rule)
            }
            (Confidence::Plausible, Some(_)) => {
                message!(doubt_outside_sure, rule, sure = sure_text(self.snapshot, row))
            }
            _ => return,
        };
        self.account.say(1, line);
    }

    fn alternatives(&mut self) -> Result<()> {
        if self.decision.confidence == Confidence::Unknown {
            return Ok(());
        }
        for alternative in self.subject.alternatives(self.plan, self.decision, self.asked)? {
            let (Some(value), Some(source)) = (alternative.decision.value, alternative.decision.source()) else {
                continue;
            };
            let changes = Field::list(
                alternative.changes.iter().map(|(&feature, &(old, new))| message!(value_changed, feature, new, old)),
            );
            self.account.say(1, message!(decision_alternative, changes, rule = source_in_words(source), value));
        }
        Ok(())
    }

    /// The object's own values of what the test reads: `income is 41500`.
    fn found(&self, form: &Form) -> Result<Option<Message>> {
        Ok(match *form {
            Form::Among { feature, .. } | Form::Compares(feature, ..) => Some(self.value_of(feature)?),
            Form::Versus(feature, _, other) => {
                Some(message!(both_values, first = self.value_of(other)?, second = self.value_of(feature)?))
            }
            Form::Is { .. } | Form::General => None,
        })
    }

    fn value_of(&self, feature: Value) -> Result<Message> {
        let values = Field::first(5, self.subject.values(feature)?);
        Ok(match values.is_empty() {
            false => message!(value_found, feature, values, is_unseen = self.is_unseen(feature)),
            true if self.subject.may_have(feature)? => message!(value_not_known, feature),
            true => message!(value_absent, feature),
        })
    }

    fn is_unseen(&self, feature: Value) -> bool {
        self.decision.unseen.iter().any(|fact| fact.name == feature)
    }

    fn status(&self, test: &TestPart) -> Result<TestResult> {
        let mut is_unseen = false;
        for literal in test.body.iter().filter(|_| !self.decision.unseen.is_empty()) {
            literal.visit_atoms(&mut |atom| is_unseen |= self.is_unseen(atom.name));
        }
        if is_unseen { Ok(TestResult::Unknown) } else { self.subject.result(test) }
    }

    fn solution(&self, body: &[Literal]) -> Result<Option<Binding>> {
        let object = given(self.decision.object);
        let mut vars = Literal::outer_vars(body);
        let is_result = |var| body.iter().any(|literal| literal.calculated() == Some(Term::Var(var)));
        vars.retain(|&var| (!var.is_anonymous() || is_result(var)) && !object.contains_key(&var));
        let first = self.snapshot.reasoner().witness(self.subject.scenario, body, &object, &vars)?;
        Ok(first.map(|found| found.into_iter().chain(object).collect()))
    }
}
