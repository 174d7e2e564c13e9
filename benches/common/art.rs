//! The workloads' art, made in code.

use std::f32::consts::TAU;

use fastrand::Rng;

/// Rows of sRGB pixels from the top, with straight alpha.
#[derive(Clone)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let pixels = (0..width * height).map(|i| pixel(i % width, i / width)).collect();
        Self { width, height, pixels }
    }

    /// From RGBA bytes whose rows may be padded at the end, as a GPU's are.
    pub fn from_rows(width: u32, height: u32, bytes: &[u8]) -> Self {
        let rows = bytes.chunks_exact(bytes.len() / height as usize);
        let pixels = rows.flat_map(|row| &row.as_chunks().0[..width as usize]).copied().collect();
        Self { width, height, pixels }
    }

    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }
}

const VOID: [u8; 4] = [0; 4];
const OUTLINE: [u8; 4] = [20, 16, 28, 255];

/// An outlined arrow that points right. It covers 62 texels of a 16x16 cell.
pub fn arrow() -> Picture {
    const TOP: u32 = 4;
    const ROWS: [&[u8; 16]; 7] = [
        b"..........oo....",
        b"oooo......oSoo..",
        b".oFFooooooosSSo.",
        b"..ofwwWWWWWssSSo",
        b".offooooooossso.",
        b"oooo......osoo..",
        b"..........oo....",
    ];
    Picture::from_fn(16, 16, |x, y| {
        match ROWS.get(y.wrapping_sub(TOP) as usize).map(|row| row[x as usize]) {
            Some(b'o') => OUTLINE,
            Some(b'F') => [240, 96, 88, 255],
            Some(b'f') => [176, 48, 64, 255],
            Some(b'W') => [208, 152, 88, 255],
            Some(b'w') => [152, 100, 56, 255],
            Some(b'S') => [232, 240, 248, 255],
            Some(b's') => [140, 156, 184, 255],
            _ => VOID,
        }
    })
}

/// A lumpy, outlined and shaded figure that fills about half of its cell, as a bush or a monster does.
/// It is cut out, but for the soft shadow at its foot if it has one.
pub fn figure(width: u32, height: u32, has_shadow: bool, rng: &mut Rng) -> Picture {
    let colour = [rng.u8(70..), rng.u8(70..), rng.u8(70..)];
    let (lobes, phase, depth) = (f32::from(rng.u8(2..8)), rng.f32() * TAU, 0.05 + rng.f32() * 0.15);
    let speckles: Vec<f32> = (0..width * height).map(|_| rng.f32()).collect();
    // The cell runs from -1 to 1 on both axes.
    let (step_u, step_v) = (2.0 / width as f32, 2.0 / height as f32);
    let inside =
        |u: f32, v: f32| u.hypot(v) < 0.97 - depth * (1.0 + (lobes * v.atan2(u) + phase).sin());

    Picture::from_fn(width, height, |x, y| {
        let (u, v) = ((x as f32 + 0.5) * step_u - 1.0, (y as f32 + 0.5) * step_v - 1.0);
        if !inside(u, v) {
            let shade = 1.0 - u.hypot((v - 0.65) / 0.35).powi(2);
            return if has_shadow { [0, 0, 0, (shade * 160.0) as u8] } else { VOID };
        }
        if !(inside(u - step_u, v)
            && inside(u + step_u, v)
            && inside(u, v - step_v)
            && inside(u, v + step_v))
        {
            return OUTLINE;
        }
        let distance_from_light =
            (u + 0.35).hypot(v + 0.45) + 0.2 * speckles[(y * width + x) as usize];
        let light = 1.0 - 0.17 * (distance_from_light * 2.5).floor();
        let [r, g, b] = colour.map(|channel| (f32::from(channel) * light) as u8);
        [r, g, b, 255]
    })
}
