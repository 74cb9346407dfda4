//! The forms in which crepe holds derived rows.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::fixpoint::FixpointRun;
use crate::engine::storage::index::hash;
use crate::model::Value;

/// A row in a form that crepe can copy. Padding costs time and memory, so there are several widths.
pub trait Tuple: Copy + Eq + Hash + Default {
    type Values: AsRef<[Value]>;

    fn pack(run: &FixpointRun, value: impl Fn(usize) -> Value) -> Self;
    fn unpack(self, run: &FixpointRun) -> Self::Values;
    fn digest(self) -> u64;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PackedTuple<const N: usize>([Value; N]);

/// A row of any width, by its number in the run's own table.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct WideTuple(u32);

impl<const N: usize> Default for PackedTuple<N> {
    fn default() -> Self {
        PackedTuple([Value::UNKNOWN; N])
    }
}

impl<const N: usize> Hash for PackedTuple<N> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|value| state.write_u32(value.bits()));
    }
}

impl<const N: usize> Tuple for PackedTuple<N> {
    type Values = [Value; N];

    #[inline]
    fn pack(_: &FixpointRun, value: impl Fn(usize) -> Value) -> Self {
        PackedTuple(std::array::from_fn(value))
    }

    #[inline]
    fn unpack(self, _: &FixpointRun) -> [Value; N] {
        self.0
    }

    #[inline]
    fn digest(self) -> u64 {
        hash(self.0.into_iter())
    }
}

impl Tuple for WideTuple {
    type Values = SmallVec<[Value; 16]>;

    fn pack(run: &FixpointRun, value: impl Fn(usize) -> Value) -> WideTuple {
        let (rows, numbers) = &mut *run.wide.borrow_mut();
        let row: Self::Values = (0..rows.width()).map(value).collect();
        let same = |&number: &u32| rows.row(number as usize) == &row[..];
        let rehash = |&number: &u32| hash(rows.row(number as usize).iter().copied());
        let number = *numbers.entry(hash(row.iter().copied()), same, rehash).or_insert(rows.len() as u32).get();
        if number as usize == rows.len() {
            run.hold(2 * (size_of_val(&row[..]) + size_of::<u32>()));
            rows.push(row);
        }
        WideTuple(number)
    }

    fn unpack(self, run: &FixpointRun) -> Self::Values {
        run.wide.borrow().0.row(self.0 as usize).into()
    }

    fn digest(self) -> u64 {
        self.0.into()
    }
}
