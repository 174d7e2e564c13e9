//! The turning stage.

use super::{Setup, Stage};

pub fn new(_: &Setup<'_>) -> quarrel::Result<Box<dyn Stage>> {
    Err(quarrel::Error::Invalid("this stage is not written yet".into()))
}
