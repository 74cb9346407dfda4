//! The clauses and rules that no test or case reaches. One is reached if it gives a decision or a step, or if `why`
//! would cite it for a fact that one of those rests on.

use std::collections::BTreeMap;

use crate::engine;
use crate::exchange::is_rdf;
use crate::kb::explain::facts::ProofOutline;
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Binding, CaseKind, Declaration, ErrorKind, Literal, Origin, Result, Scenario, Step, Value, Verdict,
};
use crate::reduce::{Bound, Decision, RowSource, given, rule_body};

/// What has not been reached so far.
pub struct Reach {
    pub clauses: BTreeMap<Declaration, Origin>,
    pub rules: Vec<Value>,
}

impl Reach {
    /// Starts with what the cases leave.
    pub fn after_cases(snapshot: &Snapshot) -> Result<Reach> {
        let knowledge = snapshot.knowledge();
        let written = snapshot.ontology().declarations().filter(|(declaration, origins)| {
            matches!(declaration, Declaration::Clause(_)) && !is_rdf(origins[0].source)
        });
        let mut reach = Reach {
            clauses: written.map(|(clause, origins)| (clause.clone(), origins[0])).collect(),
            rules: knowledge.rules().into_iter().map(|rule| rule.name).collect(),
        };
        for case in knowledge
            .teachings
            .cases
            .iter()
            .filter(|case| case.kind == CaseKind::Judged || case.verdict == Verdict::Accepted)
        {
            snapshot.budget().check()?;
            match reach.note_step(snapshot, case.scenario, &case.step) {
                // `prentice check` reports a case that cannot be worked out.
                Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
                _ => {}
            }
        }
        Ok(reach)
    }

    pub fn note_step(&mut self, snapshot: &Snapshot, scenario: Scenario, step: &Step) -> Result<()> {
        if self.clauses.is_empty() && self.rules.is_empty() {
            return Ok(());
        }
        if let Some((outcome, object, _)) = snapshot.knowledge().decision_in(step) {
            let decisions = snapshot.reasoner().apply_rules(scenario, outcome.feature, &[object])?;
            return decisions
                .iter()
                .try_for_each(|decision| self.note_decision(snapshot, scenario, outcome.feature, decision));
        }
        for rule in snapshot.reasoner().rules_beside_outcome(step.task.predicate()) {
            let (Some(body), Some(binding)) = (rule_body(rule, Bound::Upper), rule.step.unify(step)) else { continue };
            if self.note_conditions(snapshot, scenario, &body, &binding)? {
                self.rules.retain(|&other| other != rule.name);
            }
        }
        Ok(())
    }

    pub fn note_decision(
        &mut self,
        snapshot: &Snapshot,
        scenario: Scenario,
        outcome: Value,
        decision: &Decision,
    ) -> Result<()> {
        let Some((deciding, source)) = decision.row.filter(|_| decision.value.is_some()) else { return Ok(()) };
        self.rules.retain(|&rule| Some(rule) != source.rule());
        self.clauses.retain(|clause, origin| !matches!(clause, Declaration::Clause(clause) if clause.head.name == outcome && source == RowSource::Clause(*origin)));
        for (plan, _) in snapshot.reasoner().plans_for(scenario, outcome, &[decision.object], None)? {
            // The earlier rows count too: a fact that keeps one of them from deciding bears on the decision.
            for test in plan.rows[..=deciding].iter().flat_map(|row| &row.when) {
                if !self.clauses.is_empty() {
                    self.note_conditions(snapshot, scenario, &test.body, &given(decision.object))?;
                }
            }
        }
        Ok(())
    }

    /// Notes the clauses by which `body` holds, or by which it fails. Returns whether it holds.
    pub fn note_conditions(
        &mut self,
        snapshot: &Snapshot,
        scenario: Scenario,
        body: &[Literal],
        given: &Binding,
    ) -> Result<bool> {
        let evaluator = snapshot.reasoner().evaluator(scenario);
        let mut outline = ProofOutline::new(snapshot, &evaluator);
        let failure = engine::first_failure(&evaluator, body, given)?;
        match &failure {
            _ if self.clauses.is_empty() => {}
            None => _ = outline.conditions(body, given, 0)?,
            Some(failure) => {
                outline.failure(body, failure, 0)?;
                outline.conditions(
                    &Vec::from_iter(failure.passed.iter().map(|&at| body[at].clone())),
                    &failure.binding,
                    0,
                )?;
            }
        }
        self.clauses.retain(|clause, _| !outline.applied.contains(clause));
        Ok(failure.is_none())
    }
}
