//! Views, links and the command line.

mod cli;
mod link;
mod view;
