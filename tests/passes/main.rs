//! Draw lists, surfaces, effects, lights, batches, source rectangles, blend modes and zoom, each held against a
//! plainer way to the same picture. No GPU is needed: `tests/parity` holds GPUs to these bytes.

mod atlas;
mod batches;
mod effects;
mod failures;
mod lights;
mod modes;
mod recipes;
mod shortcuts;
mod source;
mod surfaces;
mod threads;
mod zoom;

use fastrand::Rng;
use quarrel::*;

const SIZE: UVec2 = UVec2::new(96, 64);

fn render(scene: &Scene) -> Image {
    let [fast, plain] = [Mode::Cpu, Mode::Reference]
        .map(|mode| Renderer::new(mode).unwrap().render(scene).unwrap());
    assert_eq!(Difference::between(&fast, &plain), None, "the CPU renderers disagree");
    fast
}

/// The picture of whatever `record` draws on a blank scene.
fn picture(atlas: &Atlas, size: UVec2, record: impl FnOnce(&mut Scene) -> Result) -> Image {
    let mut scene = Scene::new(atlas, size).unwrap();
    record(&mut scene).unwrap();
    render(&scene)
}

#[track_caller]
fn assert_same(got: &Image, want: &Image, what: impl std::fmt::Debug) {
    assert_eq!(Difference::between(got, want), None, "{what:?}");
}

/// Noise with holes, and with `sheer`, translucent texels too.
fn noise(rng: &mut Rng, size: impl Into<UVec2>, sheer: bool) -> Image {
    let texel = |_| match rng.u8(..5) {
        0 => Color::TRANSPARENT,
        1 if sheer => Color::hex(rng.u32(..1 << 24)).with_alpha(rng.u8(1..)),
        _ => Color::hex(rng.u32(..1 << 24)),
    };
    Image::from_fn(size, texel).unwrap()
}

fn flat(size: [u32; 2], color: Color) -> Image {
    Image::from_fn(size, |_| color).unwrap()
}

fn add(atlas: &Atlas, image: Image) -> Sprite {
    Sprite::new(atlas.add_frame(&image.into(), 0.0).unwrap())
}

fn at_corner(frame: Frame) -> Sprite {
    Sprite::new(frame).pivot([0.0, 0.0])
}

/// Turned, scaled and flipped sprites round a rectangle, with their indices as ids.
fn crowd(atlas: &Atlas, rng: &mut Rng, count: u64, area: Rect, sheer: bool) -> Vec<Sprite> {
    let art = [[9, 5], [4, 12], [16, 16]].map(|size| add(atlas, noise(rng, size, sheer)));
    let sprite = |id| {
        let at = IVec2::new(
            rng.i32(area.min.x - 8..area.max.x + 8),
            rng.i32(area.min.y - 8..area.max.y + 8),
        );
        let sprite =
            art[rng.usize(..3)].at(at).flip_x(rng.bool()).sort_offset(rng.i32(0..3)).id(id);
        if rng.bool() {
            sprite.angle(rng.f64() * 7.0).scale([0.5 + rng.f64(), 1.0])
        } else {
            sprite
        }
    };
    (0..count).map(sprite).collect()
}

fn draw_all(scene: &mut Scene, sprites: &[Sprite]) -> Result {
    sprites.iter().try_for_each(|&sprite| scene.draw(sprite))
}

fn canvas() -> Rect {
    Rect::new(0, 0, SIZE.x, SIZE.y)
}

/// What picking gives at every third pixel.
fn picks(scene: &Scene) -> Vec<Option<Pick>> {
    let pixels = Rect::new(0, 0, scene.size().x, scene.size().y).pixels().step_by(3);
    pixels.map(|pixel| scene.pick(pixel.as_dvec2() + 0.5).unwrap()).collect()
}

#[track_caller]
fn assert_saves(scene: &Scene) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    scene.save(&path).unwrap();
    assert_same(&render(SceneFile::open(path).unwrap().record().unwrap()), &render(scene), "saved");
}
