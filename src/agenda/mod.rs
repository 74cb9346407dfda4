//! Opinions about order, and the search for the most plausible agenda.
