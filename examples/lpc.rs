//! Dresses a character from a folder of Liberated Pixel Cup sheets, in the layout of LPC Revised,
//! and draws it in four directions through every animation.
//!
//!     cargo run --example lpc -- FOLDER [CODE]

use quarrel::{Atlas, Character, Color, Error, Mode, Renderer, Scene, Streamer, Wardrobe};

/// Pixels from one figure to the next.
const PITCH: u32 = 96;
const MOMENTS: u32 = 3;

fn main() -> std::process::ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            2.into()
        },
        |()| 0.into(),
    )
}

fn run() -> quarrel::Result {
    let mut arguments = std::env::args_os().skip(1);
    let folder = arguments.next().ok_or(Error::Invalid("usage: lpc FOLDER [CODE]".into()))?;

    // A game would keep the manifest that `quarrel wardrobe FOLDER` writes, so that its codes last.
    let draft = Wardrobe::draft(&folder, None, None)?;
    let atlas = Atlas::new();
    let streamer = Streamer::new(&atlas, 32 << 20);
    let wardrobe = Wardrobe::in_folder(&streamer, draft.manifest, &folder)?;

    let outfit = match arguments.next() {
        Some(code) => wardrobe.outfit(&code.to_string_lossy())?,
        None => {
            let mut outfit = wardrobe.plain_outfit();
            let usual = ["legs", "feet", "torso", "eyes", "hair", "shield", "sword"];
            for slot in wardrobe.slots().filter(|slot| usual.contains(slot)) {
                outfit.step_option(slot, 1)?;
            }
            outfit
        }
    };
    println!("Code {outfit}");
    for slot in wardrobe.slots() {
        let (worn, count) =
            (outfit.option(slot)?.unwrap_or("nothing"), wardrobe.options(slot)?.len());
        println!("  {slot} ({count} to choose from): {worn}");
    }

    let rows = wardrobe.animations().len() as u32;
    let mut scene = Scene::new(&atlas, [4 * MOMENTS * PITCH, rows * PITCH])?;
    scene.set_background(Color::hex(0x56687e));
    let mut character = Character::new(outfit);
    for (row, animation) in (0..).zip(wardrobe.animations()) {
        for column in 0..4 * MOMENTS {
            let ways = [[0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 0.0]];
            character.face(ways[(column / MOMENTS) as usize]);
            character.play(animation, f64::from(column % MOMENTS) * 0.2)?;
            let feet = [column * PITCH + PITCH / 2, row * PITCH + PITCH * 5 / 6].map(f64::from);
            scene.draw_character(character.sprite().at(feet), &mut character)?;
        }
    }

    let path = std::env::temp_dir().join("quarrel-lpc.png");
    Renderer::new(Mode::Auto)?.render(&scene)?.save(&path)?;
    let stats = streamer.stats();
    println!("Drew {} from {} of {} sheets", path.display(), stats.loads, draft.added);
    Ok(())
}
