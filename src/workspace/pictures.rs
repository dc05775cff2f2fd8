//! Measures the pictures under `content/` and `static/`, so that a page can leave room for each before it loads.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;

use crate::archive::PictureSize;
use crate::base::file::SourceFile;

/// The picture sizes of the last snapshot, by the stamp of each file, so that only new files are measured.
#[derive(Default)]
pub struct Pictures(HashMap<u64, Option<PictureSize>>);

impl Pictures {
    /// By path, the size of each of the files that is a picture. One that cannot be measured has none.
    pub fn measure<'a>(
        &mut self,
        files: impl Iterator<Item = &'a SourceFile>,
    ) -> BTreeMap<String, PictureSize> {
        let known = std::mem::take(&mut self.0);
        let mut sizes = BTreeMap::new();
        for file in files.filter(|file| file.is_picture()) {
            let size = known.get(&file.stamp).copied().unwrap_or_else(|| size_of(file));
            self.0.insert(file.stamp, size);
            sizes.extend(size.map(|size| (file.path.clone(), size)));
        }
        sizes
    }
}

fn size_of(file: &SourceFile) -> Option<PictureSize> {
    const SVG_OPENING_BYTES: u64 = 8192;
    if file.extension() != "svg" {
        return PictureSize::new(imagesize::size(&file.location).ok()?);
    }
    let mut opening = Vec::new();
    File::open(&file.location).ok()?.take(SVG_OPENING_BYTES).read_to_end(&mut opening).ok()?;
    let opening = String::from_utf8_lossy(&opening);
    let (tag, _) = opening.split_once("<svg")?.1.split_once('>')?;
    let size = |width, height| PictureSize::new(imagesize::ImageSize { width, height });
    match (svg_length(tag, "width"), svg_length(tag, "height")) {
        (Some(width), Some(height)) => size(width, height),
        (None, Some(height)) => Some(svg_shape(tag)?.with_height(height.try_into().ok()?)),
        (Some(width), None) => Some(svg_shape(tag)?.with_width(width.try_into().ok()?)),
        (None, None) => svg_shape(tag),
    }
}

/// The shape of an `<svg>` tag's `viewBox`. With no size of its own such a picture fills its column, so this is
/// wider than any column, and the styles scale it down.
fn svg_shape(tag: &str) -> Option<PictureSize> {
    const WIDTH: u32 = 1600;
    let (_, value) = tag.split_once("viewBox")?;
    let numbers = value.split(['"', '\'']).nth(1)?.split([' ', ',', '\n', '\t']);
    let numbers: Vec<f64> = numbers.filter_map(|number| number.parse().ok()).collect();
    let [_, _, width, height] = numbers[..] else { return None };
    let height = (f64::from(WIDTH) * height / width).round();
    (height.is_finite() && height >= 1.0).then_some(PictureSize { width: WIDTH, height: height as u32 })
}

/// The `width` or `height` of an `<svg>` tag in pixels. `None` for a relative length, such as `100%`.
fn svg_length(tag: &str, name: &str) -> Option<usize> {
    static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\s(width|height)\s*=\s*["']([0-9.]+)(px|pt|)["']"#).expect("the pattern is valid")
    });
    let length = LENGTH.captures_iter(tag).find(|length| &length[1] == name)?;
    let pixels_per_unit = if &length[3] == "pt" { 4.0 / 3.0 } else { 1.0 };
    Some((length[2].parse::<f64>().ok()? * pixels_per_unit).round() as usize)
}
