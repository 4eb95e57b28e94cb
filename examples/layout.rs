//! Lays out the diagram given as JSON on standard input, and prints the layout and the best time of a few runs as JSON.

use std::error::Error;
use std::io::{read_to_string, stdin};
use std::time::Instant;

use irscope::layout::{Diagram, Layout, lay_out};

const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let diagram: Diagram = serde_json::from_str(&read_to_string(stdin())?)?;
    let (mut layout, mut seconds) = (Layout::default(), f64::MAX);
    for _ in 0..RUNS {
        let start = Instant::now();
        layout = lay_out(&diagram);
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let routes: Vec<_> = (0..diagram.edges.len()).map(|edge| layout.route(edge)).collect();
    let Layout { boxes, regions, width, height, .. } = &layout;
    let answer = serde_json::json!({
        "seconds": seconds, "width": width, "height": height, "boxes": boxes, "regions": regions, "routes": routes,
    });
    println!("{answer}");
    Ok(())
}
