//! Descendants of a process group that have left it, as `setsid` does.

use std::collections::BTreeSet;

/// A process, its parent and its group.
type Process = (i32, i32, i32);

/// Those whose parent has ended belong to nobody any more, and are not found.
pub(super) fn of_group(group: i32) -> BTreeSet<i32> {
    let (members, others): (Vec<Process>, _) =
        processes().into_iter().partition(|process| process.2 == group);
    let mut parents: BTreeSet<i32> = members.iter().map(|process| process.0).collect();
    let mut strays = BTreeSet::new();
    while !parents.is_empty() {
        let children = others.iter().filter(|process| parents.contains(&process.1));
        parents = children.map(|process| process.0).filter(|&child| strays.insert(child)).collect();
    }
    strays
}

#[cfg(target_os = "linux")]
fn processes() -> Vec<Process> {
    let all = procfs::process::all_processes().into_iter().flatten();
    all.filter_map(|process| process.ok()?.stat().ok()).map(|stat| (stat.pid, stat.ppid, stat.pgrp)).collect()
}

#[cfg(not(target_os = "linux"))]
use listed_by_ps as processes;

/// macOS has no `/proc`.
#[cfg(any(test, not(target_os = "linux")))]
fn listed_by_ps() -> Vec<Process> {
    let ps = duct::cmd!("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=");
    let listing = ps.stdin_null().stderr_null().read().unwrap_or_default();
    let process = |line: &str| {
        let mut numbers = line.split_whitespace().map_while(|word| word.parse().ok());
        Some((numbers.next()?, numbers.next()?, numbers.next()?))
    };
    listing.lines().filter_map(process).collect()
}

#[cfg(test)]
mod tests {
    use rustix::process::{Pid, getpgrp, getpid, getppid};

    #[test]
    fn ps_gives_this_process_with_its_parent_and_group() {
        let own = (getpid().as_raw_pid(), Pid::as_raw(getppid()), getpgrp().as_raw_pid());
        assert!(super::listed_by_ps().contains(&own));
    }
}
