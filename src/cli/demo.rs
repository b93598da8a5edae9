//! `abag demo`

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use abag::{
    base::file,
    release::Release,
    synthetic::{Case, Layout, Source, Submission},
};
use anyhow::{Context as _, bail, ensure};
use clap::Parser;

use super::{Cli, Context, Outcome};

/// The file by which a later run knows the folder for a demo's.
const MARKER: &str = "SYNTHETIC.txt";
const NOTICE: &str = "Everything here is synthetic: `abag demo` generated the entries, the models and \
    their confidences.\nNone of it says anything about a real protein or predictor.";
/// All that a run writes, and so all that the next one removes.
const FOLDERS: [&str; 6] = ["source", "catalog", "release", "models", "scores", "report"];
const CATALOG: &str = "--offline --catalog catalog/demo.sqlite";

/// Each imaginary predictor's name, layout and typical error in ångströms.
const METHODS: [(&str, Layout, f32); 2] =
    [("synthetic-a", Layout::AlphaFold3Packed, 4.0), ("synthetic-b", Layout::Plain, 10.0)];

const NEXT: &str = "For real data:
  abag build --cutoff alphafold3 --out bench
  abag inputs bench --for alphafold3 --out jobs
  (run your predictor on jobs/, as that prints)
  abag score bench predictions-alphafold3 --method alphafold3 --out scores.csv
  abag report scores.csv --release bench --out report";

/// Run sync, build, score and report on synthetic data, with no network
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag demo
  abag demo --out /tmp/tour

The demo has a catalogue of its own, and leaves yours alone.")]
pub struct Args {
    /// The folder for all that it writes; an earlier demo there is replaced
    #[arg(long, short, value_name = "DIR", default_value = "abag-demo")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        enter(&self.out)
            .with_context(|| format!("cannot use {} for the demo", self.out.display()))?;
        say!("{NOTICE}\nThese commands run in {}.", self.out.display());
        let source = Source { prior: 60, prior_structures: 12, clean: 15, ..Source::default() };
        let planted = source.write(Path::new("source"))?.planted;
        let from = "--summary source/summary.tsv --structures source/structures --sequences source/pdb_seqres.txt";
        run(&format!("sync {CATALOG} {from}"), context)?;
        let cutoff = source.cutoff;
        run(
            &format!("build {CATALOG} --cutoff {cutoff} --name synthetic-demo --out release"),
            context,
        )?;
        for leak in planted.iter().filter(|entry| entry.case == Case::Leak) {
            run(&format!("why {} --release release", leak.pdb), context)?;
        }

        let release = Release::open("release")?;
        for ((name, layout, displacement), seed) in METHODS.into_iter().zip(1..) {
            let submission = Submission { seed, layout, seeds: 3, samples: 3, displacement };
            submission.write(&release, &Path::new("models").join(name))?;
            run(&format!("score release models/{name} --out scores/{name}.csv"), context)?;
        }
        let tables = METHODS.map(|(name, ..)| format!("scores/{name}.csv")).join(" ");
        run(&format!("report {tables} --release release --out report"), context)?;

        let page = |folder| self.out.join(folder).join("index.html");
        say!("\nThe synthetic benchmark: {}", page("release").display());
        say!("The synthetic report:    {}\n\n{NEXT}", page("report").display());
        Ok(Outcome::Done)
    }
}

/// Makes `folder` the working one, cleared of an earlier demo.
fn enter(folder: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    env::set_current_dir(folder)?;
    if !fs::read_to_string(MARKER).is_ok_and(|text| text.starts_with(NOTICE)) {
        let is_free =
            FOLDERS.iter().chain([&MARKER]).all(|name| fs::symlink_metadata(name).is_err());
        ensure!(
            is_free,
            "it holds files that the demo would replace; name another folder with --out"
        );
        file::write(
            Path::new(MARKER),
            format!("{NOTICE}\nThe next run replaces {}.\n", FOLDERS.join(", ")),
        )?;
    }
    for name in FOLDERS {
        match fs::remove_dir_all(name) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => bail!("{name}: {error}"),
            _ => {}
        }
    }
    Ok(())
}

/// Shows a command, and runs it as if it had been typed.
fn run(words: &str, outer: &Context) -> anyhow::Result<()> {
    say!("\n$ abag {words}");
    let Cli { command, mut context } =
        Cli::try_parse_from(["abag"].into_iter().chain(words.split(' ')))?;
    context.quiet = outer.quiet;
    ensure!(command.run(&context)? == Outcome::Done, "`abag {words}` did not finish cleanly");
    Ok(())
}
