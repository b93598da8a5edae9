//! The pages. Each shows what the API gives, and changes things only through the API.

use axum::http::{HeaderValue, StatusCode, header};
use base64::{Engine, prelude::BASE64_STANDARD};
use minijinja::{Environment, Value, context, value::Serde};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::{
    call::{Answer, Call, Reply},
    error::Refusal,
    routes::{
        Handler,
        board::{Board, Duel},
        releases::{Card, Search, Why},
        submissions::visible,
    },
    worker::BUDGETS,
};
use crate::{
    base::{TRAINING_CUTOFFS, size::in_units},
    plot::{Axis, Figure, Panel, PlotError, Shape, Stroke, page, palette},
    report::format,
};

/// The page lists no more targets than this; a search finds the rest.
const MAX_TARGETS: usize = 1000;

pub(super) const ALL: &[(&str, Handler)] = &[
    ("/", home),
    ("/releases/{name}/{version}", release),
    ("/releases/{name}/{version}/targets", targets),
    ("/releases/{name}/{version}/leaderboard", leaderboard),
    ("/compare", compare),
    ("/submit", submit),
    ("/submissions", submissions),
    ("/submissions/{id}", submission),
    ("/site.js", |_| {
        Ok(Reply::of(([(header::CONTENT_TYPE, "text/javascript")], include_str!("pages/site.js"))))
    }),
];

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("pages/", $name)))),*] };
}

pub(super) struct Templates {
    environment: Environment<'static>,
    /// Lets no script run but ours, on the site's pages and on those of releases and reports.
    pub policy: HeaderValue,
}

impl Templates {
    pub fn new() -> Result<Self, PlotError> {
        let mut environment = page::environment()?;
        let all = templates![
            "site.html",
            "site.css",
            "parts.html",
            "home.html",
            "release.html",
            "targets.html",
            "leaderboard.html",
            "compare.html",
            "submit.html",
            "submissions.html",
            "submission.html",
            "refusal.html"
        ];
        all.into_iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
        environment.add_filter("decimal", |value: f64| format::decimal(value));
        environment.add_filter("percent", format::percent);
        environment.add_filter("p_value", format::p_value);
        environment.add_filter("counted", |count: usize, noun: &str| format::counted(count, noun));
        environment.add_filter("size", in_units);
        environment.add_filter("sentence", |text: &str| {
            let (first, rest) = text.split_at_checked(1).unwrap_or(("", text));
            format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
        });
        let script = environment.get_template("frame.js")?.render(context!())?;
        let policy = format!(
            "default-src 'none'; script-src 'self' 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; \
             connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
            BASE64_STANDARD.encode(Sha256::digest(script))
        );
        let policy = policy
            .try_into()
            .map_err(|_| PlotError::Page("the content policy is no header".into()))?;
        Ok(Self { environment, policy })
    }
}

fn fill(call: &Call, template: &str, values: Value) -> Result<String, Refusal> {
    let values = context!(viewer => call.viewer.clone(), budgets => Serde(BUDGETS), ..values);
    Ok(call.site.templates.environment.get_template(template)?.render(values)?)
}

fn show(call: &Call, template: &str, values: Value) -> Answer {
    Ok(Reply::html(StatusCode::OK, fill(call, template, values)?))
}

pub(super) fn refusal(call: &Call, Refusal { status, message, .. }: Refusal) -> Answer {
    let path = call.request.uri.path();
    let may_be_private = status == StatusCode::NOT_FOUND
        && ["/submissions/", "/compare"].iter().any(|start| path.starts_with(start));
    let values = context!(title => status.canonical_reason(), message, may_be_private);
    Ok(Reply::html(status, fill(call, "refusal.html", values)?))
}

fn home(call: &Call) -> Answer {
    show(call, "home.html", context!(releases => Serde(&call.site.shelf.index()?.releases)))
}

fn release(call: &Call) -> Answer {
    let entry = call.release()?;
    let unpacked = call.site.shelf.unpacked(&entry)?;
    let manifest = unpacked.release.manifest();
    let figure = crate::release::funnel_figure(manifest).html().map_err(Refusal::internal)?;
    let kinds =
        itertools::Itertools::counts(manifest.targets.iter().map(|target| target.kind.to_string()));
    let values = context!(
        entry => Serde(&entry),
        protocol => context!(name => manifest.protocol.name.clone(), description => manifest.protocol.description.clone()),
        list => manifest.list.clone(),
        until => Serde(manifest.until),
        kinds => Serde(std::collections::BTreeMap::from_iter(kinds)),
        figure,
        card => Serde(Card::new(entry.clone(), &unpacked.release)),
    );
    show(call, "release.html", values)
}

fn targets(call: &Call) -> Answer {
    #[derive(Deserialize)]
    struct Asked {
        #[serde(default)]
        why: String,
    }
    let (entry, search, Asked { why }) = (call.release()?, call.query::<Search>()?, call.query()?);
    let unpacked = call.site.shelf.unpacked(&entry)?;
    let answer = (!why.trim().is_empty()).then(|| {
        Why::new(&unpacked.release, &why)
            .map_or_else(|refusal| vec![refusal.message], |why| why.sentences)
    });
    let found = search.find(&unpacked);
    let (count, targets) = (found.len(), Serde(&found[..found.len().min(MAX_TARGETS)]));
    show(
        call,
        "targets.html",
        context!(entry => Serde(&entry), q => search.q, why, answer => Serde(answer), count, targets),
    )
}

fn leaderboard(call: &Call) -> Answer {
    let entry = call.release()?;
    show(
        call,
        "leaderboard.html",
        context!(board => Serde(Board::new(call, &entry)?), entry => Serde(&entry)),
    )
}

fn compare(call: &Call) -> Answer {
    let duel = Duel::new(call)?;
    let axis = |method: &str| Axis::linear(method, 0.0, 1.0).padded();
    let mut panel = Panel::new("Top-ranked DockQ", axis(&duel.top.second), axis(&duel.top.first));
    panel.line([(0.0, 0.0), (1.0, 1.0)], Stroke::Dashed, palette::GREY);
    panel.points(
        duel.targets.iter().map(|&(_, first, second)| (second, first)),
        Shape::series(0),
        palette::BLUE,
    );
    let values = context!(
        entry => Serde(call.site.shelf.entry(&duel.release)?),
        figure => Figure::new([panel], (320.0, 320.0)).html().map_err(Refusal::internal)?,
        is_clear => duel.top.is_clear(),
        duel => Serde(&duel),
    );
    show(call, "compare.html", values)
}

fn submit(call: &Call) -> Answer {
    #[derive(Deserialize)]
    struct Asked {
        release: Option<String>,
    }
    let cutoffs: Value = TRAINING_CUTOFFS
        .iter()
        .map(|known| context!(model => known.model, date => known.date.to_string()))
        .collect();
    let values = context!(
        releases => Serde(&call.site.shelf.index()?.releases),
        chosen => call.query::<Asked>()?.release,
        limits => Serde(call.site.config.limits),
        cutoffs,
    );
    show(call, "submit.html", values)
}

fn submissions(call: &Call) -> Answer {
    let own = call.viewer.as_deref().map(|owner| call.site.store.owned_by(owner)).transpose()?;
    show(call, "submissions.html", context!(submissions => Serde(own)))
}

fn submission(call: &Call) -> Answer {
    let submission = visible(call, call.parameter("id"))?;
    let release = call.site.shelf.entry(&submission.release).ok();
    let others = release.map(|release| call.site.store.published_on(&release)).transpose()?;
    let others = others.into_iter().flatten().filter(|other| other.id != submission.id);
    let others: Value = others
        .map(
            |other| context!(label => other.metadata.label(), owner => other.owner, id => other.id),
        )
        .collect();
    show(call, "submission.html", context!(it => Serde(&submission), others))
}
