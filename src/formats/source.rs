//! A file to import: what format it is in, and its bytes as text.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, atomic::AtomicU64, atomic::Ordering::Relaxed};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Refusal, Remedy, Result, refuse};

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
    /// Nothing for what came through a pipe or an upload.
    path: Option<PathBuf>,
    file: SharedFile,
    size: u64,
    format: Format,
    encoding: Option<Encoding>,
    position: Arc<AtomicU64>,
    /// Finding them takes a whole reading.
    pub(super) is_one_json_value: OnceLock<bool>,
    pub(super) json_keys: OnceLock<Vec<String>>,
    /// So does making sure that a workbook is no larger than it says.
    pub(super) is_size_checked: OnceLock<()>,
}

/// An open file that several readings may share, each from a place of its own.
pub type SharedFile = Arc<Mutex<File>>;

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
            true => {
                Ok(Self { path: Some(path.to_owned()), ..Self::from_file(&name, Arc::new(file.into()), encoding)? })
            }
            false => Self::from_reader(&name, file, encoding),
        }
    }

    /// It is kept in a temporary file with no name, so that not even a kill leaves it behind.
    pub fn from_reader(name: &str, reader: impl Read, encoding: Option<Encoding>) -> Result<Self> {
        let mut spool = tempfile::tempfile()?;
        io::copy(&mut reader.take(MAX_FILE_BYTES + 1), &mut spool).with_context(|| format!("could not read {name}"))?;
        Self::from_file(name, Arc::new(spool.into()), encoding)
    }

    pub fn from_file(name: &str, file: SharedFile, encoding: Option<Encoding>) -> Result<Self> {
        let size = file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?.len();
        if size > MAX_FILE_BYTES {
            refuse!(invalid, "too_large", "{name} is larger than the limit of 4 GB.");
        }
        let mut source = Self {
            name: name.to_owned(),
            path: None,
            file,
            size,
            format: Format::Delimited,
            encoding,
            position: Arc::default(),
            is_one_json_value: OnceLock::new(),
            json_keys: OnceLock::new(),
            is_size_checked: OnceLock::new(),
        };
        source.format = source.recognise()?;
        if encoding == Some(Encoding::Marc8) && source.format != Format::Marc {
            refuse!(invalid, "wrong_encoding", "MARC-8 is an encoding of MARC files only, and {name} is not one.");
        }
        Ok(source)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(super) fn size(&self) -> u64 {
        self.size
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

    pub(super) fn needs_encoding(&self, row: usize, likely: &'static str) -> Refusal {
        let expected = match (self.encoding, self.format) {
            (Some(Encoding::Standard(encoding)), _) => encoding.name(),
            (Some(Encoding::Marc8), _) => "MARC-8",
            (None, Format::Marc) => "in the encoding that its leader names",
            (None, _) => "Unicode",
        };
        let unit = if matches!(self.format, Format::Delimited | Format::Json) { "Row" } else { "Record" };
        Refusal::invalid("wrong_encoding", format!("{unit} {row} of {} is not {expected}.", self.name))
            .with_remedy(Remedy::NameEncoding { likely })
    }

    pub(super) fn bytes(&self) -> BufReader<Reading> {
        self.position.store(0, Relaxed);
        BufReader::with_capacity(1 << 16, Reading { file: self.file.clone(), at: 0, progress: self.position.clone() })
    }

    /// The file as UTF-8, by its byte-order mark or the named encoding. Bytes that are neither pass unchanged.
    pub(super) fn text(&self) -> Result<BufReader<impl Read + use<>>> {
        let named = match self.encoding {
            Some(Encoding::Standard(encoding)) if encoding != encoding_rs::UTF_8 => Some(encoding),
            _ => None,
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(named).utf8_passthru(true).strip_bom(true).bom_override(true);
        Ok(BufReader::with_capacity(1 << 16, decoder.build(self.bytes())))
    }

    /// For a short file that is not a table.
    pub fn whole_text(&self, most_bytes: u64) -> Result<String> {
        if self.size > most_bytes || self.format != Format::Delimited {
            return Err(self.malformed(format!("it must be plain text, of at most {} MB", most_bytes >> 20)).into());
        }
        let mut bytes = Vec::new();
        self.text()?.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).replace(char::REPLACEMENT_CHARACTER, &UNREADABLE.to_string()))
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

    /// By content, since files are often misnamed.
    fn recognise(&self) -> Result<Format> {
        let (mut bytes, mut text) = (Vec::new(), Vec::new());
        self.bytes().take(8).read_to_end(&mut bytes)?;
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
                let remedy = Remedy::NameEncoding { likely: "utf-16" };
                refuse!(invalid, "unknown_format" => remedy, "{} is not a spreadsheet, MARC, JSON or text. It may be text in another encoding.", self.name)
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

pub(super) struct Reading {
    file: SharedFile,
    at: u64,
    progress: Arc<AtomicU64>,
}

impl Reading {
    fn in_place<T>(&mut self, step: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.at))?;
        let result = step(&mut file)?;
        self.at = file.stream_position()?;
        self.progress.store(self.at, Relaxed);
        Ok(result)
    }
}

impl Read for Reading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.in_place(|file| file.read(buffer))
    }
}

impl Seek for Reading {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.in_place(|file| file.seek(to))
    }
}

impl std::fmt::Display for Encoding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Standard(encoding) = self { encoding.name() } else { "marc-8" })
    }
}

crate::values::serialised_as_text!(Encoding);
crate::values::described_as!(Encoding, {"type": "string", "format": "encoding", "examples": ["windows-1252"]});
