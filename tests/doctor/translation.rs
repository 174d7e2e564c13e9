//! Each variant is really another program, in every language that wgpu hands to a driver.

use std::collections::HashMap;

use naga::back::{PipelineConstants, glsl, hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};
use quarrel::Spelling;
use quarrel::doctor::Shader;

use crate::support::{Outcome, Suite};

const LANGUAGES: [&str; 4] = ["SPIR-V", "MSL", "HLSL", "GLSL"];

pub fn add(suite: &mut Suite) {
    for shader in Shader::ALL {
        let name = format!("each variant of {shader} translates, and differs");
        suite.anywhere(&name, move || variants_differ(shader, false));
    }
    let name = "each variant of a software driver's tiles translates, and differs";
    suite.anywhere(name, || variants_differ(Shader::Tiles, true));
    suite.anywhere("the scatter translates", || {
        let module = naga::front::wgsl::parse_str(include_str!("../../shaders/scatter.wgsl"))?;
        let (info, mut entries) = (validate(&module), module.entry_points.iter());
        // It runs wherever quads do.
        entries.try_for_each(|entry| translate(Shader::Quads, &module, &info, entry).map(drop))
    });
}

pub fn validate(module: &Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap()
}

fn variants_differ(shader: Shader, software: bool) -> Outcome {
    let mut seen = HashMap::new();
    for variant in Spelling::variants().filter(|&variant| variant.within(shader) == variant) {
        let mut module = naga::front::wgsl::parse_str(&shader.source_on(software, variant))?;
        forget_names(&mut module);
        let info = validate(&module);
        let mut programs = LANGUAGES.map(|language| (language, String::new()));
        for entry in &module.entry_points {
            let translations = translate(shader, &module, &info, entry)?;
            programs.iter_mut().zip(translations).for_each(|((_, all), one)| *all += &one);
        }
        for program in programs {
            let language = program.0;
            if let Some(twin) = seen.insert(program, variant) {
                return Err(format!("{variant} is the same as {twin} in {language}").into());
            }
        }
    }
    assert!(seen.len() >= 7 * LANGUAGES.len(), "{shader} has few variants");
    Ok(())
}

/// So that two variants cannot differ in their names alone.
fn forget_names(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        function.name = None;
        function.named_expressions.clear();
        function.arguments.iter_mut().for_each(|argument| argument.name = None);
        function.local_variables.iter_mut().for_each(|(_, variable)| variable.name = None);
    }
}

/// One entry point, with every feature on and without the functions that it never calls.
fn translate(
    shader: Shader,
    module: &Module,
    info: &ModuleInfo,
    entry: &EntryPoint,
) -> Result<[String; 4], libtest_mimic::Failed> {
    let names = module.overrides.iter().filter_map(|(_, constant)| constant.name.clone());
    let constants: PipelineConstants = names.map(|name| (name, 1.0)).collect();
    let chosen = Some((entry.stage, entry.name.as_str()));
    let (module, info) = pipeline_constants::process_overrides(module, info, chosen, &constants)?;

    let spirv = spv::write_vec(&module, &info, &Default::default(), None)?;

    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (metal, report) = msl::write_string(&module, &info, &options, &Default::default())?;
    report.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

    let (mut direct, options, pipeline) = (String::new(), Default::default(), Default::default());
    let report = hlsl::Writer::new(&mut direct, &options, &pipeline).write(&module, &info, None)?;
    report.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

    let version = match shader {
        Shader::Tiles => glsl::Version::new_gles(310),
        _ => glsl::Version::Embedded { version: 300, is_webgl: true },
    };
    let options = glsl::Options { version, ..Default::default() };
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut open = String::new();
    glsl::Writer::new(&mut open, &module, &info, &options, &pipeline, Default::default())?
        .write()?;
    Ok([format!("{spirv:?}"), metal, direct, open])
}
