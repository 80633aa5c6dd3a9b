//! One row's cells, read as the values that its fields hold. An error is the reason to reject the row.

use super::{headings::Field, layout::Layout};
use crate::formats::{Row, Table, UNREADABLE, split_list};
use crate::operations::edited_fields::MAX_FIELD_CHARS;
use crate::values::{Barcode, Day, IsbnCell, Money, WrittenDate, text};

/// What exports and people write for "no value".
const BLANKS: [&str; 11] = ["-", "--", "—", "na", "n/a", "#n/a", "nan", "null", "none", "0000-00-00", "=\"\""];
const YES: &str = "yes y true x 1 si sim oui ja vero verdadero verdadeiro vrai wahr";
const NO: &str = "no n false 0 nao non nein falso faux falsch";

pub struct Cells<'a> {
    pub layout: &'a Layout,
    row: &'a Row,
    pub warnings: Vec<String>,
}

impl<'a> Cells<'a> {
    pub fn new(layout: &'a Layout, row: &'a Row) -> Self {
        Self { layout, row, warnings: Vec::new() }
    }

    /// Whether a cell that will be stored is not valid in the file's encoding. A subject or a summary can be
    /// done without.
    pub fn is_garbled(&self) -> bool {
        let garbled = |at: &usize| self.row.cells.get(*at).is_some_and(|cell| cell.contains(UNREADABLE));
        (0..self.row.cells.len()).any(|at| garbled(&at))
            && Field::all_in(self.layout.kind).any(|field| {
                !matches!(field, Field::Subjects | Field::Summary) && self.layout.columns_of(field).iter().any(garbled)
            })
    }

    /// Refuses a row whose cells have slid out of their columns.
    pub fn check_shape(&self) -> Result<(), String> {
        let (Table::Delimited(delimiter), Some(header)) = (&self.layout.table, &self.layout.header) else {
            return Ok(());
        };
        let width = header.cells.len();
        if self.row.cells.len() > self.layout.usual_width() {
            let delimiter = char::from(*delimiter);
            return Err(format!(
                "it has more cells than the header; a value with {delimiter:?} in it needs quotation marks"
            ));
        }
        let swallows_rows = |cell: &str| {
            cell.contains('\n') && cell.bytes().filter(|byte| byte == delimiter).count() + 1 >= width.max(3)
        };
        match [Field::Title, Field::Author, Field::Name]
            .into_iter()
            .flat_map(|field| self.raw(field))
            .any(swallows_rows)
        {
            true => Err("a quotation mark that is left open runs on into the next rows".to_owned()),
            false => Ok(()),
        }
    }

    /// A spreadsheet's closing row of sums.
    pub fn is_totals(&self) -> bool {
        let mut filled = self.row.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
        let labelled = |cell: &str| {
            cell.len() < 14
                && text::listed("total totals grandtotal sum summe totale totaux", &text::fold(cell).replace(' ', ""))
        };
        filled.next().is_some_and(labelled)
            && filled.all(|cell| cell.parse::<f64>().is_ok())
            && self.isbns().isbns.is_empty()
    }

    /// The field's cells that hold something, best first.
    pub fn raw(&self, field: Field) -> impl Iterator<Item = &'a str> + use<'a> {
        let row = self.row;
        let keeps_blanks = self.layout.verbatim || matches!(field, Field::Title | Field::LastName | Field::FirstName);
        let is_blank = move |cell: &str| {
            cell.is_empty() || (!keeps_blanks && BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell)))
        };
        self.layout
            .columns_of(field)
            .iter()
            .filter_map(move |&at| row.cells.get(at))
            .map(|cell| cell.trim())
            .filter(move |cell| !is_blank(cell))
    }

    /// The heading of the column that `raw` takes its first value from.
    pub fn heading(&self, field: Field) -> &'a str {
        let filled = |at: &&usize| self.row.cells.get(**at).is_some_and(|cell| !cell.trim().is_empty());
        self.layout.columns_of(field).iter().find(filled).map_or("", |&at| self.layout.heading(at))
    }

    pub fn text(&self, field: Field) -> Result<Option<String>, String> {
        match self.raw(field).next() {
            Some(cell) if cell.len() > MAX_FIELD_CHARS && cell.chars().count() > MAX_FIELD_CHARS => {
                Err(format!("its {field} is longer than the limit of {MAX_FIELD_CHARS} characters"))
            }
            cell => Ok(cell.and_then(text::cleaned)),
        }
    }

    /// Text that a spreadsheet may have taken for a number: `="00123"` and `123.0` are `00123` and `123`.
    pub fn code(&self, field: Field) -> Result<Option<String>, String> {
        Ok(self
            .text(field)?
            .map(|code| if self.layout.verbatim { code } else { without_number_dress(&code).to_owned() }))
    }

    pub fn barcodes(&self, field: Field) -> Result<Vec<Barcode>, String> {
        let Some(cell) = self.raw(field).next() else { return Ok(Vec::new()) };
        if self.layout.verbatim {
            return Ok(vec![cell.parse()?]);
        }
        let rounded = |code: &str| code.replace(',', ".").parse::<f64>().is_ok() && code.to_uppercase().contains("E+");
        if rounded(cell) {
            return Err(format!(
                "a spreadsheet rounded its {field} to {cell}; format the column as text, and export again"
            ));
        }
        let codes = cell.split(['|', ';', ',', '<', '>', '\n']).map(str::trim).filter(|code| !code.is_empty());
        codes.map(|code| without_number_dress(code).parse()).collect()
    }

    pub fn list(&mut self, field: Field) -> Vec<String> {
        let mut items = Vec::new();
        for cell in self.raw(field) {
            match self.layout.verbatim {
                true => items.extend(split_list(cell)),
                false if cell.contains(['|', ';', '<']) => {
                    items.extend(cell.split(['|', ';', '<']).map(|item| item.trim_end_matches('>').to_owned()))
                }
                false if text::listed("tags genres keywords categories", &text::fold(self.heading(field))) => {
                    items.extend(cell.split(',').map(str::to_owned));
                }
                false => items.push(cell.to_owned()),
            }
        }
        if items.iter().any(|item| item.contains(UNREADABLE)) {
            self.warnings.push("a subject is not valid text in the file's encoding, and was left out".to_owned());
        }
        let readable = items.iter().filter(|item| !item.contains(UNREADABLE) && item.len() <= MAX_FIELD_CHARS);
        let mut items: Vec<String> = readable.filter_map(|item| text::cleaned(item)).take(200).collect();
        text::dedup(&mut items);
        items
    }

    pub fn isbns(&self) -> IsbnCell {
        let mut all = IsbnCell::default();
        for cell in self.raw(Field::Isbn) {
            // Calibre lists every kind of identifier in one cell, as "isbn:…,goodreads:…".
            let tagged = cell
                .split(',')
                .all(|part| part.split_once(':').is_some_and(|(tag, _)| tag.starts_with(char::is_lowercase)));
            for part in if tagged {
                cell.split(',').filter_map(|part| part.trim().strip_prefix("isbn:")).collect()
            } else {
                vec![cell]
            } {
                let read = IsbnCell::read(part);
                all.isbns.extend(read.isbns);
                all.rounded |= read.rounded;
            }
        }
        text::dedup(&mut all.isbns);
        all
    }

    pub fn flag(&self, field: Field) -> Result<Option<bool>, String> {
        let read = |cell: &str| {
            flag(cell).ok_or_else(|| format!("its {field}, \"{}\", is neither yes nor no", text::excerpt(cell, 30)))
        };
        self.raw(field).next().map(read).transpose()
    }

    /// A whole number, however a spreadsheet wrote it. Yes is one.
    pub fn count(&self, field: Field) -> Result<Option<usize>, String> {
        let read = |cell: &str| {
            // "1,000" and "1.000" could each be one or a thousand.
            let grouped = cell
                .rsplit_once(['.', ','])
                .is_some_and(|(_, end)| end.len() == 3 && end.bytes().all(|b| b.is_ascii_digit()));
            let number = text::narrow(cell)
                .replace(',', ".")
                .parse::<f64>()
                .ok()
                .filter(|n| n.fract() == 0.0 && *n >= 0.0 && !grouped);
            let number = number.map(|number| number as usize).or(flag(cell).map(usize::from));
            number.ok_or_else(|| format!("its {field}, \"{}\", is not a whole number", text::excerpt(cell, 30)))
        };
        self.raw(field).next().map(read).transpose()
    }

    pub fn day(&self, field: Field) -> Result<Option<Day>, String> {
        let read = |cell: &str| {
            let day = WrittenDate::read_cell(cell).and_then(|date| date.in_order(self.layout.date_order(field)));
            day.ok_or_else(|| {
                format!("its {field} date, \"{}\", is not a date such as 2026-10-19", text::excerpt(cell, 30))
            })
        };
        self.raw(field).next().map(read).transpose()
    }

    /// An amount that can't be read costs a warning, not the row.
    pub fn money(&mut self, field: Field) -> Option<Money> {
        let cell = self.raw(field).next()?;
        let (sign, amount) = cell.strip_prefix('-').map_or((1, cell), |amount| (-1, amount));
        let amount = amount.trim_matches(|c: char| c.is_alphabetic() || c == ' ').parse::<Money>();
        let left_out = |_| {
            format!("its {field}, \"{}\", is not an amount such as 3.50, and was left out", text::excerpt(cell, 30))
        };
        let amount = amount.map_err(|why| self.warnings.push(left_out(why))).ok()?;
        Some(Money(sign * amount.0))
    }

    pub fn is_marked_reference(&self) -> bool {
        self.layout
            .reference_if
            .iter()
            .any(|(at, value)| text::fold(self.row.cells.get(*at).map_or("", String::as_str)) == *value)
    }
}

pub fn flag(cell: &str) -> Option<bool> {
    let word = text::fold(without_number_dress(cell));
    text::listed(YES, &word).then_some(true).or(text::listed(NO, &word).then_some(false))
}

pub fn without_number_dress(code: &str) -> &str {
    let code = code.strip_prefix("=\"").and_then(|code| code.strip_suffix('"')).unwrap_or(code);
    code.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(code)
}
