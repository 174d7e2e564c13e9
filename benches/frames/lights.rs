//! What lighting costs, against the yardstick, and how that grows.

use fastrand::Rng;
use quarrel::*;

use crate::passes::{MODES, SIZE, disc, scatter, time};

fn point(rng: &mut Rng) -> DVec2 {
    DVec2::new(rng.f64(), rng.f64()) * SIZE.as_dvec2()
}

fn lights(count: usize, light: Light) -> Vec<Light> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| light.at(point(&mut rng)).color(Color::hex(rng.u32(..1 << 24)))).collect()
}

/// Pieces of 8 to 24 pixels, at any angle.
fn walls(count: usize) -> Result<Walls> {
    let (mut rng, mut walls) = (Rng::with_seed(2), Walls::new());
    for _ in 0..count {
        let from = point(&mut rng);
        walls.add_line([
            from,
            from + DVec2::from_angle(rng.f64() * 7.0) * (8.0 + rng.f64() * 16.0),
        ])?;
    }
    Ok(walls)
}

/// The walls of a map of `size` cells round the canvas, of which every eighth is solid.
fn map_walls(atlas: &Atlas, size: UVec2) -> Result<Walls> {
    let mut map = Tilemap::new(atlas, [16, 16])?;
    let (layer, corner) =
        (map.add_layer(MapLayer::new("walls")), IVec2::new(20, 11) - size.as_ivec2() / 2);
    let is_solid = |cell: IVec2| Rng::with_seed((cell.y * 4096 + cell.x) as u64).u32(..8) == 0;
    map.walls_where(layer, Rect::new(corner.x, corner.y, size.x, size.y), is_solid)
}

/// Milliseconds for a frame of a plain floor under lights that all move, and whatever `more` draws.
fn lit_ms(
    (mode, atlas): (Mode, &Atlas),
    (lighting, lights, walls): (&Lighting, &[Light], &Walls),
    more: impl Fn(&mut Scene) -> Result,
) -> Result<f64> {
    let mut cameras = (0..8).cycle();
    let record = |scene: &mut Scene| {
        scene.set_camera(Camera::at([cameras.next().unwrap_or(0).into(), 0.0]))?;
        scene.set_layer(0, Layer::Y_SORTED)?;
        scene.set_lighting(lighting.clone())?;
        scene.draw_walls(walls, [0.0, 0.0])?;
        lights.iter().try_for_each(|&light| scene.draw_light(light))?;
        more(scene)
    };
    Ok(time(mode, atlas, record)?.0)
}

/// The first time over the second. They take turns and the best of each counts, so that the
/// machine's drift cancels.
fn ratio(measures: [impl Fn() -> Result<f64>; 2]) -> Result<f64> {
    let mut best = [f64::INFINITY; 2];
    for turn in 0..6 {
        best[turn % 2] = best[turn % 2].min(measures[turn % 2]()?);
    }
    Ok(best[0] / best[1])
}

pub fn run() -> Result {
    let (atlas, yardstick) = (Atlas::new(), crate::reference_on_light_ms()?);
    let (night, torch, spark) =
        (Lighting::new(Color::hex(0x202040)), Light::new(64.0), Light::new(8.0).shadows(false));
    let plain = |mode, lights: &[Light], walls: &Walls| {
        lit_ms((mode, &atlas), (&night, lights, walls), |_| Ok(()))
    };
    let (few, many, none) = (walls(200)?, walls(1000)?, Walls::new());

    println!(
        "| At 640x360, times the yardstick of {yardstick:.1} ms | `cpu` | `gpu` |\n|---|--:|--:|"
    );
    let row = |name: &str, measure: &dyn Fn(Mode) -> Result<f64>| {
        let [cpu, gpu] = [measure(Mode::Cpu)?, measure(Mode::Gpu)?];
        println!(
            "| {name} | {:.3} ({cpu:.2} ms) | {:.2} ({gpu:.1} ms) |",
            cpu / yardstick,
            gpu / yardstick
        );
        Ok::<_, Error>([cpu, gpu])
    };
    row("16 shadowed lights, 200 pieces of wall", &|mode| plain(mode, &lights(16, torch), &few))?;
    row("256 shadowed lights, 1,000 pieces", &|mode| plain(mode, &lights(256, torch), &many))?;
    row("The same with soft shadows", &|mode| {
        plain(mode, &lights(256, torch.softness(4.0)), &many)
    })?;
    row("10,000 lights of radius 8, unshadowed", &|mode| {
        plain(mode, &lights(10_000, spark), &none)
    })?;

    let mut pool = Pool::new(&atlas, 10_000)?;
    let (look, mut rng) =
        (pool.add_look(Particle::new(disc(&atlas, 2)?).light(spark))?, Rng::with_seed(3));
    pool.spawn_all(0.0, (0..10_000).map(|_| Shot::new(look).at(point(&mut rng))))?;
    let carried = |scene: &mut Scene| scene.draw_pool(&pool, 0.0, 1);
    row("The same, carried by shots", &|mode| {
        lit_ms((mode, &atlas), (&night, &[], &none), carried)
    })?;

    let crowd: Vec<_> =
        scatter(disc(&atlas, 16)?, 500, SIZE).iter().map(|it| it.angle(0.0).casts(true)).collect();
    let village = night.clone().top_down(true).bevel(0, 3).sun(Sun::new(0.7, 1.0).intensity(0.3));
    let draw_crowd = |scene: &mut Scene| crate::passes::draw_all(scene, &crowd);
    row("16 lights, 500 sprites that cast", &|mode| {
        lit_ms((mode, &atlas), (&night, &lights(16, torch), &few), draw_crowd)
    })?;
    row("The same, standing and bevelled, with a sun", &|mode| {
        lit_ms((mode, &atlas), (&village, &lights(16, torch), &few), draw_crowd)
    })?;

    let standing = night.clone().top_down(true);
    for (name, count, side, zoom) in
        [("5,000 that stand", 5000, 16, 1.0), ("1,000 of 128x128 at a zoom of 0.1", 1000, 128, 0.1)]
    {
        let crowd = scatter(disc(&atlas, side)?, count, (SIZE.as_dvec2() / zoom).as_uvec2());
        let torches: Vec<_> = (0..16)
            .scan(Rng::with_seed(4), |rng, _| Some(Light::new(64.0 / zoom).at(point(rng) / zoom)))
            .collect();
        let crowd_ms = |mode, lighting: Option<&Lighting>, alpha| {
            let record = |scene: &mut Scene| {
                scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(zoom))?;
                scene.set_layer(0, Layer::Y_SORTED)?;
                scene.set_lighting(lighting.cloned())?;
                lighting.iter().flat_map(|_| &torches).try_for_each(|&it| scene.draw_light(it))?;
                let tint = Color::WHITE.with_alpha(alpha);
                crowd.iter().try_for_each(|sprite| scene.draw(sprite.angle(0.0).tint(tint)))
            };
            Ok::<_, Error>(time(mode, &atlas, record)?.0)
        };
        let opaque =
            row(&format!("16 lights, {name}"), &|mode| crowd_ms(mode, Some(&standing), 255))?;
        let fading = row("The same, fading", &|mode| crowd_ms(mode, Some(&standing), 128))?;
        let unlit = row("The same with no lighting", &|mode| crowd_ms(mode, None, 128))?;
        for (other, times) in [("opaque ones", opaque), ("no lighting", unlit)] {
            let [cpu, gpu] = [0, 1].map(|mode| fading[mode] / times[mode]);
            println!("| Fading, times {other} | {cpu:.1} | {gpu:.1} |");
        }
    }

    let (heroes, aura) = (scatter(disc(&atlas, 16)?, 200, SIZE), disc(&atlas, 32)?.lit(false));
    for (name, blend) in [("added", Blend::Add), ("dodging", Blend::ColorDodge)] {
        let with_auras = |scene: &mut Scene| {
            let aura = |hero: Sprite| aura.at(hero.settings().at).blend(blend);
            heroes.iter().try_for_each(|&hero| scene.draw(hero).and(scene.draw(aura(hero))))
        };
        row(&format!("16 lights, 200 sprites with unlit auras, {name}"), &|mode| {
            lit_ms((mode, &atlas), (&night, &lights(16, torch), &few), with_auras)
        })?;
    }

    let [small, large] = [1, 10].map(|times| map_walls(&atlas, UVec2::new(52, 34) * times));
    let (small, large, torches) = (small?, large?, lights(256, torch));
    let crowded = lights(2560, torch);
    for mode in MODES {
        let more = ratio(
            [(&crowded, &many), (&torches, &many)]
                .map(|(lights, walls)| move || plain(mode, lights, walls)),
        )?;
        let wider = ratio([&large, &small].map(|walls| || plain(mode, &torches, walls)))?;
        println!(
            "\n{mode}: ten times the lights take {more:.1} times as long, and a map 100 times as large {wider:.2}"
        );
    }
    Ok(())
}
