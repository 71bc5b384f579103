//! Which tests are at risk, which fit a budget or a shard, and how they are batched.
//!
//! Nothing here does I/O, or knows where records are kept and how priorities come about.

mod at_risk;
mod budget;
mod pattern;
mod schedule;
mod shard;
mod shared_starts;
mod shared_state;
mod slot;

pub use at_risk::{FactSet, Outcome, Record, Standing, judge};
pub use budget::within_budget;
#[doc(hidden)]
pub use budget::within_budget_with;
pub use pattern::TestPattern;
#[doc(hidden)]
pub use schedule::balance_by;
pub use schedule::{Job, balance, schedule};
pub use shard::Shard;
#[doc(hidden)]
pub use shared_starts::SharedStarts;
#[doc(hidden)]
pub use shared_state::{BuildOrder, JvmState, Stamp, StateId, StateUse};
pub use slot::{Cohesion, Slot};

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
