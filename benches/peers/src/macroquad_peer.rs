//! macroquad, drawing into a render target from one atlas, so that its batches break only when they are full.

use std::process::Command;
use std::time::{Duration, Instant};

use harness::Run;
use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::atlas::Atlas;
use harness::common::workload::{BACKGROUND, DrawOrder, Sprite, Workload};
use macroquad::prelude::*;

/// Near the most that 16-bit indices allow. The default is 833.
const SPRITES_PER_BATCH: usize = 16_000;

/// Opens macroquad's window, times it and reports to the parent process.
pub fn start(mut run: Run) {
    let config = macroquad::conf::Conf {
        miniquad_conf: Conf { window_width: 64, window_height: 64, ..Default::default() },
        default_filter_mode: FilterMode::Nearest,
        draw_call_vertex_capacity: SPRITES_PER_BATCH * 4,
        draw_call_index_capacity: SPRITES_PER_BATCH * 6,
        ..Default::default()
    };
    macroquad::Window::from_config(config, async move {
        if let Err(error) =
            run.enter("macroquad", &adapter(), |workload| Ok(Macroquad::new(workload)))
        {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
        run.report_to_parent();
    });
}

/// macroquad has no safe call that names its renderer, so this asks the same display.
fn adapter() -> String {
    let report =
        Command::new("glxinfo").arg("-B").output().map(|output| output.stdout).unwrap_or_default();
    let report = String::from_utf8_lossy(&report);
    let name = report.lines().find_map(|line| line.strip_prefix("OpenGL renderer string: "));
    format!("{}, OpenGL", name.unwrap_or("unnamed (needs glxinfo)"))
}

struct Macroquad {
    atlas: Texture2D,
    rects: Vec<Rect>,
    canvas: RenderTarget,
    /// One pixel that is drawn from the canvas. Reading it waits for the frame without reading the frame.
    fence: RenderTarget,
    order: DrawOrder,
    recording_time: Duration,
}

impl Macroquad {
    fn new(workload: &Workload) -> Self {
        let Atlas { picture, rects } = Atlas::pack(&workload.frames);
        let atlas =
            Texture2D::from_rgba8(picture.width as u16, picture.height as u16, picture.bytes());
        atlas.set_filter(FilterMode::Nearest);
        Self {
            atlas,
            rects: rects
                .iter()
                .map(|&[x, y, w, h]| Rect::new(x as f32, y as f32, w as f32, h as f32))
                .collect(),
            canvas: render_target(workload.size[0], workload.size[1]),
            fence: render_target(1, 1),
            order: DrawOrder::new(workload),
            recording_time: Duration::ZERO,
        }
    }
}

/// Submits what has been recorded, and sends later draws to `target`, with y running down its rows.
fn draw_into(target: &RenderTarget) {
    let size = target.texture.size();
    let render_target = Some(target.clone());
    set_camera(&Camera2D {
        target: size / 2.0,
        zoom: 2.0 / size,
        render_target,
        ..Default::default()
    });
}

impl Contestant for Macroquad {
    fn draw(&mut self, sprites: &[Sprite]) {
        draw_into(&self.canvas);
        clear_background(BACKGROUND.into());
        let ordered = self.order.of(sprites);
        let start = Instant::now();
        for (_, sprite) in ordered {
            let source = self.rects[usize::from(sprite.frame)];
            let size = source.size() * sprite.scale;
            let corner = Vec2::from(sprite.at) - size / 2.0;
            let params = DrawTextureParams {
                dest_size: Some(size),
                source: Some(source),
                rotation: sprite.angle,
                flip_x: sprite.flip_x,
                ..Default::default()
            };
            draw_texture_ex(&self.atlas, corner.x, corner.y, sprite.tint.into(), params);
        }
        self.recording_time = start.elapsed();

        draw_into(&self.fence);
        draw_texture(&self.canvas.texture, 0.0, 0.0, WHITE);
        set_default_camera();
        self.fence.texture.get_texture_data();
    }

    fn picture(&mut self) -> Picture {
        let image = self.canvas.texture.get_texture_data();
        Picture::from_rows(image.width.into(), image.height.into(), &image.bytes)
    }

    fn recording_time(&self) -> Option<Duration> {
        Some(self.recording_time)
    }
}
