//! vello_cpu, on its 8-bit pipeline. Each sprite is a rectangle filled with an image.

use std::sync::Arc;

use harness::Result;
use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::workload::{BACKGROUND, DrawOrder, Sprite, WHITE, Workload};
use harness::prepare::texels_to_canvas;
use vello_cpu::kurbo::{Affine, Rect};
use vello_cpu::peniko::{Color, ImageAlphaType, ImageQuality, ImageSampler};
use vello_cpu::{
    Image, ImageSource, PixelMetadata, Pixmap, RasterizerSettings, RenderContext, RenderMode,
    RenderSettings, Resources, TargetInit, Tint, TintMode,
};

pub struct Vello {
    context: RenderContext,
    resources: Resources,
    canvas: Pixmap,
    /// Each with its size.
    images: Vec<(Image, [f32; 2])>,
    order: DrawOrder,
}

impl Vello {
    /// With no workers, the calling thread does everything.
    pub fn new(workload: &Workload, workers: u16) -> Result<Self> {
        let (width, height) = (workload.size[0].try_into()?, workload.size[1].try_into()?);
        let settings = RenderSettings { num_threads: workers, ..Default::default() };
        Ok(Self {
            context: RenderContext::new_with(width, height, settings),
            resources: Resources::new(),
            canvas: Pixmap::new(width, height),
            images: workload.frames.iter().map(load).collect(),
            order: DrawOrder::new(workload),
        })
    }
}

fn load(frame: &Picture) -> (Image, [f32; 2]) {
    let straight_alpha = PixelMetadata::new(ImageAlphaType::Alpha, true);
    let pixmap = Pixmap::from_parts(
        frame.bytes().to_vec(),
        frame.width as u16,
        frame.height as u16,
        straight_alpha,
    );
    let nearest = ImageSampler { quality: ImageQuality::Low, ..Default::default() };
    (
        Image { image: ImageSource::Pixmap(Arc::new(pixmap)), sampler: nearest },
        [frame.width as f32, frame.height as f32],
    )
}

fn colour([r, g, b, a]: [u8; 4]) -> Color {
    Color::from_rgba8(r, g, b, a)
}

impl Contestant for Vello {
    fn draw(&mut self, sprites: &[Sprite]) {
        self.context.reset();
        for (_, sprite) in self.order.of(sprites) {
            let (image, size) = &self.images[usize::from(sprite.frame)];
            let tint = (sprite.tint != WHITE)
                .then(|| Tint { color: colour(sprite.tint), mode: TintMode::Multiply });
            self.context.set_paint(image.clone());
            self.context.set_tint(tint);
            self.context.set_transform(Affine::new(texels_to_canvas(sprite, *size).map(f64::from)));
            self.context.fill_rect(&Rect::new(0.0, 0.0, size[0].into(), size[1].into()));
        }
        self.context.flush();
        let settings = RasterizerSettings {
            render_mode: RenderMode::OptimizeSpeed,
            target_init: TargetInit::Clear(colour(BACKGROUND)),
            ..Default::default()
        };
        self.context.render_with(&mut self.canvas, &mut self.resources, settings);
    }

    fn picture(&mut self) -> Picture {
        Picture::from_rows(
            self.canvas.width().into(),
            self.canvas.height().into(),
            self.canvas.data_as_u8_slice(),
        )
    }
}
