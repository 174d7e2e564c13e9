//! The labelled grid of what each variant and stage drew.

use quarrel::doctor::Outcome;
use quarrel::doctor::Report;
use quarrel::doctor::Shader;
use quarrel::*;

const COLUMNS: usize = 10;
/// Pixels: room for the largest picture under two lines of text.
const CELL: DVec2 = DVec2::new(165.0, 128.0);
const MARGIN: f64 = 8.0;
const LINE: f64 = 10.0;

const GOOD: Color = Color::hex(0x86b94e);
const BAD: Color = Color::hex(0xe55a3a);
/// For what is neither: a capability that Quarrel does without, or a check that was skipped.
const NOTED: Color = Color::hex(0xf9c440);

/// A block of cells for each shader of each adapter. A wrong picture is dimmed, with its wrong
/// pixels in magenta.
pub fn draw(reports: &[Report]) -> Result<Image> {
    let atlas = Atlas::new();
    let font = Font::builtin(&atlas)?;
    let (mut labels, mut sprites, mut top) = (Vec::new(), Vec::new(), MARGIN);
    for (report, shader) in reports.iter().flat_map(|report| Shader::ALL.map(|one| (report, one))) {
        let findings = report.findings().iter().filter(|finding| finding.shader() == Some(shader));
        let (count, adapter) = (findings.clone().count(), report.adapter());
        if count == 0 {
            continue;
        }
        let title = format!("{shader} on {} ({})", adapter.name, adapter.backend);
        labels.push((title, DVec2::new(MARGIN, top), Color::WHITE, 2));
        top += 2.0 * LINE + MARGIN / 2.0;
        for (index, finding) in findings.enumerate() {
            let cell = DVec2::new((index % COLUMNS) as f64, (index / COLUMNS) as f64);
            let corner = DVec2::new(MARGIN, top) + cell * CELL;
            let counts = report.failed().any(|failed| std::ptr::eq(failed, finding));
            let (verdict, color) = match finding.outcome() {
                Outcome::Exact => ("exact".into(), GOOD),
                Outcome::Wrong(wrong) if counts => (format!("{} pixels wrong", wrong.count), BAD),
                Outcome::Wrong(wrong) => (format!("{} pixels off: not used", wrong.count), NOTED),
                other => (other.name().into(), if counts { BAD } else { NOTED }),
            };
            labels.push((shortened(&font, finding.subject()), corner, Color::WHITE, 1));
            labels.push((verdict, corner + DVec2::Y * LINE, color, 1));
            if let Some((got, want)) = finding.pictures() {
                let picture =
                    if got == want { got.clone() } else { Difference::picture(got, want) };
                let frame = atlas.add_frame(&picture.into(), 0.0)?;
                sprites
                    .push(Sprite::new(frame).pivot([0.0, 0.0]).at(corner + DVec2::Y * 2.0 * LINE));
            }
        }
        top += count.div_ceil(COLUMNS) as f64 * CELL.y + MARGIN;
    }
    if reports.is_empty() {
        labels.push((super::NO_ADAPTER.into(), DVec2::splat(MARGIN), Color::WHITE, 1));
        top += LINE + MARGIN;
    }

    let mut scene =
        Scene::new(&atlas, DVec2::new(COLUMNS as f64 * CELL.x + MARGIN, top).as_uvec2())?;
    scene.set_background(Color::hex(0x1b1526));
    sprites.into_iter().try_for_each(|sprite| scene.draw(sprite))?;
    for (label, at, color, scale) in labels {
        scene.draw_text(Text::new(&font, &label).at(at).tint(color).scale(scale))?;
    }
    Renderer::new(Mode::Cpu)?.render(&scene)
}

/// As much of `label` as fits a cell.
fn shortened(font: &Font, mut label: String) -> String {
    while f64::from(Text::new(font, &label).measure().x) > CELL.x - MARGIN {
        label = format!("{}...", &label[..label.len() - 4]);
    }
    label
}
