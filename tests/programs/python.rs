//! Security fixes in Python, checked by running the program.
