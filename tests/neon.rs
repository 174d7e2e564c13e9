//! The parity tests' scenes on the CPU alone. .ci/neon runs this on aarch64.

#[path = "parity/characters.rs"]
mod characters;
#[path = "parity/extremes.rs"]
mod extremes;
#[path = "parity/passes.rs"]
mod passes;
#[path = "parity/projectiles.rs"]
mod projectiles;
#[path = "support/random.rs"]
mod random;
#[path = "parity/sprites.rs"]
mod sprites;
#[path = "parity/world.rs"]
mod world;

use quarrel::*;

type Case = (&'static str, fn() -> Result<Scene>);

fn golden(name: &str) -> String {
    format!("{}/tests/goldens/{name}.png", env!("CARGO_MANIFEST_DIR"))
}

fn is_the_reference(name: &str, scene: &Scene) -> Result {
    let [got, want] = [Mode::Cpu, Mode::Reference].map(|mode| {
        let mut canvas = Canvas::new();
        Renderer::new(mode)?.draw(scene, &mut canvas)?;
        canvas.read()
    });
    assert_eq!(Difference::between(&got?, &want?), None, "{name}");
    Ok(())
}

/// The renderer makes this same call to choose its instructions.
#[test]
fn the_simd_level_is_neon() {
    let level = format!("{:?}", fearless_simd::Level::new());
    assert!(level.starts_with("Neon"), "it is {level}");
}

#[test]
fn the_goldens_hold() -> Result {
    let cases =
        [sprites::CASES, passes::CASES, projectiles::CASES, characters::CASES, world::CASES];
    for (name, scene) in cases.into_iter().flatten() {
        let scene = scene()?;
        is_the_reference(name, &scene)?;
        check_golden(&scene, golden(name))?;
    }
    // This build has no window, so the enlarged frame is put on black here.
    let mut canvas = Canvas::new();
    Renderer::new(Mode::Cpu)?.draw(&passes::gliding()?, &mut canvas)?;
    let screen = pollster::block_on(canvas.screenshot([300, 170]))?;
    let on_black = screen.pixels().iter().map(|pixel| pixel.with_alpha(255)).collect();
    let want = Image::open(golden("gliding-window"))?;
    assert_eq!(Difference::between(&Image::new(screen.size(), on_black)?, &want), None);
    Ok(())
}

#[test]
fn random_scenes_are_the_reference() -> Result {
    (0..100).try_for_each(|seed| {
        is_the_reference(&format!("seed {seed}"), &random::scene(seed, seed % 2 == 0)?)
    })
}

#[test]
fn extremes_are_the_reference() -> Result {
    let mut cases = extremes::CASES.iter().chain(extremes::PILES);
    cases.try_for_each(|(name, scene)| is_the_reference(name, &scene()?))
}
