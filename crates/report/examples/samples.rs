//! Writes a report of each kind from made-up rows, to look at after changing a chart:
//!
//! `cargo run -p bloomlab-report --example samples -- DIR`

#[path = "../tests/report/samples.rs"]
mod samples;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use bloomlab_report::{File, IndexEntry, render, render_index, render_speed};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::args_os().nth(1).ok_or("name a folder to write into")?);
    let mut entries = Vec::new();
    for (run, rows) in samples::all() {
        let folder = run.experiment.name.clone();
        write(&root.join(&folder), render(&run, &rows, &|_| None)?)?;
        entries.push(IndexEntry { folder, run, rows, timings: Vec::new() });
    }
    let (run, timings) = samples::speed();
    write(&root.join("speed"), render_speed(&run, &timings)?)?;
    entries.push(IndexEntry { folder: "speed".into(), run, rows: Vec::new(), timings });
    Ok(write(&root, render_index(&entries)?)?)
}

fn write(folder: &Path, files: Vec<File>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    files.iter().try_for_each(|file| fs::write(folder.join(&file.name), &file.bytes))
}
