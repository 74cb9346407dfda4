//! Satisfiability over inputs that each have a few values: unit propagation and splitting, as in DPLL.

use fixedbitset::FixedBitSet;

use crate::model::{Budget, Result};

/// For each input, the values that it may have, by their positions.
pub type Region = Vec<FixedBitSet>;

#[derive(Clone, Debug)]
pub enum Goal {
    /// The input has one of these values.
    Among(usize, FixedBitSet),
    All(Vec<Goal>),
    Any(Vec<Goal>),
}

impl Goal {
    pub fn constant(holds: bool) -> Goal {
        if holds { Goal::All(Vec::new()) } else { Goal::Any(Vec::new()) }
    }

    /// Holds everywhere but in the region.
    pub fn outside(region: &Region) -> Goal {
        Goal::Any(region.iter().enumerate().map(|(input, values)| Goal::Among(input, complement(values))).collect())
    }

    /// A part of `region` in all of which the goal holds, if it holds anywhere there.
    pub fn solve(&self, region: &Region, budget: &Budget) -> Result<Option<Region>> {
        let mut waiting = vec![(self.within(region), region.clone())];
        while let Some((goal, mut region)) = waiting.pop() {
            budget.check()?;
            let parts = match &goal {
                Goal::All(parts) if parts.is_empty() => return Ok(Some(region)),
                Goal::All(parts) => &parts[..],
                _ => std::slice::from_ref(&goal),
            };
            let mut has_units = false;
            for part in parts {
                if let Goal::Among(input, values) = part {
                    region[*input].intersect_with(values);
                    has_units = true;
                }
            }
            if has_units {
                waiting.extend(region.iter().all(|values| !values.is_clear()).then(|| (goal.within(&region), region)));
            } else if let Some((input, values)) =
                parts.iter().min_by_key(|part| part.width()).and_then(Goal::first_test)
            {
                for half in [complement(values), values.clone()] {
                    let mut region = region.clone();
                    region[input].intersect_with(&half);
                    waiting.push((goal.within(&region), region));
                }
            }
        }
        Ok(None)
    }

    /// Whether it can be seen, test by test, to hold in all of the region.
    pub fn holds_in(&self, region: &Region) -> bool {
        match self {
            Goal::Among(input, values) => region[*input].is_subset(values),
            Goal::All(parts) => parts.iter().all(|part| part.holds_in(region)),
            Goal::Any(parts) => parts.iter().any(|part| part.holds_in(region)),
        }
    }

    /// The goal without the tests that the region settles. Neighbouring tests of one input are merged.
    pub fn within(&self, region: &Region) -> Goal {
        let (parts, is_all) = match self {
            Goal::Among(input, values) if region[*input].is_subset(values) => return Goal::constant(true),
            Goal::Among(input, values) if region[*input].is_disjoint(values) => return Goal::constant(false),
            Goal::Among(..) => return self.clone(),
            Goal::All(parts) => (parts, true),
            Goal::Any(parts) => (parts, false),
        };
        let mut kept = Vec::new();
        for part in parts {
            match (part.within(region), is_all) {
                (Goal::All(inner), true) | (Goal::Any(inner), false) => kept.extend(inner),
                (Goal::All(inner) | Goal::Any(inner), _) if inner.is_empty() => return Goal::constant(!is_all),
                (other, _) => kept.push(other),
            }
        }
        kept.dedup_by(|later, earlier| match (earlier, later) {
            (Goal::Among(input, values), Goal::Among(same, more)) if input == same => {
                if is_all {
                    values.intersect_with(more)
                } else {
                    values.union_with(more)
                }
                true
            }
            _ => false,
        });
        match is_all {
            _ if kept.len() == 1 => kept.remove(0),
            true => Goal::All(kept),
            false => Goal::Any(kept),
        }
    }

    fn width(&self) -> usize {
        if let Goal::All(parts) | Goal::Any(parts) = self { parts.len() } else { 1 }
    }

    fn first_test(&self) -> Option<(usize, &FixedBitSet)> {
        match self {
            Goal::Among(input, values) => Some((*input, values)),
            Goal::All(parts) | Goal::Any(parts) => parts.first()?.first_test(),
        }
    }
}

fn complement(values: &FixedBitSet) -> FixedBitSet {
    let mut others = values.clone();
    others.toggle_range(..);
    others
}
