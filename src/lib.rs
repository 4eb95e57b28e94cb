//! The core of irscope: it reads compiler dumps, analyses their graphs and lays them out.

pub mod analysis;
pub mod ir;
pub mod layout;
pub mod read;
pub mod write;
