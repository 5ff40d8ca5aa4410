//! How much memory this process can really have.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of what the machine has free, the container's limit and the address-space limit.
pub(crate) fn available(threads: usize) -> u64 {
    let (machine, container) = System::new().map_or((None, None), |mut system| {
        system.refresh_memory();
        (Some(system.available_memory()).filter(|&bytes| bytes > 0), container(&mut system))
    });
    [machine, container, address_space(threads)].into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// A container's "free" counts the page cache as used, so go by what cannot be reclaimed.
fn container(system: &mut System) -> Option<u64> {
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let limits = system.process(pid)?.cgroup_limits()?;
    Some(limits.total_memory.saturating_sub(limits.rss))
}

#[cfg(unix)]
fn address_space(threads: usize) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    /// The allocator reserves this much address space for each thread, beside its stack.
    const PER_THREAD: u64 = 70 << 20;
    let limit = [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|kind| getrlimit(kind).current)
        .min()?;
    Some(limit.saturating_sub(PER_THREAD * (threads as u64 + 2)).max(limit / 8))
}

#[cfg(not(unix))]
fn address_space(_threads: usize) -> Option<u64> {
    None
}
