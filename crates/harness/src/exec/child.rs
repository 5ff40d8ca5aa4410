//! One running copy of a user's program, and its pipes.
//!
//! A thread for each pipe turns everything into events on one channel. Waiting for an event with a
//! time-out then catches a program that stops reading as well as one that stops answering.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::control::Control;
use crate::error::Mistake;

/// Requests queued for the program before we wait for it to catch up.
const MOST_QUEUED: usize = 128;

/// Longer than any right reply.
const LONGEST_LINE: u64 = 1 << 16;

/// How much of the program's error output is kept.
const ERROR_TAIL: usize = 2000;

/// How long a program may take to exit once its input has ended or its pipes have closed.
const GRACE: Duration = Duration::from_secs(1);

/// How often a wait for the program looks whether the run has been cancelled.
const GLANCE: Duration = Duration::from_millis(50);

enum Event {
    Written,
    Line(Vec<u8>),
    Closed,
}

pub(super) struct Child {
    process: Box<dyn ChildWrapper>,
    requests: Option<Sender<Vec<u8>>>,
    events: Receiver<Event>,
    queued: usize,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: JoinHandle<()>,
    timeout: Duration,
    control: Control,
}

impl Child {
    pub(super) fn start(
        command: &str,
        timeout: Duration,
        control: Control,
    ) -> std::io::Result<Self> {
        let mut process = shell(command).spawn()?;
        let pipes = (process.stdin().take(), process.stdout().take(), process.stderr().take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
            unreachable!("all three were piped");
        };

        let (requests, queue) = mpsc::channel::<Vec<u8>>();
        let (report, events) = mpsc::sync_channel(4 * MOST_QUEUED);
        let report_line = report.clone();
        thread::Builder::new().spawn(move || {
            for request in queue {
                let _ = report
                    .send(stdin.write_all(&request).map_or(Event::Closed, |()| Event::Written));
            }
        })?;
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            loop {
                let mut line = Vec::new();
                let is_open = matches!(
                    stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line),
                    Ok(1..)
                );
                if report_line
                    .send(if is_open { Event::Line(line) } else { Event::Closed })
                    .is_err()
                    || !is_open
                {
                    return;
                }
            }
        })?;
        let errors = Arc::new(Mutex::new(Vec::new()));
        let tail = errors.clone();
        let error_reader = thread::Builder::new().spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(len @ 1..) = stderr.read(&mut chunk) {
                let mut tail = tail.lock().expect("no holder panics");
                tail.extend(&chunk[..len]);
                let excess = tail.len().saturating_sub(ERROR_TAIL);
                tail.drain(..excess);
            }
        })?;
        Ok(Self {
            process,
            requests: Some(requests),
            events,
            queued: 0,
            errors,
            error_reader,
            timeout,
            control,
        })
    }

    /// Queues a request without waiting for the program to read it.
    pub(super) fn send(&mut self, request: Vec<u8>) {
        self.queued += 1;
        // If the writer has gone, the next wait says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
    }

    /// Waits until the queue is short. No reply may be due.
    pub(super) fn catch_up(&mut self) -> Result<(), Mistake> {
        while self.queued > MOST_QUEUED {
            if let Some(line) = self.next_event()? {
                return Err(format!("wrote {} when no reply was due", quoted(&line)).into());
            }
        }
        Ok(())
    }

    /// The next line of output, without the space around it.
    pub(super) fn reply(&mut self) -> Result<Vec<u8>, Mistake> {
        loop {
            if let Some(line) = self.next_event()? {
                return Ok(line.trim_ascii().to_vec());
            }
        }
    }

    fn next_event(&mut self) -> Result<Option<Vec<u8>>, Mistake> {
        let started = Instant::now();
        let event = loop {
            match self.events.recv_timeout(GLANCE.min(self.timeout)) {
                _ if self.control.is_cancelled() => return Err("was interrupted".into()),
                Err(RecvTimeoutError::Timeout) if started.elapsed() < self.timeout => {}
                event => break event,
            }
        };
        match event {
            Ok(Event::Written) => {
                self.queued -= 1;
                Ok(None)
            }
            Ok(Event::Line(line)) => Ok(Some(line)),
            Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => {
                wait_briefly(|| !matches!(self.process.try_wait(), Ok(None)));
                Err(match self.process.try_wait() {
                    Ok(Some(status)) => format!("stopped early ({status})").into(),
                    _ => "closed its input or output".into(),
                })
            }
            Err(RecvTimeoutError::Timeout) => Err(Mistake {
                reason: format!(
                    "timed out: it neither read nor answered for {} s",
                    self.timeout.as_secs_f64()
                ),
                remedy: Some(
                    "make it flush each reply, or if it is just slow, raise `exec_timeout`",
                ),
            }),
        }
    }

    /// Ends the program now, and returns the last of its error output.
    pub(super) fn kill(&mut self) -> String {
        self.stop();
        wait_briefly(|| self.error_reader.is_finished());
        String::from_utf8_lossy(&self.errors.lock().expect("no holder panics")).trim().to_owned()
    }

    fn stop(&mut self) {
        // It has usually exited already.
        let _ = self.process.kill();
    }
}

impl Drop for Child {
    /// Ends the program's input, as the protocol promises, and then whatever is left of it.
    fn drop(&mut self) {
        self.requests = None;
        wait_briefly(|| {
            self.control.is_cancelled() || !matches!(self.process.try_wait(), Ok(None))
        });
        self.stop();
    }
}

/// The start of a reply, for a message.
pub(super) fn quoted(line: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(line[..line.len().min(60)].trim_ascii()))
}

fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(2));
    }
}

/// A group of its own lets us kill a pipeline or a wrapper script along with what it started.
fn shell(command: &str) -> CommandWrap {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut shell = CommandWrap::with_new(shell, |shell| {
        shell
            .args([flag, command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
    });
    #[cfg(unix)]
    shell.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    shell.wrap(process_wrap::std::JobObject);
    shell
}
