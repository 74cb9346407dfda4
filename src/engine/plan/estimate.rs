//! Bounds on a value that depends on missing ones, and the comparisons that those bounds decide.

use crate::model::{Comparator, Kind, Value};

/// An interval that contains an unknown value. It uses the total order of values, across kinds. A field is `None` if it
/// is not known.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub least: Option<Value>,
    pub most: Option<Value>,
    pub kind: Option<Kind>,
}

impl Estimate {
    pub fn of(value: Value) -> Estimate {
        let known = (value != Value::UNKNOWN).then_some(value);
        Estimate { least: known, most: known, kind: known.map(Value::kind) }
    }

    /// The exact value if the bounds are equal, and otherwise [`Value::UNKNOWN`].
    pub fn value(self) -> Value {
        self.least.filter(|_| self.least == self.most).unwrap_or(Value::UNKNOWN)
    }

    /// The result of the comparison; `None` if the bounds allow either.
    pub fn compare(self, comparator: Comparator, other: Estimate) -> Option<bool> {
        let same_kind = self.kind.zip(other.kind).map(|(own, other)| own == other);
        let below = |low: Estimate, high: Estimate, or_equal: bool| {
            let order = low.most.zip(high.least).map(|(low, high)| low.compare(high).unwrap_or_else(|| low.cmp(&high)));
            order.is_some_and(|order| order.is_lt() || or_equal && order.is_eq())
        };
        let ordered = |low, high, or_equal: bool| match same_kind {
            Some(false) => Some(false),
            _ if below(high, low, !or_equal) => Some(false),
            _ => same_kind.filter(|_| below(low, high, or_equal)),
        };
        let equal = || match same_kind == Some(false) || below(self, other, false) || below(other, self, false) {
            true => Some(false),
            false => (below(self, other, true) && below(other, self, true)).then_some(true),
        };
        match comparator {
            Comparator::Equal => equal(),
            Comparator::NotEqual => equal().map(|equal| !equal),
            Comparator::Less => ordered(self, other, false),
            Comparator::AtMost => ordered(self, other, true),
            Comparator::Greater => ordered(other, self, false),
            Comparator::AtLeast => ordered(other, self, true),
        }
    }
}
