//! The year in whatever a catalogue gives for a date of publication.

/// The first four-digit year in a date or an imprint, or a plain number that is one.
pub fn year_in(written: &str) -> Option<i32> {
    if let Ok(number) = written.parse::<f64>() {
        return Some(number as i32).filter(|&year| year != 0 && (-3000..2200).contains(&year) && number.fract() == 0.0);
    }
    let runs = written.split(|c: char| !c.is_ascii_digit()).filter(|run| run.len() == 4);
    runs.filter_map(|run| run.parse().ok()).find(|year| (1000..2200).contains(year))
}
