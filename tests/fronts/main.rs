//! Views, links and the command line.

mod cli;
mod link;
mod share_commands;
mod view;
