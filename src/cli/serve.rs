//! `abag serve`

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
};

use abag::{
    base::size,
    server::{Config, Limits, Server, ServerError},
};

use super::{Context, Outcome};

/// Which site a command is about.
#[derive(Debug, clap::Args)]
pub struct Folders {
    /// The registry's folder, which is only read
    #[arg(long, value_name = "DIR")]
    registry: PathBuf,
    /// The folder for tokens, submissions and results [default: REGISTRY.state, beside the registry]
    #[arg(long, value_name = "DIR", env = "ABAG_STATE")]
    state: Option<PathBuf>,
}

impl Folders {
    pub fn config(&self) -> Result<Config, ServerError> {
        Config::new(&self.registry, self.state.as_deref())
    }
}

/// Serve a registry's releases, score submissions and keep a leaderboard
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag token create our-lab --registry registry
  abag serve --registry registry
  abag serve --registry registry --listen 9000 --max-upload 4G

The log goes to standard error, one JSON object a line. Ctrl-C or SIGTERM stops it cleanly.")]
pub struct Args {
    #[command(flatten)]
    folders: Folders,
    /// HOST:PORT, or a port on this machine's loopback; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8000", value_parser = address)]
    listen: SocketAddr,
    /// The largest upload
    #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = shown(Limits::DEFAULT.upload_bytes))]
    max_upload: u64,
    /// The most that an upload may unpack to
    #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = shown(Limits::DEFAULT.unpacked_bytes))]
    max_unpacked: u64,
    /// The most files in an upload
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.files)]
    max_files: u64,
    /// How many uploads one owner may start in an hour
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.uploads_per_hour)]
    max_rate: u64,
    /// The most submissions that are arriving, waiting or being scored
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.queue)]
    max_queue: u64,
    /// How long an upload may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::DEFAULT.stall_seconds, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    max_stall: u64,
    /// The disk space that uploads must leave free
    #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = shown(Limits::DEFAULT.free_bytes))]
    min_free: u64,
}

fn shown(bytes: u64) -> &'static str {
    size::in_units(bytes).leak()
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    size::parse(text).ok_or("expected a size such as 500M or 16G")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().ok().map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    let named = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    on_loopback.or_else(named).ok_or("expected HOST:PORT, such as 127.0.0.1:8000, or a port")
}

/// Ends at Ctrl-C, or at the signal with which a service manager asks a process to stop.
async fn asked_to_stop() {
    #[cfg(unix)]
    if let Ok(mut term) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! { _ = term.recv() => {}, _ = tokio::signal::ctrl_c() => {} }
        return;
    }
    _ = tokio::signal::ctrl_c().await;
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let mut config = self.folders.config()?;
        config.limits = Limits {
            upload_bytes: self.max_upload,
            unpacked_bytes: self.max_unpacked,
            files: self.max_files,
            uploads_per_hour: self.max_rate,
            queue: self.max_queue,
            stall_seconds: self.max_stall,
            free_bytes: self.min_free,
        };
        let state = config.state().display().to_string();
        let server = Server::bind(config, self.listen)?;
        // Copies of packed archives then stay private, and a kill leaves none behind for good.
        _ = tempfile::env::override_temp_dir(&server.scratch());
        let address = server.address();
        tracing::info!(%address, state, "listening");
        if !address.ip().is_loopback() {
            tracing::warn!(
                "tokens cross the network unencrypted, unless a TLS proxy stands in front"
            );
        }
        say!("Listening on http://{address}");
        server.run(asked_to_stop())?;
        Ok(Outcome::Done)
    }
}
