//! Gets frames onto a window: through a wgpu surface, or failing that, straight from main memory.

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::UVec2;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use crate::gpu::canvas::begin_pass;
use crate::renderer::adapters::{self, Trouble};
use crate::{Canvas, Color, Error, Renderer, Result, Scene, Target};

pub(super) enum Display {
    Gpu(Box<Swapchain>),
    Memory(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

pub(super) struct Swapchain {
    instance: wgpu::Instance,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    trouble: Trouble,
    /// `None` while the application is suspended, or after the surface was lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
}

/// How a frame ended, short of an error in the game's own drawing.
pub(super) enum Shown {
    Yes,
    /// There was nowhere to draw just now.
    Skipped,
    /// The device has failed, and a new one may do better.
    Lost(Error),
    /// No device on this adapter will present exactly.
    Unfit(Error),
}

impl Swapchain {
    pub async fn open(instance: wgpu::Instance, window: Arc<Window>) -> Result<Self> {
        let surface = instance.create_surface(window).map_err(super::refused)?;
        let adapter = adapters::best_adapter(&instance, Some(&surface)).await?;
        let (device, queue, trouble) = adapters::open(&adapter).await?;
        let config = surface.get_default_config(&adapter, 1, 1);
        let mut config =
            config.ok_or_else(|| Error::device("the adapter cannot draw to this window"))?;
        // A plain format takes the bytes as they are, with no round trip through linear light.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&adapter).formats;
        config.format =
            formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self {
            instance,
            device,
            queue,
            trouble,
            surface: Some(surface),
            config,
            configured: false,
        })
    }

    fn acquire(
        &mut self,
        window: &Arc<Window>,
        size: UVec2,
    ) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = size.min(UVec2::splat(self.device.limits().max_texture_dimension_2d));
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => {
                self.configured = false;
                none.insert(self.instance.create_surface(window.clone()).map_err(super::refused)?)
            }
        };
        if !self.configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.configured) = (size.x, size.y, true);
            surface.configure(&self.device, &self.config);
        }
        self.trouble.check()?;
        match surface.get_current_texture() {
            Acquired::Success(texture) => return Ok(Some(texture)),
            Acquired::Suboptimal(texture) => {
                self.configured = false;
                return Ok(Some(texture));
            }
            Acquired::Timeout | Acquired::Occluded => {}
            Acquired::Outdated => self.configured = false,
            Acquired::Lost => self.surface = None,
            Acquired::Validation => {
                return self
                    .trouble
                    .check()
                    .and(Err(Error::device("the window's surface is invalid")));
            }
        }
        Ok(None)
    }

    fn show(&mut self, window: &Arc<Window>, size: UVec2, frame: Showing<'_>) -> Result<Shown> {
        #[cfg(target_family = "wasm")]
        if super::browser::lost_webgl(window) {
            return Ok(Shown::Lost(Error::device_lost("the WebGL2 context was lost")));
        }
        let _ = self.device.poll(wgpu::PollType::Poll);
        let texture = match self.trouble.check().and_then(|()| self.acquire(window, size)) {
            Ok(Some(texture)) => texture,
            Ok(None) => return Ok(Shown::Skipped),
            Err(error) => return Ok(Shown::Lost(error)),
        };
        let Showing { renderer, scene, canvas } = frame;
        let target = Target::new(self.config.format, [self.config.width, self.config.height]);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if let Err(error) = renderer.record(scene, canvas, &mut encoder) {
            return self.trouble.check().map_or_else(|lost| Ok(Shown::Lost(lost)), |()| Err(error));
        }
        if renderer.presenting(canvas, target).is_none() {
            let unfit =
                Error::device("this driver changes the canvas's bytes when it presents them");
            return Ok(self.trouble.check().map_or_else(Shown::Lost, |()| Shown::Unfit(unfit)));
        }
        let view = texture.texture.create_view(&Default::default());
        renderer.present(
            canvas,
            &mut begin_pass(&mut encoder, &view, Some(Color::BLACK.word())),
            target,
        )?;
        self.queue.submit([encoder.finish()]);
        window.pre_present_notify();
        self.queue.present(texture);
        Ok(self.trouble.check().map_or_else(Shown::Lost, |()| Shown::Yes))
    }
}

/// A frame and what draws it.
pub(super) struct Showing<'a> {
    pub renderer: &'a mut Renderer,
    pub scene: &'a Scene,
    pub canvas: &'a mut Canvas,
}

impl Display {
    pub fn in_memory(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(Error::device)?;
        softbuffer::Surface::new(&context, window.clone()).map(Self::Memory).map_err(Error::device)
    }

    /// Lets go of the window's surface, as Android demands. Says whether anything is left to keep.
    pub fn suspend(&mut self) -> bool {
        let Self::Gpu(swapchain) = self else { return false };
        swapchain.surface = None;
        true
    }

    pub fn show(&mut self, window: &Arc<Window>, size: UVec2, frame: Showing<'_>) -> Result<Shown> {
        let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) else {
            return Ok(Shown::Skipped);
        };
        match self {
            Self::Gpu(swapchain) => swapchain.show(window, size, frame),
            Self::Memory(surface) => {
                frame.renderer.draw(frame.scene, frame.canvas)?;
                surface.resize(width, height).map_err(Error::device)?;
                let mut screen = surface.buffer_mut().map_err(Error::device)?;
                screen.fill(0);
                // The window wants 0x00RRGGBB.
                frame.canvas.blit(size, &mut screen, |word| word.swap_bytes() >> 8)?;
                window.pre_present_notify();
                screen.present().map_err(Error::device)?;
                Ok(Shown::Yes)
            }
        }
    }
}
