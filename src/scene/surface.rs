//! Frames that are drawn: by a scene of their own in each frame, or by painting that stays.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use crate::art::packing::check_frame_size;
use crate::art::store::{Stored, Texels};
use crate::cpu::{Below, Cpu};
use crate::draw::blend::{premultiply, unpremultiply};
use crate::draw::block::{Block, Family};
use crate::draw::compose::stride;
use crate::draw::making::Maker;
use crate::draw::page::Page;
use crate::draw::pass::{Pass, Run};
use crate::draw::records::{FrameEntry, pair, signed_pair};
use crate::draw::tables::Entry;
use crate::{Atlas, Frame, Rect, Result, Scene};

/// The CPU draws a surface at once if it holds others this deep, which ends the chain.
const DEEPEST: u32 = 16;
/// What painting one sprite by itself costs beyond its area, in pixels.
const PAINT_OVERHEAD: u64 = 1024;

/// A frame whose picture is drawn by the game. It serves wherever any other frame does.
///
/// [`draw`](Self::draw) gives it a new picture: a view for a split screen or a minimap, a mask, or a
/// group to fade as one. Whichever renderer draws the frame draws that picture first, with no
/// read-back. [`paint`](Self::paint) changes the picture that it has, for decals and dug terrain.
///
/// Dropping it removes its frame from the atlas.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let hero = Sprite::new(atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?);
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let mut minimap = Surface::new(&atlas, [64, 36])?;
/// minimap.draw(|view| {
///     view.set_background(Color::BLACK);
///     view.set_camera(Camera::at([0.0, 0.0]).with_zoom(0.25))?;
///     view.draw(hero.at([100.0, 60.0]))
/// })?;
/// scene.draw(Sprite::new(minimap.frame()).at([284.0, 22.0]))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Surface {
    scene: Scene,
    frame: Frame,
    size: UVec2,
    family: Arc<Family>,
    painter: Painter,
}

/// The memory for painting.
#[derive(Default)]
struct Painter {
    cpu: Cpu,
    texels: Vec<u32>,
    pixels: Vec<u32>,
    /// Each sprite that is to be painted, and its bounds.
    strokes: Vec<(Run, Rect)>,
}

impl Surface {
    /// A transparent surface of `size` texels, whose frame and whose art are in `atlas`.
    pub fn new(atlas: &Atlas, size: impl Into<UVec2>) -> Result<Self> {
        let size = size.into();
        check_frame_size("a surface's size", size)?;
        let scene = Scene::new(atlas, size)?;
        let family = atlas.new_family(size.element_product() as usize, 0)?;
        let stored =
            stored(atlas, Block::made(family.clone(), Maker::Pass(scene.pass())), &scene.pass());
        let frame = Frame(atlas.store().insert(stored, false)?);
        Ok(Self { scene, frame, size, family, painter: Painter::default() })
    }

    /// The frame that shows it. Its default pivot is its centre.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Its size in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Replaces its picture with the scene that `record` records. After an error it is as it was.
    ///
    /// The scene starts with no draws, and keeps its camera, layers and background from the last
    /// call. Resizing it resizes the surface. A gliding camera is taken as an ordinary one.
    ///
    /// Draws that were recorded earlier keep the earlier picture, and so does a draw of the surface
    /// in its own scene, as for a fading trail. The CPU draws such a scene, in this call.
    pub fn draw(&mut self, record: impl FnOnce(&mut Scene) -> Result) -> Result {
        let Self { scene, frame, size, family, painter } = self;
        (*size, *family) = record_afresh(scene, *size, |scene| {
            record(scene)?;
            let (pass, atlas) = (scene.pass(), scene.atlas());
            check_frame_size("a surface's size", pass.size)?;
            let next = match pass.size == *size {
                true => family.clone(),
                false => atlas.new_family(pass.area().area() as usize, family.texels.amount())?,
            };
            let mut block = Block::made(next.clone(), Maker::Pass(pass.clone()));
            // Otherwise each picture would hold the one before it, without end.
            if pass.depth >= DEEPEST || draws_family(&pass, family) {
                painter.cpu.fill(&block);
                (block.maker, block.depth) = (None, 0);
            }
            atlas.put(*frame, stored(atlas, block, &pass)).map(|()| (pass.size, next))
        })?;
        Ok(())
    }

    /// Draws what `record` records over its picture, for good. [`Blend::Erase`](crate::Blend::Erase)
    /// digs holes. After an error it is as it was.
    ///
    /// The scene is as for [`draw`](Self::draw), but its background is not used. The CPU paints, in
    /// this call, at a cost that follows the area painted. A GPU then uploads only what changed.
    pub fn paint(&mut self, record: impl FnOnce(&mut Scene) -> Result) -> Result {
        let Self { scene, frame, size, painter, .. } = self;
        record_afresh(scene, *size, |scene| {
            record(scene)?;
            let (pass, area) = (scene.pass(), Rect::new(0, 0, size.x, size.y));
            let page = Page { area, ..Page::flat(pass.as_recorded()) };
            painter.paint(scene.atlas(), *frame, page, pass.unbacked().is_some())
        })?;
        // It has no further use for the art.
        scene.clear();
        Ok(())
    }
}

/// Runs `record` on a scene that is emptied first, and whose settings an error does not change.
fn record_afresh<T>(
    scene: &mut Scene,
    size: UVec2,
    record: impl FnOnce(&mut Scene) -> Result<T>,
) -> Result<T> {
    scene.clear();
    scene.atomically(|scene| scene.set_size(size).and_then(|()| record(scene)))
}

fn stored(atlas: &Atlas, block: Block, pass: &Pass) -> Arc<Stored> {
    let frame = FrameEntry {
        size: pair(pass.size),
        trim: signed_pair(IVec2::ZERO),
        // In half texels, the centre lies at the size.
        pivot: signed_pair(pass.size.as_ivec2()),
        full_size: pair(pass.size),
        flags: pass.opacity_flags(),
        ..FrameEntry::default()
    };
    let entry = Entry::new(frame, Some(atlas.counted(block)));
    Arc::new(Stored { entry, facing: 0.0, texels: Texels::Surface })
}

/// Whether the pass, or any surface or effect in it, reads some version of this family.
fn draws_family(pass: &Pass, family: &Arc<Family>) -> bool {
    let mut blocks = pass.all_entries().filter_map(|it| it.texels.as_ref());
    blocks.any(|block| Arc::ptr_eq(&block.family, family))
}

impl Painter {
    /// Paints the sprites together, or one by one if they are few and far apart. They also go
    /// `singly` where one has to blend with the others after those have had their light.
    fn paint(&mut self, atlas: &Atlas, frame: Frame, page: Page<'_>, singly: bool) -> Result {
        let mut strokes = std::mem::take(&mut self.strokes);
        strokes.clear();
        for run in page.runs {
            let (setting, source) = (page.setting(run), page.pass.source(page.setting(run).source));
            for item in run.items.clone() {
                let Some(pose) = source.pose_of_item(setting, item) else { continue };
                let bounds = page.place_on_page(setting, &pose, &source.tables).bounds;
                let stroke = Run { setting: run.setting, items: item..item + 1 };
                strokes.push((stroke, bounds.intersection(page.area)));
            }
        }
        let all = strokes.iter().fold(Rect::default(), |all, (_, bounds)| all.union(*bounds));
        let apart: u64 = strokes.iter().map(|(_, bounds)| bounds.area() + PAINT_OVERHEAD).sum();
        self.cpu.fill_for_pages(page.pass);
        let painted = match singly || apart < all.area() {
            true => strokes.iter().try_for_each(|(run, area)| {
                let runs = std::slice::from_ref(run);
                self.paint_area(atlas, frame, &Page { runs, area: *area, ..page })
            }),
            false => self.paint_area(atlas, frame, &Page { area: all, ..page }),
        };
        self.strokes = strokes;
        painted
    }

    fn paint_area(&mut self, atlas: &Atlas, frame: Frame, page: &Page<'_>) -> Result {
        if page.area.is_empty() {
            return Ok(());
        }
        let (Self { cpu, texels, pixels, .. }, size) = (self, page.area.size());
        let (width, stride) = (size.x as usize, stride(size));
        texels.clear();
        texels.resize(size.element_product() as usize, 0);
        let stored = atlas.store().get(frame.0)?.clone();
        stored.read(page.area, texels, width);
        // Held any longer, it would keep the frame from being changed in place.
        drop(stored);
        pixels.resize(stride * size.y as usize, 0);
        for (pixels, texels) in pixels.chunks_mut(stride).zip(texels.chunks(width)) {
            pixels.iter_mut().zip(texels).for_each(|(pixel, &texel)| *pixel = premultiply(texel));
        }
        cpu.draw(page, pixels, Below::Pixels);
        for (pixels, texels) in pixels.chunks(stride).zip(texels.chunks_mut(width)) {
            // Premultiplying rounds, so a texel that was not painted on must not make the trip.
            for (&pixel, texel) in pixels.iter().zip(texels) {
                if pixel != *texel && pixel != premultiply(*texel) {
                    *texel = unpremultiply(pixel);
                }
            }
        }
        atlas.write_texels(frame, page.area, texels)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // The game may have removed it itself.
        _ = self.scene.atlas().remove(self.frame);
    }
}

impl std::fmt::Debug for Surface {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Surface({}x{})", self.size.x, self.size.y)
    }
}
