//! How long work tells its caller where it is. The library itself never prints.

/// Receives the progress of long work, from any thread.
pub trait Progress: Sync {
    /// A stage of `total` steps begins, and ends the one before.
    fn stage(&self, name: &str, total: u64);
    /// `steps` more steps of the current stage are done.
    fn advance(&self, steps: u64);
}

/// Ignores all progress.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn stage(&self, _: &str, _: u64) {}
    fn advance(&self, _: u64) {}
}
