//! Writes Aseprite files chunk by chunk, wrong ones too.

use std::io::Write;

use quarrel::Color;

pub const VISIBLE: u16 = 1;
pub const BACKGROUND: u16 = 8;
pub const REFERENCE: u16 = 64;
pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
pub const FLIP_DIAGONAL: u32 = 1 << 29;

pub type Chunk = Vec<u8>;

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn block(kind: u16, parts: &[&[u8]]) -> Chunk {
    let body = parts.concat();
    [longs(&[body.len() as u32 + 6]), words(&[kind]), body].concat()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn rgba(colors: &[Color]) -> &[u8] {
    bytemuck::cast_slice(colors)
}

pub struct Header {
    pub size: [u16; 2],
    pub depth: u16,
    pub flags: u32,
    pub transparent: u8,
}

impl Header {
    pub fn rgba(size: [u16; 2]) -> Self {
        Self { size, depth: 32, flags: 1, transparent: 0 }
    }

    pub fn indexed(size: [u16; 2], transparent: u8) -> Self {
        Self { size, depth: 8, flags: 1, transparent }
    }

    /// Frame n lasts 10·n milliseconds, so frame 0 falls back on the header's 70.
    pub fn file(&self, frames: &[Vec<Chunk>]) -> Vec<u8> {
        let [width, height] = self.size;
        let mut bytes = longs(&[0]);
        bytes.extend(words(&[0xa5e0, frames.len() as u16, width, height, self.depth]));
        bytes.extend([longs(&[self.flags]), words(&[70]), vec![0; 8]].concat());
        bytes.push(self.transparent);
        bytes.resize(128, 0);
        for (index, chunks) in frames.iter().enumerate() {
            let head = words(&[chunks.len() as u16, (index * 10) as u16, 0, 0, 0]);
            bytes.extend(block(0xf1fa, &[&head, &chunks.concat()]));
        }
        let length = bytes.len() as u32;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        bytes
    }
}

#[derive(Clone, Copy)]
pub struct Layer {
    pub flags: u16,
    pub kind: u16,
    pub level: u16,
    pub blend: u16,
    pub opacity: u8,
}

pub const LAYER: Layer = Layer { flags: VISIBLE, kind: 0, level: 0, blend: 0, opacity: 255 };
pub const CHILD: Layer = Layer { level: 1, ..LAYER };
pub const GROUP: Layer = Layer { kind: 1, ..LAYER };
/// Uses tileset 0.
pub const TILEMAP: Layer = Layer { kind: 2, ..LAYER };

impl Layer {
    pub fn chunk(self) -> Chunk {
        let head = words(&[self.flags, self.kind, self.level, 0, 0, self.blend]);
        let tileset = if self.kind == 2 { longs(&[0]) } else { Vec::new() };
        block(0x2004, &[&head, &[self.opacity, 0, 0, 0], &string("layer"), &tileset])
    }
}

#[derive(Clone, Copy)]
pub struct Cel {
    pub layer: u16,
    pub at: [i16; 2],
    pub opacity: u8,
    pub z_index: i16,
}

pub fn cel(layer: u16) -> Cel {
    Cel { layer, at: [0, 0], opacity: 255, z_index: 0 }
}

impl Cel {
    fn chunk(self, kind: u16, body: &[&[u8]]) -> Chunk {
        let place = words(&[self.layer, self.at[0] as u16, self.at[1] as u16]);
        let how = words(&[kind, self.z_index as u16]);
        block(0x2005, &[&place, &[self.opacity], &how, &[0; 5], &body.concat()])
    }

    pub fn raw(self, size: [u16; 2], texels: &[u8]) -> Chunk {
        self.chunk(0, &[&words(&size), texels])
    }

    pub fn linked(self, frame: u16) -> Chunk {
        self.chunk(1, &[&words(&[frame])])
    }

    pub fn compressed(self, size: [u16; 2], texels: &[u8]) -> Chunk {
        self.chunk(2, &[&words(&size), &deflate(texels)])
    }

    pub fn row(self, colors: &[Color]) -> Chunk {
        self.compressed([colors.len() as u16, 1], rgba(colors))
    }

    pub fn tiles(self, size: [u16; 2], tiles: &[u32]) -> Chunk {
        let masks = longs(&[FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL]);
        self.chunk(3, &[&words(&[size[0], size[1], 32]), &masks, &[0; 10], &deflate(&longs(tiles))])
    }
}

pub fn tileset(size: [u16; 2], count: u32, texels: &[u8]) -> Chunk {
    let (head, data) = ([longs(&[0, 6, count]), words(&size)].concat(), deflate(texels));
    block(0x2023, &[&head, &[0; 16], &string("tiles"), &longs(&[data.len() as u32]), &data])
}

pub fn palette(colors: &[Color]) -> Chunk {
    let count = colors.len() as u32;
    let entries: Vec<_> = colors.iter().flat_map(|c| [0, 0, c.r, c.g, c.b, c.a]).collect();
    block(0x2019, &[&longs(&[count, 0, count - 1, 0, 0]), &entries])
}

pub fn old_palette(kind: u16, colors: &[[u8; 3]]) -> Chunk {
    block(kind, &[&words(&[1]), &[0, colors.len() as u8], &colors.concat()])
}

/// Each tag is its name, first and last frames, direction and repeat count.
pub fn tags(tags: &[(&str, [u16; 2], u8, u16)]) -> Chunk {
    let entry = |&(name, span, direction, repeat): &(&str, [u16; 2], u8, u16)| {
        [words(&span), vec![direction], words(&[repeat]), vec![0; 10], string(name)].concat()
    };
    let entries: Vec<_> = tags.iter().flat_map(entry).collect();
    block(0x2018, &[&words(&[tags.len() as u16]), &[0; 8], &entries])
}

/// Each key is its frame, its bounds, and then the centre and pivot that `flags` announce.
pub fn slice(name: &str, flags: u32, keys: &[&[u32]]) -> Chunk {
    block(0x2022, &[&longs(&[keys.len() as u32, flags, 0]), &string(name), &longs(&keys.concat())])
}
