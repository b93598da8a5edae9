//! Twenty uploads at once, with readers. For figures, run it on a release build with `--nocapture`.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use abag::{stats::quantiles, synthetic::Submission};

use super::harness::{Site, files, zip};

const UPLOADS: usize = 20;
const READERS: usize = 4;
const READER_PAUSE: Duration = Duration::from_millis(20);
const PAGES: [&str; 4] =
    ["/", "/releases/bench/1", "/releases/bench/1/targets", "/releases/bench/1/leaderboard"];

/// Sets a flag even if the test fails, so that the readers end.
struct Raise<'a>(&'a AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Each page's latency in milliseconds.
fn read(site: &Site, is_over: &AtomicBool) -> Vec<f64> {
    let timed = |path: &&str| {
        thread::sleep(READER_PAUSE);
        let start = Instant::now();
        site.get(path).is(200, "</html>");
        start.elapsed().as_secs_f64() * 1e3
    };
    PAGES.iter().cycle().take_while(|_| !is_over.load(Relaxed)).map(timed).collect()
}

/// `ABAG_LOAD_TARGETS` sets the size, and `ABAG_LOAD_BINARY` another build of the server.
#[test]
#[ignore = "takes a while, and reads Linux's /proc"]
fn twenty_uploads_at_once_lose_nothing() {
    let mut site =
        Site::prepared(std::env::var("ABAG_LOAD_TARGETS").map_or(6, |text| text.parse().unwrap()));
    let recipe = Submission { seeds: 1, samples: 5, ..Submission::default() };
    recipe.write(&site.release(), &site.scratch.path("models")).unwrap();
    let (archive, models) =
        (zip(files(&site.scratch.path("models"))), 5 * site.release().targets().len());
    let mut command = std::process::Command::new(
        std::env::var("ABAG_LOAD_BINARY").unwrap_or(env!("CARGO_BIN_EXE_abag").into()),
    );
    command.current_dir(site.scratch.path("")).args([
        "serve",
        "--registry",
        "registry",
        "--listen",
        "0",
    ]);
    site.launch(command);

    let (site, archive, is_over, start) =
        (&site, &archive, &AtomicBool::new(false), Instant::now());
    let (ids, accepted, scored, latencies) = thread::scope(|scope| {
        let readers: Vec<_> = (0..READERS).map(|_| scope.spawn(|| read(site, is_over))).collect();
        let end = Raise(is_over);
        let uploads: Vec<_> = (0..UPLOADS)
            .map(|n| scope.spawn(move || site.upload(&format!("m{n}"), archive).id()))
            .collect();
        let ids: Vec<String> = uploads.into_iter().map(|upload| upload.join().unwrap()).collect();
        let accepted = start.elapsed().as_secs_f64();
        for id in &ids {
            site.finished(id);
            site.call(&format!("POST /api/v1/submissions/{id}/publish")).json();
        }
        drop(end);
        let latencies: Vec<f64> =
            readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect();
        (ids, accepted, start.elapsed().as_secs_f64(), latencies)
    });

    let expected = site.own_table("models", "own", 0);
    for (n, id) in ids.iter().enumerate() {
        assert_eq!(site.table(id).replace(&format!("\nm{n} 1,"), "\nown 1,"), expected);
    }
    assert_eq!(site.log().matches("\"message\":\"scored\"").count(), UPLOADS);

    let of_server = |file: &str| {
        fs::read_to_string(format!("/proc/{}/{file}", site.process.as_ref().unwrap().id())).unwrap()
    };
    let ticks: f64 = of_server("stat")
        .split(' ')
        .skip(13)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum();
    let (count, all) = (latencies.len(), (UPLOADS * models) as f64);
    println!(
        "{UPLOADS} uploads of {models} models, {:.1} MB each, accepted in {accepted:.1} s",
        archive.len() as f64 / 1e6
    );
    println!(
        "scored in {scored:.1} s ({:.0} models/s) with {:.1} s of CPU",
        all / scored,
        ticks / 100.0
    );
    println!(
        "{count} pages; median, 95%, 99% and most: {:.1?} ms",
        quantiles(latencies, [0.5, 0.95, 0.99, 1.0]).unwrap()
    );
    println!("{}", of_server("status").lines().find(|line| line.starts_with("VmHWM")).unwrap());
    println!("load average {}", fs::read_to_string("/proc/loadavg").unwrap());
}
