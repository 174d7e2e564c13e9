//! Enlarges a canvas into a render pass.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::util::DeviceExt;

use super::canvas::{FORMAT, Textures, begin_pass, picture};
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::sharing::ErrorScopes;
use super::spelling::Spelling;
use super::stages::{Features, Stage};
use crate::draw::compose::{Composition, PATCH_COVER, half_step};
use crate::draw::stretch::SHARES;
use crate::math::fixed::Ratio;
use crate::{Fit, Rect};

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

    /// Whether `device` can blend on it.
    pub(crate) fn blends_on(self, device: &wgpu::Device) -> bool {
        let flags = self.format.guaranteed_format_features(device.features()).flags;
        flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
    }

    /// The stage that presents on it.
    pub(crate) fn stage(self, what: Presenting, blends: bool) -> Stage {
        Stage::Present { what, target: Self { size: UVec2::ZERO, ..self }, blends }
    }

    /// Why no colours can be drawn on such a target, if none can.
    pub(crate) async fn objection(self, device: &wgpu::Device) -> Option<String> {
        let Self { format, sample_count, depth_format, .. } = self;
        let texels = format.sample_type(None, Some(device.features()));
        if !matches!(texels, Some(wgpu::TextureSampleType::Float { .. })) {
            return Some(format!("{format:?} does not hold colours: use a Unorm or Float format"));
        }
        if let Some(depth) = depth_format.filter(|depth| !depth.is_depth_stencil_format()) {
            return Some(format!("{depth:?} is not a depth or stencil format"));
        }
        // Only the device knows which formats and sample counts its adapter adds.
        for format in std::iter::once(format).chain(depth_format) {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("quarrel probe"),
                size: super::canvas::extent(format.block_dimensions().into()),
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            if ErrorScopes::catch(device, || device.create_texture(&descriptor)).await.is_err() {
                return Some(format!(
                    "this device cannot draw on {format:?} with a sample count of {sample_count}"
                ));
            }
        }
        None
    }
}

/// The uniform of `shaders/present.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Showing {
    pub bounds: [i32; 4],
    pub target_size: [u32; 2],
    pub origin: [i32; 2],
    pub half_step: Ratio,
    pub zoomed_half_step: Ratio,
    pub inverse: u32,
    pub background: u32,
    pub tile_bits: u32,
    pub columns: u32,
    pub to_picture: [Ratio; 2],
    pub to_shares: [Ratio; 2],
}

/// What presenting a frame takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Presenting {
    Flat,
    Planes,
    /// Planes of which some have further blend modes or clip rectangles.
    Further,
    /// A presented picture is given a size that is no whole multiple of its own.
    Stretch,
}

impl Presenting {
    pub fn of(frame: &Composition) -> Self {
        match &frame.patches[..] {
            [] => Self::Flat,
            all if all.iter().any(|it| it.how < PATCH_COVER || it.clip.is_some()) => Self::Further,
            _ => Self::Planes,
        }
    }
}

/// One binding for the planes, and then one for each piece.
#[derive(Default)]
pub(super) struct Bound(Vec<Binding>);

/// The last uniform of one draw, and the bind group that was made for it.
#[derive(Clone, Default)]
struct Binding(Option<(Showing, wgpu::BindGroup)>);

impl Binding {
    fn draw(
        &mut self,
        (device, pass): (&wgpu::Device, &mut wgpu::RenderPass<'_>),
        showing: Showing,
        bind: &dyn Fn(wgpu::BindingResource<'_>) -> wgpu::BindGroup,
    ) {
        // A pass cannot hold a copy, and an earlier one may still need the old values: so a new buffer.
        self.0.take_if(|(earlier, _)| *earlier != showing);
        let (_, group) = self.0.get_or_insert_with(|| {
            let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("quarrel present"),
                contents: bytemuck::bytes_of(&showing),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            (showing, bind(buffer.as_entire_binding()))
        });
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..4, 0..1);
    }
}

impl Showing {
    /// For a draw over `area` of a target, unless none of that is on it.
    fn over(area: Rect, target: UVec2) -> Option<Self> {
        let Rect { min, max } = area.intersection(Rect::new(0, 0, target.x, target.y));
        min.cmplt(max).all().then(|| Self {
            bounds: [min.x, min.y, max.x, max.y],
            target_size: target.into(),
            origin: area.min.into(),
            ..Self::zeroed()
        })
    }
}

/// A picture that a frame is presented on, and that is then stretched over the target.
pub(crate) struct Between {
    view: Counted<wgpu::TextureView>,
    binding: Binding,
}

impl Between {
    /// Presents a frame on black, at a whole multiple of its size.
    pub fn draw<'a>(
        pipelines: &Pipelines,
        spelling: Spelling,
        (frame, textures): (&Composition, &'a mut Textures),
        (encoder, size): (&mut wgpu::CommandEncoder, UVec2),
    ) -> &'a mut Self {
        let kept = textures.between.take().filter(|kept| kept.size() == size);
        let between = kept.unwrap_or_else(|| Self {
            view: picture(pipelines, FORMAT, size),
            binding: Binding::default(),
        });
        let pass = &mut begin_pass(encoder, &between.view, Some(crate::Color::BLACK.word()));
        let place = (Target::new(FORMAT, size), Fit::new(frame.size, size));
        present(pipelines, spelling, (frame, textures), pass, place, true);
        textures.between.insert(between)
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    pub fn stretch(
        &mut self,
        pipelines: &Pipelines,
        spelling: Spelling,
        pass: &mut wgpu::RenderPass<'_>,
        (target, bounds): (Target, Rect),
        blends: bool,
    ) {
        let Some(showing) = Showing::over(bounds, target.size) else { return };
        let (old, new) = (self.size().as_dvec2(), bounds.size().as_dvec2());
        let showing = Showing {
            to_picture: (old / new).to_array().map(Ratio::above),
            to_shares: (new * f64::from(SHARES) / old).to_array().map(Ratio::above),
            ..showing
        };
        let stage = target.stage(Presenting::Stretch, blends);
        pass.set_pipeline(&pipelines.render(stage, Features::default(), spelling));
        self.binding.draw((&pipelines.device, pass), showing, &|uniform| {
            pipelines.bind(&pipelines.present_layout, [uniform, TextureView(&self.view)])
        });
    }
}

/// `blends` is what [`Target::blends_on`] gives, except in a check that stands in for another target.
pub(crate) fn present(
    pipelines: &Pipelines,
    spelling: Spelling,
    (frame, textures): (&Composition, &mut Textures),
    pass: &mut wgpu::RenderPass<'_>,
    (target, fit): (Target, Fit),
    blends: bool,
) {
    let (what, fit) = (Presenting::of(frame), frame.show_at(fit));
    pass.set_pipeline(&pipelines.render(target.stage(what, blends), Features::default(), spelling));
    let Textures { pieces, planes, bound: Bound(bound), .. } = textures;
    bound.resize(pieces.len() + 1, Binding::default());
    let mut show =
        |slot: usize, area: Rect, bind: &dyn Fn(wgpu::BindingResource<'_>) -> wgpu::BindGroup| {
            let (origin, scale) = (fit.bounds().min, fit.scale());
            let [min, max] = [area.min, area.max].map(|corner| origin + corner * scale as i32);
            let Some(showing) = Showing::over(Rect { min, max }, target.size) else { return };
            let showing = Showing {
                half_step: half_step(scale.into()),
                zoomed_half_step: half_step(f64::from(scale) * frame.zoom),
                inverse: (1_u32 << 31).div_ceil(scale),
                background: frame.background,
                tile_bits: frame.tile_bits(),
                columns: frame.tile_grid().x,
                ..showing
            };
            bound[slot].draw((&pipelines.device, pass), showing, bind);
        };
    match planes.as_ref().filter(|_| what != Presenting::Flat) {
        Some(planes) => show(0, Rect::new(0, 0, frame.size.x, frame.size.y), &|uniform| {
            pipelines.bind(
                &pipelines.compose_layout,
                [uniform, TextureView(&planes.array), planes.patches.binding()],
            )
        }),
        None => {
            for (index, (area, piece)) in pieces.iter().enumerate() {
                show(index + 1, *area, &|uniform| {
                    pipelines.bind(&pipelines.present_layout, [uniform, TextureView(piece)])
                });
            }
        }
    }
}
