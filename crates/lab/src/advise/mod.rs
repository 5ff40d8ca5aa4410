//! Recommends a filter: sizes each candidate by its design at the full n, then measures it.

mod advisor;
mod candidate;
mod check;
mod choice;
mod needs;
mod sizing;

use std::path::Path;

pub use advisor::Advice;
use bloomlab_filters::Info;
use bloomlab_harness::{Conditions, KeyFiles, Reader, expand, resolve_defaults};
use bloomlab_notation::show::setting;
use bloomlab_results::{Consultation, Experiment, FORMAT_VERSION, Folder, Grid, Run, RunKind};
use bloomlab_theory::Confidence;
pub(crate) use needs::MAX_ADVISED;
pub use needs::{Goal, Needs};

use crate::error::Error;
use crate::event::Event;
use crate::lab::Lab;

/// Key operations for each check, unless the grid has a budget.
const CHECK_BUDGET: u64 = 300_000_000;

impl Lab {
    /// Ranks the filters that meet the needs, and writes a report into `out` if that is given.
    pub fn advise(&self, needs: &Needs, out: Option<&Path>) -> Result<Advice, Error> {
        if let Some(n) =
            needs.least_n.into_iter().chain([needs.n]).find(|n| !(1..=MAX_ADVISED).contains(n))
        {
            return Err(Error::BadCount(n));
        }
        if needs.least_n > Some(needs.n) {
            return Err(Error::BackwardRange);
        }
        let mut experiment =
            Experiment { grids: vec![self.grid_for(needs)], ..Experiment::default() };
        let files = KeyFiles::take_from(&mut experiment);
        let asked = Grid {
            n: Vec::new(),
            backend: needs.grid.backend.clone(),
            budget: needs.grid.budget,
            ..experiment.grids[0].clone()
        };
        let (mut reader, mut setups) = (Reader::new(&files, self.engine.max_memory), Vec::new());
        resolve_defaults(&mut experiment.grids[0], &self.catalog)?;
        expand(&experiment.grids[0], &self.catalog, &mut reader, &mut setups)?;
        reader.notes.into_iter().for_each(|note| self.tell(Event::Input(note)));

        let folder = out.map(Folder::claim).transpose()?;
        let confidence = Confidence::for_cells(setups.len());
        let conditions = Conditions { seed: needs.seed, confidence, memory: reader.memory_left };
        let rank = || advisor::rank(self, needs, conditions, setups);
        let advice = self.engine.control.task("checking candidates", rank)?;
        if let (Some(out), Some(folder)) = (out, folder) {
            let Advice { conclusion, candidates, notes } = advice.clone();
            let said = Consultation { needs: needs.options(), conclusion, notes };
            let title = format!("Which filter for {} keys?", setting(needs.n));
            let run = Run {
                format_version: FORMAT_VERSION,
                program_version: env!("CARGO_PKG_VERSION").into(),
                kind: RunKind::Advice { advice: said.clone() },
                experiment: Experiment {
                    title,
                    seed: needs.seed,
                    grids: vec![asked],
                    ..experiment
                },
                cells: candidates.len(),
                key_files: reader.records,
                ..Run::default()
            };
            let render = |run: &Run| bloomlab_report::render_advice(run, &said, &candidates);
            self.publish(&folder, &run, &candidates, render)?;
            self.refresh_index_above(out)?;
        }
        Ok(advice)
    }

    fn grid_for(&self, needs: &Needs) -> Grid {
        let mut grid = Grid {
            n: vec![needs.n],
            budget: needs.grid.budget.or(Some(CHECK_BUDGET)),
            ..needs.grid.clone()
        };
        if grid.backend.is_empty() {
            let suits = |info: &&Info| {
                info.is_advised
                    && advisor::objection(needs, info).is_none()
                    && (!info.grows || needs.least_n.is_some())
            };
            grid.backend =
                self.catalog.infos().filter(suits).map(|info| info.name.into()).collect();
        }
        grid
    }
}
