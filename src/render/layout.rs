//! How each kind of result is shown to a person, and which of its columns.

use crate::kb::results::Output;
use crate::model::Scenario;

/// What the rows are, so that a front end can choose how to show them to a person. Formats for
/// programs ignore it, and give every column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// The notes say all that the rows do.
    #[default]
    Notes,
    /// A table with all its columns.
    Table,
    /// A table of which only these columns fit a screen.
    #[serde(skip)]
    Columns(&'static [&'static str]),
    /// Rows too wide for a table: each is a block of labelled lines.
    Records,
    /// A query without variables: one empty row for yes, none for no.
    Truth,
    /// Lines of `text`, each indented by its `depth`.
    Outline,
    /// The steps of `solve`, depth first. Besides `n`, `depth`, `task`, `then`, `rule`, `confidence`
    /// and `needs`, a row has:
    ///
    /// - `parent`: the `n` of the step that asked for its task, or null at the top;
    /// - `task_text`, `question`, `answer`, `then_text`: the expert's words;
    /// - `then_status`, for each of `then`: `solution`, `reduced` (by later rows, whose `parent` is
    ///   this `n` and whose `task` is that entry), `repeated` (reduced earlier), `loop`, `unsolved`
    ///   (no step applies) or `waiting` (this step is `unknown`);
    /// - `overall`: the confidence of the best whole solution that uses the step; null if none does.
    Reduction,
}

impl Layout {
    pub(super) fn of(output: &Output) -> Layout {
        match output {
            Output::None | Output::Taught(_) | Output::Judgement(_) | Output::Adoption(_) | Output::Loaded(_) => {
                Layout::Notes
            }
            Output::Answers(answers) if answers.variables.is_empty() => Layout::Truth,
            Output::Description(_) | Output::Proof(_) | Output::Help(_) => Layout::Outline,
            Output::Steps(_) => Layout::Reduction,
            Output::Answers(_)
            | Output::Imported(_)
            | Output::Agenda(_)
            | Output::Next(_)
            | Output::Agendas(_)
            | Output::Opinions(_)
            | Output::WeighedOpinions(_)
            | Output::Plausibility(_) => Layout::Table,
            Output::Explanations(_) => Layout::Columns(&["n", "because", "keeping", "reason"]),
            Output::Candidates(_) => Layout::Columns(&["n", "kind", "feature", "rules", "eliminates", "ask", "reason"]),
            Output::Candidate(_) => Layout::Columns(&["side", "object", "other", "values", "rule", "text"]),

            // Where the rest have no rows, a note says so.
            _ if output.is_empty() => Layout::Notes,
            Output::Audit(_) => Layout::Records,
            Output::Versions(_) => Layout::Table,
            Output::Published(_) | Output::Erased(_) => Layout::Notes,
            Output::Tests(_) => Layout::Outline,
            Output::Parameters(rows) => with_last_if(
                &["parameter", "from", "value", "source", "scenario"],
                rows.iter().any(|row| row.scenario != Scenario::SHARED),
            ),
            Output::Salvaged(_) | Output::Findings(_) => Layout::Table,
            Output::Worksheet(_) | Output::Dismissals(_) | Output::Check(_) => Layout::Table,
            Output::OwnTable(_) | Output::Preview(_) | Output::Expectations(_) => Layout::Table,
            Output::WordedAudit(_) => Layout::Records,
            Output::History(rows) if rows[0].flipped.is_some() => {
                Layout::Columns(&["commit", "when", "who", "what", "scenarios", "flipped"])
            }
            Output::History(_) => Layout::Columns(&["commit", "when", "who", "what", "added", "removed", "undoes"]),
            Output::Sheet(rows) if rows.iter().any(|row| row.before.is_some()) => {
                Layout::Columns(&["key", "value", "confidence", "reason", "before", "cause"])
            }
            Output::Sheet(_) => Layout::Columns(&["key", "value", "confidence", "reason"]),
            Output::RuleTable(_) => Layout::Columns(&["rule", "kind", "tests", "value", "examples", "wrong"]),
            Output::Objects(_) => Layout::Columns(&["object", "label", "concepts"]),
            Output::Facts(_) => Layout::Columns(&["fact", "source"]),
            Output::Tables(_) => Layout::Columns(&["concept", "feature", "type", "rows", "known", "distinct"]),
            Output::Concepts(_) => Layout::Columns(&["concept", "parents", "stated"]),
            Output::Features(_) => Layout::Columns(&["feature", "domain", "range", "parents", "qualities", "stated"]),
            Output::Clauses(_) => Layout::Columns(&["clause", "source"]),
            Output::Tasks(_) => Layout::Columns(&["kind", "form", "text", "rules"]),
            Output::Scenarios(_) => Layout::Columns(&["scenario", "facts", "cases", "current"]),
            Output::Reasons(_) => Layout::Columns(&["because", "alike", "examples"]),
            Output::Verdicts(_) => Layout::Columns(&["step", "verdict", "who", "when"]),
            Output::Exceptions(_) => Layout::Columns(&["rule", "sign", "step", "scenario", "remedy"]),
            Output::Bounds(_) => Layout::Columns(&["part", "text", "zone", "bounds", "accepted", "rejected"]),
            Output::Decisions(_) => Layout::Columns(&["object", "value", "confidence", "rule", "needs", "leaning"]),
            Output::Evaluation(_) => {
                Layout::Columns(&["group", "actual", "decided", "count", "of_actual", "of_decided"])
            }
            Output::Questions(_) => Layout::Columns(&["object", "feature", "reason"]),
            Output::Files(_) => Layout::Columns(&["file", "facts", "declarations"]),
            Output::Identifiers(_) => Layout::Columns(&["column"]),
            Output::Clashes(_) => Layout::Columns(&["given", "instead", "scenario", "source"]),
            Output::Rules(rows) if rows.iter().all(|row| row.outcome.is_none()) => {
                Layout::Columns(&["rule", "kind", "step", "when", "exceptions"])
            }
            Output::Rules(_) => {
                Layout::Columns(&["rule", "kind", "step", "when", "examples", "wrong", "unknown", "exceptions"])
            }
            Output::Cases(rows) => with_last_if(
                &["step", "scenario", "verdict", "rules", "stale", "waiting", "arrived"],
                rows.iter().any(|row| !row.arrived.is_empty()),
            ),
            Output::Learned(rows) => with_last_if(
                &["rule", "when", "value", "sure", "examples", "wrong", "unknown"],
                rows.iter().any(|row| row.unknown > Some(0)),
            ),
            Output::Changes(rows) if rows.iter().any(|row| row.difference.is_some()) => with_last_if(
                &["decision", "before", "after", "difference", "rule", "scenario"],
                rows.iter().any(|row| row.scenario != Scenario::SHARED),
            ),
            Output::Changes(rows) => with_last_if(
                &["decision", "before", "after", "rule", "scenario"],
                rows.iter().any(|row| row.scenario != Scenario::SHARED),
            ),
        }
    }
}

fn with_last_if(columns: &'static [&'static str], is_wanted: bool) -> Layout {
    Layout::Columns(&columns[..columns.len() - usize::from(!is_wanted)])
}
