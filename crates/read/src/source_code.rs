//! Tells source code, which may stand beside a dump, from files that were meant to be dumps.

pub const LARGEST_SOURCE: usize = 4 << 20;

/// Languages that the compilers read, and that are no IR themselves.
const EXTENSIONS: &str = "c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc def i ii m mm cu cuh hip cl \
                          rs go zig swift d jl f for f90 f95 f03 f08 java kt scala sc groovy clj py rb r \
                          js mjs cjs jsx ts mts cts tsx glsl hlsl hlsli wgsl slang metal vert frag comp geom tesc tese \
                          mesh task rgen rint rahit rchit rmiss rcall";

/// Whether a file that holds no dump is source code. Only its name can tell: by content, a dump that was cut in its
/// header or garbled is text like any other, and must not pass unnoticed.
pub fn is_named_as_source(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(extension))
}

/// The text of a file that could be shown as source code.
pub fn as_text(bytes: &[u8]) -> Option<String> {
    ((1..=LARGEST_SOURCE).contains(&bytes.len()) && !bytes.contains(&0))
        .then(|| String::from_utf8_lossy(bytes).into_owned())
}
