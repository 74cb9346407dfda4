//! Numbers as people write them: `1,200.50`, `1 200,5`, `(80)`, `$5`, `12%`, `$56.7k`.

use rust_decimal::Decimal;

use super::grid::{CellForm, GridCell};
use crate::exchange::decimal;
use crate::model::DecimalMark;

/// A spreadsheet keeps at most this many digits, so a longer run of digits is an identifier.
const MOST_DIGITS: usize = 15;

/// Each with its power of ten. All but the first three need a currency sign.
const SCALES: [(&str, u32); 8] = [("k", 3), ("K", 3), ("M", 6), ("m", 6), ("mn", 6), ("B", 9), ("bn", 9), ("b", 9)];

/// Text that is a number with a decimal point, with a decimal comma, or with either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numeral {
    with_point: Option<Decimal>,
    with_comma: Option<Decimal>,
    /// `%` or a currency sign.
    pub unit: Option<char>,
    /// Whether reading it as a number would lose something: leading zeros, a telephone number's `+`, or the `E` of
    /// `12E3`.
    pub is_identifier: bool,
    /// Whether it ends in a letter for thousands or millions, as `56.7k` does.
    pub is_scaled: bool,
}

impl Numeral {
    /// `None` if it is no number with that mark, or has more digits than a number can hold.
    pub fn value(self, mark: DecimalMark) -> Option<Decimal> {
        match mark {
            DecimalMark::Point => self.with_point,
            DecimalMark::Comma => self.with_comma,
        }
    }

    /// The decimal mark, if the text is a number with only one of them.
    pub fn only_mark(self) -> Option<DecimalMark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// Its values with a decimal point and with a decimal comma, if it has two.
    pub fn both_values(self) -> Option<(Decimal, Decimal)> {
        self.with_point.zip(self.with_comma).filter(|(point, comma)| point != comma)
    }

    pub fn is_too_long(self) -> bool {
        self.with_point.or(self.with_comma).is_none()
    }
}

pub fn is_currency(character: char) -> bool {
    matches!(character, '$' | '£' | '¥' | '\u{20A0}'..='\u{20BF}')
}

#[inline]
pub fn of_cell(cell: &GridCell) -> Option<Numeral> {
    match cell.form {
        CellForm::Text => read(cell.text),
        CellForm::Number => {
            let value = without_residue(cell.text);
            Some(Numeral { with_point: value, with_comma: value, unit: None, is_identifier: false, is_scaled: false })
        }
        CellForm::List | CellForm::Formula => None,
    }
}

/// The quick way for a number such as `-1200.5`, with few digits and nothing else: its digits as a whole number, and how
/// many follow the point.
#[inline]
pub fn short(text: &str) -> Option<(i64, u32)> {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let (mut number, mut point) = (0, None);
    if digits.len() > MOST_DIGITS || matches!(digits, [] | [b'.', ..] | [.., b'.'] | [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => number = number * 10 + i64::from(byte - b'0'),
            b'.' if point.is_none() => point = Some(at),
            _ => return None,
        }
    }
    let places = point.map_or(0, |at| digits.len() - at - 1);
    Some((if digits.len() < text.len() { -number } else { number }, places as u32))
}

#[inline]
pub fn read(text: &str) -> Option<Numeral> {
    // Before three digits, a point may mark thousands.
    let Some((number, places)) = short(text).filter(|&(_, places)| places != 3) else { return read_any(text) };
    let value = Decimal::new(number, places);
    let (with_point, with_comma) = if places == 0 { (value, Some(value)) } else { (value.normalize(), None) };
    Some(Numeral { with_point: Some(with_point), with_comma, unit: None, is_identifier: false, is_scaled: false })
}

fn read_any(text: &str) -> Option<Numeral> {
    if text.starts_with(char::is_alphabetic) || text.len() > 400 {
        return None;
    }
    if text.is_ascii() { read_plain(text) } else { read_plain(&text.chars().map(plain).collect::<String>()) }
}

fn plain(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '’' => '\'',
        // Full-width digits and signs.
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ => character,
    }
}

fn read_plain(text: &str) -> Option<Numeral> {
    let start = text.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?;
    let end = 1 + text.rfind(|c: char| c.is_ascii_digit())?;
    let digits = text.get(start..end)?;
    let letters = text[end..].trim_matches(|c: char| !c.is_alphabetic());
    let scale = SCALES.iter().position(|scale| scale.0 == letters);
    let (mut signs, mut unit) = ([None; 2], None);
    for (side, affix) in [&text[..start], &text[end..]].into_iter().enumerate() {
        for character in affix.chars().filter(|&c| c != ' ' && !(side == 1 && scale.is_some() && c.is_alphabetic())) {
            let slot = if is_currency(character) || character == '%' { &mut unit } else { &mut signs[side] };
            if slot.replace(character).is_some() {
                return None;
            }
        }
    }
    if scale.is_some_and(|scale| unit == Some('%') || unit.is_none() && (scale > 2 || text.contains(' '))) {
        return None;
    }
    let negative = match signs {
        [None | Some('+'), None] => false,
        [Some('-'), None] | [None, Some('-')] | [Some('('), Some(')')] => true,
        _ => return None,
    };
    let value = |point: char, thousands: char| {
        let written = without_marks(digits, point, thousands)?;
        let value = without_residue(&written).map(|value| if negative { -value } else { value });
        Some(value.and_then(|value| match unit {
            Some('%') => Decimal::try_from_i128_with_scale(value.mantissa(), value.scale() + 2).ok(),
            _ => scale.map_or(Some(value), |scale| value.checked_mul(10_u64.pow(SCALES[scale].1).into())),
        }))
    };
    let is_bare = digits.bytes().all(|byte| byte.is_ascii_digit());
    let with_point = value('.', ',');
    let with_comma = if is_bare { with_point } else { value(',', '.') };
    with_point.or(with_comma)?;
    // `12E3` is likely a part number. Programs write exponents like `1E3`, `1.2E3` or `12E+3`.
    let is_part_number = text.split_once('E').is_some_and(|(left, right)| {
        left.len() > 1 && [left, right].iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()))
    });
    // `4K` may be a name, but neither `$4K` nor `4.5K` is.
    let is_identifier = is_part_number
        || (scale.is_some() && is_bare && unit.is_none())
        || matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..])
        || (is_bare && unit.is_none() && digits.len() > if signs[0] == Some('+') { 7 } else { MOST_DIGITS });
    Some(Numeral {
        with_point: with_point.flatten(),
        with_comma: with_comma.flatten(),
        unit,
        is_identifier,
        is_scaled: scale.is_some(),
    })
}

/// `1.200,5` as `1200.5`; `None` if the marks are not where they belong.
fn without_marks(digits: &str, point: char, thousands: char) -> Option<String> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (digits, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let power = exponent.get(1..).unwrap_or_default();
    if !is_digits(fraction) || !is_digits(power.strip_prefix(['+', '-']).unwrap_or(power)) {
        return None;
    }
    let mut written = String::with_capacity(digits.len() + exponent.len() + 1);
    match whole.chars().find(|c| !c.is_ascii_digit()) {
        None => written.push_str(whole),
        Some(mark) if exponent.is_empty() && [thousands, ' ', '\''].contains(&mark) => {
            let groups: Vec<&str> = whole.split(mark).collect();
            let [first, middle @ .., last] = &groups[..] else { return None };
            let all_have = |length: usize| middle.iter().all(|group| group.len() == length);
            // In India the groups before the last have two digits.
            let is_grouped =
                (1..=3).contains(&first.len()) && last.len() == 3 && (all_have(3) || (mark == ',' && all_have(2)));
            if !is_grouped || first.starts_with('0') || !groups.iter().all(|group| is_digits(group)) {
                return None;
            }
            written.extend(groups);
        }
        Some(_) => return None,
    }
    written.extend([".", fraction, exponent]);
    Some(written)
}

/// The number, without the noise of binary arithmetic: `0.30000000000000004` is 0.3, and what lies beyond the places
/// that a number has is rounded off. `None` if it is too large, or has more digits than a number or a float.
fn without_residue(text: &str) -> Option<Decimal> {
    let exact = decimal::exact(text);
    if exact.is_some_and(|number| number.scale() == 0 || number.mantissa().abs() < 10_i128.pow(MOST_DIGITS as u32)) {
        return exact;
    }
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['.', '-'], "").trim_matches('0').len()
    };
    let Some(float) = text.parse::<f64>().ok().filter(|_| digits(text) <= 19 || exact.is_none()) else { return exact };
    let short = format!("{float:.14e}");
    let is_noise = digits(&short) <= 12 && (digits(text) <= 17 || text.contains(['e', 'E']));
    let rounded = || (float.abs() < 1e-9).then(|| decimal::exact(&format!("{float:.28}"))).flatten();
    is_noise.then(|| decimal::exact(&short)).flatten().or(exact).or_else(rounded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_reads_as_the_general_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text =
                String::from_iter((0..rng.usize(..18)).map(|_| *rng.choice(b"0001123456789999.-").unwrap() as char));
            assert_eq!(read(&text), read_any(&text), "{text}");
        }
    }
}
