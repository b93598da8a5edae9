"""Checks files against abag's schemas, and releases with frictionless and mlcroissant too.

Usage: standards.py SCHEMAS FILE_OR_RELEASE...
"""

import csv
import json
import sys
import tomllib
from pathlib import Path
from typing import Any

import frictionless
import jsonschema
import mlcroissant


def typed(cell: str, column: dict[str, Any]) -> Any:
    kinds = column.get("type", "string")
    if not cell and ("null" in kinds or "anyOf" in column):
        return None
    return cell if "string" in kinds else json.loads(cell)


def check_file(path: Path, schemas: Path) -> None:
    schema = json.loads((schemas / f"{path.stem}.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    if path.suffix == ".csv":
        with path.open(newline="") as table:
            for row in csv.DictReader(table):
                columns = schema["properties"]
                validator.validate({k: typed(v, columns[k]) for k, v in row.items()})
    else:
        parse = tomllib.loads if path.suffix == ".toml" else json.loads
        validator.validate(parse(path.read_text()))


def check_release(release: Path, schemas: Path) -> None:
    for name in ["manifest.json", "protocol.toml", *release.glob("*.csv")]:
        check_file(release / str(name), schemas)
    report = frictionless.validate(release / "datapackage.json")
    assert report.valid, report.flatten(["type", "message"])[:5]
    records = mlcroissant.Dataset(release / "croissant.json").records("targets")
    print(sum(1 for _ in records), "records")


if __name__ == "__main__":
    folder, *paths = map(Path, sys.argv[1:])
    for each in paths:
        (check_release if each.is_dir() else check_file)(each, folder)
