//! Runs the built program as a user would.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use assert_cmd::Command;
use serde_json::Value;

/// The program with these arguments.
pub fn bloomlab(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bloomlab"));
    command.args(args);
    command
}

/// The rows that a successful command prints as JSON.
pub fn rows(args: &[&str]) -> Vec<Value> {
    rows_of(&mut bloomlab(args))
}

/// The same, for a command that has been given a folder or an input.
pub fn rows_of(command: &mut Command) -> Vec<Value> {
    let done = command.args(["--format", "json"]).assert().success();
    serde_json::from_slice(&done.get_output().stdout).expect("standard output is a JSON array")
}
