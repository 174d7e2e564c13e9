use super::Transcript;
use crate::*;

const SIZE: [u32; 2] = [32, 24];
const SWAY: &str = "
    struct Params { by: f32 }
    fn effect(texel: Texel, params: Params) -> vec4f {
        return source(texel.at + vec2(params.by + texel.time, 0.0));
    }";

/// A scene with something of every kind, in which each number below changes one thing.
struct World {
    scene: Scene,
    frame: Frame,
    effect: Effect,
    surface: Surface,
    batch: Batch,
    pool: Pool,
    look: Look,
    knobs: [u8; KNOBS],
}

const KNOBS: usize = 16;
/// Changes to what outlives a frame, which come after the knobs.
const CHANGES: usize = KNOBS + 7;

fn noise(size: [u32; 2], rng: &mut fastrand::Rng) -> Result<Image> {
    Image::from_fn(size, |_| Color::hex(rng.u32(..1 << 24)))
}

impl World {
    fn new(rng: &mut fastrand::Rng) -> Result<Self> {
        let atlas = Atlas::new();
        let frame = atlas.add_frame(&noise([6, 6], rng)?.into(), 0.0)?;
        let mut pool = Pool::new(&atlas, 1000)?;
        let look = pool.add_look(frame)?;
        pool.spawn(0.0, Shot::new(look).at([4.0, 20.0]).velocity([4.0, 0.0]).life(99.0))?;
        Ok(Self {
            scene: Scene::new(&atlas, SIZE)?,
            effect: Effect::new("sway", SWAY)?,
            surface: Surface::new(&atlas, [8, 8])?,
            batch: Batch::new(&atlas),
            knobs: [0; KNOBS],
            frame,
            pool,
            look,
        })
    }

    fn change(&mut self, what: usize, rng: &mut fastrand::Rng) -> Result {
        let (atlas, at) = (self.scene.atlas().clone(), [rng.i32(0..32), rng.i32(0..24)]);
        match what.checked_sub(KNOBS) {
            None => self.knobs[what] ^= 1,
            Some(0) => atlas.replace_rect(self.frame, [2, 2], &noise([2, 2], rng)?)?,
            Some(1) => atlas.replace(self.frame, &noise([6, 6], rng)?.into(), 0.0)?,
            Some(2) => atlas.set_time(rng.u8(..3).into())?,
            Some(3) => self.effect.set("by", f32::from(rng.u8(..3)))?,
            Some(4) => self.effect.replace(&SWAY.replace("0.0", ["0.0", "1.0"][rng.usize(..2)]))?,
            Some(5) => {
                self.batch.clear();
                self.batch.add(Sprite::new(self.frame).at(at))?;
            }
            _ => _ = self.pool.spawn(0.0, Shot::new(self.look).at(at).life(99.0))?,
        }
        Ok(())
    }

    fn record(&mut self) -> Result<DrawList> {
        let Self { scene, effect, surface, batch, pool, knobs, .. } = self;
        let (sprite, mut knobs) = (Sprite::new(self.frame), knobs.iter().copied());
        let mut knob = || f64::from(knobs.next().unwrap());
        let grey = |knob: f64| Color::hex(0x606060 << knob as u32);
        scene.clear();
        scene.set_background(grey(knob()));
        scene.set_camera(Camera::gliding([knob() / 2.0, 0.0]).with_zoom(1.0 + knob()))?;
        let lighting = Lighting::new(grey(knob())).sun(Sun::new(knob(), 1.5));
        let (is_lit, light) = (knob() == 0.0, Light::new(20.0).at([knob() * 9.0, 3.0]));
        let light = light.color(grey(knob()));
        scene.set_lighting(is_lit.then_some(lighting))?;
        if is_lit {
            scene.draw_light(light)?;
        }
        scene.draw(sprite.at([6.0 + knob(), 6.0]).tint(grey(knob())).casts(knob() == 0.0))?;
        scene.draw_with(effect, sprite.at([16, 6]))?;
        let inside = sprite.at([3.0 + knob(), 4.0]);
        surface.draw(|view| view.draw(inside))?;
        scene.set_clip(Rect::new(0, 0, 32, 24 - 12 * knob() as u32));
        scene.draw(Sprite::new(surface.frame()).at([24, 12]))?;
        scene.draw_batch(batch, 0)?;
        scene.draw_pool(pool, 1.0 + knob(), 0)?;
        if knob() == 1.0 {
            scene.filter(effect)?;
        }
        if knob() == 1.0 {
            scene.filter_screen(effect)?;
        }
        Ok(scene.list_on(UVec2::from(SIZE) * 2))
    }
}

#[test]
fn transcripts_differ_where_pictures_do_and_not_where_nothing_has_changed() -> Result {
    let rng = &mut fastrand::Rng::with_seed(1);
    let (mut world, mut renderer) = (World::new(rng)?, Renderer::new(Mode::Cpu)?);
    let mut look = |world: &mut World| -> Result<_> {
        let (list, mut transcript, mut canvas) =
            (world.record()?, Transcript::default(), Canvas::new());
        transcript.take_down(&list);
        renderer.draw_list(&list, &mut canvas)?;
        Ok((transcript, pollster::block_on(canvas.screenshot(UVec2::from(SIZE) * 2))?))
    };
    let (mut last, mut was_seen) = (look(&mut world)?, [false; CHANGES]);
    for step in 0..1500 {
        let what = rng.usize(..CHANGES);
        world.change(what, rng)?;
        let new = look(&mut world)?;
        was_seen[what] |= new.1 != last.1;
        assert!(new.0 != last.0 || new.1 == last.1, "change {what} was missed at step {step}");
        last = look(&mut world)?;
        assert!(last == new, "a still frame seems to move after change {what}, at step {step}");
    }
    assert_eq!(was_seen, [true; CHANGES]);
    Ok(())
}
