//! The layout alone, for the benchmark to time in a browser beside other engines.

use irscope_layout::{Diagram, Layout, lay_out};
use wasm_bindgen::prelude::*;

fn main() {}

#[wasm_bindgen]
pub struct Job(Diagram, Layout);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(json: &str) -> Result<Job, JsError> {
        Ok(Job(serde_json::from_str(json)?, Layout::default()))
    }

    pub fn run(&mut self) {
        self.1 = lay_out(&self.0);
    }

    pub fn json(&self) -> String {
        let Job(diagram, layout) = self;
        let routes: Vec<_> = (0..diagram.edges.len()).map(|edge| layout.route(edge)).collect();
        serde_json::json!({"width": layout.width, "height": layout.height, "routes": routes}).to_string()
    }
}
