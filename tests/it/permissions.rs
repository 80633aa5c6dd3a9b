//! Every route, command and tool, as a visitor, a member and each role, against `fixtures/who-may.txt`.

use bookdesk::access::{Actor, Role, Staff};
use bookdesk::values::MemberId;

use crate::support::*;

const ROLES: [&str; 3] = ["volunteer", "librarian", "manager"];

/// `who` is "a visitor", "a member" or a role.
#[track_caller]
fn may(who: &str, name: &str) -> bool {
    let sections = include_str!("fixtures/who-may.txt").split("\n[").filter_map(|section| section.split_once("]\n"));
    let stated = sections.filter(|(_, names)| names.split([',', '\n']).any(|listed| listed.trim() == name));
    let stated: Vec<&str> = stated.map(|(least, _)| least).collect();
    assert!(!stated.is_empty(), "{name} has no stated permission");
    let rank = |role: &str| ROLES.iter().position(|known| *known == role);
    stated.iter().any(|&least| least == "anyone" || least == who || rank(least).is_some_and(|n| rank(who) >= Some(n)))
}

#[test]
fn every_route_admits_those_stated_and_nobody_else() {
    let town = Town::sample();
    let server = town.serve("");
    // A cookie is worth nothing to the API, and a token nothing to the pages.
    let mut everyone =
        vec![(server.visitor(), ["a visitor"; 2]), (server.member(&town, "M004"), ["a member", "a visitor"])];
    for role in ROLES {
        everyone.push((server.staff_as(&town, role, role), [role, "a visitor"]));
        everyone.push((server.token_as(&town, &format!("{role}-token --role {role}")), ["a visitor", role]));
    }
    let mut routes = bookdesk::http::routes();
    routes.sort_by_key(|route| route.path == "/sign-out");
    for route in routes {
        let is_api = route.path.starts_with("/api/");
        let path = route.path.replace("{report}", "pull-list").replace(['{', '}'], "");
        for (client, standings) in &everyone {
            let who = standings[usize::from(is_api)];
            let body = if is_api { String::new() } else { format!("form_token={}", client.form_token()) };
            let query = if path.ends_with("/members") { "?q=brook" } else { "" };
            let reply = client.send(route.method.as_str(), &format!("{path}{query}"), "", body);
            let was_turned_away = reply.status == 401
                || ["This page is for", "That takes a"].iter().any(|words| reply.body.contains(words))
                || reply
                    .header("location")
                    .is_some_and(|next| next.contains("sign-in?next") || (path == "/staff" && next == "/staff/desk"));
            let name = format!("{} {}", route.method, route.path);
            assert!(was_turned_away != may(who, &name) && reply.status < 500, "{name} as {who}: {}", reply.status);
        }
    }
}

#[test]
fn every_command_admits_those_stated_and_nobody_else() {
    let root = bookdesk::cli::command();
    let sample = Town::sample();
    sample.all("staff add manager; staff add librarian --role librarian; staff add volunteer --role volunteer");
    sample.all("staff add sam --role volunteer");
    let mut examples = Vec::new();
    for command in root.get_subcommands() {
        let name = command.get_name();
        examples.extend(command.get_subcommands().map(|part| (format!("{name} {}", part.get_name()), part)));
        examples.extend((!command.is_subcommand_required_set()).then(|| (name.to_owned(), command)));
    }
    for (name, command) in examples {
        let example = command.get_after_help().unwrap().to_string().replace("Example: bookdesk ", "").replace('"', "`");
        // The example of a group is one of its parts, and the group alone only shows.
        let example = if command.has_subcommands() && name != "import" { name.clone() } else { example };
        for role in ROLES.into_iter().filter(|role| name != "serve" || !may(role, "serve")) {
            let town = Town::bare();
            for file in ["library.db"].into_iter().chain(example.strip_prefix("restore ")) {
                town.write(file, sample.read("library.db"));
            }
            town.write("books.csv", "title\nMiddlemarch\n");
            town.write("scans.txt", "30004\n");
            town.write("box.txt", "9780141439518\n30500\n");
            if name == "daily" {
                town.on_the_real_day();
            }
            let ran = town.run(&format!("--as {role} {example}"));
            assert!(ran.err.contains("That takes a") != may(role, &name), "{example} as {role}: {}", ran.err);
        }
    }
}

#[test]
fn every_tool_is_offered_to_those_stated_and_nobody_else() {
    let as_staff = |role: &'static str| {
        let role_held: Role = role.parse().unwrap();
        (role, Actor::Staff(Staff { id: None, name: "Robin".into(), role: role_held, is_token: false }))
    };
    let outsiders = [("a visitor", Actor::Public), ("a member", Actor::Member(MemberId(1)))];
    let everyone: Vec<_> = outsiders.into_iter().chain(ROLES.map(as_staff)).collect();
    Town::small().with_library(async |library| {
        let offers: Vec<_> =
            everyone.iter().map(|(who, actor)| (who, bookdesk::tools::registry(library, actor))).collect();
        for tool in offers.iter().flat_map(|(_, tools)| tools.definitions()) {
            for (who, tools) in &offers {
                assert_eq!(tools.offers(tool.name), may(who, &format!("tool {}", tool.name)), "{} as {who}", tool.name);
            }
        }
    });
}

#[test]
fn what_a_request_adds_to_its_action_takes_the_higher_role() {
    let town = Town::small();
    town.all("staff add mo; staff add lee --role librarian; staff add val --role volunteer; checkout A D1");
    let before = town.contents();
    for line in [
        "val checkout B D1 --override copy_on_loan",
        "val checkout B E1 --due 2027-01-01",
        "val renew D1 --override too_early",
        "val hold place B Dracula --override card_expired",
        "val member find",
        "val staff password lee",
        "lee export --kind members",
    ] {
        assert_eq!(town.refused(&format!("--as {line}")), "wrong_role", "{line}");
    }
    assert!(town.run("--as val member find ad").code == 1 && town.contents() == before);
    assert_eq!(each(&town.json("--as val member find ada")["members"], "card"), ["A"]);
    town.all("--as val staff password val; --as val checkout B E1; --as val undo; --as lee title remove Holes");
    town.all("staff role lee volunteer");
    assert_eq!(town.refused("--as lee undo"), "wrong_role");
}

#[test]
fn a_page_offers_only_what_its_user_may_do() {
    let town = Town::sample();
    town.all("fine charge M001 2.00 --note Cover");
    let server = town.serve("");
    for role in ROLES {
        let client = server.staff_as(&town, role, role);
        let mut addresses = vec![
            "/staff/desk".to_owned(),
            "/staff/members?q=M001".to_owned(),
            "/staff/titles/copy?barcode=30004".to_owned(),
        ];
        let mut next = 0;
        while let Some(address) = addresses.get(next).cloned() {
            next += 1;
            let page = client.get(&address);
            assert!(page.status != 403, "{role} is shown a link to {address}");
            let targets =
                |start: &'static str| page.body.split(start).skip(1).filter_map(|rest| rest.split(['"', '#']).next());
            for action in targets("method=\"post\" action=\"") {
                assert!(may(role, &format!("POST {action}")), "{role} is shown a form for {action} on {address}");
            }
            assert!(
                address.contains(".css") || !page.body.contains(" --") && !page.body.contains("`bookdesk"),
                "{address} speaks of the command line"
            );
            let shape = |address: &str| address.replace(char::is_numeric, "");
            for link in targets("href=\"").chain(page.header("location")).filter(|link| link.starts_with('/')) {
                if !addresses.iter().any(|seen| shape(seen) == shape(&link.replace("&amp;", "&")))
                    && !link.starts_with("/search")
                {
                    addresses.push(link.replace("&amp;", "&"));
                }
            }
        }
        assert!(addresses.iter().any(|address| address.starts_with("/staff/members/show")), "{addresses:?}");
    }
}

#[test]
fn the_last_manager_stays() {
    let town = Town::small();
    town.all("staff add mo; staff add val --role volunteer; token add kiosk");
    assert_eq!(["staff remove mo", "staff role mo librarian"].map(|line| town.refused(line)), ["last_manager"; 2]);
    town.all("staff role val manager; staff remove mo");
    assert_eq!(town.refused("staff remove val"), "last_manager");
}

#[test]
fn a_lowered_role_holds_at_once() {
    let town = Town::small();
    town.all("staff add mo");
    let server = town.serve("");
    let (robin, kiosk) = (server.staff(&town), server.with_token(&town));
    let reach = || [robin.get("/staff/rules").status, kiosk.get("/api/export?kind=members").status];
    assert_eq!(reach(), [200, 200]);
    town.all("staff role robin librarian; token role kiosk librarian");
    assert_eq!(reach(), [303, 403]);
}
