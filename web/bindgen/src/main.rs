//! `bindgen MODULE.wasm FOLDER NAME` writes NAME.js and NAME_bg.wasm, ready for a page to import.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, name] = &arguments[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER NAME".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.omit_default_module_path(false);
    Ok(bindgen.generate(folder)?)
}
