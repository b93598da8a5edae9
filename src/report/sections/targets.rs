//! The table of targets.

use itertools::Itertools;

use super::{Section, Study, drawn, section::Grid};
use crate::{
    base::table::fold,
    report::{
        ReportError,
        format::decimal,
        scores::{Property, Trial},
        sheet::{Cells, Sheet, row},
    },
    stats::{quantiles, standard_deviation},
};

const COLUMNS: &str = "method,target,ranker,models,ok,top_model,top_dockq,best_dockq,mean_dockq,sd_dockq,\
                       least_dockq,q25_dockq,median_dockq,q75_dockq";

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("targets", "Targets");
    let scores = study.scores;
    let names =
        scores.groupings.iter().map(String::as_str).chain(["released"]).unique_by(|n| fold(n));
    let properties =
        names.filter_map(|name| Property::find(&scores.properties, name)).collect_vec();
    section.sheet("per_target", numbers(study, &properties));
    let caption = "Each method's top-ranked and best DockQ. Click a heading to sort.";
    section.table("per_target", table(study, &properties), caption);
    Ok(section)
}

fn numbers(study: &Study, properties: &[&Property]) -> Sheet {
    let heading = |property: &&Property| match COLUMNS.split(',').contains(&&*property.name) {
        true => format!("target_{}", property.name),
        false => property.name.clone(),
    };
    let headings = COLUMNS.split(',').map(String::from).chain(properties.iter().map(heading));
    let mut sheet = Sheet::with_columns(row![headings.collect_vec()]);
    for method in &study.methods {
        for (index, (target, trial)) in study.scores.targets.iter().zip(&method.trials).enumerate()
        {
            let scored = trial.models.iter().filter(|model| model.is_ok()).count();
            let top_model = trial.leaders().exactly_one().ok().map(|model| &*model.name);
            sheet.push(row![
                method.name,
                target,
                study.scores.ranker_of(method),
                [trial.size(), scored],
                top_model,
                [trial.top(), trial.best(), trial.mean()],
                standard_deviation(&trial.dockq),
                quantiles(trial.dockq.clone(), [0.0, 0.25, 0.5, 0.75]).unwrap_or_default(),
                properties.iter().map(|property| Cell(&property.values[index])).collect_vec(),
            ]);
        }
    }
    sheet
}

/// A property's value: a number stays one, though it may start with a minus.
struct Cell<'a>(&'a Option<String>);

impl Cells for Cell<'_> {
    fn push_to(&self, row: &mut Vec<String>) {
        match self.0.as_ref().filter(|text| text.parse().is_ok_and(f64::is_finite)) {
            Some(number) => row.push(number.clone()),
            None => self.0.push_to(row),
        }
    }
}

fn table(study: &Study, properties: &[&Property]) -> Grid {
    let mut grid = Grid::new(&["Target"], &[]);
    grid.filter = Some("target-table");
    let is_numeric =
        |p: &Property| p.values.iter().flatten().all(|value| value.parse::<f64>().is_ok());
    properties.iter().for_each(|property| grid.column(&property.name, is_numeric(property)));
    let methods = drawn(&study.methods);
    for method in methods {
        grid.column(
            &format!("{} {}", method.name, if method.is_ranked { "top" } else { "random" }),
            true,
        );
        grid.column(&format!("{} best", method.name), true);
    }
    let has_fractions =
        |p: &&Property| is_numeric(p) && p.values.iter().flatten().any(|v| v.contains('.'));
    let rounded = properties.iter().map(has_fractions).collect_vec();
    let shown = |value: &String, rounded| {
        if rounded { decimal(value.parse::<f64>().ok()) } else { value.clone() }
    };
    let results = |trial: &Trial| match trial.size() {
        0 => ["missing".into(), "missing".into()],
        _ => [trial.top(), trial.best()].map(decimal),
    };
    for (index, target) in study.scores.targets.iter().enumerate() {
        let mut row = vec![target.clone()];
        row.extend(properties.iter().zip(&rounded).map(|(p, &rounded)| {
            p.values[index].as_ref().map(|value| shown(value, rounded)).unwrap_or_default()
        }));
        row.extend(methods.iter().flat_map(|method| results(&method.trials[index])));
        grid.rows.push(row);
    }
    grid
}
