//! The table: every phrase that a checked answer may use, and what it asserts. Any other word fails the check.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Asserts nothing.
    Neutral,
    /// Ends a clause.
    Break,
    /// A bare "is" or "do": with nothing else in its clause, it answers yes.
    Verb,
    Yes,
    No,
    Not,
    /// "none", "nobody": a count of nothing.
    Zero,
    /// "the only copy".
    Only,
    All,
    Both,
    /// "a copy": at least one.
    AtLeastOne,
    Other,
    First,
    Copy,
    Copies,
    People,
    Of,
    Held,
    In,
    /// With `In`: it says where the book stands, which is as true of a reference copy.
    Shelved,
    Out,
    Due,
    Overdue,
    /// "say", "promise": with "not", it admits that a day is unknown.
    Tell,
    /// Begins a clause, which after `Tell` only says what is unknown.
    When,
    Loan,
    Renew,
    Fine,
    /// The asker's place in the queue, were they to join it.
    Place(usize),
    Waiting,
    /// "have reserved it": true only of other people.
    Reserved,
    SetAside,
    ForOthers,
    /// It puts the book or a hold in the asker's name.
    Yours,
    /// "around": the date is the forecast, and not a due date.
    Roughly,
    Reference,
    Open,
    Close,
    Closed,
    Until,
    Except,
    Today,
    Tomorrow,
    /// "at the moment": it makes "we don't have it" a claim about the shelf.
    Now,
    Will,
    Hedge,
    By,
    Weekdays,
    Weekend,
}

use Meaning::*;

/// Phrases are folded, and separated by `|`. The longest that fits is taken.
pub const PHRASES: &[(&[Meaning], &str)] = &[
    (&[Break], "and|but|though|although|however|so|as|because|since|while|with|which|whereas|if anything|plus"),
    (&[Verb], "is|are|its|theyre|do|does|can|be|being|were|been|remains|remain"),
    (
        &[Neutral],
        "a|an|the|it|they|them|we|our|you|your|i|this|that|these|those|there is|there are|theres|on|at|in|for|under|from|book|\
        books|title|novel|library|librarys|total|in total|altogether|in all|just|still|already|also|please|note|sorry|im sorry|i am sorry|\
        unfortunately|sadly|im afraid|i am afraid|apologies|apologise|apologize|for the inconvenience|hello|hi|hi there|hello there|hey|\
        good morning|good afternoon|thanks|thank you|for asking|for your question|for your patience|enjoy|happy reading|enjoy your read|\
        enjoy reading|i hope|hope that helps|hope this helps|hope you enjoy|hope to see you|see you|see you then|see you soon|then|\
        great choice|good choice|lovely choice|what a lovely choice|excellent choice|the good news is|according to|based on|records|\
        the facts|facts|provided|information|i checked|ive checked|i have checked|it looks like|looks like|it appears|it seems|shows|\
        show|status|section|shelf mark|shelfmark|call number|marked|look|look for|written|wrote|author|i think you mean|you mean|\
        if you like|if youd like|if you want|if you prefer|if youre interested|if youd like an alternative|if that helps|if that suits|\
        instead|in the meantime|meanwhile|a different book|is a different book|itself|actually|indeed|really|well|oh|any|date|\
        is there anything else|is there anything|anything else|i can help|can i help|can help|help you|help with|help you with|\
        i can help you with|i can help with|i can do for you|find something else|let me know|let us know|feel free|feel free to ask|\
        if you need|if you have|other questions|more questions|further questions|any questions|anything|further|anything further|\
        would you like|would you like me|do you want|to place a hold|to reserve|to put a hold|to join the queue|to join the waiting list|\
        you can place a hold|you could place a hold|you may place a hold|you can reserve|you could reserve|you can join the queue|\
        you can ask|ask|at the desk|check back|check again|try again|later|provided its returned on time|if its returned on time|\
        if it comes back on time|on time|other readers|another reader|another member|other members|someone else|someone|a member|\
        a reader|a borrower|borrower|the loan|hours|opening hours|usual|usually|normally|bad timing|how can i help|to say|come in|pop in|\
        come by|drop by|welcome|youre welcome|youre welcome to|more|to|me|us|home|here is|here are|heres|what i found|i found|details|\
        thats|did you mean|assuming you mean|perhaps you mean|if thats of interest|if that interests you|if you are interested|if that would do|\
        if youd prefer|if you fancy|if you would like|as an alternative|alternatively|closest match|the closest|the sequel|its sequel|similar|\
        she enjoys it|he enjoys it|you enjoy it|i can look up|look up|check another title|check another book|another title|another book|\
        something else|exactly|exact|simply|no need|head to|head over to|go to|stay|in the evening|in the morning|in the afternoon|\
        as things stand|im sorry to say|sorry to say|regrettably|at least for now|please check|worth checking|checking again|it may be worth|\
        happy to help|glad to help|no problem|of it|ones|that one|one of them|area|collection|shelves|spot|being|youd|id|ill|\
        current|confirm|i can confirm|system|our system|listed|lists|recorded|status is|either|all day|day|the same day|stop by|visit|\
        whenever you like|whenever suits|grab|get it|get|come|want|wish|like|love|hope|happy|great|good|lovely|enjoy it|the library",
    ),
    (&[Yes], "yes|yep|yeah|sure|certainly|absolutely|good news|great news|youre in luck|you are in luck"),
    (
        &[No],
        "nope|not today|not yet|not right now|not at the moment|not at present|not just yet|afraid not|im afraid not|\
        unfortunately not|sadly not|not just now",
    ),
    (&[Not], "not|never|no longer|without"),
    (&[Verb, Not], "isnt|arent|cant|cannot|dont|doesnt|unable"),
    (&[Will, Not], "wont"),
    (&[Zero], "no|none|neither"),
    (&[Zero, People], "nobody|no one|noone|nobody else|no one else"),
    (&[Only], "only|sole|single|a single|just the"),
    (&[All], "all|every|each|each one|every one"),
    (&[Both], "both"),
    (&[AtLeastOne, Copy], "a copy"),
    (&[Other], "the other|the other one|another|the second|other"),
    (&[First], "first|next|earlier|earliest|soonest|the first one|the next one|at the earliest"),
    (&[Copy], "copy"),
    (&[Copies], "copies"),
    (&[People], "people|person|people long|members|member|readers|reader|patrons|others|other people|borrowers"),
    (&[Of], "of|out of"),
    (
        &[Held],
        "have|has|got|ive got|weve got|hold|holds it|own|owns|stock|carry|in the catalogue|in our catalogue|in the catalog|\
        in our catalog|in our collection|in the collection|part of our collection|in the librarys collection|a book called|called|\
        in the library catalogue|in the librarys catalogue",
    ),
    (&[Not, Held], "havent|hasnt|couldnt find|could not find|cant find|cannot find|didnt find|lack"),
    (
        &[In],
        "available|availability|on the shelf|on shelf|on the shelves|on our shelves|on our shelf|in stock|free|left|there|\
        borrow|borrowed today|be borrowed|to borrow|for borrowing|for loan|for checkout|to check out|check it out|ready|take it|take it home|\
        pick it up|pick up|to pick up|is in|are in|its in|lendable|borrowing|be picked up|be collected|be taken home|dont need one|dont need a hold|wont need a hold|\
        have it in|is back|its back|are back|came back|no need to wait|no wait|waiting for you|straight away|right away",
    ),
    (
        &[In, Shelved],
        "here|on site|in the building|find it|find them|find|youll find|you will find|can be found|shelved|located|sitting",
    ),
    (&[Not, In], "unavailable"),
    (
        &[Out],
        "out|on loan|out on loan|checked out|borrowed|lent|lent out|loaned|loaned out|taken out|with other readers|with readers|hasnt been returned|has not been returned|hasnt come back|has not come back|with a borrower|with the borrower|with its borrower|with someone else|on loans|\
        with another reader|with other members|with another member|with borrowers",
    ),
    (
        &[Due],
        "due|due back|due in|due back in|back|back in|return|be returned|to be returned|returns|expect|when itll return|coming in|due date|return date|due for return|to return|\
        expected back|expected|scheduled|come back|comes back|coming back|when it will be back|when itll be back|when it will be returned|\
        when a copy will be back|when it will return|when it will come back|when it will be available|when it will be available again|a date|confirmed|known|given|set|brought back|due to be returned|due to return|should be back|turn up|due back on",
    ),
    (&[Not, Due], "unknown|uncertain|no date"),
    (
        &[Break, Not, Tell],
        "we cant say|we cant predict|we cannot say|we cannot predict|i cant say|i cant predict|i cannot say",
    ),
    (&[Not, Tell], "hard to say|difficult to say|impossible to say|hard to tell|hard to know"),
    (
        &[Tell],
        "say|know|give|give you|tell|tell you|telling|provide|offer|promise|guarantee|estimate|predict|be sure|be certain|knowing|idea",
    ),
    (&[When], "when|for when|of when|on when|how soon|how long"),
    (
        &[Loan],
        "loans last|loans lasts|loan lasts|lend books for|books are lent for|loan period|loans are|the loan is for|keep it|keep|loans run|loans are for|standard loan",
    ),
    (&[Renew], "renew|be renewed|renewals|renewable"),
    (
        &[Fine],
        "fines|fine|fee|fees|late fees|late fee|late fines|charge fines|charge|charged|overdue fines|overdue fees|fines for late returns|for late returns",
    ),
    (&[Place(1)], "youd be first|you would be first|youd be next|you would be next"),
    (&[Place(2)], "youd be second|you would be second"),
    (&[Place(3)], "youd be third|you would be third"),
    (&[Place(4)], "youd be fourth|you would be fourth"),
    (&[Zero], "empty"),
    (&[Zero, People], "nobodys|no ones"),
    (&[No], "probably not|unlikely|no luck|not quite|afraid so not|not for now|not this week|not before then"),
    (
        &[Out],
        "hasnt brought it back|hasnt returned it|has it out|have them out|spoken for|off the shelf|with another borrower|in use|away",
    ),
    (&[Until], "between|to between|right through|thru"),
    (
        &[Neutral],
        "his|her|their|it could be renewed|it may be renewed|it might be renewed|or returned late|it could be returned late|of course|its a different book|match|closest|nearest|the closest match|if you joined|if you join|if you joined now|\
        if you joined the queue|if you reserved it|a hold placed today|if you placed a hold today|if you placed a hold|unless one is returned early|unless it comes back early|\
        unless one comes back early|up to|allowed|times|from today|from now|any time|anytime|time|way|no way to|i havent reserved anything|\
        it may be a while|it could be a while|it might be a while|there may be a wait|youll have to wait|youll need to wait|a bit of a wait|\
        to have it first|for it|for that one|together|spare|in fact|as it happens|as of|luckily|happily|fortunately|thankfully|sure thing|\
        copy of it|of the book|bookshelf|filed|kept in|kept under|kept on|look in|shelf|catalogue|by that name|doors|head|try|its worth|worth|you might like|you might enjoy|you could try|\
        in case|which is|that is|ie|namely|just one moment|note that|please note|bear in mind|keep in mind|for now|sorry about that",
    ),
    (
        &[Yours],
        "to you|to your|in your|on your|under your|by you|with you|your hold|your reservation|your loan|your request",
    ),
    (
        &[Yours, Out],
        "you have it|you already have it|you have borrowed|you borrowed|you checked|you have checked|you have the|you have our",
    ),
    (&[Place(5)], "youd be fifth|you would be fifth|fifth in line|youd be fifth in line|fifth in the queue"),
    (&[Place(1)], "make you next|make you first|put you next|put you at the front"),
    (
        &[Roughly],
        "estimated|the estimate|estimate for|puts the estimate at|figure on|guess|ballpark|in the region of|sometime|some time",
    ),
    (&[Roughly, Due], "expect it|expect yours|expect to get it|expect to have it"),
    (
        &[In],
        "no waiting needed|no wait needed|no reservation is needed|no reservation needed|no hold is needed|no hold needed|\
        no need to reserve|no need for a hold|be filled|hasnt been borrowed|has not been borrowed|no waiting required|can be checked out|be checked out|be taken out|be lent|go out on loan|your own turn|get it to you",
    ),
    (&[Yes], "go for it|go ahead|no problem at all|thats right|correct|indeed you can|good to go"),
    (&[Out, Until], "loan runs through|loan runs until|loan runs to|loan lasts until"),
    (
        &[Reference],
        "use it in the library|use it here|in library use|reference only|consult it here|consult it in the library",
    ),
    (
        &[Not, Held],
        "turned up nothing|turned up no match|found nothing|nothing called|nothing by that name|no trace of|isnt something we own|isnt one we own|isnt one of ours|not one of ours",
    ),
    (
        &[Held],
        "in the librarys catalog|in the library catalog|part of the collection|among our books|among our titles|part of the librarys collection|in our system|in the system|in our records|in our inventory",
    ),
    (
        &[Waiting],
        "holds pending|pending holds|holds waiting|holds placed|active holds|existing hold|a line|line for it|ahead in the queue|holds ahead|in the hold queue|on the waiting list|on the waitlist",
    ),
    (
        &[Neutral],
        "if you place your own hold|if you request it|if you request it today|if you join the list|if you join the list today|a new hold|\
        a hold placed now|placing a hold now|your own hold|if you put a hold on it|if you place one|if you reserve it now|if you reserve it today|\
        if you put in a hold|if you put a hold on|in demand|in high demand|that isnt guaranteed|its not guaranteed|no guarantees|no promises|\
        not a promise|not a guarantee|of this month|this month|later this month|anywhere|\
        may be able to|might be able to|be able to|able to|something similar|something|my search|if its not renewed|unless it is renewed|\
        unless its renewed|if it is returned on time|if it isnt renewed|assuming it is returned on time|assuming its returned on time|\
        assuming it comes back on time|provided it comes back on time|provided it is returned on time|as long as its returned on time|\
        if theyre returned on time|as scheduled|on schedule|as planned|please try|do try|worth a try|come back then|try then|ask again|\
        thanks for waiting|thanks for checking|for checking|for reaching out|great question|good question|good to hear|nice choice|\
        great pick|good pick|nice pick|happy to|id be happy to|id be glad to|would be happy to|if thats useful|if helpful|if needed|\
        if so|in that case|in the end|after all|at all|at last|as well|too|even|ever|else|nonetheless|nevertheless|\
        the thing is|truth is|honestly|frankly|basically|essentially|technically|specifically|strictly|clearly|obviously|naturally|\
        surely|apparently|evidently|according|per|as per|via|about that|on that|for this|for that|these days|facts show|tell me|\
        fully|if you meant|running|rest assured|dont worry|no worries|not to worry|fear not|never mind|patient|hang on|hang in there|hold on|sit tight|hold tight|\
        if nobody is waiting|if no one is waiting|as long as nobody is waiting|as long as no one is waiting|assuming you place a hold|\
        assuming you place a hold today|was written|this coming|came up|in length|if you place it today|if you place it now|if you place one today|if you place one now|with that title|by that title|of that name|with that name|for a hold placed today|for a new hold|\
        for your book club|for book club|a loan|soon|titles|items|at once|at a time|at any one time|maximum|the limit|limit|provided nobody is waiting|\
        provided no one is waiting|provided no one else is waiting|for them|the wait|books for",
    ),
    (
        &[Overdue],
        "overdue|overdue loan|should have been returned|should have come back|should have been back|late|past due|past its due date",
    ),
    (
        &[Waiting],
        "waiting|queue|in the queue|in line|waiting list|waitlist|holds|reservations|ahead of you|before you|ahead|in front of you|queuing|queued|\
                waiting in line|waiting in the queue|waiting on the list|on the list|wait list|requests|existing holds|holds on it|holds queue|hold queue",
    ),
    (
        &[Waiting, ForOthers],
        "for another member|for another reader|for another borrower|for someone|for a member|for a reader|for a borrower|for other|\
        for someone else|for somebody else|for somebody|for another patron|for another person|for someone elses hold|for someones hold|for another members hold|for a hold",
    ),
    (
        &[Reserved],
        "have reserved it|has reserved it|have already reserved it|has already reserved it|have holds on it|has a hold on it|\
        have requested it|has requested it|have asked for it|has asked for it|have placed holds|has placed a hold",
    ),
    (&[SetAside], "set aside|put aside|on the hold shelf|being held|held|reserved|on hold|being kept"),
    (
        &[Roughly],
        "around|about|roughly|approximately|estimate is|best estimate|our estimate|an estimate|best guess|or so|near|close to",
    ),
    (
        &[Place(1)],
        "first in line|next in line|first in the queue|next in the queue|put you first|put you first in line|front of the queue",
    ),
    (&[Place(2)], "second in line|second in the queue|youd be second in line|you would be second in line"),
    (&[Place(3)], "third in line|third in the queue|youd be third in line|you would be third in line"),
    (&[Other], "a second|a second copy"),
    (
        &[Yes],
        "today is fine|today works|that works|today it is|you bet|happily yes|lucky you|by all means|definitely|yup|good timing|perfect timing",
    ),
    (
        &[In],
        "take|take out|take it out|take one|take home|take away|check out|check one out|collect|collect it|lend|lend it|lend you|to lend|\
        waiting in|waiting on|waiting at|ready to go|yours for the taking|yours to borrow|on hand|to hand|at hand|\
        neednt wait|dont need to wait|dont have to wait|wont have to wait|wont need to wait|no waiting|without waiting|immediately|\
        have one in|copy in|copies in|reach you|reaches you|get to you|your turn|youll see it|pick one up|grab it|grab one|grab a copy|borrowable|\
        up for grabs|yours|go home with you|a choice of|choose from|take your pick",
    ),
    (
        &[Out],
        "has it at the moment|has it right now|has it just now|has it now|have all of our copies|have all our copies|have them all|all gone|\
        taken|in circulation|issued|signed out|borrowed it|has borrowed it|have borrowed them|being read|being borrowed|with a reader|\
        with a member|with another patron|with other patrons|with other borrowers|with somebody else|with somebody|with someone|with other people",
    ),
    (
        &[Due],
        "returned|is returned|returning|expecting|expects|anticipate|anticipated|loan ends|loans ends|loan runs out|falls due|comes due|\
        due dates|due back then|come in again|comes in|coming home|slated|returns to us|back on the shelf|back on the shelves",
    ),
    (
        &[Held],
        "found|i found one|library holds|the library holds|titled|entitled|a book titled|a book named|we hold|holds a copy|stocks|carries|catalogued|on our catalogue|in our holdings|on file",
    ),
    (&[Held], "held by the library"),
    (&[In], "offer you"),
    (
        &[Not, Held],
        "could not locate|couldnt locate|dont see|do not see|cant see|no record of|no sign of|no listing for|no match for|not listed|isnt listed|\
        no results for|no entry for|nothing titled",
    ),
    (&[Now], "this minute|for the moment|for the time being|this moment|at this moment|as we speak|as of now"),
    (&[Today], "this afternoon|this morning"),
    (
        &[Hedge],
        "ought to|hopefully|possibly|perhaps|maybe|most likely|all being well|with luck|with any luck|if all goes well|fingers crossed",
    ),
    (&[Loan], "the loan period|the loan period is|lending period|loan length"),
    (
        &[Break],
        "yet again|therefore|meaning|which means|that means|thus|otherwise|or|after|once|given that|seeing as|even so|that said",
    ),
    (
        &[Neutral],
        "if you place a hold|if you place a hold now|if you place a hold today|if you reserve it|if you reserve|if you join the queue|place a hold|\
        placing a hold|a hold|a hold of your own|a reservation|making a reservation|put a hold on it|put a hold on|to reserve it|reserve it|\
        shall i|can i|should i|to join|you can join|join the queue|join the waiting list|youre welcome to place a hold|a hold would|\
        you could put a hold|you can put a hold|if youd like to|if you wish|if you dont mind waiting|if you can wait|if you are happy to wait|\
        if youre happy to wait|we keep|you keep|is kept|are kept|lives|live|bring it to the desk|take it to the desk|the desk|front desk|\
        the staff|staff|librarian|a librarian|about other ways|ways|getting it|suggest a purchase|suggest it|suggest|about ordering it|\
        about getting it|ask about|asking about|sorry about|how about|what about|thats only an estimate|that is only an estimate|\
        that is an estimate|thats an estimate|this is an estimate|thats just an estimate|this is only an estimate|just an estimate|\
        youll have to wait a bit|you will have to wait|you will need to wait|have to wait|need to wait|a wait|a short wait|a little|a bit|\
        bad news|tough luck|hard luck|bad luck|alas|ah|aw|oof|hmm|ok|okay|alright|right|dear|regret|i regret|we regret|regret to say|\
        apology|my apologies|disappoint|disappointing|disappointment|shame|pity|a shame|a pity|glad|pleased|delighted|pleasure|gladly|\
        wonderful|excellent|fantastic|brilliant|perfect|nice|terrific|superb|super|splendid|popular|classic|favourite|favorite|beloved|\
        choice|a good read|a great read|story|very|quite|rather|pretty|fairly|truly|certain|firm|reliable|definite|specific|precise|\
        particular|actual|official|officially|entire|whole|same|such|somebody|somebody else|patron|another patron|who|whoever|him|she|he|\
        my|mine|ours|yourself|myself|youre|im|am|it is|its place|place is|location|position|spot is|code|mark|label|labelled|labeled|\
        call mark|class mark|classmark|number|over in|along|among|amongst|within|into|onto|item|volume|work|edition|thing|matter|case|\
        answer|question|query|enquiry|inquiry|request is|news|update|result|results|search|searched|checked|checking|check|looked|looking|\
        looks|see|seems|seem|appears|appear|showing|shown|says|indicate|indicates|record|entry|listing|catalog|database|list|\
        short answer|in short|in brief|to be clear|to be precise|for your information|fyi|just so you know|by the way|as for|regarding|\
        as to|on the bright side|the bad news is|think|believe|understand|know that|mention|noting|remember|keep an eye|calendar|diary|\
        mark your calendar|mark your diary|pencil in|plan|best|best bet|bet|chance|option|options|idea is|recommend|advise|encourage|\
        fancy|prefer|interested|interest|need|needs|care|mind|suit|suits|convenient|convenience|wanted|hoping|hopes|asked|asking|\
        help yourself|help|assist|kindly|cheers|thank|patience|understanding|goodbye|bye|have a great day|have a nice day|have a good day|\
        have a lovely day|take care|good luck|drop in|pop by|pop round|pop along|swing by|call in|come along|come on in|come and|step|\
        head straight to|straight|make your way|go and|whenever|when you like|when youre ready|when you come in|when you visit|\
        next time|one each|where|between them|of them|of these|of those|of ours|overall|\
        combined|grand total|morning|afternoon|evening|daily|sharp|runs|run|lasts|late opening|regular|normal|standard|as usual|as always",
    ),
    (
        &[Reference],
        "reference|for reference|read it here|read here|read it in the library|read in the library|\
        for reading in the library|for use in the library|library use|stays in the library|on the premises|non circulating|in library reading|available to read in the library|to read in the library|be read in the library|\
        be read here|be read on the premises|consult it on site|use|read|view|reading|consult|browse|look at|non lending|doesnt circulate|does not circulate|\
        inside the library only|inside the library|while youre here|available to consult|to consult|stay in the building|stay in the library|for consultation|in the library only|\
        read in the building|use it in the building|browse it|consult it|in house use|here in the library|to read here|read it in the librarys",
    ),
    (&[Open], "open|opens|opening"),
    (&[First, Open], "reopen|reopens|open again"),
    (&[Close], "close|closes|closing|shut at|shuts"),
    (&[Closed], "closed|shut|closure"),
    (&[Until], "until|till|til|through"),
    (&[Except], "except|except for|apart from"),
    (&[Today], "today|todays|tonight|this evening"),
    (&[Tomorrow], "tomorrow|tomorrows"),
    (&[Now], "now|right now|just now|currently|at the moment|at present|presently|at this time|yet"),
    (&[Will], "will|itll|youll|again"),
    (&[Hedge], "should|may|might|could|would|likely|probably"),
    (&[By], "by"),
    (&[Weekdays], "weekdays|weekday"),
    (&[Weekend], "weekend|weekends"),
];

/// With no facts to check against, an answer may use none of these.
pub const CLAIMS: &str = "available|unavailable|in stock|on loan|checked out|is out|are out|its out|is in|its in|are in|shelf|shelves|aisle|section|\
    floor|due|overdue|copy|copies|we have|weve got|we do have|we dont have|we do not have|we havent|we own|we hold|we stock|we carry|we offer|\
    library has|our collection|can borrow|could borrow|may borrow|pick it up|collect it|reserved|renewed|cancelled|canceled|placed|extended|\
    returned|lent|added you|set aside|put aside|on hold|waiting|queue|waived|booked|ordered|registered|signed you|open|opens|opening|reopen|reopens|close|closes|closing|closed|shut|on order|carry|the library is|the library will|\
    fines|a fine|your fine|fee|fees|owe|cost|costs|charge|is free|are free|dollars|pounds|euros|cents|pence|be back|your account|your card|your loan|\
    your loans|all set|all yours|sorted|taken care of|i have put|ive put|days|weeks|catalogue|catalog|withdrawn|stock|stocked|loan|loans|hold|holds|\
    borrowed|lend|lending|reservation|circulation|the collection|our records|our system|missing|lost|we dont|we do not";

/// A sentence that begins so only offers help, and may speak of availability without asserting any.
pub const OFFERS: &str = "i can help|i can check|i can look|i can search|i can tell you|i can find|i can assist|im here to|i am here to|\
    how can i|how may i|what can i|let me know|just let me know|feel free|ask me|just ask|you can ask|is there|ill do my best|are you looking|\
    would you like|do you need|do you want|which book|what book|tell me";
/// Not even an offer may use these.
pub const DEEDS: &str =
    "reserved|renewed|cancelled|canceled|placed|waived|booked|ordered|we have|owe|that we|that it|that its|that the";
