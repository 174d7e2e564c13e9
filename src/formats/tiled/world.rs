//! A `.world` file, which lists maps or gives patterns for their names.

use std::path::Path;

use glam::DVec2;
use regex_lite::RegexBuilder;

use super::node::{self, Node};
use crate::formats::level::Level;
use crate::formats::linked::Linked;
use crate::formats::{at_most, unreadable};
use crate::{Error, Result};

const MAPS: u64 = 1 << 16;
/// Each is tried on every file in the folder.
const PATTERNS: u64 = 256;

pub(crate) fn levels(bytes: &[u8], path: &Path, linked: &Linked<'_>) -> Result<Vec<Level>> {
    node::parse(bytes, "world", |root| {
        let listed = |map: &Node<'_>| {
            let name =
                map.filled("fileName").ok_or_else(|| Error::damaged("a map has no fileName"))?;
            let size = map.pair(["width", "height"], DVec2::ZERO)?.as_uvec2();
            Level::new(name.into_owned(), map.pair(["x", "y"], DVec2::ZERO)?, size)
        };
        let mut levels =
            root.children(&[], "maps")?.iter().map(listed).collect::<Result<Vec<_>>>()?;
        let check = |levels: &[Level]| at_most("the number of maps", levels.len() as u64, MAPS);
        check(&levels)?;
        let patterns = root.children(&[], "patterns")?;
        at_most("the number of patterns", patterns.len() as u64, PATTERNS)?;
        for pattern in patterns {
            let files = linked.beside(path).ok_or_else(|| {
                Error::unsupported(
                    "a world's patterns need a folder on disk: list its maps instead",
                )
            })?;
            let names = files.iter().filter_map(|file| file.file_name()?.to_str());
            levels.extend(matching(&pattern, names)?);
            check(&levels)?;
        }
        Ok(levels)
    })
}

fn matching<'a>(pattern: &Node<'_>, names: impl Iterator<Item = &'a str>) -> Result<Vec<Level>> {
    let text = pattern.text("regexp").unwrap_or_default();
    let regexp = RegexBuilder::new(&text).size_limit(1 << 16).build();
    let regexp = regexp.map_err(|error| unreadable("a pattern's regexp cannot be read", error))?;
    if regexp.captures_len() != 3 {
        return Err(node::wrong("regexp", &text, "a pattern that captures two numbers"));
    }
    let step = pattern.pair(["multiplierX", "multiplierY"], DVec2::ONE)?;
    let offset = pattern.pair(["offsetX", "offsetY"], DVec2::ZERO)?;
    let size = pattern.pair(["mapWidth", "mapHeight"], step.abs())?.as_uvec2();
    let level = |name: &str| {
        let found = regexp.captures(name)?;
        let number = |group| Some(f64::from(found.get(group)?.as_str().parse::<i32>().ok()?));
        Some(Level::new(name.to_owned(), DVec2::new(number(1)?, number(2)?) * step + offset, size))
    };
    names.filter_map(level).collect()
}
