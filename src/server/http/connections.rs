//! Accepts connections, and closes idle ones.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Further connections wait in the system's queue. Many systems allow a process 1,024 open files, and the store
/// needs some.
const MOST_CONNECTIONS: usize = 900;

/// Serves until `stop` completes, and returns a handle that waits for the requests in flight. A connection is
/// closed if its next request's headers take longer than `timeout`.
pub async fn answer(
    mut listener: TcpListener,
    routes: Router,
    timeout: Duration,
    stop: impl Future<Output = ()>,
) -> GracefulShutdown {
    let (open, places, mut stop) = (GracefulShutdown::new(), Arc::new(Semaphore::new(MOST_CONNECTIONS)), pin!(stop));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout);
    loop {
        // axum's `accept` waits out errors, where tokio's gives them.
        let next = async { (places.clone().acquire_owned().await, Listener::accept(&mut listener).await) };
        let (place, (stream, _)) = tokio::select! {
            next = next => next,
            () = &mut stop => return open,
        };
        stream.set_nodelay(true).ok();
        let connection = http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
        let connection = open.watch(connection);
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}
