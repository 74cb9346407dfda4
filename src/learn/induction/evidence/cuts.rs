//! Thresholds as people would set them: the roundest number or date that separates two values.

use jiff::civil::Date;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};

use crate::model::{Datum, Instant, Value};

/// The roundest value from `low` to `high`, and how many digits it takes to say.
pub fn roundest(low: Value, high: Value) -> (Value, u32) {
    match (low.datum(), high.datum()) {
        (Datum::Number(low), Datum::Number(high)) => roundest_number(low, high),
        (Datum::Date(low), Datum::Date(high)) => roundest_date(low, high),
        _ => roundest_time(low, high),
    }
    .unwrap_or((low, 9))
}

/// How many digits it takes to say a number or date.
pub fn digits(value: Value) -> u32 {
    match value.datum() {
        Datum::Number(number) if number.is_zero() => 1,
        Datum::Date(date) => 1 + u32::from(date.day_of_year() > 1) + u32::from(date.day() > 1),
        _ => roundest(value, value).1,
    }
}

/// Where a number or date lies on its scale, closely enough to sort by.
pub fn position(value: Value) -> Option<f64> {
    match value.datum() {
        Datum::Number(number) => number.to_f64(),
        Datum::Date(date) => Some(date.duration_since(Date::ZERO).as_hours() as f64 / 24.0),
        Datum::Instant(instant) => {
            Some((instant.since_epoch() - Instant::start_of(Date::ZERO).since_epoch()).as_secs_f64() / 86_400.0)
        }
        _ => None,
    }
}

fn roundest_number(low: Decimal, high: Decimal) -> Option<(Value, u32)> {
    if low < Decimal::ZERO && high > Decimal::ZERO {
        return Some((Value::integer(0), 1));
    }
    // A quotient may use all 28 digits of a `Decimal`. To fit one scale with a larger number, it is rounded into the
    // interval.
    let digits = low.abs().max(high.abs()).trunc().mantissa().checked_ilog10().map_or(0, |power| power + 1);
    let scale = low.scale().max(high.scale()).min(Decimal::MAX_SCALE.saturating_sub(digits));
    let whole = |number: Decimal, strategy| {
        let number = number.round_dp_with_strategy(scale, strategy);
        number.mantissa() * 10i128.pow(scale - number.scale())
    };
    let (low, high) =
        (whole(low, RoundingStrategy::ToPositiveInfinity), whole(high, RoundingStrategy::ToNegativeInfinity));
    let size = low.abs().max(high.abs()).checked_ilog10()?;
    let (zeros, cut) = (0..=size).rev().find_map(|zeros| {
        let unit = 10i128.pow(zeros);
        let nearest = (low + high + unit - 1).div_euclid(2 * unit) * unit;
        (low..=high).contains(&nearest).then_some((zeros, nearest))
    })?;
    Some((Value::number(Decimal::try_from_i128_with_scale(cut, scale).ok()?), size + 1 - zeros))
}

fn roundest_date(low: Date, high: Date) -> Option<(Value, u32)> {
    let middle = low.checked_add(high.duration_since(low) / 2).ok()?;
    let starts = [middle.first_of_year(), high.first_of_year(), middle.first_of_month(), high.first_of_month()];
    let start = starts.into_iter().zip([1, 1, 2, 2]).find(|&(start, _)| start > low);
    let (date, digits) = start.unwrap_or((middle, 3));
    Some((Value::date(date), digits))
}

/// Between instants: the start of a day, if their zones leave no doubt about it, or else a whole hour.
fn roundest_time(low: Value, high: Value) -> Option<(Value, u32)> {
    let (first, last) = (low.as_date()?, high.as_date()?);
    if first < last && [low, high].iter().all(|end| end.as_instant().is_none_or(|it| it.offset().is_zero())) {
        let (day, digits) = roundest_date(first, last)?;
        return Some((day.max(Value::date(first.tomorrow().ok()?)), digits));
    }
    let (clock, offset) = high.as_instant().map(|high| (high.clock(), high.offset()))?;
    let hour = Value::instant(Instant::new(clock.date().at(clock.hour(), 0, 0, 0), offset));
    Some(if hour > low { (hour, 4) } else { (high, 5) })
}
