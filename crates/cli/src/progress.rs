//! The progress bar, which shows only on a terminal.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bloomlab_harness::Engine;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::printable;

/// Shows how far the engine is with `work`. The time left assumes that no cell stops early.
pub fn show<T>(engine: &Engine, name: &str, work: impl FnOnce() -> T) -> T {
    let style =
        ProgressStyle::with_template("{msg:24!} [{bar:40}] {percent:>3}%, at most {eta} left");
    let bar =
        ProgressBar::new(1).with_style(style.expect("the template is valid").progress_chars("=> "));
    bar.set_message(printable(name));
    let (before, _) = engine.progress();
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(RecvTimeoutError::Timeout)
            {
                let (done, total) = engine.progress();
                bar.set_length(total.saturating_sub(before).max(1));
                bar.set_position(done - before);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work()
    })
}
