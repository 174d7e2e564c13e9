//! Quarrel inside a program that has its own window, device, encoder and pass.
//!
//! It draws two canvases in one submission. The world goes through the program's own post-effect
//! shader, which reads the canvas's texture. The label is presented over it, untouched.
//!
//!     cargo run --example own_device [FRAMES]

use std::error::Error;
use std::sync::Arc;

use quarrel::{
    Atlas, Canvas, Color, Fit, Font, Frame, Mode, Renderer, Scene, Sprite, Target, Text, wgpu,
};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [128, 72];

/// Scan lines and a ripple, on a triangle that fills the viewport.
const EFFECT: &str = "
@group(0) @binding(0) var canvas: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4<f32> {
    let size = vec2<f32>(textureDimensions(canvas));
    let at = in.uv * size + vec2(sin(in.uv.y * 30.0) * 0.6, 0.0);
    let color = textureLoad(canvas, vec2<i32>(clamp(at, vec2(0.0), size - 1.0)), 0);
    return vec4(color.rgb * (0.7 + 0.3 * sin(fract(at.y) * 3.14)), 1.0);
}";

struct Program {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    effect: wgpu::RenderPipeline,
    renderer: Renderer,
    scene: Scene,
    canvases: [Canvas; 2],
    sword: Frame,
    font: Font,
}

fn effect(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(EFFECT.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Program {
    async fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("Your own device"))?,
        );
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let mut config =
            surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw here")?;
        // The effect works on sRGB bytes, as the canvas holds them.
        config.format = config.format.remove_srgb_suffix();

        let atlas = Atlas::new();
        Ok(Self {
            effect: effect(&device, config.format),
            renderer: Renderer::on_device(&device, &queue, Mode::Gpu),
            scene: Scene::new(&atlas, SIZE)?,
            canvases: Default::default(),
            sword: atlas.load("assets/sword.png")?.frame(0)?,
            font: Font::builtin(&atlas)?,
            window,
            surface,
            config,
            device,
            queue,
        })
    }

    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, time: f64) -> Result {
        let [world, label] = &mut self.canvases;
        self.scene.clear();
        self.scene.set_background(Color::hex(0x56687e));
        self.scene.draw(Sprite::new(self.sword).at([64.0, 40.0]).scale([3.0, 3.0]).angle(time))?;
        self.renderer.record(&self.scene, world, encoder)?;

        self.scene.clear();
        self.scene.set_background(Color::TRANSPARENT);
        self.scene.draw_text(Text::new(&self.font, "Your own shader").at([4.0, 3.0]))?;
        self.renderer.record(&self.scene, label, encoder)?;
        Ok(())
    }

    fn frame(&mut self, time: f64) -> Result {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
        }
        let wgpu::CurrentSurfaceTexture::Success(screen) = self.surface.get_current_texture()
        else {
            self.config.width = 0;
            return Ok(());
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.record(&mut encoder, time)?;

        let [world, label] = &mut self.canvases;
        let resource =
            wgpu::BindingResource::TextureView(world.texture().ok_or("the canvas is in pieces")?);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.effect.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        let view = &screen.texture.create_view(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        let bounds = Fit::new(SIZE, size).bounds();
        let (corner, extent) = (bounds.min.as_vec2(), bounds.size().as_vec2());
        pass.set_viewport(corner.x, corner.y, extent.x, extent.y, 0.0, 1.0);
        pass.set_pipeline(&self.effect);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);

        pass.set_viewport(0.0, 0.0, size[0] as f32, size[1] as f32, 0.0, 1.0);
        self.renderer.present(label, &mut pass, Target::new(self.config.format, size))?;
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(screen);
        Ok(())
    }
}

struct App {
    program: Option<Program>,
    frames: std::ops::Range<u32>,
    outcome: Result,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome =
            pollster::block_on(Program::new(events)).map(|program| self.program = Some(program));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.program) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(program)) => match self.frames.next() {
                Some(frame) => self.outcome = program.frame(f64::from(frame) / 60.0),
                None => events.exit(),
            },
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match self.program.as_ref().filter(|_| self.outcome.is_ok()) {
            Some(program) => program.window.request_redraw(),
            None => events.exit(),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.program = None;
    }
}

fn main() -> Result {
    let frames = std::env::args().nth(1).map_or(Ok(u32::MAX), |frames| frames.parse())?;
    let mut app = App { program: None, frames: 0..frames, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
