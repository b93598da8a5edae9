//! The leaderboard, and method against method.

use super::{
    Section, Study,
    charts::{Cloud, dot_in_row, multiples, reach, rows_height, unit_axis},
    drawn,
    section::Grid,
};
use crate::{
    plot::{
        Axis, Figure, Key, Panel, Shape, Stroke,
        palette::{BLUE, GREY, RED},
    },
    report::{
        Comparison, Leaderboard, ReportError, Standing,
        format::{decimal, interval, p_value, percent, whole},
        scores::{Method, Trial},
        sheet::{Sheet, row},
    },
};

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let (mut section, board) = (Section::new("leaderboard", "Leaderboard"), study.board);
    let caption = format!(
        "Mean DockQ over the targets. Success is the share whose top-ranked model is acceptable or \
         better by {}. Failed and missing models count as DockQ 0.",
        board.classes.in_words()
    );
    section.table("leaderboard", table(board), &caption);
    let caption = "Mean DockQ over the targets. Bars are 95% intervals.";
    section.figure("leaderboard", figure(drawn(&board.standings)), numbers(board), caption)?;
    section.sheet("comparisons", comparison_numbers(board));
    if board.standings.len() > 1 {
        section.heading("Method against method");
        let caption = "Differences in top-ranked DockQ, paired by target. The p-values are from \
                       Wilcoxon's signed-rank test, with Holm's correction for all the pairs.";
        let (with_leader, others) = board.top_comparisons.split_at(board.standings.len() - 1);
        section.table("comparisons", comparison_table(with_leader), caption);
        if !others.is_empty() {
            section.table("comparisons", comparison_table(others), caption);
            section.fold("The other pairs");
        }
        head_to_head(study, &mut section)?;
    }
    Ok(section)
}

fn table(board: &Leaderboard) -> Grid {
    let numbers = [
        "Top-ranked",
        "95% interval",
        "Best",
        "Random",
        "Ranking loses",
        "Success",
        "Scored",
        "Failed",
        "Missing",
    ];
    let mut grid = Grid::new(&["Method", "Ranker"], &numbers);
    for Standing { method, ranker, top, best, random, gap, success, counts, .. } in &board.standings
    {
        let mut row = vec![method.clone(), ranker.clone().unwrap_or("not available".into())];
        row.extend([decimal(top.mean), interval(*top)]);
        row.extend([best, random, gap].map(|estimate| decimal(estimate.mean)));
        row.push(percent(success.mean));
        row.extend([counts.ok, counts.failed, counts.missing].map(whole));
        grid.rows.push(row);
    }
    grid
}

fn numbers(board: &Leaderboard) -> Sheet {
    let mut sheet = Sheet::new(
        "place,method,ranker,budget,targets,top_dockq,top_low,top_high,best_dockq,best_low,best_high,\
         mean_dockq,mean_low,mean_high,gap,gap_low,gap_high,success,success_low,success_high,classes,\
         usual_models,short_targets,ok,failed,missing,no_dockq,unmatched_files",
    );
    for (s, place) in board.standings.iter().zip(1usize..) {
        let (ranker, counts) = (s.ranker.as_deref().unwrap_or("random"), s.counts);
        sheet.push(row![
            place,
            s.method,
            ranker,
            board.budget.map(usize::from),
            board.targets,
            [s.top, s.best, s.random, s.gap, s.success],
            board.classes,
            [s.usual_models, s.short_targets],
            [counts.ok, counts.failed, counts.missing, counts.no_dockq, counts.unmatched_files],
        ]);
    }
    sheet
}

fn figure(standings: &[Standing]) -> Figure {
    let x = Axis::from_zero(
        "Mean DockQ",
        standings.iter().flat_map(|s| [reach(&s.top)[1], s.best.mean]),
    );
    let mut panel = Panel::new("", x, Axis::rows(standings.iter().map(|s| &s.method)));
    for (row, standing) in standings.iter().enumerate() {
        panel.points([(standing.random.mean, row as f64)], Shape::Tick, GREY);
        panel.points([(standing.best.mean, row as f64)], Shape::Ring, RED);
        dot_in_row(&mut panel, row, standing.top, BLUE);
    }
    Figure::new([panel], (380.0, rows_height(standings.len()))).legend([
        Key::point("Random model", Shape::Tick, GREY),
        Key::line("Top-ranked model", Stroke::Bold, BLUE).marked(Shape::Dot),
        Key::point("Best model", Shape::Ring, RED),
    ])
}

fn comparison_table(pairs: &[Comparison]) -> Grid {
    let numbers = ["Difference", "95% interval", "Better on", "Worse on", "p", "Corrected p"];
    let mut grid = Grid::new(&["Method", "Against"], &numbers);
    for pair in pairs {
        let mut row = vec![pair.first.clone(), pair.second.clone()];
        row.extend([decimal(pair.difference.mean), interval(pair.difference)]);
        row.extend([whole(pair.wins), whole(pair.losses), p_value(pair.p), p_value(pair.p_holm)]);
        grid.rows.push(row);
    }
    grid
}

fn comparison_numbers(board: &Leaderboard) -> Sheet {
    let mut sheet = Sheet::new("first,second,measure,difference,low,high,wins,losses,p,p_holm");
    for (measure, pairs) in
        [("top_dockq", &board.top_comparisons), ("best_dockq", &board.best_comparisons)]
    {
        for c in pairs {
            sheet.push(row![
                c.first,
                c.second,
                measure,
                c.difference,
                c.wins,
                c.losses,
                c.p,
                c.p_holm
            ]);
        }
    }
    sheet
}

fn head_to_head(study: &Study, section: &mut Section) -> Result<(), ReportError> {
    let Some((leader, others)) = drawn(&study.methods).split_first() else { return Ok(()) };
    let mut sheet = Sheet::new("target,first,second,first_top_dockq,second_top_dockq");
    let (leading, mut clouds) = (leader.per_target(Trial::top), Vec::new());
    let panel = |other: &&Method| {
        let points: Vec<_> = leading.iter().copied().zip(other.per_target(Trial::top)).collect();
        for (target, (first, second)) in study.scores.targets.iter().zip(&points) {
            sheet.push(row![target, leader.name, other.name, first, second]);
        }
        let mut panel =
            Panel::new("Top-ranked DockQ", unit_axis(&leader.name), unit_axis(&other.name));
        clouds.push(Cloud::draw(&mut panel, &points));
        panel.line([(0.0, 0.0), (1.0, 1.0)], Stroke::Dashed, GREY);
        panel
    };
    let figure = multiples(others.iter().map(panel)).legend(Cloud::keys(&clouds, "targets"));
    let caption = "Each target's top-ranked DockQ among all models, against the leader's. The leader \
                   is better below the diagonal.";
    Ok(section.figure("head_to_head", figure, sheet, caption)?)
}
