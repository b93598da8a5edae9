//! `abag submit`

use std::path::{Path, PathBuf};

use abag::{
    api::{AtBudget, Stage, Submitted},
    base::{file, size},
    client::{Account, Client, Parcel},
    predictor::{Metadata, MetadataError, Submission},
    release::{Index, Published},
    score::Status,
};
use anyhow::{Context as _, bail, ensure};
use itertools::Itertools;
use tracing::{info, warn};

use super::{Context, Outcome, Usage, scoring::note_layouts, terminal::clear_progress};

const TOKEN: &str = "ABAG_TOKEN";

/// Check a predictor's output, send it to a benchmark site, and print its results
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  export ABAG_TOKEN=abag_...
  abag submit af3_output --to http://localhost:8000 --method AF3 --method-version 3.0.1 --training-cutoff alphafold3
  abag submit models.zip --to http://localhost:8000 --metadata submission.json --publish
  abag submit --id 5f0c1e9a7b3d2c48 --to http://localhost:8000 --withdraw

Only coordinates and summary scores are sent. A submission is private until you publish it.")]
pub struct Args {
    /// A folder, zip or tar of models
    #[arg(required_unless_present = "id")]
    submission: Option<PathBuf>,
    /// The site's address
    #[arg(long, value_name = "URL")]
    to: String,
    /// A file that holds your token [default: the variable ABAG_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The release [default: the latest, if the site has one benchmark]
    #[arg(long, value_name = "NAME[@VERSION]")]
    release: Option<String>,
    /// The method's name
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// The method's version
    #[arg(long, value_name = "VERSION")]
    method_version: Option<String>,
    /// The last PDB release date in its training data and templates
    #[arg(long, value_name = "DATE|MODEL")]
    training_cutoff: Option<String>,
    /// How it was run
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// A JSON file with those four; flags go first [default: submission.json in the folder]
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// A table of each model's confidence, energy or rank [default: ranking.csv among the models]
    #[arg(long, value_name = "FILE")]
    ranking: Option<PathBuf>,
    /// Send the PAE too, for the scores that need it
    #[arg(long)]
    pae: bool,
    /// Check and pack it, but send nothing; this needs no token
    #[arg(long, conflicts_with_all = ["id", "publish", "no_wait"])]
    dry_run: bool,
    /// Return once it is accepted
    #[arg(long, conflicts_with_all = ["id", "publish"])]
    no_wait: bool,
    /// Put it on the leaderboard once it is scored
    #[arg(long)]
    publish: bool,
    /// Follow, publish or withdraw an earlier submission
    #[arg(long, value_name = "ID", conflicts_with = "submission")]
    id: Option<String>,
    /// Take it off the site, and delete its files there
    #[arg(long, requires = "id", conflicts_with_all = ["submission", "publish"])]
    withdraw: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        ensure!(!context.offline, "a site cannot be reached with --offline");
        let client = Client::new(&self.to)?;
        let account = client.account(&if self.dry_run { String::new() } else { self.token()? });
        let id = match &self.submission {
            Some(path) => match self.send(path, &client, &account, context)? {
                (Some(id), _) if !self.no_wait => id,
                (_, outcome) => return Ok(outcome),
            },
            None => self.id.clone().unwrap_or_default(),
        };
        if self.withdraw {
            account.withdraw(&id)?;
            say!("Withdrew {id}.");
            return Ok(Outcome::Done);
        }
        let again = || format!("cannot follow submission {id}; try again with --id {id}");
        let mut submitted = account.wait(&id, context.progress()).with_context(again)?;
        clear_progress();
        if submitted.status != Stage::Scored {
            let why =
                submitted.message.map(|why| format!(": {}", printable(&why))).unwrap_or_default();
            bail!("submission {id} is {}{why}", submitted.status);
        }
        if self.publish {
            submitted = account.publish(&id)?;
        }
        print(&submitted, &account)
    }

    /// Never an argument, which other users of a machine can see.
    fn token(&self) -> anyhow::Result<String> {
        let token = match &self.token_file {
            Some(path) => file::read_text(path)?,
            None => std::env::var(TOKEN).unwrap_or_default(),
        };
        let problem = format!(
            "set {TOKEN} to the token that the site's operator gave you, or use --token-file"
        );
        ensure!(token.split_whitespace().count() == 1, Usage(problem));
        Ok(token)
    }

    fn metadata(&self, submission: &Path) -> anyhow::Result<Metadata> {
        let path = self
            .metadata
            .clone()
            .or(Some(submission.join(Metadata::FILE)).filter(|path| path.is_file()));
        let read = |path: &PathBuf| {
            Metadata::read_fields(path).with_context(|| path.display().to_string())
        };
        let flags = [
            ("method", &self.method),
            ("version", &self.method_version),
            ("training_cutoff", &self.training_cutoff),
            ("description", &self.description),
        ];
        let flags =
            flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?)));
        let fields = path.as_ref().map(read).transpose()?.into_iter().flatten().chain(flags);
        Metadata::from_fields(fields).map_err(|error| {
            let place = path
                .map(|path| format!("{}, with the flags: ", path.display()))
                .unwrap_or_default();
            let is_missing = matches!(error, MetadataError::Missing(_));
            let remedy = if is_missing {
                "; give --method, --method-version and --training-cutoff"
            } else {
                ""
            };
            Usage(format!("{place}{error}{remedy}")).into()
        })
    }

    fn release<'a>(&self, index: &'a Index) -> anyhow::Result<&'a Published> {
        let names = index.releases.iter().map(|release| &release.name).unique();
        let wanted = self.release.as_ref().or(names.clone().exactly_one().ok());
        let several = || {
            Usage(format!(
                "name the release with --release; the site has: {}",
                names.clone().join(", ")
            ))
        };
        Ok(index.resolve(wanted.ok_or_else(several)?)?)
    }

    /// The new submission's id, unless this is a dry run, and what the check found.
    fn send(
        &self,
        path: &Path,
        client: &Client,
        account: &Account,
        context: &Context,
    ) -> anyhow::Result<(Option<String>, Outcome)> {
        let (mut submission, metadata) = (Submission::open(path)?, self.metadata(path)?);
        if let Some(table) = &self.ranking {
            submission = submission.with_ranking(table)?;
        }
        note_layouts([&submission]);
        let (index, progress) = (client.index()?, context.progress());
        let entry = self.release(&index)?;
        if !self.dry_run {
            account.check(&entry.id(), &metadata, 0)?;
        }
        let folder = tempfile::tempdir()?;
        let release = client.pull(entry, folder.path().join("release"), progress)?;
        let parcel = Parcel::new(submission, &release, self.pae, progress)?;
        clear_progress();
        let rows = parcel.rows.iter().map(|(status, count)| format!("{count} {status}")).join(", ");
        let outcome =
            if parcel.rows.keys().eq([&Status::Ok]) { Outcome::Done } else { Outcome::Partial };
        let (label, release, bytes) = (metadata.label(), entry.id(), size::in_units(parcel.bytes));
        let summary =
            format!("{label}, trained to {}, on {release}: {rows}", metadata.training_cutoff);
        if self.dry_run {
            say!("{summary}. The upload would be {bytes}.");
            return Ok((None, outcome));
        }
        info!("{summary}. Sending {bytes}.");
        let id = printable(&account.submit(&release, &metadata, &parcel, progress)?.id);
        clear_progress();
        info!("Accepted as {}", account.page(&id));
        if self.no_wait {
            say!("{id}");
        }
        Ok((Some(id), outcome))
    }
}

/// A site's text, with nothing in it that a terminal would act on.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn print(submitted: &Submitted, account: &Account) -> anyhow::Result<Outcome> {
    let Submitted { id, release, metadata, results, flags, seen_targets, published, .. } =
        submitted;
    say!("{}", printable(&format!("{} on {release}, submission {id}", metadata.label())));
    say!("models  top-ranked    95% interval   best  success  targets under budget");
    for AtBudget { budget, standing } in results {
        let interval = standing.top.interval.map(|(low, high)| format!("{low:.3} to {high:.3}"));
        let line = format!(
            "{:>6}  {:>10.3}  {:>14}  {:.3}  {:>6.0}%  {:>20}",
            budget.map_or("all".into(), |size| size.to_string()),
            standing.top.mean,
            interval.unwrap_or_default(),
            standing.best.mean,
            100.0 * standing.success.mean,
            budget.map(|_| standing.short_targets.to_string()).unwrap_or_default(),
        );
        say!("{}", line.trim_end());
    }
    let page = printable(&account.page(id));
    match published {
        true => say!("Published: {page}"),
        false => {
            say!("Private: {page}\nPublish it there, or with --id {} --publish.", printable(id))
        }
    }
    flags.iter().for_each(|flag| warn!("{}", printable(&flag.message)));
    if *seen_targets > 0 {
        warn!(
            "{seen_targets} targets had been released by its training cutoff, so it is listed apart"
        );
    }
    let counts = results.last().map(|all| all.standing.counts).unwrap_or_default();
    if counts.failed + counts.missing == 0 {
        return Ok(Outcome::Done);
    }
    warn!(
        "{} failed models and {} targets with no model count as DockQ 0",
        counts.failed, counts.missing
    );
    Ok(Outcome::Partial)
}
