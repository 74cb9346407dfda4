//! Dates as people write them: `2024-03-01`, `1.3.2024`, `3/1/24`, `1 Mar 2024`, `March 1st, 2024`; perhaps with a
//! time, such as `9:30 pm` or `21:30:00+01:00`.

use jiff::ToSpan;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use crate::model::DateOrder;

/// A two-digit year below this is in the 2000s, and any other in the 1900s.
pub const PIVOT: i16 = 50;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The zones whose short names leave little doubt, with their hours east of UTC.
const ZONES: [(&str, i32); 12] = [
    ("", 0),
    ("z", 0),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
    ("cet", 1),
    ("cest", 2),
];

/// Text in the shape of a date. It may still name no day, like `2024-02-30`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DateSpelling {
    day_first: Option<Date>,
    month_first: Option<Date>,
    /// Whether it is written with dots, like `1.3.2024`, which implies that the day comes first.
    pub is_dotted: bool,
    pub has_short_year: bool,
    /// Whether it has a time of day other than midnight.
    pub has_time: bool,
    /// Its time of day and zone, if it has them in a form that is understood.
    pub time: Option<(Time, Offset)>,
}

impl DateSpelling {
    pub fn value(self, order: DateOrder) -> Option<Date> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }

    /// The order of day and month, if only one order gives a valid date.
    pub fn only_order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// Both readings, day first and month first, if both are valid and they differ.
    pub fn both_values(self) -> Option<(Date, Date)> {
        self.day_first.zip(self.month_first).filter(|(one, other)| one != other)
    }
}

pub fn read(text: &str) -> Option<DateSpelling> {
    if !(6..=48).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
        return None;
    }
    let (text, clock) = split_at_time(text)?;
    let time = clock.and_then(time);
    let has_time = clock.is_some() && time.is_none_or(|(time, _)| time != Time::midnight());
    let mut parts = text.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let (first, second, third, None) = (parts.next()?, parts.next()?, parts.next()?, parts.next()) else { return None };
    let spelling = |year: &str, day_first: (i8, i8), month_first: (i8, i8)| {
        let number = digits(year, 4).filter(|_| year.len().is_multiple_of(2))?;
        let has_short_year = year.len() == 2;
        let century = if !has_short_year {
            0
        } else if number < PIVOT {
            2000
        } else {
            1900
        };
        let date = |(month, day)| Date::new(century + number, month, day).ok();
        let (day_first, month_first) = (date(day_first), date(month_first));
        Some(DateSpelling { day_first, month_first, is_dotted: text.contains('.'), has_short_year, has_time, time })
    };
    let fixed = |year: &str, month: i8, day: &str| {
        let day = ["st", "nd", "rd", "th"].iter().find_map(|suffix| day.strip_suffix(suffix)).unwrap_or(day);
        let month_and_day = (month, small(day)?);
        spelling(year, month_and_day, month_and_day)
    };
    match (month(first), month(second)) {
        (Some(month), _) => fixed(third, month, second),
        (_, Some(month)) if first.len() == 4 && digits(first, 4).is_some() => fixed(first, month, third),
        (_, Some(month)) => fixed(third, month, first),
        // Neither a list such as `1, 2, 2024`, nor an amount, nor a version such as `1.2.10` or `2024.1.0`.
        _ if text.contains(',') || (text.contains(' ') && !text.contains(". ")) || text.starts_with('-') => None,
        _ if first.len() == 4 => fixed(first, small(second).filter(|month| (1..=12).contains(month))?, third),
        _ if third.len() == 2 && !text.contains('/') && (first.len() < 2 || second.len() < 2) => None,
        _ => {
            let (first, second) = (small(first)?, small(second)?);
            let is_plausible = (1..=12).contains(&first.min(second)) && first.max(second) <= 31;
            spelling(third, (second, first), (first, second)).filter(|_| is_plausible)
        }
    }
}

/// `20240301`, or a spreadsheet's count of days such as `45352`.
pub fn of_digits(text: &str) -> Option<Date> {
    let number: i32 = text.parse().ok()?;
    match text.len() {
        8 => Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok(),
        // Spreadsheets count a 29 February 1900, so earlier days are off by one. Nobody means those.
        5 if number > 60 => jiff::civil::date(1899, 12, 30).checked_add(number.days()).ok(),
        _ => None,
    }
}

/// The date, and its time of day if it has one.
fn split_at_time(text: &str) -> Option<(&str, Option<&str>)> {
    let Some(colon) = text.find(':') else { return Some((text, None)) };
    let hour = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    Some((text[..hour].strip_suffix([' ', 'T'])?.trim_end_matches([' ', ',']), Some(&text[hour..])))
}

fn time(text: &str) -> Option<(Time, Offset)> {
    let (clock, rest) = text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(text.len()));
    let (hour, minutes) = clock.split_once(':')?;
    let rest = rest.to_ascii_lowercase().replace([' ', '.', ':'], "");
    let (hour, zone) = match (small(hour)?, rest.strip_prefix("am"), rest.strip_prefix("pm")) {
        (hour, Some(zone), _) => (hour % 12, zone),
        (hour, _, Some(zone)) => (hour % 12 + 12, zone),
        (hour, ..) => (hour, &rest[..]),
    };
    let zone = zone.trim_start_matches("utc").trim_start_matches("gmt").trim_end_matches("utc");
    let minutes_east = match zone.strip_prefix(['+', '-']).map(|shift| (digits(shift, 4), shift.len())) {
        None => ZONES.iter().find(|known| known.0 == zone)?.1 * 60,
        Some((shift, length)) => {
            let shift = i32::from(shift?) * if zone.starts_with('-') { -1 } else { 1 };
            if length <= 2 { shift * 60 } else { shift / 100 * 60 + shift % 100 }
        }
    };
    Some((format!("{hour:02}:{minutes}").parse().ok()?, Offset::from_seconds(minutes_east * 60).ok()?))
}

fn month(word: &str) -> Option<i8> {
    let is_it = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.iter().position(is_it).filter(|_| word.len() >= 3).map(|position| position as i8 + 1)
}

fn small(text: &str) -> Option<i8> {
    digits(text, 2).map(|number| number as i8)
}

fn digits(text: &str, most: usize) -> Option<i16> {
    text.parse().ok().filter(|_| text.len() <= most && text.bytes().all(|byte| byte.is_ascii_digit()))
}
