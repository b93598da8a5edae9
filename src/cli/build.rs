//! `abag build`

use std::path::PathBuf;

use abag::{
    curate::TargetList,
    release::{Recipe, Release},
};
use itertools::Itertools;
use tracing::warn;

use super::{
    Context, Outcome,
    plan::{self, PlanArgs},
    sources::Sources,
};

/// Build a benchmark of the complexes released after a cutoff
#[derive(Debug, clap::Args)]
#[command(after_help = plan::help("Examples:
  abag build --cutoff alphafold3 --out bench
  abag build --cutoff 2023-06-01 --until 2025-12-31 --protocol diverse --keep bench --out later
  abag build --cutoff alphafold3 --targets fromm-2025 --out fromm"))]
pub struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    /// Freeze this list (a file, a release, or fromm-2025) unfiltered, and attach its audit
    #[arg(long, value_name = "LIST", conflicts_with = "keep")]
    targets: Option<PathBuf>,
    /// Carry this release's targets forward, as far as they still pass the rules
    #[arg(long, value_name = "RELEASE")]
    keep: Option<PathBuf>,
    /// Give each target's nearest prior antibody complex by structure and by epitope; this needs
    /// the prior complexes' coordinates
    #[arg(long)]
    novelty: bool,
    /// The benchmark's name [default: abag-PROTOCOL, or the list's name]
    #[arg(long)]
    name: Option<String>,
    /// The release's version [default: the cutoff]
    #[arg(long, value_name = "V")]
    version: Option<String>,
    /// The folder to create
    #[arg(long, value_name = "RELEASE")]
    out: PathBuf,
    #[command(flatten)]
    credit: super::credit::CreditArgs,
    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let mut recipe = Recipe::new(self.plan.plan()?);
        if self.novelty {
            recipe.plan.protocol.measure_novelty();
        }
        (recipe.name, recipe.version) = (self.name, self.version);
        recipe.credit = self.credit.into();
        recipe.targets = self.targets.map(TargetList::load).transpose()?;
        if let Some(older) = self.keep {
            recipe.keep(&Release::open(older)?);
        }
        recipe.check(&self.out)?;
        let catalog = self.sources.catalog(context, &recipe.plan, recipe.targets.as_ref())?;
        let release = Release::build(&catalog, &recipe, &self.out, context.progress())?;
        let manifest = release.manifest();
        plan::warn_if_incomplete(&manifest.gaps);
        if manifest.targets.is_empty() {
            warn!("the release has no targets");
        }
        say!("{}\n", manifest.funnel);
        let failures = release.audit()?.into_iter().filter_map(|row| row.rule).counts();
        if !failures.is_empty() {
            let mut counts =
                failures.iter().sorted().map(|(rule, count)| format!("{rule} {count}"));
            say!("The list fails these rules (see audit.csv): {}.", counts.join(", "));
        }
        let (name, version, count) = (&manifest.name, &manifest.version, manifest.targets.len());
        say!(
            "Wrote {count} targets to {} ({name}@{version}); index.html describes them.",
            self.out.display()
        );
        Ok(Outcome::Done)
    }
}
