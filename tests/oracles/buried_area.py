"""The area that each file's first two protein chains in contact bury, by biotite."""

import gzip
import sys
from itertools import combinations

import biotite.structure as struc
import numpy as np
from biotite.structure.io.pdb import PDBFile


def area(atoms: struc.AtomArray) -> float:
    return float(np.nansum(struc.sasa(atoms, point_number=1000)))


print("path,a,b,area")
for path in sys.argv[1:]:
    with gzip.open(path, "rt") as file:
        atoms = PDBFile.read(file).get_structure(model=1, altloc="occupancy")
    atoms = atoms[struc.filter_amino_acids(atoms) & (atoms.element != "H")]
    for a, b in combinations(dict.fromkeys(atoms.chain_id), 2):
        first, second = atoms[atoms.chain_id == a], atoms[atoms.chain_id == b]
        near = struc.CellList(first, 5).get_atoms(second.coord, 5)
        if (near >= 0).sum() > 100:
            print(f"{path},{a},{b},{area(first) + area(second) - area(first + second)}")
            break
