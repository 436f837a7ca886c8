//! How much memory this process may use.

use std::sync::LazyLock;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::memory::resource_limits;

/// In bytes. Unknown is unlimited.
struct Limits {
    /// What the machine has, or the control group grants.
    physical: u64,
    /// What `ulimit -d` and `ulimit -v` leave for allocations.
    allocatable: u64,
}

static LIMITS: LazyLock<Limits> = LazyLock::new(|| {
    let (physical, mapped) = physical_and_mapped().unwrap_or((u64::MAX, 0));
    let (data, address_space) = resource_limits();
    // The allocator reserves addresses that it never fills: 64 MB for each thread, in glibc.
    Limits { physical, allocatable: data.min(address_space.saturating_sub(mapped) / 4 * 3) }
});

/// The bytes that this process may allocate: the least that the machine, its control group, `ulimit -d` and
/// `ulimit -v` allow. Files that are mapped before the first call are charged to the last.
pub fn memory_allowed() -> u64 {
    LIMITS.physical.min(LIMITS.allocatable)
}

/// The bytes of mapped files that can be in memory at once, which `ulimit` does not bound.
pub fn physical_memory() -> u64 {
    LIMITS.physical
}

/// [`Limits::physical`], and the address space that is in use.
fn physical_and_mapped() -> Option<(u64, u64)> {
    let (mut system, own) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks().with_memory(),
    );
    let process = system.process(own);
    let group = process.and_then(Process::cgroup_limits);
    Some((
        group.map_or(system.total_memory(), |limits| limits.total_memory),
        process.map_or(0, Process::virtual_memory),
    ))
}
