//! Security fixes in Java, checked by running the program.
