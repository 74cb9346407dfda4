//! Comparisons and functions on values.
//!
//! A function has no result for arguments of the wrong kind. That is not an error, so a query on a column of mixed
//! kinds still answers for the other rows. Division by zero and overflow are errors.

use std::cell::RefCell;

use jiff::Span;
use jiff::civil::Date;
use regex::Regex;
use rust_decimal::prelude::{FromPrimitive, ToPrimitive};
use rust_decimal::{Decimal, RoundingStrategy};
use rustc_hash::FxHashMap;

use crate::model::{Comparator, Datum, Error, Field, Function, Instant, Result, Value, compile_pattern, error};

/// The most bytes that a function may put into one text.
const LONGEST_TEXT: usize = 1 << 20;

/// Here `=` is identity, as in a lookup. `compile::equal_times` has rewritten the tests where that is not enough.
#[inline]
pub fn compare(left: Value, comparator: Comparator, right: Value) -> bool {
    if comparator == Comparator::Equal { left == right } else { comparator.holds(left, right) }
}

/// The fast path of arithmetic; `None` where it does not apply.
#[inline]
pub fn on_small_integers(function: Function, left: Value, right: Value) -> Option<Value> {
    let (left, right) = (i64::from(left.as_small_integer()?), i64::from(right.as_small_integer()?));
    Some(Value::integer(match function {
        Function::Add => left + right,
        Function::Subtract => left - right,
        Function::Multiply => left * right,
        _ => return None,
    }))
}

pub fn apply(function: Function, arguments: &[Value]) -> Result<Option<Value>> {
    if let [left, right] = *arguments
        && let Some(result) = on_small_integers(function, left, right)
    {
        return Ok(Some(result));
    }
    calculate(function, arguments).map_err(|problem| {
        problem(Field::list(arguments.iter().map(|&value| Field::Term(crate::model::Term::Value(value)))))
    })
}

/// Makes the error, given the arguments.
type MakeError = fn(Field) -> Error;
type Calculated = Result<Option<Value>, MakeError>;

const OVERFLOW: MakeError = |arguments| error!(number_overflow, arguments);
const BAD_YEAR: MakeError = |arguments| error!(date_overflow, arguments);

fn calculate(function: Function, arguments: &[Value]) -> Calculated {
    use Datum::{Date as Day, Number};
    let number = |result: Option<Decimal>| result.map(|result| Some(Value::number(result))).ok_or(OVERFLOW);
    let integer = |result: i64| Ok(Some(Value::integer(result)));
    let by_day = |value: &Value| match value.datum() {
        Datum::Instant(instant) => Day(instant.day()),
        other => other,
    };
    let data: smallvec::SmallVec<[Datum; 3]> = arguments.iter().map(by_day).collect();
    match (function, &data[..]) {
        (Function::Add, &[Number(a), Number(b)]) => number(a.checked_add(b)),
        (Function::Subtract, &[Number(a), Number(b)]) => number(a.checked_sub(b)),
        (Function::Multiply, &[Number(a), Number(b)]) => number(a.checked_mul(b)),
        (Function::Divide | Function::Mod, &[Number(_), Number(b)]) if b.is_zero() => {
            Err(|arguments| error!(division_by_zero, arguments))
        }
        (Function::Divide, &[Number(a), Number(b)]) => number(a.checked_div(b)),
        (Function::Mod, &[Number(a), Number(b)]) => number(a.checked_rem(b).and_then(|rest| {
            // As in a spreadsheet, the result has the sign of the divisor.
            let differs = !rest.is_zero() && rest.is_sign_negative() != b.is_sign_negative();
            if differs { rest.checked_add(b) } else { Some(rest) }
        })),
        (Function::Pow, &[Number(base), Number(exponent)]) => power(base, exponent),
        (Function::Min | Function::Max, _) if arguments.iter().any(|one| one.kind() != arguments[0].kind()) => Ok(None),
        (Function::Min, _) => Ok(arguments.iter().copied().min()),
        (Function::Max, _) => Ok(arguments.iter().copied().max()),
        (Function::Negate, &[Number(a)]) => number(Some(-a)),
        (Function::Abs, &[Number(a)]) => number(Some(a.abs())),
        (Function::Floor, &[Number(a)]) => number(Some(a.floor())),
        (Function::Ceil, &[Number(a)]) => number(Some(a.ceil())),
        (Function::Round, &[Number(a)]) => number(round(a, 0)),
        (Function::Round, &[Number(a), Number(places)]) => whole(places).map_or(Ok(None), |n| number(round(a, n))),

        (Function::Add, &[Day(date), Number(days)] | &[Number(days), Day(date)]) => shift(date, days, Span::try_days),
        (Function::Subtract, &[Day(date), Number(days)]) => shift(date, -days, Span::try_days),
        (Function::Subtract, &[Day(to), Day(from)]) => integer(to.duration_since(from).as_hours() / 24),
        (Function::AddMonths, &[Day(date), Number(months)]) => shift(date, months, Span::try_months),
        (Function::AddYears, &[Day(date), Number(years)]) => shift(date, years, Span::try_years),
        (Function::MonthsBetween, &[Day(from), Day(to)]) => integer(months_between(from, to)),
        (Function::YearsBetween, &[Day(from), Day(to)]) => integer(months_between(from, to) / 12),
        (Function::HoursBetween, &[Day(from), Day(to)]) => {
            let time = |nth: usize, day| arguments[nth].as_instant().unwrap_or(Instant::start_of(day)).since_epoch();
            let seconds = Decimal::from_i128_with_scale((time(1, to) - time(0, from)).as_nanos(), 9);
            number(seconds.checked_div(3600.into()))
        }
        (Function::Year, &[Day(date)]) => integer(date.year().into()),
        (Function::Month, &[Day(date)]) => integer(date.month().into()),
        (Function::Day, &[Day(date)]) => integer(date.day().into()),
        (Function::Date, &[Number(year), Number(month), Number(day)]) => Ok(date(year, month, day).map(Value::date)),

        (Function::Concat, _) => text(arguments.iter().map(Value::to_string).collect()),
        (Function::Text, [_]) => text(arguments[0].to_string()),
        _ if arguments.iter().any(|value| value.as_huge_number().is_some()) => Err(OVERFLOW),
        (Function::Name, [Datum::Iri(_) | Datum::Blank(_)]) => Ok(Some(arguments[0])),
        (Function::Name, [_]) => Ok(Some(Value::name(&arguments[0].to_string()))),
        (Function::Number, [Number(_)]) => Ok(Some(arguments[0])),
        _ => match arguments.split_first().and_then(|(&first, rest)| Some((characters(first)?, rest))) {
            Some((first, rest)) => on_text(function, first, rest),
            None => Ok(None),
        },
    }
}

fn on_text(function: Function, first: &str, rest: &[Value]) -> Calculated {
    let length = |text: &str| text.chars().count() as i64;
    let size = |value: Value| usize::try_from(whole(value.as_number()?)?).ok();
    match (function, rest) {
        (Function::Length, []) => Ok(Some(Value::integer(length(first)))),
        (Function::Lower, []) => text(first.to_lowercase()),
        (Function::Upper, []) => text(first.to_uppercase()),
        (Function::Number, []) => Ok(Decimal::from_str_exact(first.trim()).ok().map(Value::number)),
        (Function::Matches, &[pattern]) => Ok(characters(pattern)
            .and_then(|pattern| is_match(pattern, first))
            .map(|found| Value::integer(found.into()))),
        (Function::Position, &[part]) => Ok(characters(part)
            .map(|part| Value::integer(first.find(part).map_or(0, |start| length(&first[..start]) + 1)))),
        (Function::Substring, &[start, count]) => match (size(start), size(count)) {
            (Some(start @ 1..), Some(count)) => text(first.chars().skip(start - 1).take(count).collect()),
            _ => Ok(None),
        },
        _ => Ok(None),
    }
}

/// Whether the pattern matches a part of the text; `None` if it is no pattern.
fn is_match(pattern: &str, text: &str) -> Option<bool> {
    const MOST_PATTERNS: usize = 256;
    thread_local! {
        static COMPILED: RefCell<FxHashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MOST_PATTERNS {
            compiled.clear();
        }
        if !compiled.contains_key(pattern) {
            compiled.insert(pattern.to_owned(), compile_pattern(pattern).ok());
        }
        Some(compiled[pattern].as_ref()?.is_match(text))
    })
}

/// A whole exponent gives as many digits as multiplying does, and any other gives 14.
fn power(base: Decimal, exponent: Decimal) -> Calculated {
    let result = match whole(exponent) {
        _ if base.is_zero() && exponent.is_sign_negative() => {
            return Err(|arguments| error!(division_by_zero, arguments));
        }
        Some(times @ 0..) => whole_power(base, times),
        Some(times) => whole_power(base, -times)
            .and_then(|divisor| Decimal::ONE.checked_div(divisor))
            .or_else(|| whole_power(Decimal::ONE.checked_div(base)?, -times)),
        None if base.is_sign_negative() => return Ok(None),
        None => base
            .to_f64()
            .zip(exponent.to_f64())
            .and_then(|(base, exponent)| Decimal::from_f64(base.powf(exponent))?.round_sf(14)),
    };
    result.map(|result| Some(Value::number(result))).ok_or(OVERFLOW)
}

fn whole_power(base: Decimal, times: i64) -> Option<Decimal> {
    if times == 0 {
        return Some(Decimal::ONE);
    }
    let half = whole_power(base, times / 2)?;
    half.checked_mul(half)?.checked_mul(if times % 2 == 1 { base } else { Decimal::ONE })
}

/// The characters of a name or text, as it is shown.
fn characters(value: Value) -> Option<&'static str> {
    value.local_name().or(value.as_str())
}

fn text(text: String) -> Calculated {
    if text.len() > LONGEST_TEXT {
        Err(|arguments| error!(text_overflow, arguments))
    } else {
        Ok(Some(Value::text(&text)))
    }
}

/// The number as an `i64`, clamped to that type's range; `None` if it is not whole.
fn whole(number: Decimal) -> Option<i64> {
    let limit = if number.is_sign_negative() { -i64::MAX } else { i64::MAX };
    number.is_integer().then(|| number.to_i64().unwrap_or(limit))
}

fn round(number: Decimal, places: i64) -> Option<Decimal> {
    let to = |number: Decimal, places| number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero);
    match places {
        0.. => Some(to(number, places.min(28) as u32)),
        -28..0 => {
            let unit = Decimal::from_i128_with_scale(10i128.pow(-places as u32), 0);
            to(number.checked_div(unit)?, 0).checked_mul(unit)
        }
        _ => Some(Decimal::ZERO),
    }
}

fn date(year: Decimal, month: Decimal, day: Decimal) -> Option<Date> {
    Date::new(whole(year)?.try_into().ok()?, whole(month)?.try_into().ok()?, whole(day)?.try_into().ok()?).ok()
}

fn shift<E>(date: Date, amount: Decimal, span: impl Fn(Span, i64) -> Result<Span, E>) -> Calculated {
    let Some(amount) = whole(amount) else { return Ok(None) };
    let shifted = span(Span::new(), amount).ok().and_then(|span| date.checked_add(span).ok());
    shifted.map(|date| Some(Value::date(date))).ok_or(BAD_YEAR)
}

/// Whole months from `from` to `to`. A month is complete when the same day of the month is reached. From 31 January,
/// the first month is complete on 1 March, as February has no 31st.
fn months_between(from: Date, to: Date) -> i64 {
    if to < from {
        return -months_between(to, from);
    }
    let months = |date: Date| i64::from(date.year()) * 12 + i64::from(date.month());
    months(to) - months(from) - i64::from(to.day() < from.day())
}
