//! A view as a file.

use std::path::Path;

use clap::ValueEnum;
use irscope_view::{Export, NoRaster, Raster, Session};
use resvg::{tiny_skia, usvg};

use super::Failure;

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

    pub fn render(self, session: &Session, is_window: bool, anonymous: bool) -> Result<Vec<u8>, Failure> {
        let export = match (self, is_window) {
            (Form::Png, _) => return png(session, is_window, anonymous),
            (Form::Svg, false) => Export::Svg,
            (Form::Svg, true) => Export::WindowSvg,
            (_, true) => return Err(Failure::Input("--window is only for SVG and PNG".into())),
            (Form::Dot, false) => Export::Dot,
            (Form::Json, false) => Export::GraphJson,
        };
        session.export(export, anonymous).map(String::into_bytes).ok_or_else(nothing_to_draw)
    }
}

fn nothing_to_draw() -> Failure {
    Failure::Input("this view has nothing to draw in that format".into())
}

fn png(session: &Session, is_window: bool, anonymous: bool) -> Result<Vec<u8>, Failure> {
    let raster = session.raster(is_window, anonymous).map_err(|refusal| match refusal {
        NoRaster::NoPicture => nothing_to_draw(),
        NoRaster::Illegible { .. } => Failure::Input(format!("{refusal} See --window, --node and --search.")),
    })?;
    rasterise(&raster).ok_or(Failure::Input("the PNG could not be made; use SVG".into()))
}

fn rasterise(Raster { svg, width, height }: &Raster) -> Option<Vec<u8>> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_system_fonts();
    let tree = usvg::Tree::from_str(svg, &options).ok()?;
    let mut pixmap = tiny_skia::Pixmap::new(*width, *height)?;
    let (across, down) = (*width as f32 / tree.size().width(), *height as f32 / tree.size().height());
    resvg::render(&tree, tiny_skia::Transform::from_scale(across, down), &mut pixmap.as_mut());
    pixmap.encode_png().ok()
}
