//! The XML atlases of Starling and Sparrow, which Adobe Animate and many asset packs also use.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec2;
use roxmltree::Node;

use super::linked::{Linked, NamedImage};
use super::packed::{self, Cut, Region};
use super::xml;
use crate::art::files;
use crate::{Art, Error, Rect, Result};

pub(super) fn read(bytes: &[u8], path: &Path, linked: &mut Linked<'_>) -> Result<Art> {
    let text = files::text(bytes)?;
    let document = xml::parse(&text)?;
    let root = document.root_element();
    let read = |node: Node<'_, '_>| {
        region(node).map_err(|error| {
            error.within(format_args!("line {}", document.text_pos_at(node.range().start).row))
        })
    };
    let nodes = root.children().filter(|node| node.has_tag_name("SubTexture"));
    let mut regions = nodes.map(read).collect::<Result<Vec<_>>>()?;
    if regions.is_empty() {
        return Err(Error::damaged("this is not a Starling atlas: it lists no SubTexture"));
    }
    packed::check_sizes([&regions[..]])?;

    let tags = packed::series(regions.iter().map(|region| numbered(region.name.as_deref()?)));
    // Adobe Animate writes a pivot only for the first frame of each animation.
    let mut pivots = HashMap::new();
    for (place, index) in tags
        .iter()
        .enumerate()
        .flat_map(|(place, tag)| tag.frames.iter().map(move |&index| (place, index)))
    {
        let pivot = &mut regions[index].pivot;
        *pivot = pivot.or(pivots.get(&place).copied());
        pivots.extend(pivot.map(|pivot| (place, pivot)));
    }
    let size = pair(root, ["width", "height"]).ok().flatten().map(|size| size.as_uvec2());
    let named = NamedImage { name: root.attribute("imagePath"), size, is_only: true };
    let mut art = Art { tags, ..Art::default() };
    packed::add_page(&mut art, &linked.image(path, named)?, &regions).map(|()| art)
}

fn region(node: Node<'_, '_>) -> Result<Region> {
    let is_set = |key: &str| {
        node.attribute(key).is_some_and(|it| it.eq_ignore_ascii_case("true") || it == "1")
    };
    if let Some(key) = ["flipX", "flipY"].into_iter().find(|key| is_set(key)) {
        return Err(Error::unsupported(format!(
            "{key} is not read: export the atlas without flips"
        )));
    }
    let whole = |keys| Ok::<_, Error>(pair(node, keys)?.map(|it| (it + 0.5).floor().as_ivec2()));
    let require = |keys: [&'static str; 2]| {
        let missing = || Error::damaged(format!("{} and {} are missing", keys[0], keys[1]));
        whole(keys)?.ok_or_else(missing)
    };
    // The size is that in the page, after any turn.
    let (corner, size) = (require(["x", "y"])?, require(["width", "height"])?);
    if size.min_element() < 0 {
        return Err(Error::damaged(format!("it has the size {size}")));
    }
    let area = Rect::new(corner.x, corner.y, size.x as u32, size.y as u32);
    let frame = whole(["frameWidth", "frameHeight"])?.filter(|size| size.min_element() > 0);
    let offset = whole(["frameX", "frameY"])?.filter(|_| frame.is_some()).unwrap_or_default();
    Ok(Region {
        name: node.attribute("name").map(Into::into),
        cut: Cut { area, turns: is_set("rotated").into() },
        offset: glam::IVec2::ZERO.saturating_sub(offset),
        size: frame.map(|size| size.as_uvec2()),
        pivot: pair(node, ["pivotX", "pivotY"])?,
        borders: None,
    })
}

/// `None` if both are left out. One that is left out is zero.
fn pair(node: Node<'_, '_>, keys: [&str; 2]) -> Result<Option<DVec2>> {
    let [x, y] = keys.map(|key| {
        let parse = |text: &str| {
            let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| Error::damaged(format!("{key} is {text:?}, which is no number")))
        };
        node.attribute(key).map(parse).transpose()
    });
    let (x, y) = (x?, y?);
    Ok(x.or(y).map(|_| DVec2::new(x.unwrap_or(0.0), y.unwrap_or(0.0))))
}

/// Splits `walk_03.png` into `walk` and 3. Adobe Animate adds four digits to a name that may end in
/// a digit itself.
fn numbered(name: &str) -> Option<(&str, u32)> {
    let is_extension = |(_, end): &(&str, &str)| end.starts_with(char::is_alphabetic);
    let name = name.rsplit_once('.').filter(is_extension).map_or(name, |(stem, _)| stem);
    let digits = name.bytes().rev().take(4).take_while(u8::is_ascii_digit).count();
    let (series, number) = name.split_at(name.len() - digits);
    Some((series.trim_end_matches([' ', '_', '-', '/', '.']), number.parse().ok()?))
}
