//! Layered layout of boxes and edges. Nothing here knows a compiler.
