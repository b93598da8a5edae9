//! Running the command in a scratch folder, and finding the real data and the peer tools.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    process::Command,
};

/// A file or folder of the real data: `ABAG_TEST_DATA`, else `../shared/data`.
pub fn data(path: &str) -> PathBuf {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let path = env::var_os("ABAG_TEST_DATA").map_or(default, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; set ABAG_TEST_DATA", path.display());
    path
}

/// Runs a script of `tests/oracles` with `ABAG_TEST_PYTHON`, which has the peer tools, for its output.
pub fn oracle(
    script: &str,
    arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
) -> String {
    let python = env::var_os("ABAG_TEST_PYTHON").unwrap_or("python3".into());
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracles").join(script);
    let output = Command::new(python).arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A table's row, by column name.
pub type Row = BTreeMap<String, String>;

/// The rows of a CSV or TSV text.
pub fn parse_rows(text: &str) -> Vec<Row> {
    let separator =
        if text.lines().next().is_some_and(|header| header.contains('\t')) { b'\t' } else { b',' };
    let reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(text.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

/// The rows of a CSV or TSV file.
pub fn rows(path: impl AsRef<Path>) -> Vec<Row> {
    parse_rows(&abag::base::file::read_text(path.as_ref()).unwrap())
}

/// What a run of the command printed.
#[derive(Debug)]
pub struct Printed {
    pub out: String,
    pub err: String,
}

/// Runs a command, which must exit with `code`.
#[track_caller]
pub fn exits(code: i32, mut command: Command) -> Printed {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let printed = Printed { out: text(&output.stdout), err: text(&output.stderr) };
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{}\n{}", printed.out, printed.err);
    printed
}

/// What sets the address of each live source.
pub const SERVICE_VARIABLES: [&str; 4] =
    ["ABAG_SABDAB_URL", "ABAG_RCSB_URL", "ABAG_FILES_URL", "ABAG_ARCHIVE_URL"];

/// A scratch folder with a catalogue of its own.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// The command, set to run here. Words that start with `data:` name real data.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_abag"));
        command.current_dir(self.0.path()).env("ABAG_CATALOG", self.path("catalog.sqlite"));
        // No test may reach the real services, even one that forgets --offline.
        command.envs(SERVICE_VARIABLES.map(|name| (name, "unset://"))).env("NO_PROXY", "*");
        command.args(
            words
                .split_whitespace()
                .map(|word| word.strip_prefix("data:").map_or(word.into(), data)),
        );
        command
    }

    /// Runs the command, which must exit with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, words: &str) -> Printed {
        exits(code, self.command(words))
    }

    /// Runs the command, which must succeed.
    #[track_caller]
    pub fn run(&self, words: &str) -> Printed {
        self.exits(0, words)
    }
}
