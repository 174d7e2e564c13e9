//! Aiming shots that fall.
