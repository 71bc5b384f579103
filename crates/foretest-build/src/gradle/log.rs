//! What one task printed, in Gradle's plain console log.

pub(super) struct TaskLog {
    pub(super) has_failed: bool,
    pub(super) printed: String,
}

/// There is no answer if the task did not run. Gradle repeats a task's heading whenever it prints again.
pub(super) fn of_task(log: &str, task: &str) -> Option<TaskLog> {
    let log = log.replace("\r\n", "\n");
    let work = log.split("\nFAILURE: ").next()?;
    let sections = work.split("> Task ").filter_map(|section| {
        let (heading, printed) = section.split_once('\n')?;
        let (name, status) = heading.split_once(' ').unwrap_or((heading, ""));
        (name == task).then_some((status, printed))
    });
    let (statuses, printed): (Vec<&str>, String) = sections.unzip();
    (!statuses.is_empty()).then(|| TaskLog { has_failed: statuses.contains(&"FAILED"), printed })
}
