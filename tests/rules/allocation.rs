use quarrel::*;

use crate::{numbered, stage};

/// On one thread, since allocations are counted by thread.
#[test]
fn a_warm_frame_allocates_nothing() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let atlas = stage([1, 1], &numbered([1, 1])).0.atlas().clone();
        let frame = atlas.add_frame(&numbered([9, 7]).into(), 0.0).unwrap();
        let (mut scene, font) =
            (Scene::new(&atlas, [200, 100]).unwrap(), Font::builtin(&atlas).unwrap());
        let mut pool = Pool::new(&atlas, 10).unwrap();
        let look = pool.add_look(frame).unwrap();
        scene.set_layer(1, Layer::Y_SORTED).unwrap();
        scene.set_layer(2, Layer::SCREEN).unwrap();
        let streamer = Streamer::new(&atlas, 1 << 20);
        let wardrobe = Wardrobe::open(
            &streamer,
            concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wardrobe/wardrobe.json"),
        )
        .unwrap();
        let mut character = Character::new(wardrobe.random_outfit(1));
        let map = Tilemap::open(
            &atlas,
            concat!(env!("CARGO_MANIFEST_DIR"), "/examples/siege/village.tmx"),
        )
        .unwrap();
        let (mut renderer, mut canvas) = (Renderer::new(Mode::Cpu).unwrap(), Canvas::new());

        let mut play = |time: f64| {
            scene.clear();
            scene.set_camera(Camera::gliding([0.3, 0.0]))?;
            pool.spawn(time, Shot::new(look).at([50.0, 50.0]).life(2.5))?;
            for index in 0..500 {
                let sprite = Sprite::new(frame)
                    .at(IVec2::new(index * 7 % 200, index * 13 % 100))
                    .angle(index)
                    .layer(index % 2);
                match index % 5 {
                    0 => scene.draw(sprite.scale([2.0, 1.0]).tint(Color::WHITE.with_alpha(99)))?,
                    1 => scene.draw(sprite.outline(Color::WHITE).rotation(Rotation::Clean))?,
                    2 => scene.draw_figure(sprite.rotation(Rotation::Clean), &[frame.into(); 2])?,
                    _ => scene.draw(sprite)?,
                }
            }
            assert!(streamer.update().is_empty());
            scene.draw_map(&map, [0.0, 0.0], time)?;
            scene.draw_character(character.sprite().at([20.0, 30.0]), &mut character)?;
            scene.draw_pool(&pool, time, 0)?;
            scene.draw_text(Text::new(&font, "Score").layer(2))?;
            renderer.draw(&scene, &mut canvas).map(drop)
        };
        (0..20).for_each(|second| play(second.into()).unwrap());
        let counted = allocation_counter::measure(|| {
            (20..25).for_each(|second| play(second.into()).unwrap())
        });
        assert_eq!(counted.count_total, 0);
    });
}

#[test]
fn a_warm_recording_of_changing_chains_allocates_nothing() -> Result {
    let atlas = Atlas::new();
    let frame = atlas.add_frame(&Image::from_fn([9, 7], |_| Color::WHITE)?.into(), 0.0)?;
    let (dissolve, shine) = (Shelf::Dissolve.effect()?, Shelf::Shine.effect()?);
    let chain = |step: u32| dissolve.clone().with("amount", f64::from(step) / 1e3)?.then(&shine);
    let chains: Vec<Effect> = (0..80).map(chain).collect::<Result<_>>()?;
    let mut scene = Scene::new(&atlas, [16, 16])?;
    let mut record = |chains: &[Effect]| {
        scene.clear();
        chains.iter().for_each(|chain| scene.draw_with(chain, Sprite::new(frame)).unwrap());
    };
    chains[..60].chunks(10).for_each(&mut record);
    let counted = allocation_counter::measure(|| chains[60..].chunks(10).for_each(&mut record));
    assert_eq!(counted.count_total, 0);
    Ok(())
}
