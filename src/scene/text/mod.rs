//! Bitmap text.
