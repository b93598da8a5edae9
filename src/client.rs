//! A registry or a benchmark site, reached over HTTP.
//!
//! ```no_run
//! use abag::{base::Silent, client::Client};
//!
//! let client = Client::new("http://localhost:8000")?;
//! let index = client.index()?;
//! let release = client.pull(index.resolve("abag-standard")?, "bench", &Silent)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod parcel;
mod submit;

use std::{fmt, io, num::NonZeroU32, path::Path, time::Duration};

use reqwest::{Method, RequestBuilder, header};
use tokio::runtime::{Builder, Runtime};

pub use parcel::{Parcel, ParcelError};
pub use submit::Account;

use crate::{
    base::{
        Fault, HttpError, Progress,
        file::StagedDir,
        http::{Http, join, without_password},
    },
    release::{Index, Published, RegistryError, Release},
};

const REQUESTS_A_SECOND: NonZeroU32 = NonZeroU32::new(20).expect("not zero");
const RETRIES: u8 = 2;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Why a registry or a site cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// A request failed.
    #[error(transparent)]
    Http(#[from] HttpError),
    /// What came back is refused.
    #[error(transparent)]
    Registry(#[from] RegistryError),
    /// The address answers, but has no index.
    #[error("{0} is not a registry: it has no index.json; check the address")]
    NotARegistry(String),
    /// A site refuses, with this status and its own explanation.
    #[error("the site refused ({0}): {1}")]
    Refused(u16, String),
    /// The packed submission cannot be read back.
    #[error(transparent)]
    Parcel(crate::base::file::FileError),
    /// The system has no resources left for networking.
    #[error("cannot start networking: {0}")]
    Start(io::Error),
}

/// One server. Its calls block, so async code must make them from a thread of their own.
pub struct Client {
    url: String,
    http: Http,
    runtime: Runtime,
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&without_password(&self.url)).finish()
    }
}

impl Client {
    /// `url` is the folder that holds `index.json`, or that file. Nothing is fetched yet.
    pub fn new(url: &str) -> Result<Self, ClientError> {
        let http = Http::new(REQUESTS_A_SECOND, RETRIES, TIMEOUT)
            .map_err(|fault| HttpError { url: without_password(url), fault })?;
        let runtime = Builder::new_current_thread().enable_all().build();
        let folder = url.strip_suffix(Index::FILE).filter(|folder| folder.ends_with('/'));
        Ok(Self {
            url: folder.unwrap_or(url).into(),
            http,
            runtime: runtime.map_err(ClientError::Start)?,
        })
    }

    /// What the registry holds now.
    pub fn index(&self) -> Result<Index, ClientError> {
        let fresh = |request: RequestBuilder| request.header(header::CACHE_CONTROL, "no-cache");
        let url = join(&self.url, Index::FILE);
        let request = self.http.fetch(Method::GET, &url, fresh, Index::MAX_BYTES, Ok);
        let bytes = self.runtime.block_on(request).map_err(|error| match error.fault {
            Fault::NotFound(_) => ClientError::NotARegistry(without_password(&self.url)),
            _ => error.into(),
        })?;
        Ok(Index::parse(&bytes, &without_password(&url))?)
    }

    /// Downloads a version to the new folder `out`, which appears only if everything verifies.
    pub fn pull(
        &self,
        entry: &Published,
        out: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Release, ClientError> {
        // A folder that is taken should not cost a download.
        StagedDir::new(out.as_ref()).map_err(RegistryError::from)?;
        let whole = |body: Vec<u8>| match body.len() as u64 {
            got if got < entry.bytes => {
                Err(Fault::CutOff(format!("{got} of {} bytes", entry.bytes)))
            }
            _ => Ok(body),
        };
        progress.stage("Downloading", 1);
        let url = join(&self.url, &entry.archive);
        let packed = self.runtime.block_on(self.http.get(&url, entry.bytes, whole));
        let packed = packed.map_err(|error| match error.fault {
            Fault::TooLarge(_) => ClientError::from(RegistryError::Archive {
                archive: entry.archive.clone(),
                problem: "it is larger than the index says".into(),
            }),
            _ => error.into(),
        })?;
        progress.advance(1);
        Ok(entry.unpack(&packed, out.as_ref(), progress)?)
    }
}
