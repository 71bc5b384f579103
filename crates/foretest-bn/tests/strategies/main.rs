//! The strategies against the papers' figures, brute force and their own rules.

mod class_network;
mod forecast;
mod ranker;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2016), failure_persistence: None, ..Config::default() }
}
