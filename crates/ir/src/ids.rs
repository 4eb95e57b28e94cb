//! Typed indices into a graph's arrays.

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        index_vec::define_index_type! {
            $(#[$doc])*
            pub struct $name = u32;
            DISABLE_MAX_INDEX_CHECK = true;
        }
    )*};
}

indices! {
    /// In a scheduled graph, a block's nodes stand in the order in which they run.
    NodeId;
    BlockId;
    PositionId;
    /// A region stands after the one around it.
    RegionId;
    SymbolId;
    RegisterId;
}
