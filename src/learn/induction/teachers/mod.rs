//! Models that are too large to read give each row its chances, and cross-validation weighs them.

pub mod blend;
pub mod calibration;
pub mod diagnosis;
pub mod linear;
pub mod trees;
pub mod validation;
