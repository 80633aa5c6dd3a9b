//! The library's tools, offered by role. They have no rules of their own, and only call operations.
//!
//! The actor comes from the sign-in, never from a tool's arguments, and no result carries a member's name or contacts.

mod fact;
mod reads;
mod sentence;
pub mod weather;
mod writes;

pub use fact::{Fact, Listed};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::access::{Action, Actor};
use crate::agent::{Proposal, Registry};
use crate::error::Result;
use crate::library::Library;

/// What every tool runs with.
#[derive(Clone)]
struct ToolContext {
    library: Library,
    actor: Actor,
}

impl ToolContext {
    /// A tool that gets its own context on each call.
    fn tool<A, F>(&self, tool: fn(ToolContext, A) -> F) -> impl Fn(A) -> F + use<A, F> {
        let context = self.clone();
        move |arguments| tool(context.clone(), arguments)
    }
}

/// The tools of one actor, as they are gathered. There is no way to offer one without its action.
struct Offers {
    context: ToolContext,
    tools: Registry<Fact>,
}

impl Offers {
    fn read<A: Arguments, F: Run<Fact>>(
        &mut self,
        name: &'static str,
        action: Action,
        about: &'static str,
        tool: fn(ToolContext, A) -> F,
    ) {
        if self.context.actor.may(action) {
            self.tools.read(name, about, self.context.tool(tool));
        }
    }

    fn write<A: Arguments, F: Run<Proposal<Fact>>>(
        &mut self,
        name: &'static str,
        action: Action,
        about: &'static str,
        tool: fn(ToolContext, A) -> F,
    ) {
        if self.context.actor.may(action) {
            self.tools.write(name, about, self.context.tool(tool));
        }
    }
}

trait Arguments: DeserializeOwned + JsonSchema + 'static {}
impl<A: DeserializeOwned + JsonSchema + 'static> Arguments for A {}
trait Run<T>: Future<Output = Result<T>> + Send + 'static {}
impl<T, F: Future<Output = Result<T>> + Send + 'static> Run<T> for F {}

pub fn registry(library: &Library, actor: &Actor) -> Registry<Fact> {
    use Action::*;
    let context = ToolContext { library: library.clone(), actor: actor.clone() };
    let mut offer = Offers { context, tools: Registry::default() };
    offer.read("find_book", Browse, "Search the catalogue. Gives each book's ISBN and availability.", reads::find_book);
    offer.read("books_about", Browse, "Find books by topic or plot.", reads::books_about);
    offer.read("books_like", Browse, "Find books like a given one.", reads::books_like);
    offer.read("availability", Browse, "Whether a book can be borrowed today, and if not, when.", reads::availability);
    offer.read(
        "library_information",
        Browse,
        "Opening hours, lending rules, joining and services.",
        reads::information,
    );
    offer.read("book_details", Browse, "A book's author, year, series, reading age and summary.", reads::book_details);
    offer.read("popular_books", Browse, "The books that are borrowed most.", reads::popular_books);
    offer.read("opening_hours", Browse, "The opening hours, of one day or of the week.", reads::opening_hours);
    offer.read("lending_rules", Browse, "Loan periods, renewals, limits and fines.", reads::lending_rules);
    offer.read("library_service", Browse, "Cards, printing, rooms, events and the like.", reads::library_service);
    offer.read("help_line", Browse, "For a person in distress or danger.", reads::help_line);
    if actor.is_staff() {
        offer.read("member_loans", ShowMember, "A member's loans, holds and fines.", reads::member_loans);
        offer.read("overdue_list", ReadReports, "The loans that are overdue.", reads::overdue_list);
        offer.read("pull_list", WorkHolds, "The shelf copies to fetch for holds.", reads::pull_list);
        offer.write("checkout", CheckOut, "Lend a book to a member.", writes::check_out);
        offer.write("return_book", Return, "Take a book back.", writes::check_in);
        offer.write("renew", Renew, "Renew a loan.", writes::renew);
        offer.write("change_due_date", EditLoan, "Give a loan another due date.", writes::change_due_date);
    } else {
        offer.read("my_account", ShowMember, "The member's own loans, holds and fines.", reads::my_account);
        offer.write("renew", Renew, "Renew one of the member's loans.", writes::renew_own);
        offer.write("place_hold", PlaceHold, "Join the queue for a book.", writes::place_hold);
        offer.write("cancel_hold", CancelHold, "Leave the queue for a book.", writes::cancel_hold);
    }
    offer.tools
}
