//! Reads compiler dumps, and reports on the sharing, hot loops and scalar evolution in their graphs.
//!
//! ```
//! let dump = "define i32 @twice(i32 %a) {\n  %b = add i32 %a, %a\n  ret i32 %b\n}\n";
//! let mut json = Vec::new();
//! irscope::write_report(std::io::Cursor::new(dump), "twice.ll", &mut json)?;
//! let report: serde_json::Value = serde_json::from_slice(&json)?;
//! assert_eq!(report["graphs"][0]["unique"], 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(inline)]
pub use {read::Error, report::write_report};

mod lists;
mod sort;

// The page's core, the command line and the tests are crates of their own, and so need these. They are no part of the
// API, and may change in any release.
#[cfg_attr(not(internals), doc(hidden))]
pub mod analysis;
#[cfg_attr(not(internals), doc(hidden))]
pub mod dump;
#[cfg_attr(not(internals), doc(hidden))]
pub mod ir;
#[cfg_attr(not(internals), doc(hidden))]
pub mod layout;
#[cfg_attr(not(internals), doc(hidden))]
pub mod link;
#[cfg_attr(not(internals), doc(hidden))]
pub mod read;
#[cfg_attr(not(internals), doc(hidden))]
pub mod report;
#[cfg_attr(not(internals), doc(hidden))]
pub mod view;
#[cfg_attr(not(internals), doc(hidden))]
pub mod write;
