"""Every page: its place in the menu, and the question that it answers."""

from dataclasses import dataclass
from enum import Enum, auto


class Rows(Enum):
    """Which rows of the sidebar's dataset a page is about."""

    NONE = auto()
    LIVE = auto()
    """Those that the maps show, which are a subsample of large data unless the visitor asks for all."""
    ALL = auto()


@dataclass(frozen=True)
class Page:
    """Its script is pages/<address>.py. The sidebar's controls follow from what its panels read."""

    address: str
    title: str
    question: str
    rows: Rows = Rows.LIVE
    needs_features: bool = True


GROUPS = {
    "Learn": (
        Page("overview", "Overview", "UCL: UnCertainty-aware Label-specific features"),
        Page("story", "Story", "How does a picture get its label?", Rows.NONE),
        Page("lessons", "Lessons", "How can anything be learned when nobody gave the true label?", Rows.NONE),
        Page("playground", "Playground", "What do two methods make of points that you paint yourself?", Rows.NONE),
    ),
    "Pipeline": (
        Page("graph", "Graph", "Which rows count as similar, and how much?"),
        Page("propagation", "Propagation", "How do similar rows find their true labels?"),
        Page("partitions", "Partitions", "Which rows belong to a class?"),
        Page("prototypes", "Prototypes", "Which few examples stand for the rest?"),
        Page("classify", "Classify", "How does one row get its label?"),
        Page("accuracy", "Accuracy", "How often is it right, and where not?"),
    ),
    "Experiments": (
        Page("sensitivity", "Sensitivity", "What would another setting gain or lose?"),
        Page("ablation", "Ablation", "Which parts of the method earn their place?"),
        Page("compare", "Compare", "Which method is best on this data?"),
        Page("lift", "LIFT", "How does UCL's ancestor work, on rows that truly have several labels?", Rows.NONE),
    ),
    "Your data": (
        Page("data", "Data", "What is in it, and where do its candidates come from?", needs_features=False),
        Page(
            "results",
            "Results",
            "Which label does each row get, and which should you check?",
            Rows.ALL,
            needs_features=False,
        ),
    ),
}
PAGES = {page.address: page for pages in GROUPS.values() for page in pages}
HOME = "overview"
