//! A file to import: what format it is in, and its bytes as text.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::TempPath;

use crate::error::{Refusal, Result, refuse};

const MAX_FILE_BYTES: u64 = 4 << 30;

/// Stands in text for bytes that are not valid in the file's encoding. It is not a character, and is never stored.
pub const UNREADABLE: char = '\u{ffff}';

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Delimited,
    Workbook,
    Json,
    Marc,
    MarcXml,
    MarcJson,
}

impl Format {
    pub fn is_marc(self) -> bool {
        matches!(self, Self::Marc | Self::MarcXml | Self::MarcJson)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Encoding {
    Marc8,
    Standard(&'static encoding_rs::Encoding),
}

/// It can be read more than once, even if it came from a pipe.
pub struct Source {
    name: String,
    path: PathBuf,
    _spool: Option<TempPath>,
    size: u64,
    format: Format,
    encoding: Option<Encoding>,
    position: Arc<AtomicU64>,
    /// Finding them takes a whole reading.
    pub(super) json_keys: std::sync::OnceLock<Vec<String>>,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path, encoding: Option<Encoding>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_reader("standard input", io::stdin().lock(), encoding);
        }
        let name = path.display().to_string();
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                refuse!(not_found, "no_such_file", "There is no file {name}.")
            }
            _ if path.is_dir() => refuse!(invalid, "not_a_file", "{name} is a folder, not a file."),
            file => file.with_context(|| format!("could not read {name}"))?,
        };
        match path.is_file() {
            true => Self::at(name, path.to_owned(), None, encoding),
            false => Self::from_reader(&name, file, encoding),
        }
    }

    pub fn from_reader(name: &str, reader: impl Read, encoding: Option<Encoding>) -> Result<Self> {
        let mut spool = tempfile::NamedTempFile::new()?;
        io::copy(&mut reader.take(MAX_FILE_BYTES + 1), &mut spool).with_context(|| format!("could not read {name}"))?;
        let spool = spool.into_temp_path();
        Self::at(name.to_owned(), spool.to_path_buf(), Some(spool), encoding)
    }

    /// A file that its sender knows by another name.
    pub fn called(name: &str, path: &Path, encoding: Option<Encoding>) -> Result<Self> {
        Self::at(name.to_owned(), path.to_owned(), None, encoding)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn encoding(&self) -> Option<Encoding> {
        self.encoding
    }

    /// How far the current reading has got, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.position.load(Relaxed) as f64 / self.size.max(1) as f64
    }

    /// Why the file can't be read at all.
    pub fn malformed(&self, why: impl std::fmt::Display) -> Refusal {
        Refusal::invalid("malformed_file", format!("{} can't be read: {why}.", self.name))
    }

    pub fn wrong_encoding(&self, row: usize) -> Refusal {
        self.needs_encoding(row, "windows-1252")
    }

    pub(super) fn needs_encoding(&self, row: usize, likely: &str) -> Refusal {
        let expected = match (self.encoding, self.format) {
            (Some(Encoding::Standard(encoding)), _) => encoding.name(),
            (Some(Encoding::Marc8), _) => "MARC-8",
            (None, Format::Marc) => "in the encoding that its leader names",
            (None, _) => "Unicode",
        };
        let unit = if matches!(self.format, Format::Delimited | Format::Json) { "Row" } else { "Record" };
        let message = format!(
            "{unit} {row} of {} is not {expected}; name the file's encoding, as in --encoding {likely}.",
            self.name
        );
        Refusal::invalid("wrong_encoding", message)
    }

    pub(super) fn bytes(&self) -> Result<BufReader<impl Read + use<>>> {
        self.position.store(0, Relaxed);
        Ok(BufReader::with_capacity(1 << 16, Counted(File::open(&self.path)?, self.position.clone())))
    }

    /// The file as UTF-8, by its byte-order mark or the named encoding. Bytes that are neither pass unchanged.
    pub(super) fn text(&self) -> Result<BufReader<impl Read + use<>>> {
        let named = match self.encoding {
            Some(Encoding::Standard(encoding)) if encoding != encoding_rs::UTF_8 => Some(encoding),
            _ => None,
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(named).utf8_passthru(true).strip_bom(true).bom_override(true);
        Ok(BufReader::with_capacity(1 << 16, decoder.build(self.bytes()?)))
    }

    /// A piece of `text` as a string, with `UNREADABLE` wherever decoding failed.
    pub(super) fn string(&self, bytes: &[u8]) -> String {
        match std::str::from_utf8(bytes) {
            Ok(text) if self.encoding.is_none() || text.is_ascii() => text.to_owned(),
            _ => {
                String::from_utf8_lossy(bytes).replace(char::REPLACEMENT_CHARACTER, UNREADABLE.encode_utf8(&mut [0; 4]))
            }
        }
    }

    fn at(name: String, path: PathBuf, _spool: Option<TempPath>, encoding: Option<Encoding>) -> Result<Self> {
        let size = path.metadata()?.len();
        if size > MAX_FILE_BYTES {
            refuse!(invalid, "too_large", "{name} is larger than the limit of 4 GB.");
        }
        let mut source = Self {
            name,
            path,
            _spool,
            size,
            format: Format::Delimited,
            encoding,
            position: Arc::default(),
            json_keys: Default::default(),
        };
        source.format = source.recognise()?;
        if encoding == Some(Encoding::Marc8) && source.format != Format::Marc {
            refuse!(
                invalid,
                "wrong_encoding",
                "MARC-8 is an encoding of MARC files only, and {} is not one.",
                source.name
            );
        }
        Ok(source)
    }

    /// By content, since files are often misnamed.
    fn recognise(&self) -> Result<Format> {
        let (mut bytes, mut text) = (Vec::new(), Vec::new());
        self.bytes()?.take(8).read_to_end(&mut bytes)?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Ok(Format::Workbook);
        }
        self.text()?.take(1 << 16).read_to_end(&mut text)?;
        let text = String::from_utf8_lossy(text.trim_ascii_start());
        let after_bracket = text.strip_prefix('[').map(str::trim_start);
        Ok(match text.as_bytes() {
            [] => refuse!(invalid, "empty_file", "{} is empty.", self.name),
            [b'0'..=b'9', ..] if text.contains('\x1e') => Format::Marc,
            [b'<', next, ..] if next.is_ascii_alphabetic() || b"?!".contains(next) => Format::MarcXml,
            _ if text.starts_with('{') || after_bracket.is_some_and(|rest| rest.starts_with(['{', '[', ']'])) => {
                if text.contains("\"leader\"") && text.contains("\"fields\"") { Format::MarcJson } else { Format::Json }
            }
            _ if text.starts_with("%PDF")
                || bytes.starts_with(b"\x1f\x8b")
                || text.matches('\0').count() > text.len() / 8 =>
            {
                refuse!(
                    invalid,
                    "unknown_format",
                    "{} is not a spreadsheet, MARC, JSON or text; if it is text, name its --encoding.",
                    self.name
                )
            }
            _ => Format::Delimited,
        })
    }
}

impl std::str::FromStr for Encoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        let label = label.to_lowercase().replace("latin-", "latin");
        if label.replace(['-', '_'], "") == "marc8" {
            return Ok(Self::Marc8);
        }
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self::Standard).ok_or("expected an encoding such as windows-1252, utf-16 or marc-8")
    }
}

struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Relaxed))
    }
}

impl std::fmt::Display for Encoding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Standard(encoding) = self { encoding.name() } else { "marc-8" })
    }
}

crate::values::serialised_as_text!(Encoding);
crate::values::described_as!(Encoding, {"type": "string", "format": "encoding", "examples": ["windows-1252"]});
