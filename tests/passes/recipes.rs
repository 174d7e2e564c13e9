//! The recipes of `docs/surfaces.md`, run as they are written there.

use quarrel::*;

use crate::*;

const HUD: i32 = 9;

#[test]
#[rustfmt::skip]
fn the_recipes_draw_what_they_say() -> Result {
    let atlas = Atlas::new();
    let [earth, disc, tree] = [[200, 200], [9, 9], [3, 3]].map(|size| add(&atlas, flat(size, Color::MAGENTA)));
    let (bar, health) = (add(&atlas, flat([40, 8], Color::WHITE)), 21);
    let heroes = [DVec2::new(500.0, 0.0), DVec2::new(32.0, 18.0)];
    let (hero, impact, places) = (heroes[0], [20.0, 0.0], [DVec2::new(100.0, 150.0)]);
    let draw_world = |view: &mut Scene| draw_all(view, &heroes.map(|hero| disc.at(hero).scale([2.0, 2.0])));
    let surface = |size: [u32; 2]| Surface::new(&atlas, size);
    let mut halves = [surface([160, 180])?, surface([160, 180])?];
    let (mut minimap, mut group, mut porthole) = (surface([64, 36])?, surface([64, 36])?, surface([64, 36])?);
    let (mut scene, mut targets) = (Scene::new(&atlas, [320, 180])?, Targets::new(&atlas)?);

    for (index, (half, hero)) in halves.iter_mut().zip(heroes).enumerate() {
        half.draw(|view| {
            view.set_camera(Camera::at(hero).centered(view.size()))?;
            draw_world(view)
        })?;
        scene.draw(Sprite::new(half.frame()).pivot([0.0, 0.0]).at([160.0 * index as f64, 0.0]))?;
    }

    minimap.draw(|view| {
        view.set_background(Color::BLACK);
        view.set_camera(Camera::at(hero).with_zoom(0.125).centered(view.size()))?;
        draw_world(view)
    })?;
    scene.draw(Sprite::new(minimap.frame()).at([284.0, 22.0]).outline(Color::WHITE))?;

    group.draw(draw_world)?;
    scene.draw(Sprite::new(group.frame()).pivot([0.0, 0.0]).tint(Color::WHITE.with_alpha(128)))?;

    porthole.draw(|view| {
        view.draw(disc.at([32.0, 18.0]))?;
        view.draw(Sprite::new(group.frame()).at([32.0, 18.0]).blend(Blend::Inside))
    })?;

    let mut ground = Surface::new(&atlas, [2048, 1024])?;
    ground.paint(|view| view.draw(earth.pivot([0.0, 0.0])))?;
    targets.add_sprite(Sprite::new(ground.frame()).pivot([0.0, 0.0]))?;

    // When a shell lands:
    ground.paint(|view| view.draw(disc.at(impact).blend(Blend::Erase)))?;

    let mut forest = Batch::new(&atlas);
    for &place in &places {
        forest.add(tree.at(place))?;
    }

    // In each frame:
    scene.draw_batch(&forest, 1)?;

    scene.draw(bar.source(Rect::new(0, 0, health, 8)).pivot([0.0, 0.0]).at([4.0, 4.0]))?;

    let shown = render(&scene);
    for at in [[80, 90], [240, 90], [284, 22]] {
        assert_eq!(shown.get(at), Some(Color::MAGENTA), "{at:?}");
    }
    assert_eq!(shown.get([32, 18]), Some(Color::MAGENTA.with_alpha(128)));
    assert_eq!(atlas.image(porthole.frame())?.visible_bounds(), Rect::new(28, 14, 9, 9));
    assert_eq!(shown.get([100, 150]), Some(Color::MAGENTA));
    assert_eq!([24, 25].map(|x| shown.get([x, 4]).unwrap().a), [255, 0]);
    assert_eq!(targets.raycast([20.5, -9.0], [20.5, 99.0])?.unwrap().point.y.round(), 5.0);

    scene.clear();
    scene.set_layer(HUD, Layer::SCREEN)?;
    scene.set_camera(Camera::gliding(hero).with_zoom(1.5).centered(scene.size()))?;
    assert_eq!(scene.camera().to_canvas(hero).round(), DVec2::new(160.0, 90.0));
    Ok(())
}

#[test]
fn the_page_has_no_other_recipe() {
    assert_all_run(include_str!("../../docs/surfaces.md"), include_str!("recipes.rs"));
}

/// Fails unless each block of Rust on a page is among some tests.
pub fn assert_all_run(page: &str, tests: &str) {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for block in page.split("```rust").skip(1) {
        let recipe = block.split("```").next().unwrap();
        assert!(squeezed(tests).contains(&squeezed(recipe)), "{recipe}");
    }
}
