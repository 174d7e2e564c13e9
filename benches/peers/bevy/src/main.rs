//! Bevy with no window, updated by the caller as in its `externally_driven_headless_renderer` example.
//!
//! Sprites are entities that last, so a frame only writes their transforms. A frame includes Bevy's copy from
//! the camera's own texture to the canvas: `CameraOutputMode::Skip` would skip the drawing too.

use std::sync::mpsc;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::asset::RenderAssetUsages;
use bevy::camera::{CompositingSpace, RenderTarget};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{
    Extent3d, PollType, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::sprite::{SpriteAlphaMode, SpriteMesh};
use bevy::transform::systems::StaticTransformOptimizations;
use bevy::window::ExitCondition;
use harness::Run;
use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::atlas::Atlas;
use harness::common::workload::{self, BACKGROUND, DrawOrder, Workload};

/// Enough updates for new assets to reach the canvas.
const SETTLING_UPDATES: usize = 3;
/// The sprites' z runs from 0 to this, inside the 2D camera's range.
const DEPTH: f32 = 900.0;

fn main() -> harness::Result {
    let mut run = Run::from_args();
    let info = headless_app().world().resource::<RenderAdapterInfo>().clone();
    let adapter = format!("{}, {:?}", info.name, info.backend);
    run.enter("bevy-sprite", &adapter, |workload| Ok(Bevy::new(workload, Drawable::Sprite)))?;
    run.enter("bevy-mesh", &adapter, |workload| Ok(Bevy::new(workload, Drawable::SpriteMesh)))?;
    run.report_to_parent();
    Ok(())
}

/// Bevy's two components for a sprite.
#[derive(Clone, Copy, PartialEq)]
enum Drawable {
    /// Sorted and blended.
    Sprite,
    /// Masked against a depth buffer. Its docs warn that blending is slow, so translucent sprites stay `Sprite`s.
    SpriteMesh,
}

/// A sprite's place in the workload's list.
#[derive(Component)]
struct Slot(usize);

struct Bevy {
    app: App,
    canvas: Handle<Image>,
    size: UVec2,
    transforms: QueryState<(&'static Slot, &'static mut Transform)>,
    order: DrawOrder,
    /// Each sprite's z.
    depths: Vec<f32>,
}

fn headless_app() -> App {
    let plugins = DefaultPlugins
        .set(ImagePlugin::default_nearest())
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // It would return before the frame is submitted, and every contestant waits for its frame.
        .disable::<PipelinedRenderingPlugin>()
        // These two can be set up only once in a process.
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    // Everything moves, so this is off, as in the `bevymark` example.
    app.add_plugins(plugins).insert_resource(StaticTransformOptimizations::Disabled);
    app.finish();
    app.cleanup();
    app
}

fn colour([r, g, b, a]: [u8; 4]) -> Color {
    Color::srgba_u8(r, g, b, a)
}

impl Bevy {
    fn new(workload: &Workload, drawable: Drawable) -> Self {
        let mut app = headless_app();
        let world = app.world_mut();
        let size = UVec2::from(workload.size);
        let mut canvas =
            Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        canvas.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let canvas = world.add_asset(canvas);
        world.spawn((
            Camera2d,
            Camera { clear_color: colour(BACKGROUND).into(), ..default() },
            RenderTarget::from(canvas.clone()),
            CompositingSpace::Srgb,
            Msaa::Off,
            Transform::from_xyz(size.x as f32 / 2.0, size.y as f32 / -2.0, 0.0),
        ));
        spawn_sprites(world, workload, drawable);

        let (transforms, depths) = (world.query(), vec![0.0; workload.sprites.len()]);
        let mut bevy =
            Self { app, canvas, size, transforms, order: DrawOrder::new(workload), depths };
        for _ in 0..SETTLING_UPDATES {
            bevy.draw(&workload.sprites);
        }
        bevy
    }

    fn update_and_wait(&mut self) {
        self.app.update();
        let device = self.app.world().resource::<RenderDevice>();
        device.poll(PollType::wait_indefinitely()).expect("the device finishes its work");
    }
}

fn spawn_sprites(world: &mut World, workload: &Workload, drawable: Drawable) {
    let Atlas { picture, rects } = Atlas::pack(&workload.frames);
    let atlas = world.add_asset(Image::new(
        Extent3d { width: picture.width, height: picture.height, depth_or_array_layers: 1 },
        TextureDimension::D2,
        picture.bytes().to_vec(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    ));
    let is_cut_out = |frame: &Picture| frame.pixels.iter().all(|pixel| matches!(pixel[3], 0 | 255));
    let cut_out: Vec<bool> = workload.frames.iter().map(is_cut_out).collect();

    for (index, sprite) in workload.sprites.iter().enumerate() {
        let frame = usize::from(sprite.frame);
        let [x, y, width, height] = rects[frame];
        let rect = Some(URect::new(x, y, x + width, y + height).as_rect());
        let (image, color, flip_x) = (atlas.clone(), colour(sprite.tint), sprite.flip_x);
        let mut entity = world
            .spawn((Slot(index), Transform::from_scale(vec3(sprite.scale, sprite.scale, 1.0))));
        if drawable == Drawable::SpriteMesh && cut_out[frame] && sprite.tint[3] == 255 {
            entity.insert(SpriteMesh {
                image,
                rect,
                color,
                flip_x,
                alpha_mode: SpriteAlphaMode::Mask(0.5),
                ..default()
            });
        } else {
            entity.insert(Sprite { image, rect, color, flip_x, ..default() });
        }
    }
}

impl Contestant for Bevy {
    fn draw(&mut self, sprites: &[workload::Sprite]) {
        for (rank, (index, _)) in self.order.of(sprites).enumerate() {
            self.depths[index] = rank as f32 * (DEPTH / sprites.len() as f32);
        }
        // Bevy's y runs up.
        self.transforms.par_iter_mut(self.app.world_mut()).for_each(
            |(&Slot(index), mut transform)| {
                let sprite = &sprites[index];
                transform.translation = vec3(sprite.at[0], -sprite.at[1], self.depths[index]);
                transform.rotation = Quat::from_rotation_z(-sprite.angle);
            },
        );
        self.update_and_wait();
    }

    fn picture(&mut self) -> Picture {
        let (sender, receiver) = mpsc::channel();
        let reader = self.app.world_mut().spawn(Readback::texture(self.canvas.clone())).id();
        self.app.world_mut().entity_mut(reader).observe(move |read: On<ReadbackComplete>| {
            sender.send(read.data.clone()).expect("the receiver outlasts the reader");
        });
        let bytes = loop {
            self.update_and_wait();
            if let Ok(bytes) = receiver.try_recv() {
                break bytes;
            }
        };
        self.app.world_mut().despawn(reader);
        Picture::from_rows(self.size.x, self.size.y, &bytes)
    }
}
