//! The built-in reviewer and fixer. Reads through `cycle::change::Tree` and does no I/O.
//!
//! Internal to review-cycle: the command line is the product's only interface.
