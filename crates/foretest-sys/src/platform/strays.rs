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
fn processes() -> Vec<Process> {
    Vec::new()
}
