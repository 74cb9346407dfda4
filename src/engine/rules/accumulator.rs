//! The result of an aggregate, gathered one tuple at a time.

use std::cmp::Ordering;

use rust_decimal::Decimal;

use crate::model::{Aggregator, Result, Value, error};

#[derive(Clone, Default)]
pub struct Accumulator {
    /// How many values count. Sums and means skip those that are not numbers.
    count: usize,
    /// The sum of the small whole numbers.
    whole: i64,
    /// The other numbers of a sum, or the least or greatest value so far.
    others: Vec<Value>,
}

impl Accumulator {
    /// `value` is the first term of a tuple that has not been added yet.
    #[inline]
    pub fn add(&mut self, aggregator: Aggregator, value: Value) {
        match (aggregator, value.as_small_integer()) {
            (Aggregator::Count, _) => self.count += 1,
            (Aggregator::Min, _) => self.keep_if(Ordering::Less, value),
            (Aggregator::Max, _) => self.keep_if(Ordering::Greater, value),
            (_, Some(number)) => (self.whole, self.count) = (self.whole + i64::from(number), self.count + 1),
            (_, None) => self.others.push(value),
        }
    }

    /// Adds the tuples of `other`, none of which has been added yet.
    pub fn absorb(&mut self, aggregator: Aggregator, other: Accumulator) {
        (self.whole, self.count) = (self.whole + other.whole, self.count + other.count);
        other.others.into_iter().for_each(|value| self.add(aggregator, value));
    }

    pub fn result(&self, aggregator: Aggregator) -> Result<Option<Value>> {
        let is_mean = match aggregator {
            Aggregator::Count => return Ok(Some(Value::integer(self.count as i64))),
            Aggregator::Min | Aggregator::Max => return Ok(self.others.first().copied()),
            Aggregator::Sum | Aggregator::SumDistinct => false,
            Aggregator::Mean | Aggregator::MeanDistinct => true,
        };
        let mut others = Vec::from_iter(self.others.iter().filter_map(|value| value.as_number()));
        // Sort first: past 28 digits a sum is rounded, and the result must not depend on the order of the rows.
        others.sort_unstable();
        let sum = others.iter().try_fold(Decimal::from(self.whole), |sum, &number| sum.checked_add(number));
        let sum = sum.filter(|_| self.others.iter().all(|value| value.as_huge_number().is_none()));
        let divisor = if is_mean { self.count + others.len() } else { 1 };
        Ok(sum.ok_or_else(|| error!(sum_overflow))?.checked_div(divisor.into()).map(Value::number))
    }

    fn keep_if(&mut self, better: Ordering, value: Value) {
        match self.others.first_mut() {
            Some(best) if value.compare_huge(*best).unwrap_or_else(|| value.cmp(best)) == better => *best = value,
            Some(_) => {}
            None => self.others.push(value),
        }
    }
}
