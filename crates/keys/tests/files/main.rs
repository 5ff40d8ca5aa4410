//! Key files, through the public interface.
#![cfg(feature = "files")]

mod foreign;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod sources;
mod tables;
mod types;

use std::io::Write;

use bloomlab_keys::{KeyError, KeyFile, KeyType, Keys, ReadOptions};
use proptest::test_runner::{Config, RngSeed};

fn options(column: Option<&str>, kind: KeyType) -> ReadOptions {
    ReadOptions {
        column: column.map(str::to_owned),
        key_type: Some(kind),
        memory_limit: 64 << 20,
        ..Default::default()
    }
}

fn read(name: &str, content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<KeyFile, KeyError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    KeyFile::read(&path, options)
}

fn read_text(content: impl AsRef<[u8]>) -> Result<KeyFile, KeyError> {
    read("keys.txt", content, &options(None, KeyType::Text))
}

fn read_ints(content: &str) -> Result<KeyFile, KeyError> {
    read("keys.txt", content, &options(None, KeyType::Int))
}

fn texts(keys: Keys) -> Vec<String> {
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    keys.iter().map(|key| key.with_text(text)).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, KeyError>, phrase: &str) {
    let error = result.unwrap_err();
    let message = error.to_string();
    assert!(!message.contains("--") && !error.remedy().is_some_and(|fix| fix.contains("--")));
    assert!(message.contains(phrase), "{message}");
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
