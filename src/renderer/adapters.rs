//! Finding an adapter and opening it, for callers who have no device of their own.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// Every adapter that wgpu's environment variables allow, such as `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
#[cfg(not(target_family = "wasm"))]
pub fn adapters() -> Vec<wgpu::Adapter> {
    pollster::block_on(named_adapters(&instance()))
}

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

// wgpu's own helper for `WGPU_ADAPTER_NAME` panics when nothing matches.
async fn named_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&name));
    adapters
}

/// The adapter to use, unless the environment says otherwise the most powerful one.
pub(crate) async fn best_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter> {
    if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
        let usable = |adapter: &wgpu::Adapter| {
            surface.is_none_or(|surface| adapter.is_surface_supported(surface))
        };
        let found = named_adapters(instance).await.into_iter().find(usable);
        return found
            .ok_or_else(|| Error::device(format!("there is no GPU adapter named like {name:?}")));
    }
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions {
        power_preference,
        compatible_surface: surface,
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await;
    adapter.map_err(|error| Error::device(format!("there is no GPU adapter: {error}")))
}

/// The first thing that went wrong on a device that Quarrel opened, and whether that was its loss.
/// wgpu would panic instead.
#[derive(Clone, Default)]
pub(crate) struct Trouble(Arc<Mutex<Option<(bool, String)>>>);

impl Trouble {
    fn note(&self, lost: bool, message: String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert((lost, message));
    }

    pub fn check(&self) -> Result {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map_or(
            Ok(()),
            |(lost, message)| {
                Err(if *lost { Error::device_lost(message) } else { Error::device(message) })
            },
        )
    }
}

pub(crate) async fn open(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue, Trouble)> {
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("quarrel"),
        required_features: adapter.features() & crate::gpu::timer::FEATURES,
        required_limits: adapter.limits(),
        // By default wgpu takes memory from the driver in blocks of hundreds of megabytes.
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let opened = adapter.request_device(&descriptor).await;
    let (device, queue) = opened.map_err(|error| {
        Error::device(format!("{} cannot be opened: {error}", adapter.get_info().name))
    })?;
    let trouble = Trouble::default();
    let (on_error, on_loss) = (trouble.clone(), trouble.clone());
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        on_error.note(false, error.to_string())
    }));
    device.set_device_lost_callback(move |reason, message| {
        on_loss.note(true, format!("the device was lost ({reason:?}) {message}"))
    });
    Ok((device, queue, trouble))
}
