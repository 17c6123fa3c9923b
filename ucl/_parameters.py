"""The numbers that a user can slide or sweep: their symbols, ranges and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    symbol: str
    title: str
    help: str
    low: float
    high: float
    step: float
    sweep: tuple[float, ...]
    stops: tuple[float, ...] = ()
    """The slider's positions, where they are not evenly spaced."""

    @property
    def label(self) -> str:
        return f"{self.symbol} · {self.title}" if self.symbol else self.title.capitalize()


MODEL_PARAMETERS = {
    "n_neighbors": Parameter(
        "k",
        "neighbours",
        "How many nearest rows each row listens to. Changes the graph and everything after it.",
        1, 50, 1, (1, 3, 5, 10, 20, 35, 50),
    ),
    "sigma": Parameter(
        "σ",
        "bandwidth",
        "How far similarity reaches, as a multiple of the mean distance between rows. Small values leave only the "
        "nearest neighbour a voice. Changes the graph, the spectral clustering and everything after.",
        0.02, 4.0, 0.01, (0.02, 0.05, 0.1, 0.3, 1.0, 2.0, 4.0),
        (0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 4.0),
    ),
    "beta": Parameter(
        "β",
        "trust in neighbours",
        "The share of a row's confidence that comes from its neighbours in each round. 0 turns propagation off. "
        "Changes the confidences and everything after.",
        0.0, 0.99, 0.01, (0.0, 0.25, 0.5, 0.7, 0.85, 0.95, 0.99),
    ),
    "tau_high": Parameter(
        "τh",
        "positive above",
        "A row is positive (P) for a class when its confidence is above this. "
        "Changes the partitions and everything after.",
        0.0, 1.0, 0.01, (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ),
    "tau_low": Parameter(
        "τl",
        "negative below",
        "A row is negative (N) for a class when its confidence is below this; between the cuts it is uncertain (U). "
        "It can't pass τh. Changes the partitions and everything after.",
        0.0, 1.0, 0.01, (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
    ),
    "alpha": Parameter(
        "α",
        "weight of U",
        "Multiplies the distances to uncertain prototypes. Changes the features and the classifier; "
        "no prototype moves.",
        0.0, 1.0, 0.01, (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0),
    ),
    "rho": Parameter(
        "ρ",
        "prototypes per row",
        "How many prototypes a region gets, as a share of its rows. Changes the prototypes and everything after.",
        0.02, 1.0, 0.01, (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6),
    ),
}  # fmt: skip

LABEL_PARAMETERS = {
    "p": Parameter(
        "p", "share of ambiguous rows", "The share of rows that get false candidates.",
        0.0, 1.0, 0.05, (0.1, 0.3, 0.5, 0.7, 0.9, 1.0),
    ),
    "r": Parameter(
        "r", "false candidates", ("How many false candidates an ambiguous row gets, "
                                 "drawn evenly from the other classes."),
        1, 20, 1, (1, 2, 3, 4),
    ),
    "epsilon": Parameter(
        "ε", "co-occurrence", "The chance that a row's one false candidate is its class's fixed partner.",
        0.0, 1.0, 0.05, (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9),
    ),
}  # fmt: skip

OVERLAP = Parameter("", "overlap", "How far the generated classes run into each other.", 0.0, 1.0, 0.05, ())
PARAMETERS = MODEL_PARAMETERS | LABEL_PARAMETERS
