//! Listens, and stops in good order.
//!
//! A stop begins a drain: the programs in hand are finished, while new requests are told to try again. Only then does
//! the port close, because some clients take a closed port for a failed program. A second stop ends it at once.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tracing::info;

use super::{Service, Settings, exchange};
use crate::text::{Setting, UsageError, counted};

/// How many connections may wait to be accepted. A trainer opens hundreds at once.
const BACKLOG: u32 = 4096;
/// How many bodies are parsed at once.
const PARSING_THREADS: usize = 4;
/// How often the connections are looked over for clients that keep the service waiting.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const DRAIN_POLL: Duration = Duration::from_millis(20);
/// How long clients get to read their last responses once all programs are done.
const LAST_RESPONSES: Duration = Duration::from_secs(10);

/// A service that can judge and has its port, and does not answer yet.
pub struct Server {
    service: Arc<Service>,
    listener: TcpListener,
    stopper: Stopper,
    stops: mpsc::UnboundedReceiver<()>,
    runtime: Runtime,
}

/// Stops the server as SIGTERM does.
#[derive(Clone)]
pub struct Stopper(mpsc::UnboundedSender<()>);

impl Stopper {
    pub fn stop(&self) {
        // The server may have ended already.
        let _ = self.0.send(());
    }
}

impl Server {
    pub fn bind(settings: Settings) -> Result<Self> {
        let address = resolve(&settings.listen)?;
        ensure!(
            address.ip().is_loopback() || settings.token.is_some(),
            UsageError(format!(
                "anyone who reaches {address} could run programs here, so it needs {} or CONTESTBENCH_TOKEN",
                Setting("token")
            ))
        );
        // Each client and each jail needs descriptors, and the usual soft limit is only 1,024.
        let mut open_files = getrlimit(Resource::Nofile);
        open_files.current = open_files.maximum;
        setrlimit(Resource::Nofile, open_files).context("cannot raise the limit on open files")?;

        let service = Arc::new(Service::new(settings)?);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(PARSING_THREADS)
            .enable_all()
            .build()?;
        let (sender, stops) = mpsc::unbounded_channel();
        let stopper = Stopper(sender);
        let listener = runtime.block_on(async {
            stop_on_signals(&stopper)?;
            listen(address).with_context(|| format!("cannot listen on {address}"))
        })?;
        Ok(Self {
            service,
            listener,
            stopper,
            stops,
            runtime,
        })
    }

    /// It has the port that the system chose, if 0 was asked for.
    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Returns when the server has been stopped and has drained.
    pub fn run(mut self) -> Result<()> {
        let routes = self.service.clone().router();
        let Service {
            admission,
            connections,
            ..
        } = &*self.service;
        self.runtime.block_on(async {
            let accepting = tokio::spawn(exchange::accept_all(
                self.listener,
                connections.clone(),
                routes,
            ));
            let swept = connections.clone();
            tokio::spawn(async move {
                loop {
                    tokio::time::sleep(SWEEP_INTERVAL).await;
                    swept.dismiss_overdue();
                }
            });
            self.stops.recv().await;
            admission.start_draining();
            let in_hand = admission.programs_in_hand();
            if in_hand > 0 {
                info!(
                    "finishing {} first; a second signal stops at once",
                    counted(in_hand, "program")
                );
            }
            let drain = async {
                while admission.programs_in_hand() > 0 {
                    tokio::time::sleep(DRAIN_POLL).await;
                }
                accepting.abort();
                let deadline = Instant::now() + LAST_RESPONSES;
                while !connections.is_empty() && Instant::now() < deadline {
                    tokio::time::sleep(DRAIN_POLL).await;
                }
            };
            tokio::select! {
                () = drain => Ok(()),
                _ = self.stops.recv() => bail!("stopped before every request was answered"),
            }
        })
    }
}

fn resolve(listen: &str) -> Result<SocketAddr> {
    let found = listen
        .to_socket_addrs()
        .ok()
        .and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.context(UsageError(format!(
        "{} must be a host and a port, such as 127.0.0.1:8080, and not {listen}",
        Setting("listen")
    )))
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn stop_on_signals(stopper: &Stopper) -> Result<()> {
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signals = signal(kind)?;
        let stopper = stopper.clone();
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                stopper.stop();
            }
        });
    }
    Ok(())
}
