use std::sync::Arc;

use quarrel::{Art, Color, DVec2, Direction, IVec2, Rect, UVec2};

use crate::aseprite_writer::*;
use crate::{BLUE, CLEAR, GREEN, RED, assert_refused, whole};
use quarrel::ErrorKind::{self, *};

fn read(header: &Header, frames: &[Vec<Chunk>]) -> Art {
    Art::decode(&header.file(frames)).unwrap()
}

/// The untrimmed texels of a file with one frame.
fn texels(header: &Header, layers: &[Layer], chunks: &[Chunk]) -> Vec<Color> {
    let chunks = layers.iter().map(|layer| layer.chunk()).chain(chunks.to_vec()).collect();
    whole(&read(header, &[chunks]).frames[0]).pixels().to_vec()
}

#[test]
fn frames_are_clipped_to_the_canvas_and_trimmed() {
    let picture = [RED, RED, RED, CLEAR, GREEN, BLUE];
    let spilling = Cel { at: [2, -1], ..cel(0) }.raw([3, 2], rgba(&picture));
    let outside = Cel { at: [-9, 0], ..cel(0) }.row(&[RED]);
    let art = read(&Header::rgba([4, 3]), &[vec![LAYER.chunk(), spilling], vec![outside], vec![]]);
    let first = &art.frames[0];
    assert_eq!((first.image.pixels(), first.offset), (&[GREEN][..], UVec2::new(3, 0)));
    assert!(art.frames[1..].iter().all(|frame| frame.image.pixels().is_empty()));
    assert!(art.frames.iter().all(|frame| frame.size == UVec2::new(4, 3)));
    let durations: Vec<_> = art.frames.iter().map(|frame| frame.duration.as_millis()).collect();
    assert_eq!(durations, [70, 10, 20]);
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let layers = [
        Layer { flags: 0, ..LAYER },
        Layer { flags: 0, ..GROUP },
        Layer { level: 1, ..GROUP },
        Layer { level: 2, ..LAYER },
        GROUP,
        CHILD,
        Layer { flags: VISIBLE | REFERENCE, ..LAYER },
    ];
    let cels = [(0, 0), (3, 1), (5, 2), (6, 3)];
    let cels = cels.map(|(layer, x)| Cel { at: [x, 0], ..cel(layer) }.row(&[RED]));
    assert_eq!(texels(&Header::rgba([4, 1]), &layers, &cels), [CLEAR, CLEAR, RED, CLEAR]);
}

#[test]
fn cel_and_layer_opacity_multiply_if_the_header_says_layers_have_one() {
    let (layer, cel) = (Layer { opacity: 128, ..LAYER }, Cel { opacity: 128, ..cel(0) });
    for (flags, alpha) in [(1, 64), (0, 128)] {
        let header = Header { flags, ..Header::rgba([1, 1]) };
        assert_eq!(texels(&header, &[layer], &[cel.row(&[RED])]), [RED.with_alpha(alpha)]);
    }
}

#[test]
fn a_group_blends_as_one_layer_if_the_header_says_so() {
    let cels = [cel(0).row(&[Color::WHITE]), cel(2).row(&[RED, RED]), cel(3).row(&[BLUE, BLUE])];
    let paint = |flags, group| {
        texels(&Header { flags, ..Header::rgba([2, 1]) }, &[LAYER, group, CHILD, CHILD], &cels)
    };
    let (faint, difference) = (Layer { opacity: 51, ..GROUP }, Layer { blend: 10, ..GROUP });
    assert_eq!(paint(3, faint), [Color::hex(0xccccff), BLUE.with_alpha(51)]);
    assert_eq!(paint(3, difference), [Color::hex(0xffff00), BLUE]);
    assert_eq!(paint(1, faint), [BLUE, BLUE]);
    assert_eq!(paint(1, difference), [BLUE, BLUE]);
}

/// The mode's formula in real numbers, from the W3C's Compositing and Blending.
fn formula(mode: u16, b: [f64; 3], s: [f64; 3]) -> [f64; 3] {
    let each = |f: &dyn Fn(f64, f64) -> f64| [0, 1, 2].map(|c| f(b[c], s[c]).clamp(0.0, 1.0));
    let hard =
        |b: f64, s: f64| if s < 0.5 { 2.0 * b * s } else { 1.0 - 2.0 * (1.0 - b) * (1.0 - s) };
    let luma = |c: [f64; 3]| 0.3 * c[0] + 0.59 * c[1] + 0.11 * c[2];
    let least = |c: [f64; 3]| c[0].min(c[1]).min(c[2]);
    let range = |c: [f64; 3]| c[0].max(c[1]).max(c[2]) - least(c);
    let set_luma = |c: [f64; 3], l: f64| c.map(|v| v + l - luma(c));
    let set_range = |c: [f64; 3], r: f64| c.map(|v| (v - least(c)) * r / range(c));
    match mode {
        0 => s,
        1 => each(&|b, s| b * s),
        2 => each(&|b, s| b + s - b * s),
        3 => each(&|b, s| hard(s, b)),
        4 => each(&f64::min),
        5 => each(&f64::max),
        6 => each(&|b, s| b / (1.0 - s)),
        7 => each(&|b, s| 1.0 - (1.0 - b) / s),
        8 => each(&hard),
        9 => each(&|b, s| b + (2.0 * s - 1.0) * if s < 0.5 { b - b * b } else { b.sqrt() - b }),
        10 => each(&|b, s| (b - s).abs()),
        11 => each(&|b, s| b + s - 2.0 * b * s),
        12 => set_luma(set_range(s, range(b)), luma(b)),
        13 => set_luma(set_range(b, range(s)), luma(b)),
        14 => set_luma(s, luma(b)),
        15 => set_luma(b, luma(s)),
        16 => each(&|b, s| b + s),
        17 => each(&|b, s| b - s),
        _ => each(&|b, s| b / s),
    }
}

#[test]
fn blend_modes_follow_their_formulas_to_within_rounding() {
    // Mid tones with no two channels alike, for which the formulas need no special cases.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut color = || {
        let mut channels = [rng.u8(90..110), rng.u8(110..140), rng.u8(140..165)];
        rng.shuffle(&mut channels);
        Color::rgba(channels[0], channels[1], channels[2], 255)
    };
    let [under, over] = [(); 2].map(|()| [(); 64].map(|()| color()));
    let unit = |c: Color| [c.r, c.g, c.b].map(|value| f64::from(value) / 255.0);
    for blend in 0..19 {
        let layers = [LAYER, Layer { blend, ..LAYER }];
        let got = texels(&Header::rgba([64, 1]), &layers, &[cel(0).row(&under), cel(1).row(&over)]);
        for ((b, s), got) in under.into_iter().zip(over).zip(got) {
            let want = formula(blend, unit(b), unit(s));
            let near = (0..3).all(|c| (unit(got)[c] - want[c]).abs() * 255.0 < 1.01);
            assert!(near, "mode {blend} of {s} over {b} gave {got}");
        }
    }
}

#[test]
fn z_index_moves_a_cel_among_the_layers_but_not_under_the_background() {
    let top = |first: Layer, z: [i16; 3]| {
        let cels = [(0, RED), (1, GREEN), (2, BLUE)]
            .map(|(layer, color)| Cel { z_index: z[layer], ..cel(layer as u16) }.row(&[color]));
        texels(&Header::rgba([1, 1]), &[first, LAYER, LAYER], &cels)[0]
    };
    assert_eq!(top(LAYER, [0, 0, 0]), BLUE);
    assert_eq!(top(LAYER, [1, 0, 0]), BLUE);
    assert_eq!(top(LAYER, [2, 0, 0]), RED);
    assert_eq!(top(LAYER, [0, 0, -1]), GREEN);
    assert_eq!(top(Layer { flags: VISIBLE | BACKGROUND, ..LAYER }, [0, -5, -5]), BLUE);
}

#[test]
fn linked_cels_share_their_image() {
    let first = vec![LAYER.chunk(), cel(0).row(&[RED])];
    let moved = Cel { at: [1, 0], ..cel(0) }.linked(1);
    let frames = read(&Header::rgba([2, 1]), &[first, vec![cel(0).linked(0)], vec![moved]]).frames;
    assert!(Arc::ptr_eq(&frames[0].image, &frames[1].image));
    assert_eq!(whole(&frames[2]).pixels(), [CLEAR, RED]);
}

#[test]
fn grey_has_a_value_and_an_alpha() {
    let header = Header { depth: 16, ..Header::rgba([1, 1]) };
    let got = texels(&header, &[LAYER], &[cel(0).compressed([1, 1], &[40, 90])]);
    assert_eq!(got, [Color::rgba(40, 40, 40, 90)]);
}

#[test]
fn on_grey_the_modes_of_hue_and_saturation_are_normal() {
    for blend in 12..=15 {
        let cels = [cel(0).raw([1, 1], &[50, 255]), cel(1).raw([1, 1], &[200, 255])];
        let header = Header { depth: 16, ..Header::rgba([1, 1]) };
        assert_eq!(
            texels(&header, &[LAYER, Layer { blend, ..LAYER }], &cels),
            [Color::hex(0xc8c8c8)]
        );
    }
}

#[test]
fn indexed_frames_keep_the_topmost_visible_index() {
    let colors = [RED, GREEN, BLUE, RED];
    let paint = |flags| {
        let layers = [Layer { flags, ..LAYER }.chunk(), LAYER.chunk(), palette(&colors)];
        let cels = [cel(0).raw([4, 1], &[1, 0, 1, 2]), cel(1).raw([4, 1], &[1, 1, 1, 3])];
        read(&Header::indexed([4, 1], 1), &[[&layers[..], &cels].concat()])
    };
    let art = paint(VISIBLE);
    assert_eq!(art.palette, colors);
    assert_eq!(art.frames[0].image.pixels(), [RED, CLEAR, RED]);
    assert_eq!(art.frames[0].indices.as_deref(), Some(&[0, 1, 3][..]));
    let on_background = paint(VISIBLE | BACKGROUND);
    assert_eq!(on_background.frames[0].image.pixels(), [GREEN, RED, GREEN, RED]);
}

#[test]
fn old_palettes_count_only_without_a_new_one() {
    let color = |palettes: &[Chunk]| {
        let chunks = [palettes, &[cel(0).raw([1, 1], &[1])]].concat();
        texels(&Header::indexed([1, 1], 0), &[LAYER], &chunks)[0]
    };
    let old = |kind| old_palette(kind, &[[0, 0, 0], [63, 32, 0]]);
    assert_eq!(color(&[old(0x0004)]), Color::rgba(63, 32, 0, 255));
    assert_eq!(color(&[old(0x0011)]), Color::rgba(255, 130, 0, 255));
    assert_eq!(color(&[palette(&[RED, BLUE]), old(0x0004)]), BLUE);
    assert_eq!(color(&[old(0x0004), palette(&[RED, BLUE])]), BLUE);
}

#[test]
fn a_frame_may_change_the_palette() {
    let first = vec![palette(&[CLEAR, RED]), LAYER.chunk(), cel(0).raw([1, 1], &[1])];
    let second = vec![palette(&[CLEAR, BLUE]), cel(0).linked(0)];
    let art = read(&Header::indexed([1, 1], 0), &[first, second]);
    assert_eq!([art.frames[0].image.pixels(), art.frames[1].image.pixels()], [[RED], [BLUE]]);
    assert_eq!(art.palette, [CLEAR, RED]);
}

#[test]
fn tiles_flip_diagonally_first() {
    let [a, b, c, d] = [RED, GREEN, BLUE, Color::WHITE];
    let tiles = tileset([2, 2], 2, rgba(&[a, a, a, a, a, b, c, d]));
    let cases = [
        (0, [CLEAR; 4]),
        (1, [a, b, c, d]),
        (2, [CLEAR; 4]),
        (1 | FLIP_X, [b, a, d, c]),
        (1 | FLIP_Y, [c, d, a, b]),
        (1 | FLIP_DIAGONAL, [a, c, b, d]),
        (1 | FLIP_DIAGONAL | FLIP_X, [c, a, d, b]),
        (1 | FLIP_DIAGONAL | FLIP_Y, [b, d, a, c]),
    ];
    for (tile, want) in cases {
        let map = Cel { at: [-2, -2], ..cel(0) }.tiles([2, 2], &[1, 1, 1, tile]);
        let got = texels(&Header::rgba([2, 2]), &[TILEMAP], &[tiles.clone(), map]);
        assert_eq!(got, want, "tile {tile:#x}");
    }
}

#[test]
fn tags_have_four_directions_and_end_with_the_frames() {
    let chunk = tags(&[
        ("walk", [0, 1], 0, 0),
        ("back", [1, 1], 1, 1),
        ("sway", [0, 2], 2, 3),
        ("süß", [1, 9], 3, 0),
        ("gone", [7, 9], 0, 0),
    ]);
    let art = read(&Header::rgba([1, 1]), &[vec![chunk], vec![], vec![]]);
    let got = art.tags.iter().map(|tag| (&*tag.name, &*tag.frames, tag.direction, tag.repeat));
    let want = [
        ("walk", &[0, 1][..], Direction::Forward, None),
        ("back", &[1], Direction::Reverse, Some(1)),
        ("sway", &[0, 1, 2], Direction::PingPong, Some(3)),
        ("süß", &[1, 2], Direction::PingPongReverse, None),
    ];
    assert_eq!(got.collect::<Vec<_>>(), want);
}

#[test]
fn the_first_slice_with_a_pivot_gives_the_frames_pivot() {
    let panel = slice("panel", 1, &[&[0, 2, 3, 6, 6, 1, 1, 4, 4]]);
    let feet = slice("feet", 2, &[&[1, 4, 5, 2, 2, 1, 2], &[3, 0, 0, 0, 0, 0, 0]]);
    let hand = slice("hand", 2, &[&[2, 7, 7, 1, 1, 0, 0]]);
    let frames = [vec![panel, feet, hand], vec![], vec![], vec![]];
    let art = read(&Header::rgba([9, 9]), &frames);
    assert_eq!(art.slices[0].bounds, Rect::new(2, 3, 6, 6));
    assert_eq!(art.slices[0].center, Some(Rect::new(3, 4, 4, 4)));
    assert_eq!((art.slices[1].from_frame, art.slices[1].pivot), (1, Some(IVec2::new(5, 7))));
    let (feet, hand) = (Some(DVec2::new(5.0, 7.0)), Some(DVec2::splat(7.0)));
    assert_eq!(art.frames.iter().map(|f| f.pivot).collect::<Vec<_>>(), [None, feet, feet, hand]);
}

#[test]
fn a_length_that_spells_another_signature_does_not_mislead() {
    let mut file = Header::rgba([1, 1]).file(&[vec![LAYER.chunk(), cel(0).row(&[RED])]]);
    for start in [b"BM", b"{ "] {
        file[..2].copy_from_slice(start);
        assert_eq!(Art::decode(&file).unwrap().frames[0].image.pixels(), [RED]);
    }
}

#[track_caller]
fn refused(header: &Header, frames: &[Vec<Chunk>], kind: ErrorKind, words: &[&str]) {
    assert_refused(&[("bad.aseprite", &header.file(frames))], kind, words);
}

#[test]
fn senseless_files_are_refused() {
    let (header, layer) = (Header::rgba([1, 1]), LAYER.chunk());
    let cycle = [vec![layer.clone(), cel(0).linked(1)], vec![cel(0).linked(0)]];
    refused(&header, &cycle, Damaged, &["frame 0 links to frame 1"]);
    refused(&header, &[vec![layer.clone(), cel(0).linked(0)]], Damaged, &["links to frame 0"]);
    refused(&header, &[vec![cel(3).row(&[RED])]], Damaged, &["layer 3"]);
    refused(&header, &[vec![layer.clone(), CHILD.chunk()]], Damaged, &["group"]);
    refused(
        &header,
        &[vec![Layer { blend: 19, ..LAYER }.chunk()]],
        Unsupported,
        &["blend mode 19"],
    );
    refused(
        &header,
        &[vec![TILEMAP.chunk(), cel(0).tiles([1, 1], &[1])]],
        Unsupported,
        &["tileset"],
    );
    refused(&header, &[vec![layer, cel(0).compressed([2, 1], &[0; 4])]], Damaged, &["8 bytes"]);
    refused(&Header { depth: 24, ..header }, &[vec![]], Damaged, &["24 bits"]);
    refused(&header, &[], Damaged, &["0 frames"]);
}

#[test]
fn oversized_files_are_refused_before_they_are_inflated() {
    let (small, large, layer) = (Header::rgba([1, 1]), Header::rgba([8192, 8192]), LAYER.chunk());
    let bomb = cel(0).compressed([1, 1], &vec![0; 1 << 22]);
    refused(&small, &[vec![layer.clone(), bomb]], Damaged, &["4 bytes"]);
    refused(&Header::rgba([60_000, 1]), &[vec![]], OutOfRange, &["60000"]);
    refused(
        &small,
        &[vec![layer.clone(), cel(0).compressed([65_535; 2], &[])]],
        OutOfRange,
        &["65535"],
    );
    refused(&small, &[vec![tileset([16_384; 2], u32::MAX, &[])]], OutOfRange, &["all tilesets"]);

    // These cels hold no data, so inflating one would give another error.
    let huge = |layer| cel(layer).compressed([8192; 2], &[]);
    let mut frames = vec![vec![cel(0).linked(0)]; 5000];
    frames[0] = vec![layer.clone(), huge(0)];
    refused(&large, &frames, OutOfRange, &["texels in all frames"]);
    refused(&small, &frames, OutOfRange, &["texels in all layers"]);

    let nested = |depth| {
        let groups = (0..depth).map(|level| Layer { level, ..GROUP }.chunk());
        [groups.chain([Layer { level: depth, ..LAYER }.chunk(), huge(depth)]).collect()]
    };
    refused(&Header { flags: 3, ..large }, &nested(8), OutOfRange, &["texels in nested groups"]);
    refused(&small, &nested(5000), OutOfRange, &["depth of nested groups"]);

    let mut frames = vec![vec![]; 2000];
    frames[0] = vec![tags(&[("all", [0, 1999], 0, 0); 2000])];
    refused(&small, &frames, OutOfRange, &["frames in all tags"]);
    refused(
        &small,
        &[vec![slice(&"n".repeat(5000), 0, &[&[0; 5]])]],
        OutOfRange,
        &["slice's name"],
    );
}
