//! The text and XML forms, which are the same tags with the same keys.

use glam::IVec2;

use super::{CHARSETS, Character, Description};
use crate::formats::xml;
use crate::{Error, Rect, Result};

pub(super) fn parse(text: &str) -> Result<Description> {
    let mut font = Description::default();
    if text.trim_start().starts_with('<') {
        let document = xml::parse(text)?;
        for node in document.descendants().filter(|node| node.is_element()) {
            let pairs = node.attributes().map(|pair| (pair.name(), pair.value())).collect();
            let line = || document.text_pos_at(node.range().start).row as usize;
            font.add(node.tag_name().name(), &Pairs(pairs)).map_err(|error| on(line(), error))?;
        }
    } else {
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            let (tag, rest) = word(line.trim_start());
            font.add(tag, &Pairs::of(rest)).map_err(|error| on(index + 1, error))?;
        }
    }
    Ok(font)
}

fn on(line: usize, error: Error) -> Error {
    error.within(format_args!("line {line}"))
}

fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

struct Pairs<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Pairs<'a> {
    /// Splits `key=value key="a value"`. Nothing is escaped, so `letter="""` leaves a stray quote,
    /// which is passed over.
    fn of(mut text: &'a str) -> Self {
        let mut pairs = Vec::new();
        while let Some((before, after)) = text.split_once('=') {
            let value;
            (value, text) = match after.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                None => word(after),
            };
            pairs.push((before.split_whitespace().next_back().unwrap_or_default(), value));
        }
        Self(pairs)
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        let found = self.0.iter().find(|pair| pair.0.eq_ignore_ascii_case(key));
        found.map(|pair| pair.1).filter(|value| !value.is_empty())
    }

    /// Some tools write fractions, which are rounded.
    fn number<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>> {
        let parse = |text: &str| {
            let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
            number.and_then(|number| T::try_from((number + 0.5).floor() as i64).ok()).ok_or_else(
                || Error::damaged(format!("{key} is {text:?}, which is no number or out of range")),
            )
        };
        self.text(key).map(parse).transpose()
    }

    fn require<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        self.number(key)?.ok_or_else(|| Error::damaged(format!("{key} is missing")))
    }

    /// The missing character's is -1.
    fn id(&self, key: &str) -> Result<u32> {
        Ok(self.require::<i64>(key)?.try_into().unwrap_or(u32::MAX))
    }
}

impl Description {
    /// Counts are often wrong, so they are ignored, as are tags and keys that other tools add.
    fn add(&mut self, tag: &str, pairs: &Pairs<'_>) -> Result {
        match tag.to_ascii_lowercase().as_str() {
            "info" => {
                let name = pairs.text("charset").filter(|_| pairs.text("unicode") == Some("0"));
                let charset = CHARSETS.iter().find(|charset| Some(charset.1) == name);
                self.code_page = charset.map(|charset| charset.2);
                self.outlined = pairs.text("outline").is_some_and(|width| width != "0");
            }
            "common" => {
                self.line_height = pairs.number("lineHeight")?;
                self.packed = pairs.number::<u8>("packed")? == Some(1);
                let hint = |key| pairs.number::<u16>(key).ok().flatten().map(u32::from);
                self.page_size = hint("scaleW").zip(hint("scaleH")).map(Into::into);
                let keys = ["redChnl", "greenChnl", "blueChnl", "alphaChnl"];
                for (contents, key) in self.contents.iter_mut().zip(keys) {
                    *contents = pairs.number(key)?.unwrap_or(0);
                }
            }
            "distancefield" if pairs.text("fieldType") != Some("none") => {
                let cause = "its pages hold a distance field: export it as a plain bitmap font";
                return Err(Error::unsupported(cause));
            }
            "page" => {
                let file = pairs.text("file").unwrap_or_default();
                self.pages.insert(pairs.require("id")?, file.to_owned());
            }
            "char" => {
                let size = |key| pairs.require::<u16>(key);
                let shift = |key| pairs.require::<i16>(key).map(i32::from);
                let (x, y) = (size("x")?.into(), size("y")?.into());
                self.characters.push(Character {
                    id: pairs.id("id")?,
                    area: Rect::new(x, y, size("width")?.into(), size("height")?.into()),
                    offset: IVec2::new(shift("xoffset")?, shift("yoffset")?),
                    advance: pairs.require("xadvance")?,
                    page: pairs.number("page")?.unwrap_or(0),
                    channels: pairs.number("chnl")?.unwrap_or(15),
                });
            }
            "kerning" => {
                let pair = [pairs.id("first")?, pairs.id("second")?];
                self.kerning.push((pair, pairs.require("amount")?));
            }
            _ => {}
        }
        Ok(())
    }
}
