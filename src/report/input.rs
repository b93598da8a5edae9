//! From files to [`Scores`]: read the rows, settle the targets, join the covariates, check that
//! the tables compare, and pool the runs.

mod covariates;
mod layout;
mod methods;
mod origin;
mod rows;
mod runs;
mod selection;
mod targets;

use std::path::Path;

use super::{Options, ReportError, Scores, scores::Property};
use crate::base::Progress;

use covariates::Covariates;
use layout::Layout;
use runs::Tables;
pub use selection::read_subset;
use targets::Targets;

impl Scores {
    /// Reads score tables: ours, shards of them, or anyone's CSV or TSV, packed or not.
    ///
    /// Tables that do not compare are refused, as is a model that appears twice. The result does
    /// not depend on the order of rows or of tables.
    pub fn read(
        paths: &[impl AsRef<Path>],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Self, ReportError> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let mut covariates = Vec::new();
        covariates.extend(options.release.as_ref().map(Covariates::of_release).transpose()?);
        for path in &options.covariates {
            covariates.push(Covariates::read(path, options)?);
        }
        let layout = Layout::new(options, &covariates)?;
        let Tables { runs, origins, columns } = Tables::read(&paths, &layout, progress)?;
        layout.check(&columns, &covariates)?;
        origins.check_shards()?;

        let mut notes = Vec::new();
        let targets = Targets::new(&runs, options.release.as_ref())?;
        let mut runs = targets.place(runs, &paths, &mut notes)?;
        let mut properties = Vec::new();
        for covariates in &covariates {
            covariates.join(&targets, &layout, &mut runs, &mut properties, &mut notes)?;
        }
        covariates::add_constant_labels(&targets, &layout, &runs, &mut properties);

        let kept = selection::select(&targets, &properties, options, &mut notes)?;
        let mut origin = origins.check(&targets, &kept, options.release.as_ref(), &mut notes)?;
        origin.extend(selection::describe(options, kept.len(), targets.names.len()));
        let (methods, rankers) = methods::assemble(runs, &kept, &layout, options, &mut notes)?;
        let properties = properties.into_iter().map(|Property { name, values }| Property {
            name,
            values: kept.iter().map(|&target| values[target].clone()).collect(),
        });
        Ok(Self {
            targets: kept.iter().map(|&target| targets.names[target].clone()).collect(),
            properties: properties.collect(),
            labels: layout.labels,
            groupings: layout.groupings,
            methods,
            rankers,
            origin,
            notes,
            seed: options.seed,
        })
    }
}
