//! Layered characters.
