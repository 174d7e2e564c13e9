//! Walls from maps.

use super::*;

/// A map with one kind of tile, and an empty layer 0.
fn map_on(atlas: &Atlas, grid: MapGrid, shapes: Vec<MapObject>) -> Result<Tilemap> {
    let frame = add(atlas, flat(grid.cell_size().into(), Color::WHITE)).settings().frame;
    let mut map = Tilemap::on_grid(atlas, grid);
    map.add_kind(TileKind { shapes, ..frame.into() })?;
    map.add_layer(MapLayer::new("walls"));
    Ok(map)
}

fn lit_by(walls: &[Walls], at: DVec2) -> Image {
    dark(&Atlas::new(), |scene| {
        walls
            .iter()
            .try_for_each(|walls| scene.draw_walls(walls, [0.0, 0.0]))
            .and(scene.draw_light(flood(at)))
    })
}

#[test]
fn a_ring_of_cells_keeps_light_in_on_every_grid() -> Result {
    let hexagons = |stagger| Orientation::Hexagonal { side: 4, stagger };
    for (size, orientation) in [
        ([8, 8], Orientation::Orthogonal),
        ([13, 7], Orientation::Isometric { rows: 0 }),
        ([12, 8], Orientation::Staggered(Stagger::OddRows)),
        ([10, 10], hexagons(Stagger::EvenRows)),
        ([10, 8], hexagons(Stagger::OddColumns)),
    ] {
        let grid = MapGrid::new(size, orientation)?;
        let (mut map, light) = (map_on(&Atlas::new(), grid, Vec::new())?, DVec2::new(48.0, 32.0));
        let is_solid = |cell: IVec2| (12.0..23.0).contains(&grid.center(cell).distance(light));
        let cells = Rect::new(-20, -20, 40, 40);
        cells
            .pixels()
            .filter(|&cell| is_solid(cell))
            .try_for_each(|cell| map.set(0, cell, Tile::new(0)))?;
        let got = lit_by(&[map.walls(0)?], light);
        for pixel in canvas().pixels() {
            match middle_of(pixel).distance(light) {
                ..8.0 => assert_eq!(red(&got, pixel), 255, "{pixel} on {orientation:?}"),
                30.0.. => assert_eq!(red(&got, pixel), 0, "{pixel} on {orientation:?}"),
                _ => {}
            }
        }
        let parts: Result<Vec<_>> =
            cells.pieces([5, 3].into()).map(|part| map.walls_where(0, part, is_solid)).collect();
        assert_same(&lit_by(&parts?, light), &got, orientation);
    }
    Ok(())
}

#[test]
fn a_row_of_tiles_or_of_their_shapes_is_one_wall() -> Result {
    let ledge = MapObject { size: [8.0, 3.0].into(), ..MapObject::default() };
    let mut map =
        map_on(&Atlas::new(), MapGrid::new([8, 8], Orientation::Orthogonal)?, vec![ledge])?;
    map.layers_mut()[0].offset = [4.0, 0.0].into();
    (2..9).try_for_each(|x| map.set(0, [x, 3], Tile { flip_y: true, ..Tile::new(0) }))?;
    for (walls, top) in [(map.walls(0)?, 24.0), (map.collision_walls(0)?, 29.0)] {
        let mut want = Walls::new();
        want.add_solid([[20.0, top], [76.0, top], [76.0, 32.0], [20.0, 32.0]])?;
        assert_eq!(walls.len(), 4);
        assert_same(
            &lit_by(&[walls], [9.0, 50.0].into()),
            &lit_by(&[want], [9.0, 50.0].into()),
            top,
        );
    }
    Ok(())
}

#[test]
fn values_and_objects_make_walls_too() -> Result {
    let mut map =
        map_on(&Atlas::new(), MapGrid::new([8, 8], Orientation::Orthogonal)?, Vec::new())?;
    map.set(0, [3, 1], Tile::new(0))?;
    map.set_value(0, [3, 4], 2)?;
    let pillar = MapObject {
        position: [24.0, 50.0].into(),
        size: [8.0; 2].into(),
        shape: ObjectShape::Ellipse,
        ..MapObject::default()
    };
    map.set_objects(0, vec![pillar])?;
    let got = lit_by(&[map.walls(0)?], [-100.0, 36.0].into());
    assert_eq!([11, 36, 45, 55].map(|y| red(&got, [40, y])), [255, 0, 255, 0]);
    assert_eq!(map.walls(1).unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn a_maps_props_cast_as_sprites_would() -> Result {
    let atlas = Atlas::new();
    let mut map = map_on(&atlas, MapGrid::new([8, 8], Orientation::Orthogonal)?, Vec::new())?;
    map.layers_mut()[0].layer = UPRIGHT;
    let cells = [IVec2::new(-2, 3), IVec2::new(5, 5)];
    cells.iter().try_for_each(|&cell| map.set(0, cell, Tile::new(0)))?;
    let (at, prop) =
        (DVec2::new(3.0, 1.0), add(&atlas, flat([8, 8], Color::WHITE)).pivot([0.0, 8.0]));
    let (casters, lighting) =
        (map.casters(0, at)?, night().top_down(true).sun(Sun::new(0.4, 2.0).intensity(0.4)));
    let lit = |draw: &dyn Fn(&mut Scene) -> Result| {
        render(&room(&atlas, lighting.clone(), |scene| {
            draw(scene).and(scene.draw_light(flood([-40.0, 20.0]).intensity(0.5)))
        }))
    };
    let sprites = cells
        .map(|cell| prop.at(at + ((cell + IVec2::Y) * 8).as_dvec2()).layer(UPRIGHT).casts(true));
    let got = lit(&|scene| scene.draw_map(&map, at, 0.0).and(scene.draw_batch(&casters, UPRIGHT)));
    assert_same(&got, &lit(&|scene| draw_all(scene, &sprites)), "props");
    assert!(casters.is_empty() && red(&got, [0, 37]) == 0);
    Ok(())
}

#[test]
fn a_scene_file_takes_walls_and_casters_from_a_maps_layers() -> Result {
    let folder = tempfile::tempdir()?;
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes);
    let tile =
        Image::from_fn([8, 8], |at| if at.y < 5 { Color::WHITE } else { Color::TRANSPARENT })?;
    write("tile.png", &tile.encode()?)?;
    write(
        "yard.tmx",
        br#"<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
              <tileset firstgid="1" name="tiles" tilewidth="8" tileheight="8"><image source="tile.png"/>
                <tile id="0"><objectgroup><object x="0" y="0" width="8" height="2"/></objectgroup></tile>
              </tileset>
              <layer name="Rocks" width="2" height="2"><data encoding="csv">0,0,0,1</data></layer>
            </map>"#,
    )?;
    let shaded_rows = |keys: &str| -> Result<Vec<i32>> {
        let scene = format!(
            r##"{{"version": 1, "size": [40, 40], "clear": "#ffffff", "layers": {{"3": {{"y_sort": true}}}},
                "lighting": {{"top_down": true, "lights": [{{"at": [-2000, 20], "radius": 2048, "falloff": "none"}}]}},
                "draws": [{{"map": "yard.tmx", "at": [2, 10]{keys}}}]}}"##
        );
        write("scene.json", scene.as_bytes())?;
        let got = render(SceneFile::open(folder.path().join("scene.json"))?.record()?);
        Ok((0..40).filter(|&y| red(&got, [30, y]) == 0).collect())
    };
    for (keys, rows) in [
        ("", 0..0),
        (r#", "walls": ["Rocks"]"#, 18..26),
        (r#", "collision_walls": ["Rocks"]"#, 18..20),
        (r#", "casters": ["Rocks"]"#, 18..23),
        // Standing, it casts from its foot.
        (r#", "casters": ["Rocks"], "layer": 1, "layers": {"Rocks": 2}"#, 21..30),
    ] {
        let got = shaded_rows(keys)?;
        // A shadow may be a pixel too wide.
        let is_near = |y: &i32| (rows.start - 1..=rows.end).contains(y) && !rows.is_empty();
        assert!(
            rows.clone().all(|y| got.contains(&y)) && got.iter().all(is_near),
            "{got:?} for {keys}"
        );
    }
    for (keys, words) in [(r#", "walls": ["Rock"]"#, "Rock"), (r#", "casters": "Rocks""#, "a list")]
    {
        let message = shaded_rows(keys).unwrap_err().to_string();
        assert!(message.contains("draws[0]") && message.contains(words), "{message}");
    }
    Ok(())
}
