//! A request while it runs: its session, and its place in the scheduler.

use std::sync::Arc;

use axum::response::Response;

use super::app::App;
use super::scheduler::{Lane, Ticket};
use super::tokens::Caller;
use super::uploads::Uploads;
use crate::kb::Session;
use crate::model::Result;
use crate::render::Reply;
use crate::server::protocol::responses::{StatementJson, json_response};

/// A request on its own thread.
pub struct RunningRequest<'a> {
    pub app: &'a App,
    pub caller: &'a Caller,
    /// The session can read no file until [`RunningRequest::set_files`] gives it some.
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
    pub fn answer(&self, reply: impl Into<Reply>) -> Response {
        let reply = reply.into();
        let mut answer = StatementJson::of(&reply, None);
        answer.commit = Some(self.session.commit());
        json_response(&answer)
    }

    pub fn set_files(&mut self, uploads: Arc<Uploads>) {
        if !uploads.is_empty() {
            self.ticket.leave();
            self.ticket = Arc::new(self.app.scheduler.enter(self.session.cancel_flag(), Lane::WithFiles));
            self.session.set_supervisor(self.ticket.clone());
        }
        self.session.set_files(uploads);
    }
}

impl Drop for RunningRequest<'_> {
    fn drop(&mut self) {
        self.ticket.leave();
    }
}
