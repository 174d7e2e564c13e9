//! Enlarges a canvas into a render pass.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::util::DeviceExt;

use super::canvas::Textures;
use super::pipelines::{Features, Pipelines, Stage};
use super::spelling::Spelling;
use crate::scene::raster::Layout;
use crate::{Fit, Rect, limits};

/// What a render pass draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The format of its one colour attachment's view.
    pub format: wgpu::TextureFormat,
    /// The size of its viewport, which starts at the top-left corner.
    pub size: UVec2,
    /// Samples for each pixel.
    pub sample_count: u32,
    /// The format of its depth or stencil attachment. Presenting neither tests nor changes it.
    pub depth_format: Option<wgpu::TextureFormat>,
}

impl Target {
    /// One sample for each pixel, and no depth.
    pub fn new(format: wgpu::TextureFormat, size: impl Into<UVec2>) -> Self {
        Self { format, size: size.into(), sample_count: 1, depth_format: None }
    }

    /// Whether the target holds linear light, or encodes it as sRGB.
    pub(crate) fn encodes(self) -> bool {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.format.has_srgb_suffix()
            || matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }
}

/// The uniform of `shaders/present.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Showing {
    pub bounds: [i32; 4],
    pub target_size: [u32; 2],
    pub inverse: u32,
    pub unused: u32,
    pub planes: [[i32; 4]; limits::PLANES],
}

/// For each piece, its last uniform and the bind group made for that.
#[derive(Default)]
pub(crate) struct Bound(Vec<Option<(Showing, wgpu::BindGroup)>>);

pub(crate) fn present(
    pipelines: &Pipelines,
    spelling: Spelling,
    (layout, textures): (&Layout, &mut Textures),
    pass: &mut wgpu::RenderPass<'_>,
    target: Target,
) {
    let stage = Stage::Present {
        planes: layout.planes.len() as u32,
        target: Target { size: UVec2::ZERO, ..target },
    };
    pass.set_pipeline(&pipelines.render(stage, Features::default(), spelling));
    let fit = Fit::new(layout.size, target.size);
    textures.bound.0.resize(textures.pieces.len(), None);
    for (piece, bound) in textures.pieces.iter().zip(&mut textures.bound.0) {
        let [min, max] = [piece.shown.min, piece.shown.max]
            .map(|corner| fit.start_of(corner, glam::IVec2::ZERO));
        let bounds = Rect { min, max }.intersection(Rect::new(0, 0, target.size.x, target.size.y));
        if bounds.is_empty() {
            continue;
        }
        let mut showing = Showing {
            bounds: [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y],
            target_size: target.size.into(),
            inverse: (1_u32 << 31).div_ceil(fit.scale()),
            ..Showing::zeroed()
        };
        for (shown, plane) in showing.planes.iter_mut().zip(&layout.planes) {
            let start = fit.start_of(piece.area.min, plane.offset);
            *shown = [start.x, start.y, plane.overlay as i32, 0];
        }

        // A pass cannot hold a copy, and an earlier one may still need the old values: so a new buffer.
        bound.take_if(|(earlier, _)| *earlier != showing);
        let (_, group) = bound.get_or_insert_with(|| {
            let buffer = pipelines.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("quarrel present"),
                contents: bytemuck::bytes_of(&showing),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            let resources: [_; limits::PLANES + 1] = std::array::from_fn(|binding| match binding {
                0 => buffer.as_entire_binding(),
                _ => wgpu::BindingResource::TextureView(
                    &piece.planes[(binding - 1) % piece.planes.len()],
                ),
            });
            (showing, pipelines.bind(&pipelines.present_layout, resources))
        });
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..4, 0..1);
    }
}
