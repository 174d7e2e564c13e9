mod undrawn;

use std::io::Write;

use base64::prelude::*;
use flate2::write::{GzEncoder, ZlibEncoder};

use crate::maps::texel;
use crate::*;

/// Uses nearly everything. [`JSON`] is the same map.
pub const XML: &str = r##"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map orientation="orthogonal" renderorder="left-up" width="2" height="2" tilewidth="4" tileheight="4"
     backgroundcolor="#80102030" parallaxoriginx="3">
 <properties>
  <property name="note">two
lines</property>
  <property name="boss" type="class"><properties>
   <property name="life" type="int" value="-5"/><property name="flies" type="bool" value="true"/>
  </properties></property>
 </properties>
 <tileset firstgid="1" source="../sets/set.tsx"/>
 <tileset firstgid="9" objectalignment="center">
  <tileoffset x="1" y="-1"/>
  <tile id="3" x="1" y="2" width="5" height="3"><image source="../sets/the art.png"/></tile>
 </tileset>
 <layer name="ground" width="2" height="2"><data encoding="csv">
1,2147483650,
0,536870924
</data></layer>
 <group name="up" offsetx="8" opacity="0.5" tintcolor="#ff8000" parallaxx="0.5">
  <imagelayer name="sky" offsety="14" repeatx="1" mode="add"><image source="../sets/the art.png"/></imagelayer>
  <objectgroup name="things" offsetx="1">
   <object id="1" name="path" type="Patrol" x="1.5" y="9"><polyline points="0,0 2,-3.5"/></object>
   <object id="2" template="../sets/crate.tx" x="2" y="8" rotation="90">
    <properties><property name="key" type="color" value="#ff0000ff"/></properties>
   </object>
   <object id="3" gid="12" x="9" y="10"/>
   <object id="4" y="11" visible="0"><text>Hi &amp; bye</text></object>
  </objectgroup>
 </group>
</map>"##;

pub const JSON: &str = r##"{"type": "map", "orientation": "orthogonal", "renderorder": "left-up",
"width": 2, "height": 2, "tilewidth": 4, "tileheight": 4, "backgroundcolor": "#80102030", "parallaxoriginx": 3,
"properties": [{"name": "note", "type": "string", "value": "two\nlines"},
  {"name": "boss", "type": "class", "value": {"life": -5, "flies": true}}],
"tilesets": [{"firstgid": 1, "source": "..\/sets\/set.tsj"},
  {"firstgid": 9, "objectalignment": "center", "tileoffset": {"x": 1, "y": -1},
   "tiles": [{"id": 3, "x": 1, "y": 2, "width": 5, "height": 3, "image": "..\\sets\\the art.png"}]}],
"layers": [{"type": "tilelayer", "name": "ground", "width": 2, "height": 2, "data": [1, 2147483650, 0, 536870924]},
  {"type": "group", "name": "up", "offsetx": 8, "opacity": 0.5, "tintcolor": "#ff8000", "parallaxx": 0.5, "layers": [
    {"type": "imagelayer", "name": "sky", "offsety": 14, "repeatx": true, "mode": "add", "image": "../sets/the art.png"},
    {"type": "objectgroup", "name": "things", "offsetx": 1, "objects": [
      {"id": 1, "name": "path", "class": "Patrol", "x": 1.5, "y": 9, "polyline": [{"x": 0, "y": 0}, {"x": 2, "y": -3.5}]},
      {"id": 2, "template": "../sets/crate.tj", "x": 2, "y": 8, "rotation": 90,
       "properties": [{"name": "key", "type": "color", "value": "#ff0000ff"}]},
      {"id": 3, "gid": 12, "x": 9, "y": 10},
      {"id": 4, "y": 11, "visible": false, "text": {"text": "Hi & bye"}}]}]}]}"##;

const TSX: &str = r#"<tileset tilewidth="4" tileheight="4" margin="1" spacing="1">
 <image source="the art.png" trans="ff00ff"/>
 <tile id="0" type="Water"><properties><property name="drag" type="float" value="0.5"/></properties>
  <objectgroup><object width="4" height="2"><ellipse/></object></objectgroup>
  <animation><frame tileid="0" duration="100"/><frame tileid="3" duration="300"/></animation>
 </tile></tileset>"#;

/// In the form that Tiled wrote before 1.2.
const TSJ: &str = r##"{"tilewidth": 4, "tileheight": 4, "margin": 1, "spacing": 1,
 "image": "the art.png", "transparentcolor": "#ff00ff", "tileproperties": {"0": {"drag": 0.5}},
 "tiles": {"0": {"type": "Water", "objectgroup": {"objects": [{"width": 4, "height": 2, "ellipse": true}]},
  "animation": [{"tileid": 0, "duration": 100}, {"tileid": 3, "duration": 300}]}}}"##;

const TX: &str = r#"<template><tileset firstgid="5" source="set.tsx"/>
 <object name="crate" gid="7" width="8" height="4">
  <properties><property name="key" value="lost"/><property name="to" type="object" value="1"/></properties>
 </object></template>"#;

const TJ: &str = r#"{"type": "template", "tileset": {"firstgid": 5, "source": "set.tsj"},
 "object": {"name": "crate", "gid": 7, "width": 8, "height": 4,
  "properties": [{"name": "to", "type": "object", "value": 1}]}}"#;

fn art() -> Image {
    let mut art = noise([11, 11], 1);
    art.pixels_mut()[12] = Color::MAGENTA;
    art
}

fn tile_art(id: i32) -> Image {
    let art = Art::from(art()).keyed(Color::MAGENTA);
    art.frames[0].image.crop(Rect::new(1 + id % 2 * 5, 1 + id / 2 * 5, 4, 4))
}

/// The files that the maps name.
pub fn neighbours() -> Vec<(&'static str, Vec<u8>)> {
    let texts = [
        ("sets/set.tsx", TSX),
        ("sets/set.tsj", TSJ),
        ("sets/crate.tx", TX),
        ("sets/crate.tj", TJ),
    ];
    let texts = texts.into_iter().map(|(name, text)| (name, text.into()));
    texts.chain([("sets/the art.png", art().encode().unwrap())]).collect()
}

pub fn open_among(atlas: &Atlas, map: &[u8], files: &[(&str, Vec<u8>)]) -> Result<Tilemap> {
    Tilemap::open_with(atlas, "maps/level", |name| match name {
        "maps/level" => Some(map),
        _ => files.iter().find(|file| file.0 == name).map(|file| &file.1[..]),
    })
}

fn open(map: impl AsRef<[u8]>) -> Result<Tilemap> {
    open_among(&Atlas::new(), map.as_ref(), &neighbours())
}

fn drawn(map: impl AsRef<[u8]>, camera: [f64; 2], time: f64) -> Image {
    let atlas = Atlas::new();
    let map = open_among(&atlas, map.as_ref(), &neighbours()).unwrap();
    picture(&atlas, [24, 28], |scene| {
        scene.set_camera(Camera::at(camera))?;
        scene.draw_map(&map, [0.0; 2], time)
    })
}

/// A 2x2 map of the 4x4 tileset.
pub fn with_layers(attributes: &str, layers: &str) -> String {
    format!(
        r#"<map width="2" height="2" tilewidth="4" tileheight="4" {attributes}>
           <tileset firstgid="1" source="../sets/set.tsx"/>{layers}</map>"#
    )
}

pub fn packed(compression: &str, words: &[u32], side: u32) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let (mut data, level) = (Vec::new(), flate2::Compression::fast());
    match compression {
        "zlib" => ZlibEncoder::new(&mut data, level).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut data, level).write_all(&bytes).unwrap(),
        "zstd" => {
            let level = ruzstd::encoding::CompressionLevel::Fastest;
            data = ruzstd::encoding::compress_to_vec(&bytes[..], level);
        }
        _ => data = bytes,
    }
    let data = BASE64_STANDARD.encode(data);
    let head = format!(r#"<data encoding="base64" compression="{compression}">"#);
    with_layers(
        "",
        &format!("<layer width='{side}' height='{side}'>{head}\n {data}\n</data></layer>"),
    )
}

#[test]
fn both_forms_hand_over_the_same_data() {
    for map in [XML, JSON].map(|text| open(text).unwrap()) {
        let boss = [("life".into(), Property::Int(-5)), ("flies".into(), Property::Bool(true))];
        let settings = map.settings();
        assert_eq!(settings.properties["note"], Property::String("two\nlines".into()));
        assert_eq!(settings.properties["boss"], Property::Class(boss.into()));
        assert_eq!(settings.background, Some(Color::hex(0x102030).with_alpha(128)));
        assert_eq!((settings.reversed, map.bounds()), ([true; 2], Rect::new(0, 0, 2, 2)));
        assert_eq!(map.get(0, [1, 0]), Some(Tile { flip_x: true, ..Tile::new(1) }));
        assert_eq!(map.get(0, [1, 1]), Some(Tile { transposed: true, ..Tile::new(11) }));

        let water = map.kind(0).unwrap();
        assert_eq!((&*water.class, &water.properties["drag"]), ("Water", &Property::Float(0.5)));
        assert_eq!((&water.shapes[0].shape, water.shapes[0].size.y), (&ObjectShape::Ellipse, 2.0));

        let things = map.find_layer("things").unwrap();
        assert_eq!((map.layers()[things].group, map.layer_origin(things).x), (Some(1), 9.0));
        let [boxed, path, _, sign] = map.objects(things) else { panic!("there must be four") };
        assert_eq!((&*boxed.name, &boxed.shape), ("crate", &ObjectShape::Tile(Tile::new(2))));
        assert_eq!((boxed.size.x, boxed.angle), (8.0, std::f64::consts::FRAC_PI_2));
        let properties =
            [("key".into(), Property::Color(BLUE)), ("to".into(), Property::Object(1))];
        assert_eq!(boxed.properties, properties.into());
        assert_eq!((&*path.class, path.position.x), ("Patrol", 1.5));
        assert_eq!(path.shape, ObjectShape::Polyline(vec![DVec2::ZERO, DVec2::new(2.0, -3.5)]));
        assert_eq!((sign.hidden, &sign.shape), (true, &ObjectShape::Text("Hi & bye".into())));
    }
}

#[test]
fn both_forms_draw_the_same_however_they_are_saved() {
    let want = drawn(XML, [0.0; 2], 0.2);
    assert_ne!(want, drawn(XML, [0.0; 2], 0.0));
    for file in [JSON.into()].into_iter().chain(resaved(XML)).chain(resaved(JSON)) {
        assert_eq!(drawn(file, [0.0; 2], 0.2), want);
    }
}

#[test]
fn every_encoding_gives_the_same_flipped_and_animated_tiles() {
    let words = [1, 2 | 0xa << 28, 0, 3 | 0x7 << 28];
    let tiles = words.map(|word| format!("<tile gid='{word}'/>")).concat();
    let listed =
        with_layers("", &format!("<layer width='2' height='2'><data>{tiles}</data></layer>"));
    let turned = Tile { transposed: true, ..Tile::default() };
    for map in
        ["", "zlib", "gzip", "zstd"].map(|how| packed(how, &words, 2)).iter().chain([&listed])
    {
        for (time, first) in [(0.05, 0), (0.1, 3), (0.4, 0)] {
            assert_pixels(&drawn(map, [0.0; 2], time), |at| {
                let (id, tile) = match (at / 4).into() {
                    (0, 0) => (first, Tile::default()),
                    (1, 0) => (1, Tile { flip_x: true, ..turned }),
                    (1, 1) => (2, Tile { flip_y: true, ..turned }),
                    _ => return Color::TRANSPARENT,
                };
                texel(&tile_art(id), tile, at % 4).unwrap()
            });
        }
    }
}

#[test]
fn an_infinite_map_holds_far_chunks() {
    let chunk = |x: i32| format!("<chunk x='{x}' y='{x}' width='2' height='1'>0,2</chunk>");
    let data = format!("<data encoding='csv'>{}{}</data>", chunk(-2_000_000), chunk(2_000_000));
    let map = with_layers("infinite='1'", &format!("<layer>{data}</layer><layer><data/></layer>"));
    assert_eq!(
        open(&map).unwrap().bounds(),
        Rect::new(-2_000_000, -2_000_000, 4_000_016, 4_000_016)
    );
    for corner in [-8e6, 8e6] {
        let image = drawn(&map, [corner + 4.0, corner], 0.0);
        assert_pixels(&image, |at| tile_art(1).get(at).unwrap_or_default());
    }
}

#[test]
fn groups_pass_down_offset_parallax_opacity_tint_and_visibility() {
    let map = with_layers(
        "parallaxoriginx='2'",
        "<group offsetx='3' parallaxy='0' opacity='0.5' tintcolor='#ff0000'>
          <imagelayer offsetx='1' offsety='-9' parallaxx='0.5' opacity='0.4' repeatx='1'>
           <image source='../sets/the art.png'/></imagelayer></group>
         <group visible='0'><layer width='1' height='1'><data encoding='csv'>2</data></layer></group>",
    );
    let atlas = Atlas::new();
    let faint = Sprite::new(frame(&atlas, &art())).pivot([0.0; 2]).tint(RED.with_alpha(51));
    // The middle of the canvas is at [14, 15], which is [12, 15] from the parallax origin.
    let corner = DVec2::new(4.0 + 6.0 - 2.0, -9.0 + 15.0 - 1.0);
    let want = picture(&atlas, [24, 28], |scene| {
        [-11.0, 0.0, 11.0].iter().try_for_each(|&x| scene.draw(faint.at(corner + DVec2::X * x)))
    });
    assert_eq!(drawn(map, [2.0, 1.0], 0.0), want);
}

#[test]
fn tile_objects_are_anchored_scaled_and_turned() {
    let object = "<object gid='2147483650' x='5' y='3' width='8' height='12' rotation='90'/>";
    let map = with_layers("", &format!("<objectgroup>{object}</objectgroup>"));
    assert_pixels(&drawn(map, [0.0; 2], 0.0), |at| {
        let IVec2 { x, y } = (at - IVec2::new(5, 3)).div_euclid(IVec2::new(3, 2));
        tile_art(1).get([3 - y, 3 - x]).unwrap_or_default()
    });
}

#[test]
fn tiles_can_be_scaled_to_the_grid() {
    let map = |fill: &str| {
        format!(
            "<map width='1' height='1' tilewidth='8' tileheight='16'>
              <tileset firstgid='1' tilewidth='4' tileheight='4' margin='1' spacing='1'
                tilerendersize='grid' fillmode='{fill}'><image source='../sets/the art.png'/></tileset>
              <layer width='1' height='1'><data encoding='csv'>2</data></layer></map>"
        )
    };
    for (fill, top, scale) in [("stretch", 0, [2, 4]), ("preserve-aspect-fit", 4, [2, 2])] {
        assert_pixels(&drawn(map(fill), [0.0; 2], 0.0), |at| {
            tile_art(1).get((at - IVec2::Y * top).div_euclid(scale.into())).unwrap_or_default()
        });
    }
}

#[test]
fn bad_maps_are_refused_by_name_and_leave_the_atlas_alone() {
    let atlas = Atlas::new();
    let refused = |map: &str, kind, word: &str| {
        assert_fails(
            open_among(&atlas, map.as_bytes(), &neighbours()),
            kind,
            &["maps/level", word],
        );
        assert_eq!(atlas.resident_bytes(), Atlas::new().resident_bytes());
    };
    for (kind, from, to, word) in [
        (Unsupported, "orthogonal", "oblique", "\"oblique\""),
        (Damaged, "0,536870924", "0", "layer \"ground\": its data has 3 cells"),
        (Damaged, "0,536870924", "0,0,0", "too many cells"),
        (NotFound, "0,536870924", "0,7", "the id 6"),
        (Damaged, "0,536870924", "0,x", "\"x\""),
        (Unsupported, "encoding=\"csv\"", "encoding=\"base64\" compression=\"lzma\"", "lzma"),
        (OutOfRange, "tilewidth=\"4\"", "tilewidth=\"0\"", "[0, 4]"),
        (OutOfRange, "firstgid=\"9\"", "firstgid=\"900000000\"", "900000000"),
        (Damaged, "set.tsx", "crate.tx", "not a Tiled tileset"),
        (NotFound, "set.tsx", "gone.tsx", "gone.tsx"),
        (Unsupported, "mode=\"add\"", "mode=\"dissolve\"", "dissolve"),
        (Unsupported, "name=\"up\"", "mode=\"add\"", "group's blend mode"),
        (OutOfRange, "offsety=\"14\"", "offsety=\"1e20\"", "\"sky\": its offset"),
        (OutOfRange, "parallaxx=\"0.5\"", "parallaxx=\"1e9\"", "parallax"),
        (Damaged, "opacity=\"0.5\"", "opacity=\"0,5\"", "opacity is \"0,5\""),
        (Damaged, "value=\"-5\"", "value=\"many\"", "\"life\""),
        (NotFound, "gid=\"12\"", "gid=\"99\"", "\"things\""),
        (Damaged, "\"map.dtd\"", "\"map.dtd\" [<!ENTITY a 'b'>]", "DTD"),
    ] {
        refused(&edited(XML, from, to), kind, word);
    }
    refused(&packed("zlib", &[], 100_000), OutOfRange, "10000000000");
    refused(
        &with_layers("", &("<group>".repeat(9999) + &"</group>".repeat(9999))),
        OutOfRange,
        "depth",
    );
    for bomb in ["zlib", "gzip", "zstd"] {
        refused(&packed(bomb, &vec![0; 1 << 20], 2), Damaged, "too many cells");
    }
}

const GROUND: &str = "<layer width='2' height='2'><data encoding='csv'>2,3,4,2</data></layer>";

#[test]
fn every_blend_mode_and_an_objects_opacity_are_drawn() {
    let atlas = Atlas::new();
    let ground = frame(&atlas, &drawn(with_layers("", GROUND), [0.0; 2], 0.0));
    let over =
        Sprite::new(frame(&atlas, &tile_art(3))).at([2.0; 2]).tint(Color::WHITE.with_alpha(51));
    for (mode, blend) in [
        ("screen", Blend::Screen),
        ("color-burn", Blend::ColorBurn),
        ("exclusion", Blend::Exclusion),
    ] {
        let objects = format!(
            "<objectgroup mode='{mode}' opacity='0.8'><object gid='4' y='4' opacity='0.25'/></objectgroup>"
        );
        let want = picture(&atlas, [24, 28], |scene| {
            scene.draw(Sprite::new(ground).pivot([0.0; 2]))?;
            scene.draw(over.blend(blend))
        });
        assert_eq!(drawn(with_layers("", &format!("{GROUND}{objects}")), [0.0; 2], 0.0), want);
    }
}

/// A map with one image layer, whose image is `a.png`.
fn backdrop(atlas: &Atlas, layer: &str, image: &Image) -> Tilemap {
    let map = with_layers("", layer);
    open_among(atlas, map.as_bytes(), &[("maps/a.png", image.encode().unwrap())]).unwrap()
}

#[test]
fn a_key_colour_takes_only_opaque_texels() {
    let (atlas, image) = (Atlas::new(), Image::new([2, 1], vec![RED, RED.with_alpha(9)]).unwrap());
    let map =
        backdrop(&atlas, "<imagelayer><image source='a.png' trans='ff0000'/></imagelayer>", &image);
    let keyed = atlas.image(map.layers()[0].image.unwrap()).unwrap();
    assert_eq!(keyed.pixels(), [Color::TRANSPARENT, RED.with_alpha(9)]);
}

#[test]
fn a_backdrop_may_be_wider_than_a_frame() {
    let (atlas, image) = (Atlas::new(), noise([9000, 2], 5));
    let map =
        backdrop(&atlas, "<imagelayer repeatx='1'><image source='a.png'/></imagelayer>", &image);
    for left in [-4, 8188, 17_996] {
        let shown =
            picture(&atlas, [8, 3], |scene| scene.draw_map(&map, [f64::from(-left), 0.0], 0.0));
        assert_pixels(&shown, |at| {
            image.get([(at.x + left).rem_euclid(9000), at.y]).unwrap_or_default()
        });
    }
}

/// A map whose second tileset, from the gid 9, is the image of the first with these tiles.
fn with_tiles(tiles: &str, layers: &str) -> String {
    with_layers(
        "",
        &format!(
            "<tileset firstgid='9' tilewidth='4' tileheight='4' margin='1' spacing='1'>
          <image source='../sets/the art.png'/>{tiles}</tileset>{layers}"
        ),
    )
}

#[test]
fn an_animation_stays_on_a_frame_of_no_duration() {
    let frames = "<frame tileid='1' duration='100'/><frame tileid='2' duration='0'/><frame tileid='3' duration='100'/>";
    let map = with_tiles(
        &format!("<tile id='0'><animation>{frames}</animation></tile>"),
        &edited(GROUND, "2,3,4,2", "9,0,0,0"),
    );
    for (time, id) in [(0.05, 1), (0.15, 2), (0.25, 2), (60.05, 2)] {
        assert_pixels(&drawn(&map, [0.0; 2], time), |at| tile_art(id).get(at).unwrap_or_default());
    }
}

#[test]
fn a_tile_object_inherits_from_its_tile_and_a_template_may_bring_a_tileset() {
    let own = "<properties><property name='drag' value='none'/></properties>";
    let map = open(with_layers(
        "",
        &format!(
            "<objectgroup><object gid='1'/><object gid='1' type='Ice'>{own}</object></objectgroup>"
        ),
    ))
    .unwrap();
    let got =
        map.objects(0).iter().map(|object| (&*object.class, object.properties["drag"].clone()));
    assert_eq!(
        Vec::from_iter(got),
        [("Water", Property::Float(0.5)), ("Ice", Property::String("none".into()))]
    );

    let map = with_layers(
        "",
        "<objectgroup><object template='../sets/crate.tj' y='4' width='4'/></objectgroup>",
    );
    assert_pixels(&drawn(map, [0.0; 2], 0.0), |at| tile_art(2).get(at).unwrap_or_default());
}

#[test]
fn an_objects_gid_may_be_signed() {
    let map = open(with_layers("", "<objectgroup><object gid='-2147483646'/></objectgroup>"));
    let flipped = Tile { flip_x: true, ..Tile::new(1) };
    assert_eq!(map.unwrap().objects(0)[0].shape, ObjectShape::Tile(flipped));
}
