//! A view as a file.

use std::path::Path;

use clap::ValueEnum;
use irscope_view::{Export, Session};
use resvg::{tiny_skia, usvg};

use super::Failure;

const MOST_PIXELS: f32 = 64e6;
const LONGEST_SIDE: f32 = 30_000.0;

#[derive(Clone, Copy, ValueEnum)]
pub enum Form {
    Svg,
    Png,
    Dot,
    /// Graph JSON
    Json,
}

impl Form {
    pub fn of(path: &Path) -> Option<Self> {
        Form::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub fn render(self, session: &Session, anonymous: bool) -> Result<Vec<u8>, Failure> {
        let export = match self {
            Form::Svg | Form::Png => Export::Svg,
            Form::Dot => Export::Dot,
            Form::Json => Export::GraphJson,
        };
        let text = session
            .export(export, anonymous)
            .ok_or(Failure::Input("this view has nothing to draw in that format".into()))?;
        match self {
            Form::Png => rasterise(&text).ok_or(Failure::Input("the drawing is too large for a PNG; use SVG".into())),
            _ => Ok(text.into_bytes()),
        }
    }
}

fn rasterise(svg: &str) -> Option<Vec<u8>> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_system_fonts();
    let tree = usvg::Tree::from_str(svg, &options).ok()?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = (MOST_PIXELS / (width * height)).sqrt().min(LONGEST_SIDE / width.max(height)).min(2.0);
    let mut pixmap = tiny_skia::Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32)?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    pixmap.encode_png().ok()
}
