//! Pictures as inline SVG. Places across are in per cent, so that text keeps its size on a phone.

use barcoders::sym::code128::Code128;
use maud::{Html, html};

use crate::operations::discovery::availability::Availability;
use crate::values::Day;
use crate::wording::Dates;

/// The blank margin that a scanner needs, in bars' widths.
const QUIET_ZONE: usize = 10;

pub fn logo() -> Html {
    html! { svg.logo viewBox="0 0 24 24" aria-hidden="true" { path d="M2 4h4v16H2zM8 7h4v13H8zM13.5 6.2l3.8-1.2 4.7 13.8-3.8 1.2z" {} } }
}

/// From today to the day on which a copy is expected, with the range around it.
pub fn timeline(book: &Availability, today: Day) -> Option<Html> {
    let expected = book.expected?;
    let due = book.holding.next_due_back;
    let span = (expected.latest.max(due.unwrap_or(today)) - today).max(1) as f64 * 1.08;
    let share = |day: Day| 2.0 + 96.0 * (day - today).max(0) as f64 / span;
    let label = |day: Day, y: u8, class: &str, words: &str| {
        let anchor = if share(day) < 38.0 {
            "start"
        } else if share(day) > 62.0 {
            "end"
        } else {
            "middle"
        };
        html! { text.(class) x=(percent(share(day))) y=(y) text-anchor=(anchor) { (words) " " (Dates::Near(today).write(day)) } }
    };
    let said = format!(
        "A copy is expected around {}, most likely between {} and {}.",
        expected.likely.in_words(),
        expected.earliest.without_weekday(),
        expected.latest.without_weekday()
    );
    Some(html! {
        figure {
            svg.timeline width="100%" height="104" aria-hidden="true" {
                line.axis x1="2%" x2="100%" y1="48" y2="48" {}
                rect.range x=(percent(share(expected.earliest))) y="38" height="20" rx="10"
                    width=(percent((share(expected.latest) - share(expected.earliest)).max(1.0))) {}
                circle.now cx="2%" cy="48" r="5" {}
                text x="0" y="76" { "Today" }
                @if let Some(due) = due {
                    line.due x1=(percent(share(due))) x2=(percent(share(due))) y1="48" y2="84" {}
                    (label(due, 99, "plain", "Due back"))
                }
                circle.likely cx=(percent(share(expected.likely))) cy="48" r="7" {}
                (label(expected.likely, 24, "strong", "Probably"))
            }
            figcaption { (said) " That is an estimate, from " (book.expected_because.as_deref().unwrap_or("past loans")) "." }
        }
    })
}

/// Upright bars, with every third label beneath.
pub fn columns(name: &str, bars: &[(String, i64)]) -> Html {
    let most = bars.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let width = 100.0 / bars.len() as f64;
    let said: Vec<String> = bars.iter().map(|(label, count)| format!("{label}: {count}")).collect();
    html! {
        svg.chart width="100%" height="190" role="img" aria-label=(format!("{name}. {}", said.join("; "))) {
            @for (at, (label, count)) in bars.iter().enumerate() {
                @let (left, height) = (at as f64 * width, count * 140 / most);
                rect.column x=(percent(left + width * 0.12)) width=(percent(width * 0.76)) y=(165 - height) height=(height) rx="3" {}
                text.count x=(percent(left + width / 2.0)) y=(159 - height) text-anchor="middle" { (compact(*count)) }
                @if at % 3 == 1 { text x=(percent(left + width / 2.0)) y="185" text-anchor="middle" { (label) } }
            }
            line.axis x1="0" x2="100%" y1="165" y2="165" {}
        }
    }
}

/// A list with a bar beneath each item.
pub fn bars(items: &[(Html, i64)]) -> Html {
    let most = items.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    html! {
        ul.bars { @for (label, count) in items {
            li { span { (label) } b { (count) }
                svg.chart width="100%" height="8" aria-hidden="true" { rect.column width=(percent(100.0 * *count as f64 / most as f64)) height="8" rx="4" {} } }
        } }
    }
}

/// Code 128, which every library scanner reads. It holds only printable ASCII.
pub fn barcode(text: &str) -> Option<Html> {
    // The first character chooses code set B.
    let bits = text.is_ascii().then(|| Code128::new(format!("\u{181}{text}")).ok())??.encode();
    let mut path = String::new();
    let mut at = QUIET_ZONE;
    for run in bits.chunk_by(|a, b| a == b) {
        if run[0] == 1 {
            path += &format!("M{at} 0h{0}v1h-{0}z", run.len());
        }
        at += run.len();
    }
    Some(
        html! { svg.barcode viewBox=(format!("0 0 {} 1", at + QUIET_ZONE)) preserveAspectRatio="none" aria-hidden="true" { path d=(path) {} } },
    )
}

fn percent(share: f64) -> String {
    format!("{share:.1}%")
}

fn compact(count: i64) -> String {
    if count < 1000 { count.to_string() } else { format!("{}k", (count + 500) / 1000) }
}
