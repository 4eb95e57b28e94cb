//! As much of the `wasm-bindgen` command as Trunk calls. The whole of it, with its test runner, web server and TLS,
//! takes several times as long to compile.

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.typescript(true).omit_default_module_path(false);
    let mut out_dir = None;
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", _) => {
                println!("wasm-bindgen {}", wasm_bindgen_shared::version());
                return Ok(());
            }
            ("--target", "web") => _ = bindgen.web(true)?,
            ("--out-name", name) => _ = bindgen.out_name(name),
            ("--out-dir", folder) => out_dir = Some(folder.to_owned()),
            _ if argument.starts_with('-') => bail!("{argument} needs the full tool: cargo install wasm-bindgen-cli"),
            _ => _ = bindgen.input_path(&argument),
        }
    }
    bindgen.generate(out_dir.context("--out-dir=FOLDER is missing")?)
}
