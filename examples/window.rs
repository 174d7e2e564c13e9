use quarrel::{Atlas, Color, Scene, Sprite, Window};

fn main() -> quarrel::Result {
    let atlas = Atlas::new();
    let sword = atlas.load("assets/sword.png")?.frame(0)?;
    let mut scene = Scene::new(&atlas, [64, 36])?;
    scene.set_background(Color::hex(0x56687e));
    Window::new("A turning sword").show(scene, move |scene, host| {
        scene.draw(Sprite::new(sword).at([32.0, 18.0]).angle(host.time()))
    })
}
