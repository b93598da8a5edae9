//! A benchmark site in one process: a registry's releases, a queue of submissions, and a leaderboard.
//!
//! The registry is only read. Everything private is in a state folder of its own.
//!
//! ```no_run
//! use abag::server::{Config, Server, Tokens};
//!
//! let config = Config::new("registry".as_ref(), None)?;
//! let token = Tokens::open(&config)?.create("our-lab")?;
//! let server = Server::bind(config, "127.0.0.1:8000".parse()?)?;
//! server.run(std::future::pending())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
mod config;
mod error;
mod gate;
mod listen;
mod openapi;
mod pages;
mod routes;
mod shelf;
mod store;
mod tokens;
mod upload;
mod worker;

use std::{
    fs::{self, File, TryLockError},
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub use config::{Config, Limits};
pub use error::ServerError;
pub use tokens::{TokenRecord, Tokens};

use crate::base::file::FileContext;

/// What all requests and the scorer share.
struct Site {
    config: Config,
    store: store::Store,
    shelf: shelf::Shelf,
    gate: gate::Gate,
    desk: worker::Desk,
    templates: pages::Templates,
}

/// Nothing behind the server's locks is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A site that holds its state folder and its address, and is ready to run.
pub struct Server {
    site: Arc<Site>,
    listener: TcpListener,
    address: SocketAddr,
    /// The system frees it when the process ends, however that comes about.
    _lock: File,
}

impl Server {
    /// Takes the state folder, which no other server may hold, and queues again whatever was being
    /// scored when the last one ended.
    pub fn bind(config: Config, address: SocketAddr) -> Result<Self, ServerError> {
        let shelf = shelf::Shelf::new(&config)?;
        let store = store::Store::open(&config)?;
        let path = config.state.join("lock");
        let lock = File::create(&path).at("lock", &path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(ServerError::InUse(config.state)),
            other => other.at("lock", &path)?,
        }
        let unbound = |cause| ServerError::Listen { address, cause };
        let listener = TcpListener::bind(address).map_err(unbound)?;
        let address = listener.local_addr().map_err(unbound)?;

        _ = fs::remove_dir_all(config.scratch());
        fs::create_dir_all(config.scratch()).at("create", &config.scratch())?;
        store.recover()?;
        store.withdrawn()?.iter().for_each(|id| config.remove_files(id));
        let (gate, desk, templates) =
            (Default::default(), Default::default(), pages::Templates::new()?);
        let site = Arc::new(Site { config, store, shelf, gate, desk, templates });
        Ok(Self { site, listener, address, _lock: lock })
    }

    /// Where it listens, with the port that the system chose if it was asked for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A folder in the state that is emptied at each start, and suits the process's temporary files.
    pub fn scratch(&self) -> PathBuf {
        self.site.config.scratch()
    }

    /// Serves and scores until `stop` ends. Open requests then get a few seconds, and a submission
    /// that is being scored goes back to the queue with its finished models kept.
    pub fn run(self, stop: impl Future<Output = ()>) -> Result<(), ServerError> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build();
        let runtime = runtime.map_err(ServerError::Start)?;
        let scorer = worker::start(self.site.clone()).map_err(ServerError::Start)?;
        let stop = async {
            stop.await;
            self.site.desk.close();
        };
        let served =
            runtime.block_on(listen::serve(self.listener, routes::router(&self.site), stop));
        self.site.desk.close();
        _ = scorer.join();
        tracing::info!("stopped");
        served.map_err(ServerError::Start)
    }
}
