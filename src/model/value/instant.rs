//! A date with a time of day.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// A moment, such as `2024-03-01T12:00:00Z`. It keeps the zone that it was written in, which decides its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instant {
    clock: DateTime,
    offset: Offset,
}

impl Instant {
    pub(crate) fn new(clock: DateTime, offset: Offset) -> Instant {
        Instant { clock, offset }
    }

    pub(crate) fn start_of(day: Date) -> Instant {
        Instant::new(day.into(), Offset::UTC)
    }

    /// Its day as it was written, whatever the day was in other zones.
    pub fn day(self) -> Date {
        self.clock.date()
    }

    pub(crate) fn clock(self) -> DateTime {
        self.clock
    }

    pub(crate) fn offset(self) -> Offset {
        self.offset
    }

    /// How long after the start of 1970 in UTC it is.
    pub fn since_epoch(self) -> SignedDuration {
        let epoch = jiff::civil::date(1970, 1, 1).into();
        self.clock.duration_since(epoch) - SignedDuration::from_secs(self.offset.seconds().into())
    }
}

/// By time. The same moment in two zones sorts by its offset, as the two are different values.
impl Ord for Instant {
    fn cmp(&self, other: &Instant) -> Ordering {
        (self.since_epoch(), self.offset).cmp(&(other.since_epoch(), other.offset))
    }
}

impl PartialOrd for Instant {
    fn partial_cmp(&self, other: &Instant) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// ISO 8601. A time without a zone is in UTC.
impl FromStr for Instant {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Instant, jiff::Error> {
        let pieces = Pieces::parse(text)?;
        let time = pieces.time().ok_or_else(|| jiff::Error::from_args(format_args!("it has no time of day")))?;
        Ok(Instant::new(pieces.date().to_datetime(time), pieces.to_numeric_offset().unwrap_or(Offset::UTC)))
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, seconds) = (if self.offset.is_negative() { '-' } else { '+' }, self.offset.seconds().abs());
        match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
            (0, 0, 0) => write!(out, "{}Z", self.clock),
            (hours, minutes, 0) => write!(out, "{}{sign}{hours:02}:{minutes:02}", self.clock),
            (hours, minutes, seconds) => write!(out, "{}{sign}{hours:02}:{minutes:02}:{seconds:02}", self.clock),
        }
    }
}
