//! What a view is made of.

use crate::picture::Picture;
use crate::widget::Widget;

/// A view's contents. It has a picture or a sheet.
#[derive(Default)]
pub struct Page {
    pub toolbar: Vec<Widget>,
    pub picture: Option<Picture>,
    /// What lies over the foot of the picture.
    pub overlay: Vec<Widget>,
    pub sheet: Vec<Widget>,
    pub inspector: Vec<Widget>,
}

impl Page {
    /// A view that has nothing to show says why.
    pub fn empty(reason: &str) -> Self {
        Page { sheet: vec![Widget::Text(reason.to_owned())], ..Page::default() }
    }
}
