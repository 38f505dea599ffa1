//! Security fixes in JavaScript and TypeScript, checked by running the program.
