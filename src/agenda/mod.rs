//! Opinions about order, and the search for the most plausible agenda.
//!
//! This follows Barnett, "Combining Opinions About the Order of Rule Execution" (1991). The most plausible order is the
//! one that overrules the least weight of opinions, which is the minimum feedback arc set problem. Items are numbered
//! from 0, and their "given order" is that of their numbers.
//!
//! | File | Job |
//! |---|---|
//! | `opinions` | opinions, and the plausibility (Pl) and belief (Bel) of an order |
//! | `plan`, `component` | planning and replanning; which method each component gets |
//! | `graph` | the net opinion on each pair, in whole numbers; components; topological sorts |
//! | `proof` | lower bounds from cycles, and the exact search over subsets |
//! | `matrix`, `memetic` | Barnett's FIND-AGENDA with SIMD, and a genetic search around it, for dense components |
//! | `line`, `cuts` | FIND-AGENDA, annealing and moves of whole groups, for sparse ones |
//! | `pace` | when a search stops |

mod component;
mod cuts;
mod graph;
mod line;
mod matrix;
mod memetic;
mod opinions;
mod pace;
mod plan;
mod proof;
#[cfg(test)]
mod tests;

pub use opinions::{Belief, Item, MAX_OPINIONS, Opinions, Primitive, RankingScope, Weight};
pub use plan::{Agenda, Effort, Replanned};
