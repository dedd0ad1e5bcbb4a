//! Numbers and names as the page says them.

/// With a comma between the thousands.
pub fn number(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Such as "1 report" and "1,200 reports".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => counted(seconds.ceil() as usize, "second"),
        ..5400.0 => counted((seconds / 60.0).round() as usize, "minute"),
        _ => format!("{:.1} hours", seconds / 3600.0),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A library's error as a sentence.
pub fn sentence(text: &str) -> String {
    format!("{}.", capitalised(text.trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_times_read_naturally() {
        assert_eq!([counted(1, "report"), counted(1_234_567, "report")], ["1 report", "1,234,567 reports"]);
        assert_eq!([duration(0.2), duration(150.0), duration(7200.0)], ["1 second", "3 minutes", "2.0 hours"]);
    }
}
