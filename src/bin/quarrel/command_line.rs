//! The commands, and what they share.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use quarrel::tools::FileBatch;
use quarrel::{Error, Result};

use crate::{compare, demo, doctor, render, turn, wardrobe};

/// A sprite renderer for pixel-art games that draws the same bytes on every GPU and on the CPU.
///
/// With no command it opens the demo. It honours wgpu's environment variables, such as WGPU_BACKEND.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the demo window
    Demo(demo::command::Options),
    /// Draw a scene file without a window
    Render(render::Options),
    /// Draw a scene file with every renderer on every adapter, and show any difference
    Compare(compare::Options),
    /// Check each adapter against the reference
    Doctor(doctor::Options),
    /// Write a sheet of an image's rotations, or an animated preview of them
    Turn(turn::Options),
    /// Draft a wardrobe's manifest from a folder of sheets
    Wardrobe(wardrobe::Options),
}

/// The exit status when a check finds something wrong.
const FOUND_FAULT: u8 = 1;
/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

pub fn run() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("quarrel=warn"))
        .init();
    let all_is_well = match Arguments::parse().command {
        Some(Command::Render(options)) => render::run(&options).map(|()| true),
        Some(Command::Compare(options)) => compare::run(&options),
        Some(Command::Doctor(options)) => doctor::run(&options),
        Some(Command::Turn(options)) => turn::run(&options).map(|()| true),
        Some(Command::Wardrobe(options)) => wardrobe::run(&options).map(|()| true),
        Some(Command::Demo(options)) => demo::command::run(&options).map(|()| true),
        None => demo::command::run(&Default::default()).map(|()| true),
    };
    match all_is_well {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => FOUND_FAULT.into(),
        Err(error) => {
            warn(format_args!("error: {error}"));
            BAD_INPUT.into()
        }
    }
}

/// Prints a line. A full stream is an error, but a reader that has left, as `head` does, is not.
pub fn say(line: impl Display) -> Result {
    let mut stream = io::stdout().lock();
    match writeln!(stream, "{line}").and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from(error).within("standard output"))
        }
        _ => Ok(()),
    }
}

/// Prints a line on standard error. If that fails, there is nowhere left to say so.
pub fn warn(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Fails if writing `output` would replace one of `inputs`.
pub fn spare_inputs(output: &Path, inputs: &[PathBuf]) -> Result {
    let target = output.canonicalize().ok();
    match inputs.iter().find(|input| target.is_some() && input.canonicalize().ok() == target) {
        Some(input) => {
            Err(Error::invalid(format!("{} is an input: choose another output", input.display())))
        }
        None => Ok(()),
    }
}

/// Fails if a picture may not be saved as `output`, so that no work is done in vain.
pub fn check_image_output(output: &Path, inputs: &[PathBuf]) -> Result {
    spare_inputs(output, inputs)?;
    FileBatch::check_image_path(output)
}
