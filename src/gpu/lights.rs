//! Lighting on a GPU. A lit page and its twins are drawn on scratch textures by whichever path
//! draws the frame. One fragment shader then lights them onto the page's own texture, so WebGL2 and
//! a card with compute do the same.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, IVec3};
use wgpu::{BindingResource, DeviceType, TextureView};

use super::canvas::begin_pass;
use super::resident::{Kind, Resident, own_key};
use super::stages::Stage;
use super::staging::Upload;
use super::surfaces::Scratch;
use super::{Job, Target};
use crate::draw::light::field::{Banding, Cells, Field};
use crate::draw::light::lamp::{Lamp, Stencil};
use crate::draw::light::{Lit, Twins};
use crate::draw::place::Axis;
use crate::draw::records::{Row, pair, shared_constants, signed_pair};
use crate::math::fixed::Ratio;
use crate::{Error, Result};

shared_constants! { CONSTANTS:
    HAS_DARK = 1 << 0;
    HAS_RELIEF = 1 << 1;
    HAS_UNVEILED = 1 << 2;
    HAS_SHARE = 1 << 3;
    HAS_RAISED = 1 << 4;
    HAS_FILM = 1 << 5;
    HAS_SUN = 1 << 6;
    HAS_RAMPS = 1 << 7;
    SUN_ROWS = 3;
}

/// Lamps that one pixel may loop over. Mesa's software drivers end all loops after 65,535 turns.
const DEEPEST_IN_SOFTWARE: u32 = 56_000;
const STENCIL_ROWS: u32 = 4;

/// The uniform of `shaders/lighting.wgsl`. See [`Field`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lighting {
    /// The page's pixels that the pictures hold.
    pub corner: [i32; 2],
    pub size: [u32; 2],
    pub backward: Ratio,
    pub tiles_corner: [i32; 2],
    pub ambient: [u32; 2],
    /// A pair.
    pub tile_count: u32,
    pub brightest: i32,
    pub tile_bits: u32,
    pub lists: u32,
    pub deepest: u32,
    pub ramps: u32,
    /// The address of the field's words, and the table's [`line_bits`](super::table::Table::line_bits).
    pub words: u32,
    pub line_bits: u32,
    /// The first rows of each. The sun comes before the lamps.
    pub regions: u32,
    pub lamps: u32,
    pub flags: u32,
    pub bands: i32,
    pub step: i32,
    /// With the pattern's phase in the two high bytes.
    pub dither: u32,
}

/// What is left to do once a lit target has been drawn on its scratch texture.
pub(super) struct Finish<'a> {
    pub twins: Twins<Option<Target<'a>>>,
    /// The page's own texture.
    view: TextureView,
    uniform: Lighting,
    regions: u32,
    is_rich: bool,
}

/// Moves the lit targets of one pass to scratch textures, gives them twins, and uploads the field.
/// The made blocks of the pass must have been claimed.
pub(super) fn prepare(
    targets: &mut [Target<'_>],
    (scratch, resident): (&mut Scratch, &mut Resident),
    upload: &mut Upload<'_>,
) -> Result {
    let lit = targets.iter().find_map(|target| Some((target.page.pass, target.page.lit()?)));
    let Some((pass, lit)) = lit else { return Ok(()) };
    let (field, pipelines, is_rich) = (&*lit.field, upload.pipelines, lit.is_rich());
    if field.deepest * lit.lights_per_pixel() > DEEPEST_IN_SOFTWARE
        && pipelines.device.adapter_info().device_type == DeviceType::Cpu
    {
        return Err(Error::device(
            "more lights meet on one spot than a software driver can loop over",
        ));
    }
    let lamp_rows = if is_rich { 3 } else { 2 };
    let regions = targets.iter().map(|target| target.page.lit_regions(lit).0.count());
    let stencils = SUN_ROWS as usize + lamp_rows * field.lamps.len();
    let len = stencils + STENCIL_ROWS as usize * field.stencils.len() + regions.sum::<usize>();
    let key = own_key(&pass.family, Kind::Lights);
    let (base, mut rows) = (resident.claim_rows(key, len)?, Vec::with_capacity(len));
    rows.extend(sun_rows(field));
    for lamp in &field.lamps {
        rows.extend(&rows_of(lamp, base + stencils as u32)[..lamp_rows]);
    }
    stencil_rows(lit, &mut rows, resident, upload)?;
    let shared = Lighting {
        words: resident.address_of(upload, &field.words)?,
        lamps: base,
        ..uniform_of(field)
    };

    for target in targets.iter_mut().filter(|target| target.page.lit().is_some()) {
        let (page, first) = (target.page, rows.len() as u32);
        let ((regions, zoom), (corner, size)) =
            (page.lit_regions(lit), (page.area.min, page.area.size()));
        rows.extend(regions.map(|region| {
            let [x, y] = region.shift.as_uvec2().to_array();
            [pair((region.area.min - corner).as_uvec2()), pair(region.area.size()), x, y]
        }));
        let twins = page.twins(lit).map(|twin| {
            let number = 2 + twin?.twin? as u8;
            Some(Target::new(twin?, scratch.numbered(pipelines, size, number), 0))
        });
        let drawn =
            twins.iter().zip([HAS_DARK, HAS_RELIEF, HAS_UNVEILED, HAS_SHARE, HAS_RAISED, HAS_FILM]);
        let drawn: u32 = drawn.filter_map(|(twin, flag)| twin.as_ref().and(Some(flag))).sum();
        let uniform = Lighting {
            corner: corner.into(),
            size: size.into(),
            backward: zoom.backward,
            regions: base + first,
            flags: shared.flags | drawn,
            ..shared
        };
        let view = std::mem::replace(&mut target.view, scratch.numbered(pipelines, size, 1));
        let regions = rows.len() as u32 - first;
        (target.layer, target.finish) =
            (0, Some(Box::new(Finish { twins, view, uniform, regions, is_rich })));
    }
    resident.send_changes(upload, key, &rows)
}

impl Finish<'_> {
    /// Lights `target`, which it belongs to, and gives the texture that then holds the page.
    pub fn record(
        &self,
        job: &Job<'_>,
        target: &Target<'_>,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> &TextureView {
        let (pipelines, line_bits) = (job.pipelines, resident.views.line_bits);
        let offset = resident.views.push_other(Lighting { line_bits, ..self.uniform });
        let art = resident.bind(upload, &pipelines.art_layout);
        let [dark, relief, unveiled, share, raised, film] =
            self.twins.each_ref().map(|twin| twin.as_ref().unwrap_or(target));
        let pictures = [target, dark, relief, unveiled, share, raised, film]
            .map(|it| BindingResource::TextureView(&it.view));
        let pictures = pipelines.bind(&pipelines.pictures_layout, pictures);
        let stage = Stage::Light { rich: self.is_rich };
        let mut pass = begin_pass(upload.encoder, &self.view, Some(target.page.background));
        target.set_viewport(&mut pass);
        pass.set_pipeline(&pipelines.render(stage, job.features, job.program.spelling));
        pass.set_bind_group(0, &art, &[offset]);
        pass.set_bind_group(1, &pictures, &[]);
        pass.draw(0..4, 0..self.regions);
        &self.view
    }
}

/// Three numbers of 16 bits, with a fourth that has no sign.
fn triple(numbers: IVec3, fourth: u32) -> [u32; 2] {
    [signed_pair(numbers.truncate()), (numbers.z + 0x8000) as u32 | fourth << 16]
}

fn uniform_of(field: &Field) -> Lighting {
    let Banding { bands, step, dither, phase } = field.banding;
    Lighting {
        tiles_corner: field.tiles.corner.into(),
        tile_count: pair(field.tiles.count.as_uvec2()),
        tile_bits: field.tiles.bits,
        ambient: triple(field.ambient, 0),
        brightest: field.brightest,
        lists: field.lists,
        deepest: field.deepest,
        ramps: field.ramps.unwrap_or(0),
        flags: field.sun.map_or(0, |_| HAS_SUN) | field.ramps.map_or(0, |_| HAS_RAMPS),
        bands,
        step,
        dither: (dither | phase.x << 16 | phase.y << 24) as u32,
        ..Lighting::zeroed()
    }
}

/// Only a rich pipeline reads the third. `stencils` is the row of the first stencil.
fn rows_of(lamp: &Lamp, stencils: u32) -> [Row; 3] {
    let ([x, y], [first, second]) =
        (lamp.center.as_uvec2().to_array(), lamp.sides.map(signed_pair));
    let ([red_green, blue_flags], nudge) = (triple(lamp.color, lamp.flags), lamp.nudge + 128);
    [
        [x, y, lamp.reach as u32, lamp.inverse],
        [
            red_green,
            blue_flags,
            lamp.shadows,
            (lamp.half_side | nudge.x << 16 | nudge.y << 24) as u32,
        ],
        [
            (lamp.height | lamp.sharpness << 16) as u32,
            first,
            second,
            stencils + STENCIL_ROWS * lamp.stencil,
        ],
    ]
}

fn corners(first: IVec2, second: IVec2) -> Row {
    bytemuck::cast([first.to_array(), second.to_array()])
}

fn sun_rows(field: &Field) -> [Row; SUN_ROWS as usize] {
    let sun = field.sun.unwrap_or_default();
    let Cells { corner, bits, count } = sun.cells;
    let first = bytemuck::cast([triple(sun.color, 0), triple(sun.way, 0)]);
    [first, corners(corner, count), [bits, sun.shade, sun.is_soft.into(), 0]]
}

fn stencil_rows(
    lit: &Lit,
    rows: &mut Vec<Row>,
    resident: &mut Resident,
    upload: &mut Upload<'_>,
) -> Result {
    for (Stencil { bounds, u, v }, shape) in lit.field.stencils.iter().zip(&lit.shapes) {
        let block =
            shape.texels.as_ref().map_or(Ok(0), |block| resident.address_of(upload, block))?;
        let (frame, size) = (&shape.frame, shape.frame.visible().size());
        let axis = |it: &Axis| [it.origin, it.step.x as u32, it.step.y as u32, it.shift];
        let texels = [block + frame.address, frame.pitch(), size.x, size.y];
        rows.extend([corners(bounds.min, bounds.max), axis(u), axis(v), texels]);
    }
    Ok(())
}
