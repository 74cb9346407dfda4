//! Text to statements and back. It never knows what a name means: callers say, through [`Names`].

mod statement;

pub use statement::{
    Adoption, AgendaItems, Discovery, Forgettable, Goal, Lesson, Lookup, Moment, Names, Ordering, Role, Statement,
    StepRef, Written,
};
