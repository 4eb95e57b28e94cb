//! What a graph is made of: equal nodes, sharing, constants, and how it differs from another.
