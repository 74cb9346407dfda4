//! Exact arithmetic, on whole numbers of tenths, hundredths and so on. Nothing is ever a float.
//!
//! Prentice rounds a quotient to 28 digits, while the query keeps it as a fraction. The two compare alike unless an
//! endless decimal can turn into a finite one, as in `1 / 3 * 3`.

use rust_decimal::Decimal;

use super::Dialect;
use crate::model::{Error, Result, error};

/// The digits that always fit in SQLite's integers. On overflow SQLite silently switches to floats.
const SQLITE_DIGITS: u32 = 18;

/// `units / 10^places / divisor`
#[derive(Clone, Debug)]
pub struct Number {
    units: Units,
    places: u32,
    /// The divisor of a fraction. In the query it is positive or NULL.
    divisor: Option<Units>,
    /// Whether `units` is an integer. In PostgreSQL, a cell's units need not be.
    has_whole_units: bool,
}

#[derive(Clone, Debug)]
struct Units {
    sql: String,
    /// An upper bound on the number of digits.
    digits: u32,
}

impl Number {
    pub fn constant(number: Decimal) -> Number {
        Number { places: number.scale(), ..Number::of(Units::constant(number.mantissa())) }
    }

    /// `sql` gives a whole number of `10^-places`, with at most so many `digits`.
    pub fn scaled(sql: String, places: u32, digits: u32) -> Number {
        Number { places, ..Number::of(Units { sql, digits }) }
    }

    /// `sql` gives an exact decimal.
    pub fn decimal(sql: String) -> Number {
        Number { has_whole_units: false, ..Number::scaled(sql, 0, 0) }
    }

    fn of(units: Units) -> Number {
        Number { units, places: 0, divisor: None, has_whole_units: true }
    }

    pub fn size(&self) -> usize {
        self.units.sql.len() + self.divisor.as_ref().map_or(0, |divisor| divisor.sql.len())
    }

    pub fn negated(&self) -> Number {
        Number { units: self.units.times(&Units::constant(-1)), ..self.clone() }
    }

    pub fn abs(&self) -> Number {
        Number { units: self.units.within("ABS(", ")"), ..self.clone() }
    }

    /// `sign` is `+` or `-`.
    pub fn sum(&self, sign: char, other: &Number) -> Result<Number> {
        let (left, right, places) = self.aligned(other)?;
        Ok(Number {
            units: left.sum(sign, &right),
            places,
            divisor: self.divisor.clone().or(other.divisor.clone()),
            has_whole_units: self.has_whole_units && other.has_whole_units,
        })
    }

    pub fn times(&self, other: &Number) -> Result<Number> {
        let spoils = |quotient: &Number, factor: &Number| quotient.divisor.is_some() && factor.reciprocal().is_none();
        if spoils(self, other) || spoils(other, self) {
            return Err(rounded_quotient());
        }
        Ok(Number {
            units: self.units.times(&other.units),
            places: self.places + other.places,
            divisor: self.divisor.clone().or(other.divisor.clone()),
            has_whole_units: self.has_whole_units && other.has_whole_units,
        })
    }

    pub fn over(&self, other: &Number, dialect: Dialect) -> Result<Number> {
        if let Some(reciprocal) = other.reciprocal() {
            return self.times(&Number::constant(reciprocal));
        }
        if self.divisor.is_some() || other.divisor.is_some() {
            return Err(rounded_quotient());
        }
        let divisor = match other.units.as_constant() {
            Some(constant) if constant != 0 => Units::constant(constant.abs()),
            _ => other.units.within("NULLIF(ABS(", "), 0)"),
        };
        let units = self.units.shifted(other.places.saturating_sub(self.places)).times(&other.units.sign(dialect));
        Ok(Number { units, places: self.places.saturating_sub(other.places), divisor: Some(divisor), ..*self })
    }

    /// The remainder, which has the sign of the divisor.
    pub fn modulo(&self, other: &Number, dialect: Dialect) -> Result<Number> {
        if self.divisor.is_some() || other.divisor.is_some() {
            return Err(rounded_quotient());
        }
        let (left, right, places) = self.aligned(other)?;
        let (units, has_whole_units) =
            (left.modulo(&right.within("NULLIF(", ", 0)"), dialect), self.has_whole_units && other.has_whole_units);
        Ok(Number { units, places, divisor: None, has_whole_units })
    }

    pub fn floor(&self, dialect: Dialect) -> Number {
        let unit = self.denominator();
        Number::of(self.units.sum('-', &self.units.modulo(&unit, dialect)).quotient(&unit, dialect))
    }

    /// Rounds to `places` decimal places, with halves away from zero.
    pub fn round(&self, places: i32, dialect: Dialect) -> Number {
        let (up, down, two) = (places.max(0).unsigned_abs(), places.min(0).unsigned_abs(), Units::constant(2));
        let unit = self.denominator().shifted(down);
        let doubled = self.units.shifted(up).times(&two).sum('+', &unit.times(&self.units.sign(dialect)));
        Number { places: up, ..Number::of(doubled.quotient(&unit.times(&two), dialect).shifted(down)) }
    }

    /// One of `numbers`. `choose` writes the SQL that picks among them, once they are in the same units.
    pub fn one_of(numbers: &[Number], dialect: Dialect, choose: impl Fn(Vec<String>) -> String) -> Result<Number> {
        let mut divisors = numbers.iter().filter_map(|number| number.divisor.clone());
        let (divisor, None) = (divisors.next(), divisors.next()) else { return Err(rounded_quotient()) };
        let places = numbers.iter().map(|number| number.places).max().unwrap_or_default();
        let all = Vec::from_iter(numbers.iter().map(|number| {
            let units = number.units.shifted(places - number.places);
            divisor.iter().filter(|_| number.divisor.is_none()).fold(units, |units, divisor| units.times(divisor))
        }));
        let digits = all.iter().map(|units| units.digits).max().unwrap_or_default();
        let units = Units { sql: choose(all.iter().map(|units| units.checked(dialect)).collect()), digits };
        Ok(Number { units, places, divisor, has_whole_units: numbers.iter().all(|number| number.has_whole_units) })
    }

    /// The number as an integer, for a count of days or months. The query fails if it is not whole.
    pub fn whole(&self, dialect: Dialect) -> Result<String> {
        let (units, unit) = (self.units.checked(dialect), self.denominator().checked(dialect));
        if self.has_whole_units && unit == "1" {
            return Ok(units);
        }
        if self.units.as_constant().is_some() && self.denominator().as_constant().is_some() {
            return Err(error!(sql_fraction_of_day));
        }
        let failure = dialect.failure("'a date cannot move by a fraction: '", &format!("{units} || '/' || {unit}"));
        let whole = dialect.quotient(&units, &unit);
        Ok(format!("CASE WHEN {units} % {unit} <> 0 THEN {failure} ELSE {whole} END"))
    }

    /// Two expressions that compare as the numbers do.
    pub fn sides(&self, other: &Number, dialect: Dialect) -> Result<(String, String)> {
        let (left, right, _) = self.aligned(other)?;
        Ok((left.checked(dialect), right.checked(dialect)))
    }

    /// The numerators of both numbers over a common denominator, and their decimal places.
    fn aligned(&self, other: &Number) -> Result<(Units, Units, u32)> {
        if self.divisor.is_some() && other.divisor.is_some() {
            return Err(rounded_quotient());
        }
        let places = self.places.max(other.places);
        let widened = |number: &Number, other: &Number| {
            let units = number.units.shifted(places - number.places);
            other.divisor.as_ref().map_or(units.clone(), |divisor| units.times(divisor))
        };
        Ok((widened(self, other), widened(other, self), places))
    }

    fn denominator(&self) -> Units {
        self.divisor.clone().unwrap_or(Units::constant(1)).shifted(self.places)
    }

    /// The reciprocal, if this is a constant whose reciprocal is a finite decimal, such as 4 or 100.
    fn reciprocal(&self) -> Option<Decimal> {
        let units = self.units.as_constant().filter(|_| self.divisor.is_none())?;
        if 10_i128.pow(18).checked_rem(units)? != 0 {
            return None;
        }
        Some(Decimal::ONE.checked_div(Decimal::try_from_i128_with_scale(units, self.places).ok()?)?.normalize())
    }
}

impl Units {
    fn constant(number: i128) -> Units {
        Units { sql: number.to_string(), digits: number.unsigned_abs().to_string().len() as u32 }
    }

    fn as_constant(&self) -> Option<i128> {
        self.sql.parse().ok()
    }

    fn within(&self, before: &str, after: &str) -> Units {
        Units { sql: format!("{before}{}{after}", self.sql), ..*self }
    }

    fn shifted(&self, places: u32) -> Units {
        self.times(&Units { sql: format!("1{}", "0".repeat(places as usize)), digits: places })
    }

    fn sum(&self, sign: char, other: &Units) -> Units {
        Units { sql: format!("({} {sign} {})", self.sql, other.sql), digits: self.digits.max(other.digits) + 1 }
    }

    fn times(&self, other: &Units) -> Units {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(1)) => self.clone(),
            (Some(1), _) => other.clone(),
            (Some(left), Some(right)) if left.checked_mul(right).is_some() => Units::constant(left * right),
            _ => Units {
                sql: format!("({} * {})", self.sql, other.sql),
                digits: self.digits.saturating_add(other.digits),
            },
        }
    }

    /// -1 or 1.
    fn sign(&self, dialect: Dialect) -> Units {
        match self.as_constant() {
            Some(constant) => Units::constant(if constant < 0 { -1 } else { 1 }),
            None => Units { sql: dialect.exact(&format!("CASE WHEN {} < 0 THEN -1 ELSE 1 END", self.sql)), digits: 0 },
        }
    }

    fn quotient(&self, divisor: &Units, dialect: Dialect) -> Units {
        Units { sql: dialect.quotient(&self.sql, &divisor.sql), digits: self.digits.max(divisor.digits) }
    }

    fn modulo(&self, divisor: &Units, dialect: Dialect) -> Units {
        let (left, right) = (self.checked(dialect), divisor.checked(dialect));
        let positive = Units { sql: format!("({left} % {right} + {right})"), digits: divisor.digits + 1 };
        Units { sql: format!("({} % {right})", positive.checked(dialect)), ..*divisor }
    }

    /// The SQL, with a check that fails the query if the value has overflowed.
    fn checked(&self, dialect: Dialect) -> String {
        let sql = &self.sql;
        if dialect != Dialect::Sqlite || self.digits <= SQLITE_DIGITS {
            return sql.clone();
        }
        let failure = dialect.failure("'a calculation has more than 18 digits for '", "object");
        format!("CASE TYPEOF({sql}) WHEN 'real' THEN {failure} ELSE {sql} END")
    }
}

fn rounded_quotient() -> Error {
    error!(sql_quotient_reused)
}
