//! Gives every shader, in every variant, to Khronos's own compilers, which are stricter than Mesa.
//! .ci/shaders installs them and runs this.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::Command;

use naga::back::{PipelineConstants, glsl, pipeline_constants, spv};
use naga::front::wgsl::parse_str;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ScalarKind, ShaderStage};
use quarrel::Spelling;
use quarrel::doctor::Shader;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// One entry point, with its overrides given values.
struct Program {
    name: String,
    module: Module,
    info: ModuleInfo,
}

/// Every variant of every shader, and every file in `shaders` that is a whole shader by itself.
fn programs() -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    let for_cards = Shader::ALL.map(|shader| (shader, "card"));
    for (shader, kind) in for_cards.into_iter().chain([(Shader::Tiles, "software")]) {
        for variant in Spelling::variants().filter(|&variant| variant.within(shader) == variant) {
            let module = parse_str(&shader.source_on(kind == "software", variant))?;
            let name = format!("{shader:?}-{kind}-{variant}");
            programs.extend(mixes(&name, &module, variant == Spelling::default())?);
        }
    }
    for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders").read_dir()? {
        let file = file?;
        if file.path().is_file()
            && let Ok(module) = parse_str(&std::fs::read_to_string(file.path())?)
        {
            programs.extend(mixes(&file.file_name().to_string_lossy(), &module, true)?);
        }
    }
    assert!(programs.len() > 100, "there are only {} programs", programs.len());
    Ok(programs)
}

/// Each entry point with every switch off, with every switch on and, if asked, with each one alone.
fn mixes(name: &str, module: &Module, each_alone: bool) -> Result<Vec<Program>> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)?;
    let switches = switches(module);
    let mut mixes = vec![("none", &switches[..0]), ("all", &switches[..])];
    mixes.extend(switches.chunks(1).filter(|_| each_alone).map(|alone| (alone[0], alone)));
    let mut programs = Vec::new();
    for (mix, on) in mixes {
        let value = |switch: &&str| (switch.to_string(), f64::from(on.contains(switch)));
        let values: PipelineConstants = switches.iter().map(value).collect();
        for entry in &module.entry_points {
            let chosen = Some((entry.stage, entry.name.as_str()));
            let (module, info) =
                pipeline_constants::process_overrides(module, &info, chosen, &values)?;
            let name = format!("{name}-{mix}-{}", entry.name);
            programs.push(Program { name, module: module.into_owned(), info: info.into_owned() });
        }
    }
    Ok(programs)
}

/// The names of the overrides that are true or false.
fn switches(module: &Module) -> Vec<&str> {
    let overrides = module.overrides.iter().map(|(_, constant)| constant);
    overrides
        .filter(|constant| module.types[constant.ty].inner.scalar_kind() == Some(ScalarKind::Bool))
        .filter_map(|constant| constant.name.as_deref())
        .collect()
}

impl Program {
    /// With the options of wgpu's OpenGL back end on OpenGL ES.
    fn glsl(&self, version: glsl::Version) -> Result<String> {
        // wgpu numbers the uniform buffers, the storage buffers and the textures, each from 0.
        let (mut counts, mut binding_map) = ([0; 3], glsl::BindingMap::default());
        for (_, variable) in self.module.global_variables.iter() {
            let Some(binding) = variable.binding else { continue };
            let count = match variable.space {
                AddressSpace::Uniform => &mut counts[0],
                AddressSpace::Storage { .. } => &mut counts[1],
                _ => &mut counts[2],
            };
            binding_map.insert(binding, *count);
            *count += 1;
        }
        let options = glsl::Options {
            version,
            writer_flags: glsl::WriterFlags::ADJUST_COORDINATE_SPACE
                | glsl::WriterFlags::FORCE_POINT_SIZE,
            binding_map,
            zero_initialize_workgroup_memory: true,
        };
        let entry = &self.module.entry_points[0];
        let pipeline = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        let unchecked = BoundsCheckPolicy::Unchecked;
        let policies = BoundsCheckPolicies {
            index: unchecked,
            buffer: unchecked,
            image_load: unchecked,
            binding_array: unchecked,
        };
        let mut source = String::new();
        glsl::Writer::new(&mut source, &self.module, &self.info, &options, &pipeline, policies)?
            .write()?;
        Ok(source)
    }
}

/// Writes `files`, a map from contents to name, and gives them to `command`, `at_once` at a time.
/// They stay in the build folder, so that an error's line can be looked up.
fn accepts(command: &[&str], files: &BTreeMap<Vec<u8>, String>, at_once: usize) -> Result {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders");
    std::fs::create_dir_all(&folder)?;
    files.iter().try_for_each(|(bytes, name)| std::fs::write(folder.join(name), bytes))?;
    for names in files.values().collect::<Vec<_>>().chunks(at_once) {
        let mut compiler = Command::new(command[0]);
        let output = compiler.args(&command[1..]).args(names).current_dir(&folder).output()?;
        if !output.status.success() {
            let said = String::from_utf8([output.stdout, output.stderr].concat())?;
            panic!("{} refuses one of {names:?} in {folder:?}:\n{said}", command[0]);
        }
    }
    println!("{} accepts {} shaders", command[0], files.len());
    Ok(())
}

#[test]
fn glslang_accepts_the_glsl_es() -> Result {
    let webgl2 = ("webgl2", glsl::Version::Embedded { version: 300, is_webgl: true });
    let versions = [("es310", glsl::Version::new_gles(310)), webgl2];
    let mut files = BTreeMap::new();
    for program in programs()? {
        let (extension, versions) = match program.module.entry_points[0].stage {
            ShaderStage::Vertex => ("vert", &versions[..]),
            ShaderStage::Fragment => ("frag", &versions[..]),
            _ => ("comp", &versions[..1]),
        };
        for &(label, version) in versions {
            let name = format!("{}-{label}.{extension}", program.name);
            files.insert(program.glsl(version)?.into_bytes(), name);
        }
    }
    accepts(&["glslang"], &files, 32)
}

#[test]
#[should_panic = "Reserved word"]
fn a_shader_that_is_refused_fails_the_test() {
    let source = b"#version 300 es\nvoid main() { int sample; }".to_vec();
    accepts(&["glslang"], &BTreeMap::from([(source, "wrong.vert".into())]), 1).unwrap();
}

#[test]
fn spirv_val_accepts_the_spir_v() -> Result {
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    let mut files = BTreeMap::new();
    for Program { name, module, info } in programs()? {
        let words = spv::write_vec(&module, &info, &options, None)?;
        files.insert(bytemuck::cast_slice(&words).to_vec(), format!("{name}.spv"));
    }
    accepts(&["spirv-val", "--target-env", "vulkan1.1"], &files, 1)
}
