//! tiny-skia, on one thread, which is all that it uses.

use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::workload::{BACKGROUND, DrawOrder, Sprite, Workload};
use harness::prepare::{TintedArt, texels_to_canvas};
use harness::{Result, Run};
use tiny_skia::{Color, FilterQuality, Pixmap, PixmapPaint, PixmapRef, Transform};

fn main() -> Result {
    let mut run = Run::from_args();
    run.enter("tiny-skia", "CPU, 1 thread", TinySkia::new)?;
    run.report_to_parent();
    Ok(())
}

struct TinySkia {
    canvas: Pixmap,
    art: TintedArt,
    order: DrawOrder,
}

impl TinySkia {
    fn new(workload: &Workload) -> Result<Self> {
        let canvas = Pixmap::new(workload.size[0], workload.size[1])
            .ok_or("the canvas is too large for tiny-skia")?;
        Ok(Self { canvas, art: TintedArt::bake(workload), order: DrawOrder::new(workload) })
    }
}

impl Contestant for TinySkia {
    fn draw(&mut self, sprites: &[Sprite]) {
        let [r, g, b, a] = BACKGROUND;
        self.canvas.fill(Color::from_rgba8(r, g, b, a));
        for (index, sprite) in self.order.of(sprites) {
            let art = &self.art.pictures[self.art.picture_of_sprite[index]];
            let pixmap = PixmapRef::from_bytes(art.bytes(), art.width, art.height)
                .expect("a picture is whole");
            let opacity = f32::from(sprite.tint[3]) / 255.0;
            let paint =
                PixmapPaint { opacity, quality: FilterQuality::Nearest, ..Default::default() };
            let [a, b, c, d, e, f] =
                texels_to_canvas(sprite, [art.width as f32, art.height as f32]);
            self.canvas.draw_pixmap(
                0,
                0,
                pixmap,
                &paint,
                Transform::from_row(a, b, c, d, e, f),
                None,
            );
        }
    }

    fn picture(&mut self) -> Picture {
        Picture::from_rows(self.canvas.width(), self.canvas.height(), self.canvas.data())
    }
}
