"""From results to the finding that their study asks for."""

import math
from dataclasses import replace

from ucl.experiments.attributing import attribution
from ucl.experiments.comparing import differences
from ucl.experiments.finding import Finding
from ucl.experiments.ranking import ranking
from ucl.experiments.results import Results
from ucl.experiments.study import Analysis, from_reference, is_check, references_of
from ucl.trials.metrics import METRICS

_ANALYSES = {Analysis.DIFFERENCES: differences, Analysis.ATTRIBUTION: attribution, Analysis.IMPORTANCE: ranking}


def finding_of(results: Results) -> Finding:
    return _ANALYSES[Analysis(results.study.analysis)](results)


def measures_in(results: Results) -> list[str]:
    """Return the measures that these fits can be judged by. A conclusion is of one measure already."""
    measured = [name for name in METRICS if any(math.isfinite(fit.metrics.value_of(name)) for fit in results.fits)]
    return [] if results.conclusion else measured


def references_in(results: Results) -> dict[str, str]:
    """A conclusion and a check each have the references that they were made with."""
    return {} if results.conclusion or is_check(results.study) else references_of(results.study)


def asking(results: Results, reference: str = "", measure: str = "") -> Results:
    """Return the same fits, to be judged from another reference or by another measure."""
    if measure and measure not in measures_in(results):
        raise ValueError(f"The measure must be one of {', '.join(measures_in(results))}; got {measure!r}.")
    study = results.study if reference in ("", results.study.reference) else from_reference(results.study, reference)
    return replace(results, study=replace(study, measure=measure or study.measure))
