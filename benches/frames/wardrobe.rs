//! Opening a large wardrobe, and changing clothes at 60 Hz.

use std::path::Path;
use std::time::{Duration, Instant};

use quarrel::*;

const SLOTS: usize = 10;
const FRAME: Duration = Duration::from_micros(16_667);
const CHANGES: usize = 40;

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    opening(folder.path())?;
    changing(folder.path())
}

/// Every option has sheets of its own, for three animations of LPC's size.
fn manifest(options: usize) -> String {
    let slot = |slot: usize| {
        let option = |number: usize| {
            let sheets = format!(r#"[{{"path": "{slot}-{number}-{{animation}}.png"}}]"#);
            format!(r#"{{"number": {number}, "name": "{number}", "sheets": {sheets}}}"#)
        };
        let options = Vec::from_iter((1..=options).map(option)).join(",");
        format!(r#"{{"number": {slot}, "name": "{slot}", "options": [{options}]}}"#)
    };
    let animation = |name: &str| format!(r#"{{"name": "{name}", "columns": [0,1,2,3,4,5,6,7]}}"#);
    format!(
        r#"{{"version": 1, "cell": [64, 64], "directions": ["up", "left", "down", "right"],
            "animations": [{}], "slots": [{}]}}"#,
        ["walk", "idle", "slash"].map(animation).join(","),
        Vec::from_iter((1..=SLOTS).map(slot)).join(",")
    )
}

fn opening(folder: &Path) -> Result {
    let path = folder.join("large.json");
    std::fs::write(&path, manifest(10_000 / SLOTS))?;
    let mut decoded = 0;
    let ms = crate::median_ms(|| {
        let (streamer, began) = (Streamer::new(&Atlas::new(), 32 << 20), Instant::now());
        let _wardrobe = Wardrobe::open(&streamer, &path)?;
        let taken = began.elapsed();
        decoded += streamer.progress().total;
        Ok(taken)
    })?;
    let ratio = ms / crate::reference_on_light_ms()?;
    println!(
        "Opening 10,000 options (30,000 sheets): {decoded} images decoded, {ms:.1} ms, \
         {ratio:.2}x the reference on light"
    );
    Ok(())
}

/// 8 by 4 cells of 64, each with a speckled oval about as large as an LPC body.
fn sheet(seed: u64) -> Result<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let ramp: [Color; 6] = std::array::from_fn(|_| Color::hex(random.u32(..1 << 24)));
    let color =
        |at: IVec2| match ((at % 64 - IVec2::new(32, 38)) * IVec2::new(3, 2)).length_squared() {
            ..2304 => ramp[random.usize(..ramp.len())],
            _ => Color::TRANSPARENT,
        };
    Image::from_fn([512, 256], color)?.encode()
}

fn changing(folder: &Path) -> Result {
    for slot in 1..=SLOTS {
        let png = sheet(slot as u64)?;
        for number in 1..=CHANGES {
            std::fs::write(folder.join(format!("{slot}-{number}-walk.png")), &png)?;
        }
    }
    for (what, changed) in [("one item", 1), ("all ten items", SLOTS)] {
        let mut scene = Scene::new(&Atlas::new(), [128, 128])?;
        let streamer = Streamer::new(scene.atlas(), 32 << 20);
        let wardrobe = Wardrobe::in_folder(&streamer, manifest(CHANGES), folder)?;
        let code = |number: usize| {
            let field = |slot: usize| if slot < changed { number } else { 1 }.to_string();
            Vec::from_iter((0..SLOTS).map(field)).join("-")
        };
        let mut character = Character::new(wardrobe.outfit(&code(1))?);
        scene.draw_character(character.sprite(), &mut character)?;
        streamer.set_loading(Loading::Background);

        let (mut waits, mut busy) = (Vec::new(), Vec::new());
        for number in 2..=CHANGES {
            character.dress(wardrobe.outfit(&code(number))?)?;
            for late in 0.. {
                let began = Instant::now();
                scene.clear();
                streamer.update().pop().map_or(Ok(()), Err)?;
                let dressing =
                    scene.draw_character(character.sprite().at([64.0, 64.0]), &mut character)?;
                busy.push(began.elapsed());
                std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
                if dressing == Dressing::Done {
                    waits.push(late);
                    break;
                }
            }
        }
        waits.sort_unstable();
        busy.sort_unstable();
        println!(
            "Changing {what} (512x256 sheets from disk): shown {} frames later at 60 Hz, \
             {} at worst; the frame's thread spends {:.1}% of a frame",
            waits[waits.len() / 2],
            waits[waits.len() - 1],
            busy[busy.len() / 2].div_duration_f64(FRAME) * 100.0
        );
    }
    Ok(())
}
