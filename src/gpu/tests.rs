//! Holds the Rust records and constants against the WGSL, as naga reads it.

use std::mem::offset_of;

use super::lights::Lighting;
use super::present::Showing;
use super::shaders::{Shader, constants};
use super::surfaces::Storing;
use super::views::View;
use crate::Spelling;
use crate::draw::aging::Kind;
use crate::draw::flight::{Extra, Flight};
use crate::draw::records::{FrameEntry, Instance, Part, Shape, Style};

fn parse(shader: Shader) -> naga::Module {
    let source = shader.source(Spelling::default());
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
}

fn layout_in<'a>(module: &'a naga::Module, name: &str) -> (Vec<(&'a str, usize)>, usize) {
    let (_, found) =
        module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let naga::TypeInner::Struct { members, span } = &found.inner else {
        panic!("{name} is not a struct")
    };
    (
        members
            .iter()
            .map(|member| (member.name.as_deref().unwrap(), member.offset as usize))
            .collect(),
        *span as usize,
    )
}

macro_rules! assert_layouts {
    ($module:expr; $($name:ident { $($field:ident),* })*) => {$(
        let rust = (vec![$((stringify!($field), offset_of!($name, $field))),*], size_of::<$name>());
        assert_eq!(layout_in($module, stringify!($name)), rust, stringify!($name));
    )*};
}

#[test]
fn records_are_laid_out_alike_in_rust_and_wgsl() {
    let (tiles, present) = (parse(Shader::Tiles), parse(Shader::Present));
    assert_layouts! { &tiles;
        Instance { x_index, y_index, angle_flags, tint }
        Shape { scale, pivot, frame }
        Style { palette, flash, outline, frame }
        FrameEntry { address, size, trim, pivot, full_size, flags, parts, pitch_or_hints }
        Part { address, size, offset, palette }
        Flight { origin, velocity, acceleration, born, era_kind, life, angle_kind, spin, tint, extra }
        Extra { played, played_scale, pace, drag }
        Kind { flags, steps, segments, least_growth }
        View { corner, size, first, count, slot, depth, background, flags, columns, tiles, first_run, run_count, forward, backward, tile_bits, blocks, trees, zoom, line_bits }
    }
    assert_layouts! { &present; Showing { bounds, target_size, origin, half_step, zoomed_half_step, inverse, background, tile_bits, columns, to_picture, to_shares } }
    assert_layouts! { &parse(Shader::Lists); Storing { corner, size, first, width, inverse, count, page_size, unused } }
    assert_layouts! { &parse(Shader::Lists); Lighting { corner, size, backward, tiles_corner, ambient, tile_count, brightest, tile_bits, lists, deepest, ramps, words, line_bits, regions, lamps, flags, bands, step, dither } }
    assert_eq!((size_of::<Instance>(), size_of::<Flight>()), (16, 64));
}

#[test]
fn every_shader_sees_the_rust_constants() {
    for module in [Shader::Quads, Shader::Tiles, Shader::Lists, Shader::Present].map(parse) {
        for &(name, value) in constants() {
            let (_, constant) = module
                .constants
                .iter()
                .find(|(_, constant)| constant.name.as_deref() == Some(name))
                .expect(name);
            assert_eq!(
                module.global_expressions[constant.init],
                naga::Expression::Literal(naga::Literal::U32(value)),
                "{name}"
            );
        }
    }
}

#[test]
fn every_function_of_a_twin_shader_has_a_rust_twin() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let texts = |folder: &str| {
        let files = std::fs::read_dir(root.join(folder)).unwrap();
        files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok())
    };
    let rust: String =
        ["src/draw", "src/draw/light", "src/math"].into_iter().flat_map(texts).collect();
    let twins: Vec<_> =
        texts("shaders").filter(|wgsl| wgsl.contains(": the twin of src/")).collect();
    assert!(twins.len() >= 9);
    for line in twins.iter().flat_map(|wgsl| wgsl.lines()).filter(|line| line.starts_with("fn ")) {
        let name = &line[..line.find('(').unwrap()];
        assert!(["(", "<"].iter().any(|next| rust.contains(&format!("{name}{next}"))), "{name}");
    }
}
