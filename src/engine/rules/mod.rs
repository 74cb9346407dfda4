//! Rule bodies as the engine sees them, and what can be said of one without any facts.

pub mod functions;
pub mod mask;
pub mod reading;
pub mod safety;
pub mod subgoal;
pub mod vars;
