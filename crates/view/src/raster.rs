//! The one rule for how large a PNG is, and for when a picture makes none.

use std::fmt;

use irscope_analysis::words::figure;
use serde::Serialize;
use tsify::Tsify;

/// At this scale the text in a box is 9 pixels high.
const LEGIBLE_SCALE: f32 = 0.75;
const SHARP_SCALE: f32 = 2.0;
/// Up to so many pixels are spent on sharpness, and up to the most on being legible.
const AMPLE_PIXELS: f32 = 16e6;
const MOST_PIXELS: f32 = 64e6;
/// What a browser's canvas can hold.
const LONGEST_SIDE: f32 = 16_000.0;

/// A picture, and the size in pixels to make a PNG of it at.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Raster {
    pub svg: String,
    pub width: u32,
    pub height: u32,
}

/// Why there is no PNG.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoRaster {
    NoPicture,
    Illegible { width: f32, height: f32, is_window: bool },
}

impl fmt::Display for NoRaster {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let &NoRaster::Illegible { width, height, is_window } = self else {
            return out.write_str("This view has no such picture.");
        };
        let [width, height] = [width, height].map(|side| figure(side.into()));
        let alternative = if is_window { "Zoom in, or export SVG" } else { "Export the window alone, or SVG" };
        write!(out, "This picture is {width} by {height} pixels: too large for a PNG that can be read. {alternative}.")
    }
}

impl std::error::Error for NoRaster {}

impl Raster {
    /// `svg` is only called for a picture that passes, so that a refusal is quick.
    pub(crate) fn new(size: [f32; 2], is_window: bool, svg: impl FnOnce() -> String) -> Result<Self, NoRaster> {
        let [width, height] = size;
        let fitting = |pixels: f32| (pixels / (width * height)).sqrt().min(LONGEST_SIDE / width.max(height));
        if fitting(MOST_PIXELS) < LEGIBLE_SCALE {
            return Err(NoRaster::Illegible { width, height, is_window });
        }
        let scale = fitting(AMPLE_PIXELS).clamp(LEGIBLE_SCALE, SHARP_SCALE);
        let [width, height] = size.map(|side| (side * scale).round() as u32);
        Ok(Raster { svg: svg(), width, height })
    }
}
