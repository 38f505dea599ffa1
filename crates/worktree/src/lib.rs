//! Internal to review-cycle.
