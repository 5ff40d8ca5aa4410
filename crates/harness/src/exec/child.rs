//! One running copy of a user's program, and its pipes.
//!
//! A thread for each pipe turns everything into events on one channel. Waiting for an event with a
//! time-out then catches a program that stops reading as well as one that stops answering.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Requests queued for the program before we wait for it to catch up.
const MOST_QUEUED: usize = 128;

/// Longer than any right reply.
const LONGEST_LINE: u64 = 1 << 16;

/// How much of the program's error output is kept.
const ERROR_TAIL: usize = 2000;

/// How long a program may take to exit once its input has ended or its pipes have closed.
const GRACE: Duration = Duration::from_secs(1);

/// The process group of each live child.
static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Kills every program that was started, with whatever they started. For signal handlers.
pub fn stop_all_programs() {
    let groups = GROUPS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    groups.iter().for_each(|&group| kill_group(group));
    // The caller is about to exit. Keeping the lock stops other threads from starting more.
    std::mem::forget(groups);
}

enum Event {
    Written,
    Line(Vec<u8>),
    Closed,
}

pub(super) struct Child {
    process: std::process::Child,
    requests: Option<Sender<Vec<u8>>>,
    events: Receiver<Event>,
    queued: usize,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: JoinHandle<()>,
    timeout: Duration,
}

impl Child {
    pub(super) fn start(command: &str, timeout: Duration) -> std::io::Result<Self> {
        let mut groups = GROUPS.lock().expect("no holder panics");
        let mut process = shell(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        groups.push(process.id());
        drop(groups);
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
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
        })
    }

    /// Queues a request without waiting for the program to read it.
    pub(super) fn send(&mut self, request: Vec<u8>) {
        self.queued += 1;
        // If the writer has gone, the next wait says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
    }

    /// Waits until the queue is short. No reply may be due.
    pub(super) fn catch_up(&mut self) -> Result<(), String> {
        while self.queued > MOST_QUEUED {
            if let Some(line) = self.next_event()? {
                return Err(format!("wrote {} when no reply was due", quoted(&line)));
            }
        }
        Ok(())
    }

    /// The next line of output, without the space around it.
    pub(super) fn reply(&mut self) -> Result<Vec<u8>, String> {
        loop {
            if let Some(line) = self.next_event()? {
                return Ok(line.trim_ascii().to_vec());
            }
        }
    }

    fn next_event(&mut self) -> Result<Option<Vec<u8>>, String> {
        match self.events.recv_timeout(self.timeout) {
            Ok(Event::Written) => {
                self.queued -= 1;
                Ok(None)
            }
            Ok(Event::Line(line)) => Ok(Some(line)),
            Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => {
                wait_briefly(|| !matches!(self.process.try_wait(), Ok(None)));
                Err(match self.process.try_wait() {
                    Ok(Some(status)) => format!("stopped early ({status})"),
                    _ => "closed its input or output".into(),
                })
            }
            Err(RecvTimeoutError::Timeout) => Err(format!(
                "timed out: it neither read nor answered for {} s. Does it flush each reply? If it is just slow, raise --exec-timeout",
                self.timeout.as_secs_f64()
            )),
        }
    }

    /// Ends the program now, and returns the last of its error output.
    pub(super) fn kill(&mut self) -> String {
        self.stop();
        wait_briefly(|| self.error_reader.is_finished());
        String::from_utf8_lossy(&self.errors.lock().expect("no holder panics")).trim().to_owned()
    }

    fn stop(&mut self) {
        let mut groups = GROUPS.lock().expect("no holder panics");
        if let Some(place) = groups.iter().position(|&group| group == self.process.id()) {
            kill_group(groups.swap_remove(place));
        }
        drop(groups);
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Child {
    /// Ends the program's input, as the protocol promises, and then whatever is left of it.
    fn drop(&mut self) {
        self.requests = None;
        wait_briefly(|| !matches!(self.process.try_wait(), Ok(None)));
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
#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

#[cfg(unix)]
fn kill_group(group: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // It has usually exited already.
    let _ = Pid::from_raw(group as i32).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(not(unix))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.args(["/C", command]);
    shell
}

#[cfg(not(unix))]
fn kill_group(_group: u32) {}
