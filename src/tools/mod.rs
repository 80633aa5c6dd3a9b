//! The library's tools, offered by role. They have no rules of their own, and only call operations.
//!
//! The actor comes from the sign-in, never from a tool's arguments, and no result carries a member's name or contacts.

mod fact;
mod reads;
pub mod weather;
mod writes;

pub use fact::{Fact, Listed};

use crate::access::Actor;
use crate::agent::Registry;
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

pub fn registry(library: &Library, actor: &Actor) -> Registry<Fact> {
    let (context, mut tools) = (ToolContext { library: library.clone(), actor: actor.clone() }, Registry::default());
    tools.read(
        "find_book",
        "Search the catalogue. Gives each book's ISBN and availability.",
        context.tool(reads::find_book),
    );
    tools.read(
        "availability",
        "Whether a book can be borrowed today, and if not, when.",
        context.tool(reads::availability),
    );
    tools.read(
        "library_information",
        "Opening hours, lending rules, joining and services.",
        context.tool(reads::information),
    );
    match actor {
        Actor::Public => {}
        Actor::Member(_) => {
            tools.read("my_account", "The member's own loans, holds and fines.", context.tool(reads::my_account));
            tools.write("renew", "Renew one of the member's loans.", context.tool(writes::renew_own));
            tools.write("place_hold", "Join the queue for a book.", context.tool(writes::place_hold));
            tools.write("cancel_hold", "Leave the queue for a book.", context.tool(writes::cancel_hold));
        }
        Actor::Staff { .. } => {
            tools.read("member_loans", "A member's loans, holds and fines.", context.tool(reads::member_loans));
            tools.read("overdue_list", "The loans that are overdue.", context.tool(reads::overdue_list));
            tools.read("pull_list", "The shelf copies to fetch for holds.", context.tool(reads::pull_list));
            tools.write("checkout", "Lend a book to a member.", context.tool(writes::check_out));
            tools.write("return_book", "Take a book back.", context.tool(writes::check_in));
            tools.write("renew", "Renew a loan.", context.tool(writes::renew));
            tools.write("change_due_date", "Give a loan another due date.", context.tool(writes::change_due_date));
        }
    }
    tools
}
