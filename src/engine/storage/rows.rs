//! Rows of equal width, packed one after another.

use std::cmp::Ordering;

use crate::model::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    width: usize,
    /// Kept apart from `values`, as a row may have no columns.
    len: usize,
    values: Vec<Value>,
}

impl Rows {
    pub fn new(width: usize) -> Rows {
        Rows { width, len: 0, values: Vec::new() }
    }

    pub fn with_capacity(width: usize, rows: usize) -> Rows {
        Rows { width, len: 0, values: Vec::with_capacity(width * rows) }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Value] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Value]> + DoubleEndedIterator + Clone {
        (0..self.len).map(|index| self.row(index))
    }

    #[inline]
    pub(in crate::engine) fn column(&self, column: usize) -> impl Iterator<Item = Value> {
        self.values.iter().skip(column).step_by(self.width).copied()
    }

    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = Value>) {
        self.values.extend(row);
        self.len += 1;
        debug_assert_eq!(self.values.len(), self.len * self.width);
    }

    /// The numbers of the rows that have one of the values. It needs no index, and compares a block of rows at a time.
    pub(in crate::engine) fn numbers_with(&self, values: &[Value]) -> impl Iterator<Item = usize> {
        const BLOCK: usize = 256;
        let has_one =
            |cells: &[Value]| values.iter().any(|value| cells.iter().fold(false, |has, cell| has | (cell == value)));
        let blocks = self.values.chunks(BLOCK * self.width.max(1)).enumerate().filter(move |(_, cells)| has_one(cells));
        let numbers = blocks.flat_map(|(block, _)| block * BLOCK..self.len.min((block + 1) * BLOCK));
        numbers.filter(move |&number| has_one(self.row(number)))
    }

    pub(in crate::engine) fn without_repeats(self) -> Rows {
        let (mut seen, mut rows) = (rustc_hash::FxHashSet::default(), Rows::with_capacity(self.width, self.len));
        self.iter().filter(|&row| seen.insert(row)).for_each(|row| rows.push(row.iter().copied()));
        rows
    }

    /// Sorts by the values' contents, first column first.
    pub fn sort(&mut self) {
        match self.width {
            1 => Value::sort(&mut self.values),
            _ => self.sort_by_columns(&[]),
        }
    }

    /// Sorts by `columns`, each with whether its greatest value comes first, and keeps the first `most` rows. Rows that
    /// tie are in the order of [`Rows::sort`].
    pub fn keep_first_by(&mut self, columns: &[(usize, bool)], most: usize) {
        if most < self.len {
            let mut order = Vec::from_iter(0..self.len);
            order.select_nth_unstable_by(most, |&one, &other| by_columns(columns, self.row(one), self.row(other)));
            self.keep(&order[..most]);
        }
        self.sort_by_columns(columns);
    }

    fn sort_by_columns(&mut self, columns: &[(usize, bool)]) {
        let mut order = Vec::from_iter(0..self.len);
        if self.len < 256 {
            order.sort_unstable_by(|&one, &other| by_columns(columns, self.row(one), self.row(other)));
        } else {
            let ranks = self.ranks();
            let row = |index: usize| &ranks[index * self.width..][..self.width];
            order.sort_unstable_by(|&one, &other| by_columns(columns, row(one), row(other)));
        }
        self.keep(&order);
    }

    fn keep(&mut self, order: &[usize]) {
        (self.values, self.len) = (order.iter().flat_map(|&index| self.row(index)).copied().collect(), order.len());
    }

    pub(in crate::engine) fn bytes(&self) -> usize {
        size_of::<Rows>() + self.values.capacity() * size_of::<Value>()
    }

    /// Each value's rank among the distinct values, so that a large sort compares numbers instead of text.
    fn ranks(&self) -> Vec<u32> {
        let mut rank: rustc_hash::FxHashMap<Value, u32> = self.values.iter().fold(Default::default(), |mut all, &v| {
            all.insert(v, 0);
            all
        });
        let mut distinct: Vec<Value> = rank.keys().copied().collect();
        Value::sort(&mut distinct);
        rank.extend(distinct.into_iter().zip(0..));
        self.values.iter().map(|value| rank[value]).collect()
    }
}

/// The order of two rows by some columns, each with whether it is descending, and then by all columns.
#[inline]
fn by_columns<T: Ord>(columns: &[(usize, bool)], one: &[T], other: &[T]) -> Ordering {
    let by = |&(column, is_descending): &(usize, bool)| match is_descending {
        true => other[column].cmp(&one[column]),
        false => one[column].cmp(&other[column]),
    };
    columns.iter().map(by).find(|order| order.is_ne()).unwrap_or_else(|| one.cmp(other))
}
