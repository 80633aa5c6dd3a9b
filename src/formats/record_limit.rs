//! A limit on the size of one record, for readers that stream.

use std::{cell::Cell, io};

/// Fails once more is read than the budget, which the reader of records tops up after each.
pub struct RecordLimit<'a, R>(pub R, pub &'a Cell<usize>);

impl<R: io::Read> io::Read for RecordLimit<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        let left = self
            .1
            .get()
            .checked_sub(read)
            .ok_or_else(|| io::Error::other("a record is longer than the limit of 1 MB"))?;
        self.1.set(left);
        Ok(read)
    }
}
