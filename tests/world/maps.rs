use fastrand::Rng;

use crate::*;

/// The texel of `art` that a tile shows this far from its top-left corner.
pub fn texel(art: &Image, tile: Tile, mut at: IVec2) -> Option<Color> {
    let swap = |point: IVec2| if tile.transposed { IVec2::new(point.y, point.x) } else { point };
    at = IVec2::select([tile.flip_x, tile.flip_y].into(), swap(art.size().as_ivec2()) - 1 - at, at);
    art.get(swap(at))
}

fn any_way(id: u32, rng: &mut Rng) -> Tile {
    Tile { id, transposed: rng.bool(), flip_x: rng.bool(), flip_y: rng.bool(), sixths: 0 }
}

fn map_of(atlas: &Atlas, cell: [u32; 2], kinds: &[&Image]) -> Tilemap {
    let mut map = Tilemap::new(atlas, cell).unwrap();
    kinds.iter().for_each(|image| _ = map.add_kind(frame(atlas, image)).unwrap());
    map.add_layer(MapLayer::new("only"));
    map
}

#[test]
fn no_seam_shows_at_any_camera_position() {
    let (atlas, art, mut rng) = (Atlas::new(), noise([7, 7], 1), Rng::with_seed(1));
    let mut map = map_of(&atlas, [7, 7], &[&art]);
    for cell in Rect::new(-40, -40, 80, 80).pixels() {
        map.set(0, cell, any_way(0, &mut rng)).unwrap();
    }
    let round = |point: DVec2| (point + 0.5).floor().as_ivec2();
    for round_number in 0..300 {
        let mut point = || DVec2::new(rng.i32(-200..200).into(), rng.i32(-200..200).into()) / 4.0;
        let (camera, at, offset) = (point(), point(), point());
        let parallax = [1.0, 0.37, 2.0][round_number % 3];
        let layer = &mut map.layers_mut()[0];
        (layer.offset, layer.parallax) = (offset, DVec2::splat(parallax));
        let image = picture(&atlas, [33, 20], |scene| {
            scene.set_camera(Camera { glide: round_number % 2 == 0, ..Camera::at(camera) })?;
            scene.draw_map(&map, at, 0.0)
        });
        assert_pixels(&image, |pixel| {
            let point = pixel + round(camera * parallax) - round(at) - round(offset);
            let tile = map.get(0, map.cell_at(point)).unwrap();
            texel(&art, tile, point.rem_euclid(IVec2::splat(7))).unwrap()
        });
    }
}

#[test]
fn large_tiles_stand_on_their_cells_in_each_order_and_are_never_culled_early() {
    let (atlas, art, mut rng) = (Atlas::new(), noise([9, 14], 2), Rng::with_seed(2));
    let pivoted = ArtFrame { pivot: Some([1.5, 20.0].into()), ..art.clone().into() };
    let (offset, mut map) = (IVec2::new(-3, 2), map_of(&atlas, [4, 5], &[]));
    map.add_kind(TileKind { offset, ..atlas.add_frame(&pivoted, 0.0).unwrap().into() }).unwrap();
    let mut cells: Vec<_> =
        Rect::new(-20, -20, 40, 40).pixels().filter(|_| rng.u8(..6) == 0).collect();
    cells.iter().for_each(|&cell| map.set(0, cell, any_way(0, &mut rng)).unwrap());
    for reversed in [[false, false], [true, false], [false, true], [true, true]].repeat(5) {
        map.settings_mut().reversed = reversed;
        let way = IVec2::from(reversed.map(|reversed| if reversed { -1 } else { 1 }));
        cells.sort_by_key(|cell| (cell.y * way.y, cell.x * way.x));
        let at = IVec2::new(rng.i32(-30..30), rng.i32(-30..30));
        assert_pixels(&picture(&atlas, [24, 24], |scene| scene.draw_map(&map, at, 0.0)), |pixel| {
            let shown = |&cell: &IVec2| {
                let tile = map.get(0, cell)?;
                let height = IVec2::Y * if tile.transposed { 9 } else { 14 };
                texel(
                    &art,
                    tile,
                    pixel - at - offset - (cell + IVec2::Y) * IVec2::new(4, 5) + height,
                )
            };
            cells.iter().rev().find_map(shown).unwrap_or_default()
        });
    }
}

#[test]
fn only_what_is_in_view_is_recorded() {
    let atlas = Atlas::new();
    let mut map = map_of(&atlas, [16, 16], &[&noise([16, 16], 3)]);
    for cell in
        Rect::new(0, 0, 200, 200).pixels().chain([[-524_287; 2].into(), [524_287; 2].into()])
    {
        map.set(0, cell, Tile::new(0)).unwrap();
    }
    let mut scene = Scene::new(&atlas, [64, 32]).unwrap();
    for (camera, count) in [(800.0, 8), (801.0, 15), (-900.0, 0), (limits::WORLD, 1)] {
        scene.clear();
        scene.set_camera(Camera::at([camera; 2])).unwrap();
        scene.draw_map(&map, [0.0; 2], 0.0).unwrap();
        assert_eq!(sprite_count(&scene), count, "at {camera}");
    }
}

#[test]
fn tall_tiles_and_objects_sort_with_sprites_by_their_feet() {
    let atlas = Atlas::new();
    let [tree, hero] = [RED, BLUE].map(|color| Image::from_fn([8, 24], |_| color).unwrap());
    let mut planted = map_of(&atlas, [8, 8], &[&tree]);
    planted.layers_mut()[0].layer = 1;
    let mut loose = planted.clone();
    planted.set(0, [0, 2], Tile::new(0)).unwrap();
    let (position, shape) = (DVec2::new(0.0, 24.0), ObjectShape::Tile(Tile::new(0)));
    loose.set_objects(0, vec![MapObject { position, shape, ..MapObject::default() }]).unwrap();
    assert_eq!(loose.get(0, [0, 2]), None);
    for map in [planted, loose] {
        let front = |feet: f64| {
            let hero = Sprite::new(frame(&atlas, &hero)).pivot([0.0, 24.0]).at([0.0, feet]);
            let image = picture(&atlas, [8, 8], |scene| {
                scene.set_layer(1, Layer::Y_SORTED)?;
                scene.draw(hero.layer(1))?;
                scene.draw_map(&map, [0.0; 2], 0.0)
            });
            image.get([4, 4]).unwrap()
        };
        assert_eq!([front(23.0), front(25.0)], [RED, BLUE]);
    }
}

#[test]
fn objects_are_culled_only_when_out_of_view() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(4));
    let mut map = map_of(&atlas, [4, 4], &[]);
    let art = frame(&atlas, &noise([3, 8], 4));
    map.add_kind(TileKind { offset: IVec2::new(9, -7), ..art.into() }).unwrap();
    for _ in 0..100 {
        let mut point = |most: f64| DVec2::new(rng.f64(), rng.f64()) * most;
        let (position, size, angle) = (point(90.0), point(20.0) + 1.0, point(7.0).x);
        let shape = ObjectShape::Tile(any_way(0, &mut rng));
        let object = MapObject { position, size, angle, shape, ..MapObject::default() };
        map.set_objects(0, vec![object]).unwrap();
        let whole = picture(&atlas, [90, 90], |scene| scene.draw_map(&map, [0.0; 2], 0.0));
        let part = picture(&atlas, [9, 9], |scene| scene.draw_map(&map, [-40.0; 2], 0.0));
        assert_eq!(part, whole.crop(Rect::new(40, 40, 9, 9)));
    }
}

#[test]
fn mistakes_are_named() {
    let atlas = Atlas::new();
    let mut map = map_of(&atlas, [16, 16], &[&noise([16, 16], 5)]);
    assert_fails(Tilemap::new(&atlas, [0, 16]), OutOfRange, &["cells", "[0, 16]"]);
    assert_fails(map.set(0, [0, 0], Tile::new(77)), NotFound, &["77"]);
    assert_fails(map.set(3, [0, 0], Tile::new(0)), NotFound, &["layer 3"]);
    assert_fails(map.set(0, [i32::MAX, 0], Tile::new(0)), OutOfRange, &["position"]);
    assert_fails(map.find_layer("lonely"), NotFound, &["lonely", "only"]);
    map.layers_mut()[0].group = Some(0);
    let mut scene = Scene::new(&atlas, [8, 8]).unwrap();
    assert_fails(scene.draw_map(&map, [0.0; 2], 0.0), OutOfRange, &["group", "only"]);
}
