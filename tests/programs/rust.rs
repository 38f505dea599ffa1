//! Security fixes in Rust, checked by running the program.
