//! `prentice check`: whether the store is whole, every judged step is still answered as judged, and every test passes.

use super::Session;
use crate::exchange::write_dump;
use crate::kb::commands::files::dump::contents;
use crate::kb::commands::files::load::run_file;
use crate::kb::commands::history::replay::replay_from_start;
use crate::kb::commands::teaching::decision_verdicts::overruled_decision;
use crate::kb::commands::testing::report::run_tests;
use crate::kb::dispatch::execute;
use crate::kb::results::{CheckRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::learn::CaseEvaluator;
use crate::model::{Case, CaseKind, ErrorKind, Field, Message, Result, Verdict, error, message};

/// What [`Session::check`] found.
#[derive(Clone, Debug)]
pub struct CheckReport {
    /// A row for each case that is not simply in order.
    pub response: Response,
    /// The result of `tests`, if there are any.
    pub tests: Option<Response>,
    /// Tests that fail, and cases that are stale or no longer answered as they were judged.
    pub failures: usize,
    /// Cases that are answered as judged only because the verdict overrides their rule.
    pub exceptions: usize,
}

impl Session {
    /// Verifies the store, and runs every judged case and every test as they would be after loading `files`.
    /// Keeps nothing. A damaged store is an error.
    #[doc(hidden)]
    pub fn check(&mut self, files: &[String]) -> Result<CheckReport> {
        let mut transaction = self.begin();
        let commits = transaction.before.number;
        self.repository.store().verify()?;
        let [replayed, present] = [&replay_from_start(&transaction, commits)?, &*transaction.before];
        if write_dump(&contents(&replayed.knowledge))? != write_dump(&contents(&present.knowledge))? {
            return Err(error!(Storage: history_diverges));
        }
        let loaded = files.iter().try_for_each(|path| run_file(&mut transaction, path, execute).map(drop));
        let checked = loaded.and_then(|()| transaction.verified_snapshot().and_then(check_rules));
        let mut checked = checked.map_err(|error| error.abbreviating(|| transaction.abbreviations()))?;
        checked.response.notes.splice(..0, (commits > 0 || files.is_empty()).then(|| message!(store_whole, commits)));
        checked.response.abbreviations = transaction.abbreviations();
        checked.tests = checked.tests.map(|tests| tests.abbreviating(&transaction.abbreviations()));
        Ok(checked)
    }
}

fn check_rules(snapshot: &Snapshot) -> Result<CheckReport> {
    let (mut checked, tested) = (replay_cases(snapshot)?, run_tests(snapshot)?);
    checked.failures += tested.failures;
    if tested.tests > 0 {
        checked.tests = Some(tested.response);
    } else if !tested.unreached.is_empty() {
        checked.response.notes.push(message!(rules_unreached, rules = Field::first(10, tested.unreached)));
    }
    Ok(checked)
}

fn replay_cases(snapshot: &Snapshot) -> Result<CheckReport> {
    let mut rows = Vec::new();
    let (mut cases, mut exceptions) = (0, 0);
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    // What `learn` recorded of past decisions is evidence, and nobody's verdict.
    for case in snapshot.knowledge().teachings.cases.iter().filter(|case| case.kind == CaseKind::Judged) {
        snapshot.budget().check()?;
        cases += 1;
        let finding = match replay_case(snapshot, case, &case_evaluator) {
            Err(error) if error.kind() == ErrorKind::Invalid => Some(("error", error.as_message())),
            finding => finding?,
        };
        let Some((status, detail)) = finding else { continue };
        exceptions += usize::from(status == "exception");
        rows.push(CheckRow { step: case.step.clone(), scenario: case.scenario, verdict: case.verdict, status, detail });
    }
    let failures = rows.len() - exceptions;
    let past = snapshot.knowledge().teachings.cases.iter().count() - cases;
    let response = Response::of(Output::Check(rows))
        .noting(message!(cases_replayed, cases, in_order = cases - failures, exceptions, failures))
        .noting((past > 0).then(|| message!(past_decisions_not_replayed, cases = past)));
    Ok(CheckReport { response, tests: None, failures, exceptions })
}

fn is_given(snapshot: &Snapshot, case: &Case) -> Result<bool> {
    let proposals = snapshot.reasoner().proposals(case.scenario, &case.step.task)?;
    Ok(proposals.iter().any(|proposal| proposal.step == case.step))
}

fn replay_case(
    snapshot: &Snapshot,
    case: &Case,
    case_evaluator: &CaseEvaluator,
) -> Result<Option<(&'static str, Message)>> {
    let rules = case.observations.iter().filter_map(|observation| snapshot.knowledge().rule(observation.rule));
    Ok(match (case.verdict, is_given(snapshot, case)?) {
        (Verdict::Accepted, false) => Some(("contradicted", message!(case_no_longer_given))),
        (Verdict::Rejected, true) => Some(("contradicted", message!(case_given_again))),
        _ if snapshot.reasoner().is_stale(case, case.scenario)? => Some(("stale", message!(case_stale))),
        _ if let Some(source) = overruled_decision(snapshot, case.scenario, &case.step, case.verdict)?
            .and_then(|decision| decision.source()) =>
        {
            Some(("exception", message!(case_overrides, rule = source)))
        }
        _ => (rules.into_iter().find(|rule| case_evaluator.sign(rule, case).is_some()))
            .map(|rule| ("exception", message!(case_overrides, rule = rule.name))),
    })
}
