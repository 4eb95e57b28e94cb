//! Containers and formats.

mod bgv;
mod containers;
mod dot;
mod firrtl;
mod graph_json;
mod harness;
mod ion;
mod limits;
mod llvm;
mod model;
mod spirv;
mod stored;
mod v8;
