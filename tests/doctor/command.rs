//! `quarrel doctor` on the drivers that are here, which are taken to be healthy.

use std::process::Command;

use quarrel::doctor::Shader;
use quarrel::wgpu::Adapter;
use quarrel::{Color, Image, Spelling};
use serde_json::{Value, json};

use crate::support::{Outcome, Suite};

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("every variant and stage is exact", healthy);
    suite.anywhere("no adapter is no fault", no_adapter);
}

fn doctor(adapter: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
    command.args(["doctor", "--json"]).env("WGPU_ADAPTER_NAME", adapter);
    command
}

fn healthy(adapter: &Adapter) -> Outcome {
    let (info, folder) = (adapter.get_info(), tempfile::tempdir()?);
    let sheet = folder.path().join("the sheet.png");
    let mut command = doctor(&info.name);
    let output =
        command.env("WGPU_BACKEND", info.backend.to_str()).arg("--sheet").arg(&sheet).output()?;
    let report = &serde_json::from_slice::<Value>(&output.stdout)?["adapters"][0];
    assert_eq!(report["failed"], json!([]), "{}", report["diagnoses"]);
    assert_eq!((&report["name"], &report["exact"]), (&json!(info.name), &json!(true)));
    assert!(output.status.success());

    let mut names = Vec::new();
    let computes = adapter.limits().max_compute_invocations_per_workgroup > 0;
    for shader in Shader::ALL.into_iter().filter(|&shader| computes || shader != Shader::Tiles) {
        assert_eq!(report["cures"][shader.name()], "default");
        let stages = match shader {
            Shader::Present => "presenting sRGB stretching",
            Shader::Effects => "",
            _ => {
                "fetch void placement rotation bounds tint add instancing pages styles figures clean shots lights rich-lights"
            }
        };
        names.extend(stages.split_whitespace().map(|stage| format!("{shader}: {stage}")));
        names.extend(Spelling::variants().map(|one| format!("{shader}: {}", one.within(shader))));
    }
    for name in names {
        let check = json!({ "name": name, "outcome": "exact" });
        assert!(report["checks"].as_array().unwrap().contains(&check), "{name} did not pass");
    }

    let marked = Image::open(sheet)?.pixels().contains(&Color::MAGENTA);
    assert_eq!(marked, report["hardware_alpha"] == "wrong");
    if info.name.contains("llvmpipe") && info.driver_info.contains("Mesa 22") {
        assert_eq!(report["hardware_alpha"], "wrong");
    }
    Ok(())
}

fn no_adapter() -> Outcome {
    let output = doctor("there is no such adapter").output()?;
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout)?, json!({ "adapters": [] }));
    assert!(output.status.success());
    Ok(())
}
