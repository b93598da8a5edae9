//! Writing a release, whole or not at all.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::Path,
};

use rayon::prelude::*;
use serde::Serialize;

use super::{
    Credit, FORMAT, Manifest, Release, ReleaseError, Target, card,
    label::{MAX_LABEL, is_label, is_plain},
    manifest::content_hash,
    metadata,
    open::{AUDIT, LEDGER, MANIFEST, TARGETS},
    page,
};
use crate::{
    base::{
        Progress,
        file::{FileContext, FileError, StagedDir, gzip, sha256},
    },
    catalog::Catalog,
    curate::{Chosen, Funnel, Plan, Properties, Selection, TargetList, ledger_csv},
};

/// What to build.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// The protocol and the dates.
    pub plan: Plan,
    /// A list to freeze as it is. The protocol then audits it, and chooses nothing.
    pub targets: Option<TargetList>,
    /// By default the list's name, or `abag-` and the protocol's.
    pub name: Option<String>,
    /// By default the cutoff, followed by the window's end if it has one.
    pub version: Option<String>,
    /// Its authors and its licence.
    pub credit: Credit,
    kept_from: Option<String>,
}

impl Recipe {
    /// The plan's targets, under the default name and version.
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            targets: None,
            name: None,
            version: None,
            credit: Credit::default(),
            kept_from: None,
        }
    }

    /// Carries an older release's targets forward, as far as they still pass the rules.
    pub fn keep(&mut self, older: &Release) {
        let Manifest { name, version, targets, .. } = older.manifest();
        self.plan.keep = targets.iter().map(|target| target.id.clone()).collect();
        self.kept_from = Some(format!("{name}@{version}"));
    }

    /// Fails as a build into `out` would, for a name, a version or a folder that will not do.
    pub fn check(&self, out: &Path) -> Result<(), ReleaseError> {
        self.labels()?;
        self.credit.checked()?;
        Ok(StagedDir::new(out).map(drop)?)
    }

    fn labels(&self) -> Result<[String; 2], ReleaseError> {
        let name = self.name.clone().unwrap_or_else(|| {
            let list = self.targets.as_ref().map(TargetList::name);
            let list = list.filter(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()));
            let name =
                list.map_or_else(|| format!("abag-{}", self.plan.protocol.name()), str::to_owned);
            name.chars().map(|c| if is_plain(c) { c } else { '-' }).take(MAX_LABEL).collect()
        });
        let version = self.version.clone().unwrap_or_else(|| match self.plan.until {
            Some(until) => format!("{}_{until}", self.plan.cutoff),
            None => self.plan.cutoff.to_string(),
        });
        let labels = [name, version];
        match labels.iter().find(|text| !is_label(text)) {
            Some(text) => Err(ReleaseError::Label(text.clone())),
            None => Ok(labels),
        }
    }
}

/// A file's path in the release, and its SHA-256.
type Written = (String, String);

struct Folder<'a> {
    staged: StagedDir,
    /// For messages.
    out: &'a Path,
}

impl Release {
    /// Chooses the targets and writes them to the new folder `out`. The same catalogue and recipe
    /// give the same bytes.
    pub fn build(
        catalog: &Catalog,
        recipe: &Recipe,
        out: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Self, ReleaseError> {
        let (out, plan) = (out.as_ref(), &recipe.plan);
        recipe.check(out)?;
        let selection = match &recipe.targets {
            Some(list) => Selection::frozen(catalog, list, plan, progress)?,
            None => Selection::curated(catalog, plan, progress)?,
        };
        let folder = Folder::new(out)?;
        progress.stage("Writing targets", selection.targets.len() as u64);
        let written = selection.targets.par_iter().map(|target| folder.put_target(target));
        let written: Vec<_> = written.inspect(|_| progress.advance(1)).collect::<Result<_, _>>()?;
        let (targets, rows, files): (Vec<_>, Vec<_>, Vec<_>) = written.into_iter().collect();
        let [name, version] = recipe.labels()?;
        let mut manifest = Manifest {
            format: FORMAT,
            name,
            version,
            credit: recipe.credit.checked()?,
            cutoff: plan.cutoff,
            until: plan.until,
            protocol: plan.protocol.clone(),
            list: recipe.targets.as_ref().map(|list| list.name().to_owned()),
            kept_from: recipe.kept_from.clone(),
            sources: catalog.sources().to_vec(),
            complete: selection.gaps.is_complete(),
            gaps: selection.gaps.clone(),
            funnel: Funnel::of(&selection.ledger),
            content_hash: content_hash(&targets),
            targets,
            files: files.into_iter().flatten().collect(),
            checksum: String::new(),
        };
        let accounts = folder.put_accounts(&manifest, &selection, &rows)?;
        manifest.files.extend(accounts);
        for (name, text) in metadata::files(&manifest) {
            manifest.files.extend([folder.put(name, text)?]);
        }
        folder.put(MANIFEST, manifest.seal().at("write", out)?)?;
        folder.staged.commit()?;
        Self::open(out)
    }
}

impl<'a> Folder<'a> {
    fn new(out: &'a Path) -> Result<Self, FileError> {
        let staged = StagedDir::new(out)?;
        for name in ["fasta", "references"] {
            fs::create_dir(staged.path().join(name)).at("create", &out.join(name))?;
        }
        Ok(Self { staged, out })
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Written, FileError> {
        let write = |mut file: File| file.write_all(bytes.as_ref()).and_then(|()| file.sync_data());
        File::create(self.staged.path().join(name))
            .and_then(write)
            .at("write", &self.out.join(name))?;
        Ok((name.to_owned(), sha256(bytes)))
    }

    fn put_target(
        &self,
        chosen: &Chosen,
    ) -> Result<(Target, Properties, [Written; 2]), ReleaseError> {
        let built = chosen.build()?;
        let (row, text) = (built.properties, built.reference.to_mmcif());
        let mut target = Target {
            id: chosen.id.clone(),
            pdb: row.pdb.clone(),
            hash: String::new(),
            kind: row.kind,
            released: row.released,
            revised: built.revised,
            records: built.records,
        };
        target.hash = target.hash_with(text.as_bytes());
        let packed = gzip(text.as_bytes()).at("write", self.out)?;
        let files = [
            self.put(&target.fasta_path(), target.fasta())?,
            self.put(&target.reference_path(), packed)?,
        ];
        Ok((target, row, files))
    }

    /// The tables, the data card and the page.
    fn put_accounts(
        &self,
        manifest: &Manifest,
        selection: &Selection,
        rows: &[Properties],
    ) -> Result<BTreeMap<String, String>, ReleaseError> {
        let nearest = selection.targets.iter().flat_map(|target| &target.nearest);
        let audit = selection.audit.as_ref().map(|audit| (AUDIT, ledger_csv(&audit.failures)));
        let tables = [
            (TARGETS, csv_of(rows)),
            (LEDGER, ledger_csv(&selection.ledger)),
            ("identity.csv", csv_of(nearest)),
            ("alternatives.csv", csv_of(&selection.alternatives)),
        ];
        let mut written = BTreeMap::new();
        for (name, table) in tables.into_iter().chain(audit) {
            written.extend([self.put(name, table.at("write", &self.out.join(name))?)?]);
        }
        written.extend([
            self.put("protocol.toml", manifest.protocol.to_toml())?,
            self.put("README.md", card::text(manifest, selection, rows)?)?,
            self.put("index.html", page::html(manifest, selection, rows)?)?,
        ]);
        Ok(written)
    }
}

/// The header comes from the row's schema, so that a table with no rows still has one.
fn csv_of<'a, T: Serialize + schemars::JsonSchema + 'a>(
    rows: impl IntoIterator<Item = &'a T>,
) -> csv::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let schema = schemars::schema_for!(T);
    writer.write_record(
        schema
            .get("properties")
            .and_then(|fields| fields.as_object())
            .into_iter()
            .flat_map(|fields| fields.keys()),
    )?;
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    writer.into_inner().map_err(|error| error.into_error().into())
}
