//! Arguments in, text and an exit code out. One file for each command; no science lives here.

/// Prints a line of results, returning early if standard output is closed.
macro_rules! say {
    ($($arguments:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($arguments)*)?
    }};
}

mod audit;
mod build;
mod compare;
mod completions;
mod context;
mod credit;
mod demo;
mod diff;
mod display;
mod inputs;
mod list;
mod outputs;
mod plan;
mod protocol;
mod publish;
mod pull;
mod rank;
mod registry;
mod report;
mod score;
mod scoring;
#[cfg(feature = "server")]
mod serve;
mod sources;
mod status;
#[cfg(feature = "network")]
mod submit;
mod sync;
mod terminal;
#[cfg(feature = "server")]
mod token;
mod verify;
mod why;
mod withdraw;

use std::{io, process::ExitCode};

use clap::{Parser, Subcommand};

use context::Context;

/// Build leak-free antibody-antigen benchmarks, and score structure predictors against them.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = "Start with: abag demo")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident($module:ident),)*) => {
        #[derive(Debug, Subcommand)]
        enum Command {
            $($(#[$attribute])* $name(Box<$module::Args>),)*
        }

        impl Command {
            fn run(self, context: &Context) -> anyhow::Result<Outcome> {
                match self {
                    $($(#[$attribute])* Self::$name(args) => args.run(context),)*
                }
            }
        }
    };
}

commands! {
    Demo(demo),
    Sync(sync),
    Status(status),
    Build(build),
    Why(why),
    Audit(audit),
    Protocol(protocol),
    Inputs(inputs),
    Score(score),
    Compare(compare),
    Rank(rank),
    Report(report),
    Verify(verify),
    Diff(diff),
    Publish(publish),
    Withdraw(withdraw),
    List(list),
    Pull(pull),
    #[cfg(feature = "network")]
    Submit(submit),
    #[cfg(feature = "server")]
    Serve(serve),
    #[cfg(feature = "server")]
    Token(token),
    Completions(completions),
}

/// How a command ended, short of an error. The values are exit codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done = 0,
    /// A check found faults.
    Faults = 1,
    /// The output was written, but some items failed.
    Partial = 3,
}

/// Arguments that parse but make no sense together; the exit code is 2, as for those that don't parse.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn main() -> ExitCode {
    let Cli { command, context } = Cli::parse();
    #[cfg(feature = "server")]
    let is_server = matches!(command, Command::Serve(_));
    #[cfg(not(feature = "server"))]
    let is_server = false;
    let result = context.start(is_server).and_then(|()| command.run(&context));
    terminal::clear_progress();
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error)
            if error
                .root_cause()
                .downcast_ref::<io::Error>()
                .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
