//! Writing coordinates in the PDB format.

use std::fmt::Write;

use crate::structure::Structure;

impl Structure {
    /// The coordinates as PDB text, without the header. `None` when a chain id, a residue's name
    /// or number, or a coordinate doesn't fit the format's columns.
    pub fn to_pdb(&self) -> Option<String> {
        let (mut text, mut serial) = (String::new(), 0);
        let flag = |flag: Option<u8>| flag.unwrap_or(b' ') as char;
        for chain in &self.chains {
            for residue in &chain.residues {
                for atom in &residue.atoms {
                    serial = serial % 99_999 + 1;
                    let indent = atom.element.as_str().len() == 1 && atom.name.as_str().len() < 4;
                    let (start, position) = (text.len(), atom.position);
                    writeln!(
                        text,
                        "{:<6}{serial:>5} {:<4}{}{:>3}{:>2}{:>4}{}   {:8.3}{:8.3}{:8.3}{:6.2}{:6.2}{:>12}  ",
                        if residue.hetero { "HETATM" } else { "ATOM" },
                        format!("{}{}", if indent { " " } else { "" }, atom.name),
                        flag(atom.conformer),
                        residue.name,
                        chain.id,
                        residue.number,
                        flag(residue.insertion),
                        position.x,
                        position.y,
                        position.z,
                        atom.occupancy,
                        atom.b_factor,
                        atom.element,
                    )
                    .ok()
                    .filter(|()| text.len() == start + 81)?;
                }
            }
            text.push_str("TER\n");
        }
        Some(text + "END\n")
    }
}
