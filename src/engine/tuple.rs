//! The forms in which crepe holds derived rows.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::fixpoint::Job;
use super::table::hash;
use crate::model::Value;

/// A row in a form that crepe can copy. Padding costs time and memory, so there are several widths.
pub trait Tuple: Copy + Eq + Hash + Default {
    type Values: AsRef<[Value]>;

    fn pack(job: &Job, value: impl Fn(usize) -> Value) -> Self;
    fn unpack(self, job: &Job) -> Self::Values;
    fn digest(self) -> u64;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packed<const N: usize>([Value; N]);

/// A row of any width, by its number in the job's own table.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Wide(u32);

impl<const N: usize> Default for Packed<N> {
    fn default() -> Self {
        Packed([Value::UNKNOWN; N])
    }
}

impl<const N: usize> Hash for Packed<N> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|value| state.write_u32(value.bits()));
    }
}

impl<const N: usize> Tuple for Packed<N> {
    type Values = [Value; N];

    #[inline]
    fn pack(_: &Job, value: impl Fn(usize) -> Value) -> Self {
        Packed(std::array::from_fn(value))
    }

    #[inline]
    fn unpack(self, _: &Job) -> [Value; N] {
        self.0
    }

    #[inline]
    fn digest(self) -> u64 {
        hash(self.0.into_iter())
    }
}

impl Tuple for Wide {
    type Values = SmallVec<[Value; 16]>;

    fn pack(job: &Job, value: impl Fn(usize) -> Value) -> Wide {
        let (rows, numbers) = &mut *job.wide.borrow_mut();
        let row: Self::Values = (0..rows.width()).map(value).collect();
        let same = |&number: &u32| rows.row(number as usize) == &row[..];
        let rehash = |&number: &u32| hash(rows.row(number as usize).iter().copied());
        let number = *numbers.entry(hash(row.iter().copied()), same, rehash).or_insert(rows.len() as u32).get();
        if number as usize == rows.len() {
            job.hold(2 * (size_of_val(&row[..]) + size_of::<u32>()));
            rows.push(row);
        }
        Wide(number)
    }

    fn unpack(self, job: &Job) -> Self::Values {
        job.wide.borrow().0.row(self.0 as usize).into()
    }

    fn digest(self) -> u64 {
        self.0.into()
    }
}
