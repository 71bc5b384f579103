//! Puts one case through its orders and its forecast.

use foretest_bn::{Experience, Forecast, Lesson, Standing};

use super::forecasts::{Assessment, ForecastOptions, Stop};
use super::outcomes::Outcomes;
use super::pre_run_features::PreRunFeatures;
use super::{Case, Options, Replay, Strategy};

pub(super) struct CaseReplay<'a> {
    pub(super) project: &'a str,
    pub(super) features: PreRunFeatures<'a>,
    pub(super) outcomes: &'a Outcomes,
}

impl CaseReplay<'_> {
    /// The case as these options show it.
    pub(super) fn seen(mut self, wanted: ForecastOptions) -> Self {
        if wanted.as_library {
            self.features.hide_the_changes();
        }
        self
    }

    pub(super) fn forecast(&self, experience: &Experience) -> Forecast {
        Forecast::new(&self.features.evidence, &self.features.background, experience.clone())
    }

    pub(super) fn score(
        &self,
        forecast: &Forecast,
        options: &Options,
        wanted: ForecastOptions,
    ) -> (Case, Assessment) {
        let Self { project, features, outcomes } = self;
        let replay = |&strategy: &Strategy| {
            let (order, score) = outcomes.replay(strategy.order(features, forecast), options.whole_orders);
            Replay { strategy, order, score }
        };
        let replays = options.strategies.iter().map(replay).collect();
        let case = Case { name: features.name.to_owned(), project: (*project).to_owned(), replays };
        let at_risk = self.at_risk();
        let mut stops = Vec::new();
        if let Some(confidence) = wanted.confidence {
            for strategy in &options.strategies {
                let order = strategy.order(features, forecast).while_all_pass();
                stops.push(Stop::of(&order, forecast, confidence, outcomes, &at_risk));
            }
        }
        (case, Assessment { calibration: outcomes.calibration(forecast, &at_risk), stops })
    }

    /// What a run in the order of `risk` would teach.
    pub(super) fn lesson(&self, forecast: &Forecast) -> Lesson {
        let order = Strategy::Risk.order(&self.features, forecast).while_all_pass();
        forecast.lesson(&self.features.evidence, &self.outcomes.findings(&order))
    }

    pub(super) fn at_risk(&self) -> Vec<usize> {
        let tests = &self.features.evidence.tests;
        (0..tests.len()).filter(|&test| tests[test].standing != Standing::Clean).collect()
    }
}
