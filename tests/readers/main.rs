//! Containers and formats.

mod bgv;
mod containers;
mod dot;
mod dumps;
mod firrtl;
mod graph_json;
mod ion;
mod limits;
mod listing_support;
mod llvm;
mod reading;
mod spirv;
mod stored;
mod v8;
