//! Runs one test, on a copy of the knowledge that has the test's facts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::reach::Reach;
use crate::engine;
use crate::kb::explain::decisions::account_for_decision;
use crate::kb::explain::facts::ProofOutline;
use crate::kb::explain::steps::why_step;
use crate::kb::history::State;
use crate::kb::results::{Output, ProofLine};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_known, check_step_form};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::assumptions::assume_facts;
use crate::model::{
    Aggregate, Atom, Binding, Claim, Comparator, Confidence, Declaration, Expectation, Expr, Fact, Literal, Origin,
    Predicate, Result, Source, Step, Term, Value, error,
};
use crate::reduce::Decision;
use crate::syntax::{Goal, StepRef};

/// The decisions that a test speaks of, by outcome and object, each with the value that it names.
type Decisions = BTreeMap<(Value, Value), (Decision, Option<Value>)>;

/// The state that every test starts from. It also knows the relations that rules read and only tests give, so that rules
/// can be tested before there is any data.
pub fn starting_state(snapshot: &Snapshot, tests: &[(&Arc<Expectation>, Origin)]) -> Result<Arc<State>> {
    let mut read = BTreeSet::new();
    let declared = snapshot.ontology().declarations().flat_map(|(declaration, _)| declaration.conditions());
    declared.flatten().for_each(|literal| literal.visit_atoms(&mut |atom| read.extend([atom.predicate()])));
    let mut copy = Transaction::fork(snapshot, Arc::new(snapshot.state()));
    for predicate in tests.iter().flat_map(|(test, _)| &test.given).map(Fact::predicate) {
        if read.contains(&predicate) && !copy.ontology().knows(predicate) {
            copy.declare(Declaration::Relation(predicate), Origin::TYPED);
        }
    }
    Ok(Arc::new(copy.snapshot()?.state()))
}

/// Returns why the test fails, or `None` if it passes.
pub fn run_test(
    snapshot: &Snapshot,
    start: &Arc<State>,
    test: &Expectation,
    reach: &mut Reach,
) -> Result<Option<Vec<ProofLine>>> {
    let mut copy = Transaction::fork(snapshot, start.clone());
    copy.session_mut().scenario = test.scenario;
    test.given.iter().try_for_each(|fact| check_given(&copy, fact))?;
    assume_facts(&mut copy, &test.given, Source::file("the test"))?;
    let snapshot = copy.verified_snapshot()?;
    match &test.claim {
        Claim::Conditions(body) => test_conditions(snapshot, body, reach),
        Claim::Step { step, is_proposed } => test_step(snapshot, step, *is_proposed, reach),
    }
}

/// A misspelt name or a number in quotes would go unread, and a test with `not` would then pass whatever the rules are.
fn check_given(copy: &Transaction, fact: &Fact) -> Result<()> {
    if fact.predicate() == Predicate::ABSENT {
        return check_known(copy, copy.ontology().denied_by_no(fact.values[0]));
    }
    check_known(copy, fact.predicate())?;
    match (copy.knowledge().database.feature_schema(fact.name).kind, &fact.values[..]) {
        (Some(kind), &[_, value]) if value.kind() != kind => {
            Err(error!(given_value_kind_differs, feature = fact.name, kind, value, found = value.kind()))
        }
        _ => Ok(()),
    }
}

fn test_conditions(snapshot: &Snapshot, body: &[Literal], reach: &mut Reach) -> Result<Option<Vec<ProofLine>>> {
    let (scenario, mut decisions) = (snapshot.scenario(), Decisions::new());
    let decided = with_decisions(snapshot, body, &mut decisions)?;
    let evaluator = snapshot.reasoner().evaluator(scenario);
    let failure = engine::first_failure(&evaluator, &decided, &Binding::new())?;
    for (&(outcome, _), (decision, _)) in &decisions {
        reach.note_decision(snapshot, scenario, outcome, decision)?;
    }
    reach.note_conditions(snapshot, scenario, &decided, &Binding::new())?;
    let Some(failure) = failure else { return Ok(None) };

    let (mut outline, mut blamed) = (ProofOutline::new(snapshot, &evaluator), Decisions::new());
    with_decisions(snapshot, &body[failure.failed..=failure.failed], &mut blamed)?;
    if blamed.is_empty() {
        outline.failure(&decided, &failure, 0)?;
        blamed = decisions;
    }
    for ((outcome, _), (decision, named)) in blamed {
        account_for_decision(snapshot, &mut outline, scenario, outcome, &decision, named)?;
    }
    Ok(Some(outline.lines))
}

/// The body with each atom about an outcome replaced by a test of what `decide` gives.
fn with_decisions(snapshot: &Snapshot, body: &[Literal], decisions: &mut Decisions) -> Result<Vec<Literal>> {
    let mut replace = |literal: &Literal| -> Result<Literal> {
        let mut within = |body: &[Literal]| with_decisions(snapshot, body, decisions);
        Ok(match literal {
            Literal::Atom(Atom { name, terms })
                if let [Term::Value(object), value] = terms[..]
                    && snapshot.knowledge().is_outcome(*name) =>
            {
                let decision = snapshot.reasoner().decide_one(snapshot.scenario(), *name, object)?;
                let found = decision.value;
                decisions.insert((*name, object), (decision, value.value(&Binding::new())));
                let equals = |found| Literal::Compare(Expr::Term(value), Comparator::Equal, Expr::value(found));
                // Without a value, it still binds its variable, but never holds.
                found.map_or_else(|| Literal::Or(vec![vec![equals(object), Literal::Not(Vec::new())]]), equals)
            }
            Literal::Atom(_) | Literal::Compare(..) => literal.clone(),
            Literal::Not(inner) => Literal::Not(within(inner)?),
            Literal::Aggregate(aggregate) => {
                Literal::Aggregate(Aggregate { body: within(&aggregate.body)?, ..aggregate.clone() })
            }
            Literal::Or(alternatives) => {
                Literal::Or(alternatives.iter().map(|body| within(body)).collect::<Result<_>>()?)
            }
        })
    };
    body.iter().map(&mut replace).collect()
}

fn test_step(snapshot: &Snapshot, step: &Step, is_expected: bool, reach: &mut Reach) -> Result<Option<Vec<ProofLine>>> {
    check_step_form(snapshot, &step.into())?;
    reach.note_step(snapshot, snapshot.scenario(), step)?;
    let proposals = snapshot.reasoner().proposals(snapshot.scenario(), &step.task)?;
    if proposals.iter().any(|proposal| proposal.step == *step && proposal.confidence != Confidence::Unknown)
        == is_expected
    {
        return Ok(None);
    }
    let account = why_step(snapshot, &Goal::Step(StepRef::Spelled(step.clone())), is_expected)?;
    Ok(Some(if let Output::Proof(lines) = account.output { lines } else { Vec::new() }))
}
