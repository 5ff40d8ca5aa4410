//! Progress: a bar on a terminal, and elsewhere a line now and then.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use bloomlab_lab::{Lab, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{note, printable};

/// How often a log gets a line.
const LINE_EVERY: Duration = Duration::from_secs(15);

/// Shows the lab's progress and events during `work`. The time left assumes that no cell stops early.
pub fn show<T>(lab: Lab, work: impl FnOnce(&Lab) -> T) -> T {
    let style =
        ProgressStyle::with_template("{msg:24!} [{bar:40}] {percent:>3}%, at most {eta} left");
    let bar =
        ProgressBar::new(1).with_style(style.expect("the template is valid").progress_chars("=> "));
    let (control, shared_bar) = (lab.control(), bar.clone());
    let lab = lab.on_event(move |event| shared_bar.suspend(|| note(event)));
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut logged = Instant::now();
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(RecvTimeoutError::Timeout)
            {
                let Progress { task, done, total } = control.progress();
                if task.is_empty() {
                    continue;
                }
                if bar.message() != printable(&task) {
                    bar.reset();
                    bar.set_message(printable(&task));
                }
                bar.set_length(total.max(1));
                bar.set_position(done);
                if bar.is_hidden() && logged.elapsed() >= LINE_EVERY {
                    note(format!(
                        "{task}: at least {:.0}% done",
                        100.0 * done as f64 / total.max(1) as f64
                    ));
                    logged = Instant::now();
                }
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(&lab)
    })
}
