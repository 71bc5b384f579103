//! Time that stands still while the machine sleeps or foretest is suspended.

use std::time::{Duration, Instant};

/// The clock is looked at many times a second, so a longer gap is no test's doing.
const LONGEST_TICK: Duration = Duration::from_secs(1);

pub(crate) struct Clock {
    pub(crate) elapsed: Duration,
    last_look: Instant,
}

impl Clock {
    pub(crate) fn start() -> Self {
        Self { elapsed: Duration::ZERO, last_look: Instant::now() }
    }

    pub(crate) fn tick(&mut self) -> Duration {
        self.tick_at(Instant::now())
    }

    fn tick_at(&mut self, now: Instant) -> Duration {
        self.elapsed += (now - std::mem::replace(&mut self.last_look, now)).min(LONGEST_TICK);
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_asleep_counts_as_one_tick() {
        let mut clock = Clock::start();
        let (poll, night) = (Duration::from_millis(20), Duration::from_secs(8 * 3600));
        assert_eq!(clock.tick_at(clock.last_look + poll), poll);
        assert_eq!(clock.tick_at(clock.last_look + night), poll + LONGEST_TICK);
    }
}
