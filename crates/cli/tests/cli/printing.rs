//! Standard output: its formats, its width and its end.

use std::process::Stdio;

use bloomlab_report::format::{count, rate};
use serde_json::Value;

use crate::scratch::{SMALL, Scratch, assert_mentions};

#[test]
fn csv_json_and_the_saved_results_hold_the_same_values() {
    let scratch = Scratch::new();
    let grid = format!("measure --backend standard,fuse8 {SMALL}");
    let printed = scratch.run(&format!("{grid} --format csv --out out")).out;
    assert_eq!(printed, scratch.read("out/results.csv"));

    let mut reader = csv::Reader::from_reader(printed.as_bytes());
    let header = reader.headers().unwrap().clone();
    let (lines, rows) = (Vec::from_iter(reader.records()), scratch.rows(&grid));
    assert_eq!((lines.len(), rows.len()), (2, 2));
    for (line, row) in lines.into_iter().zip(&rows) {
        assert!(header.iter().eq(row.as_object().unwrap().keys()));
        for (column, cell) in header.iter().zip(&line.unwrap()) {
            match &row[column] {
                Value::Null => assert_eq!(cell, ""),
                Value::String(text) => assert_eq!(cell, text),
                other => assert_eq!(cell, other.to_string()),
            }
        }
    }
}

#[test]
fn tables_fit_100_columns_and_have_no_colour() {
    let scratch = Scratch::new();
    let long = "a-long-name-".repeat(10);
    scratch.write("e.toml", "[[grid]]\nn = 100\nfpr = 0.1");
    for args in [
        "list",
        "--help",
        "measure --help",
        "sweep --dry-run --quick",
        "theory --model exact,split-block --n 1e11 --m 1e15 --k 8,64",
        "bench --backend standard,register-blocked --keys url,sequential --n 99 --m 999 --repeats 1",
        &format!("sweep e.toml --out {long}"),
    ] {
        let done = scratch.bloomlab(args).env("NO_COLOR", "1").assert().success();
        assert_plain_and_narrow(str::from_utf8(&done.get_output().stdout).unwrap());
    }
}

#[test]
fn a_wide_grid_fits_with_every_name_and_number_whole() {
    let scratch = Scratch::new();
    let file = "customer-ids-exported-from-the-warehouse-on-the-second-of-january-final.txt";
    scratch.write_lines(file, 0..30_000);
    let grid = format!(
        "measure --backend standard,register-blocked --hash xxh3,murmur3-128 --keys url,{file} \
         --n 100,12345 --fpr 1%,1e-4 --k 6,12 --delete 0,10 --budget 30k"
    );
    let (table, rows) = (scratch.run(&grid).out, scratch.rows(&grid));
    assert_plain_and_narrow(&table);
    assert_mentions(&table, &[file, "register-blocked", "murmur3-128", &count(12345)]);
    for row in &rows {
        let parts = [&rate(row["theory_fpr"].as_f64().unwrap()), row["verdict"].as_str().unwrap()];
        assert!(table.lines().any(|line| parts.iter().all(|part| line.contains(part))), "{row}");
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_no_error() {
    for args in ["list", "completions bash", &format!("measure {SMALL} --format csv")] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let scratch = Scratch::new();
        let mut command = scratch.shell(&format!("exec bloomlab {args}"));
        command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(0), "{args}");
    }
}

fn assert_plain_and_narrow(text: &str) {
    assert!(!text.is_empty() && !text.contains('\u{1b}'), "{text}");
    for line in text.lines() {
        assert!(line.chars().count() <= 100, "too wide: {line}");
    }
}
