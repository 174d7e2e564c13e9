//! `quarrel wardrobe`

#[derive(clap::Args)]
pub struct Options {}

pub fn run(_: &Options) -> quarrel::Result {
    Err(quarrel::Error::Invalid("this command is not written yet".into()))
}
