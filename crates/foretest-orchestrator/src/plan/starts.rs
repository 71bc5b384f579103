//! What the Spring contexts of a plan's tests cost to start.

use foretest_select::SharedStarts;

use crate::inventory::Inventory;

pub(super) fn shared_starts(inventory: &Inventory) -> SharedStarts {
    let mut starts = SharedStarts::default();
    for (index, suite) in
        inventory.suites.iter().enumerate().filter(|(_, suite)| !suite.remarks.contexts.is_empty())
    {
        let quickest: Vec<f64> =
            suite.remarks.contexts.iter().map(|start| f64::from(start.millis) / 1000.0).collect();
        let (libraries, own) = split(&quickest, suite.remarks.first_start_seconds);
        let libraries = starts.add(libraries);
        let own: Vec<usize> = own.into_iter().map(|seconds| starts.add(seconds)).collect();
        for test in inventory.tests_where(|test| test.suite == index && !test.contexts.is_empty()) {
            let needed = inventory.tests[test].contexts.iter().map(|&context| own[context]);
            starts.require(test, needed.chain([libraries]).collect());
        }
    }
    starts
}

/// Whichever context starts first in a JVM also loads the libraries. This gives the time of that, and each
/// context's own, from the quickest start of each and the usual time of a first start.
fn split(quickest: &[f64], first: f64) -> (f64, Vec<f64>) {
    let mut sorted = quickest.to_vec();
    sorted.sort_by(f64::total_cmp);
    let usual = sorted[(sorted.len() - 1) / 2];
    let libraries = if sorted.len() == 1 { 0.0 } else { (first - usual).max(0.0) };
    let own = |&seconds: &f64| if seconds > libraries { (seconds - libraries).max(usual) } else { seconds };
    (libraries, quickest.iter().map(own).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_start_is_split_into_the_libraries_and_the_context() {
        assert_eq!(split(&[8.0, 2.0, 1.0], 8.0), (6.0, vec![2.0, 2.0, 1.0]));
        assert_eq!(split(&[5.0], 9.0), (0.0, vec![5.0]));
    }
}
