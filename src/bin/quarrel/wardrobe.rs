//! `quarrel wardrobe`

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use quarrel::{Atlas, Error, Result, Streamer, UVec2, Wardrobe};

const MANIFEST: &str = "wardrobe.json";
/// Where a draft goes when there is a manifest already.
const REDRAFT: &str = "wardrobe.new.json";

#[derive(clap::Args)]
pub struct Options {
    /// Holds SLOT/OPTION.png or SLOT/OPTION/ANIMATION.png, or is an LPC folder. The draft is its
    /// wardrobe.json; if that exists, it is added to, as wardrobe.new.json
    folder: PathBuf,
    /// The size of the body's cells, if it cannot be guessed
    #[arg(long, value_name = "WxH", value_parser = cell)]
    cell: Option<UVec2>,
    /// Print the draft instead of saving it
    #[arg(long)]
    print: bool,
}

fn cell(text: &str) -> Result<UVec2, &'static str> {
    let sides = text.split_once(['x', 'X']).unwrap_or((text, text));
    let size = sides.0.parse().ok().zip(sides.1.parse().ok());
    size.map(UVec2::from).ok_or("write a width and a height, as in 16x24")
}

pub fn run(options: &Options) -> Result {
    let path = options.folder.join(MANIFEST);
    let mut earlier = None;
    if path.exists() {
        // This names the file if anything is wrong with it.
        Wardrobe::open(&Streamer::new(&Atlas::new(), 0), &path)?;
        earlier = Some(std::fs::read(&path).map_err(in_file(&path))?);
    }
    let draft = Wardrobe::draft(&options.folder, earlier.as_deref(), options.cell)?;
    draft.notes.iter().for_each(|note| eprintln!("note: {note}"));
    if options.print {
        return crate::say(draft.manifest.trim_end());
    }
    let added = format!("{} sheet{}", draft.added, if draft.added == 1 { "" } else { "s" });
    match earlier {
        None => {
            create(&path, &draft.manifest)?;
            crate::say(format_args!("Wrote {} with {added}", path.display()))
        }
        Some(_) if draft.added == 0 => {
            crate::say(format_args!("There is nothing to add to {}", path.display()))
        }
        Some(_) => {
            let new = options.folder.join(REDRAFT);
            create(&new, &draft.manifest)?;
            let new = new.display();
            crate::say(format_args!("Wrote {new}, which adds {added}. Rename it to {MANIFEST}"))
        }
    }
}

/// Writes a whole file or none, and never over another.
fn create(path: &Path, text: &str) -> Result {
    let mut file = std::fs::File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Error::Invalid(format!("{} exists: rename or delete it first", path.display()))
        }
        _ => in_file(path)(error),
    })?;
    let written = file.write_all(text.as_bytes()).map_err(in_file(path));
    written.inspect_err(|_| _ = std::fs::remove_file(path))
}

fn in_file(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::File { path: path.to_owned(), cause: Box::new(error.into()) }
}
