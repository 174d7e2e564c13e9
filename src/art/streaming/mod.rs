//! Art that is loaded when it is first wanted.
