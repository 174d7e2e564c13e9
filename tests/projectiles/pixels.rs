//! Targets are exactly the pixels that are drawn.

use crate::*;

const INKS: [Color; 3] = [Color::hex(0x204060), Color::hex(0x80a0c0), Color::hex(0xf0d010)];

/// Opaque art with holes, drawn in any way at all, perhaps as a figure.
pub struct Drawing {
    pub sprite: Sprite,
    pub parts: Vec<Part>,
}

impl Drawing {
    pub fn random(rng: &mut Rng, atlas: &Atlas) -> Self {
        let frame = |rng: &mut Rng| {
            let size = [rng.u32(1..14), rng.u32(1..14)];
            let image =
                Image::from_fn(size, |_| INKS.get(rng.usize(..5)).copied().unwrap_or_default());
            atlas.add_frame(&image.unwrap().into(), 0.0).unwrap()
        };
        let mut sprite = Sprite::new(frame(rng))
            .angle(rng.f64() * 7.0 * f64::from(rng.u8(..4) != 0))
            .offset(point(rng, 3.0))
            .flip_x(rng.bool())
            .clip(rng.u8(..5) == 0)
            .rotation(if rng.bool() { Rotation::Clean } else { Rotation::Nearest });
        if rng.bool() {
            sprite = sprite.scale(point(rng, 2.5)).pivot(point(rng, 6.0));
        }
        if rng.u8(..3) == 0 {
            sprite = sprite.outline(Color::BLACK);
        }
        if rng.u8(..3) == 0 {
            // It rubs a colour out.
            sprite = sprite
                .palette(atlas.palette_by_color(&[(INKS[0], INKS[1].with_alpha(0))]).unwrap());
        }
        let count = rng.usize(..6).saturating_sub(3);
        let part = |_| Part {
            offset: point(rng, 4.0).as_ivec2(),
            mirrored: rng.bool(),
            ..frame(rng).into()
        };
        Self { sprite, parts: (0..count).map(part).collect() }
    }

    pub fn draw(&self, scene: &mut Scene, change: impl Fn(Sprite) -> Sprite) {
        match self.parts.len() {
            0 => scene.draw(change(self.sprite)).unwrap(),
            _ => scene.draw_figure(change(self.sprite), &self.parts).unwrap(),
        }
    }

    fn add(&self, targets: &mut Targets, at: DVec2) -> usize {
        match self.parts.len() {
            0 => targets.add_sprite(self.sprite.at(at)).unwrap(),
            _ => targets.add_figure(self.sprite.at(at), &self.parts).unwrap(),
        }
    }

    /// The world pixels that it draws on.
    fn pixels(&self, atlas: &Atlas, at: DVec2) -> Vec<IVec2> {
        let (mut scene, corner) = (Scene::new(atlas, [160, 160]).unwrap(), at.floor() - 80.0);
        scene.set_camera(Camera::at(corner)).unwrap();
        self.draw(&mut scene, |sprite| sprite.at(at));
        let image = render(&scene);
        let drawn = image.bounds().pixels().filter(|&pixel| image.get(pixel).unwrap().a != 0);
        drawn.map(|pixel| pixel + corner.as_ivec2()).collect()
    }
}

#[test]
fn a_sprite_is_solid_at_exactly_the_pixels_that_it_draws() {
    let (mut rng, atlas, mut total) = (Rng::with_seed(11), Atlas::new(), 0);
    let mut targets = Targets::new(&atlas).unwrap();
    for _ in 0..120 {
        let (drawing, at) = (Drawing::random(&mut rng, &atlas), point(&mut rng, 8e6));
        targets.clear();
        drawing.add(&mut targets, at);
        let area = Rect::new(-80, -80, 160, 160).shifted(at.floor().as_ivec2());
        let is_solid = |pixel: &IVec2| {
            let center = pixel.as_dvec2() + 0.5;
            targets.raycast(center, center).unwrap().is_some()
        };
        let solid: Vec<_> = area.pixels().filter(is_solid).collect();
        assert_eq!(solid, drawing.pixels(&atlas, at), "{:?}", drawing.sprite);
        total += solid.len();
    }
    assert!(total > 3000);
}

#[test]
fn a_disc_hits_a_sprite_when_it_would_hit_a_box_on_each_drawn_pixel() {
    let (mut rng, (mut pool, dot), mut total) = (Rng::with_seed(12), dots(60), 0);
    let atlas = pool.atlas().clone();
    for round in 0..90 {
        let drawing = Drawing::random(&mut rng, &atlas);
        let [mut whole, mut boxes] = [(); 2].map(|()| Targets::new(&atlas).unwrap());
        drawing.add(&mut whole, DVec2::ZERO);
        for pixel in drawing.pixels(&atlas, DVec2::ZERO) {
            boxes.add_box(pixel.as_dvec2(), pixel.as_dvec2() + 1.0).unwrap();
        }
        pool.clear();
        for _ in 0..60 {
            let (from, axes) =
                (point(&mut rng, 30.0), [DVec2::ONE, DVec2::X, DVec2::Y][rng.usize(..3)]);
            pool.spawn(0.0, dot.at(from).velocity((point(&mut rng, 20.0) - from) * axes)).unwrap();
        }
        let span = Sweep::new(0.0, 1.0).radius([0.0, 0.4, 3.0][round % 3]);
        let times = |targets: &mut Targets| -> Vec<_> {
            targets.sweep(&pool, span).unwrap().iter().map(|hit| (hit.shot, hit.time)).collect()
        };
        assert_eq!(times(&mut whole), times(&mut boxes));
        total += times(&mut whole).len();
    }
    assert!(total > 500, "{total}");
}

#[test]
fn sprites_overlap_when_they_draw_on_one_pixel() {
    let (mut rng, atlas, mut seen) = (Rng::with_seed(13), Atlas::new(), [0; 2]);
    let mut targets = Targets::new(&atlas).unwrap();
    for _ in 0..200 {
        let [(a, a_pixels), (b, b_pixels)] = [(); 2].map(|()| {
            let (drawing, at) = (Drawing::random(&mut rng, &atlas), point(&mut rng, 4.0));
            (drawing.add(&mut targets, at), drawing.pixels(&atlas, at))
        });
        let shared = a_pixels.iter().any(|pixel| b_pixels.contains(pixel));
        assert_eq!(targets.overlap(a, b).unwrap(), shared);
        seen[usize::from(shared)] += 1;
        let disc = targets.add_circle([2.0, 1.0], 3.0).unwrap();
        let inside = |pixel: &IVec2| (pixel.as_dvec2() + 0.5).distance([2.0, 1.0].into()) <= 3.0;
        assert_eq!(targets.overlap(disc, a).unwrap(), a_pixels.iter().any(inside));
    }
    assert!(seen.iter().all(|&count| count > 30), "{seen:?}");
    let square = targets.add_box([0.0, 0.0], [1.0, 1.0]).unwrap();
    let [small, large] = [4.9, 5.1].map(|radius| targets.add_circle([4.0, 5.0], radius).unwrap());
    assert!(!targets.overlap(square, small).unwrap() && targets.overlap(square, large).unwrap());
}
