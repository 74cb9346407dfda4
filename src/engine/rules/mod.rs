//! Rule bodies as the engine sees them, and what can be worked out about one without any facts.
//!
//! `subgoal` has the parts of a body, and `safety` checks that they bind every variable. `reading` has the three ways
//! to treat missing values, `functions` the built-ins, and `accumulator` the aggregates. `mask` and `vars`
//! are sets of columns and of variables, and `share` is one core's part of a job.

pub mod accumulator;
pub mod functions;
pub mod mask;
pub mod reading;
pub mod safety;
pub mod share;
pub mod subgoal;
pub mod vars;
