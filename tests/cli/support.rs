//! A scratch folder to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A file or folder of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty working folder.
pub struct Sandbox(TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A working folder whose `index/` holds the sample corpus, built with `options`.
    pub fn with_sample(options: &[&str]) -> Self {
        let sandbox = Self::new();
        sandbox.write("sample.wet", fs::read(in_repository("corpus/sample.warc.wet")).unwrap());
        sandbox.ok(&[&["index", "sample.wet"], options].concat());
        sandbox
    }

    /// A working folder whose `index/` is `tests/fixtures/index`, which the first release wrote.
    pub fn with_first_release() -> Self {
        Self::with_fixture("index")
    }

    /// A working folder whose `index/` is a folder of `tests/fixtures`. Those are never rebuilt: they stand for the
    /// indexes that users have.
    pub fn with_fixture(name: &str) -> Self {
        let sandbox = Self::new();
        for entry in fs::read_dir(in_repository("tests/fixtures").join(name)).unwrap().map(Result::unwrap) {
            sandbox.write(&format!("index/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes JSON Lines with a page for each (URL, text).
    pub fn write_pages(&self, name: &str, pages: &[(impl AsRef<str>, impl AsRef<str>)]) {
        let page = |url: &str, text: &str| format!("{}\n", serde_json::json!({"url": url, "text": text}));
        self.write(
            name,
            pages.iter().map(|(url, text)| page(url.as_ref(), text.as_ref())).collect::<String>(),
        );
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_suchas"));
        command.current_dir(self.0.path()).args(arguments).env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command after `setup`, which is a line of shell such as `ulimit -f 100`.
    #[cfg(unix)]
    pub fn run_after(&self, setup: &str, arguments: &str) -> Ran {
        let line = format!("{setup}; exec '{}' {arguments}", env!("CARGO_BIN_EXE_suchas"));
        Command::new("sh").args(["-c", &line]).current_dir(self.0.path()).output().unwrap().into()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments:?}: {ran:?}");
        ran.stdout
    }

    /// Runs a command that must end with `status` and mention `message`.
    #[track_caller]
    pub fn says(&self, arguments: &[&str], status: i32, message: &str) -> Ran {
        let ran = self.run(arguments);
        assert!(ran.status == status && ran.stderr.contains(message), "{arguments:?}: {ran:?}");
        ran
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
