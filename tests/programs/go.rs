//! Security fixes in Go, checked by running the program.
