//! Lines, boxes, circles and panels.
