//! Whether each clause about a book is true of it, and whether together they say what was asked.

use super::clause::{Clause, clauses};
use super::hours::{Hours, is_about_hours};
use super::phrases::Meaning::{self, *};
use super::rules;
use super::tokens::{Name, NameKind, Token};
use crate::assistant::{draft::Draft, intent::YesMeans};
use crate::catalogue::main_title;
use crate::operations::discovery::{availability::Holding, information::Information};
use crate::values::{Day, text};

/// A book that the facts speak of.
pub struct Subject<'a> {
    /// Nothing, for one that we don't hold.
    work: Option<&'a Holding>,
    title: &'a str,
    was_asked: bool,
    /// When a hold placed today would probably be ready.
    forecast: Option<Day>,
    told: Told,
}

/// What the answer has rightly said of a book so far.
#[derive(Default)]
struct Told {
    whether: bool,
    when: bool,
    how_many: bool,
    shelf: bool,
    queue: bool,
}

pub fn subjects(draft: &Draft) -> Vec<Subject<'_>> {
    let subject = |work, title, was_asked| Subject { work, title, was_asked, forecast: None, told: Told::default() };
    let about = draft.about.iter().map(|book| Subject {
        forecast: book.expected.map(|expected| expected.likely),
        ..subject(Some(&book.holding), book.holding.title.as_str(), true)
    });
    let lacking = draft.lacking.iter().map(|title| subject(None, title, true));
    about
        .chain(lacking)
        .chain(draft.suggestions.iter().chain(&draft.also_named).map(|work| subject(Some(work), &work.title, false)))
        .collect()
}

pub fn names(subjects: &[Subject]) -> Vec<Name> {
    let mut names = Vec::new();
    for (book, subject) in subjects.iter().enumerate() {
        let mut add = |kind, name: &str| names.push(Name { kind, key: text::fold(name).replace(' ', ""), book });
        let (title, asked_author) =
            subject.title.rsplit_once(" by ").filter(|_| subject.work.is_none()).unwrap_or((subject.title, ""));
        for title in [subject.title, title, main_title(title)] {
            add(NameKind::Title, title);
            add(
                NameKind::Title,
                ["The ", "A ", "An "].iter().find_map(|article| title.strip_prefix(article)).unwrap_or(title),
            );
        }
        for author in subject.work.iter().flat_map(|work| &work.authors).map(String::as_str).chain([asked_author]) {
            let (family, given) = author
                .split_once(", ")
                .or(author.rsplit_once(' ').map(|(given, family)| (family, given)))
                .unwrap_or((author, ""));
            [author, family, &format!("{given} {family}")].into_iter().for_each(|name| add(NameKind::Author, name));
        }
        subject.work.and_then(|work| work.medium.mark()).into_iter().for_each(|mark| add(NameKind::Author, mark));
        subject
            .work
            .iter()
            .flat_map(|work| &work.shelves)
            .flat_map(|shelf| shelf.split(", "))
            .for_each(|part| add(NameKind::Shelf, part));
    }
    names.retain(|name| !name.key.is_empty());
    names
}

/// Follows an answer clause by clause.
struct Reader<'a> {
    subjects: Vec<Subject<'a>>,
    asked: Vec<usize>,
    /// The books that "it" and "they" stand for.
    current: Vec<usize>,
    /// What was last asserted, which "but Emma isn't" takes up.
    predicate: Meaning,
    /// The last clause admitted that a day is unknown.
    admitted: bool,
    clauses_read: usize,
    yes_means: YesMeans,
    /// What a bare count is of, if the question asks for part of the copies.
    counted: Option<Meaning>,
    today: Day,
}

pub fn check(
    sentences: &[Vec<Token>],
    subjects: Vec<Subject>,
    draft: &Draft,
    information: &Information,
) -> Result<(), String> {
    let asked: Vec<usize> = (0..subjects.len()).filter(|&book| subjects[book].was_asked).collect();
    let (yes_means, today) = (draft.aspects.yes_means, information.today);
    let meaning = |means| match means {
        YesMeans::Available => In,
        YesMeans::Held => Held,
        YesMeans::Out => Out,
        YesMeans::Overdue => Overdue,
        YesMeans::Waiting => Waiting,
    };
    let mut reader = Reader {
        subjects,
        current: asked.clone(),
        asked,
        predicate: meaning(yes_means),
        counted: draft.aspects.counts_those.map(meaning),
        admitted: false,
        clauses_read: 0,
        yes_means,
        today,
    };
    let mut hours = Hours::new(information, draft.aspects.other_day);
    for sentence in sentences {
        let (of_hours, others): (Vec<_>, Vec<_>) =
            clauses(sentence).into_iter().partition(|tokens| is_about_hours(Clause(tokens)));
        hours.follow(&of_hours)?;
        for tokens in others {
            match rules::is_about_rules(Clause(&tokens)) {
                true => {
                    rules::check(Clause(&tokens), information).and_then(|()| reader.lends_today(Clause(&tokens)))?
                }
                false => reader.read(tokens)?,
            }
        }
    }
    // "Yes, Catching Fire is in" is no answer about The Hunger Games.
    let named: Vec<&Vec<usize>> = sentences.iter().flat_map(|tokens| Clause(tokens).names(NameKind::Title)).collect();
    let is_asked = |books: &&Vec<usize>| books.iter().any(|book| reader.asked.contains(book));
    if !draft.about.is_empty() && !named.is_empty() && !named.iter().any(is_asked) {
        return Err("it names another book, and not the one that was asked about".to_owned());
    }
    if reader.asked.is_empty() && !reader.subjects[..draft.suggestions.len()].iter().any(|subject| subject.told.whether)
    {
        return Err("it does not say whether any of the listed books can be borrowed".to_owned());
    }
    reader.subjects.iter().filter(|subject| subject.was_asked).try_for_each(|subject| says_enough(subject, draft))
}

impl Reader<'_> {
    fn read(&mut self, mut tokens: Vec<Token>) -> Result<(), String> {
        let (clause, index) = (Clause(&tokens), self.clauses_read);
        self.clauses_read += 1;
        let mut named: Vec<usize> = clause.names(NameKind::Title).filter_map(|books| books.first().copied()).collect();
        text::dedup(&mut named);
        if !named.is_empty() {
            self.current.clone_from(&named);
        } else if clause.says(Both) && !clause.says(Copies) && self.asked.len() == 2 {
            self.current.clone_from(&self.asked);
        }
        // "I can't say when it will be back" is safe of any book that is not in.
        let admits = clause.says(Tell)
            && clause.count(&[Not, Zero]) == 1
            && !clause.says_any(&[In, Out, Overdue, Waiting, Held]);
        let is_unknown = admits || (self.admitted && clause.says(When));
        self.admitted = admits || (clause.says(Due) && clause.says_any(&[Not, Zero]));
        if is_unknown
            && self.current.iter().all(|&book| self.subjects[book].work.is_none())
            && !clause.has_particulars()
        {
            return Ok(());
        } else if is_unknown && !clause.has_particulars() {
            return self.require(
                |work| {
                    work.available == 0 && (work.next_due_back.is_none() || work.holds_waiting > 0 || !clause.says(Due))
                },
                "what is known",
            );
        }
        if clause.says_any(&[Tell, Weekdays, Weekend]) && clause.has_particulars()
            || clause.says_any(&[Weekdays, Weekend])
        {
            return Err("it ties a day to nothing in the facts".to_owned());
        }
        if let Some(place) =
            tokens.iter().find_map(|token| if let Token::Says(Place(place)) = token { Some(*place) } else { None })
        {
            return self.require(
                |work| {
                    work.holds_waiting + 1 == place
                        && work.available == 0
                        && !clause.has_particulars()
                        && !clause.says(Not)
                },
                "the queue",
            );
        }
        let is_of_something = clause.says_any(&[Held, In, Out, Due, Overdue, Waiting, People, SetAside, Reference]);
        let is_count = !is_of_something && (clause.says_any(&[Zero, All, Both]) || !clause.numbers().is_empty());
        // "In stock: one of two copies" counts what was just said.
        let of_part = clause.says(Of) && clause.numbers().len() == 2 && clause.dates(self.today).is_empty();
        tokens.extend(self.counted.or(of_part.then_some(self.predicate)).filter(|_| is_count).map(Token::Says));
        let clause = Clause(&tokens);
        let is_bare = !states_anything(clause)
            && clause.says_any(&[Verb, Not, Zero])
            && clause.names(NameKind::Author).next().is_none();
        let is_elliptic = is_bare && !(named.is_empty() && clause.numbers().is_empty());
        if clause.says_any(&[Yes, No])
            || (is_bare && !is_elliptic && (index <= 1 || clause.says_any(&[Not, Zero, Today, Now])))
        {
            self.answers(!clause.says_any(&[No, Not, Zero]), index)?;
        }
        self.predicate =
            [In, Out, Overdue, Held].into_iter().find(|&meaning| clause.says(meaning)).unwrap_or(self.predicate);
        // "There are two" gives a total, and "two are" takes up the question.
        if is_elliptic {
            tokens.push(Token::Says(self.predicate));
        }
        let clause = Clause(&tokens);
        if self.current.is_empty() && states_anything(clause) {
            return Err("it does not say which book it means".to_owned());
        }
        for &book in &self.current {
            let subject = &mut self.subjects[book];
            let mut names = [NameKind::Author, NameKind::Shelf].into_iter().flat_map(|kind| clause.names(kind));
            let verdict = match subject.work {
                _ if names.any(|books| !books.contains(&book)) => Err("the author or the shelf"),
                Some(_) if is_forecast(clause, subject.forecast, self.today) => {
                    (subject.told.when, subject.told.whether) = (true, true);
                    Ok(())
                }
                Some(work) => about_held(clause, work, self.current.len() > 1, &mut subject.told, self.today),
                None => about_lacking(clause, &mut subject.told, self.today),
            };
            verdict.map_err(|what| format!("it is wrong about {what} for \"{}\"", subject.title))?;
        }
        Ok(())
    }

    fn answers(&mut self, yes: bool, index: usize) -> Result<(), String> {
        let (true_for_all, false_for_any) = yes_holds(&self.asked, &self.subjects, self.yes_means);
        // Later on, "but yes" or "good news" is about the book in hand.
        let in_hand =
            index > 0 && yes && !self.current.is_empty() && self.require(|work| work.available > 0, "").is_ok();
        if !(in_hand || if yes { true_for_all } else { false_for_any }) {
            return Err(format!("it says {}, and the answer is otherwise", if yes { "yes" } else { "no" }));
        }
        if let ([book], YesMeans::Available | YesMeans::Out, 0) = (&self.asked[..], self.yes_means, index) {
            self.subjects[*book].told.whether |= self.subjects[*book].work.is_some();
        }
        Ok(())
    }

    /// "You can borrow it for three weeks" and "you can keep it" say that it can be had.
    fn lends_today(&self, clause: Clause) -> Result<(), String> {
        if clause.says(In) || clause.names(NameKind::Title).next().is_some() {
            self.require(|work| work.available > 0, "what is on the shelf")
        } else {
            Ok(())
        }
    }

    fn require(&self, holds: impl Fn(&Holding) -> bool, what: &str) -> Result<(), String> {
        let wrong =
            self.current.iter().map(|&book| &self.subjects[book]).find(|subject| !subject.work.is_some_and(&holds));
        wrong.map_or(Ok(()), |subject| Err(format!("it is wrong about {what} for \"{}\"", subject.title)))
    }
}

fn states_anything(clause: Clause) -> bool {
    let is_particular = |token: &Token| {
        matches!(
            token,
            Token::Date(_) | Token::Period(..) | Token::Span(_) | Token::Weekday(_) | Token::Name(NameKind::Shelf, _)
        )
    };
    let counts_copies = clause.says_any(&[Copy, Copies]) && !clause.says(Verb);
    counts_copies
        || clause.says_any(&[Held, In, Out, Due, Overdue, Waiting, Reserved, SetAside, Reference, Tomorrow])
        || clause.0.iter().any(is_particular)
}

/// Whether "yes" would be a true answer to the question, and whether "no" would.
fn yes_holds(asked: &[usize], subjects: &[Subject], means: YesMeans) -> (bool, bool) {
    let both = |work: Option<&Holding>| match (work, means) {
        (None, _) => (false, true),
        (Some(work), YesMeans::Available) => (work.available > 0, work.available == 0),
        (Some(work), YesMeans::Held) => (work.copies > 0, work.available == 0),
        (Some(work), YesMeans::Out) => (work.available == 0 && work.on_loan > 0, work.available > 0),
        (Some(work), YesMeans::Overdue) => (work.overdue > 0, work.overdue == 0),
        (Some(work), YesMeans::Waiting) => (work.holds_waiting > 0, work.holds_waiting == 0),
    };
    let each = || asked.iter().map(|&book| both(subjects[book].work));
    (each().all(|(yes, _)| yes), each().any(|(_, no)| no))
}

/// Whether a clause gives the forecast, as a guess, and says nothing else.
fn is_forecast(clause: Clause, forecast: Option<Day>, today: Day) -> bool {
    // "About six weeks" is a round figure, and a date is not.
    let slack = if clause.0.iter().any(|token| matches!(token, Token::Span(14..))) { 4 } else { 0 };
    let dates = clause.dates(today).into_iter().map(|day| (day - slack, day + slack));
    let spans = clause.periods().chain(dates).collect::<Vec<_>>();
    let says_more = clause.says_any(&[Not, Zero, Out, Overdue, Waiting, Reserved, SetAside, Reference, All, Both, Now])
        || !clause.weekdays().is_empty()
        || !clause.numbers().is_empty();
    let fits = |day: Day| !spans.is_empty() && spans.iter().all(|(first, last)| (*first..=*last).contains(&day));
    let is_rough = clause.says(Roughly) || (clause.says(In) && clause.periods().next().is_some());
    let is_guess = is_rough || (clause.says(Hedge) && !clause.says(Due));
    is_guess && !says_more && forecast.is_some_and(fits)
}

fn about_lacking(clause: Clause, told: &mut Told, today: Day) -> Result<(), &'static str> {
    let denies = clause.count(&[Not, Zero]) + usize::from(clause.numbers() == [0]) == 1;
    let has_detail = clause.numbers().iter().any(|&count| count > usize::from(denies))
        || !clause.dates(today).is_empty()
        || !clause.weekdays().is_empty()
        || clause.periods().next().is_some();
    // That we lack one book is not that we have nothing by its author.
    let is_of_author =
        clause.names(NameKind::Author).next().is_some() && clause.names(NameKind::Title).next().is_none();
    if has_detail
        || is_of_author
        || clause.says_any(&[Out, Overdue, Waiting, Reserved, SetAside, Reference, Will, Until])
        || (clause.says_any(&[Held, In, Due, Copy, Copies]) && !denies)
    {
        return Err("whether we hold it");
    }
    told.whether |= denies && clause.says_any(&[Held, In, Copy, Copies]);
    Ok(())
}

fn about_held(
    clause: Clause,
    work: &Holding,
    of_several: bool,
    told: &mut Told,
    today: Day,
) -> Result<(), &'static str> {
    let require = |holds: bool, what| if holds { Ok(()) } else { Err(what) };
    require(clause.count(&[Not, Zero]) <= 1, "a double negative")?;
    let denied = clause.says_any(&[Not, Zero]);
    let at = |meaning| clause.0.iter().position(|token| *token == Token::Says(meaning));
    let is_due_in = |(first, last)| {
        !denied
            && clause.says(Due)
            && !clause.says(In)
            && work.next_due_back.is_some_and(|due| (first..=last).contains(&due))
    };
    require(clause.periods().all(is_due_in), "the date")?;
    require(!clause.says(Yours) || (clause.says(In) && !clause.says_any(&[Out, Verb])), "whose it is")?;
    require(at(Reserved).is_none_or(|verb| at(People).is_some_and(|people| people < verb)), "who reserved it")?;
    if clause.says(SetAside) {
        let is_plain = !denied && !clause.says_any(&[In, Out, Due]) && clause.dates(today).is_empty();
        let count = copies_meant(clause, work, of_several, told)?;
        let meant = if let Count::Exactly(count) = count { count } else { work.copies };
        told.whether |= work.available == 0;
        return require(is_plain && clause.says(ForOthers) && work.set_aside == meant, "what is set aside");
    } else if clause.says(People) && clause.says(Zero) && clause.says(Out) && !clause.says(Waiting) {
        told.whether |= work.available > 0;
        return require(work.on_loan == 0, "what is out");
    } else if clause.says_any(&[Waiting, People, Reserved]) {
        let count = clause.numbers().first().copied().or(denied.then_some(0));
        let alone = clause.numbers().len() <= 1
            && !clause.says_any(&[In, Out, Due, Copy, Copies])
            && clause.dates(today).is_empty();
        let is_right = count.map_or(work.holds_waiting > 0, |count| count == work.holds_waiting);
        told.queue = true;
        return require(alone && clause.says_any(&[Waiting, Reserved]) && is_right, "the queue");
    }
    let has_shelf = clause.names(NameKind::Shelf).next().is_some();
    let count = copies_meant(clause, work, of_several, told)?;
    let dated = about_dates(clause, work, count, told, today)?;
    let whole = |actual: usize| match (count, denied) {
        (Count::Exactly(count), false) => actual == count,
        (Count::AtLeast(count), false) => actual >= count,
        (Count::Unsaid, false) => actual > 0,
        (Count::Exactly(count), true) if count == work.copies && count > 1 => {
            actual == 0 || clause.0.first() == Some(&Token::Says(Not)) && actual < count
        }
        (Count::Exactly(_), true) => actual == 0,
        (_, true) => actual == 0,
    };
    let is_only_to_read = work.reference > 0 && work.reference == work.copies;
    if is_only_to_read
        && (has_shelf || clause.says(Reference))
        && !denied
        && clause.count(&[In, Out]) == clause.count(&[Shelved])
    {
        require(whole(work.reference), "the number of copies")?;
        told.shelf |= has_shelf;
    } else if (clause.says(In) && !dated) || (has_shelf && !clause.says(Reference)) {
        require(whole(work.available) && (denied || !clause.says(Out)), "what is on the shelf")?;
        told.whether |= (work.available > 0) != denied;
        told.shelf |= has_shelf;
    } else if clause.says(Out) {
        // "It is out", with no count, says that none is to be had.
        let of_the_work = (count == Count::Unsaid && !clause.says(Zero)) || (count == Count::AtLeast(2) && !denied);
        require(
            if of_the_work { (work.available == 0 && work.on_loan > 0) != denied } else { whole(work.on_loan) },
            "what is out",
        )?;
        told.whether |= match denied {
            true => work.available > 0,
            false => work.available == 0 && (of_the_work || count == Count::Exactly(work.on_loan)),
        };
    } else if !clause.says_any(&[Due, Overdue, Reference]) && !dated {
        let of_today = clause.says_any(&[Now, Today]) && !matches!(count, Count::Exactly(_));
        match (clause.says_any(&[Held, Copy, Copies]) || count != Count::Unsaid, denied) {
            (false, _) => {}
            (true, true) => require(work.copies == 0, "whether we hold it")?,
            (true, false) => {
                require(whole(if of_today { work.available } else { work.copies }), "the number of copies")?
            }
        }
    }
    if let (Count::Exactly(count), true) = (count, clause.says(Due)) {
        require(count <= work.on_loan, "how many are due")?;
    }
    if clause.says(Overdue) {
        let of_the_work = count == Count::Unsaid && !denied;
        require(whole(work.overdue) && (!of_the_work || work.overdue == work.copies), "what is overdue")?;
        told.whether |= !denied && work.overdue == work.copies;
        told.when |= !denied && work.next_due_back.is_none();
    }
    if clause.says(Reference) {
        require(!denied && whole(work.reference), "reference copies")?;
        told.whether |= work.reference == work.copies;
    }
    told.how_many |= matches!(count, Count::Exactly(_)) && !dated;
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Count {
    Unsaid,
    AtLeast(usize),
    Exactly(usize),
}

/// How many copies a clause speaks of. Any total that it gives on the way must be right.
fn copies_meant(clause: Clause, work: &Holding, of_several: bool, told: &mut Told) -> Result<Count, &'static str> {
    let of = clause.0.iter().position(|token| *token == Token::Says(Of)).unwrap_or(clause.0.len());
    let (part, total) = (Clause(&clause.0[..of]), Clause(&clause.0[of..]));
    let mut totals = total.numbers();
    let whole = part.says(All)
        || (part.says(Both) && !of_several)
        || (part.says(Only) && part.numbers().is_empty() && part.says(Copy));
    if whole {
        totals
            .extend(part.numbers().into_iter().chain(part.says(Both).then_some(2)).chain(part.says(Only).then_some(1)));
    }
    if totals.iter().any(|&total| total != work.copies) || (clause.says(Copies) && whole && work.copies < 2) {
        return Err("the number of copies");
    }
    told.how_many |= !totals.is_empty();
    Ok(match part.numbers()[..] {
        _ if whole => Count::Exactly(work.copies),
        [count] => Count::Exactly(count),
        [_, _, ..] => return Err("a count"),
        [] if part.says(Other) && work.copies == 2 => Count::Exactly(1),
        [] if part.says_any(&[AtLeastOne, Other, First]) => Count::AtLeast(1),
        [] if part.says(Copies) && !clause.says_any(&[Not, Zero]) => Count::AtLeast(2),
        [] => Count::Unsaid,
    })
}

/// Checks what a clause says of when, and gives whether it is about a day to come.
fn about_dates(
    clause: Clause,
    work: &Holding,
    count: Count,
    told: &mut Told,
    today: Day,
) -> Result<bool, &'static str> {
    let mut dates = clause.dates(today);
    dates.retain(|&day| day != today || clause.says(Due));
    dates.extend((clause.says(Due) && clause.says(Today) && dates.is_empty() && !clause.says(Not)).then_some(today));
    let (weekdays, denied) = (clause.weekdays(), clause.says_any(&[Not, Zero]));
    if dates.is_empty() && weekdays.is_empty() {
        let is_due = work.next_due_back.is_some();
        return match clause.says(Due) {
            true if clause.says(Overdue) && !is_due => Ok(true),
            true if work.available > 0 || is_due == denied || clause.says(Now) && !denied => Err("when it is due"),
            true => Ok(true),
            false
                if clause.says_any(&[Will, Hedge, Until])
                    && clause.says_any(&[In, Out])
                    && work.available == 0
                    && !(denied && clause.says_any(&[Today, Now])) =>
            {
                Err("what will happen")
            }
            false => Ok(false),
        };
    }
    let Some(due) = work.next_due_back else { return Err("the date") };
    let is_this_week = |weekday: &u8| {
        *weekday == due.weekday() && (!dates.is_empty() || told.when || (1..=7).contains(&(due - today)))
    };
    // Only the first due date is known, and being due is not being available if others are waiting.
    let of_one = matches!(count, Count::Exactly(1) | Count::AtLeast(1) | Count::Unsaid)
        || (clause.says(Until) && !clause.says(Due));
    let promises = (clause.says(In) && !denied && !(clause.says_any(&[Hedge, Due]) && work.holds_waiting == 0))
        || (work.holds_waiting > 0 && clause.says_any(&[Verb, Will, Hedge]) && !clause.says_any(&[Due, Until, Out]));
    if !(dates.iter().all(|&day| day == due) && weekdays.iter().all(is_this_week) && of_one)
        || promises
        || (denied && !clause.says(Until))
    {
        return Err("the date");
    }
    (told.when, told.whether) = (true, true);
    Ok(true)
}

fn says_enough(subject: &Subject, draft: &Draft) -> Result<(), String> {
    let (told, aspects) = (&subject.told, draft.aspects);
    let lacks = match subject.work {
        Some(_) if aspects.how_many && aspects.yes_means != YesMeans::Waiting => {
            (!told.how_many).then_some("how many copies there are")
        }
        Some(_) if aspects.yes_means == YesMeans::Waiting => (!told.queue).then_some("who is waiting"),
        Some(_) if aspects.shelf && told.shelf => None,
        _ if !told.whether => Some("whether it can be borrowed"),
        Some(work) if aspects.asks_when && work.next_due_back.is_some() && !told.when => Some("when it is due back"),
        Some(work) if aspects.shelf && !work.shelves.is_empty() && !told.shelf => Some("where it is shelved"),
        _ => None,
    };
    lacks.map_or(Ok(()), |what| Err(format!("it does not say {what}, of \"{}\"", subject.title)))
}
