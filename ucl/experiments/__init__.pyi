from .notebook import ablate as ablate
from .notebook import compare as compare
from .notebook import summarize as summarize
from .notebook import sweep as sweep
from .results.summary import Summary as Summary
