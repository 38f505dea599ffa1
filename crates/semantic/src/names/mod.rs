//! What a name or `a.b.c` refers to.
//!
//! `lookup` takes one step, from a name to the scope that defines it, in whichever file. `symbols`
//! follows definitions to their end, and `constants` puts text together from what it finds there.

mod callees;
mod classes;
mod constants;
mod lookup;
mod readings;
mod symbols;

pub use classes::ClassRef;
pub use lookup::{Binding, Target};
pub use symbols::{Symbol, spelled};
