//! `abag serve` and `abag submit`, against a server of each test's own on loopback.

mod access;
mod browser;
mod durability;
mod harness;
mod leaderboard;
mod limits;
mod load;
mod releases;
mod submitting;
