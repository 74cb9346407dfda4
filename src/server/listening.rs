//! The listening socket, and the server's start and end.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::http::connections;
use super::routes;
use super::runtime::app::{App, Settings};
use super::runtime::scheduler::Scheduler;
use super::runtime::sessions::Sessions;
use crate::kb::KnowledgeBase;
use crate::model::{Field, Result, error};

/// The stack size of a main thread, so that whatever runs at the prompt also runs here.
const STACK_BYTES: usize = 8 << 20;
/// How long past the time limit a stopping server waits for its last responses to be taken.
const GRACE: Duration = Duration::from_secs(5);

/// A server that listens, but answers only once it is run.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

impl Server {
    pub fn bind(base: KnowledgeBase, address: SocketAddr, settings: Settings) -> Result<Server> {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::AddrInUse => error!(port_in_use, address = Field::text(address), cause = Field::text(error)),
            _ => error!(cannot_listen, address = Field::text(address), cause = Field::text(error)),
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
        let runtime = runtime.map_err(failed)?;
        let listener = runtime.block_on(TcpListener::bind(address)).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let scheduler = Arc::new(Scheduler::new(settings.limits));
        let app = Arc::new(App { base, sessions: Sessions::lasting(settings.session_time), settings, scheduler });
        Ok(Server { runtime, listener, address, app })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Completes at the first Ctrl-C or SIGTERM after this call.
    pub fn termination(&self) -> io::Result<impl Future<Output = ()> + Send + use<>> {
        let _within = self.runtime.enter();
        #[cfg(unix)]
        let (mut interrupt, mut terminate) = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }

    /// Answers until `stop` completes, and then finishes the requests that are in flight.
    pub fn run(self, stop: impl Future<Output = ()>) {
        let timeout = self.app.settings.limits.time.saturating_add(GRACE);
        let idle = self.app.settings.idle_time;
        self.runtime.block_on(async {
            let open = connections::answer(self.listener, routes::router(self.app), idle, stop).await;
            tokio::time::timeout(timeout, open.shutdown()).await.ok();
        });
    }
}
