"""Every page: its place in the menu, the question that it answers, and the sidebar's controls that act on it."""

from dataclasses import dataclass

from ucl._parameters import MODEL_PARAMETERS

_ALL_SLIDERS = tuple(MODEL_PARAMETERS)
_OF_PROPAGATION = ("n_neighbors", "sigma", "beta")
_OF_PARTITIONS = (*_OF_PROPAGATION, "tau_high", "tau_low")


@dataclass(frozen=True)
class Page:
    """Its script is pages/<address>.py."""

    address: str
    title: str
    question: str
    sliders: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """Any of dataset, focus, partition and method."""

    @property
    def shows_the_dataset(self) -> bool:
        return "dataset" in self.choices


_EVERY_CHOICE = ("dataset", "focus", "partition", "method")
GROUPS = {
    "Learn": (
        Page(
            "overview", "Overview", "How does UCL get from several possible labels to one?",
            _ALL_SLIDERS, _EVERY_CHOICE,
        ),
        Page("lessons", "Lessons", "How can anything be learned when nobody gave the true label?"),
        Page("playground", "Playground", "What do two methods make of points that you paint yourself?", _ALL_SLIDERS),
    ),
    "Pipeline": (
        Page(
            "propagation", "Propagation", "How do similar rows help each other to find their true labels?",
            _OF_PROPAGATION, ("dataset", "focus"),
        ),
        Page(
            "partitions", "Partitions", "Which rows belong to a class, which don't, and which stay in doubt?",
            _OF_PARTITIONS, ("dataset", "focus", "partition"),
        ),
        Page(
            "prototypes", "Prototypes", "Which few typical examples can stand in for all the rows?",
            _ALL_SLIDERS, ("dataset", "focus", "partition"),
        ),
        Page(
            "accuracy", "Accuracy", "How often is the model right about rows that it has never seen?",
            _ALL_SLIDERS, ("dataset", "partition", "method"),
        ),
    ),
    "Experiments": (
        Page("sensitivity", "Sensitivity", "What would another setting gain or lose?", _ALL_SLIDERS, _EVERY_CHOICE),
        Page("ablation", "Ablation", "Which parts of the method earn their place?", _ALL_SLIDERS, _EVERY_CHOICE),
        Page("compare", "Compare", "Which method is best on this data?", _ALL_SLIDERS, ("dataset", "partition")),
        Page("lift", "LIFT", "How does UCL's ancestor work, on rows that truly have several labels?"),
    ),
    "Your data": (
        Page("data", "Data", "What is in the data, and where do its candidate labels come from?", (), ("dataset",)),
        Page("results", "Results", "Which label does each row get, and which should you check?", (), ("dataset",)),
    ),
}  # fmt: skip
PAGES = {page.address: page for pages in GROUPS.values() for page in pages}
HOME = "overview"
