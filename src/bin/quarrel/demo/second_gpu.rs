//! A device apart from the window's, on which the demo puts the GPU to the test.

use quarrel::*;

pub use platform::{check, open};

/// The name by which people know the device's graphics API.
pub fn api_name(device: &wgpu::Device) -> &'static str {
    match device.adapter_info().backend {
        wgpu::Backend::BrowserWebGpu => "WebGPU",
        wgpu::Backend::Gl if cfg!(target_family = "wasm") => "WebGL2",
        wgpu::Backend::Gl => "OpenGL",
        wgpu::Backend::Vulkan => "Vulkan",
        wgpu::Backend::Metal => "Metal",
        wgpu::Backend::Dx12 => "Direct3D 12",
        other => other.to_str(),
    }
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    use super::*;

    /// A renderer in [`Mode::Gpu`], or an error if there is no GPU.
    pub async fn open() -> Result<Renderer> {
        let renderer = Renderer::new(Mode::Gpu)?;
        match renderer.device() {
            Some(_) => Ok(renderer),
            None => Err(Error::device("no adapter could be opened")),
        }
    }

    /// Such a renderer replaces a lost device by itself.
    pub fn check(_: &Renderer) -> Result {
        Ok(())
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use std::cell::RefCell;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use wasm_bindgen::JsCast;
    use web_sys::{HtmlCanvasElement, WebGl2RenderingContext};

    use super::*;

    thread_local! {
        /// A browser allows few WebGL2 contexts, and takes the oldest away, which is the window's.
        /// So one device serves all.
        static SHARED: RefCell<Option<Opened>> = const { RefCell::new(None) };
    }

    #[derive(Clone)]
    struct Opened {
        device: wgpu::Device,
        queue: wgpu::Queue,
        /// wgpu tells of a lost WebGPU device, but WebGL2 has to be asked.
        has_failed: Arc<AtomicBool>,
        webgl: Option<WebGl2RenderingContext>,
    }

    fn hidden_canvas() -> Option<HtmlCanvasElement> {
        Some(web_sys::window()?.document()?.create_element("canvas").ok()?.unchecked_into())
    }

    impl Opened {
        async fn on(backends: wgpu::Backends) -> Result<Self> {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor });
            // WebGL2 has no adapter without a canvas.
            let canvas =
                hidden_canvas().ok_or_else(|| Error::device("the page gives no canvas"))?;
            let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()));
            let surface = surface.map_err(Error::device)?;
            let options = wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::HighPerformance,
                compatible_surface: Some(&surface),
                ..Default::default()
            };
            let adapter = instance.request_adapter(&options).await.map_err(Error::device)?;
            let wanted =
                wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
            let (device, queue) = adapter.request_device(&wanted).await.map_err(Error::device)?;

            let has_failed = Arc::new(AtomicBool::new(false));
            let (on_loss, on_error) = (has_failed.clone(), has_failed.clone());
            device.set_device_lost_callback(move |_, _| on_loss.store(true, Ordering::Relaxed));
            device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
                log::warn!("the second device has failed: {error}");
                on_error.store(true, Ordering::Relaxed);
            }));
            let webgl = canvas.get_context("webgl2").ok().flatten().map(JsCast::unchecked_into);
            Ok(Self { device, queue, has_failed, webgl })
        }

        fn works(&self) -> bool {
            !self.has_failed.load(Ordering::Relaxed)
                && !self.webgl.as_ref().is_some_and(WebGl2RenderingContext::is_context_lost)
        }
    }

    /// A renderer in [`Mode::Gpu`], or an error if there is no GPU.
    pub async fn open() -> Result<Renderer> {
        let shared = || SHARED.with_borrow(Clone::clone).filter(Opened::works);
        for backends in [wgpu::Backends::BROWSER_WEBGPU, wgpu::Backends::GL] {
            if shared().is_none() {
                let opened = Opened::on(backends).await;
                // Another job may have opened one meanwhile.
                let opened = opened.inspect_err(|why| log::info!("no second device: {why}"));
                SHARED.set(shared().or(opened.ok()));
            }
        }
        let Opened { device, queue, .. } = shared()
            .ok_or_else(|| Error::device("this browser offers neither WebGPU nor WebGL2"))?;
        Ok(Renderer::on_device(&device, &queue, Mode::Gpu))
    }

    /// Fails if the renderer's device is lost, since what is read from such a one means nothing.
    pub fn check(renderer: &Renderer) -> Result {
        let is_sound =
            |opened: &Opened| opened.works() && renderer.device() == Some(&opened.device);
        match SHARED.with_borrow(|shared| shared.as_ref().is_some_and(is_sound)) {
            true => Ok(()),
            false => Err(Error::device("the browser has taken the GPU away")),
        }
    }
}
