"""Makes realistic models of a real complex: every side chain, noise, and AlphaFold 3's files.

The reference loses a loop and each chain's last residue, so that the models have residues that it lacks.
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import gemmi
import numpy as np
from scipy.spatial.transform import Rotation


@dataclass
class Case:
    entry: str
    antibody: list[str]
    antigen: list[str]
    count: int


def load(mirror: Path, case: Case) -> gemmi.Structure:
    structure = gemmi.read_structure(str(next((mirror / "structures").glob(f"{case.entry}.*"))))
    structure.setup_entities()
    structure.remove_ligands_and_waters()
    structure.remove_hydrogens()
    structure.remove_alternative_conformations()
    model = gemmi.Model(1)
    for name in case.antibody + case.antigen:
        chain = model.add_chain(structure[0][name])
        for number, residue in enumerate(chain, 1):
            residue.seqid, residue.label_seq = gemmi.SeqId(number, " "), number
            residue.subchain = name
    bare = gemmi.Structure()
    bare.add_model(model)
    bare.setup_entities()
    for entity in bare.entities:
        entity.full_sequence = [r.name for r in bare[0].get_subchain(entity.subchains[0])]
    return bare


def cut(chain: gemmi.Chain, start: int, length: int) -> None:
    """Deletes a stretch at or before `start` whose neighbours' letters it doesn't repeat.

    DockQ's aligner, with its free gaps, could otherwise pair a neighbour with the wrong residue.
    """
    names = [residue.name for residue in chain] + [""]
    while {names[start - 1], names[min(start + length, len(chain))]} & set(names[start:][:length]):
        start -= 1
    del chain[start : start + length]


def write_reference(full: gemmi.Structure, folder: Path) -> None:
    reference = full.clone()
    for chain in reference[0]:
        cut(chain, len(chain) - 1, 1)
    cut(reference[0][len(reference[0]) - 1], 40, 6)
    reference.write_pdb(str(folder / "reference.pdb"))
    reference.make_mmcif_document().write_file(str(folder / "reference.cif"))


def perturb(full: gemmi.Structure, case: Case, rng: np.random.Generator) -> gemmi.Structure:
    model = full.clone()
    sites = list(model[0].all())
    xyz = np.array([site.atom.pos.tolist() for site in sites])
    moved = np.array([site.chain.name in case.antibody for site in sites])
    error = rng.choice([0.5, 2.0, 5.0, 12.0])
    centre = xyz[moved].mean(axis=0)
    away = centre - xyz[~moved].mean(axis=0)
    turn = Rotation.from_rotvec(rng.normal(size=3) * error / 30)
    shift = rng.normal(size=3) * error / 2 + away / np.linalg.norm(away) * error / 4
    xyz[moved] = turn.apply(xyz[moved] - centre) + centre + shift
    xyz += 0.6 * np.sin(xyz @ rng.normal(size=(3, 3)) / 8) + rng.normal(size=xyz.shape) * 0.15
    xyz = Rotation.random(rng=rng).apply(xyz - xyz.mean(axis=0)).round(3)
    for site, position in zip(sites, xyz):
        site.atom.pos, site.atom.occ = gemmi.Position(*position), 1.0
        site.atom.b_iso = round(88 - error + 6 * np.sin((site.residue.label_seq or 0) / 7), 2)
    return model


def write_confidences(
    model: gemmi.Structure, case: Case, folder: Path, rng: np.random.Generator
) -> None:
    residues = [(chain.name, residue) for chain in model[0] for residue in chain]
    alphas = np.array([residue[0].pos.tolist() for _, residue in residues])
    side = np.array([name in case.antibody for name, _ in residues])
    distance = np.linalg.norm(alphas[:, None] - alphas[None], axis=-1)
    doubt = (side[:, None] != side[None]) * rng.uniform(1, 20)
    pae = np.clip((distance / 8 + doubt) * rng.uniform(0.7, 1.3, distance.shape), 0.8, 31.7)
    sites = list(model[0].all())
    full = {
        "atom_chain_ids": [site.chain.name for site in sites],
        "atom_plddts": [round(site.atom.b_iso, 2) for site in sites],
        "contact_probs": np.clip(2 - distance / 6, 0, 1).round(2).tolist(),
        "pae": pae.round(1).tolist(),
        "token_chain_ids": [name for name, _ in residues],
        "token_res_ids": [residue.seqid.num for _, residue in residues],
    }
    (folder / "confidences.json").write_text(json.dumps(full, separators=(",", ":")))
    summary = {"iptm": 0.6, "ptm": 0.7, "ranking_score": round(rng.uniform(), 2), "has_clash": 0.0}
    (folder / "summary_confidences.json").write_text(json.dumps(summary))


def write(mirror: Path, case: Case, folder: Path, with_pae: int) -> None:
    """Fills `pdb`, `cif` and `cif.gz` with the same models, and `af3` with the first few."""
    full, rng = load(mirror, case), np.random.default_rng(1)
    for name in ["pdb", "cif", "cif.gz", "af3"]:
        (folder / name).mkdir(parents=True)
    write_reference(full, folder)
    options = gemmi.cif.WriteOptions()
    options.align_loops = 30
    for index in range(case.count):
        model = perturb(full, case, rng)
        model.write_pdb(str(folder / f"pdb/{index}.pdb"), gemmi.PdbWriteOptions(minimal=True))
        text = model.make_mmcif_document().as_string(options)
        (folder / f"cif/{index}.cif").write_text(text)
        (folder / f"cif.gz/{index}.cif.gz").write_bytes(gzip.compress(text.encode(), 6))
        if index < with_pae:
            sample = folder / f"af3/seed-1_sample-{index}"
            sample.mkdir()
            (sample / "model.cif").write_text(text)
            write_confidences(model, case, sample, rng)
