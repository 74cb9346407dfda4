//! Indexes, plans, the crepe programs and proofs.
