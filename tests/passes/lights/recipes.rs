//! The recipes of `docs/lights.md`, run as they are written there.

use super::*;

const SKY: i32 = -1;
const ACTORS: i32 = 1;

#[test]
#[rustfmt::skip]
fn the_recipes_do_what_they_say() -> Result {
    let atlas = Atlas::new();
    let sheet = |size: [u32; 2], color: Color| atlas.add(&flat(size, color).into());
    let [knight, knight_normals, knight_eyes] = [0xffffff, 0x8080ff, 0xff0000].map(|it| sheet([8, 8], Color::hex(it)).unwrap());
    let [pane, flame, arrow, tree] = [[9, 9], [3, 3], [1, 1], [32, 48]].map(|it| sheet(it, Color::WHITE).unwrap().frames()[0]);
    let [hero, camp, sill, crypt, orchard] = [[20, 20], [300, 20], [600, 20], [900, 20], [50, 50]].map(|it| IVec2::from(it).as_dvec2());
    let (mut map, mut pool, time, aim) = (Tilemap::new(&atlas, [8, 8])?, Pool::new(&atlas, 1)?, 0.0, 0.0);
    let (layer, stone) = (map.add_layer(MapLayer::new("walls")), map.add_sheet(&knight)?);
    map.set(layer, [4, 2], Tile::new(stone))?;
    let mut scene = room(&atlas, night(), |_| Ok(()));

    let walls = map.walls(map.find_layer("walls")?)?;
    scene.set_lighting(Lighting::new(Color::hex(0x303050)))?;
    scene.draw_map(&map, [0.0, 0.0], time)?;
    scene.draw_walls(&walls, [0.0, 0.0])?;
    scene.draw_light(Light::new(80.0).at(hero).color(Color::hex(0xffb060)))?;
    assert_eq!([20, 45].map(|x| red(&render(&scene), [x, 20])), [255, 0x30]);

    let is_hidden = scene.light_at(hero)?.iter().all(|&channel| channel < 0.4);
    assert!(!is_hidden);

    let campfire = Light::new(120.0).at(camp).intensity(1.8).softness(3.0);
    let headlamp = Light::new(200.0).at(hero).cone(aim, 0.7);
    let window = Light::shaped(Sprite::new(pane).at(sill)).intensity(0.6);
    let gloom = Light::new(50.0).at(crypt).intensity(-1.0).shadows(false);
    let lit = room(&atlas, Lighting::new(Color::WHITE), |scene| [campfire, headlamp, window, gloom].into_iter().try_for_each(|it| scene.draw_light(it)));
    let tenths = [camp, hero + DVec2::X * 9.0, hero - DVec2::X * 9.0, sill, crypt].map(|at| (lit.light_at(at).unwrap()[0] * 10.0).round());
    assert_eq!(tenths, [28.0, 20.0, 10.0, 16.0, 0.0]);

    scene.clear();
    let evening = Sun::new(0.6, 1.5).color(Color::hex(0xc07838));
    scene.set_layer(ACTORS, Layer::Y_SORTED)?;
    scene.set_lighting(Lighting::new(Color::hex(0x484880)).sun(evening).top_down(true))?;
    scene.draw(Sprite::new(tree).pivot([16.0, 48.0]).at(orchard).layer(ACTORS).casts(true))?;
    assert_eq!([[50, 30], [66, 61]].map(|at| red(&render(&scene), at)), [255, 0x48]);

    scene.clear();
    atlas.set_normals(knight.frames(), knight_normals.frames())?;
    atlas.set_glow(knight.frames(), knight_eyes.frames())?;
    scene.set_lighting(Lighting::new(Color::BLACK).bevel(ACTORS, 3).unlit(SKY))?;
    scene.draw(Sprite::new(flame).at(camp).lit(false))?;
    scene.draw(at_corner(knight.frame(0)?))?;
    assert_eq!([4, 9].map(|x| red(&render(&scene), [x, 4])), [255, 0]);

    let [greens, browns] = [[0x001000, 0x408040, 0xffffff], [0x100800, 0x804020, 0xe0c0a0]].map(|ramp| ramp.map(Color::hex));
    let banded = Lighting::new(Color::hex(0x202040)).bands(6).dither(0.5);
    let on_palette = Lighting::new(Color::hex(0x505050)).ramps([greens, browns]).dither(0.3);
    assert!(render(&room(&atlas, on_palette, |_| Ok(()))).pixels().iter().all(|pixel| greens.contains(pixel)));

    let halo = Light::new(12.0).color(Color::hex(0xff9040)).shadows(false);
    let fire_arrow = pool.add_look(Particle::new(Sprite::new(arrow).lit(false)).light(halo))?;
    pool.spawn(0.0, Shot::new(fire_arrow).at(hero))?;
    let got = render(&room(&atlas, banded, |scene| scene.draw_pool(&pool, 0.0, 0)));
    assert!(red(&got, [23, 20]) > 200 && red(&got, [33, 20]) == 0x20);
    Ok(())
}

#[test]
fn the_page_has_no_other_recipe() {
    crate::recipes::assert_all_run(
        include_str!("../../../docs/lights.md"),
        include_str!("recipes.rs"),
    );
}
