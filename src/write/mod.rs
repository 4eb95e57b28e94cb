//! Writers: graphs and tables as text for other programs.

pub mod csv;
pub mod dot;
pub mod graph_json;
