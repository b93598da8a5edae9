//! `abag token`

use abag::server::Tokens;
use tracing::info;

use super::{Context, Outcome, serve::Folders};

/// Make, list and revoke the tokens that let people submit to your site
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag token create our-lab --registry registry
  abag token list --registry registry
  abag token revoke our-lab --registry registry

Each takes effect at once, also while the site is running.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print a new token, which cannot be shown again
    Create {
        /// Its owner, as the leaderboard will name them
        name: String,
        #[command(flatten)]
        folders: Folders,
    },
    /// List who has tokens
    List {
        #[command(flatten)]
        folders: Folders,
    },
    /// Revoke all of an owner's tokens
    Revoke {
        /// The owner
        name: String,
        /// Also withdraw their submissions, which deletes the files
        #[arg(long)]
        withdraw: bool,
        #[command(flatten)]
        folders: Folders,
    },
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let (Action::Create { folders, .. }
        | Action::List { folders }
        | Action::Revoke { folders, .. }) = &self.action;
        let tokens = Tokens::open(&folders.config()?)?;
        match &self.action {
            Action::Create { name, .. } => {
                say!("{}", tokens.create(name)?);
                info!(
                    "Give this token to {name}. Only its hash is kept, so it cannot be shown again."
                );
            }
            Action::List { .. } => {
                let all = tokens.list()?;
                let width = all.iter().map(|token| token.owner.len()).fold(5, usize::max);
                say!("{:width$}  created     revoked", "owner");
                for token in all {
                    let revoked =
                        token.revoked.map_or("no".into(), |time| time.date_naive().to_string());
                    say!("{:width$}  {}  {revoked}", token.owner, token.created.date_naive());
                }
            }
            Action::Revoke { name, withdraw, .. } => {
                tokens.revoke(name)?;
                say!("Revoked the tokens of {name}.");
                if *withdraw {
                    say!("Submissions withdrawn: {}.", tokens.withdraw_all(name)?);
                }
            }
        }
        Ok(Outcome::Done)
    }
}
