//! Why a server cannot start, and why a request is refused.

use std::{io, net::SocketAddr, path::PathBuf};

use axum::http::StatusCode;

use super::store::FORMAT;
use crate::{
    base::{
        file::{FileError, is_disk_full},
        table::TableError,
    },
    plot::PlotError,
    release::{RegistryError, ReleaseError},
};

/// Why a server or a token command cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// A file of the state.
    #[error(transparent)]
    File(#[from] FileError),
    /// The registry.
    #[error(transparent)]
    Registry(#[from] RegistryError),
    /// A page's template.
    #[error(transparent)]
    Page(#[from] PlotError),
    /// The state's database.
    #[error("cannot use state.sqlite in the state folder")]
    Database(#[from] rusqlite::Error),
    /// The state and the registry overlap.
    #[error(
        "the state folder {} and the registry are one inside the other, which could expose private \
         submissions; choose another with --state", .0.display()
    )]
    Exposed(PathBuf),
    /// The folder holds something else.
    #[error("{} is not a server's state; name an empty or a new folder with --state", .0.display())]
    NotAState(PathBuf),
    /// A later abag wrote the state.
    #[error("{path} has format {1}, and this abag reads up to {FORMAT}; upgrade abag", path = .0.display())]
    NewerFormat(PathBuf, i32),
    /// Another server holds the state.
    #[error("another server is using {}; stop it, or choose another folder with --state", .0.display())]
    InUse(PathBuf),
    /// The address cannot be had.
    #[error("cannot listen on {address}: {cause}; choose another address with --listen")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The system has no resources left.
    #[error("cannot start the server: {0}")]
    Start(io::Error),
    /// An owner's name is not plain.
    #[error(
        "{0:?} will not do as a name; use up to 40 letters, digits, dots, dashes and underscores"
    )]
    Name(String),
    /// No token was ever made under this name.
    #[error("nobody called {0:?} has a token; `abag token list` shows who has")]
    UnknownOwner(String),
}

/// A reply that is not a success. Its message is for the caller, and names none of our paths.
#[derive(Debug)]
pub(super) struct Refusal {
    pub status: StatusCode,
    pub message: String,
    /// Seconds after which it is worth trying again.
    pub retry_after: Option<u64>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), retry_after: None }
    }

    pub fn bad(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn absent(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub fn disk_full() -> Self {
        let message = "the server's disk is full; tell its operator, and try again later";
        Self::new(StatusCode::INSUFFICIENT_STORAGE, message)
    }

    /// The server's own fault, whose cause goes to the log alone.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "internal fault");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        if is_disk_full(&error) { Self::disk_full() } else { Self::internal(error) }
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        if is_disk_full(&error.cause) { Self::disk_full() } else { Self::internal(error) }
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::disk_full(),
            _ => Self::internal(error),
        }
    }
}

impl From<RegistryError> for Refusal {
    fn from(error: RegistryError) -> Self {
        match error {
            RegistryError::Unknown { .. } | RegistryError::AllWithdrawn(_) => Self::absent(error),
            RegistryError::File(error) => error.into(),
            other => Self::internal(other),
        }
    }
}

macro_rules! internal {
    ($($error:ty),*) => {$(
        impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                Self::internal(error)
            }
        }
    )*};
}

internal!(ReleaseError, TableError, serde_json::Error, minijinja::Error, tokio::task::JoinError);
