//! Draws reports into their folders, and the index above them.

use std::path::{Path, PathBuf};

use bloomlab_filters::{DEFAULT_HASH, Order};
use bloomlab_harness::Catalog;
use bloomlab_report::{File, IndexEntry, Prediction, lsm};
use bloomlab_results::{
    self as results, Asked, Folder, GENERATED_MARK, Grid, Kept, RUN_FILE, Row, Run, RunKind, Saved,
    digest, replace_page, to_csv,
};
use serde::Serialize;

use crate::error::Error;
use crate::event::Event;
use crate::lab::Lab;
use crate::lsm::LsmPlans;

impl Lab {
    /// Draws a saved report's pages and charts again. Its results keep their bytes.
    pub fn redraw(&self, path: &Path) -> Result<(), Error> {
        // Once to refuse what is no report, and again when no other run can be replacing it.
        Saved::open(path)?;
        let (folder, saved) = (Folder::claim(path)?, Saved::open(path)?);
        let files = match saved.run.kind {
            RunKind::Accuracy => self.render_rates(&saved.run, &saved.intact_rows()?)?,
            RunKind::Advice { ref advice } => {
                bloomlab_report::render_advice(&saved.run, advice, &saved.intact_rows()?)?
            }
            RunKind::Lsm { .. } => lsm::render(&saved.run, &saved.intact_rows()?)?,
            RunKind::Speed { .. } => {
                bloomlab_report::render_speed(&saved.run, &saved.intact_rows()?)?
            }
            RunKind::Stored { .. } => {
                bloomlab_report::render_stored(&saved.run, &saved.intact_rows()?)?
            }
        };
        self.tell_kept(folder.redraw(&contents(&files))?);
        self.refresh_index_above(path)
    }

    /// Joins the shards of one run into the report that an unsharded run would have written.
    pub fn merge(&self, shards: &[PathBuf], out: &Path) -> Result<(), Error> {
        let saved =
            shards.iter().map(|folder| Saved::open(folder)).collect::<Result<Vec<_>, _>>()?;
        let (run, rows) = results::merge(&saved)?;
        if let Ok(out) = out.canonicalize()
            && shards.iter().any(|shard| shard.canonicalize().is_ok_and(|shard| shard == out))
        {
            return Err(Error::MergeIntoShard(out));
        }
        let plans = self.lsm_plans(&run, &rows)?;
        self.publish_rates(&Folder::claim(out)?, &run, &rows, plans.as_ref())?;
        self.refresh_index_above(out)
    }

    /// Saves the rows, or in their place the plans that they check.
    pub(crate) fn publish_rates(
        &self,
        folder: &Folder,
        run: &Run,
        rows: &[Row],
        plans: Option<&LsmPlans>,
    ) -> Result<(), Error> {
        match plans {
            Some(it) => self.publish(folder, &it.run, &it.rows, |run| lsm::render(run, &it.rows)),
            None => self.publish(folder, run, rows, |run| self.render_rates(run, rows)),
        }
    }

    /// Saves rows, with the pages that `render` draws once the run has their digest.
    pub(crate) fn publish<R: Serialize + Default>(
        &self,
        folder: &Folder,
        run: &Run,
        rows: &[R],
        render: impl FnOnce(&Run) -> Result<Vec<File>, bloomlab_report::Error>,
    ) -> Result<(), Error> {
        let csv = to_csv(rows);
        let run = Run { results_digest: digest(&csv), ..run.clone() };
        self.tell_kept(folder.publish(&run, &csv, &contents(&render(&run)?))?);
        Ok(())
    }

    fn render_rates(&self, run: &Run, rows: &[Row]) -> Result<Vec<File>, bloomlab_report::Error> {
        bloomlab_report::render(run, rows, &|asked| predict(run, asked))
    }

    fn tell_kept(&self, Kept { edited, previous }: Kept) {
        let events =
            edited.into_iter().map(Event::KeptEdited).chain(previous.map(Event::KeptPrevious));
        events.for_each(|event| self.tell(event));
    }

    /// Lists every readable report directly under `parent`, whichever run wrote it.
    pub(crate) fn write_index(&self, parent: &Path) -> Result<(), Error> {
        if parent.join(RUN_FILE).exists() {
            self.tell(Event::NoIndex(parent.into()));
            return Ok(());
        }
        let entry = |path: PathBuf| {
            let saved = Saved::open(&path).ok()?;
            let (rows, timings) = match saved.run.kind {
                RunKind::Accuracy => (saved.intact_rows().ok()?, Vec::new()),
                RunKind::Speed { .. } => (Vec::new(), saved.intact_rows().ok()?),
                _ => saved.is_intact().then(Default::default)?,
            };
            Some(IndexEntry {
                folder: path.file_name()?.to_str()?.into(),
                run: saved.run,
                rows,
                timings,
            })
        };
        let found = std::fs::read_dir(parent)
            .map_err(|source| Error::Io { path: parent.into(), source })?;
        let mut entries: Vec<_> = found.flatten().filter_map(|found| entry(found.path())).collect();
        entries.sort_by(|a, b| a.folder.cmp(&b.folder));
        for file in bloomlab_report::render_index(&entries)? {
            match replace_page(&parent.join(&file.name), &file.bytes) {
                Err(results::Error::Foreign(path)) => self.tell(Event::ForeignIndex(path)),
                other => other?,
            }
        }
        Ok(())
    }

    /// Brings the index above a report up to date, if there is one.
    pub(crate) fn refresh_index_above(&self, report: &Path) -> Result<(), Error> {
        let parent = report.join("..");
        let has_index = std::fs::read(parent.join("README.md"))
            .is_ok_and(|page| page.starts_with(GENERATED_MARK.as_bytes()));
        if has_index && !parent.join(RUN_FILE).exists() {
            self.write_index(&parent)
        } else {
            Ok(())
        }
    }
}

fn contents(files: &[File]) -> Vec<(&str, &[u8])> {
    files.iter().map(|file| (&*file.name, &*file.bytes)).collect()
}

/// The formula at any setting. Only built-in backends are asked, so that a report is drawn the same
/// wherever it is opened, and no program is started for it.
pub(crate) fn predict(run: &Run, asked: &Asked) -> Option<Prediction> {
    let note = run.backends.iter().find(|note| note.name == asked.backend)?;
    let chosen = Catalog::default().get(&note.resolved, &Grid::default()).ok()?;
    let hash = asked.hash.as_deref().and_then(bloomlab_filters::hash).unwrap_or(DEFAULT_HASH);
    let Asked { n, capacity, k, key_type, .. } = *asked;
    let order =
        Order { n, capacity, size: asked.size(), k, hash, key_type, settings: chosen.settings };
    let design = (1..=bloomlab_harness::MAX_N)
        .contains(&n)
        .then(|| chosen.backend.design(&order).ok())??;
    let is_safe = chosen.backend.info().erasing == bloomlab_filters::Erasing::Safe;
    let held = n.saturating_sub(asked.delete.filter(|_| is_safe).unwrap_or(0));
    Some(Prediction { m: design.memory(n), k: design.k(n), fpr: design.rate(held).ideal })
}
