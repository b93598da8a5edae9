//! Numbers of bytes, as people read and type them.

const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];

/// A size in the largest unit that it fills, to a tenth.
pub fn in_units(bytes: u64) -> String {
    let unit = (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    let number = format!("{:.1}", bytes as f64 / (1u64 << (10 * unit)) as f64);
    format!("{} {}", number.trim_end_matches(".0"), UNITS[unit])
}

/// Reads a number of bytes, or of K, M, G or T, each 1,024 times the last.
///
/// ```
/// use abag::base::size;
/// assert_eq!(size::parse("1.5 GB").map(size::in_units).as_deref(), Some("1.5 GiB"));
/// assert_eq!((size::parse("512"), size::parse("2k"), size::parse("-1")), (Some(512), Some(2048), None));
/// ```
pub fn parse(text: &str) -> Option<u64> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = UNITS
        .iter()
        .position(|known| known[..known.len().min(2) - 1] == *unit.trim_end_matches(['I', 'B']))?;
    let bytes = number.trim().parse::<f64>().ok()? * (1u64 << (10 * power)) as f64;
    (bytes >= 0.0).then_some(bytes as u64)
}
