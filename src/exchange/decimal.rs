//! Numbers read without rounding.

use rust_decimal::Decimal;

/// The value of `-12.5` or `1.2E3`; `None` for other text, and for what a [`Decimal`] could only approximate.
pub(super) fn exact(text: &str) -> Option<Decimal> {
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, i64::from(exponent.parse::<i32>().ok()?)),
        None => (text, 0),
    };
    let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let mut mantissa: i128 = 0;
    for digit in whole.chars().chain(fraction.chars()) {
        mantissa = mantissa.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())?;
    }
    if mantissa == 0 {
        return Some(Decimal::ZERO);
    }
    let scale = fraction.len() as i64 - exponent;
    if scale < 0 {
        mantissa = mantissa.checked_mul(10_i128.checked_pow(u32::try_from(-scale).ok()?)?)?;
    }
    let signed = if digits.starts_with('-') { -mantissa } else { mantissa };
    Decimal::try_from_i128_with_scale(signed, u32::try_from(scale.max(0)).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact_or_none() {
        for (text, value) in [("-12.50", "-12.5"), ("1.2E3", "1200"), ("+.5", "0.5"), ("5.", "5"), ("25e-3", "0.025")] {
            assert_eq!(exact(text), value.parse().ok(), "{text}");
        }
        for text in ["", ".", "-", "1_000", "1e", "e3", "1e40", "1e-40", "NaN", "--1", "1.2.3", "1e2147483647"] {
            assert_eq!(exact(text), None, "{text}");
        }
    }
}
