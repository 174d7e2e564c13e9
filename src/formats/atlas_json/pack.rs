//! Finds the JSON files of a pack.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::schema::{self, Document, Texture};
use crate::formats::at_most;
use crate::formats::linked::{self, Linked, missing};
use crate::{Error, Result};

/// JSON files read for one pack.
const FILES: u64 = 2048;

/// One JSON file.
pub(super) struct Part {
    pub path: PathBuf,
    pub pages: Vec<Texture>,
    pub animations: Vec<(Option<String>, Vec<String>)>,
    pub meta: schema::Meta,
}

impl Part {
    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let Document { frames, textures, animations, mut meta } = schema::parse(bytes)?;
        let own = frames.map(|frames| Texture {
            image: meta.image.take(),
            size: meta.size.take(),
            frames,
        });
        let mut pages: Vec<_> = own.into_iter().chain(textures.into_iter().flatten()).collect();
        pages.retain(|page| !page.frames.0.is_empty());
        if pages.is_empty() {
            return Err(Error::damaged("the JSON is no atlas: it lists no \"frames\""));
        }
        for (name, frame) in pages.iter_mut().flat_map(|page| &mut page.frames.0) {
            *name = name.take().or(frame.filename.take());
        }
        Ok(Self { path: path.to_owned(), pages, animations: animations.0, meta })
    }

    /// The name of each frame.
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> {
        self.pages.iter().flat_map(|page| &page.frames.0).map(|(name, _)| name.as_deref())
    }

    /// Whether its frames have durations, as Aseprite's do.
    pub fn is_timed(&self) -> bool {
        self.pages[0].frames.0[0].1.duration.is_some()
    }

    fn resolve(&self, name: &str) -> PathBuf {
        linked::resolve(&self.path, name)
    }
}

/// Reads a pack's files, and keeps count of them.
pub(super) struct Pack<'a, 'f> {
    linked: &'a mut Linked<'f>,
    files: u64,
}

impl<'a, 'f> Pack<'a, 'f> {
    pub fn new(linked: &'a mut Linked<'f>) -> Self {
        Self { linked, files: 1 }
    }

    fn fetch(&mut self, path: &Path) -> Result<Option<Vec<u8>>> {
        let Some(bytes) = self.linked.fetch(path)? else { return Ok(None) };
        self.files += 1;
        at_most("the number of JSON files in the pack", self.files, FILES).map(|()| Some(bytes))
    }

    /// The file that was opened, followed by the rest of its pack.
    pub fn parts(&mut self, bytes: &[u8], path: &Path) -> Result<Vec<Part>> {
        let first = Part::parse(bytes, path)?;
        if first.meta.related_multi_packs.is_empty() {
            let others = self.numbered(&first)?;
            return Ok([first].into_iter().chain(others).collect());
        }
        // Pages name each other, and one file has many spellings, so contents are compared too.
        let (mut paths, mut texts) =
            (HashSet::from([path.to_owned()]), HashSet::from([bytes.to_vec()]));
        let (mut parts, mut done) = (vec![first], 0);
        while let Some(part) = parts.get(done) {
            let related = part.meta.related_multi_packs.iter().map(|name| part.resolve(name));
            let related: Vec<_> = related.collect();
            for path in related.iter().filter(|&path| paths.insert(path.clone())) {
                let bytes = self.fetch(path)?.ok_or_else(|| missing(path))?;
                if !texts.contains(&bytes) {
                    parts.push(Part::parse(&bytes, path).map_err(|error| error.in_file(path))?);
                    texts.insert(bytes);
                }
            }
            done += 1;
        }
        Ok(parts)
    }

    /// The other pages of a pack whose files are numbered and do not name each other.
    fn numbered(&mut self, first: &Part) -> Result<Vec<Part>> {
        let name = first.path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let (prefix, digits) =
            stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let Ok(number) = digits.parse::<u16>().map(u32::from) else { return Ok(Vec::new()) };
        let width = if digits.starts_with('0') { digits.len() } else { 1 };
        let path = |n: u32| first.path.with_file_name(format!("{prefix}{n:0width$}{extension}"));

        // Without TexturePacker's hash, the evidence is weaker: the packers' usual file name,
        // no animation of Aseprite's, and no frame name in common.
        let hashed = first.meta.smartupdate.is_some();
        if !hashed && (first.is_timed() || !prefix.ends_with('-')) {
            return Ok(Vec::new());
        }
        let names: HashSet<_> = first.names().collect();
        let mut run = |numbers: &mut dyn Iterator<Item = u32>| {
            let mut parts = Vec::new();
            for path in numbers.map(path) {
                match self.sibling(first, &path)? {
                    Some(part) if hashed || !part.names().any(|name| names.contains(&name)) => {
                        parts.push(part);
                    }
                    _ => break,
                }
            }
            Ok::<_, Error>(parts)
        };
        let (before, after) = (run(&mut (0..number).rev())?, run(&mut (number + 1..))?);
        Ok(before.into_iter().rev().chain(after).collect())
    }

    /// The file at `path`, if there is one and it is from the same export as `first`.
    fn sibling(&mut self, first: &Part, path: &Path) -> Result<Option<Part>> {
        let Some(bytes) = self.fetch(path)? else { return Ok(None) };
        let parse = || {
            // It may be any JSON, such as a level. If it is no JSON, it may be a cut-off page.
            let json: Value = schema::parse(&bytes)?;
            let same = |key, ours: &Option<String>| json["meta"][key].as_str() == ours.as_deref();
            let is_page = json.get("frames").or(json.get("textures")).is_some()
                && same("app", &first.meta.app)
                && same("smartupdate", &first.meta.smartupdate);
            is_page.then(|| Part::parse(&bytes, path)).transpose()
        };
        parse().map_err(|error| error.in_file(path))
    }
}
