//! A broken part of a Tiled map is an error only once it would be drawn.

use super::*;

#[test]
fn a_part_that_is_never_drawn_is_an_error_only_when_it_is_used() {
    let want = drawn(with_layers("", GROUND), [0.0; 2], 0.0);
    let cell = |gid: u32| {
        format!("<layer @ width='1' height='1'><data encoding='csv'>{gid}</data></layer>")
    };
    let stale = "<tile id='0'><animation><frame tileid='77' duration='5'/></animation></tile>";
    let collection =
        "<tileset firstgid='20'><tile id='0'><image source='lost.png'/></tile></tileset>";
    for (tiles, layer, kind, word) in [
        (stale, cell(9), Damaged, "tile 77"),
        ("", cell(15), NotFound, "the id 14"),
        (
            "",
            format!("<tileset firstgid='20' source='gone.tsx'/>{}", cell(25)),
            NotFound,
            "gone.tsx",
        ),
        (
            "",
            format!("{collection}<objectgroup @><object gid='20'/></objectgroup>"),
            NotFound,
            "lost.png",
        ),
        (
            "",
            "<objectgroup @><object template='gone.tx'/></objectgroup>".into(),
            NotFound,
            "gone.tx",
        ),
        (
            "",
            "<group @><imagelayer><image source='gone.png'/></imagelayer></group>".into(),
            NotFound,
            "gone.png",
        ),
        ("", "<imagelayer @ mode='dissolve'/>".into(), Unsupported, "dissolve"),
    ] {
        let with =
            |state: &str| with_tiles(tiles, &format!("{GROUND}{}", layer.replace('@', state)));
        assert_fails(open(with("")), kind, &["maps/level", word]);
        assert_eq!(drawn(with("opacity='0'"), [0.0; 2], 0.0), want);
        let atlas = Atlas::new();
        let mut map = open_among(&atlas, with("visible='0'").as_bytes(), &neighbours()).unwrap();
        let mut scene = Scene::new(&atlas, [24, 28]).unwrap();
        scene.draw_map(&map, [0.0; 2], 0.0).unwrap();
        map.add_kind(frame(&atlas, &art())).unwrap();
        map.layers_mut()[1].visible = true;
        assert_fails(scene.draw_map(&map, [0.0; 2], 0.0), kind, &["maps/level", word]);
        assert_eq!(render(&scene), want);
    }
    assert_fails(
        open(with_tiles(stale, GROUND)).unwrap().set(0, [0, 0], Tile::new(8)),
        Damaged,
        &["tile 77"],
    );
    assert_fails(open(art().encode().unwrap()), Damaged, &["this is a PNG image"]);
}

#[test]
fn an_object_that_is_never_drawn_is_an_error_only_when_it_is_shown() {
    let want = drawn(with_layers("", GROUND), [0.0; 2], 0.0);
    let mut files = neighbours();
    files.extend([
        ("sets/cut.tx", TX[..40].into()),
        ("sets/bare.tx", "<template><object gid='1'/></template>".into()),
        // Counted on from its tileset, this id is one of the map's second tileset.
        ("sets/stale.tx", edited(TX, "gid=\"7\"", "gid=\"14\"").into()),
    ]);
    for (object, kind, word) in [
        ("gid='15'", NotFound, "the id 14"),
        ("template='gone.tx'", NotFound, "gone.tx"),
        ("template='gone.tx' gid='2'", NotFound, "gone.tx"),
        ("template='../sets/cut.tx'", Damaged, "cut.tx"),
        ("template='../sets/bare.tx'", Damaged, "no tileset"),
        ("template='../sets/stale.tx'", NotFound, "no tile 9"),
    ] {
        let atlas = Atlas::new();
        let with = |[group, layer, own]: [&str; 3]| {
            let objects = format!(
                "<objectgroup {layer}><object name='it' y='4' {object} {own}/></objectgroup>"
            );
            let map = with_tiles("", &format!("{GROUND}<group {group}>{objects}</group>"));
            open_among(&atlas, map.as_bytes(), &files)
        };
        assert_fails(with([""; 3]), kind, &["maps/level", word]);
        for (place, state) in (0..3).flat_map(|it| [(it, "visible='0'"), (it, "opacity='0'")]) {
            let mut map =
                with(std::array::from_fn(|it| if it == place { state } else { "" })).unwrap();
            assert_eq!(picture(&atlas, [24, 28], |it| it.draw_map(&map, [0.0; 2], 0.0)), want);
            let shown = MapObject { hidden: false, opacity: 1.0, ..map.objects(2)[0].clone() };
            assert_eq!(shown.name, "it");
            assert_fails(map.set_objects(2, vec![shown]), kind, &["maps/level", word]);
        }
    }
}

#[test]
fn what_draws_nothing_needs_no_template_and_no_sound_offset() {
    let want = drawn(with_layers("", GROUND), [0.0; 2], 0.0);
    let shape = "<tile id='1'><objectgroup><object template='gone.tx'/></objectgroup></tile>";
    assert_eq!(drawn(with_tiles(shape, &edited(GROUND, "2,3", "10,3")), [0.0; 2], 0.0), want);
    for layer in [
        "<objectgroup><object template='gone.tx'><polygon points='0,0 1,2'/></object></objectgroup>",
        "<objectgroup opacity='0' offsetx='1e20'/>",
    ] {
        assert_eq!(drawn(with_layers("", &format!("{GROUND}{layer}")), [0.0; 2], 0.0), want);
    }
}
