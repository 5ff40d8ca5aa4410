//! All Python code runs on the thread that called bloomlab, while the work is on others.
//!
//! So a user's filter needs no lock, keeps its thread's state, prints to its own notebook cell, and
//! is stopped by Ctrl-C even in an endless loop: only the main thread sees signals.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use bloomlab_lab::{Control, Progress};
use pyo3::exceptions::{PyException, PyKeyboardInterrupt};
use pyo3::prelude::*;

/// How often the calling thread looks for Ctrl-C and reports progress.
const GLANCE: Duration = Duration::from_millis(100);

/// How long cancelled work gets to save its progress and stop the programs that it started. After
/// that it is left to end by itself: it may be reading a file, where it cannot notice.
const GRACE: Duration = Duration::from_secs(1);

/// That of a main thread, on which the command line does the same work.
const STACK_BYTES: usize = 8 << 20;

/// Python code for the calling thread. An error from it ends the whole call.
type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Message {
    Errand(Errand),
    Finished,
}

/// The way to the calling thread, for the workers.
#[derive(Clone)]
pub struct Caller(Sender<Message>);

/// The calling thread's end.
pub struct Errands(Receiver<Message>, Caller);

/// Says that the work is over, even if it panicked.
struct Farewell(Caller);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.0.send(Message::Finished);
    }
}

impl Caller {
    /// Has the calling thread run `code`, and waits for it.
    pub fn run<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let (reply, replied) = mpsc::sync_channel(1);
        let errand = move |py: Python| match code(py) {
            // A diagnosis outlives an error in a follow-up, but must not outlive Ctrl-C or an exit.
            Err(stop) if !stop.is_instance_of::<PyException>(py) => Err(stop),
            outcome => {
                let _ = reply.send(outcome);
                Ok(())
            }
        };
        let _ = self.0.send(Message::Errand(Box::new(errand)));
        replied.recv().unwrap_or_else(|_| Err(PyKeyboardInterrupt::new_err(())))
    }
}

impl Errands {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self(receiver, Caller(sender))
    }

    pub fn caller(&self) -> Caller {
        self.1.clone()
    }

    /// Does `work` on another thread. This one holds the GIL only for errands and for `show`.
    pub fn serve<T: Send + 'static>(
        mut self,
        py: Python,
        control: &Control,
        show: impl Fn(Progress) -> PyResult<()>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> PyResult<T> {
        let farewell = Farewell(self.caller());
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let _farewell = farewell;
            work()
        })?;
        if let Err(stop) = self.until_finished(py, || show(control.progress())) {
            control.cancel();
            let deadline = Instant::now() + GRACE;
            // An errand that is dropped fails.
            while let Some(Message::Errand(_)) =
                self.next(py, deadline.saturating_duration_since(Instant::now()))
            {}
            return Err(stop);
        }
        Ok(py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }

    fn until_finished(&mut self, py: Python, show: impl Fn() -> PyResult<()>) -> PyResult<()> {
        let mut shown = Instant::now();
        loop {
            match self.next(py, GLANCE) {
                Some(Message::Finished) => return Ok(()),
                Some(Message::Errand(errand)) => errand(py)?,
                None => {}
            }
            py.check_signals()?;
            if shown.elapsed() >= GLANCE {
                show()?;
                shown = Instant::now();
            }
        }
    }

    fn next(&mut self, py: Python, wait: Duration) -> Option<Message> {
        let receiver = &mut self.0;
        py.detach(move || receiver.recv_timeout(wait).ok())
    }
}
