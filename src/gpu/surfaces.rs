//! Surfaces on a GPU. Each is drawn on a scratch texture, and `shaders/store.wgsl` then writes its
//! texels into the table that holds all others. So sprites read it as they read any frame.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::UVec2;
use wgpu::{CommandEncoder, TextureView};

use super::Job;
use super::canvas::{FORMAT, Textures, begin_pass, picture};
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::present::{Target, present};
use super::resident::Resident;
use super::stages::Stage;
use super::staging::Upload;
use super::table::PAGE_BITS;
use crate::Rect;
use crate::draw::making::Enlarged;

/// Frames that a scratch texture outlives its last use by.
pub(super) const KEPT: u32 = 120;

/// The uniform of `shaders/store.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Storing {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub first: u32,
    pub width: u32,
    pub inverse: u32,
    pub count: u32,
    pub page_size: [u32; 2],
    pub unused: [u32; 2],
}

/// Writes some lines of one page of the table.
struct Store {
    view: u32,
    page: u32,
    lines: std::ops::Range<u32>,
}

/// Scratch textures by size and number, each with the frames since it was used.
#[derive(Default)]
pub(super) struct Scratch(HashMap<(UVec2, u8), (Counted<TextureView>, u32)>);

impl Scratch {
    pub fn begin_frame(&mut self) {
        self.0.retain(|_, (_, age)| {
            *age += 1;
            *age < KEPT
        });
    }

    /// A texture of at least this size. Surfaces are drawn one after another, so they share it.
    pub fn texture(&mut self, pipelines: &Pipelines, size: UVec2) -> TextureView {
        self.numbered(pipelines, size, 0)
    }

    /// The same, for one of several that are needed at once.
    pub fn numbered(&mut self, pipelines: &Pipelines, size: UVec2, number: u8) -> TextureView {
        let most = pipelines.device.limits().max_texture_dimension_2d;
        let size = size.map(|side| side.next_multiple_of(64).min(most));
        let (view, age) =
            self.0.entry((size, number)).or_insert_with(|| (picture(pipelines, FORMAT, size), 0));
        *age = 0;
        TextureView::clone(view)
    }

    /// Presents `canvas` in the corner of a scratch texture, and gives that.
    pub fn enlarge(
        &mut self,
        job: &Job<'_>,
        Enlarged { layout, size, .. }: &Enlarged,
        canvas: &mut Textures,
        encoder: &mut CommandEncoder,
    ) -> TextureView {
        let (picture, target) = (self.texture(job.pipelines, *size), Target::new(FORMAT, *size));
        let (mut pass, frame) = (begin_pass(encoder, &picture, Some(0)), &layout.composition);
        pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
        let place = (target, crate::Fit::new(frame.size, target.size));
        present(job.pipelines, job.program.enlarging, (frame, canvas), &mut pass, place, true);
        picture
    }
}

/// Stores a picture of `area` of a surface of `size` whose texels start at `address`.
pub(super) fn store(
    job: &Job<'_>,
    (picture, area): (&TextureView, Rect),
    (address, size): (u32, UVec2),
    resident: &mut Resident,
    upload: &mut Upload<'_>,
) {
    let stores = plan(resident, address, size, area);
    resident.views.upload(upload);
    stores.iter().for_each(|store| store.record(job, resident, picture, upload.encoder));
}

/// The table must not grow any more in this frame.
fn plan(resident: &mut Resident, address: u32, size: UVec2, area: Rect) -> Vec<Store> {
    let line_of = |at: glam::IVec2| (address + at.y as u32 * size.x + at.x as u32) >> PAGE_BITS;
    let (top, bottom) = (line_of(area.min), line_of(area.max - 1) + 1);
    let texture = resident.texels.table.texture();
    let storing = Storing {
        corner: area.min.as_uvec2().into(),
        size: area.size().into(),
        width: size.x,
        inverse: u32::MAX / size.x,
        count: size.element_product(),
        page_size: [texture.width(), texture.height()],
        ..Storing::zeroed()
    };
    let height = texture.height();
    let store = |page: u32| {
        let first_line = page * height;
        let first = (first_line << PAGE_BITS).wrapping_sub(address);
        let lines = top.max(first_line) - first_line..(bottom - first_line).min(height);
        Store { view: resident.views.push_other(Storing { first, ..storing }), page, lines }
    };
    (top / height..=(bottom - 1) / height).map(store).collect()
}

impl Store {
    fn record(
        &self,
        job: &Job<'_>,
        resident: &Resident,
        picture: &TextureView,
        encoder: &mut CommandEncoder,
    ) {
        let (pipelines, page) = (job.pipelines, resident.texels.table.page(self.page));
        let resources = [resident.views.binding(), wgpu::BindingResource::TextureView(picture)];
        let group = pipelines.bind(&pipelines.store_layout, resources);
        let mut pass = begin_pass(encoder, &page, None);
        pass.set_pipeline(&pipelines.render(Stage::Store, job.features, job.program.spelling));
        pass.set_bind_group(0, &group, &[self.view]);
        pass.set_scissor_rect(0, self.lines.start, 1 << PAGE_BITS, self.lines.len() as u32);
        pass.draw(0..4, 0..1);
    }
}
