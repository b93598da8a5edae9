"""Checks an OpenAPI description, and recorded answers against it. Prints how many fit."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

walk = json.loads(Path(sys.argv[1]).read_text())
validate(walk["description"])
for answer in walk["answers"]:
    schema = {"allOf": [answer["schema"]], "components": walk["description"]["components"]}
    Draft202012Validator(schema).validate(answer["body"])
print(len(walk["answers"]))
