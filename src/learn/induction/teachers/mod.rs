//! The teachers: an ensemble of models, too large to read, that estimates each row's outcome probabilities.
//!
//! `blend` combines the rivals' vote with `trees` and `linear` models. `validation` weights them by cross-validation,
//! `calibration` turns their probabilities into error rates, and `diagnosis` decides whether to distil them at all.

pub mod blend;
pub mod calibration;
pub mod diagnosis;
pub mod linear;
pub mod trees;
pub mod validation;
