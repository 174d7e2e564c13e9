//! The recipes of `docs/lights.md`.
