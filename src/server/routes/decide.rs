//! `/v1/decide`: the decision for one case, or for many rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use utoipa::ToSchema;

use crate::exchange::cell_json;
use crate::kb::CaseDecision;
use crate::model::{Result, Version, error, message};
use crate::render::{Wording, indented_lines};
use crate::server::http::dispatch::perform_reading;
use crate::server::http::errors::HttpResult;
use crate::server::http::extract::RequestBody;
use crate::server::protocol::arguments::{Argument, PhraseJson, described, phrases};
use crate::server::protocol::responses::json_within_limit;
use crate::server::runtime::app::App;
use crate::server::runtime::tokens::Caller;

/// What JSON calls the working rules.
const DRAFT: &str = "draft";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Decide)]
pub struct DecideRequest {
    /// A feature that was learned; or a feature or concept that clauses define.
    #[schema(example = "outcome")]
    outcome: String,
    /// A stored object. Leave it out for one that only `values` describes.
    #[schema(value_type = Value, required = false)]
    object: Option<Argument>,
    /// The object's concept; by default, the outcome's domain.
    concept: Option<String>,
    /// The object's values for this request only, by feature; null for one that is not known.
    #[serde(default)]
    values: BTreeMap<String, Argument>,
    /// In place of `values`: those of many cases. Each is decided by itself, and all by the same commit and version.
    #[schema(nullable = false)]
    rows: Option<Vec<BTreeMap<String, Argument>>>,
    /// The number of a published version, or `"draft"` for the working rules. By default, the latest version.
    #[schema(value_type = Option<Value>)]
    version: Option<Json>,
    /// Any other facts that hold for this request only.
    #[serde(default)]
    facts: Vec<PhraseJson>,
    /// False leaves out the reasons, which is quicker.
    reasons: Option<bool>,
    scenario: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Decided)]
pub enum DecideResponse {
    Rows(DecisionsResponse),
    One(Box<DecisionResponse>),
}

/// The answer to a request with `rows`.
#[derive(Serialize, ToSchema)]
#[schema(as = Decisions)]
pub struct DecisionsResponse {
    ok: bool,
    /// One for each row, in their order.
    decisions: Vec<DecisionResponse>,
    /// The number of the published version that decided, or `"draft"`.
    #[schema(value_type = Value)]
    version: Json,
    /// The commit that answered.
    commit: u64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Decision)]
pub struct DecisionResponse {
    ok: bool,
    /// Null if the decision is unknown, or no rule applies.
    #[schema(value_type = Value)]
    value: Json,
    /// For an unknown decision: what the rules that certainly apply would give.
    #[schema(value_type = Value)]
    leaning: Json,
    /// `judged`, `sure`, `plausible`, `guess` or `unknown`.
    confidence: &'static str,
    /// The rule or clause that decided, or that is waiting for a value.
    rule: Option<String>,
    /// The missing values that could change the decision.
    needs: Vec<String>,
    /// Lines of text, indented by their depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reasons: Option<Vec<String>>,
    /// The number of the published version that decided, or `"draft"`.
    #[schema(value_type = Value)]
    version: Json,
    /// The commit that answered.
    commit: u64,
}

/// Decide an outcome for values that are not stored
#[utoipa::path(post, path = "/v1/decide", request_body = DecideRequest, responses((status = OK, body = DecideResponse)))]
pub async fn decide(State(app): State<Arc<App>>, caller: Caller, body: RequestBody) -> HttpResult {
    perform_reading(app, caller, body, |job, body| {
        let DecideRequest { outcome, object, concept, values, rows, facts, reasons, scenario, version } =
            body.json()?;
        if rows.is_some() && !values.is_empty() {
            return Err(error!(request_has_rows_and_values));
        }
        job.set_scenario(scenario)?;
        job.session.set_version(version_named(version)?);
        let (facts, with_reasons) = (phrases(facts)?, reasons != Some(false));
        let mut decider = job.session.decider(&outcome)?;
        let (version, commit) = (decider.version().map_or(DRAFT.into(), Json::from), decider.commit());
        let mut decide = |values| {
            let case = described(object.clone(), concept.clone(), values)?;
            DecisionResponse::of(decider.decide(&facts, &case, with_reasons)?, version.clone(), commit)
        };
        json_within_limit(&match rows {
            None => DecideResponse::One(Box::new(decide(values)?)),
            Some(rows) => {
                let numbered = rows.into_iter().zip(1usize..);
                let decisions =
                    numbered.map(|(values, row)| decide(values).map_err(|it| it.about(message!(in_row, row))));
                let decisions = decisions.collect::<Result<_>>()?;
                DecideResponse::Rows(DecisionsResponse { ok: true, decisions, version, commit })
            }
        })
    })
    .await
}

impl DecisionResponse {
    fn of(decided: CaseDecision, version: Json, commit: u64) -> Result<DecisionResponse> {
        let CaseDecision { value, leaning, confidence, rule, needs, reasons, abbreviations, .. } = decided;
        let wording = Wording::new(&abbreviations);
        Ok(DecisionResponse {
            ok: true,
            value: cell_json(&wording.cell(&value)),
            leaning: cell_json(&wording.cell(&leaning.into())),
            confidence: confidence.keyword(),
            rule: rule.map(|rule| wording.cell(&rule.into()).to_string()),
            needs: needs.iter().map(|need| wording.text(&need.into())).collect(),
            reasons: reasons.as_ref().map(indented_lines).transpose()?,
            version,
            commit,
        })
    }
}

fn version_named(json: Option<Json>) -> Result<Version> {
    match json {
        None => Ok(Version::Latest),
        Some(word) if word == DRAFT => Ok(Version::Draft),
        Some(number) => {
            let number = number.as_u64().and_then(|number| u32::try_from(number).ok());
            number.map(Version::Number).ok_or_else(|| error!(version_invalid))
        }
    }
}
