//! A site in a scratch folder, and plain HTTP to talk to it.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Cursor, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use abag::{
    release::Release,
    synthetic::{Layout, Source, Submission},
};
use serde_json::Value;

use crate::support::{Printed, Scratch, exits};

pub const RELEASE: &str = "/api/v1/releases/bench/1";
pub const STATED: &str = "release=bench&version=1&training_cutoff=2021-09-30";
/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Site {
    pub scratch: Scratch,
    pub address: String,
    /// That of the owner `ours`.
    pub token: String,
    pub process: Option<Child>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        // A refusal may be followed by a reset.
        _ = stream.read_to_end(&mut bytes);
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").expect("a reply");
        let head = String::from_utf8_lossy(&bytes[..end]).to_lowercase();
        Self { status: head[9..12].parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn id(&self) -> String {
        self.json()["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn is(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.text().contains(words),
            "{} {}",
            self.status,
            self.text()
        );
    }
}

pub fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

#[track_caller]
pub fn until<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn zip(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    for (name, bytes) in files {
        zip.start_file(name.to_string(), options).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Every file below a folder, by its path from there.
pub fn files(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let found = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let named = found.filter(|file| file.file_type().is_file()).filter_map(|file| {
        let name = file.path().strip_prefix(folder).unwrap().to_string_lossy().into_owned();
        Some((name, fs::read(file.path()).ok()?))
    });
    named.collect()
}

impl Site {
    /// A registry with `bench@1`, whose release is in `bench`, and no server yet.
    pub fn prepared(targets: usize) -> Self {
        let scratch = Scratch::new();
        let source = Source { prior: 3, clean: targets, per_case: 0, ..Source::default() };
        source.write(&scratch.path("source")).unwrap();
        scratch.run("sync --offline --summary source/summary.tsv --structures source/structures --sequences source/pdb_seqres.txt");
        scratch.run("build --offline --cutoff 2021-09-30 --name bench --version 1 --out bench");
        scratch.run("publish bench --to registry");
        let mut site =
            Self { scratch, address: String::new(), token: String::new(), process: None };
        site.token = site.token_for("ours");
        site
    }

    pub fn running(flags: &str) -> Self {
        let mut site = Self::prepared(3);
        site.start(flags);
        site
    }

    pub fn token_for(&self, owner: &str) -> String {
        self.scratch.run(&format!("token create {owner} --registry registry")).out.trim().into()
    }

    pub fn start(&mut self, flags: &str) {
        self.launch(self.scratch.command(&format!("serve --registry registry --listen 0 {flags}")));
    }

    /// Runs a command that becomes a server. Its log is added to `log`.
    pub fn launch(&mut self, mut command: Command) {
        let log = File::options().create(true).append(true).open(self.scratch.path("log")).unwrap();
        let process =
            self.process.insert(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("Listening on http://");
        self.address = address.unwrap_or_else(|| panic!("{:?}", self.log())).into();
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            _ = process.kill();
            _ = process.wait();
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch.path("log")).unwrap()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn release(&self) -> Release {
        Release::open(self.scratch.path("bench")).unwrap()
    }

    /// Writes a folder of models, and gives its zip.
    pub fn models(&self, folder: &str, seed: u64, layout: Layout) -> Vec<u8> {
        let recipe =
            Submission { seed, layout, displacement: 3.0 + seed as f32, ..Submission::default() };
        recipe.write(&self.release(), &self.scratch.path(folder)).unwrap();
        zip(files(&self.scratch.path(folder)))
    }

    /// Sends the head of a request, such as `GET /`.
    pub fn begin(&self, request: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let head =
            format!("{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\n");
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }

    pub fn send(&self, request: &str, headers: &str, body: &[u8]) -> Reply {
        let mut stream =
            self.begin(request, &format!("{headers}Content-Length: {}\r\n", body.len()));
        _ = stream.write_all(body);
        Reply::read(stream)
    }

    /// As a stranger.
    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), "", b"")
    }

    /// As the owner `ours`.
    pub fn call(&self, request: &str) -> Reply {
        self.send(request, &bearer(&self.token), b"")
    }

    pub fn upload(&self, method: &str, archive: &[u8]) -> Reply {
        self.send(
            &format!("POST /api/v1/submissions?{STATED}&method={method}"),
            &bearer(&self.token),
            archive,
        )
    }

    pub fn status(&self, id: &str) -> Value {
        self.call(&format!("GET /api/v1/submissions/{id}")).json()
    }

    /// The submission, once it is neither queued nor being scored.
    pub fn finished(&self, id: &str) -> Value {
        until(|| {
            Some(self.status(id))
                .filter(|found| found["status"] != "queued" && found["status"] != "scoring")
        })
    }

    pub fn table(&self, id: &str) -> String {
        assert_eq!(self.finished(id)["status"], "scored");
        self.call(&format!("GET /api/v1/submissions/{id}/files/scores.csv")).text()
    }

    /// What `abag score` makes of the same models, under the name that the site gives them.
    pub fn own_table(&self, models: &str, method: &str, code: i32) -> String {
        let mut command = self
            .scratch
            .command(&format!("score bench {models} --no-cache --out {method}.csv --method"));
        command.arg(format!("{method} 1"));
        exits(code, command);
        fs::read_to_string(self.scratch.path(format!("{method}.csv"))).unwrap()
    }

    #[track_caller]
    pub fn submit(&self, code: i32, words: &str) -> Printed {
        let mut command = self.scratch.command(&format!("submit --to {} {words}", self.url()));
        command.env("ABAG_TOKEN", &self.token);
        exits(code, command)
    }

    /// The uploads that are on disk, whole or not.
    pub fn uploads(&self) -> usize {
        let found =
            walkdir::WalkDir::new(self.scratch.path("registry.state")).into_iter().flatten();
        found.filter(|file| file.file_name() == "upload.zip").count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.kill();
    }
}
