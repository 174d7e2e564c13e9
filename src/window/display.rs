//! Gets frames onto a window: through a wgpu surface, or failing that, straight from main memory.

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::UVec2;
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureFormat, TextureUsages};
use winit::window::Window;

use super::stillness::Stillness;
use crate::draw::fill::Placement;
use crate::gpu::sharing::poll;
use crate::renderer::adapters::{self, Opened, Trouble, Wanted};
use crate::renderer::{Setback, Way};
use crate::{Canvas, Color, DrawList, Error, Fill, Renderer, Result, Scene, Target};

/// Formats that take the bytes as they are, with no round trip through linear light.
const PLAIN: [TextureFormat; 2] = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];

pub(super) enum Display {
    Gpu(Box<Swapchain>),
    Memory(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

pub(super) struct Swapchain {
    instance: wgpu::Instance,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    trouble: Trouble,
    /// Whether another adapter could take over.
    has_rival: bool,
    /// Whether a frame can be copied to the surface, which takes no pipeline.
    copies: bool,
    /// Whether its adapter was chosen to save power, in place of a faster one.
    pub thrifty: bool,
    pub software: bool,
    /// `None` while the application is suspended, or after the surface was lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    was_used: bool,
}

/// How a frame ended, short of an error in the game's own drawing.
pub(super) enum Shown {
    Yes,
    /// The window had the same picture, and was left alone.
    Already,
    /// There was nowhere to draw just now.
    Skipped,
    Failed(Setback),
}

impl Shown {
    fn lost(why: Error) -> Self {
        Self::Failed(Setback::Lost(why))
    }
}

impl Swapchain {
    pub async fn open(
        instance: wgpu::Instance,
        window: Arc<Window>,
        wanted: Wanted,
    ) -> Result<Self> {
        let surface = instance.create_surface(window.clone()).map_err(super::refused)?;
        let candidates = wanted.candidates(&instance, Some(&surface)).await?;
        let (adapter, Opened { device, queue, trouble, has_rival }) =
            adapters::open_first(&candidates).await?;
        let config = surface.get_default_config(adapter, 1, 1);
        let mut config =
            config.ok_or_else(|| Error::device("the adapter cannot draw to this window"))?;
        let wgpu::SurfaceCapabilities { formats, usages, .. } = surface.get_capabilities(adapter);
        config.format =
            formats.into_iter().find(|format| PLAIN.contains(format)).unwrap_or(config.format);
        #[cfg(target_family = "wasm")]
        if adapter.get_info().backend == wgpu::Backend::Gl {
            super::browser::provoke_with_first_vertex(&window);
        }
        let discrete =
            |it: &wgpu::Adapter| it.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        Ok(Self {
            instance,
            device,
            queue,
            trouble,
            has_rival,
            copies: usages.contains(TextureUsages::COPY_DST)
                && PLAIN.contains(&config.format.remove_srgb_suffix()),
            thrifty: wanted.low_power && !discrete(adapter) && candidates.iter().any(discrete),
            software: crate::gpu::is_software(&adapter.get_info()),
            surface: Some(surface),
            config,
            configured: false,
            was_used: false,
        })
    }

    fn acquire(
        &mut self,
        window: &Arc<Window>,
        size: UVec2,
        (usage, vsync): (TextureUsages, bool),
    ) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => {
                self.configured = false;
                none.insert(self.instance.create_surface(window.clone()).map_err(super::refused)?)
            }
        };
        self.configured &= std::mem::replace(&mut self.config.usage, usage) == usage;
        // `AutoVsync` would take `FifoRelaxed`, which tears whenever a frame is late.
        let mode = if vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        self.configured &= std::mem::replace(&mut self.config.present_mode, mode) == mode;
        if !self.configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.configured) = (size.x, size.y, true);
            surface.configure(&self.device, &self.config);
            self.was_used = true;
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

    fn show(&mut self, window: &Arc<Window>, size: UVec2, mut frame: Showing<'_>) -> Result<Shown> {
        #[cfg(target_family = "wasm")]
        if super::browser::lost_webgl(window) {
            return Ok(Shown::lost(Error::device_lost("the WebGL2 context was lost")));
        }
        let polled = poll(&self.device, wgpu::PollType::Poll);
        if let Err(why) = self.trouble.check().and(polled) {
            return Ok(Shown::lost(why));
        }
        let size = size.min(UVec2::splat(self.device.limits().max_texture_dimension_2d));
        let Some((list, placement)) = frame.begin(size) else { return Ok(Shown::Already) };
        let Showing { renderer, canvas, stillness, vsync, .. } = frame;
        let target = Target::new(self.config.format, size);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let way = renderer.record_for_window(
            &list,
            canvas,
            &mut encoder,
            (placement, target, self.copies),
        );
        let setback = self.trouble.check().err().map(Setback::Lost);
        if let Some(setback) = setback.or_else(|| renderer.setback(self.has_rival)) {
            return Ok(Shown::Failed(setback));
        }
        // Some drivers compress only surfaces that cannot be copied to, so it asks only when it must.
        let (plan, usage) = match way? {
            Way::Present(plan) => (Some(plan), TextureUsages::RENDER_ATTACHMENT),
            Way::Copy => (None, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_DST),
            Way::Never(why) => return Ok(Shown::Failed(Setback::Unfit(why))),
        };
        let is_still = stillness.spares_showing(canvas, placement);
        let screen = if is_still { Ok(None) } else { self.acquire(window, size, (usage, vsync)) };
        let screen = match screen {
            Ok(Some(screen)) => screen,
            Ok(None) => {
                // The renderer counts its uploads as done.
                self.queue.submit([encoder.finish()]);
                return Ok(if is_still { Shown::Already } else { Shown::Skipped });
            }
            Err(why) => return Ok(Shown::lost(why)),
        };
        if let Some(plan) = plan {
            let view = screen.texture.create_view(&Default::default());
            renderer.show(canvas, &mut encoder, (&view, target), plan)?;
        } else {
            self.copy(canvas, placement, &screen.texture)?;
        }
        self.queue.submit([encoder.finish()]);
        // On Wayland this makes the next frame wait for the monitor.
        if vsync {
            window.pre_present_notify();
        }
        self.queue.present(screen);
        Ok(self.trouble.check().map_or_else(Shown::lost, |()| Shown::Yes))
    }

    /// Enlarges the canvas on the CPU, on black, and uploads that to the screen.
    fn copy(&self, canvas: &mut Canvas, placement: Placement, screen: &wgpu::Texture) -> Result {
        let (size, black) = (placement.screen, Color::BLACK.word());
        let mut pixels = vec![0; size.element_product() as usize];
        let blue_first = screen.format().remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
        let finish = |word: u32| black | if blue_first { word.swap_bytes() >> 8 } else { word };
        canvas.blit(placement, &mut pixels, finish)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * 4), ..Default::default() };
        let bytes = bytemuck::cast_slice(&pixels);
        self.queue.write_texture(screen.as_image_copy(), bytes, layout, screen.size());
        Ok(())
    }
}

/// A frame and what draws it.
pub(super) struct Showing<'a> {
    pub renderer: &'a mut Renderer,
    pub scene: &'a Scene,
    pub canvas: &'a mut Canvas,
    pub stillness: &'a mut Stillness,
    pub vsync: bool,
    pub fill: Fill,
}

impl Showing<'_> {
    /// What to draw for a window of this size, and where, unless the window has that picture already.
    fn begin(&mut self, size: UVec2) -> Option<(DrawList, Placement)> {
        let (list, placement) = self.scene.list_for_window(self.fill, size);
        // It is drawing that moves the self-check along.
        let rests = self.stillness.spares_drawing(&list, placement) && !self.renderer.is_checking();
        (!rests).then_some((list, placement))
    }
}

impl Display {
    pub fn in_memory(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(Error::device)?;
        softbuffer::Surface::new(&context, window.clone()).map(Self::Memory).map_err(Error::device)
    }

    /// Whether the window has been set up for it.
    pub fn was_used(&self) -> bool {
        !matches!(self, Self::Gpu(swapchain) if !swapchain.was_used)
    }

    /// Lets go of the window's surface, as Android demands. Says whether anything is left to keep.
    pub fn suspend(&mut self) -> bool {
        let Self::Gpu(swapchain) = self else { return false };
        swapchain.surface = None;
        true
    }

    pub fn show(
        &mut self,
        window: &Arc<Window>,
        size: UVec2,
        mut frame: Showing<'_>,
    ) -> Result<Shown> {
        let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) else {
            return Ok(Shown::Skipped);
        };
        match self {
            Self::Gpu(swapchain) => swapchain.show(window, size, frame),
            Self::Memory(surface) => {
                let Some((list, placement)) = frame.begin(size) else { return Ok(Shown::Already) };
                frame.renderer.draw_list(&list, frame.canvas)?;
                if frame.stillness.spares_showing(frame.canvas, placement) {
                    return Ok(Shown::Already);
                }
                surface.resize(width, height).map_err(Error::device)?;
                let mut screen = surface.buffer_mut().map_err(Error::device)?;
                // The window wants 0x00RRGGBB.
                frame.canvas.blit(placement, &mut screen, |word| word.swap_bytes() >> 8)?;
                if frame.vsync {
                    window.pre_present_notify();
                }
                screen.present().map_err(Error::device)?;
                Ok(Shown::Yes)
            }
        }
    }
}
