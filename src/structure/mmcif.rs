//! The PDBx/mmCIF format. Only the categories that we use are split into values.

mod assembly;
mod atoms;
mod header;
mod lexer;
mod write;

use lexer::Lexer;
pub(super) use lexer::starts_item;

use super::{ParseError, Structure, builder::Builder};

/// A category's items, as a loop or as single values.
#[derive(Debug, Default)]
struct Category<'a> {
    name: &'a [u8],
    items: Vec<&'a [u8]>,
    values: Vec<&'a [u8]>,
}

/// The name and the wanted categories of a file's data block.
#[derive(Debug, Default)]
struct Block<'a> {
    name: &'a [u8],
    categories: Vec<Category<'a>>,
}

impl<'a> Block<'a> {
    /// The given items of each row of a category; empty where absent or null.
    fn rows<const N: usize>(
        &self,
        category: &str,
        items: [&str; N],
    ) -> impl Iterator<Item = [&'a str; N]> + use<'_, 'a, N> {
        let found =
            self.categories.iter().find(|c| c.name.eq_ignore_ascii_case(category.as_bytes()));
        let (names, values) = found.map_or((&[][..], &[][..]), |c| (&c.items[..], &c.values[..]));
        let columns = items
            .map(|item| names.iter().position(|name| name.eq_ignore_ascii_case(item.as_bytes())));
        values.chunks_exact(names.len().max(1)).map(move |row| {
            columns.map(|column| match column.map(|c| row[c]) {
                None | Some(b"." | b"?") => "",
                Some(value) => str::from_utf8(value).unwrap_or_default().trim(),
            })
        })
    }

    /// Where to gather this category, if it is one that we use.
    fn wanted(&mut self, name: &'a [u8]) -> Option<&mut Category<'a>> {
        header::CATEGORIES.iter().find(|wanted| name.eq_ignore_ascii_case(wanted.as_bytes()))?;
        let index =
            self.categories.iter().position(|c| c.name.eq_ignore_ascii_case(name)).unwrap_or_else(
                || {
                    self.categories.push(Category { name, ..Category::default() });
                    self.categories.len() - 1
                },
            );
        self.categories.get_mut(index)
    }
}

/// `_category.item` as its two names.
fn split_tag(tag: &[u8]) -> (&[u8], &[u8]) {
    let dot = memchr::memchr(b'.', tag).unwrap_or(tag.len());
    (&tag[1..dot], tag.get(dot + 1..).unwrap_or_default())
}

pub(super) fn read(text: &[u8], mut builder: Builder) -> Result<Vec<Structure>, ParseError> {
    let (mut lexer, mut block) = (Lexer::new(text), Block::default());
    while let Some(word) = lexer.next_item() {
        if word.starts_with(b"_") {
            let (name, item) = split_tag(word);
            match block.wanted(name) {
                Some(category) => {
                    category.items.push(item);
                    category.values.push(lexer.next_value().map_or(b"?", |span| &text[span]));
                }
                None => lexer.skip_values(),
            }
        } else if word.eq_ignore_ascii_case(b"loop_") {
            let (names, items): (Vec<_>, Vec<_>) =
                std::iter::from_fn(|| lexer.next_tag()).map(split_tag).unzip();
            let name = names.first().copied().unwrap_or_default();
            if name.eq_ignore_ascii_case(b"atom_site") && !builder.is_full() {
                atoms::read(&mut lexer, &items, &mut builder)?;
            } else if let Some(category) = block.wanted(name) {
                category.items = items;
                category.values =
                    std::iter::from_fn(|| lexer.next_value()).map(|span| &text[span]).collect();
            } else {
                lexer.skip_values();
            }
        } else if block.name.is_empty() {
            block.name = word.get("data_".len()..).unwrap_or_default();
        }
    }
    builder.finish(|chains| header::read(&block, chains))
}
