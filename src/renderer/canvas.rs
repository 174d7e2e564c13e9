//! Where a frame is drawn.

use glam::UVec2;

use super::waiting;
use crate::draw::compose::Composition;
#[cfg(feature = "window")]
use crate::draw::{fill::Placement, stretch::stretch};
#[cfg(feature = "gpu")]
use crate::gpu::canvas::Textures;
use crate::{Error, Image, Result};

/// The last frame that a [`Renderer`](crate::Renderer) drew on it, as premultiplied sRGB bytes.
/// These are the bytes that every renderer agrees on. It takes its size from each scene.
#[derive(Default)]
pub struct Canvas {
    pub(super) composition: Composition,
    /// Holds the frame if `in_memory`.
    pub(super) words: Vec<u32>,
    pub(super) in_memory: bool,
    /// Holds the frame if `on_device`.
    #[cfg(feature = "gpu")]
    pub(super) textures: Option<Textures>,
    pub(super) on_device: bool,
    /// Whether a recorded frame may have pixels that are neither opaque nor transparent.
    #[cfg(feature = "gpu")]
    pub(super) translucent: bool,
}

impl Canvas {
    /// A canvas with nothing on it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size of the last frame.
    pub fn size(&self) -> UVec2 {
        self.composition.size
    }

    /// The frame as one `Rgba8Unorm` texture, for the caller's own shaders. The texture changes
    /// when the scene's size does.
    ///
    /// There is none unless the frame was recorded on a device, nor under a gliding camera, nor
    /// past 4096 pixels or the device's limit: [`present`](crate::Renderer::present) such a frame
    /// into a texture instead.
    #[cfg(feature = "gpu")]
    pub fn texture(&self) -> Option<&wgpu::TextureView> {
        match &self.textures.as_ref().filter(|_| self.on_device)?.pieces[..] {
            [(_, whole)] if !self.composition.glide => Some(whole),
            _ => None,
        }
    }

    /// The canvas's bytes, still premultiplied. An encoder that draws them must have been submitted.
    ///
    /// A browser cannot wait, so there a frame that a GPU drew needs [`screenshot`](Self::screenshot).
    pub fn read(&mut self) -> Result<Image> {
        waiting::finish(self.fetch())?;
        Image::presented(&self.composition, &self.words, self.size())
    }

    /// What presenting puts on a transparent screen of `size` pixels, still premultiplied. At the
    /// canvas's own size it is [`read`](Self::read). On the web it waits without blocking.
    pub async fn screenshot(&mut self, size: impl Into<UVec2>) -> Result<Image> {
        self.fetch().await?;
        let size = size.into();
        self.composition.show_on(size);
        Image::presented(&self.composition, &self.words, size)
    }

    /// Puts the frame among a window's pixels, on black. `finish` converts each word for the window,
    /// and must ignore its alpha.
    #[cfg(feature = "window")]
    pub(crate) fn blit(
        &mut self,
        placement: Placement,
        screen: &mut [u32],
        finish: impl Fn(u32) -> u32,
    ) -> Result {
        waiting::finish(self.fetch())?;
        let (frame, Placement { bounds, screen: size, .. }) = (&self.composition, placement);
        if bounds.size().cmplt(size).any() {
            screen.fill(finish(0));
        }
        if let Some(fit) = placement.whole(frame.size) {
            frame.present(&self.words, frame.show_at(fit), (screen, size), finish);
        } else {
            let between = frame.size_to_stretch(placement);
            let mut picture = vec![0; between.element_product() as usize];
            frame.present(&self.words, frame.show_on(between), (&mut picture, between), |it| it);
            stretch((&picture, between), (screen, size), bounds, finish);
        }
        Ok(())
    }

    /// Whether both frames are in main memory, and would be shown alike.
    #[cfg(feature = "window")]
    pub(crate) fn is_known_to_equal(&self, other: &Self) -> bool {
        self.in_memory
            && other.in_memory
            && self.composition.is_like(&other.composition)
            && self.words == other.words
    }

    /// Takes another's frame if that is in main memory, and otherwise holds none.
    #[cfg(feature = "window")]
    pub(crate) fn copy_from_memory(&mut self, other: &Self) {
        self.begin(&other.composition);
        if other.in_memory {
            self.words.clone_from(&other.words);
            self.in_memory = true;
        }
    }

    /// Lets go of the device, and says whether the frame could still be read.
    #[cfg(feature = "window")]
    pub(crate) fn keep_in_memory(&mut self) -> bool {
        self.in_memory = waiting::finish(self.fetch()).is_ok();
        self.release_textures(None);
        self.in_memory
    }

    /// Drops its textures, which keep their device alive, unless they are on `device`.
    #[cfg(feature = "gpu")]
    pub(super) fn release_textures(&mut self, device: Option<&wgpu::Device>) {
        if let Some(textures) = self.textures.take_if(|it| Some(&it.pipelines.device) != device) {
            textures.pipelines.wait_for_context();
            self.on_device = false;
        }
    }

    /// Starts a frame, which is nowhere yet.
    pub(super) fn begin(&mut self, composition: &Composition) {
        self.composition.copy_from(composition);
        (self.in_memory, self.on_device) = (false, false);
    }

    /// Starts a frame that the CPU draws, and gives the words for its pages.
    pub(super) fn begin_in_memory(&mut self, composition: &Composition) -> &mut [u32] {
        self.begin(composition);
        self.in_memory = true;
        self.words.resize(composition.words(), 0);
        &mut self.words
    }

    async fn fetch(&mut self) -> Result {
        if self.in_memory {
            return Ok(());
        }
        #[cfg(feature = "gpu")]
        if let Some(textures) = self.textures.as_ref().filter(|_| self.on_device) {
            textures.pipelines.wait_for_context();
            return textures.read(&self.composition, &mut self.words, None).await;
        }
        Err(Error::invalid("nothing has been drawn on this canvas"))
    }
}

#[cfg(feature = "gpu")]
impl Drop for Canvas {
    fn drop(&mut self) {
        self.release_textures(None);
    }
}

impl std::fmt::Debug for Canvas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Canvas({}x{})", self.size().x, self.size().y)
    }
}
