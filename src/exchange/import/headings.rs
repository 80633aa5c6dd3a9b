//! The one table of column names: Goodreads, LibraryThing, Libib, Calibre, StoryGraph, Koha, MARC tags,
//! and plain words in English, Spanish, Portuguese, French, German and Italian.

use crate::values::{text, word_enum};

word_enum! {
    #[derive(Default)]
    Kind {
        #[default]
        Titles = "titles",
        Members = "members",
        Loans = "loans",
        Holds = "holds",
    }
}

macro_rules! fields {
    ($($field:ident = $word:literal in $kinds:literal: $names:literal,)+) => {
        word_enum! {
            Field { $($field = $word,)+ }
        }

        /// Each field, the initials of the kinds of file that have it, and its other names, best first.
        const FIELDS: &[(Field, &str, &str)] = &[$((Field::$field, $kinds, $names),)+];
    };
}

// Names are folded and written without spaces.
fields! {
    Title = "title" in "tlh": "booktitle titleofbook titles titulo titre titel titolo buchtitel x245ab 245ab x245a 245a \
        maintitle itemtitle bookname titulodellibro titulodolivro nomedolivro nombredellibro titredulivre book obra libro \
        livro livre buch ouvrage",
    Subtitle = "subtitle" in "t": "subtitulo soustitre untertitel sottotitolo x245b 245b",
    Author = "author" in "tlh": "authors primaryauthor creators creator authorname bookauthor writer autor autores autora \
        auteur auteurs autore autori autoren autorin verfasser x100a 100a authorlf authorsort x245c 245c by",
    OtherAuthors = "other_authors" in "t": "additionalauthors secondaryauthor coauthor coauthors author2 author3 coautor",
    Isbn = "isbn" in "tlh": "isbn13 isbn10 isbns ean ean13 eanisbn13 upcisbn10 isbnuid isn x020a 020a isbnissn isbnean \
        isbnnumber isbnno isbnnr codigoisbn codiceisbn identifiers",
    Year = "year" in "t": "yearpublished publicationyear yearofpublication publishedyear pubyear published publishdate \
        publisheddate publicationdate datepublished pubdate copyrightdate copyright originalpublicationyear x008dateone \
        ano anodepublicacion anodepublicacao anodeedicion annee anneedepublication datedeparution datedepublication jahr \
        erscheinungsjahr anno annodipubblicazione date",
    Publisher = "publisher" in "t": "publishers publishercode editorial editora editeur verlag editore casaeditrice",
    Imprint = "imprint" in "t": "publication",
    Edition = "edition" in "t": "editionstatement edicion edicao auflage ausgabe edizione",
    Volume = "volume" in "t": "vol volumen tome tomo band",
    Series = "series" in "t": "seriestitle seriesname serie reihe collana saga colecao coleccion",
    SeriesNumber = "series_number" in "t": "seriesindex seriesno numberinseries seriesposition",
    Language = "language" in "t": "languagecode languages lang idioma langue sprache lingua",
    Medium = "medium" in "t": "format binding media mediatype materialtype gmd formato soporte support medienart supporto",
    Audience = "audience" in "t": "agegroup agerange readinglevel publico public zielgruppe pubblico",
    Subjects = "subjects" in "t": "subject genre genres tags keywords category categories topic x650a materia materias \
        tema temas genero assunto assuntos categoria sujet sujets schlagwort schlagworte schlagworter thema soggetto \
        soggetti genere argomento",
    VariantTitles = "variant_titles" in "t": "varianttitle originaltitle alternativetitle othertitle titulooriginal \
        titreoriginal originaltitel titolooriginale",
    Summary = "summary" in "t": "synopsis blurb description abstract annotation plot x520a 520a resumen sinopsis resumo \
        sinopse resume zusammenfassung klappentext beschreibung descripcion descricao descrizione trama",
    ReadingAge = "reading_age" in "t": "interestage ages x521a 521a",
    Extent = "extent" in "t": "physicaldescription collation pages numberofpages pagecount x300a 300a",
    ClassNumber = "class_number" in "t": "x082a 082a",
    Upc = "upc" in "t": "x024a 024a",
    Links = "links" in "t": "x856u 856u",
    Issue = "issue" in "t": "enumchron",
    Record = "record" in "t": "bookdeskrecord recordid biblionumber bookid sourceid id uuid",
    Work = "bookdesk_work" in "t": "",
    Copies = "copies" in "t": "ownedcopies numberofcopies noofcopies totalcopies copycount numcopies quantity qty stock \
        ejemplares numerodeejemplares nodeejemplares cantidad copias exemplares numerodeexemplares nodeexemplares \
        quantidade qtd qtde exemplaires nombredexemplaires quantite exemplare anzahl copie numerocopie esemplari quantita",
    Owned = "owned" in "t": "",
    OnLoan = "on_loan" in "t": "checkedout loaned lent out copiesout copiesonloan borrowed issued prestados prestado \
        emprestados emprestado empruntes emprunte ausgeliehen entliehen inprestito",
    Barcode = "barcode" in "tlh": "barcodes itembarcode copybarcode barcodenumber barcodeno accessionnumber accessionno accession \
        itemcode itemid copyid codigodebarras codigobarras exemplarcod tombo codebarres codebarre codeabarres strichcode \
        mediennummer inventarnummer codiceabarre inventario",
    Status = "status" in "t": "copystatus itemstatus lendingstatus availability estado situacao statut stato",
    Reference = "reference" in "t": "referenceonly notforloan",
    ItemType = "item_type" in "t": "itype",
    Shelf = "shelf" in "t": "location shelvinglocation section room ubicacion estante estanteria localizacao prateleira \
        emplacement localisation rayon standort regal scaffale ubicazione",
    Branch = "branch" in "t": "homebranch sucursal zweigstelle",
    ShelfMark = "shelf_mark" in "t": "callnumber callno itemcallnumber callitem callbiblio classmark shelflocation \
        classification othercallnumber deweydecimal dewey ddc signatura clasificacion classificacao numerodechamada cote \
        signatur collocazione segnatura",
    Price = "price" in "t": "replacementprice replacementcost cost precio preco prix preis prezzo",
    Due = "due" in "tl": "dueback duedate datedue dueon returnby returndate lendingend vencimiento fechadevencimiento \
        fechadedevolucion devolucion vencimento datadedevolucao devolucao echeance datederetour retour fallig falligam \
        falligkeit ruckgabe ruckgabedatum scadenza datadiscadenza",
    LentOn = "lent_on" in "tl": "loandate lent dateout checkoutdate checkedouton issuedate dateissued borrowedon dateborrowed \
        lendingstart fechadeprestamo datadeemprestimo datedemprunt datedepret ausleihdatum dataprestito",
    Card = "card" in "tmlh": "cardnumber cardno librarycard librarycardnumber membercard memberid membernumber memberno \
        membershipnumber patronid patronbarcode borrowerid carne carnet tarjeta numerodesocio cartao carteirinha \
        matricula carte numerodecarte ausweis ausweisnummer lesernummer tessera numerotessera",
    Name = "name" in "tmlh": "fullname membername member borrower borrowername borrowedby lentto loanedto patron \
        patronname lendingpatron reader nombrecompleto nombre socio lector nomecompleto nome leitor nomcomplet nom \
        emprunteur lecteur leser lettore utente",
    FirstName = "first_name" in "m": "givenname forename prenom vorname primeironome",
    LastName = "last_name" in "m": "surname familyname apellido apellidos sobrenome apelido nomdefamille nachname cognome",
    Email = "email" in "m": "emailaddress mail correo correoelectronico courriel adresseemail emailadresse",
    Phone = "phone" in "m": "phonenumber telephone tel mobile cell telefono telefone celular movil portable telefon \
        handy cellulare",
    Address = "address" in "m": "address1 street address2 city town zipcode zip postcode postalcode direccion endereco \
        adresse ville strasse plz ort indirizzo citta",
    Category = "category" in "m": "categorycode membertype patrontype type categoria categorie kategorie",
    Expires = "expires" in "m": "expiry expirydate dateexpiry expiration expirationdate expireson validuntil caducidad \
        validade gultigbis scadenza",
    Blocked = "blocked" in "m": "debarredcomment debarred",
    Guardian = "guardian" in "m": "guardiancard guarantorid parentguardian parentorguardian",
    KeepsHistory = "keeps_history" in "m": "",
    Balance = "balance" in "m": "owed amountowed finesowed",
    Note = "note" in "tm": "notes copynote itemnotes borrowernotes observacaodoexemplar observaciones observacoes \
        remarques bemerkung",
    Returned = "returned" in "l": "datereturned returnedon checkedin devuelto devolvido rendu zuruckgegeben restituito",
    Renewals = "renewals" in "l": "renewalscount timesrenewed",
    PlacedOn = "placed_on" in "h": "placed holddate reservedate datereserved requested requestdate fechadereserva \
        datadareserva datedereservation vorgemerktam dataprenotazione date",
    Position = "position" in "h": "priority queueposition",
    PickupBy = "pickup_by" in "h": "",
    NotNeededAfter = "not_needed_after" in "h": "expirationdate",
    Suspended = "suspended" in "h": "suspend",
    ResumeOn = "resume_on" in "h": "suspenduntil",
    ThisEdition = "this_edition" in "h": "",
}

/// A list of books may call its title column this.
const NAME_AS_TITLE: &str = "name nombre nome nom";
/// A list of members may call its card column this.
const ID_AS_CARD: &str = "barcode id number no";

impl Field {
    pub fn all_in(kind: Kind) -> impl Iterator<Item = Self> {
        FIELDS.iter().filter(move |(_, kinds, _)| kinds.contains(&kind.word()[..1])).map(|&(field, ..)| field)
    }

    /// The field that a column of this name holds, and how far down that field's names it is.
    pub fn named(heading: &str, kind: Kind) -> Option<(Self, usize)> {
        let key = key(heading);
        let rank = |&(field, kinds, names): &(Self, &str, &str)| {
            let own = field.word().replace('_', "");
            let rank = [own.as_str()].into_iter().chain(text::words(names)).position(|name| name == key)?;
            kinds.contains(&kind.word()[..1]).then_some((field, rank))
        };
        match kind {
            Kind::Titles if text::listed(NAME_AS_TITLE, &key) => Some((Self::Title, 100)),
            Kind::Members if text::listed(ID_AS_CARD, &key) => Some((Self::Card, 100)),
            _ => FIELDS.iter().find_map(rank),
        }
    }

    /// Whether every column that names it is read, rather than only the best.
    pub fn gathers(self) -> bool {
        matches!(self, Self::Isbn | Self::Subjects | Self::OtherAuthors | Self::Address | Self::VariantTitles)
    }

    /// Whether a lesser column stands in where the best is empty.
    pub fn falls_back(self) -> bool {
        matches!(self, Self::Year | Self::Author | Self::ShelfMark | Self::Phone | Self::Blocked | Self::Series)
    }

    pub fn is_date(self) -> bool {
        use Field::*;
        matches!(self, Due | LentOn | Expires | PlacedOn | PickupBy | NotNeededAfter | ResumeOn)
    }
}

/// A heading as the table writes it. "Author(s)" is "authors", and "Price (£)" is "price".
pub fn key(heading: &str) -> String {
    let remark = heading.find('(').filter(|&at| at > 0 && !heading[at..].to_lowercase().starts_with("(s)"));
    text::fold(&heading[..remark.unwrap_or(heading.len())]).replace(' ', "")
}
