//! The text atlases of libGDX and Spine, in the old form and the new.
//!
//! A line is `key: values` or a name. A name after a blank line starts a page, and any other starts
//! a region. That is less to write than a crate would be to adapt.

use std::collections::HashMap;
use std::path::Path;

use glam::{IVec2, UVec2};

use super::at_most;
use super::linked::{Linked, NamedImage};
use super::packed::{self, Cut, Region};
use crate::art::files;
use crate::{Art, Error, Result, limits};

/// A name, and the entries under it with the numbers of their lines.
struct Section<'a> {
    name: &'a str,
    entries: HashMap<&'a str, (usize, &'a str)>,
}

struct Page<'a> {
    header: Section<'a>,
    regions: Vec<Section<'a>>,
}

pub(super) fn read(bytes: &[u8], path: &Path, linked: &mut Linked<'_>) -> Result<Art> {
    Some(read_only(bytes, path, linked, |_| true)?)
        .filter(|art| !art.frames.is_empty())
        .ok_or_else(|| Error::damaged("the atlas lists no regions"))
}

/// Reads the regions whose names are `wanted`, and only the pages that hold them.
pub(super) fn read_only(
    bytes: &[u8],
    path: &Path,
    linked: &mut Linked<'_>,
    wanted: impl Fn(&str) -> bool,
) -> Result<Art> {
    let text = files::text(bytes)?;
    let mut pages = pages(&text)?;
    let (mut regions, mut series) = (Vec::new(), Vec::new());
    for page in &mut pages {
        page.regions.retain(|section| wanted(section.name));
        let read = |section: &Section<'_>| {
            region(section).map_err(|error| error.within(format_args!("region {:?}", section.name)))
        };
        let (found, indices): (Vec<_>, Vec<_>) =
            page.regions.iter().map(read).collect::<Result<_>>()?;
        series.extend(page.regions.iter().map(|section| section.name).zip(indices));
        regions.push(found);
    }
    if series.is_empty() {
        return Ok(Art::default());
    }
    packed::check_sizes(regions.iter().map(Vec::as_slice))?;

    let mut art = Art::default();
    for (Page { header, .. }, regions) in pages.iter().zip(&regions).filter(|it| !it.1.is_empty()) {
        let size = header.numbers("size")?.map(UVec2::from);
        let named = NamedImage { name: Some(header.name), size, is_only: pages.len() == 1 };
        let mut image = linked.image(path, named)?;
        if header.text("pma").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            image = image.unpremultiplied();
        }
        packed::add_page(&mut art, &image, regions)?;
    }
    let mut counts = HashMap::<_, u32>::new();
    series.iter().for_each(|(name, _)| *counts.entry(*name).or_default() += 1);
    art.tags = packed::series(series.iter().map(|&(name, index)| {
        (index.is_some() || counts[name] > 1).then_some((name, index.unwrap_or(u32::MAX)))
    }));
    Ok(art)
}

fn pages(text: &str) -> Result<Vec<Page<'_>>> {
    let (mut pages, mut is_after_blank, mut count) = (Vec::<Page<'_>>::new(), true, 0);
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (number, line) in (1..).zip(lines) {
        // A page's full path on Windows has a colon too.
        let entry = line.split_once(':').filter(|(_, value)| !value.starts_with(['\\', '/']));
        match (entry, pages.last_mut()) {
            _ if line.is_empty() => {}
            (Some((key, value)), Some(Page { header, regions })) => {
                let section = regions.last_mut().unwrap_or(header);
                section.entries.insert(key.trim(), (number, value.trim()));
            }
            // Entries before the first page say nothing about the picture.
            (Some(_), None) => {}
            (None, page) => {
                count += 1;
                at_most("the number of pages and regions", count, limits::FRAMES as u64)?;
                let section = Section { name: line, entries: HashMap::new() };
                match page.filter(|_| !is_after_blank) {
                    Some(page) => page.regions.push(section),
                    None => pages.push(Page { header: section, regions: Vec::new() }),
                }
            }
        }
        is_after_blank = line.is_empty();
    }
    // A stray blank line would otherwise make a page of a region, and lose the region.
    let is_region = |section: &Section<'_>| section.text("xy").or(section.text("bounds")).is_some();
    let mut joined = Vec::<Page<'_>>::new();
    for page in pages {
        match joined.last_mut().filter(|_| is_region(&page.header)) {
            Some(last) => last.regions.extend([page.header].into_iter().chain(page.regions)),
            None => joined.push(page),
        }
    }
    Ok(joined)
}

/// Also gives its index, if it has one.
fn region(section: &Section<'_>) -> Result<(Region, Option<u32>)> {
    let joined = |first, second| {
        let halves = section.numbers::<i32, 2>(first)?.zip(section.numbers::<i32, 2>(second)?);
        Ok::<_, Error>(halves.map(|([a, b], [c, d])| [a, b, c, d]))
    };
    let bounds = section.numbers("bounds")?.or(joined("xy", "size")?);
    let [x, y, width, height] = bounds.ok_or_else(|| {
        Error::damaged("it has no \"bounds\", and no \"xy\" and \"size\": the file may be cut off")
    })?;
    let size_of = |width, height| {
        let size = IVec2::new(width, height);
        UVec2::try_from(size).map_err(|_| Error::damaged(format!("it has the size {size}")))
    };
    let offset = section.numbers("offset")?.unwrap_or([0, 0]);
    let whole = section.numbers("orig")?.unwrap_or([0, 0]);
    let [left, bottom, whole_width, whole_height] =
        section.numbers("offsets")?.unwrap_or([offset[0], offset[1], whole[0], whole[1]]);
    let whole = Some(size_of(whole_width, whole_height)?).filter(|&size| size != UVec2::ZERO);
    // The angle is anticlockwise, and the offset counts from the bottom.
    let turns = match section.text("rotate").map(str::to_ascii_lowercase).as_deref() {
        None | Some("false" | "0") => 0,
        Some("true" | "90") => 3,
        Some("180") => 2,
        Some("270") => 1,
        Some(_) => return Err(section.wrong("rotate", "true, false or a quarter turn in degrees")),
    };
    let top = whole.map_or(height, |whole| whole.y as i32).saturating_sub(height);
    let index = section.numbers::<i64, 1>("index")?.and_then(|[index]| u32::try_from(index).ok());
    let name = section.name;
    let region = Region {
        name: Some(index.map_or_else(|| name.to_owned(), |index| format!("{name}_{index}"))),
        cut: Cut::new(IVec2::new(x, y), size_of(width, height)?, turns),
        offset: IVec2::new(left, top.saturating_sub(bottom)),
        size: whole,
        pivot: None,
        borders: section.numbers("split")?.map(|[left, right, top, bottom]: [i32; 4]| {
            [left, top, right, bottom].map(|side| side.max(0) as u32)
        }),
    };
    Ok((region, index))
}

impl Section<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|entry| entry.1)
    }

    fn numbers<T: std::str::FromStr, const N: usize>(&self, key: &str) -> Result<Option<[T; N]>> {
        let parse = |text: &str| {
            let numbers = text.split(',').map(|number| number.trim().parse().ok());
            let numbers = numbers.collect::<Option<Vec<T>>>().and_then(|all| all.try_into().ok());
            numbers.ok_or_else(|| self.wrong(key, &format!("{N} whole numbers in range")))
        };
        self.text(key).map(parse).transpose()
    }

    fn wrong(&self, key: &str, expected: &str) -> Error {
        let (line, value) = self.entries[key];
        let value: String = value.chars().take(60).collect();
        Error::damaged(format!("line {line}: {key} is {value:?}, but it must be {expected}"))
    }
}
