//! SDL3's software renderer, on one thread, which is all that it uses.
//!
//! It turns sprites with `SDL_RenderTextureRotated`, since `SDL_RenderGeometry` is slower on these workloads.
//! SDL rounds a turned sprite's box to whole pixels, so its picture is up to a pixel away from the others'.

use harness::Result;
use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::workload::{BACKGROUND, DrawOrder, Sprite, Workload};
use sdl3::pixels::{Color, PixelFormat};
use sdl3::render::{BlendMode, Canvas, FRect, ScaleMode, Texture};
use sdl3::surface::Surface;

pub struct Sdl {
    canvas: Canvas<Surface<'static>>,
    /// Each with its size. The canvas frees them.
    textures: Vec<(Texture, [f32; 2])>,
    order: DrawOrder,
}

impl Sdl {
    pub fn new(workload: &Workload) -> Result<Self> {
        // SDL's SIMD blitters are written for these two formats.
        let canvas = Surface::new(workload.size[0], workload.size[1], PixelFormat::XRGB8888)?
            .into_canvas()?;
        let textures = workload.frames.iter().map(|frame| {
            let mut texture =
                canvas.create_texture_static(PixelFormat::ARGB8888, frame.width, frame.height)?;
            let words = frame.pixels.iter().map(|&[r, g, b, a]| u32::from_be_bytes([a, r, g, b]));
            texture.update(
                None,
                bytemuck::cast_slice(&words.collect::<Vec<u32>>()),
                frame.width as usize * 4,
            )?;
            texture.set_blend_mode(BlendMode::Blend);
            texture.set_scale_mode(ScaleMode::Nearest);
            Ok((texture, [frame.width as f32, frame.height as f32]))
        });
        let textures = textures.collect::<Result<_>>()?;
        Ok(Self { canvas, textures, order: DrawOrder::new(workload) })
    }
}

impl Contestant for Sdl {
    fn draw(&mut self, sprites: &[Sprite]) {
        let [r, g, b, a] = BACKGROUND;
        self.canvas.set_draw_color(Color::RGBA(r, g, b, a));
        self.canvas.clear();
        for (_, sprite) in self.order.of(sprites) {
            let (texture, size) = &mut self.textures[usize::from(sprite.frame)];
            let [r, g, b, a] = sprite.tint;
            texture.set_color_mod(r, g, b);
            texture.set_alpha_mod(a);
            let [width, height] = size.map(|side| side * sprite.scale);
            let place =
                FRect::new(sprite.at[0] - width / 2.0, sprite.at[1] - height / 2.0, width, height);
            let drawn = if sprite.angle == 0.0 && !sprite.flip_x {
                self.canvas.copy(texture, None, place)
            } else {
                let degrees = f64::from(sprite.angle.to_degrees());
                self.canvas.copy_ex(texture, None, place, degrees, None, sprite.flip_x, false)
            };
            drawn.expect("SDL takes the sprite");
        }
        // This runs the queued draws.
        self.canvas.present();
    }

    fn picture(&mut self) -> Picture {
        let surface = self
            .canvas
            .surface()
            .convert_format(PixelFormat::RGBA32)
            .expect("SDL converts the canvas");
        surface.with_lock(|bytes| Picture::from_rows(surface.width(), surface.height(), bytes))
    }
}
