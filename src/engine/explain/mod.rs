//! Explanations. `proof` finds why a fact holds, trying the clause instances from `instances`. `why_not` finds the
//! literal at which a condition fails.

mod instances;
pub mod proof;
pub mod why_not;
