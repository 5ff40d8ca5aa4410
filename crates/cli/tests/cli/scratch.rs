//! An empty folder to run the program in.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

use crate::common::{bloomlab, rows_of};

/// A grid of one cell that takes no time.
pub const SMALL: &str = "--n 1000 --fpr 1% --budget 200k";

pub struct Scratch(tempfile::TempDir);

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_lines(&self, name: &str, lines: impl IntoIterator<Item = impl Display>) {
        self.write(name, lines.into_iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces the first `old` in a file, where it must occur.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// The program, with arguments that are separated by spaces.
    pub fn bloomlab(&self, args: &str) -> assert_cmd::Command {
        let mut command = bloomlab(&args.split_whitespace().collect::<Vec<_>>());
        command.current_dir(self.0.path());
        command
    }

    /// A shell line that finds the program as `bloomlab`.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Command {
        let program = std::path::Path::new(env!("CARGO_BIN_EXE_bloomlab"));
        let path =
            format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("PATH", path).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn exits(&self, status: i32, args: &str) -> Printed {
        exited(status, args, self.bloomlab(args).output().unwrap())
    }

    #[cfg(unix)]
    #[track_caller]
    pub fn shell_exits(&self, status: i32, line: &str) -> Printed {
        exited(status, line, self.shell(line).output().unwrap())
    }

    #[track_caller]
    pub fn run(&self, args: &str) -> Printed {
        self.exits(0, args)
    }

    /// Expects status 2, no data, and a message with each of these parts.
    #[track_caller]
    pub fn refuses(&self, args: &str, parts: &[&str]) {
        let printed = self.exits(2, args);
        assert_eq!(printed.out, "", "{args}");
        assert_mentions(&printed.err, parts);
    }

    pub fn rows(&self, args: &str) -> Vec<Value> {
        rows_of(&mut self.bloomlab(args))
    }

    /// Every file under a folder, hidden ones included, by relative path.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                let inner = self.files(&format!("{folder}/{name}"));
                files.extend(inner.into_iter().map(|file| (format!("{name}/{}", file.0), file.1)));
            } else {
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    #[track_caller]
    pub fn assert_holds(&self, folder: &str, expected: &BTreeMap<String, Vec<u8>>) {
        let found = self.files(folder);
        assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        for (name, bytes) in expected {
            assert!(found[name] == *bytes, "{folder}/{name} differs");
        }
    }
}

#[track_caller]
fn exited(status: i32, what: &str, output: Output) -> Printed {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{what}\n{out}{err}");
    Printed { out, err }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
