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
pub use {irscope_read::Error, irscope_report::write_report};
