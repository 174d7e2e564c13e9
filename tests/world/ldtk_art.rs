//! What an LDtk level shows besides plain tiles: backgrounds, scaled layers and entities.

use serde_json::{Value, json};

use crate::levels::{art, first, layer, level, project, tile_art};
use crate::*;

/// The project, with one level that has these layers.
fn with_layers(layers: Value) -> Value {
    let mut project = project();
    project["levels"] = json!([level("Only", 0, layers)]);
    project
}

fn with_background(how: &str, size: [u32; 2], placing: Value) -> Value {
    let mut project = with_layers(json!([]));
    let more = json!({"bgRelPath": "art.png", "bgPos": how, "__bgPos": placing, "pxWid": size[0], "pxHei": size[1]});
    project["levels"][0].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    project
}

/// One entity, which shows the last tile in a box whose top-left corner is at [2, 3].
fn with_entity(mode: &str, [width, height]: [i32; 2]) -> Value {
    let entity = json!({"__identifier": "Door", "defUid": 5, "__pivot": [0.5, 1], "width": width, "height": height,
        "px": [2 + width / 2, 3 + height], "__tile": {"tilesetUid": 1, "x": 6, "y": 6, "w": 4, "h": 4}});
    let mut project =
        with_layers(json!([layer("Entities", 4, json!({"entityInstances": [entity]}))]));
    project["defs"]["entities"] = json!([{"uid": 5, "tileRenderMode": mode, "tileOpacity": 1, "nineSliceBorders": [1, 1, 0, 1]}]);
    project
}

/// Has a background, and an entity on a scaled layer.
pub fn rich_project(mode: &str) -> Value {
    let placing = json!({"cropRect": [1, 0.5, 4, 4], "scale": [3, 2], "topLeftPx": [2, 0]});
    let mut project = with_entity(mode, [8, 6]);
    let mut level = with_background(mode, [30, 8], placing)["levels"][0].take();
    level["layerInstances"] = project["levels"][0]["layerInstances"].take();
    project["levels"][0] = level;
    project["defs"]["layers"] = json!([{"uid": 4, "parallaxFactorX": 0.25}]);
    project
}

fn view(atlas: &Atlas, map: &Tilemap, size: [u32; 2], corner: IVec2) -> Image {
    picture(atlas, size, |scene| {
        scene.set_camera(Camera::at(corner))?;
        scene.draw_map(map, [0.0; 2], 0.0)
    })
}

fn shown(project: &Value, size: [u32; 2], corner: IVec2) -> Image {
    let atlas = Atlas::new();
    view(&atlas, &first(&atlas, project).unwrap(), size, corner)
}

#[test]
fn a_background_is_cropped_and_scaled_or_repeated_within_its_level() {
    let placing = json!({"cropRect": [0.75, 5.5, 4.5, 4], "scale": [4, 2], "topLeftPx": [2, 0]});
    let corner = IVec2::splat(-2);
    assert_pixels(&shown(&with_background("Cover", [30, 8], placing), [34, 12], corner), |at| {
        let at = at + corner;
        let texel = art().get((at + IVec2::new(1, 11)) / IVec2::new(4, 2));
        texel.filter(|_| Rect::new(2, 0, 18, 8).contains(at)).unwrap_or_default()
    });
    assert_pixels(
        &shown(&with_background("Repeat", [30, 8], json!(null)), [34, 12], corner),
        |at| {
            let texel = art().get((at + corner) % 11);
            texel.filter(|_| Rect::new(0, 0, 30, 8).contains(at + corner)).unwrap_or_default()
        },
    );
}

#[test]
fn a_background_with_no_placing_is_fitted_by_its_mode() {
    for (how, scale, corner) in [
        ("Unscaled", [1, 1], [11, 0]),
        ("Contain", [2, 2], [0, 0]),
        ("Cover", [4, 4], [-22, 0]),
        ("CoverDirty", [2, 4], [0, 0]),
    ] {
        let mut project = with_background(how, [22, 44], json!(null));
        project["levels"][0]["bgPivotX"] = json!(1);
        assert_pixels(&shown(&project, [22, 44], IVec2::ZERO), |at| {
            art().get((at - IVec2::from(corner)).div_euclid(scale.into())).unwrap_or_default()
        });
    }
    let unknown = first(&Atlas::new(), &with_background("Spiral", [8, 8], json!(null)));
    assert_fails(unknown, Unsupported, &["bgPos", "Spiral"]);
}

#[test]
fn a_background_costs_its_image_whatever_the_size_of_its_levels() -> Result {
    let placing = json!({"cropRect": [0, 0, 11, 11], "scale": [8000, 100], "topLeftPx": [0, 0]});
    for (how, scale) in [("Repeat", IVec2::ONE), ("CoverDirty", IVec2::new(8000, 100))] {
        let mut project = with_background(how, [88_000, 1100], placing.clone());
        project["levels"] = json!(vec![&project["levels"][0]; 50]);
        let atlas = Atlas::new();
        let world = levels::open_world(&atlas, project.to_string().as_bytes())?;
        assert!(atlas.resident_bytes() < Atlas::new().resident_bytes() + 20_000);
        let corner = IVec2::new(79_990, 995);
        assert_pixels(&view(&atlas, &world.maps[49].1, [20, 10], corner), |at| {
            art().get((at + corner) / scale % 11).unwrap()
        });
    }
    Ok(())
}

#[test]
fn a_background_at_any_scale_has_no_gap_and_holds_still() -> Result {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let (crop, size) =
            (DVec2::new(rng.f64(), rng.f64()) * 3.0, [rng.u32(1..70), rng.u32(1..70)]);
        let scale = UVec2::from(size).as_dvec2() / 8.0;
        let placing = json!({"cropRect": [crop.x, crop.y, 8, 8], "scale": scale.to_array(), "topLeftPx": [0, 0]});
        let atlas = Atlas::new();
        let map = first(&atlas, &with_background("Cover", size, placing))?;
        let whole = view(&atlas, &map, [72, 72], IVec2::NEG_ONE);
        for at in whole.bounds().pixels() {
            let is_inside = Rect::new(1, 1, size[0], size[1]).contains(at);
            assert_eq!(whole.get(at).unwrap().a == 255, is_inside, "{size:?} at {at}");
        }
        let corner = IVec2::new(rng.i32(0..60), rng.i32(0..60));
        assert_pixels(&view(&atlas, &map, [9, 9], corner), |at| {
            whole.get(at + corner + 1).unwrap()
        });
    }
    Ok(())
}

#[test]
fn parallax_scaling_scales_a_layer_about_the_middle_of_the_view() {
    let tiles = json!([{"px": [0, 0], "src": [1, 1]}, {"px": [4, 0], "src": [6, 1]}]);
    let more = json!({"__tilesetDefUid": 1, "__pxTotalOffsetY": 1, "gridTiles": tiles});
    let mut project = with_layers(json!([layer("Tiles", 4, more)]));
    let mut seen = |factor: f64, scaling: bool, corner: IVec2| {
        project["defs"]["layers"] = json!([
            {"uid": 4, "parallaxFactorX": factor, "parallaxFactorY": factor, "parallaxScaling": scaling}]);
        shown(&project, [20, 20], corner)
    };
    let texel = |at: IVec2| tile_art(0).get(at).or(tile_art(1).get(at - IVec2::X * 4));
    for corner in [IVec2::new(-6, -6), IVec2::new(-4, -9)] {
        let middle = corner + 10;
        assert_pixels(&seen(-1.0, true, corner), |at| {
            texel(middle + (at - 10).div_euclid(IVec2::splat(2)) - IVec2::Y).unwrap_or_default()
        });
        assert_pixels(&seen(-1.0, false, corner), |at| {
            texel(2 * middle - 4 + (at - 10) - IVec2::Y).unwrap_or_default()
        });
    }
    // The tiles are 3 and 2 pixels wide, and meet.
    let small = seen(0.35, true, IVec2::splat(-6));
    let area = small.visible_bounds();
    assert_eq!(area.size(), UVec2::new(5, 3));
    assert!(small.crop(area).pixels().iter().all(|color| color.a == 255));
}

#[test]
fn a_moved_layer_lines_up_at_half_its_own_size() -> Result {
    let more = json!({"pxOffsetX": 4, "__pxTotalOffsetX": 4});
    let mut project = with_layers(json!([layer("Tiles", 4, more)]));
    project["defs"]["layers"] =
        json!([{"uid": 4, "parallaxFactorX": 0.5, "parallaxScaling": false}]);
    assert_eq!(first(&Atlas::new(), &project)?.layer_origin(0), DVec2::new(5.0, 0.0));
    Ok(())
}

#[test]
fn a_larger_tile_is_flipped_about_its_cell() {
    let tiles = json!([{"px": [4, 4], "src": [1, 1], "f": 1}]);
    let tiles = layer("Tiles", 2, json!({"__tilesetDefUid": 1, "gridTiles": tiles}));
    assert_pixels(&shown(&with_layers(json!([tiles])), [8, 8], IVec2::ZERO), |at| {
        tile_art(0).get([5 - at.x, at.y - 4]).unwrap_or_default()
    });
}

#[test]
fn an_entity_shows_its_tile_in_every_mode() {
    type Source = fn(i32, i32) -> [i32; 2];
    let cases: [(&str, [i32; 2], Source); 7] = [
        ("Stretch", [8, 12], |x, y| [x / 2, y / 3]),
        ("FitInside", [8, 11], |x, y| [x / 2, (y - 3).div_euclid(2)]),
        ("Cover", [8, 12], |x, y| [(x + 2) / 3, y / 3]),
        ("FullSizeCropped", [2, 3], |x, y| [x + 1, y + 1]),
        ("FullSizeUncropped", [2, 3], |x, y| [x + 1, y + 1]),
        ("Repeat", [10, 7], |x, y| [x % 4, y % 4]),
        ("NineSlice", [8, 9], |x, y| {
            let across = [0, 1, 2, 1, 2, 1, 2, 3][x as usize];
            [across, if y == 0 { 0 } else { 1 + (y - 1) % 3 }]
        }),
    ];
    for (mode, size, source) in cases {
        let area = Rect::new(0, 0, size[0] as u32, size[1] as u32);
        assert_pixels(&shown(&with_entity(mode, size), [16, 18], IVec2::ZERO), |at| {
            let at = at - IVec2::new(2, 3);
            let is_drawn = area.contains(at) || mode == "FullSizeUncropped";
            is_drawn.then(|| tile_art(3).get(source(at.x, at.y))).flatten().unwrap_or_default()
        });
    }
}

#[test]
fn an_entitys_art_follows_its_object() -> Result {
    let (atlas, mut project) = (Atlas::new(), with_entity("Repeat", [100_000, 4]));
    project["defs"]["entities"][0]["tileOpacity"] = json!(0.5);
    let mut map = first(&atlas, &project)?;
    assert!(atlas.resident_bytes() < Atlas::new().resident_bytes() + 20_000);
    let door = MapObject { position: DVec2::new(-400.0, 0.0), ..map.objects(0)[0].clone() };
    assert!(
        matches!(&door.properties["__tile"], Property::Class(tile) if tile["w"] == Property::Int(4))
    );
    map.set_objects(0, vec![door.clone()])?;
    let faded = Sprite::new(frame(&atlas, &tile_art(3))).at([2.0; 2]).tint(HALF);
    assert_eq!(
        view(&atlas, &map, [4, 6], IVec2::ZERO),
        picture(&atlas, [4, 6], |it| it.draw(faded))
    );
    map.set_objects(0, vec![MapObject { hidden: true, ..door }])?;
    assert!(view(&atlas, &map, [4, 6], IVec2::ZERO).visible_bounds().is_empty());
    Ok(())
}

#[test]
fn an_entitys_bad_tile_is_an_error_only_where_it_is_drawn() -> Result {
    let (atlas, text) = (Atlas::new(), with_entity("NineSlice", [8, 8]).to_string());
    let open = |text: &str| first(&atlas, &serde_json::from_str(text).unwrap());
    for (kind, from, to, word) in [
        (NotFound, "\"tilesetUid\":1", "\"tilesetUid\":2", "gone.png"),
        (Damaged, "\"tilesetUid\":1", "\"tilesetUid\":7", "uid 7"),
        (Damaged, "\"x\":6", "\"x\":11", "no tile at [11, 6]"),
        (Damaged, "\"x\":6", "\"x\":-6", "__tile"),
        (Damaged, "[1,1,0,1]", "[]", "nineSliceBorders"),
        (Unsupported, "NineSlice", "Spiral", "Spiral"),
    ] {
        let bad = edited(&text, from, to);
        assert_fails(open(&bad), kind, &["game.ldtk", "\"Door\"", word]);
        let map = open(&edited(&bad, "\"tileOpacity\":1", "\"tileOpacity\":0"))?;
        assert!(view(&atlas, &map, [16, 16], IVec2::ZERO).visible_bounds().is_empty());
        let mut map = open(&edited(&bad, "\"__opacity\":1", "\"__opacity\":0"))?;
        map.layers_mut()[0].opacity = 1.0;
        assert_fails(Scene::new(&atlas, [8, 8])?.draw_map(&map, [0.0; 2], 0.0), kind, &[word]);
    }
    let icon = open(&edited(&text, "\"art.png\"", "null"))?;
    assert_eq!(icon.objects(0)[0].shape, ObjectShape::Rectangle);
    Ok(())
}
