//! `quarrel doctor`

#[derive(clap::Args)]
pub struct Options {}

pub fn run(_: &Options) -> quarrel::Result<bool> {
    Err(quarrel::Error::Invalid("this command is not written yet".into()))
}
