//! Synthetic rows, each a crossover of two real ones. Labelled by the teachers, they show the student what lies between
//! the examples.

use fastrand::Rng;

use super::column::BinnedColumn;
use super::problem::Problem;
use crate::learn::induction::evidence::rows;
use crate::model::Value;

/// The share of its cells that a row takes from its second parent.
const CROSSED: f32 = 0.3;

/// For each made-up row, the two real rows that are its parents.
pub struct Crossings(Vec<[usize; 2]>);

impl Crossings {
    pub fn new(real: usize, synthetic: usize) -> Crossings {
        let mut rng = Rng::with_seed(0);
        Crossings((0..synthetic).map(|nth| [nth % real, rng.usize(..real)]).collect())
    }

    /// The column's cells in the made-up rows. `real` are its cells for `objects`.
    pub fn cells(&self, column: &BinnedColumn, real: &[u8], objects: &[usize], problem: &Problem) -> Vec<u8> {
        if let BinnedColumn::Flag(probe) = column
            && let Some((left, comparator, right)) = problem.sides(probe)
        {
            let donors = self.donors(left.name).zip(self.donors(right.name));
            return donors.map(|(a, b)| left.cells[objects[a]].versus(comparator, right.cells[objects[b]])).collect();
        }
        self.donors(column.root()).map(|donor| real[donor]).collect()
    }

    /// For each synthetic row, the parent that supplies this column's cell. Columns with the same `root` feature use
    /// the same parent, so they never contradict each other.
    fn donors(&self, root: Value) -> impl Iterator<Item = usize> {
        let mut rng = rows::rng_of(root);
        self.0.iter().map(move |parents| parents[usize::from(rng.f32() < CROSSED)])
    }
}
