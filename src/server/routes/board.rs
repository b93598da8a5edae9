//! A release's leaderboard, and one submission against another.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::submissions::scored;
use crate::{
    api::Submitted,
    base::file,
    predictor::Metadata,
    release::Published,
    report::{Comparison, Entrant, Flag, Standing},
    server::{
        call::{Answer, Call, Reply},
        error::Refusal,
        worker::BUDGETS,
    },
};

/// What most predictors give in one run.
const DEFAULT_BUDGET: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub(in crate::server) struct Budget {
    /// Models of each target: 1, 5 (the default), 25 or 200.
    budget: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub(in crate::server) struct Pair {
    /// A submission's id.
    first: String,
    /// The id of another, of the same release.
    second: String,
    /// Models of each target: 1, 5 (the default), 25 or 200.
    budget: Option<usize>,
}

fn checked(budget: Option<usize>) -> Result<NonZeroUsize, Refusal> {
    let budget = NonZeroUsize::new(budget.unwrap_or(DEFAULT_BUDGET));
    let known = budget.filter(|size| BUDGETS.contains(&size.get()));
    known.ok_or_else(|| Refusal::bad(format!("the budget must be one of {BUDGETS:?}")))
}

/// A submission's results at one budget. All are self-reported.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Place {
    /// The submission's id.
    id: String,
    /// From 1, and shared by ties; none for a submission that is listed apart.
    rank: Option<usize>,
    owner: String,
    metadata: Metadata,
    /// How many targets were released by its training cutoff.
    seen_targets: usize,
    flags: Vec<Flag>,
    standing: Standing,
}

impl Place {
    fn new(submission: Submitted, budget: NonZeroUsize) -> Option<Self> {
        let Submitted { id, owner, metadata, seen_targets, flags, results, .. } = submission;
        let standing = results.into_iter().find(|result| result.budget == Some(budget))?.standing;
        Some(Self { id, rank: None, owner, metadata, seen_targets, flags, standing })
    }
}

/// A release's published submissions, by the mean DockQ of the top-ranked model.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Board {
    /// The release, as `name@version`.
    release: String,
    /// How many random models of each target are judged.
    budget: NonZeroUsize,
    /// Those whose training cutoff is before every target's release.
    ranked: Vec<Place>,
    /// Those that may have been trained on some target.
    apart: Vec<Place>,
}

impl Board {
    pub fn new(call: &Call, release: &Published) -> Result<Self, Refusal> {
        let budget = checked(call.query::<Budget>()?.budget)?;
        let published = call.site.store.published_on(release)?.into_iter();
        let mut places: Vec<Place> =
            published.filter_map(|found| Place::new(found, budget)).collect();
        places.sort_by(|a, b| b.standing.top.mean.total_cmp(&a.standing.top.mean));
        let (mut ranked, apart): (Vec<_>, _) =
            places.into_iter().partition(|place| place.seen_targets == 0);
        let means: Vec<f64> = ranked.iter().map(|place| place.standing.top.mean).collect();
        for place in &mut ranked {
            place.rank = Some(1 + means.partition_point(|&mean| mean > place.standing.top.mean));
        }
        Ok(Self { release: release.id(), budget, ranked, apart })
    }
}

/// Two submissions, paired by target. The p-values are not corrected for other pairs.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Duel {
    /// The release, as `name@version`.
    pub release: String,
    budget: NonZeroUsize,
    /// The one with the higher top-ranked DockQ.
    first: Place,
    second: Place,
    /// The first less the second, on the top-ranked model.
    pub top: Comparison,
    /// Likewise on the best model.
    best: Comparison,
    /// Each target, with the top-ranked DockQ of the first and of the second.
    pub targets: Vec<(String, f64, f64)>,
}

impl Duel {
    pub fn new(call: &Call) -> Result<Self, Refusal> {
        let Pair { first, second, budget } = call.query()?;
        let (budget, release) = (checked(budget)?, scored(call, &first)?.release);
        let unlike = || Refusal::bad("the two submissions are of different releases");
        let side = |id: &str| {
            let submission = Some(scored(call, id)?).filter(|found| found.release == release);
            let place =
                submission.and_then(|found| Place::new(found, budget)).ok_or_else(unlike)?;
            let kept = file::read(&call.site.config.files_of(&place.id).entrant())?;
            Ok::<_, Refusal>((place, serde_json::from_slice::<Entrant>(&kept)?))
        };
        let mut sides = [side(&first)?, side(&second)?];
        sides.sort_by(|a, b| b.0.standing.top.mean.total_cmp(&a.0.standing.top.mean));
        let [(first, ours), (second, theirs)] = sides;
        let [top, best] = ours.compare(&theirs, Some(budget)).ok_or_else(unlike)?;
        let pairs = ours.top_ranked(Some(budget)).zip(theirs.top_ranked(Some(budget)));
        let targets = pairs.map(|((target, a), (_, b))| (target.to_owned(), a, b)).collect();
        Ok(Self { release, budget, first, second, top, best, targets })
    }
}

pub(super) fn leaderboard(call: &Call) -> Answer {
    Reply::json(Board::new(call, &call.release()?)?)
}

pub(super) fn compare(call: &Call) -> Answer {
    Reply::json(Duel::new(call)?)
}
