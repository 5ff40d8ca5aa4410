//! What signals do to a run.

use crate::output::note;

/// Makes an interruption exit with status 130.
pub fn install() {
    // A write past a file-size limit should fail with a message, as on a full disk.
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
    #[cfg(unix)]
    let is_under_nohup = ignore(libc::SIGHUP);

    // Progress is saved as it is made and reports are replaced in one step, so stopping at once is
    // safe. Without the handler only the exit status would differ, so its failure is no error.
    let _ = ctrlc::set_handler(|| {
        bloomlab_harness::stop_all_programs();
        note("interrupted");
        std::process::exit(130);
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
