//! Not written yet.

pub const FORMATS: &[super::Format] = &[];
