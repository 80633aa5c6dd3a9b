//! A state reads the same at every entrance, and a remedy suits the entrance.

use serde_json::json;

use crate::support::*;

#[test]
fn a_copy_that_is_to_be_fetched_for_a_hold_is_not_said_to_be_on_the_shelf() {
    let town = Town::sample();
    let work = town.json("title show `Never Let Me Go`");
    let page = town.serve("").visitor().get(&work["id"].as_str().unwrap().replace("work:", "/work/")).body;
    let page = page.split("More like this").next().unwrap().to_owned();
    let asked = town.text("ask `Is Never Let Me Go in?`");
    for said in [page, work.to_string(), town.text("search `Never Let Me Go` --limit 1"), asked] {
        assert!(said.contains("set aside for a hold") && !said.to_lowercase().contains("on the shelf"), "{said}");
    }
}

#[test]
fn a_suspended_hold_is_called_that_everywhere() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula");
    let server = town.serve("");
    let mut ben = server.member(&town, "B");
    assert_has(ben.submit("/account/suspend", &[("book", "Dracula")]), "is suspended");
    for said in [
        ben.get("/account").body,
        server.staff(&town).get("/staff/members/show?card=B").body,
        town.text("member show B"),
        town.text("ask --member B `What are my holds?`"),
        town.text("availability Dracula --member B"),
    ] {
        assert_has(said, "umber 1 in the queue, and suspended");
    }
}

#[test]
fn a_remedy_is_data_and_is_worded_for_the_entrance() {
    let town = Town::small();
    let server = town.serve("");
    let mut staff = server.staff(&town);
    for (file, remedy, flag, on_the_page) in [
        ("Kirja,Kirjailija\nSeitsemän veljestä ja muita,Kivi\n", "map_column", "--map title=1", "Read as"),
        ("title,due\nKim,03/11/2026\n", "choose_date_order", "--date-order", "choose the &quot;Date order"),
    ] {
        let refusal = town.import(file, "")["error"].take();
        assert_eq!(refusal["remedy"]["do"], remedy);
        assert_has(&refusal["message"], flag);
        staff.upload("books.csv", file);
        let page = staff.get("/staff/import/review").body;
        assert!(page.contains(on_the_page) && !page.contains("--"), "{page}");
    }
    let unowned = "title,copies\nKim,0\n";
    assert_has(&town.import(unowned, "--dry-run")["notes"][0], "--map copies=");
    staff.upload("books.csv", unowned);
    assert_has(staff.get("/staff/import/review").body, "as &quot;Not used&quot;");
    assert_eq!(
        town.refusal("title add --title Emma --author `Jane Austen`")["remedy"],
        json!({"do": "add_copy", "title": 1})
    );
    let page = staff.submit("/staff/titles/new", &[("title", "Emma"), ("authors", "Jane Austen")]);
    assert!(page.contains("Add a copy&quot; on its page") && !page.contains("copy add"), "{page}");
}
