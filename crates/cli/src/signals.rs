//! What signals do to a run.

use std::sync::OnceLock;
use std::time::Duration;

use bloomlab_lab::Control;

use crate::output::note;

/// How long cancelled work gets to stop the programs that it started.
const GRACE: Duration = Duration::from_millis(500);

static WORK: OnceLock<Control> = OnceLock::new();

/// Makes an interruption cancel this work.
pub fn cancel_on_interruption(control: Control) {
    let _ = WORK.set(control);
}

pub fn was_interrupted() -> bool {
    WORK.get().is_some_and(Control::is_cancelled)
}

pub fn exit_interrupted() -> ! {
    note("interrupted");
    std::process::exit(130)
}

/// Makes an interruption exit with status 130.
pub fn install() {
    // A write past a file-size limit should fail with a message, as on a full disk.
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
    #[cfg(unix)]
    let is_under_nohup = ignore(libc::SIGHUP);

    // Progress is saved as it is made and reports are replaced in one step, so stopping at any
    // time is safe. Without the handler only the exit status would differ, so its failure is no error.
    let _ = ctrlc::set_handler(|| {
        if let Some(work) = WORK.get() {
            work.cancel();
            // It may be waiting for input, where it cannot notice.
            std::thread::sleep(GRACE);
        }
        exit_interrupted();
    });

    // The handler takes hang-ups too, which would end a long sweep when its user logs out.
    #[cfg(unix)]
    if is_under_nohup {
        ignore(libc::SIGHUP);
    }
}

/// Ignores a signal, and says whether it was ignored already.
#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: `SIG_IGN` installs no code, so nothing runs in a signal's context.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}
