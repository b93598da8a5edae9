"""Prints what gemmi finds in the first model of each structure file, one TSV row a file."""

import sys

import gemmi


def describe(path: str) -> list[object]:
    structure = gemmi.read_structure(path, format=gemmi.CoorFormat.Detect)
    atoms = [site.atom for site in structure[0].all()]
    thousandths = sum(round(v * 1000) for atom in atoms for v in atom.pos.tolist())
    copies = [
        sum(len(g.operators) * len(g.chains or g.subchains) for g in assembly.generators)
        for assembly in structure.assemblies
    ]
    return [
        path,
        len(atoms),
        sum(atom.has_altloc() for atom in atoms),
        sum(atom.name == "CA" for atom in atoms),
        thousandths,
        sum(copies),
        max((len(entity.full_sequence) for entity in structure.entities), default=0),
    ]


print("path\tatoms\talternate\talpha\tthousandths\tcopies\tlongest")
for name in sys.argv[1:]:
    print(*describe(name), sep="\t")
