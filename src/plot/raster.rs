//! Heat maps with too many cells to draw one by one, as a PNG inside the SVG.

use std::{
    io::{self, Write},
    ops::Range,
};

use base64::prelude::*;
use flate2::{Compression, Crc, write::ZlibEncoder};

use super::{Color, PlotError};

#[derive(Debug, Clone)]
pub(super) struct Raster {
    pub width: usize,
    /// Indices into `colors`, by rows from the top.
    pub cells: Vec<u8>,
    pub colors: Vec<Color>,
}

impl Raster {
    fn png(&self) -> io::Result<Vec<u8>> {
        let height = self.cells.len() / self.width;
        let [width, height] = [self.width, height].map(|side| (side as u32).to_be_bytes());
        // Eight bits a cell, indexing a palette; each row starts with its filter, which is none.
        let header = [&width[..], &height, &[8, 3, 0, 0, 0]].concat();
        let mut rows = ZlibEncoder::new(Vec::new(), Compression::default());
        self.cells.chunks(self.width).try_for_each(|row| rows.write_all(&[&[0], row].concat()))?;
        let palette = self.colors.iter().flat_map(|color| [color.0, color.1, color.2]).collect();
        let chunks =
            [(b"IHDR", header), (b"PLTE", palette), (b"IDAT", rows.finish()?), (b"IEND", vec![])];
        let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
        for (kind, data) in chunks {
            let (length, body, mut check) =
                (data.len() as u32, [kind, &data[..]].concat(), Crc::new());
            check.update(&body);
            png.extend([&length.to_be_bytes(), &body[..], &check.sum().to_be_bytes()].concat());
        }
        Ok(png)
    }

    /// The SVG element that stretches the picture over an area.
    pub fn element(&self, (x, y): (Range<i32>, Range<i32>)) -> Result<String, PlotError> {
        let png = self.png().map_err(|error| PlotError::Figure(error.to_string()))?;
        Ok(format!(
            "<image x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" preserveAspectRatio=\"none\" \
             style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{}\"/>",
            x.start,
            y.start,
            x.len(),
            y.len(),
            BASE64_STANDARD.encode(png)
        ))
    }
}
