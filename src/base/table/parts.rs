//! Tables too large to hold as text, read in parts that can be parsed side by side.

use std::{
    io::{self, Read},
    path::Path,
};

use super::{Table, TableError};
use crate::base::file::{self, FileContext};

const PART_BYTES: u64 = 2 << 20;
/// The most that a table read in parts may hold once unpacked: 16 GiB.
const MAX_BYTES: u64 = 16 << 30;

/// A file's text, in pieces that end where rows do.
struct Pieces {
    reader: Box<dyn Read + Send>,
    decoder: encoding_rs::Decoder,
    size: u64,
    read: u64,
    /// The start of a row that the last piece cut.
    rest: String,
    ended: bool,
}

impl Pieces {
    fn next(&mut self) -> io::Result<String> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        let read = self.reader.by_ref().take(self.size).read_to_end(&mut bytes)? as u64;
        (self.read, self.ended) = (self.read + read, read < self.size);
        if self.read > MAX_BYTES {
            return Err(io::Error::other("it holds more than the limit of 16 GiB"));
        }
        let mut text = std::mem::take(&mut self.rest);
        text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _all_read = self.decoder.decode_to_string(&bytes, &mut text, self.ended);
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        if !self.ended {
            let too_long = || io::Error::other("it has a line longer than the limit of 2 MiB");
            self.rest = text.split_off(end_of_last_row(text.as_bytes()).ok_or_else(too_long)?);
        }
        Ok(text)
    }
}

/// Just past the last line end outside quotation marks; or, if a stray mark leaves none in the
/// second half, past the last of all.
fn end_of_last_row(text: &[u8]) -> Option<usize> {
    let marks = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
    let (mut open, mut end) = (marks(text), text.len());
    let outside =
        memchr::memrchr_iter(b'\n', text).take_while(|&at| at > text.len() / 2).find(|&at| {
            open -= marks(&text[at..end]);
            end = at;
            open % 2 == 0
        });
    Some(outside.or_else(|| memchr::memrchr(b'\n', text))? + 1)
}

impl Table {
    /// As [`Table::read`], in one or more parts of a few megabytes, which share the header.
    pub(crate) fn read_parts<'a>(
        path: &'a Path,
        expected: &[&str],
    ) -> Result<impl Iterator<Item = Result<Self, TableError>> + use<'a>, TableError> {
        Self::parts_of_size(path, expected, PART_BYTES)
    }

    fn parts_of_size<'a>(
        path: &'a Path,
        expected: &[&str],
        size: u64,
    ) -> Result<impl Iterator<Item = Result<Self, TableError>> + use<'a>, TableError> {
        let (reader, decoder) = (file::open(path)?, encoding_rs::UTF_8.new_decoder());
        let mut pieces =
            Pieces { reader, decoder, size, read: 0, rest: String::new(), ended: false };
        let first =
            Self::parse(path.display().to_string(), pieces.next().at("read", path)?, expected);
        Ok(std::iter::successors(Some(Ok(first?)), move |last: &Result<Self, TableError>| {
            let last = last.as_ref().ok().filter(|_| !pieces.ended)?;
            let part = |text| Self {
                name: last.name.clone(),
                text,
                separator: last.separator,
                columns: last.columns.clone(),
                start: 0,
                decimal_commas: last.decimal_commas,
                lines_before: last.lines_before
                    + memchr::memchr_iter(b'\n', last.text.as_bytes()).count(),
            };
            Some(pieces.next().at("read", path).map(part).map_err(Into::into))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(table: &Table) -> Vec<(usize, String, String)> {
        let rows = table.rows().map(Result::unwrap);
        rows.map(|row| (row.line(), row.raw(0).to_owned(), row.raw(1).to_owned())).collect()
    }

    #[test]
    fn parts_of_any_size_give_the_rows_of_the_whole() {
        let rows = (0..60).map(|i| format!("t{i},\"Å {i},\n\"\"x\"\"\"\r\n")).collect::<String>();
        let text = format!("\u{feff}Title\r\ntarget,message\r\n{rows}");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("table");
        for bytes in [text.as_bytes().to_vec(), file::gzip(&utf16).unwrap()] {
            file::write(&path, bytes).unwrap();
            let whole = cells(&Table::read(&path, &["target"]).unwrap());
            assert_eq!(whole.len(), 60);
            for size in 120..200 {
                let parts = Table::parts_of_size(&path, &["target"], size).unwrap();
                assert_eq!(parts.flat_map(|part| cells(&part.unwrap())).collect::<Vec<_>>(), whole);
            }
        }
    }
}
