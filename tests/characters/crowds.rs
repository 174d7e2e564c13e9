use crate::*;

/// Four slots of 250 options, each with a sheet of its own: 4 cells of 16x16.
fn large_wardrobe(streamer: &Streamer) -> Result<Wardrobe> {
    let slot = |slot: u32| {
        let option = |n: u32| {
            format!(
                r#"{{"number": {n}, "name": "{n}", "sheets": [{{"path": "{}"}}]}}"#,
                n * 4 + slot
            )
        };
        let options = Vec::from_iter((1..=250).map(option)).join(",");
        format!(
            r#"{{"number": {slot}, "name": "{slot}", "required": true, "options": [{options}]}}"#
        )
    };
    let manifest = format!(
        r#"{{"version": 1, "cell": [16, 16], "slots": [{}],
            "animations": [{{"name": "walk", "columns": [0, 1, 2, 3]}}]}}"#,
        [1, 2, 3, 4].map(slot).join(",")
    );
    Wardrobe::in_memory(streamer, manifest, |path| {
        let number: i32 = path.parse().ok()?;
        let color = |at: IVec2| Color::hex((number * 4001 + at.x * 3) as u32);
        let band = |at: IVec2| if at.y / 4 == number % 4 { color(at) } else { NONE };
        Image::from_fn([64, 16], band).ok()?.encode().ok()
    })
}

#[test]
fn memory_stays_under_the_budget_while_ten_thousand_pass_through() -> Result {
    const BUDGET: usize = 512 << 10;
    let stages = [BUDGET, usize::MAX].map(|budget| stage([160, 16], budget));
    let mut stages =
        stages.map(|(scene, streamer)| (large_wardrobe(&streamer).unwrap(), scene, streamer));
    for frame in 0..1000 {
        // The second stage never evicts, and draws only the frames that are compared.
        let compared = frame % 100 == 99;
        for (wardrobe, scene, streamer) in &mut stages[..1 + usize::from(compared)] {
            next_frame(scene, streamer);
            for place in 0..10 {
                let mut character = Character::new(wardrobe.random_outfit(frame * 10 + place));
                character.play("walk", frame as f64 * 0.1)?;
                let sprite = character.sprite().at([8.0 + place as f64 * 16.0, 8.0]);
                let turned = sprite.angle(0.3).rotation(Rotation::Clean);
                let dressing = scene
                    .draw_character(if place < 2 { turned } else { sprite }, &mut character)?;
                assert!(
                    dressing == Dressing::Done
                        && (compared || streamer.stats().resident_bytes <= BUDGET)
                );
            }
        }
        assert!(stages[0].2.stats().resident_bytes <= BUDGET);
        assert!(!compared || render(&stages[0].1) == render(&stages[1].1), "frame {frame}");
    }
    assert!(stages[0].2.stats().evictions > 10_000);
    Ok(())
}

#[test]
fn hints_count_towards_the_budget_and_are_evicted() -> Result {
    let (mut scene, streamer) = stage([16, 16], 1 << 20);
    let mut character = Character::new(large_wardrobe(&streamer)?.plain_outfit());
    let sprite = character.sprite().at([8.0, 8.0]).angle(0.3);
    scene.draw_character(sprite, &mut character)?;
    let plain = streamer.stats().resident_bytes;
    let mut turned = |scene: &mut Scene| {
        scene.clear();
        scene
            .draw_character(sprite.rotation(Rotation::Clean), &mut character)
            .map(|_| render(scene))
    };
    let first = turned(&mut scene)?;
    assert_eq!(streamer.stats().resident_bytes, plain + 16 * 16 * 8);
    streamer.set_budget(0);
    (0..3).for_each(|_| assert!(streamer.update().is_empty()));
    assert!(render(&scene) == first, "they stay while the scene uses them");
    next_frame(&mut scene, &streamer);
    assert_eq!(streamer.stats().resident_bytes, 0);
    assert!(turned(&mut scene)? == first);
    Ok(())
}

#[test]
fn draw_calls_are_the_same_for_one_character_and_a_thousand() -> Result {
    // wgpu's no-op device takes the same commands as a real one.
    let (device, queue) = wgpu::Device::noop(&wgpu::DeviceDescriptor::default());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Quads);
    renderer.set_self_check(false);
    let (mut scene, streamer) = stage([480, 270], 1 << 24);
    scene.set_layer(0, Layer::Y_SORTED)?;
    let wardrobe = Wardrobe::open(&streamer, format!("{ASSETS}/wardrobe.json"))?;
    let mut calls = |count: u64| {
        scene.clear();
        for seed in 0..count {
            let mut character = Character::new(wardrobe.random_outfit(seed));
            let at = [20 + seed * 7 % 440, 30 + seed * 13 % 230].map(|pixels| pixels as f64);
            scene.draw_character(character.sprite().at(at), &mut character)?;
        }
        let stats = renderer.draw(&scene, &mut Canvas::default())?;
        Ok::<_, Error>((stats.renderer, stats.draw_calls))
    };
    let one = calls(1)?;
    assert_eq!(one, (Mode::Quads, 1));
    assert_eq!(calls(1000)?, one);
    Ok(())
}
