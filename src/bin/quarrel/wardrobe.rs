//! `quarrel wardrobe`

use std::path::PathBuf;

use quarrel::tools::FileBatch;
use quarrel::{Atlas, Error, Result, Streamer, UVec2, Wardrobe};

const MANIFEST: &str = "wardrobe.json";
/// Where a draft goes when there is a manifest already.
const REDRAFT: &str = "wardrobe.new.json";

#[derive(clap::Args)]
pub struct Options {
    /// Holds SLOT/OPTION.png or SLOT/OPTION/ANIMATION.png, or is an LPC folder of any kind. The draft is its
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
        earlier = Some(std::fs::read(&path).map_err(|error| Error::from(error).in_file(&path))?);
    }
    let draft = Wardrobe::draft(&options.folder, earlier.as_deref(), options.cell)?;
    draft.notes.iter().for_each(|note| crate::warn(format_args!("note: {note}")));
    if options.print {
        return crate::say(draft.manifest.trim_end());
    }
    let added = format!("{} sheet{}", draft.added, if draft.added == 1 { "" } else { "s" });
    let mut files = FileBatch::new();
    let report = match earlier {
        None => {
            files.add_new(&path, &draft.manifest)?;
            format!("Wrote {} with {added}", path.display())
        }
        Some(_) if draft.added == 0 => format!("There is nothing to add to {}", path.display()),
        Some(_) => {
            let new = options.folder.join(REDRAFT);
            files.add_new(&new, &draft.manifest)?;
            format!("Wrote {}, which adds {added}. Rename it to {MANIFEST}", new.display())
        }
    };
    files.commit_then(|| crate::say(report))
}
