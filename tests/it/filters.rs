//! Filters and orders, held against a plain scan of the catalogue.

use serde_json::json;

use crate::support::*;

const WORDS: [&str; 4] = ["garden", "river", "winter", "the"];
const FILTERS: [(&str, &[&str]); 7] = [
    ("author", &["Ann Austen", "Bo Austin", "Cy Le Guin", "An Na"]),
    ("subject", &["Fiction", "Science fiction", "Cats", "Cookery", ""]),
    ("series", &["Discworld", "Expanse", "", ""]),
    ("audience", &["Sénior", "Young adult", "Adult", ""]),
    ("language", &["eng", "fre", ""]),
    ("medium", &["book", "book", "book", "large_print", "dvd"]),
    ("year", &["1950", "1999", "2020", ""]),
];

#[test]
fn a_filter_finds_what_lies_past_the_first_ten_thousand() {
    let rows = csv("title,subjects,medium,year,series", 10_101, |n| match n {
        10_100 => "Tale of Zoe,Fiction,large_print,1900,Zoo".to_owned(),
        _ => format!("Tale {n},Fiction,book,2000,Ants"),
    });
    let town = Town::with_titles(&rows);
    for sort in ["best", "newest", "series"] {
        for flags in ["--subject fiction", "tale", "fiction", ""] {
            let found = town.json(&format!("search {flags} --medium large_print --sort {sort}"));
            assert_eq!(each(&found["results"], "title"), ["Tale of Zoe"], "{flags} {sort}");
        }
    }
    assert_has(town.text("ask `Do you have any books about fiction in large print?`"), "Tale of Zoe");
    town.all("title edit `Tale of Zoe` --year 2026 --series Aardvarks");
    for flags in ["--subject fiction --sort newest", "tale --sort newest", "--sort series"] {
        assert_eq!(town.json(&format!("search {flags}"))["results"][0]["title"], "Tale of Zoe", "{flags}");
    }
}

#[test]
fn any_search_gives_what_a_plain_scan_does() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut pick = |from: &[&'static str]| from[random.usize(..from.len())];
    let titles: Vec<(String, [&str; 7])> = (0..1500)
        .map(|n| (format!("Of {} and {} no{n}", pick(&WORDS), pick(&WORDS)), FILTERS.map(|(_, values)| pick(values))))
        .collect();
    let heading = format!("title,{}", FILTERS.map(|(name, _)| name).join(",").replace("subject", "subjects"));
    let town =
        Town::with_titles(&csv(&heading, titles.len(), |n| format!("{},{}", titles[n].0, titles[n].1.join(","))));
    let server = town.serve("");
    let has = |value: &str, typed: &str| {
        typed.split(' ').all(|word| value.to_lowercase().split(' ').any(|held| held == word.to_lowercase()))
    };
    for _ in 0..150 {
        let (word, sort) = (pick(&["", "", "garden", "river winter", "the"]), pick(&["best", "newest", "series"]));
        let typed = FILTERS.map(|(_, values)| if pick(&["", "", "some"]).is_empty() { "" } else { pick(values) });
        let passes =
            |values: &[&str; 7]| values.iter().zip(typed).all(|(value, typed)| typed.is_empty() || has(value, typed));
        let mut expected: Vec<&str> = titles
            .iter()
            .filter(|(title, values)| passes(values) && (word.is_empty() || has(title, word)))
            .map(|(title, _)| title.as_str())
            .collect();
        let mut query =
            form_urlencoded::Serializer::new(format!("q={}&sort={sort}&limit=1000", word.replace(' ', "+")));
        let query = query.extend_pairs(FILTERS.iter().map(|(name, _)| name).zip(typed)).finish();
        let page =
            |offset| server.visitor().get(&format!("/api/search?{query}&offset={offset}")).json()["results"].take();
        let results = json!([page(0), page(1000)].map(|page| page.as_array().unwrap().clone()).concat());
        let order = |work: &serde_json::Value| match sort {
            "newest" => (false, None, -work["year"].as_i64().unwrap_or(0)),
            "series" => (work["series"].is_null(), work["series"].as_str().map(str::to_owned), 0),
            _ => (false, None, 0),
        };
        assert!(results.as_array().unwrap().is_sorted_by_key(order), "{query}");
        let mut found = each(&results, "title");
        found.sort();
        expected.sort_unstable();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
fn a_filter_forgives_what_the_catalogue_does_not_have_as_typed() {
    let town = Town::with_titles(
        "title,author,subjects,audience\nA,Jane Austen,Cats,Sénior\nB,Paul Austin,Cat,\nC,Ursula Le Guin,Mysteries,\nD,JRR Tolkien,,\nE,J. R. R. Tolkien,,\n",
    );
    for (flags, expected) in [
        ("--author austen", "A"),
        ("--author austan", "B A"),
        ("--author leguin", "C"),
        ("--author `j.r.r. tolkein`", "E D"),
        ("--author jrr", "E D"),
        ("--subject cat", "B A"),
        ("--subject mystery", "C"),
        ("--audience Sénior", "A"),
        ("--audience seniors", "A"),
        ("--author ???", ""),
    ] {
        assert_eq!(each(&town.json(&format!("search {flags}"))["results"], "title").join(" "), expected, "{flags}");
    }
    for filter in ["author", "subject", "series", "audience", "language"] {
        assert_eq!(town.refused(&format!("search emma --{filter} {}", "x".repeat(2001))), "too_long");
    }
}
