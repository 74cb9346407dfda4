//! Learning: bounds, explanations, discovery, refinement and induction.
