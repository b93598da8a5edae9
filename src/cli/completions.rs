//! `abag completions`

use clap::CommandFactory;

use super::{Cli, Context, Outcome};

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag completions bash > ~/.local/share/bash-completion/completions/abag
  abag completions fish > ~/.config/fish/completions/abag.fish")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "abag", &mut script);
        say!("{}", String::from_utf8_lossy(&script).trim_end());
        Ok(Outcome::Done)
    }
}
