//! Connections, with limits on their number and on the time that a request's head may take.

use std::{io, pin::pin, sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpListener,
    sync::{Semaphore, watch},
};

/// Each may also hold a file open, and a process often has only 1,024 descriptors.
const MAX_CONNECTIONS: u32 = 400;
/// This also closes idle connections.
const HEAD_TIMEOUT: Duration = Duration::from_secs(15);
const GRACE: Duration = Duration::from_secs(5);

pub(super) async fn serve(
    listener: std::net::TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut listener = TcpListener::from_std(listener)?;
    let (places, stopping) =
        (Arc::new(Semaphore::new(MAX_CONNECTIONS as usize)), watch::Sender::new(()));
    let mut stop = pin!(stop);
    loop {
        let next = async {
            (places.clone().acquire_owned().await, Listener::accept(&mut listener).await.0)
        };
        let (place, stream) = tokio::select! {
            biased;
            () = &mut stop => break,
            next = next => next,
        };
        _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIMEOUT)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        let mut stopping = stopping.subscribe();
        tokio::spawn(async move {
            let (_place, mut connection) = (place, pin!(connection));
            tokio::select! {
                _ = &mut connection => return,
                _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
            }
            _ = connection.await;
        });
    }
    drop(listener);
    stopping.send_replace(());
    _ = tokio::time::timeout(GRACE, places.acquire_many(MAX_CONNECTIONS)).await;
    Ok(())
}
