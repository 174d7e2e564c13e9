//! `bindgen MODULE.wasm FOLDER NAME KEEPS_NAMES` writes NAME.js and NAME_bg.wasm, ready for a page to import.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, name, keeps_names] = &arguments[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER NAME true|false".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.omit_default_module_path(false);
    // Cargo's `strip` would also take the list of features that wasm-bindgen reads.
    bindgen.remove_name_section(!keeps_names.parse::<bool>()?);
    Ok(bindgen.generate(folder)?)
}
