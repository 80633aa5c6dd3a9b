//! XLSX, XLS and ODS. A small file can stand for any number of cells, so none is read past its allowance.

mod ods;
mod rows;

use std::io::{self, BufReader, Read};

use calamine::{Data, Reader, Sheet, SheetVisible, Xls, XlsError, XlsOptions, Xlsx};
use zip::ZipArchive;

use self::rows::Rows;
use super::{OnEach, Row, Source, Table, source::Reading};
use crate::error::{Error, Result};

/// An XLS file is read whole, with a place for every empty cell between two filled ones.
const MAX_XLS_CELLS: usize = 6_000_000;

type Archive = ZipArchive<BufReader<Reading>>;

enum Workbook {
    Xlsx(Box<Xlsx<BufReader<Reading>>>),
    Xls(Box<Xls<BufReader<Reading>>>),
    Ods(Archive),
}

pub fn sheets(source: &Source) -> Result<Vec<Table>> {
    let visible = |sheets: &[Sheet]| {
        sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| sheet.name.clone()).collect()
    };
    let names: Vec<String> = match open(source)? {
        Workbook::Xlsx(workbook) => visible(workbook.sheets_metadata()),
        Workbook::Xls(workbook) => visible(workbook.sheets_metadata()),
        Workbook::Ods(mut archive) => ods::visible_sheets(source, &mut archive)?,
    };
    Ok(names.into_iter().map(Table::Sheet).collect())
}

pub fn each_row(source: &Source, sheet: &str, visit: OnEach<Row>) -> Result<()> {
    let mut rows = Rows::new(source, visit);
    match open(source)? {
        Workbook::Xlsx(mut workbook) => {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| source.malformed(error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| source.malformed(error))? {
                let (row, column) = cell.get_position();
                if rows.put(row as usize, column as usize, as_text(&cell.get_value().clone().into()))?.is_break() {
                    return Ok(());
                }
            }
        }
        Workbook::Xls(mut workbook) => {
            let range = workbook.worksheet_range(sheet).map_err(|error| source.malformed(error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if rows.put(top as usize + row, left as usize + column, as_text(value))?.is_break() {
                    return Ok(());
                }
            }
        }
        Workbook::Ods(mut archive) => return ods::each_row(source, &mut archive, sheet, rows),
    }
    rows.end_row(1).map(drop)
}

fn open(source: &Source) -> Result<Workbook> {
    let Ok(mut archive) = ZipArchive::new(source.bytes()) else {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_XLS_CELLS;
        return match Xls::new_with_options(source.bytes(), options) {
            Err(XlsError::CellLimitExceeded { .. }) => {
                let why =
                    "its sheets span more than the limit of 6 million cells; delete any stray value far from the rest";
                Err(source.malformed(why).into())
            }
            opened => Ok(Workbook::Xls(Box::new(opened.map_err(|error| broken(source, error))?))),
        };
    };
    if source.is_size_checked.get().is_none() {
        check_size(source, &mut archive)?;
        source.is_size_checked.set(()).ok();
    }
    match archive.index_for_name(ods::CONTENT) {
        Some(_) => Ok(Workbook::Ods(archive)),
        None => Ok(Workbook::Xlsx(Box::new(Xlsx::new(source.bytes()).map_err(|error| broken(source, error))?))),
    }
}

/// The directory states each part's size, however the part was written. Unpacking it shows that it is no more.
fn check_size(source: &Source, archive: &mut Archive) -> Result<()> {
    let parts = 0..archive.len();
    let stated = |at| archive.by_index_raw(at).map(|part| (part.size(), part.compressed_size()));
    let sizes: Vec<(u64, u64)> = parts.map(stated).collect::<Result<_, _>>().map_err(|error| broken(source, error))?;
    let total = sizes.iter().fold(0, |total: u64, (size, _)| total.saturating_add(*size));
    if total > rows::allowance(source.size()) || sizes.iter().any(|&(size, packed)| size > rows::allowance(packed)) {
        return Err(rows::too_large(source));
    }
    for (at, (size, _)) in sizes.into_iter().enumerate() {
        let part = archive.by_index(at).map_err(|error| broken(source, error))?;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(|error| broken(source, error))? > size {
            return Err(broken(source, "a part is larger than it says"));
        }
    }
    Ok(())
}

fn broken(source: &Source, why: impl std::fmt::Display) -> Error {
    source.malformed(format!("it is not a whole XLSX, XLS or ODS workbook without a password ({why})")).into()
}

fn as_text(value: &Data) -> String {
    match value {
        Data::DateTime(moment) if !moment.is_duration() => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        // What is left of binary fractions, as in 7.1000000000000005, is not part of the number.
        Data::Float(number) if number.fract() != 0.0 => ((number * 1e8).round() / 1e8).to_string(),
        other => other.to_string(),
    }
}
