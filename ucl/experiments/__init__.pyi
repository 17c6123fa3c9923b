from .notebook.experiments import ablate as ablate
from .notebook.experiments import compare as compare
from .notebook.experiments import sweep as sweep
from .notebook.explaining import explain as explain
from .notebook.ranking import importance as importance
from .notebook.summarizing import summarize as summarize
from .results.summary import Summary as Summary
from .why.explanation import Explanation as Explanation
