"""Validates GraphQL requests, one JSON body on each line, against an introspected schema."""

import gzip
import json
import sys
from pathlib import Path

import graphql


def main(schema_file: str, requests_file: str) -> None:
    reply = json.loads(gzip.decompress(Path(schema_file).read_bytes()))
    schema = graphql.build_client_schema(reply["data"], assume_valid=True)
    for line in Path(requests_file).read_text().splitlines():
        errors = graphql.validate(schema, graphql.parse(json.loads(line)["query"]))
        print("; ".join(error.message for error in errors) or "valid")


if __name__ == "__main__":
    main(*sys.argv[1:])
