//! Draws reports into their folders, and the index above them.

use std::path::Path;

use anyhow::Result;
use bloomlab_report::{File, IndexEntry};
use bloomlab_results::{
    Error, Folder, GENERATED_MARK, RUN_FILE, Row, Run, Saved, SpeedRow, digest, record,
    replace_page, to_csv,
};
use serde::Serialize;

use crate::output::note;

pub fn accuracy(folder: &Folder, run: &Run, rows: &[Row]) -> Result<()> {
    write(folder, run, rows, bloomlab_report::render)
}

pub fn speed(folder: &Folder, run: &Run, rows: &[SpeedRow]) -> Result<()> {
    write(folder, run, rows, bloomlab_report::render_speed)
}

fn write<R: Serialize + Default>(
    folder: &Folder,
    run: &Run,
    rows: &[R],
    render: fn(&Run, &[R]) -> Result<Vec<File>, bloomlab_report::Error>,
) -> Result<()> {
    let csv = to_csv(&record(&R::default()), rows.iter().map(record));
    let run = Run { results_digest: digest(&csv), ..run.clone() };
    let files = render(&run, rows)?;
    let files: Vec<_> = files.iter().map(|file| (&*file.name, &*file.bytes)).collect();
    for copy in folder.publish(&run, &csv, &files)? {
        note(format!("a file of the old report had been edited; it is kept as {}", copy.display()));
    }
    Ok(())
}

/// Lists every readable report directly under `parent`, whichever run wrote it.
pub fn index(parent: &Path) -> Result<()> {
    if parent.join(RUN_FILE).exists() {
        note(format!("{} holds a report of its own, so it gets no index", parent.display()));
        return Ok(());
    }
    let entry = |path: std::path::PathBuf| {
        let saved = Saved::open(&path).ok()?;
        let rows =
            if saved.run.machine.is_some() { Vec::new() } else { saved.intact_rows().ok()? };
        Some(IndexEntry { folder: path.file_name()?.to_str()?.into(), run: saved.run, rows })
    };
    let mut entries: Vec<_> =
        std::fs::read_dir(parent)?.flatten().filter_map(|found| entry(found.path())).collect();
    entries.sort_by(|a, b| a.folder.cmp(&b.folder));
    for file in bloomlab_report::render_index(&entries)? {
        match replace_page(&parent.join(&file.name), &file.bytes) {
            Err(Error::Foreign(path)) => note(format!(
                "{} is not bloomlab's, so the index is not written there",
                path.display()
            )),
            other => other?,
        }
    }
    Ok(())
}

/// Brings the index above a report up to date, if there is one.
pub fn refresh_index_above(report: &Path) -> Result<()> {
    let parent = report.join("..");
    let has_index = std::fs::read(parent.join("README.md"))
        .is_ok_and(|page| page.starts_with(GENERATED_MARK.as_bytes()));
    if has_index && !parent.join(RUN_FILE).exists() { index(&parent) } else { Ok(()) }
}
