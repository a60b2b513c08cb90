"""The result as `--json` prints it; a list, given several."""

import json
from collections.abc import Sequence

from benchctl import Result, Run


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    documents = [json.loads(result.model_dump_json()) for result in results]
    return json.dumps(documents[0] if len(documents) == 1 else documents, indent=2) + "\n"
