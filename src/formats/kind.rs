//! Tells what a file is from its contents, so that one in the wrong place can be named as such.

use image::ImageFormat;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Image(ImageFormat),
    Aseprite,
    AtlasJson,
    GdxAtlas,
    Starling,
    BmFont,
    TiledMap,
    TiledTileset,
    TiledTemplate,
    TiledWorld,
    Ldtk,
    Scene,
    Wardrobe,
    /// A file that cannot be opened by itself, with the words for it.
    Other(&'static str),
}

use FileKind::*;

pub(crate) const OUTLINE_FONT: FileKind = Other("a TrueType or OpenType font");

/// The bytes that files of each kind start with.
const SIGNATURES: [(&[u8], FileKind); 19] = [
    (b"\x89PNG\r\n\x1a\n", Image(ImageFormat::Png)),
    (b"GIF87a", Image(ImageFormat::Gif)),
    (b"GIF89a", Image(ImageFormat::Gif)),
    (b"\xff\xd8\xff", Image(ImageFormat::Jpeg)),
    (b"qoif\0", Image(ImageFormat::Qoi)),
    (b"BMF\x03", BmFont),
    (b"\0\x01\0\0\0", OUTLINE_FONT),
    (b"OTTO\0", OUTLINE_FONT),
    (b"ttcf\0", OUTLINE_FONT),
    (b"wOFF", OUTLINE_FONT),
    (b"wOF2", OUTLINE_FONT),
    (b"II*\0", Other("a TIFF image")),
    (b"MM\0*", Other("a TIFF image")),
    (b"DDS |", Other("a DDS texture")),
    (b"\xabKTX ", Other("a KTX texture")),
    (b"PVR\x03", Other("a PVR texture")),
    (b"8BPS\0", Other("a Photoshop file")),
    (b"gimp xcf ", Other("a GIMP file")),
    (b"PK\x03\x04", Other("a ZIP archive")),
];

impl FileKind {
    /// `None` also for JSON that is damaged.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Self::of_binary(bytes).or_else(|| Self::of_text(bytes))
    }

    pub fn of_binary(bytes: &[u8]) -> Option<Self> {
        let signed = || SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start));
        Some(match bytes {
            [] => Other("an empty file"),
            // These two start with their lengths, which may spell another format's signature.
            [_, _, _, _, 0xe0, 0xa5, ..] => Aseprite,
            [b'B', b'M', ..] if matches!(bytes.get(14..18), Some([12..=124, 0, 0, 0])) => {
                Image(ImageFormat::Bmp)
            }
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
                Image(ImageFormat::WebP)
            }
            // A TGA has no signature. These are its kinds of palette and of image, and its depths.
            [_, 0 | 1, 1..=3 | 9..=11, ..]
                if matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32)) =>
            {
                Image(ImageFormat::Tga)
            }
            _ => signed()?.1,
        })
    }

    fn of_text(bytes: &[u8]) -> Option<Self> {
        let opening = opening(bytes);
        let has_line = |starts: &[&str]| {
            let mut lines = opening.split(['\n', '\r']).map(str::trim_start);
            lines.any(|line| starts.iter().any(|start| line.starts_with(start)))
        };
        match opening.trim_start().chars().next()? {
            '{' => Self::of_json(bytes),
            '<' => Self::of_xml(&opening),
            _ if has_line(&["info face=", "common lineHeight="]) => Some(BmFont),
            _ if has_line(&["xy:", "bounds:", "filter:"]) => Some(GdxAtlas),
            _ if has_line(&["version https://git-lfs"]) => {
                Some(Other("a Git LFS pointer to a file that has not been fetched"))
            }
            _ => None,
        }
    }

    fn of_xml(opening: &str) -> Option<Self> {
        let mut root = opening.split_once('<')?.1;
        // A declaration, a document type and comments may come first.
        while root.starts_with(['?', '!']) {
            let end = if root.starts_with("!--") { "-->" } else { ">" };
            root = root.split_once(end)?.1.split_once('<')?.1;
        }
        Some(match root.split(|letter: char| !letter.is_ascii_alphabetic()).next()? {
            "TextureAtlas" => Starling,
            "font" => BmFont,
            "map" => TiledMap,
            "tileset" => TiledTileset,
            "template" => TiledTemplate,
            "svg" => Other("an SVG drawing"),
            "plist" => Other("a property list, such as Cocos2d's atlas"),
            "html" => Other("a web page"),
            _ => return None,
        })
    }

    #[cfg(feature = "text-files")]
    fn of_json(bytes: &[u8]) -> Option<Self> {
        /// A key at the top level that only this kind has, of those that are listed after it.
        const KEYS: [(&str, FileKind); 12] = [
            ("frames", AtlasJson),
            ("textures", AtlasJson),
            ("jsonVersion", Ldtk),
            ("layerInstances", Other("one level of an LDtk project")),
            ("orientation", TiledMap),
            ("tilesets", TiledMap),
            ("tilewidth", TiledTileset),
            ("object", TiledTemplate),
            ("maps", TiledWorld),
            ("patterns", TiledWorld),
            ("slots", Wardrobe),
            ("draws", Scene),
        ];
        let text = crate::art::files::text(bytes).ok()?;
        let keys: std::collections::HashMap<String, serde::de::IgnoredAny> =
            serde_json::from_str(&text).ok()?;
        KEYS.iter().find(|(key, _)| keys.contains_key(*key)).map(|&(_, kind)| kind)
    }

    #[cfg(not(feature = "text-files"))]
    fn of_json(_: &[u8]) -> Option<Self> {
        None
    }

    /// The words for it, which follow "this is".
    pub fn name(self) -> &'static str {
        match self {
            Image(ImageFormat::Png) => "a PNG image",
            Image(ImageFormat::Bmp) => "a BMP image",
            Image(ImageFormat::Gif) => "a GIF image",
            Image(ImageFormat::Jpeg) => "a JPEG image",
            Image(ImageFormat::Qoi) => "a QOI image",
            Image(ImageFormat::Tga) => "a TGA image",
            Image(ImageFormat::WebP) => "a WebP image",
            Image(_) => "an image",
            Aseprite => "an Aseprite file",
            AtlasJson => "atlas JSON",
            GdxAtlas => "a libGDX atlas",
            Starling => "a Starling atlas",
            BmFont => "a BMFont file",
            TiledMap => "a Tiled map",
            TiledTileset => "a Tiled tileset",
            TiledTemplate => "a Tiled template",
            TiledWorld => "a Tiled world",
            Ldtk => "an LDtk project",
            Scene => "a scene file",
            Wardrobe => "a wardrobe's manifest",
            Other(name) => name,
        }
    }

    /// The error for a file of this kind where `wanted` belongs.
    pub fn is_not(self, wanted: &str) -> Error {
        Error::damaged(format!("this is {}, not {wanted}", self.name()))
    }

    /// The error for a file of this kind in a build that lacks its Cargo feature.
    pub fn needs(self, feature: &str) -> Error {
        Error::unsupported(format!("{} needs Quarrel's `{feature}` feature", self.name()))
    }

    /// Replaces the error of this kind's reader if `bytes` turn out to be of another kind.
    pub fn explain(self, bytes: &[u8], error: Error) -> Error {
        Self::of(bytes)
            .filter(|&found| found != self)
            .map_or(error, |found| found.is_not(self.name()))
    }
}

/// The ASCII near the start of a file. That leaves out a byte order mark and the zeros of UTF-16.
pub(super) fn opening(bytes: &[u8]) -> String {
    let is_text = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.iter().take(1 << 14).filter(is_text).map(|&byte| char::from(byte)).collect()
}
