//! Finding an adapter and opening it, for callers who have no device of their own.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{Adapter, AdapterInfo, DeviceType, PowerPreference};

use crate::gpu::is_software;
use crate::{Error, Result};

pub(super) const SOFTWARE: &str =
    "the adapter is a software driver, and the CPU renderer is faster than that";

/// Every adapter that wgpu can draw on and that its environment variables allow, such as
/// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
#[cfg(not(target_family = "wasm"))]
pub fn adapters() -> Vec<wgpu::Adapter> {
    pollster::block_on(named_adapters(&instance()))
}

pub(crate) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

// wgpu's own helper for `WGPU_ADAPTER_NAME` panics when nothing matches.
async fn named_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&name));
    adapters.retain(wgpu_can_drive);
    adapters
}

/// NVIDIA's EGL gives wgpu the OpenGL 3.3 that it asks for, with compute as an extension. wgpu then
/// relies on shaders of version 4.2: it opens no device, or else binds every texture to one unit.
fn wgpu_can_drive(adapter: &Adapter) -> bool {
    let AdapterInfo { name, backend, driver_info: version, .. } = adapter.get_info();
    let flags = adapter.get_downlevel_capabilities().flags;
    // Versions compare as text. That of OpenGL ES starts with its name, so it lies outside the range.
    let is_misjudged = backend == wgpu::Backend::Gl
        && ("3".."4.2").contains(&version.as_str())
        && flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS);
    if is_misjudged {
        log::info!("{name} is left out on OpenGL: wgpu cannot draw on version {version}");
    }
    !is_misjudged
}

/// A new handle to an adapter, which shares nothing with any earlier one.
pub(super) async fn find_again(info: &AdapterInfo) -> Option<Adapter> {
    named_adapters(&instance()).await.into_iter().find(|other| other.get_info() == *info)
}

/// Which adapters will do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    pub shunned: Vec<AdapterInfo>,
    pub hardware_only: bool,
    /// Whether an integrated GPU comes before a discrete one, which can then stay asleep.
    pub low_power: bool,
}

impl Wanted {
    fn power(&self) -> PowerPreference {
        let own = if self.low_power {
            PowerPreference::LowPower
        } else {
            PowerPreference::HighPerformance
        };
        PowerPreference::from_env().unwrap_or(own)
    }

    /// Those of `found` that will do, with the best first.
    pub(super) fn rank<A>(
        &self,
        mut found: Vec<A>,
        info: impl Fn(&A) -> AdapterInfo,
    ) -> Result<Vec<A>> {
        let mut keep = |wanted: &dyn Fn(AdapterInfo) -> bool, why: &str| {
            found.retain(|adapter| wanted(info(adapter)));
            if found.is_empty() { Err(Error::device(why)) } else { Ok(()) }
        };
        keep(&|info| !self.shunned.contains(&info), "every GPU adapter has failed")?;
        keep(&|info| !(self.hardware_only && is_software(&info)), SOFTWARE)?;
        let power = self.power();
        found.sort_by_key(|adapter| match (info(adapter).device_type, power) {
            (DeviceType::DiscreteGpu, PowerPreference::LowPower)
            | (DeviceType::IntegratedGpu, PowerPreference::HighPerformance) => 1,
            (DeviceType::DiscreteGpu | DeviceType::IntegratedGpu, _) => 0,
            // OpenGL seldom says what a GPU is.
            (DeviceType::Other, _) => 2,
            (DeviceType::VirtualGpu, _) => 3,
            (DeviceType::Cpu, _) => 4,
        });
        Ok(found)
    }

    /// The adapters to try, with the best first.
    pub async fn candidates(
        &self,
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Vec<Adapter>> {
        let mut found = if cfg!(target_family = "wasm") {
            // A browser offers one adapter, and no list.
            let options = wgpu::RequestAdapterOptions {
                power_preference: self.power(),
                compatible_surface: surface,
                ..Default::default()
            };
            instance.request_adapter(&options).await.into_iter().collect()
        } else {
            named_adapters(instance).await
        };
        if found.is_empty() {
            let name =
                std::env::var("WGPU_ADAPTER_NAME").map(|name| format!(" named like {name:?}"));
            return Err(Error::device(format!(
                "there is no GPU adapter{}",
                name.unwrap_or_default()
            )));
        }
        found.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        if found.is_empty() {
            return Err(Error::device("no GPU adapter can draw to this window"));
        }
        self.rank(found, Adapter::get_info)
    }
}

/// A device that Quarrel has opened.
pub(crate) struct Opened {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub trouble: Trouble,
    /// Whether an adapter is left to move on to. A software driver is no rival to a card.
    pub has_rival: bool,
}

/// Opens the first of `candidates` that can be opened, and says which that is.
pub(crate) async fn open_first(candidates: &[Adapter]) -> Result<(&Adapter, Opened)> {
    let mut first_error = None;
    for (index, adapter) in candidates.iter().enumerate() {
        match open(adapter).await {
            Ok((device, queue, trouble)) => {
                let soft = |adapter: &Adapter| is_software(&adapter.get_info());
                let has_rival = candidates[index + 1..].iter().any(|it| soft(adapter) || !soft(it));
                return Ok((adapter, Opened { device, queue, trouble, has_rival }));
            }
            Err(error) => {
                log::warn!("{error}");
                first_error.get_or_insert(error);
            }
        }
    }
    Err(first_error.unwrap_or_else(|| Error::device("there is no GPU adapter")))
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

#[cfg(test)]
pub(super) mod tests {
    use wgpu::Backend::{Dx12, Gl, Vulkan};
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};

    use super::*;

    pub fn info(device_type: DeviceType, backend: wgpu::Backend) -> AdapterInfo {
        AdapterInfo::new(device_type, backend)
    }

    #[test]
    fn a_laptop_has_its_adapters_tried_in_order() {
        let laptop = [
            (IntegratedGpu, Vulkan),
            (DiscreteGpu, Vulkan),
            (Cpu, Dx12),
            (DiscreteGpu, Dx12),
            (Other, Gl),
        ]
        .map(|(kind, backend)| info(kind, backend));
        let order =
            |wanted: Wanted| wanted.rank((0..5).collect(), |&index: &usize| laptop[index].clone());
        assert_eq!(order(Wanted::default()).unwrap(), [1, 3, 0, 4, 2]);
        assert_eq!(
            order(Wanted { low_power: true, ..Wanted::default() }).unwrap(),
            [0, 1, 3, 4, 2]
        );
        let without =
            |count: usize| Wanted { shunned: laptop[..count].into(), ..Wanted::default() };
        assert_eq!(order(without(2)).unwrap(), [3, 4, 2]);
        assert_eq!(order(without(5)).unwrap_err().to_string(), "every GPU adapter has failed");
    }
}
