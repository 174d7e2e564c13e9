//! `quarrel turn`: rotations for artists who use other engines.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use quarrel::tools::FileBatch;
use quarrel::*;
use serde_json::{Map, json};

#[derive(clap::Args)]
pub struct Options {
    /// An image, an Aseprite file or atlas JSON
    input: PathBuf,
    /// A .png for a sheet, with atlas JSON beside it, or a .gif for an animated preview
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Rotations in a full turn
    #[arg(short = 'n', long, default_value_t = 16, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    count: u32,
    /// Sample the nearest texel instead of turning cleanly
    #[arg(long)]
    nearest: bool,
    /// Cut the image into frames of this size
    #[arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"])]
    grid: Option<Vec<u32>>,
    /// A colour that stands for transparency, such as #ff00ff
    #[arg(long, value_name = "COLOUR")]
    key: Option<Color>,
    /// Turn only this frame, counted from 0
    #[arg(long, value_name = "INDEX")]
    frame: Option<usize>,
}

/// The art with each distinct colour replaced by an opaque one that numbers it, and the colours by
/// number. Rotation only ever compares and copies texels, so it cannot tell. A canvas could, because
/// it premultiplies translucent colours and loses their low bits.
fn numbered(mut art: Art) -> Result<(Art, Vec<Color>)> {
    let (mut numbers, mut colors) = (HashMap::new(), Vec::new());
    for frame in &mut art.frames {
        let image = std::sync::Arc::make_mut(&mut frame.image);
        for texel in image.pixels_mut().iter_mut().filter(|texel| texel.a != 0) {
            *texel = Color::hex(*numbers.entry(*texel).or_insert_with(|| {
                colors.push(*texel);
                colors.len() as u32 - 1
            }));
        }
        if colors.len() > 1 << 24 {
            return Err(Error::OutOfRange(format!("the art has more than {} colours", 1 << 24)));
        }
    }
    Ok((art, colors))
}

/// Every rotation of every frame, in square cells with the pivot in the middle.
struct Turned {
    sheet: Image,
    side: u32,
    /// Each rotation's name, its cell and its pivot within that.
    cells: Vec<(String, Rect, DVec2)>,
}

fn turn(art: Art, options: &Options) -> Result<Turned> {
    let (art, colors) = numbered(art)?;
    let atlas = Atlas::new();
    let frames = atlas.add(&art)?;
    let mut reach: f64 = 0.0;
    for &frame in frames.frames() {
        let (pivot, size) = (atlas.pivot(frame)?, atlas.size(frame)?.as_dvec2());
        reach = reach.max(pivot.abs().max((size - pivot).abs()).length());
    }
    let (side, count) = (2 * (reach + 0.5).ceil() as u32, options.count);
    let total = u64::from(count) * art.frames.len() as u64;
    // One frame to a row, unless that is too wide or too tall.
    let fits = |cells: u64| cells * u64::from(side) <= limits::IMAGE_SIDE.into();
    let columns = if fits(count.into()) && fits(art.frames.len() as u64) {
        count.into()
    } else {
        total.isqrt() + 1
    };
    if !fits(columns) {
        let most = limits::IMAGE_SIDE;
        return Err(Error::OutOfRange(format!(
            "{total} cells of {side} pixels do not fit a sheet of {most} a side: ask for fewer"
        )));
    }

    let mut scene =
        Scene::new(&atlas, UVec2::new(columns as u32, total.div_ceil(columns) as u32) * side)?;
    let rotation = if options.nearest { Rotation::Nearest } else { Rotation::Clean };
    let mut cells = Vec::new();
    for (index, &frame) in frames.frames().iter().enumerate() {
        for step in 0..count {
            let corner = IVec2::new(
                (cells.len() as u64 % columns) as i32,
                (cells.len() as u64 / columns) as i32,
            ) * side as i32;
            let angle = f64::from(step) * TAU / f64::from(count);
            scene.draw(
                Sprite::new(frame).at(corner + side as i32 / 2).angle(angle).rotation(rotation),
            )?;
            // On its side, the pivot's halves of a texel change places.
            let (halves, sideways) =
                (atlas.pivot(frame)?.fract_gl(), [count, 3 * count].contains(&(4 * step)));
            let pivot = f64::from(side / 2)
                + if sideways { DVec2::new(halves.y, halves.x) } else { halves };
            cells.push((
                format!("{}/{step}", options.frame.unwrap_or(index)),
                Rect::new(corner.x, corner.y, side, side),
                pivot,
            ));
        }
    }
    let mut sheet = Renderer::new(Mode::Cpu)?.render(&scene)?;
    for pixel in sheet.pixels_mut().iter_mut().filter(|pixel| pixel.a != 0) {
        *pixel = colors[u32::from_be_bytes([0, pixel.r, pixel.g, pixel.b]) as usize];
    }
    Ok(Turned { sheet, side, cells })
}

/// TexturePacker's hash form, which most engines read.
fn atlas_json(turned: &Turned, sheet: &Path) -> String {
    let side = turned.side;
    let frame = |(name, cell, pivot): &(String, Rect, DVec2)| {
        let pivot = pivot / f64::from(side);
        let entry = json!({
            "frame": { "x": cell.min.x, "y": cell.min.y, "w": side, "h": side },
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": { "x": 0, "y": 0, "w": side, "h": side },
            "sourceSize": { "w": side, "h": side },
            "pivot": { "x": pivot.x, "y": pivot.y },
        });
        (name.clone(), entry)
    };
    let (image, size) =
        (sheet.file_name().unwrap_or_default().to_string_lossy(), turned.sheet.size());
    let meta = json!({ "app": "quarrel", "image": image, "format": "RGBA8888", "size": { "w": size.x, "h": size.y }, "scale": "1" });
    format!(
        "{:#}\n",
        json!({ "frames": turned.cells.iter().map(frame).collect::<Map<_, _>>(), "meta": meta })
    )
}

/// A turn in about three seconds. A GIF has no translucency, so any visible texel is opaque there.
fn preview(turned: &Turned, count: u32) -> Result<Vec<u8>, image::ImageError> {
    use image::codecs::gif::{GifEncoder, Repeat};
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, 10);
    encoder.set_repeat(Repeat::Infinite)?;
    let delay = image::Delay::from_numer_denom_ms((3000 / count).max(20), 1);
    for (_, cell, _) in &turned.cells {
        let picture = image::RgbaImage::from_fn(turned.side, turned.side, |x, y| {
            let Color { r, g, b, a } =
                turned.sheet.get(cell.min + UVec2::new(x, y).as_ivec2()).unwrap_or_default();
            image::Rgba([r, g, b, a])
        });
        encoder.encode_frame(image::Frame::from_parts(picture, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(bytes)
}

pub fn run(options: &Options) -> Result {
    let Options { input, output, .. } = options;
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if extension != "png" && extension != "gif" {
        return Err(Error::Invalid(format!(
            "{} must end in .png, for a sheet, or .gif, for a preview",
            output.display()
        )));
    }
    let (mut art, sources) = Art::open_with_sources(input)?;
    let json = output.with_extension("json");
    crate::spare_inputs(output, &sources)?;
    if let Some(key) = options.key {
        art = art.keyed(key);
    }
    if let Some(&[width, height]) = options.grid.as_deref() {
        art = art.cut(Grid::new([width, height]))?;
    }
    if let Some(index) = options.frame {
        let missing = || {
            Error::not_found(format!(
                "there is no frame {index}: {} has {}",
                input.display(),
                art.frames.len()
            ))
        };
        art.frames = vec![art.frames.get(index).ok_or_else(missing)?.clone()];
    }
    art.tags.clear();

    let turned = turn(art, options)?;
    let mut files = FileBatch::new();
    if extension == "gif" {
        let bytes =
            preview(&turned, options.count).map_err(|error| Error::Invalid(error.to_string()))?;
        files.add(output, bytes)?;
        return files.commit();
    }
    crate::spare_inputs(&json, &sources)?;
    // The JSON's name was not asked for, so it replaces only what an earlier run wrote.
    let earlier = std::fs::read(&json)
        .ok()
        .map(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).unwrap_or_default());
    if earlier.is_some_and(|earlier| earlier["meta"]["app"] != "quarrel") {
        return Err(Error::Invalid(format!(
            "{} is in the way of the sheet's JSON: choose another output",
            json.display()
        )));
    }
    files.add_image(output, &turned.sheet)?;
    files.add(&json, atlas_json(&turned, output))?;
    files.commit()
}
