//! What a server needs of a session. There, a session lasts for one request.

use std::sync::Arc;

use super::Session;
use crate::kb::dispatch::run_text;
use crate::kb::results::Response;
use crate::kb::snapshot::access::Access;
use crate::kb::snapshot::scenarios::check_scenario_exists;
use crate::kb::snapshot::session_state::{CommitOwnership, SessionState};
use crate::model::{Result, Scenario, Supervisor, Value};
use crate::syntax::Parameters;

impl Session {
    /// As [`Session::execute`], with values for the `$name` placeholders.
    pub(crate) fn execute_with(&mut self, text: &str, parameters: &Parameters) -> Result<Vec<Response>> {
        const DESCRIBED_BYTES: usize = 2000;
        self.transact(&parameters.describe(text, DESCRIBED_BYTES), |transaction| {
            run_text(transaction, text, parameters)
        })
    }

    /// The commit that the last transaction made; or, if it changed nothing, the one that it read.
    pub fn commit(&self) -> u64 {
        self.commit
    }

    /// Makes this the session of a client, rather than of the operator.
    pub(crate) fn set_access(&mut self, access: Access) {
        self.permissions.access = Some(access);
    }

    /// Keeps `undo` away from the commits of the author's other sessions.
    pub(crate) fn set_commit_ownership(&mut self, ownership: impl CommitOwnership + 'static) {
        self.permissions.ownership = Some(Arc::new(ownership));
    }

    /// Refuses a change from now on if a commit after this one bears on it.
    pub(crate) fn set_based_on(&mut self, commit: Option<u64>) {
        self.based_on = commit;
    }

    /// Whether the last transaction changed something.
    pub fn has_committed(&self) -> bool {
        self.has_committed
    }

    pub(crate) fn set_supervisor(&mut self, supervisor: Arc<dyn Supervisor>) {
        self.supervisor = Some(supervisor);
    }

    pub(crate) fn state(&self) -> SessionState {
        self.state.clone()
    }

    pub(crate) fn set_state(&mut self, state: SessionState) {
        self.state = state;
    }

    /// Enters a scenario that is already there.
    pub fn set_scenario(&mut self, name: &str) -> Result<()> {
        check_scenario_exists(self.repository.present().knowledge.ontology(), Scenario(Value::name(name)))?;
        self.resume_scenario(name);
        Ok(())
    }

    /// Goes back to where a client was. If that is gone, its statements are refused until one enters another.
    pub fn resume_scenario(&mut self, name: &str) {
        self.state.scenario = Scenario(Value::name(name));
    }
}
