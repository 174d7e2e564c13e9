//! The `quarrel` program, run as people run it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use quarrel::tools::FileBatch;
use quarrel::*;

use crate::numbered;

fn quarrel(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_quarrel"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

#[track_caller]
fn succeeds(folder: &Path, arguments: &str) -> String {
    let output = quarrel(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn refuses(folder: &Path, arguments: &str, word: &str) {
    let output = quarrel(folder, arguments);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(word), "{:?}: {said}", output.status);
}

fn folder_with_a_scene() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    numbered([5, 3]).save(folder.path().join("art.png")).unwrap();
    let scene = r#"{"version": 1, "size": [5, 3], "sheets": {"s": {"path": "art.png"}}, "draws": [{"sprite": "s", "pivot": [0, 0]}]}"#;
    std::fs::write(folder.path().join("scene.json"), scene).unwrap();
    folder
}

#[test]
fn render_writes_the_picture_and_its_statistics() {
    let folder = folder_with_a_scene();
    let stats =
        succeeds(folder.path(), "render scene.json -o out.png --renderer cpu --repeat 2 --stats");
    let stats: serde_json::Value = serde_json::from_str(&stats).unwrap();
    assert_eq!((stats["renderer"].as_str(), stats["draw_calls"].as_u64()), (Some("cpu"), Some(0)));
    assert!(
        stats["frame_ms"].is_f64()
            && stats["adapter"].is_string()
            && stats["uploaded_bytes"].is_u64()
    );
    assert_eq!(["dispatches", "copies", "gpu_bytes"].map(|key| stats[key].as_u64()), [Some(0); 3]);
    assert_eq!(stats.get("gpu_ms"), Some(&serde_json::Value::Null));
    assert_eq!(Image::open(folder.path().join("out.png")).unwrap(), numbered([5, 3]));
    assert!(succeeds(folder.path(), "compare scene.json").contains("cpu    CPU: same bytes"));
}

#[test]
fn with_no_adapter_only_a_named_gpu_path_fails() {
    let folder = folder_with_a_scene();
    let run = |renderer: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
        command.current_dir(&folder).env("WGPU_ADAPTER_NAME", "no such adapter");
        let output = command
            .args(["render", "scene.json", "-o", "out.png", "--renderer", renderer])
            .output()
            .unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).contains("no GPU adapter"))
    };
    assert_eq!(
        ["auto", "gpu", "quads"].map(run),
        [(Some(0), false), (Some(0), true), (Some(2), true)]
    );
}

#[test]
fn a_failed_run_changes_no_file() {
    let folder = folder_with_a_scene();
    let (folder, art) = (folder.path(), std::fs::read(folder.path().join("art.png")).unwrap());
    refuses(folder, "render scene.json -o art.png", "is an input");
    refuses(folder, "render scene.json -o nowhere/out.png --renderer cpu", "nowhere");
    refuses(folder, "render absent.json -o art.png", "absent.json");
    refuses(folder, "render scene.json -o art.png --renderer fast", "reference");
    refuses(folder, "turn art.png -o art.png", "is an input");
    refuses(folder, "turn art.png -o scene.png", "scene.json");
    refuses(folder, "turn art.png -o turns.png --frame 3", "no frame 3");
    assert_eq!(std::fs::read(folder.join("art.png")).unwrap(), art);
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 2);
}

/// Every file under a folder, with its contents.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(contents(&path));
        } else {
            files.insert(path.clone(), std::fs::read(path).unwrap());
        }
    }
    files
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = folder_with_a_scene();
    let (folder, before) = (folder.path(), contents(folder.path()));
    for command in [
        "render scene.json -o",
        "compare scene.json --diff",
        "doctor --sheet",
        "demo --frames 1 --screenshot",
        "turn art.png -o",
    ] {
        refuses(folder, &format!("{command} out.jpg"), ".png");
    }
    refuses(folder, "render scene.json -o out.gif", ".gif");
    let error = numbered([2, 2]).save(folder.join("out.bmp")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(contents(folder), before);
    succeeds(folder, "render scene.json -o OUT.PNG --renderer cpu");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_or_closed_stream_causes_no_panic_and_no_half_done_work() {
    use std::process::Stdio;

    let full = || Stdio::from(std::fs::File::options().write(true).open("/dev/full").unwrap());
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for arguments in [
        "render scene.json -o old.png --renderer cpu --stats",
        "render scene.json -o new.png --renderer cpu --stats",
        "doctor --sheet old.png",
        "demo turning --frames 1 --renderer cpu --screenshot old.png",
        "wardrobe clothes",
    ] {
        let folder = folder_with_a_scene();
        std::fs::write(folder.path().join("old.png"), "old").unwrap();
        std::fs::create_dir_all(folder.path().join("clothes/body")).unwrap();
        numbered([16, 16]).save(folder.path().join("clothes/body/plain.png")).unwrap();
        let before = contents(folder.path());
        let status = |stream: &dyn Fn() -> Stdio| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
            command.current_dir(&folder).args(arguments.split(' '));
            command.env("WGPU_ADAPTER_NAME", "no such adapter");
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
            command.stdout(stream()).stderr(stream()).status().unwrap().code()
        };
        assert_eq!(status(&full), Some(2), "{arguments}");
        assert!(contents(folder.path()) == before, "{arguments}");
        assert_eq!(status(&closed), Some(0), "{arguments}");
        assert!(contents(folder.path()) != before, "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_is_written_through_and_never_replaced() {
    use std::io::Read;
    use std::os::unix::fs::symlink;

    let folder = folder_with_a_scene();
    let path = |name: &str| folder.path().join(name);
    symlink("later.png", path("dangling.png")).unwrap();
    succeeds(folder.path(), "render scene.json -o dangling.png --renderer cpu");
    let png = std::fs::read(path("later.png")).unwrap();

    // This stands for /dev/stdout, when the output goes to a file that has no name.
    symlink("/proc/self/fd/1", path("stdout")).unwrap();
    let (mut output, mut written) = (tempfile::tempfile().unwrap(), Vec::new());
    let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
    command.current_dir(&folder).args("render scene.json -o stdout --renderer cpu".split(' '));
    assert!(command.stdout(output.try_clone().unwrap()).status().unwrap().success());
    output.read_to_end(&mut written).unwrap();
    assert_eq!(written, png);

    symlink("loop.png", path("loop.png")).unwrap();
    refuses(folder.path(), "render scene.json -o loop.png --renderer cpu", "loop.png");
    assert!(["dangling.png", "stdout", "loop.png"].iter().all(|name| path(name).is_symlink()));
}

#[test]
fn a_batch_that_fails_halfway_puts_the_earlier_files_back() {
    let folder = folder_with_a_scene();
    let path = |name: &str| folder.path().join(name);
    let mut files = FileBatch::new();
    files.add(path("scene.json"), "replaced").unwrap();
    files.add(path("added.txt"), "added").unwrap();
    files.add_new(path("late.txt"), "ours").unwrap();
    std::fs::write(path("late.txt"), "theirs").unwrap();
    assert!(files.commit().unwrap_err().to_string().contains("late.txt"));
    let after = contents(folder.path());
    assert!(after[&path("scene.json")].starts_with(b"{") && after[&path("late.txt")] == b"theirs");
    assert_eq!(after.len(), 3);
}

#[test]
fn turn_keeps_translucent_colours_and_writes_json_that_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let art =
        Image::from_fn([6, 4], |at| Color::rgba(200, 13 + at.x as u8, 77, 1 + at.y as u8 * 3))
            .unwrap();
    art.save(folder.path().join("mist.png")).unwrap();
    succeeds(folder.path(), "turn mist.png -o turns.png -n 8");
    let turns = Art::open(folder.path().join("turns.json")).unwrap();
    assert_eq!(turns.frames.len(), 8);
    assert_eq!(crate::visible(&turns.frames[0].image), art);
    assert_eq!(crate::visible(&turns.frames[2].image).size(), UVec2::new(4, 6));
    assert!(
        turns.frames[1]
            .image
            .pixels()
            .iter()
            .all(|color| color.a == 0 || art.pixels().contains(color))
    );

    succeeds(folder.path(), "turn mist.png -o preview.GIF -n 5");
    assert_eq!(Art::open(folder.path().join("preview.GIF")).unwrap().frames.len(), 5);
}
