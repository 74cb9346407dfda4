//! A request while it runs: its session, and its place in the scheduler.

use std::sync::Arc;

use axum::response::Response;

use super::app::App;
use super::scheduler::Ticket;
use super::tokens::Caller;
use super::uploads::Uploads;
use crate::kb::Session;
use crate::model::Result;
use crate::render::Reply;
use crate::server::protocol::responses::{StatementJson, json_within_limit};

/// A request on its own thread.
pub struct RunningRequest<'a> {
    pub app: &'a App,
    pub caller: &'a Caller,
    /// The session can read no file until [`Session::set_files`] gives it some.
    pub session: Session,
    ticket: Arc<Ticket>,
}

pub fn open_session(app: &App, caller: &Caller) -> Session {
    let mut session = app.base.session(&caller.name);
    session.set_access(caller.access);
    session.set_limits(app.settings.limits);
    session.set_files(Arc::new(Uploads::none(caller)));
    session
}

impl<'a> RunningRequest<'a> {
    pub fn new(app: &'a App, caller: &'a Caller, mut session: Session, ticket: Ticket) -> RunningRequest<'a> {
        let ticket = Arc::new(ticket);
        session.set_supervisor(ticket.clone());
        RunningRequest { app, caller, session, ticket }
    }

    pub fn set_scenario(&mut self, scenario: Option<String>) -> Result<()> {
        scenario.map_or(Ok(()), |name| self.session.set_scenario(&name))
    }

    /// A response that is one result.
    pub fn answer(&self, reply: impl Into<Reply>) -> Result<Response> {
        let reply = reply.into();
        let mut answer = StatementJson::of(&reply, None);
        answer.commit = Some(self.session.commit());
        json_within_limit(&answer)
    }
}

impl Drop for RunningRequest<'_> {
    fn drop(&mut self) {
        self.ticket.leave();
    }
}
