//! Where a registry is: in a folder, or at an address.

use std::path::Path;

use abag::{
    base::Progress,
    release::{Index, Published, Registry, Release},
};

use super::{Context, Usage};

fn address(place: &Path) -> Option<&str> {
    place.to_str().filter(|text| text.contains("://"))
}

/// A registry to change, which must be a folder.
pub fn writable(place: &Path) -> Result<Registry, Usage> {
    let problem = "a registry is changed in its folder, not at an address; name the folder";
    address(place).map_or_else(|| Ok(Registry::new(place)), |_| Err(Usage(problem.into())))
}

/// A registry to read.
pub enum Source {
    Folder(Registry),
    #[cfg(feature = "network")]
    Remote(Box<abag::client::Client>),
}

impl Source {
    pub fn new(place: &Path, context: &Context) -> anyhow::Result<Self> {
        match address(place) {
            None => Ok(Self::Folder(Registry::new(place))),
            #[cfg(feature = "network")]
            Some(url) if !context.offline => {
                Ok(Self::Remote(abag::client::Client::new(url)?.into()))
            }
            Some(_) if context.offline => anyhow::bail!("an address cannot be read with --offline"),
            Some(_) => anyhow::bail!("this abag was built without the network feature"),
        }
    }

    pub fn index(&self) -> anyhow::Result<Index> {
        Ok(match self {
            Self::Folder(registry) => registry.index()?,
            #[cfg(feature = "network")]
            Self::Remote(client) => client.index()?,
        })
    }

    pub fn pull(
        &self,
        entry: &Published,
        out: &Path,
        progress: &dyn Progress,
    ) -> anyhow::Result<Release> {
        Ok(match self {
            Self::Folder(registry) => registry.pull(entry, out, progress)?,
            #[cfg(feature = "network")]
            Self::Remote(client) => client.pull(entry, out, progress)?,
        })
    }
}
