//! The core of irscope: it reads compiler dumps, analyses their graphs and lays them out.

pub mod analysis;
pub mod dump;
pub mod ir;
pub mod layout;
pub mod link;
mod lists;
pub mod read;
pub mod report;
mod sort;
pub mod view;
pub mod write;
