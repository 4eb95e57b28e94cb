//! What the page shows: the analyses and the layout, put together for one view state.

pub mod state;
