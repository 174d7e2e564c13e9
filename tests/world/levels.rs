//! LDtk projects and Tiled worlds.

use std::fs;

use serde_json::{Value, json};

use crate::maps::texel;
use crate::*;

/// Two rows of two tiles of 4x4, with a padding and a spacing of 1.
pub fn art() -> Image {
    noise([11, 11], 7)
}

pub fn tile_art(id: i32) -> Image {
    art().crop(Rect::new(1 + id % 2 * 5, 1 + id / 2 * 5, 4, 4))
}

pub fn layer(name: &str, side: u32, more: Value) -> Value {
    let mut layer = json!({
        "__identifier": name, "__type": name, "__cWid": 8 / side, "__cHei": 8 / side, "__gridSize": side,
        "__opacity": 1, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "layerDefUid": side,
        "intGridCsv": [], "autoLayerTiles": [], "gridTiles": [], "entityInstances": [],
    });
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    layer
}

pub fn level(name: &str, x: i32, layers: Value) -> Value {
    json!({"identifier": name, "worldX": x, "worldY": 0, "pxWid": 8, "pxHei": 8, "__bgColor": "#102030", "layerInstances": layers})
}

pub fn project() -> Value {
    let field =
        |name, kind, value: Value| json!({"__identifier": name, "__type": kind, "__value": value});
    let hero = json!({"__identifier": "Hero", "iid": "a-1", "__pivot": [0.5, 1], "px": [6, 8], "width": 4, "height": 6,
        "fieldInstances": [field("speed", "Float", json!(2)), field("pet", "EntityRef", json!(null)),
            field("skins", "Array<Color>", json!(["#ff0000"])), field("home", "Point", json!({"cx": 1, "cy": 0}))]});
    let tiles = json!([
        {"px": [0, 0], "src": [1, 1], "f": 1}, {"px": [4, 0], "src": [6, 1], "f": 2, "a": 1},
        {"px": [4, 0], "src": [1, 6], "a": 0.5}, {"px": [2, 3], "src": [6, 6]}, {"px": [4, 4], "src": [1, 1]},
    ]);
    let cave = json!([
        layer("Entities", 4, json!({"entityInstances": [hero]})),
        layer("IntGrid", 8, json!({"intGridCsv": [3]})),
        layer("AutoLayer", 4, json!({"__tilesetDefUid": 1, "autoLayerTiles": tiles})),
    ]);
    let tower = layer(
        "Tiles",
        4,
        json!({"__tilesetDefUid": 1, "__pxTotalOffsetY": 1, "gridTiles": [{"px": [0, 0], "src": [6, 6]}]}),
    );
    let tileset = |uid, path| {
        json!({"uid": uid, "identifier": "Set", "relPath": path, "pxWid": 11, "pxHei": 11,
        "tileGridSize": 4, "spacing": 1, "padding": 1, "enumTags": [{"enumValueId": "Wet", "tileIds": [1]}]})
    };
    json!({
        "jsonVersion": "1.5.3", "worldLayout": "Free",
        "defs": {"tilesets": [tileset(1, "art.png"), tileset(2, "gone.png")],
                 "layers": [{"uid": 8, "intGridValues": [{"value": 3, "identifier": "lava"}]}]},
        "levels": [level("Cave", -8, cave), level("Tower", 2, json!([tower]))],
    })
}

pub fn open_world(atlas: &Atlas, project: &[u8]) -> Result<MapWorld> {
    let png = art().encode()?;
    MapWorld::open_with(atlas, "game.ldtk", |name| match name {
        "game.ldtk" => Some(project),
        "art.png" => Some(&png),
        _ => None,
    })
}

pub fn first(atlas: &Atlas, project: &Value) -> Result<Tilemap> {
    Ok(open_world(atlas, project.to_string().as_bytes())?.maps.remove(0).1)
}

#[test]
fn stacked_moved_and_faded_tiles_are_drawn_in_ldtk_s_order() -> Result {
    let atlas = Atlas::new();
    let map = first(&atlas, &project())?;
    let tile = |id, at: [f64; 2]| Sprite::new(frame(&atlas, &tile_art(id))).at(at).offset([2.0; 2]);
    let sprites = [
        tile(0, [0.0, 0.0]).flip_x(true),
        tile(1, [4.0, 0.0]).flip_y(true),
        tile(2, [4.0, 0.0]).tint(HALF),
        tile(3, [2.0, 3.0]),
        tile(0, [4.0, 4.0]),
    ];
    let want =
        picture(&atlas, [8, 8], |scene| sprites.into_iter().try_for_each(|it| scene.draw(it)));
    assert_eq!(picture(&atlas, [8, 8], |scene| scene.draw_map(&map, [0.0; 2], 0.0)), want);
    let corner = map.get(0, [0, 0]).unwrap();
    assert_eq!(texel(&tile_art(corner.id as i32), corner, IVec2::ZERO), want.get([0, 0]));
    Ok(())
}

#[test]
fn int_grids_entities_and_fields_reach_the_game() -> Result {
    let mut map = first(&Atlas::new(), &project())?;
    let (grid, entities) = (map.find_layer("IntGrid")?, map.find_layer("Entities")?);
    assert_eq!(
        (map.value(grid, map.layer_grid(grid).cell_at([7.0, 7.0])), map.value(grid, [1, 0])),
        (3, 0)
    );
    assert_eq!(map.layers()[grid].properties["lava"], Property::Int(3));
    map.set_value(grid, [0, 0], 9)?;
    assert_eq!(map.value(grid, [0, 0]), 9);
    assert_eq!(
        (map.settings().background, map.pixel_bounds()),
        (Some(Color::hex(0x102030)), Rect::new(0, 0, 8, 8))
    );
    assert_eq!(
        map.kind(1).unwrap().properties["tags"],
        Property::List(vec![Property::String("Wet".into())])
    );

    let [hero] = map.objects(entities) else { panic!("there must be one") };
    assert_eq!((&*hero.class, &*hero.name, hero.position), ("Hero", "a-1", DVec2::new(4.0, 2.0)));
    let home = [("cx".into(), Property::Int(1)), ("cy".into(), Property::Int(0))];
    let want = [
        Some(Property::Float(2.0)),
        None,
        Some(Property::List(vec![Property::Color(RED)])),
        Some(Property::Class(home.into())),
    ];
    assert_eq!(
        ["speed", "pet", "skins", "home"].map(|name| hero.properties.get(name).cloned()),
        want
    );
    Ok(())
}

#[test]
fn a_tile_keeps_its_tags_when_its_image_has_changed_width() -> Result {
    for (saved_width, id, want) in [(6, 1, Some(2)), (16, 4, Some(3)), (16, 2, None)] {
        let mut project = project();
        project["defs"]["tilesets"][0]["pxWid"] = json!(saved_width);
        project["defs"]["tilesets"][0]["enumTags"][0]["tileIds"] = json!([id]);
        let map = first(&Atlas::new(), &project)?;
        assert_eq!((0..4).find(|&id| !map.kind(id).unwrap().properties.is_empty()), want);
    }
    Ok(())
}

#[test]
fn bad_projects_are_refused_by_name_and_leave_the_atlas_alone() {
    let (atlas, text) = (Atlas::new(), project().to_string());
    for (kind, from, to, word) in [
        (NotFound, "art.png", "lost.png", "lost.png"),
        (Unsupported, "\"art.png\"", "null", "built-in icons"),
        (Damaged, "\"src\":[6,6]", "\"src\":[11,6]", "no tile at [11, 6]"),
        (Damaged, "\"intGridCsv\":[3]", "\"intGridCsv\":[3,3]", "2 values for 1x1"),
        (Damaged, "\"__tilesetDefUid\":1", "\"__tilesetDefUid\":7", "uid 7"),
        (Damaged, "\"__opacity\":1,", "", "__opacity"),
        (OutOfRange, "\"__cWid\":2,\"__cHei\":2", "\"__cWid\":99999,\"__cHei\":99999", "cells"),
        (OutOfRange, "\"worldX\":2", "\"worldX\":1e9", "\"Tower\""),
    ] {
        assert_fails(
            open_world(&atlas, edited(&text, from, to).as_bytes()),
            kind,
            &["game.ldtk", word],
        );
        assert_eq!(atlas.resident_bytes(), Atlas::new().resident_bytes());
    }
    let hidden = edited(&text, "\"__tilesetDefUid\":1", "\"visible\":false,\"__tilesetDefUid\":2");
    assert!(resaved(&hidden).iter().all(|file| open_world(&atlas, file).is_ok()));
}

fn scene_of(folder: &std::path::Path, draw: Value) -> Result<Image> {
    let path = folder.join("scene.json");
    fs::write(&path, json!({"version": 1, "size": [20, 12], "draws": [draw]}).to_string())?;
    Ok(render(SceneFile::open(&path)?.record()?))
}

#[test]
fn levels_are_listed_chosen_and_reloaded_also_from_their_own_files() -> Result {
    let (folder, atlas, mut project) = (tempfile::tempdir()?, Atlas::new(), project());
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("game"))?;
    let own_file = project["levels"][1].to_string();
    fs::write(path("game/Tower.ldtkl"), &own_file)?;
    project["levels"][1]["layerInstances"] = json!(null);
    project["levels"][1]["externalRelPath"] = json!("game/Tower.ldtkl");
    fs::write(path("game.ldtk"), project.to_string())?;
    art().save(path("art.png"))?;

    let listed = MapWorld::levels(path("game.ldtk"))?;
    assert_eq!(
        Vec::from_iter(listed.iter().map(Level::area)),
        [Rect::new(-8, 0, 8, 8), Rect::new(2, 0, 8, 8)]
    );
    let tower = scene_of(folder.path(), json!({"map": "game.ldtk", "level": "Tower"}))?;
    assert_pixels(&tower, |at| tile_art(3).get(at - IVec2::Y).unwrap_or_default());
    let cave = Tilemap::open(&atlas, path("game.ldtk"))?;
    let cave = picture(&atlas, [20, 12], |scene| scene.draw_map(&cave, [0.0; 2], 0.0));
    assert_eq!(scene_of(folder.path(), json!({"map": "game.ldtk"}))?, cave);
    assert_fails(
        Tilemap::open_level(&atlas, path("game.ldtk"), "Moon"),
        NotFound,
        &["Moon", "Cave"],
    );
    assert_fails(
        Tilemap::open(&atlas, path("game/Tower.ldtkl")),
        Damaged,
        &["one level of an LDtk project"],
    );

    let streamer = Streamer::new(&atlas, 1 << 20);
    let live = Tilemap::live_level(&streamer, path("game.ldtk"), "Tower", |_| Ok(()))?;
    fs::write(path("game/Tower.ldtkl"), edited(&own_file, "[6,6]", "[6, 1]"))?;
    streamer.reload_file(path("game/Tower.ldtkl"));
    assert!(streamer.update().has_reloaded(path("game.ldtk")));
    assert_eq!(live.get().get(0, [0, 0]), Some(Tile::new(1)));
    Ok(())
}

#[test]
fn a_tiled_world_places_listed_and_matching_maps_and_shares_their_art() -> Result {
    let (folder, atlas) = (tempfile::tempdir()?, Atlas::new());
    let path = |name: &str| folder.path().join(name);
    art().save(path("art.png"))?;
    for (name, gid) in [("inn.tmx", 1), ("x1-y0.tmx", 2), ("x2-y1.tmx", 3)] {
        fs::write(path(name), format!(
            "<map width='1' height='1' tilewidth='4' tileheight='4'>
              <tileset firstgid='1' tilewidth='4' tileheight='4' margin='1' spacing='1'><image source='art.png'/></tileset>
              <layer width='1' height='1'><data encoding='csv'>{gid}</data></layer></map>"
        ))?;
    }
    let pattern =
        json!({"regexp": r"x(\d+)-y(\d+)\.tmx", "multiplierX": 4, "multiplierY": 4, "offsetX": -2});
    let text = json!({"type": "world", "maps": [{"fileName": "inn.tmx", "x": -2, "y": 0}], "patterns": [pattern]}).to_string();
    fs::write(path("land.world"), &text)?;

    let world = MapWorld::open(&atlas, path("land.world"))?;
    let image = picture(&atlas, [20, 12], |scene| scene.draw_world(&world, [2.0, 0.0], 0.0));
    assert_pixels(&image, |at| {
        let id = [[0, 0], [1, 0], [2, 1]].iter().position(|&cell| at / 4 == cell.into());
        id.map_or(Color::TRANSPARENT, |id| tile_art(id as i32).get(at % 4).unwrap())
    });
    assert_eq!(scene_of(folder.path(), json!({"map": "land.world"}))?, image);
    assert_eq!(world.map_at([-1.5, 3.0]).unwrap().0.name, "inn.tmx");
    assert_eq!(world.maps[0].1.kind(0), world.maps[2].1.kind(0));
    assert_eq!(
        Tilemap::open_level(&atlas, path("land.world"), "x2-y1.tmx")?.get(0, [0, 0]),
        Some(Tile::new(2))
    );
    assert_fails(Tilemap::open(&atlas, path("land.world")), Damaged, &["a Tiled world"]);
    assert_fails(
        MapWorld::open_with(&atlas, "land.world", |_| Some(&text)),
        Unsupported,
        &["patterns"],
    );
    fs::write(path("land.world"), edited(&text, "-y(", "-y"))?;
    assert_fails(MapWorld::levels(path("land.world")), Damaged, &["regexp"]);
    Ok(())
}

#[test]
fn a_world_of_many_maps_with_high_ids_is_refused() {
    let world = json!({"maps": vec![json!({"fileName": "a.tmx"}); 9]}).to_string();
    let map = "<map width='1' height='1' tilewidth='4' tileheight='4'><tileset firstgid='1000000'/></map>";
    let file = |name: &str| Some(if name == "a.tmx" { map } else { &world });
    assert_fails(MapWorld::open_with(&Atlas::new(), "a.world", file), OutOfRange, &["tile ids"]);
}
