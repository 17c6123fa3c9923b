"""An explanation or a ranking by importance as one line of a result file, since its fits alone would not give it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl.experiments.results.records import FitRecord, Measurement
from ucl.experiments.results.release import this_release
from ucl.experiments.results.result_file import ResultFileError
from ucl.experiments.setup.designs import Study
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.why.explanation import Explanation

_OF_ROWS = ["row", "name", "class", "first", "second", "tested", "won", "lost"]


@dataclass(frozen=True, eq=False)
class Conclusion:
    found: Explanation | pd.DataFrame
    """What `explain` or `importance` returns."""
    sentence: str
    titles: Sequence[str]
    """Those of the two models, or of the table's parameters."""

    def record(self, subject: str, settings: Settings) -> FitRecord:
        """`subject` names the model or the two. An explanation's rows are left out, since they are the user's data."""
        found = self.found
        parts: dict[str, Any]
        if isinstance(found, Explanation):
            tables = {name: getattr(found, name).to_dict("records") for name in ("settings", "classes")}
            study, parts = Study.EXPLANATION, vars(found) | tables | {"rows": []}
        else:
            study, parts = Study.IMPORTANCE, {"shares": found.to_dict("records")}
        text = json.dumps({"sentence": self.sentence, "titles": list(self.titles), **parts}, default=as_plain)
        settings = replace(settings.by_name(), method=NAME_SEPARATOR + subject, arguments=())
        measured = Measurement(Metrics(), "", this_release())
        return FitRecord(study, subject, subject, settings, 0, measured, n_splits=1, conclusion=text)

    @classmethod
    def read(cls, text: str) -> "Conclusion":
        try:
            parts = json.loads(text)
            return cls(_found_in(parts), str(parts["sentence"]), list(map(str, parts["titles"])))
        except (ValueError, KeyError, TypeError) as error:
            raise ResultFileError("The file's explanation or ranking is damaged. Save it again.") from error


def _found_in(parts: Mapping[str, Any]) -> Explanation | pd.DataFrame:
    def table(name: str, key: str) -> pd.DataFrame:
        rows = pd.DataFrame(parts[name], [row[key] for row in parts[name]])
        return rows if len(rows) else pd.DataFrame(columns=[key, "first", "second", "change", "interval", "finding"])

    if "shares" in parts:
        return table("shares", "parameter")
    tables = table("settings", "setting"), table("classes", "class"), pd.DataFrame(columns=_OF_ROWS)
    return Explanation(parts["change"], parts["interval"], parts["metric"], *tables)
