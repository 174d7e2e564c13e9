//! One process's share of a run: the cells that the command line asks for, and their results.

use std::fs::{self, File};
use std::io::BufWriter;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::Contestant;
use crate::common::art::Picture;
use crate::common::table::{Cell, Table};
use crate::common::timer::{self, Spread};
use crate::common::workload::{RECIPES, Recipe, Workload};
use crate::prepare;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: benches/peers/run [OPTIONS] [CONTESTANT...] [WORKLOAD...]

A CONTESTANT is the start of a name in the table, and a WORKLOAD is light, dense, wide, glow or mixed.
All are run by default.

  --seconds S     Time each cell for this long (default 2)
  --sprites N     Draw this many sprites in each workload
  --size WxH      Draw on a canvas of this size
  --trim          Cut clear borders off the art first, as a texture packer would
  --pictures DIR  Save each cell's first frame as a PNG
";

/// Starts each line of results that a child prints, since libraries may print too.
const CELL_MARK: &str = "cell";

pub struct Run {
    contestants: Vec<String>,
    recipes: Vec<Recipe>,
    budget: Duration,
    trim: bool,
    pictures: Option<PathBuf>,
    table: Table,
}

impl Run {
    /// Reads the command line, and exits if it is wrong or asks for help.
    pub fn from_args() -> Self {
        let mut args = pico_args::Arguments::from_env();
        if args.contains(["-h", "--help"]) {
            print!("{USAGE}");
            std::process::exit(0);
        }
        Self::parse(args).unwrap_or_else(|error| {
            eprint!("error: {error}\n\n{USAGE}");
            std::process::exit(2)
        })
    }

    fn parse(mut args: pico_args::Arguments) -> Result<Self> {
        let budget = args.opt_value_from_fn("--seconds", parse_seconds)?.unwrap_or(timer::BUDGET);
        let count: Option<NonZeroU32> = args.opt_value_from_str("--sprites")?;
        let size = args.opt_value_from_fn("--size", parse_size)?;
        let trim = args.contains("--trim");
        let pictures = args.opt_value_from_str("--pictures")?;

        let (mut recipes, mut contestants) = (Vec::new(), Vec::new());
        while let Some(word) = args.opt_free_from_str::<String>()? {
            match RECIPES.iter().find(|recipe| recipe.name == word) {
                Some(&recipe) => recipes.push(recipe),
                None if word.starts_with('-') => {
                    return Err(format!("unknown option '{word}'").into());
                }
                None => contestants.push(word),
            }
        }
        if recipes.is_empty() {
            recipes = RECIPES.to_vec();
        }
        for recipe in &mut recipes {
            recipe.count = count.map_or(recipe.count, |count| count.get() as usize);
            recipe.size = size.unwrap_or(recipe.size);
        }
        Ok(Self { contestants, recipes, budget, trim, pictures, table: Table::default() })
    }

    /// Whether the command line may want a contestant whose name starts with `family`.
    pub fn wants(&self, family: &str) -> bool {
        self.selects(family) || self.contestants.iter().any(|word| word.starts_with(family))
    }

    fn selects(&self, name: &str) -> bool {
        self.contestants.is_empty() || self.contestants.iter().any(|word| name.starts_with(word))
    }

    /// Times a contestant on each workload, if the command line wants it. `make` is called afresh for each.
    pub fn enter<C: Contestant>(
        &mut self,
        name: &str,
        adapter: &str,
        make: impl Fn(&Workload) -> Result<C>,
    ) -> Result {
        if !self.selects(name) {
            return Ok(());
        }
        for &recipe in &self.recipes {
            eprintln!("{name}: {}", recipe.name);
            let mut workload = Workload::new(recipe);
            if self.trim {
                workload.frames = workload.frames.iter().map(prepare::trimmed).collect();
            }
            let mut contestant = make(&workload)?;
            let timing = timer::measure(&mut contestant, &mut workload, self.budget);
            self.table.add(name, adapter, workload.name, &timing);
            if let Some(folder) = &self.pictures {
                workload.seek(0);
                contestant.draw(&workload.sprites);
                let path = folder.join(format!("{}-{name}.png", workload.name));
                save(&contestant.picture(), &path)
                    .map_err(|error| format!("{}: {error}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Runs a child with this process's arguments, and takes the cells that it reports.
    pub fn enter_child(&mut self, command: &mut Command) -> Result {
        let output = command.args(std::env::args_os().skip(1)).stderr(Stdio::inherit()).output();
        let output = output.map_err(|error| format!("cannot start {command:?}: {error}"))?;
        if !output.status.success() {
            return Err(format!("{command:?} ended with {}", output.status).into());
        }
        for line in String::from_utf8(output.stdout)?.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                [CELL_MARK, contestant, adapter, unit, workload, median, p99] => {
                    self.table.cells.push(Cell {
                        contestant: contestant.into(),
                        adapter: adapter.into(),
                        unit: unit.into(),
                        workload: workload.into(),
                        spread: Spread { median: median.parse()?, p99: p99.parse()? },
                    })
                }
                _ => eprintln!("{line}"),
            }
        }
        Ok(())
    }

    /// Prints a child's cells for [`Run::enter_child`] to read.
    pub fn report_to_parent(self) {
        for Cell { contestant, adapter, unit, workload, spread: Spread { median, p99 } } in
            self.table.cells
        {
            println!("{CELL_MARK}\t{contestant}\t{adapter}\t{unit}\t{workload}\t{median}\t{p99}");
        }
    }

    /// Prints the table, then fails if a word on the command line matched nothing in it.
    pub fn print_table(self) -> Result {
        if !self.table.cells.is_empty() {
            print!("{}", self.table);
        }
        let matched =
            |word: &str| self.table.cells.iter().any(|cell| cell.contestant.starts_with(word));
        match self.contestants.iter().find(|word| !matched(word)) {
            Some(word) => Err(format!("no contestant or workload called '{word}' was run").into()),
            None => Ok(()),
        }
    }
}

fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn parse_size(text: &str) -> Result<[u32; 2]> {
    let (width, height) = text.split_once('x').ok_or("expected a size such as 640x360")?;
    Ok([width.parse::<NonZeroU16>()?, height.parse()?].map(|side| side.get().into()))
}

/// Leaves alpha out: the background is opaque, and some peers keep no meaningful alpha.
fn save(picture: &Picture, path: &Path) -> Result {
    fs::create_dir_all(path.with_file_name(""))?;
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(
        &picture.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<u8>>(),
    )?;
    Ok(writer.finish()?)
}
