//! Writes small TrueType and OpenType fonts, whose glyphs are drawn in the tests.

use std::collections::BTreeMap;

/// The font's units in a texel, and its texels to the em. Six are above the baseline.
pub const UNIT: i32 = 125;
pub const SIZE: u32 = 8;

/// A closed line of points, with y up. Every second one is a curve's control point if `is_curved`.
#[derive(Clone)]
pub struct Contour {
    pub points: Vec<[i32; 2]>,
    pub is_curved: bool,
}

impl Contour {
    pub fn rectangle([left, bottom]: [i32; 2], [right, top]: [i32; 2]) -> Self {
        let points = vec![[left, bottom], [left, top], [right, top], [right, bottom]];
        Self { points, is_curved: false }
    }
}

#[derive(Clone, Default)]
pub struct FontWriter {
    /// Each glyph's contours and advance. The first is the stand-in for missing characters.
    glyphs: Vec<(Vec<Contour>, i32)>,
    characters: BTreeMap<char, i32>,
    /// Further tables, by name.
    tables: BTreeMap<&'static str, Vec<u8>>,
}

/// Big-endian, 16 bits each.
fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u16).to_be_bytes()).collect()
}

fn long(number: usize) -> Vec<u8> {
    (number as u32).to_be_bytes().to_vec()
}

/// `head`, then an offset to each child after its own few bytes, and then the children.
fn parent(head: &[i32], children: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = words(head);
    let mut offset = bytes.len() + children.iter().map(|(tag, _)| tag.len() + 2).sum::<usize>();
    for (tag, child) in children {
        bytes.extend([tag.as_bytes(), &words(&[offset as i32])].concat());
        offset += child.len();
    }
    bytes.extend(children.iter().flat_map(|(_, child)| child));
    bytes
}

impl FontWriter {
    /// A font whose stand-in glyph is blank.
    pub fn new() -> Self {
        Self { glyphs: vec![(Vec::new(), 4 * UNIT)], ..Self::default() }
    }

    /// Adds a glyph, and gives its id.
    pub fn outline(&mut self, characters: &str, contours: Vec<Contour>, advance: i32) -> i32 {
        let id = self.glyphs.len() as i32;
        self.glyphs.push((contours, advance));
        self.characters.extend(characters.chars().map(|character| (character, id)));
        id
    }

    /// Adds a glyph of square texels, from rows that end on the baseline. One blank column follows.
    pub fn pixels(&mut self, characters: &str, rows: &str) -> i32 {
        let mut squares = Vec::new();
        for (y, row) in (0..).zip(rows.split(' ').rev()) {
            for (x, _) in (0..).zip(row.chars()).filter(|&(_, texel)| texel == '#') {
                let corner = [x, y].map(|texels| texels * UNIT);
                squares.push(Contour::rectangle(corner, corner.map(|units| units + UNIT)));
            }
        }
        self.outline(characters, squares, (rows.find(' ').unwrap_or(rows.len()) as i32 + 1) * UNIT)
    }

    pub fn kern(&mut self, [first, second]: [i32; 2], units: i32) {
        self.tables.insert("kern", words(&[0, 1, 0, 20, 1, 1, 6, 0, 0, first, second, units]));
    }

    /// Each rule is a feature's name and the glyphs that it turns into one.
    pub fn substitute(&mut self, rules: &[(&str, &[i32], i32)]) {
        let lookups = rules.iter().map(|&(name, from, to)| {
            let ligature = words(&[&[to, from.len() as i32], &from[1..]].concat());
            let set = parent(&[1], &[("", ligature)]);
            let coverage = words(&[1, 1, from[0]]);
            (name, 4, [words(&[1, 8, 1, 14]), coverage, set].concat())
        });
        self.tables.insert("GSUB", layout_table(lookups.collect()));
    }

    /// Puts the origin of `mark` at a point of `base`.
    pub fn attach(&mut self, mark: i32, base: i32, [x, y]: [i32; 2]) {
        let head = [1, 12, 18, 1, 24, 36, 1, 1, mark, 1, 1, base];
        let anchors = [1, 0, 6, 1, 0, 0, 1, 4, 1, x, y];
        let subtable = [words(&head), words(&anchors)].concat();
        self.tables.insert("GPOS", layout_table(vec![("mark", 4, subtable)]));
        let classes = words(&[2, 2, base, base, 1, mark, mark, 3]);
        self.tables.insert("GDEF", [words(&[1, 0, 12, 0, 0, 0]), classes].concat());
    }

    /// Gives one glyph a bitmap for one size. Its rows are 8 texels wide and end on the baseline.
    pub fn embed(&mut self, id: i32, size: u8, rows: &[u8]) {
        let metrics = [rows.len() as u8, 8, 0, rows.len() as u8, 9];
        self.tables.insert("EBDT", [&words(&[2, 0])[..], &metrics, rows].concat());
        let strike =
            [long(56), long(24), long(1), vec![0; 28], words(&[id, id]), vec![size, size, 1, 1]];
        let index = [words(&[id, id, 0, 8, 1, 1]), long(4), long(0), long(5 + rows.len())];
        self.tables
            .insert("EBLC", [words(&[2, 0, 0, 1]), strike.concat(), index.concat()].concat());
    }

    /// The file, with TrueType outlines.
    pub fn ttf(&self) -> Vec<u8> {
        let (mut glyf, mut loca) = (Vec::new(), long(0));
        for (contours, _) in &self.glyphs {
            let points: Vec<_> =
                contours.iter().flat_map(|contour| contour.points.clone()).collect();
            if !points.is_empty() {
                glyf.extend(words(&[contours.len() as i32, 0, 0, 1000, 1000]));
                let mut count = 0;
                for contour in contours {
                    count += contour.points.len() as i32;
                    glyf.extend(words(&[count - 1]));
                }
                glyf.extend(words(&[0]));
                for Contour { points, is_curved } in contours {
                    glyf.extend((0..points.len()).map(|at| u8::from(!is_curved || at % 2 == 0)));
                }
                for axis in 0..2 {
                    let before = [[0, 0]].iter().chain(&points);
                    glyf.extend(before.zip(&points).flat_map(|(a, b)| words(&[b[axis] - a[axis]])));
                }
            }
            loca.extend(long(glyf.len()));
        }
        let maxp = [&[1, 0, self.glyphs.len() as i32, 4096, 1024][..], &[0; 11]].concat();
        self.file(b"\0\x01\0\0", [("glyf", glyf), ("loca", loca), ("maxp", words(&maxp))].into())
    }

    /// The file, with PostScript outlines. It draws no curves.
    pub fn otf(&self) -> Vec<u8> {
        let number = |value: i32| [vec![28], words(&[value])].concat();
        let index = |items: &[Vec<u8>]| {
            let ends = (0..=items.len()).flat_map(|count| long(items[..count].concat().len() + 1));
            [words(&[items.len() as i32]), vec![4], ends.collect(), items.concat()].concat()
        };
        let programs = self.glyphs.iter().map(|(contours, _)| {
            let (mut program, mut pen) = (Vec::new(), [0, 0]);
            for (at, &point) in contours.iter().flat_map(|it| it.points.iter().rev().enumerate()) {
                let move_or_line = if at == 0 { 21 } else { 5 };
                program.extend(
                    [number(point[0] - pen[0]), number(point[1] - pen[1]), vec![move_or_line]]
                        .concat(),
                );
                pen = point;
            }
            [program, vec![14]].concat()
        });
        let front = |length: i32| {
            let top = [number(length), vec![17], number(0), number(length), vec![18]].concat();
            [vec![1, 0, 4, 4], index(&[b"T".to_vec()]), index(&[top]), words(&[0, 0])].concat()
        };
        let cff = [front(front(0).len() as i32), index(&programs.collect::<Vec<_>>())].concat();
        self.file(
            b"OTTO",
            [("CFF ", cff), ("maxp", words(&[0, 0x5000, self.glyphs.len() as i32]))].into(),
        )
    }

    fn file(&self, signature: &[u8], mut tables: BTreeMap<&'static str, Vec<u8>>) -> Vec<u8> {
        let head =
            [&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, UNIT * SIZE as i32][..], &[0; 15], &[1, 0]];
        let hhea = [&[1, 0, 6 * UNIT, -2 * UNIT][..], &[0; 13], &[self.glyphs.len() as i32]];
        let groups =
            self.characters.iter().map(|(&code, &id)| [code as usize, code as usize, id as usize]);
        let count = self.characters.len();
        let numbers = [12 << 16, 16 + 12 * count, 0, count].into_iter().chain(groups.flatten());
        tables.extend([
            ("head", words(&head.concat())),
            ("hhea", words(&hhea.concat())),
            ("hmtx", self.glyphs.iter().flat_map(|&(_, advance)| words(&[advance, 0])).collect()),
            ("cmap", [words(&[0, 1, 3, 10, 0, 12]), numbers.flat_map(long).collect()].concat()),
        ]);
        tables.extend(self.tables.clone());
        let mut file = [signature, &words(&[tables.len() as i32, 0, 0, 0])].concat();
        let mut offset = file.len() + 16 * tables.len();
        for (name, table) in &tables {
            file.extend([name.as_bytes(), &long(0), &long(offset), &long(table.len())].concat());
            offset += table.len();
        }
        file.extend(tables.into_values().flatten());
        file
    }
}

/// A GSUB or GPOS table in which each feature has one lookup, for Arabic and for any other script.
fn layout_table(lookups: Vec<(&str, i32, Vec<u8>)>) -> Vec<u8> {
    let count = lookups.len() as i32;
    let script = words(&[vec![4, 0, 0, 0xffff, count], (0..count).collect()].concat());
    let scripts = parent(&[2], &[("DFLT", script.clone()), ("arab", script)]);
    let features: Vec<_> =
        (0..).zip(&lookups).map(|(index, it)| (it.0, words(&[0, 1, index]))).collect();
    let lookups =
        lookups.iter().map(|(_, kind, body)| ("", parent(&[*kind, 0, 1], &[("", body.clone())])));
    let lookups = parent(&[count], &lookups.collect::<Vec<_>>());
    parent(&[1, 0], &[("", scripts), ("", parent(&[count], &features)), ("", lookups)])
}
