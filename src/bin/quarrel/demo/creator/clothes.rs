//! The wardrobe that is built into the program.

use quarrel::{Loading, Result, Streamer, Wardrobe};

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wardrobe/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = files!(
    "wardrobe.json"
    "body/elf.png" "body/human.png" "body/orc.png" "cape/ragged.behind.png"
    "cape/ragged.front.png" "cape/royal.behind.png" "cape/royal.front.png" "eyes/bright.png"
    "eyes/keen.png" "eyes/merry.png" "feet/boots.png" "feet/slippers.png" "hair/bearded.png"
    "hair/curly.png" "hair/long.png" "hair/ponytail.png" "hair/short.png" "hat/cap.png"
    "hat/helm.png" "hat/straw.png" "hat/wizard.png" "legs/greaves.png" "legs/skirt.png"
    "legs/trousers.png" "torso/jerkin.png" "torso/plate.png" "torso/robe.png" "torso/tunic.png"
    "weapon/bow.png" "weapon/staff.png" "weapon/sword.png"
);

pub fn open(streamer: &Streamer) -> Result<Wardrobe> {
    let file = |path: &str| FILES.iter().find(|file| file.0 == path).map(|file| file.1);
    Wardrobe::in_memory(streamer, FILES[0].1, file)
}

/// Begins a frame. A stage that plays itself waits for its art, so that every run looks the same.
pub fn stream(streamer: &Streamer, unattended: bool) -> Result {
    streamer.set_loading(if unattended { Loading::Wait } else { Loading::Background });
    streamer.update().pop().map_or(Ok(()), Err)
}
