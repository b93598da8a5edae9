//! `abag verify`, and the registry: publishing, withdrawing, listing and pulling.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
};

use abag::release::Registry;
use flate2::{Compression, write::GzEncoder};
use itertools::Itertools;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

use crate::{
    entries::{AFTER, Entries, build, complex, files},
    support::{Printed, Scratch, exits},
};

const ARCHIVE: &str = "reg/archives/b/b-1.tar.gz";

/// `r1` is b@1, with 1abc_h and 2abc_h. `r2` is b@2, with 1abc_h alone.
pub fn two_releases() -> Scratch {
    let mut entries = Entries::new();
    entries.add("1abc", "2022-01-01", complex(1));
    entries.add("2abc", AFTER, complex(2));
    let scratch = entries.sync();
    build(&scratch, "r1", "--name b --version 1");
    build(&scratch, "r2", "--name b --version 2 --until 2022-06-01");
    scratch
}

/// A static web server on loopback, which lives as long as the tests do.
pub fn host(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = lines.take_while(|line| !line.is_empty()).collect_vec();
            let body = fs::read(folder.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n");
            _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    url
}

pub fn json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_slice(&fs::read(scratch.path(name)).unwrap()).unwrap()
}

fn hash(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn flip(scratch: &Scratch, name: &str) {
    let mut bytes = fs::read(scratch.path(name)).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    scratch.write(name, bytes);
}

fn replace(scratch: &Scratch, name: &str, from: &str, to: &str) {
    let text = fs::read_to_string(scratch.path(name)).unwrap();
    assert!(text.contains(from), "{name} lacks {from}");
    scratch.write(name, text.replace(from, to));
}

fn published(scratch: &Scratch) -> Vec<String> {
    let index = Registry::new(scratch.path("reg")).index().unwrap();
    index.releases.iter().map(|release| release.id()).collect()
}

#[test]
fn every_flipped_missing_or_extra_file_is_named() {
    let scratch = two_releases();
    assert!(scratch.run("verify r1").out.contains("b@1 is sound"));
    for (name, bytes) in files(&scratch.path("r1")) {
        let path = format!("r1/{name}");
        flip(&scratch, &path);
        let Printed { out, err } = scratch.exits(1, "verify r1");
        assert!(out.starts_with(&name) || err.contains(&name), "{name}: {out}{err}");
        scratch.write(&path, bytes);
    }
    fs::remove_file(scratch.path("r1/fasta/1abc_h.fasta")).unwrap();
    scratch.write("r1/references/more.txt", "");
    replace(&scratch, "r1/manifest.json", "2021-09-30", "2021-09-20");
    let out = scratch.exits(1, "verify r1").out;
    let starts = out.lines().take(3).map(|line| line.split(": ").take(2).join(" ")).join(", ");
    assert_eq!(
        starts,
        "fasta/1abc_h.fasta missing, manifest.json changed, references/more.txt extra"
    );
}

#[test]
fn files_that_contradict_each_other_are_named_despite_fresh_hashes() {
    let scratch = two_releases();
    let edits = [
        ("ledger.csv", ",kept,", ",excluded,"),
        ("targets.csv", "2abc_h,", "3abc_h,"),
        ("fasta/1abc_h.fasta", "W", "A"),
    ];
    for (name, from, to) in edits {
        let path = format!("r1/{name}");
        let before = hash(fs::read(scratch.path(&path)).unwrap());
        replace(&scratch, &path, from, to);
        replace(
            &scratch,
            "r1/manifest.json",
            &before,
            &hash(fs::read(scratch.path(&path)).unwrap()),
        );
    }
    let out = scratch.exits(1, "verify r1").out;
    for expected in
        ["1abc_h has no kept row", "\"3abc_h\" matches no target", "1abc_h.fasta: its sequences"]
    {
        assert!(out.contains(expected), "{out}");
    }
}

#[test]
fn no_command_takes_an_altered_release() {
    let scratch = two_releases();
    scratch.write("models/1abc_h.cif", complex(1).to_mmcif());
    flip(&scratch, "r1/ledger.csv");
    for words in [
        "score r1 models --out x",
        "inputs r1 --for chai --out x",
        "publish r1 --to x",
        "diff r1 r2",
    ] {
        assert!(scratch.exits(1, words).err.contains("ledger.csv: changed"), "{words}");
        assert!(!scratch.path("x").exists());
    }
}

#[test]
fn versions_come_back_as_they_were_from_a_folder_or_an_address() {
    let scratch = two_releases();
    for words in ["r1 --to reg", "r2 --to reg", "r1 --to twin", "r2 --to twin", "r1 --to twin"] {
        scratch.run(&format!("publish {words}"));
    }
    assert_eq!(files(&scratch.path("reg")), files(&scratch.path("twin")));
    let url = host(scratch.path("reg"));
    for (out, words, like) in
        [("a", "b --from reg".into(), "r2"), ("c", format!("b@1 --from {url}/"), "r1")]
    {
        scratch.run(&format!("pull {words} --out {out}"));
        assert_eq!(files(&scratch.path(out)), files(&scratch.path(like)));
    }
    assert_eq!(scratch.run("list reg").out, scratch.run(&format!("list --from {url}")).out);
    for (words, message) in [
        (format!("pull b@3 --from {url} --out x"), "it has b@1, b@2"),
        (format!("pull b --from {url} --out a"), "already exists"),
        (format!("list {url}/elsewhere"), "not a registry"),
        (format!("list {url} --offline"), "--offline"),
    ] {
        assert!(scratch.exits(1, &words).err.contains(message), "{words}");
    }

    scratch.run("withdraw b@2 --from reg --reason <b>wrong");
    assert!(scratch.run("pull b --from reg --out d").out.contains("b@1"));
    assert!(scratch.run("pull b@2 --from reg --out e").err.contains("withdrawn: <b>wrong"));
    let changelog = fs::read_to_string(scratch.path("reg/CHANGELOG.md")).unwrap();
    assert!(changelog.contains(r"- removed 2abc\_h (cutoff)") && changelog.contains(r"\<b\>wrong"));

    replace(&scratch, "reg/index.json", "\"format\": 1", "\"format\": 2");
    for words in ["list reg", "publish r1 --to reg"] {
        assert!(scratch.exits(1, words).err.contains("upgrade abag"));
    }
}

#[test]
fn nothing_published_is_ever_replaced() {
    let scratch = two_releases();
    scratch.run("publish r1 --to reg");
    let before = files(&scratch.path("reg"));
    build(&scratch, "other", "--name b --version 1 --author Someone");
    build(&scratch, "upper", "--name B --version 3");
    assert!(scratch.exits(1, "publish r1 --to r2/reg").err.contains("is a release"));
    scratch.run("build --offline --cutoff 2031-09-30 --out empty");
    assert!(scratch.exits(1, "publish empty --to reg").err.contains("no targets"));
    assert!(scratch.exits(1, "publish other --to reg").err.contains("never changes"));
    assert!(scratch.exits(1, "publish upper --to reg").err.contains("letter case"));
    assert_eq!(files(&scratch.path("reg")), before);

    fs::remove_file(scratch.path(ARCHIVE)).unwrap();
    assert!(scratch.exits(1, "publish r2 --to reg").err.contains("publish that version again"));
    scratch.run("publish r1 --to reg");
    assert_eq!(files(&scratch.path("reg")), before);
    fs::remove_file(scratch.path("reg/index.json")).unwrap();
    assert!(scratch.exits(1, "publish other --to reg").err.contains("in the way"));
}

#[test]
fn an_incomplete_release_is_published_only_on_request() {
    let mut entries = Entries::new();
    entries.add("1abc", AFTER, complex(1));
    entries.list("2old", "2019-01-01", ["H", "L", "A"]);
    let scratch = entries.sync();
    build(&scratch, "r", "--allow-incomplete");
    assert!(scratch.exits(1, "publish r --to reg").err.contains("2old"));
    scratch.run("publish r --to reg --allow-incomplete");
    assert!(scratch.run("list reg").out.contains("incomplete"));
}

#[test]
fn publishers_at_once_lose_nothing_and_one_wins_each_version() {
    let scratch = two_releases();
    for n in 0..6 {
        build(&scratch, &format!("v{n}"), &format!("--name b --version {} --author A{n}", n / 2));
    }
    let start = |n| {
        scratch
            .command(&format!("publish v{n} --to reg"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    let children = (0..6).map(start).collect_vec();
    let won = children.into_iter().map(|child| child.unwrap().wait().unwrap().success());
    let winners = won.positions(|won| won).collect_vec();
    assert_eq!(published(&scratch).iter().sorted().join(" "), "b@0 b@1 b@2");
    assert_eq!(winners.len(), 3);
    for n in winners {
        scratch.run(&format!("pull b@{} --from reg --out p{n}", n / 2));
        assert_eq!(files(&scratch.path(format!("p{n}"))), files(&scratch.path(format!("v{n}"))));
    }
}

/// Runs the command with a cap on the size of files. Past it, writing fails as on a full disk, or
/// else a signal kills the process in mid-write.
#[cfg(unix)]
fn capped(scratch: &Scratch, blocks: u32, killed: bool, words: &str) -> Command {
    let trap = if killed { "" } else { "trap '' XFSZ;" };
    let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; \"$0\" {words} || exit 1");
    let mut command = Command::new("sh");
    command.current_dir(scratch.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_abag")]);
    command
}

#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_nothing_that_passes_for_whole() {
    let scratch = two_releases();
    build(&scratch, "c", "--name c --version 1");
    for registry in ["reg", "twin"] {
        scratch.run(&format!("publish r1 --to {registry}"));
    }
    for (blocks, killed) in [0, 8, 40].into_iter().cartesian_product([false, true]) {
        for words in ["publish c --to reg", "publish r2 --to reg", "pull b --from reg --out p"] {
            let err = exits(1, capped(&scratch, blocks, killed, words)).err;
            assert!(killed || err.contains("cannot write"), "{err}");
        }
        assert_eq!(published(&scratch), ["b@1"]);
        assert!(!scratch.path("p").exists());
    }
    for words in ["publish c --to reg", "publish c --to twin", "pull b --from reg --out p"] {
        scratch.run(words);
    }
    assert_eq!(files(&scratch.path("reg")), files(&scratch.path("twin")));
}

/// A gzipped tar whose names are written as they are, past the checks of the tar library.
fn raw_archive(members: &[(EntryType, &str, u64)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(kind, name, size) in members {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_link_name("..").unwrap();
        header.set_size(size);
        header.set_cksum();
        archive.append(&header, std::io::repeat(0).take(size.min(512))).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_hostile_registry_writes_nothing() {
    let scratch = two_releases();
    scratch.run("publish r1 --to reg");
    scratch.run("publish r2 --to reg");
    let (index, url) = (json(&scratch, "reg/index.json"), host(scratch.path("reg")));
    let refused = |message: &str| {
        let before = files(&scratch.path(""));
        for from in ["reg", &url] {
            let err = scratch.exits(1, &format!("pull b@1 --from {from} --out deep/p")).err;
            assert!(err.contains(message), "{err}");
        }
        assert!(files(&scratch.path("")) == before && !scratch.path("deep/p").exists());
    };
    let mut lying = index.clone();
    lying["releases"][0]["content_hash"] = index["releases"][1]["content_hash"].clone();
    scratch.write("reg/index.json", lying.to_string());
    refused("not the index's b@1");
    flip(&scratch, ARCHIVE);
    refused("SHA-256");
    lying["releases"][0]["archive"] = "../summary.tsv".into();
    scratch.write("reg/index.json", lying.to_string());
    refused("malformed");

    let (file, outside) = (EntryType::Regular, scratch.path("x").display().to_string());
    for (members, message) in [
        (vec![(file, "b-1/../../x", 1)], "no plain file"),
        (vec![(file, &*outside, 1)], "no plain file"),
        (vec![(EntryType::Symlink, "b-1/up", 0), (file, "b-1/up/x", 1)], "no plain file"),
        (vec![(EntryType::Link, "b-1/x", 0)], "no plain file"),
        (vec![(EntryType::Fifo, "b-1/manifest.json", 0)], "no plain file"),
        (vec![(file, "b-1/x", 1), (file, "b-1/x", 1)], "exists"),
        (vec![(file, "b-1/x", 1 << 40)], "unpacks to over"),
        (vec![(file, "b-1/x", 1)], "no manifest.json"),
    ] {
        let (packed, mut index) = (raw_archive(&members), index.clone());
        index["releases"][0]["sha256"] = hash(&packed).into();
        index["releases"][0]["bytes"] = packed.len().into();
        scratch.write(ARCHIVE, packed);
        scratch.write("reg/index.json", index.to_string());
        refused(message);
    }
}

#[test]
#[cfg(unix)]
fn a_build_that_is_killed_or_fills_the_disk_leaves_no_release() {
    let scratch = Scratch::new();
    let files = abag::synthetic::Source::default().write(&scratch.path("source")).unwrap();
    let (summary, structures) = (files.summary.display(), files.structures.display());
    let sources = format!(
        "--summary {summary} --structures {structures} --sequences {}",
        files.sequences.display()
    );
    scratch.run(&format!("sync --offline {sources}"));
    let words = "build --offline --catalog catalog.sqlite --cutoff 2021-09-30 --out new";
    for killed in [true, false] {
        // Room for the catalogue's shared memory, but not for the whole release.
        let err = exits(1, capped(&scratch, 80, killed, words)).err;
        assert_eq!(err.contains("cannot write new"), !killed, "{err}");
        assert!(!scratch.path("new").exists());
    }
    scratch.run(words);
    scratch.run("verify new");
}
