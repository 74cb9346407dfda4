//! When a search stops: after a fixed amount of work, or at a given time.

use std::time::{Duration, Instant};

use crate::model::{Budget, Result};

#[derive(Clone, Copy)]
pub(super) struct Pace<'a> {
    pub budget: &'a Budget,
    /// When the clock started, and how much time is allowed.
    time: Option<(Instant, Duration)>,
}

impl<'a> Pace<'a> {
    pub fn new(budget: &'a Budget, time: Option<Duration>) -> Pace<'a> {
        Pace { budget, time: time.map(|time| (Instant::now(), time)) }
    }

    pub fn is_timed(self) -> bool {
        self.time.is_some()
    }

    /// A pace that starts now, and gets the fraction `part` of the remaining time.
    pub fn share(self, part: f64) -> Pace<'a> {
        Pace::new(self.budget, self.time.map(|(start, time)| time.saturating_sub(start.elapsed()).mul_f64(part)))
    }

    pub fn is_over(self) -> Result<bool> {
        Ok(self.progress(0, None)? >= 1.0)
    }

    /// Progress from 0 to 1: the fraction of the time or of `work` that is spent, whichever is greater.
    pub fn progress(self, done: usize, work: Option<usize>) -> Result<f64> {
        self.budget.check()?;
        let of_work = work.map_or(0.0, |work| if done < work { done as f64 / work as f64 } else { 1.0 });
        let of_time = self.time.map_or(0.0, |(start, time)| start.elapsed().div_duration_f64(time).min(1.0));
        Ok(of_work.max(of_time))
    }
}
