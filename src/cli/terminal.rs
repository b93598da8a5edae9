//! Progress bars, notes and warnings, on standard error.

use std::{fmt, io, sync::Mutex};

use abag::base::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::{
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    prelude::*,
    registry::LookupSpan,
};

static CURRENT: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn with_bar(change: impl FnOnce(&mut Option<ProgressBar>)) {
    if let Ok(mut bar) = CURRENT.lock() {
        change(&mut bar);
    }
}

/// Shows one stage at a time, and only on a terminal.
pub struct Bar;

impl Progress for Bar {
    fn stage(&self, name: &str, total: u64) {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left");
        let bar = ProgressBar::new(total).with_message(name.to_owned());
        clear_progress();
        with_bar(|current| *current = style.ok().map(|style| bar.with_style(style)));
    }

    fn advance(&self, steps: u64) {
        with_bar(|current| {
            current.iter().for_each(|bar| bar.inc(steps));
            if let Some(bar) = current.take_if(|bar| Some(bar.position()) >= bar.length()) {
                bar.finish_and_clear();
            }
        });
    }
}

pub fn clear_progress() {
    with_bar(|current| current.take().iter().for_each(ProgressBar::finish_and_clear));
}

/// The library's `info!` is a note, and its `warn!` a warning.
struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => writer.write_str("error: ")?,
            Level::WARN => writer.write_str("warning: ")?,
            _ => {}
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}

/// Standard error, with the bar lifted while a message is written.
struct AboveBar;

impl io::Write for AboveBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bar =
            CURRENT.lock().ok().and_then(|bar| bar.clone()).unwrap_or_else(ProgressBar::hidden);
        bar.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start_logging(quiet: bool, as_json: bool) {
    let ours = Targets::new().with_target("abag", if quiet { Level::WARN } else { Level::INFO });
    let layer = tracing_subscriber::fmt::layer();
    let layer = match as_json {
        // A log on a full disk must not take the server with it.
        true => layer
            .log_internal_errors(false)
            .json()
            .flatten_event(true)
            .with_writer(io::stderr)
            .boxed(),
        false => layer.event_format(Plain).with_writer(|| AboveBar).boxed(),
    };
    tracing_subscriber::registry().with(layer).with(ours).init();
}
