//! XLSX, XLS and ODS.

use std::{fs::File, io::BufReader};

use calamine::{Data, Ods, Reader, SheetVisible, Sheets, Xls, Xlsx};

use super::{Row, Source, Table, Visit};
use crate::error::{Result, refuse};

/// A small file can unpack to any size, and its texts are held in memory.
const MAX_UNPACKED_BYTES: u128 = 1 << 30;

pub fn sheets(source: &Source) -> Result<Vec<Table>> {
    let workbook = open(source)?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    Ok(visible.map(|sheet| Table::Sheet(sheet.name.clone())).collect())
}

pub fn each_row(source: &Source, sheet: &str, visit: Visit<Row>) -> Result<()> {
    let mut workbook = open(source)?;
    let mut row = Row::default();
    let mut take = |(at_row, column): (u32, u32), value: &Data| -> Result<bool> {
        let number = at_row as usize + 1;
        if number != row.number && visit(std::mem::replace(&mut row, Row { number, cells: Vec::new() }))?.is_break() {
            return Ok(false);
        }
        if *value != Data::Empty {
            row.cells.resize(column as usize, String::new());
            row.cells.push(as_text(value));
        }
        Ok(true)
    };
    if let Sheets::Xlsx(workbook) = &mut workbook {
        // Cell by cell, since one stray value in the last column makes a sheet millions of cells.
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| source.malformed(error))?;
        while let Some(cell) = cells.next_cell().map_err(|error| source.malformed(error))? {
            if !take(cell.get_position(), &cell.get_value().clone().into())? {
                return Ok(());
            }
        }
    } else {
        let range = workbook.worksheet_range(sheet).map_err(|error| source.malformed(error))?;
        let (top, left) = range.start().unwrap_or_default();
        for (at_row, column, value) in range.used_cells() {
            if !take((top + at_row as u32, left + column as u32), value)? {
                return Ok(());
            }
        }
    }
    visit(row).map(drop)
}

fn open(source: &Source) -> Result<Sheets<BufReader<File>>> {
    let file = || File::open(source.path()).map(BufReader::new);
    let opened = match zip::ZipArchive::new(file()?) {
        Ok(zip) if zip.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) => {
            refuse!(invalid, "too_large", "{} unpacks to more than the limit of 1 GB; save it as CSV.", source.name())
        }
        Ok(zip) if zip.index_for_name("content.xml").is_some() => {
            Ods::new(file()?).map(Sheets::Ods).map_err(Into::into)
        }
        Ok(_) => Xlsx::new(file()?).map(Sheets::Xlsx).map_err(Into::into),
        Err(_) => Xls::new(file()?).map(Sheets::Xls).map_err(calamine::Error::from),
    };
    Ok(opened.map_err(|error| {
        source.malformed(format!("it is not a whole XLSX, XLS or ODS workbook without a password ({error})"))
    })?)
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
