//! `prentice check`: whether the store is whole, and every judged step is still answered as judged.

use super::Session;
use crate::exchange::write_dump;
use crate::kb::commands::files::dump::contents;
use crate::kb::commands::files::load::run_file;
use crate::kb::commands::history::replay::replay_from_start;
use crate::kb::commands::teaching::decision_verdicts::overruled_decision;
use crate::kb::dispatch::execute;
use crate::kb::results::{Layout, Reply, counted, verdict_word};
use crate::kb::snapshot::Snapshot;
use crate::learn::CaseEvaluator;
use crate::model::{Case, CaseKind, Cell, Error, ErrorKind, Result, Table, Verdict};

/// What [`Session::check`] found.
#[derive(Clone, Debug)]
pub struct CheckReport {
    /// A row for each case that is not simply in order.
    pub reply: Reply,
    /// Cases that are stale, or no longer answered as they were judged.
    pub failures: usize,
    /// Cases that are answered as judged only because the verdict overrides their rule.
    pub exceptions: usize,
}

impl Session {
    /// Verifies the store, and replays every judged case as it would be after loading `files`.
    /// Keeps nothing. A damaged store is an error.
    pub fn check(&mut self, files: &[String]) -> Result<CheckReport> {
        let mut transaction = self.begin();
        let commits = transaction.before.number;
        self.repository.store().verify()?;
        let [replayed, present] = [&replay_from_start(&transaction, commits)?, &*transaction.before];
        if write_dump(&contents(&replayed.knowledge))? != write_dump(&contents(&present.knowledge))? {
            let message = "the store is damaged: its history does not lead to its present state";
            return Err(Error::of_kind(ErrorKind::Storage, message));
        }
        files.iter().try_for_each(|path| run_file(&mut transaction, path, execute).map(drop))?;
        let checked = transaction.verified_snapshot().and_then(replay_cases);
        let mut checked = checked.map_err(|error| transaction.names().spell_out(error))?;
        let whole = format!("The store is whole, with {}.", counted(commits as usize, "commit"));
        checked.reply.notes.splice(..0, (commits > 0 || files.is_empty()).then_some(whole));
        Ok(checked)
    }
}

fn replay_cases(snapshot: &Snapshot) -> Result<CheckReport> {
    let mut table = Table::new(&["step", "scenario", "verdict", "status", "detail"]);
    let (mut cases, mut exceptions) = (0, 0);
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    // What `learn` recorded of past decisions is evidence, and nobody's verdict.
    for case in snapshot.knowledge().teachings.cases().filter(|case| case.kind == CaseKind::Judged) {
        snapshot.budget().check()?;
        cases += 1;
        let finding = match replay_case(snapshot, case, &case_evaluator) {
            Err(error) if error.kind() == ErrorKind::Invalid => Some(("error", error.message().to_owned())),
            finding => finding?,
        };
        let Some((status, detail)) = finding else { continue };
        exceptions += usize::from(status == "exception");
        let (step, verdict) = (snapshot.spell_step(&case.step), verdict_word(case.verdict));
        table.push([step.into(), Cell::text(case.scenario.0), verdict.into(), status.into(), detail.into()]);
    }
    let failures = table.rows.len() - exceptions;
    let layout = if table.rows.is_empty() { Layout::Notes } else { Layout::Table };
    let mut reply = Reply::of(table, layout).noting(format!(
        "Replayed {}: {} as judged, with {}; {failures} to review.",
        counted(cases, "case"),
        cases - failures,
        counted(exceptions, "exception")
    ));
    let past = snapshot.knowledge().teachings.cases().count() - cases;
    reply.notes.extend((past > 0).then(|| {
        format!("Left out: {} that `learn` made of past decisions, as no one judged them.", counted(past, "case"))
    }));
    Ok(CheckReport { reply, failures, exceptions })
}

fn is_given(snapshot: &Snapshot, case: &Case) -> Result<bool> {
    let proposals = snapshot.reasoner().proposals(case.scenario, &case.step.task)?;
    Ok(proposals.iter().any(|proposal| proposal.step == case.step))
}

fn replay_case(
    snapshot: &Snapshot,
    case: &Case,
    case_evaluator: &CaseEvaluator,
) -> Result<Option<(&'static str, String)>> {
    let rules = case.observations.iter().filter_map(|observation| snapshot.knowledge().rule(observation.rule));
    Ok(match (case.verdict, is_given(snapshot, case)?) {
        (Verdict::Accepted, false) => Some(("contradicted", "it is no longer given".to_owned())),
        (Verdict::Rejected, true) => Some(("contradicted", "it is given again".to_owned())),
        _ if snapshot.reasoner().is_stale(case, case.scenario)? => Some(("stale", "its facts have changed".to_owned())),
        _ if let Some(source) = overruled_decision(snapshot, case.scenario, &case.step, case.verdict)?
            .and_then(|decision| decision.source()) =>
        {
            Some(("exception", format!("the verdict overrides {source}")))
        }
        _ => (rules.into_iter().find(|rule| case_evaluator.sign(rule, case).is_some()))
            .map(|rule| ("exception", format!("the verdict overrides {}", rule.name))),
    })
}
