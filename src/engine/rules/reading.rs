//! The three ways to read a condition when values are missing.

/// How a query treats the missing values of open features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// What is not known is false: plain Datalog.
    Closed,
    /// Only what holds whatever the missing values are.
    Certain,
    /// All that might hold. A value that depends on a missing one is `Value::UNKNOWN`.
    Possible,
}

impl Reading {
    /// The reading to use inside a `not`: `not p` is certain only if `p` is not even possible.
    pub(in crate::engine) fn negated(self) -> Reading {
        match self {
            Reading::Closed => Reading::Closed,
            Reading::Certain => Reading::Possible,
            Reading::Possible => Reading::Certain,
        }
    }
}
