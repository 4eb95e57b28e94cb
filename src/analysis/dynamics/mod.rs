//! How a graph runs: its loops, their frequencies, and how values evolve in them.
