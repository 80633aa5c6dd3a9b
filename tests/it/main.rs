//! The integration tests: the real binary, a real database file, and real servers on loopback.

mod support;

mod access;
mod agent_loop;
mod answers;
mod api;
mod assistant_writes;
mod calendar;
mod catalogue;
mod check;
mod desk;
mod docs;
mod export;
mod files;
mod fines;
mod forecast;
mod fuzz;
mod holds;
mod import_marc;
mod import_people;
mod import_titles;
mod invariants;
mod lending;
mod notices;
mod pages;
mod privacy;
mod providers;
mod reports;
mod safekeeping;
mod search;
mod services;
mod shared_data;
mod undo;
