//! CIF syntax: tags, keywords, and bare, quoted or multi-line values.

use std::ops::Range;

use memchr::{memchr, memmem};

/// Whether this text begins with a tag or a keyword, and so ends the values before it.
pub(in crate::structure) fn starts_item(text: &[u8]) -> bool {
    match text {
        [b'_', ..] => true,
        [word @ .., b'_'] if word.len() == 4 => {
            word.eq_ignore_ascii_case(b"loop") || word.eq_ignore_ascii_case(b"data")
        }
        [_, _, _, _, b'_', ..] => starts_item(&text[..5]),
        _ => false,
    }
}

#[derive(Debug)]
pub(super) struct Lexer<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length)
    }

    /// Moves to the next token, past space and comments, and gives its first byte.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b'#' => self.at = self.line_end(),
                ..=b' ' => self.at += 1,
                first => return Some(first),
            }
        }
    }

    fn bare_word(&mut self) -> Range<usize> {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&byte| byte > b' ').count();
        start..self.at
    }

    /// The next tag or keyword, past any stray values.
    pub fn next_item(&mut self) -> Option<&'a [u8]> {
        while self.next_value().is_some() {}
        self.peek().map(|_| &self.text[self.bare_word()])
    }

    pub fn next_tag(&mut self) -> Option<&'a [u8]> {
        (self.peek()? == b'_').then(|| &self.text[self.bare_word()])
    }

    /// The next value without its quotes; `None` at a tag, a keyword or the end.
    pub fn next_value(&mut self) -> Option<Range<usize>> {
        let (first, text) = (self.peek()?, self.text);
        let start = self.at + 1;
        match first {
            b';' if self.at == 0 || text[self.at - 1] == b'\n' => {
                let end = memmem::find(&text[start..], b"\n;")
                    .map_or(text.len(), |length| start + length);
                self.at = (end + 2).min(text.len());
                Some(start..end)
            }
            b'\'' | b'"' => {
                // A quote closes only before a space; one left open ends with its line.
                let closes = |&i: &usize| {
                    text[i] == b'\n'
                        || (text[i] == first && text.get(i + 1).is_none_or(|&b| b <= b' '))
                };
                let end = (start..text.len()).find(closes).unwrap_or(text.len());
                self.at = (end + 1).min(text.len());
                Some(start..end)
            }
            _ if starts_item(&text[self.at..]) => None,
            _ => Some(self.bare_word()),
        }
    }

    /// Moves to the next line that begins an item. Faster than reading values, and blind to their faults.
    pub fn skip_values(&mut self) {
        while self.next_value().is_some() {
            self.at = self.line_end();
        }
    }
}
