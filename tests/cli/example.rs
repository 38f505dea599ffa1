//! The bundled example.
