//! The model of a program: its files, and what their names refer to.
//!
//! Internal to review-cycle: the command line is the product's only interface.

pub mod dependencies;
pub mod imports;
pub mod names;
pub mod packages;
pub mod project;
pub mod records;
pub mod routes;
pub mod sql;
pub mod workers;
