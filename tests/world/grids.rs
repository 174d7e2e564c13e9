//! Isometric, staggered and hexagonal maps.

use fastrand::Rng;

use crate::*;

fn orientations() -> Vec<Orientation> {
    let staggers = [Stagger::OddRows, Stagger::EvenRows, Stagger::OddColumns, Stagger::EvenColumns];
    let hexagons = staggers.map(|stagger| Orientation::Hexagonal { side: 4, stagger });
    let diamonds = [0, 3].map(|rows| Orientation::Isometric { rows });
    [&diamonds[..], &staggers.map(Orientation::Staggered), &hexagons].concat()
}

fn map_of(atlas: &Atlas, grid: MapGrid, art: &Image) -> Tilemap {
    let mut map = Tilemap::on_grid(atlas, grid);
    map.add_kind(frame(atlas, art)).unwrap();
    map.add_layer(MapLayer::new("only"));
    map
}

#[test]
fn every_point_lies_within_the_outline_of_its_cell() {
    let mut rng = Rng::with_seed(1);
    for orientation in orientations() {
        let grid = MapGrid::new([16, 12], orientation).unwrap();
        // Half of the straight sides, along x and y.
        let flat = match orientation {
            Orientation::Hexagonal { stagger: Stagger::OddRows | Stagger::EvenRows, .. } => {
                [0.0, 2.0]
            }
            Orientation::Hexagonal { .. } => [2.0, 0.0],
            _ => [0.0; 2],
        };
        let (flat, half) = (DVec2::from(flat), DVec2::new(8.0, 6.0));
        for _ in 0..2000 {
            let point = DVec2::new(rng.f64(), rng.f64()) * 200.0 - 100.0;
            let cell = grid.cell_at(point);
            let away = (point - grid.center(cell)).abs();
            let slant = ((away - flat) / (half - flat)).element_sum();
            assert!(away.cmple(half).all() && slant <= 1.0, "{orientation:?} at {point}");
            assert_eq!(grid.cell_at(grid.center(cell)), cell);
        }
    }
}

#[test]
fn tiles_overlap_from_the_back_to_the_front_and_are_never_culled_early() {
    let (atlas, art, mut rng) = (Atlas::new(), noise([19, 23], 2), Rng::with_seed(2));
    for (orientation, size) in
        orientations().into_iter().flat_map(|it| [(it, [12, 8]), (it, [11, 7])])
    {
        let grid = MapGrid::new(size, orientation).unwrap();
        let mut map = map_of(&atlas, grid, &art);
        let mut cells =
            Vec::from_iter(Rect::new(-20, -20, 40, 40).pixels().filter(|_| rng.u8(..4) == 0));
        cells.iter().for_each(|&cell| map.set(0, cell, Tile::new(0)).unwrap());
        cells.sort_by_key(|&cell| (grid.corner(cell).y as i32, grid.corner(cell).x as i32));
        let standing = IVec2::Y * (grid.cell_size().y as i32 - 23);
        for _ in 0..4 {
            let at = IVec2::new(rng.i32(-90..90), rng.i32(-90..90));
            assert_pixels(
                &picture(&atlas, [24, 24], |scene| scene.draw_map(&map, at, 0.0)),
                |pixel| {
                    let shown = |&cell: &IVec2| {
                        art.get(pixel - at - grid.corner(cell).as_ivec2() - standing)
                    };
                    cells.iter().rev().find_map(shown).unwrap_or_default()
                },
            );
        }
    }
}

#[test]
fn only_what_is_in_view_is_recorded() {
    let atlas = Atlas::new();
    for orientation in orientations() {
        let grid = MapGrid::new([16, 16], orientation).unwrap();
        let mut map = map_of(&atlas, grid, &noise([16, 16], 3));
        let far = [[-400_000; 2], [400_000; 2]].map(IVec2::from);
        let cells = Vec::from_iter(Rect::new(0, 0, 100, 100).pixels().chain(far));
        cells.iter().for_each(|&cell| map.set(0, cell, Tile::new(0)).unwrap());
        for camera in [IVec2::splat(50), far[1], -far[1] / 2].map(|cell| grid.corner(cell)) {
            let mut scene = Scene::new(&atlas, [64, 32]).unwrap();
            scene.set_camera(Camera::at(camera)).unwrap();
            scene.draw_map(&map, [0.0; 2], 0.0).unwrap();
            let is_seen = |at: DVec2| at.min_element() > -16.0 && at.x < 64.0 && at.y < 32.0;
            let seen = cells.iter().filter(|&&cell| is_seen(grid.corner(cell) - camera));
            assert_eq!(sprite_count(&scene), seen.count(), "{orientation:?}");
        }
    }
}

#[test]
fn a_wall_hides_whoever_stands_behind_its_middle() {
    let atlas = Atlas::new();
    let [wall, hero] = [RED, BLUE].map(|color| Image::from_fn([16, 24], |_| color).unwrap());
    for orientation in orientations() {
        let grid = MapGrid::new([16, 8], orientation).unwrap();
        let (mut map, middle) = (map_of(&atlas, grid, &wall), grid.center([3, 3]));
        map.set(0, [3, 3], Tile::new(0)).unwrap();
        let front = |step: f64| {
            let hero =
                Sprite::new(frame(&atlas, &hero)).pivot([8.0, 24.0]).at(middle + DVec2::Y * step);
            let image = picture(&atlas, [1, 1], |scene| {
                scene.set_camera(Camera::at(middle - 4.0))?;
                scene.set_layer(0, Layer::Y_SORTED)?;
                scene.draw(hero)?;
                scene.draw_map(&map, [0.0; 2], 0.0)
            });
            image.pixels()[0]
        };
        assert_eq!([front(-1.0), front(1.0)], [RED, BLUE], "{orientation:?}");
    }
}

#[test]
fn a_hexagons_tile_turns_by_sixths_about_its_middle() {
    let (atlas, art) = (Atlas::new(), noise([14, 10], 4));
    let hexagons = Orientation::Hexagonal { side: 4, stagger: Stagger::OddRows };
    let mut map = map_of(&atlas, MapGrid::new([14, 10], hexagons).unwrap(), &art);
    for (sixths, at) in (1..6).flat_map(|it| [(it, [8.0, 8.0]), (it, [0.0, -10.0])]) {
        map.set(0, [0, 0], Tile { sixths, flip_x: true, ..Tile::new(0) }).unwrap();
        let turned = Sprite::new(frame(&atlas, &art))
            .flip_x(true)
            .angle(f64::from(sixths) * std::f64::consts::FRAC_PI_3);
        let want = picture(&atlas, [30, 30], |scene| scene.draw(turned.at(at).offset([7.0, 5.0])));
        assert_eq!(picture(&atlas, [30, 30], |scene| scene.draw_map(&map, at, 0.0)), want);
    }
}

fn from_tiled(attributes: &str, layers: &str) -> Tilemap {
    let map = tiled::with_layers(attributes, layers);
    tiled::open_among(&Atlas::new(), map.as_bytes(), &tiled::neighbours()).unwrap()
}

#[test]
fn tiled_names_the_grid_and_turns_hexagons_with_its_flags() {
    let layer =
        "<layer width='2' height='1'><data encoding='csv'>536870914,805306370</data></layer>";
    let map = from_tiled(
        "orientation='hexagonal' hexsidelength='2' staggeraxis='x' staggerindex='even'",
        layer,
    );
    assert_eq!(
        map.grid().orientation(),
        Orientation::Hexagonal { side: 2, stagger: Stagger::EvenColumns }
    );
    assert_eq!(
        [0, 1].map(|x| map.get(0, [x, 0])),
        [1, 3].map(|sixths| Some(Tile { sixths, ..Tile::new(1) }))
    );
    assert_eq!(map.pixel_bounds(), Rect::new(0, 0, 7, 10));
    let map = from_tiled("orientation='staggered'", layer);
    assert_eq!(map.grid().orientation(), Orientation::Staggered(Stagger::OddRows));
    assert!(map.get(0, [0, 0]).unwrap().transposed);
}

#[test]
fn an_isometric_maps_objects_are_given_in_pixels() {
    let objects = "<objectgroup draworder='index'><object x='4' y='0' width='4' height='4'/>
        <object gid='2' x='6' y='6'/><object width='4' height='4'><ellipse/></object></objectgroup>";
    let map = from_tiled("orientation='isometric'", objects);
    assert_eq!(map.pixel_bounds(), Rect::new(0, 0, 8, 8));
    let [floor, crate_, pond] = map.objects(0) else { panic!("there must be three") };
    assert_eq!(floor.position, map.grid().corner([1, 0]) + DVec2::X * 2.0);
    let diamond = [[0.0, 0.0], [2.0, 2.0], [0.0, 4.0], [-2.0, 2.0]].map(DVec2::from);
    assert_eq!(floor.shape, ObjectShape::Polygon(diamond.into()));
    assert_eq!(crate_.position, map.grid().center([1, 1]));
    assert_eq!(map.kind(1).unwrap().anchor, DVec2::new(0.5, 1.0));
    let ObjectShape::Polygon(rim) = &pond.shape else { panic!("it must be a polygon") };
    let radii = rim.iter().map(|point| (point.distance_squared(DVec2::Y * 2.0) * 1e6).round());
    assert_eq!(Vec::from_iter(radii), [2e6; 32]);
}

#[test]
fn any_grid_is_zoomed_and_saved_like_other_draws() -> Result {
    let (atlas, folder, mut rng) = (Atlas::new(), tempfile::tempdir()?, Rng::with_seed(5));
    for orientation in orientations() {
        let mut map = map_of(&atlas, MapGrid::new([12, 8], orientation)?, &noise([12, 10], 5));
        for cell in Rect::new(-12, -12, 24, 24).pixels() {
            map.set(0, cell, Tile { sixths: rng.u8(..6), ..Tile::new(0) })?;
        }
        let plain = picture(&atlas, [48, 48], |scene| scene.draw_map(&map, [0.0; 2], 0.0));
        let mut scene = Scene::new(&atlas, [24, 24])?;
        scene.set_camera(Camera::at([0.0; 2]).with_zoom(0.5))?;
        scene.draw_map(&map, [0.0; 2], 0.0)?;
        assert_pixels(&render(&scene), |at| plain.get(at * 2 + 1).unwrap());
        let path = folder.path().join("saved.json");
        scene.save(&path)?;
        assert_eq!(render(SceneFile::open(&path)?.record()?), render(&scene));
    }
    Ok(())
}
