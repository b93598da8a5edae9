"""lDDT from biotite, and CDR and side RMSDs and site F1 from NumPy.

Arguments: reference, model, and REFERENCE:MODEL chains for heavy, light and antigen. Residues are
paired by difflib, and the IMGT CDRs are found from the conserved residues around them.
"""

import difflib
import json
import re
import sys

import biotite.structure as bs
import biotite.structure.io as bio
import numpy as np
from biotite.sequence import ProteinSequence

# The first cysteine (23), the tryptophan after CDR1 (41), the second cysteine (104), the J motif (118).
ANCHORS = re.compile(r"C.{10,17}?(?P<tryptophan>W)[VIYF].{45,70}?Y[YF]C(.{5,25}?)[WF]G.G")


def load(path: str, chain: str) -> list[bs.AtomArray]:
    atoms = bio.load_structure(path, model=1, altloc="occupancy")
    heavy = bs.filter_amino_acids(atoms) & (atoms.element != "H") & (atoms.atom_name != "OXT")
    return list(bs.residue_iter(atoms[heavy & (atoms.chain_id == chain)]))


def letters(residues: list[bs.AtomArray]) -> str:
    return "".join(ProteinSequence.convert_letter_3to1(r.res_name[0]) for r in residues)


def paired(pair: str, part: int) -> tuple[bs.AtomArray, np.ndarray, str]:
    ours, theirs = (load(path, chain) for path, chain in zip(sys.argv[1:3], pair.split(":")))
    matcher = difflib.SequenceMatcher(None, letters(ours), letters(theirs), autojunk=False)
    atoms, coordinates = [], []
    for i, j, size in matcher.get_matching_blocks():
        for k in range(size):
            found = dict(zip(theirs[j + k].atom_name, theirs[j + k].coord))
            residue = ours[i + k].copy()
            residue.res_id[:], residue.chain_id[:], residue.ins_code[:] = i + k, str(part), ""
            atoms.append(residue)
            coordinates += [found[name] for name in residue.atom_name]
    return bs.concatenate(atoms), np.array(coordinates), letters(ours)


parts = [paired(pair, index) for index, pair in enumerate(sys.argv[3:6])]
reference = bs.concatenate([part[0] for part in parts])
model = np.concatenate([part[1] for part in parts])
antigen = reference.chain_id == "2"
backbone = np.isin(reference.atom_name, ["N", "CA", "C", "O"])


def rmsd(fitted: np.ndarray, measured: np.ndarray) -> float:
    _, motion = bs.superimpose(reference.coord[fitted & backbone], model[fitted & backbone])
    return float(
        bs.rmsd(reference.coord[measured & backbone], motion.apply(model[measured & backbone]))
    )


def site(coordinates: np.ndarray, side: np.ndarray) -> set[tuple[str, int]]:
    distances = np.linalg.norm(coordinates[side, None] - coordinates[None, ~side], axis=-1)
    touching = reference[side][distances.min(axis=1) < 5]
    return set(zip(touching.chain_id, touching.res_id))


def f1(side: np.ndarray) -> float:
    ours, theirs = site(reference.coord, side), site(model, side)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


values = {
    "lddt": float(bs.lddt(reference, model)),
    "ilddt": float(bs.lddt(reference, model, atom_mask=antigen, partner_mask=~antigen)),
    "fv_rmsd": rmsd(~antigen, ~antigen),
    "antigen_rmsd": rmsd(antigen, antigen),
    "epitope_f1": f1(antigen),
    "paratope_f1": f1(~antigen),
}
for index, name in enumerate("hl"):
    match = ANCHORS.search(parts[index][2])
    assert match
    cysteine, (start, end) = match.start(), match.span(2)
    tryptophan = match.start("tryptophan")
    # IMGT's third framework has 38 residues in a heavy domain, and 36 in a light one.
    loops = [
        (cysteine + 4, tryptophan - 2),
        (tryptophan + 15, start - (38, 36)[index]),
        (start, end),
    ]
    own, number = reference.chain_id == str(index), reference.res_id
    masks = [own & (number >= first) & (number < last) for first, last in loops]
    framework = own & (number < end + (11, 10)[index]) & ~np.any(masks, axis=0)
    values |= {f"cdr_{name}{k + 1}_rmsd": rmsd(framework, mask) for k, mask in enumerate(masks)}
print(json.dumps(values))
