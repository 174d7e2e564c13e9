//! Turns an outline into texels that are either white or clear.

use glam::{I64Vec2, IVec2, Vec2Swizzles};

use super::outline::{Outline, TEXEL};
use crate::{Color, Image, Result};

/// A texel is white if the outline winds around its centre. A stroke so thin that it slips between
/// two centres gets the nearer texel, so that it stays unbroken.
pub(super) fn fill(outline: &Outline) -> Result<Image> {
    let bounds = outline.bounds();
    let mut image = Image::from_fn(bounds.size(), |_| Color::TRANSPARENT)?;
    let (corner, width) = (bounds.min.as_i64vec2() * TEXEL, bounds.size().x as usize);
    let edges = || outline.edges.iter().map(|edge| edge.map(|point| point - corner));
    let ink = |image: &mut Image, at: IVec2| {
        image.pixels_mut()[at.y as usize * width + at.x as usize] = Color::WHITE;
    };

    let rows = stretches(edges());
    for stretch in &rows {
        let columns = next_center(stretch.start)..next_center(stretch.end);
        columns.for_each(|x| ink(&mut image, IVec2::new(x, stretch.line)));
    }
    let columns = stretches(edges().map(|edge| edge.map(I64Vec2::yx)));
    for (stretches, along) in [(rows, IVec2::X), (columns, IVec2::Y)] {
        for Stretch { line, start, end } in stretches {
            let texel = |place: i32| along * place + along.yx() * line;
            let next = next_center(start);
            let is_inked = |place| image.get(texel(place)) == Some(Color::WHITE);
            if next == next_center(end) && !is_inked(next - 1) && !is_inked(next) {
                ink(&mut image, texel(((start + end) / 2 / TEXEL) as i32));
            }
        }
    }
    Ok(image)
}

/// The first texel whose centre is at or after a place.
fn next_center(place: i64) -> i32 {
    ((place + TEXEL / 2 - 1) / TEXEL) as i32
}

/// A part of the line through a row's centres that is inside the outline. It is never empty.
struct Stretch {
    line: i32,
    start: i64,
    end: i64,
}

/// No coordinate of the edges is below zero.
fn stretches(edges: impl Iterator<Item = [I64Vec2; 2]>) -> Vec<Stretch> {
    let mut crossings = Vec::new();
    for [from, to] in edges {
        let (top, bottom, winding) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
        crossings.extend((next_center(top.y)..next_center(bottom.y)).map(|line| {
            let down = i64::from(line) * TEXEL + TEXEL / 2 - top.y;
            (line, top.x + (bottom.x - top.x) * down / (bottom.y - top.y), winding)
        }));
    }
    crossings.sort_unstable();
    let (mut stretches, mut winding, mut start) = (Vec::new(), 0, 0);
    for (line, x, turn) in crossings {
        if winding == 0 {
            start = x;
        }
        winding += turn;
        if winding == 0 && start < x {
            stretches.push(Stretch { line, start, end: x });
        }
    }
    stretches
}
