//! Builds and runs small programs before and after their fixes.
