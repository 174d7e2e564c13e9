//! Faults that the doctor is not told about. Each must spoil an unchecked picture, be named, and
//! leave a checked picture exact.

use quarrel::doctor::Finding;
use quarrel::doctor::Shader;
use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::damage::*;
use crate::support::{Outcome, Suite};

/// Who is to name a fault.
#[derive(Clone, Copy)]
enum Witness {
    SelfCheck,
    /// The self-check need never meet it, or has no need to narrow it down.
    Doctor(Shader),
}

#[derive(Clone, Copy)]
struct Fault {
    name: &'static str,
    damage: fn(&mut naga::Module),
    /// A spelling that it spoils.
    spoils: &'static str,
    /// Words from each diagnosis that there should be.
    named: &'static [&'static str],
    witness: Witness,
    /// What should draw in spite of it.
    drawn_by: Mode,
}

macro_rules! faults {
    ($($damage:ident, $spoils:literal, $named:expr, $witness:expr, $drawn_by:ident;)*) => {
        [$(Fault {
            name: stringify!($damage),
            damage: $damage,
            spoils: $spoils,
            named: &$named,
            witness: $witness,
            drawn_by: Mode::$drawn_by,
        }),*]
    };
}

const QUADS: Witness = Witness::Doctor(Shader::Quads);
/// The quickest shader to examine.
const PRESENT: Witness = Witness::Doctor(Shader::Present);
const SELF: Witness = Witness::SelfCheck;

const FAULTS: [Fault; 16] = faults! {
    ternary_is_false, "choice=select", ["the ternary operator"], PRESENT, Quads;
    lone_store_in_if_is_lost, "default", ["with `if`"], SELF, Quads;
    unsigned_shifts_go_left, "default", ["unsigned right shifts"], SELF, Quads;
    signed_shifts_go_left, "shifts=signed", ["signed right shifts"], PRESENT, Quads;
    vector_and_gives_its_mask, "lanes=vector", ["integer vectors", "flat float"], PRESENT, Quads;
    unpacking_is_signed, "unpacking=builtin", ["`unpack4x8unorm`"], PRESENT, Quads;
    all_is_any, "bounds=vector", ["`all` of a vector"], PRESENT, Quads;
    integer_varyings_collide, "default", ["flat integer varyings"], SELF, Quads;
    float_swizzles_are_reversed, "default", ["`@builtin(position)`"], SELF, Quads;
    wide_conversions_are_refused, "default", ["by shifts and masks"], SELF, Quads;
    two_at_once, "default", ["with `if`", "unsigned right shifts"], SELF, Quads;
    two_in_large_shaders_only, "default", ["unsigned right", "`@builtin(position)`"], PRESENT, Quads;
    default_and_spare_in_large_shaders_only, "default", ["with `if`"], SELF, Quads;
    one_constant_is_halved, "default", ["turning sprites"], QUADS, Tiles;
    signed_max_is_min, "default", ["signed `max`"], SELF, Tiles;
    products_are_sums, "default", ["integer multiplication"], SELF, Cpu;
};

pub fn add(suite: &mut Suite) {
    for fault in FAULTS {
        let name = fault.name.replace('_', " ");
        suite.on_each_adapter(&name, move |adapter| is_named_and_avoided(adapter, fault));
    }
    suite.on_each_adapter("compute tiles are cured too", tiles_are_cured);
    suite.on_each_adapter("a forced variant is checked and never changed", forced_variant);
    suite.on_each_adapter("floats that round otherwise are done in integers", faulty_floats);
    suite.on_each_adapter("shots that are scattered wrongly never show", faulty_scatter);
}

/// Without compute, whose shaders are the slowest to build.
pub fn small_device(adapter: &Adapter) -> (wgpu::Device, wgpu::Queue) {
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

/// Turned, scaled and clipped cut-outs, and the picture that they make.
pub fn crowd() -> Result<(Scene, Image)> {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(7));
    let art = Image::from_fn([15, 13], |_| {
        Color::hex(rng.u32(..1 << 24)).with_alpha(if rng.u8(..) < 80 { 0 } else { 255 })
    })?;
    let sprite = Sprite::new(atlas.add_frame(&art.into(), 0.0)?);
    let mut scene = Scene::new(&atlas, [120, 80])?;
    scene.set_background(Color::hex(0x281e3c));
    for index in 0..40 {
        scene.set_clip((index % 3 == 0).then(|| Rect::new(50, 30, 60, 40)));
        let [x, y, angle, size] = [(); 4].map(|()| rng.f64());
        scene.draw(sprite.at([x * 120.0, y * 80.0]).angle(angle * 7.0).scale([size + 0.5, 1.0]))?;
    }
    let want = Renderer::new(Mode::Reference)?.render(&scene)?;
    Ok((scene, want))
}

fn is_named_and_avoided(adapter: &Adapter, fault: Fault) -> Outcome {
    let (_driver, (scene, want)) = (FaultyDriver::new(fault.damage), crowd()?);
    let (device, queue) = small_device(adapter);
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Gpu);
    assert_eq!(Difference::between(&renderer.render(&scene)?, &want), None);
    assert_eq!(renderer.stats().renderer, fault.drawn_by, "{}", renderer.stats().reason);

    let report = match fault.witness {
        Witness::SelfCheck => renderer.report().unwrap().clone(),
        Witness::Doctor(shader) => {
            pollster::block_on(Doctor::new().only(shader).examine(&device, &queue))
        }
    };
    let (diagnoses, table) = (report.diagnoses(), report.to_string());
    assert_eq!(diagnoses.len(), fault.named.len(), "{table}");
    for words in fault.named {
        let found = diagnoses.iter().find(|diagnosis| diagnosis.construct.contains(words));
        let found = found.ok_or_else(|| format!("{words} is not named in\n{table}"))?;
        assert!(
            table.contains(found.construct) && table.contains(&found.finding.outcome().to_string())
        );
        naga::front::wgsl::parse_str(&found.wgsl)?;
        assert!(found.finding.shader().is_some() || table.contains(&found.wgsl));
    }
    if fault.drawn_by == Mode::Cpu {
        let real = report.findings().iter().filter(|finding| finding.shader().is_some());
        assert_eq!(real.count(), 2, "a hopeless driver gets one try at each path:\n{table}");
        assert!(!report.exact() && renderer.stats().reason.contains(fault.named[0]));
    }

    // A shader that is refused makes errors here.
    device.on_uncaptured_error(std::sync::Arc::new(drop));
    renderer.set_self_check(false);
    renderer.set_spelling(fault.spoils.parse::<Spelling>()?);
    // On a new canvas, since a refused frame leaves the last one as it was.
    let mut canvas = quarrel::Canvas::new();
    let got = renderer.draw(&scene, &mut canvas).map(drop).and_then(|()| canvas.read());
    assert_ne!(got.ok(), Some(want), "the damage does no harm");
    Ok(())
}

fn tiles_are_cured(adapter: &Adapter) -> Outcome {
    let (_driver, (scene, want)) = (FaultyDriver::new(unsigned_shifts_go_left), crowd()?);
    let mut renderer = Renderer::on_adapter(adapter, Mode::Tiles)?;
    assert_eq!(Difference::between(&renderer.render(&scene)?, &want), None);
    let cures: Vec<_> = renderer.report().unwrap().cures().map(|(_, cure)| cure).collect();
    assert_eq!(cures, [Ok("shifts=signed".parse()?)]);
    Ok(())
}

fn faulty_scatter(adapter: &Adapter) -> Outcome {
    let (mut scene, _) = crowd()?;
    let mut pool = Pool::new(scene.atlas(), 1)?;
    let dot = scene.atlas().add_frame(&Image::from_fn([1, 1], |_| Color::WHITE)?.into(), 0.0)?;
    let look = pool.add_look(dot)?;
    pool.spawn(0.0, Shot::new(look))?;
    scene.draw_pool(&pool, 0.0, 0)?;
    let render = || {
        let (device, queue) = small_device(adapter);
        let mut renderer = Renderer::on_device(&device, &queue, Mode::Quads);
        renderer.set_spelling(Spelling::default());
        renderer.render(&scene)
    };
    render()?;

    let _driver = FaultyDriver::compiling(|source| {
        let damaged = source.replace("(u32(high) << 16u)", "(u32(high) << 15u)");
        naga::front::wgsl::parse_str(&damaged).unwrap()
    });
    let refusal = render().unwrap_err().to_string();
    assert!(refusal.contains("fails its self-check"), "{refusal}");
    Ok(())
}

fn faulty_floats(adapter: &Adapter) -> Outcome {
    let wgsl = "fn effect(texel: Texel) -> vec4f {
        return vec4(fract(sin(texel.at.xyx * source(texel.at).rgb * 7.7) * 43758.5453), 1.0);
    }";
    let (mut scene, _) = crowd()?;
    scene.filter(&Effect::new("hash", wgsl)?)?;
    let want = Renderer::new(Mode::Reference)?.render(&scene)?;
    // Products lose their last bit: in every shader, or in the game's alone, which has no `exp2`.
    for spared in ["nothing is", "op_Exp2"] {
        let _driver = FaultyDriver::compiling(move |source| {
            let product = "float_fence(bitcast<f32>(a) * bitcast<f32>(b))";
            let mask = if source.contains(spared) { "" } else { " & 0xfffffffeu" };
            naga::front::wgsl::parse_str(&source.replace(product, &format!("{product}{mask}")))
                .unwrap()
        });
        let (device, queue) = small_device(adapter);
        let mut renderer = Renderer::on_device(&device, &queue, Mode::Quads);
        assert_eq!(Difference::between(&renderer.render(&scene)?, &want), None);
        let table = renderer.report().unwrap().to_string();
        assert!(table.contains("At fault: sums and products of floats"), "{table}");
        assert_eq!(table.contains("Cure for effects: floats=integers"), spared == "nothing is");
        // That renderer keeps what the effect made.
        let mut renderer = Renderer::on_device(&device, &queue, Mode::Quads);
        renderer.set_self_check(false);
        assert_ne!(renderer.render(&scene)?, want, "the damage does no harm");
    }
    Ok(())
}

fn forced_variant(adapter: &Adapter) -> Outcome {
    let (_driver, (scene, want)) = (FaultyDriver::new(ternary_is_false), crowd()?);
    let mut renderer = Renderer::on_adapter(adapter, Mode::Quads)?;
    renderer.set_spelling("choice=select".parse::<Spelling>()?);
    let refusal = renderer.render(&scene).unwrap_err().to_string();
    assert!(refusal.contains("fails its self-check"), "{refusal}");
    renderer.set_spelling("choice=mask".parse::<Spelling>()?);
    assert_eq!(Difference::between(&renderer.render(&scene)?, &want), None);
    let tried: Vec<_> = renderer.report().unwrap().findings().iter().map(Finding::name).collect();
    assert_eq!(tried, ["quads: choice=select", "quads: choice=mask"]);
    Ok(())
}
