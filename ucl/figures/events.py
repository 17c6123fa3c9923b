"""What a click or a drag on a chart can mean. A trace names its kind, and assets/web/chart.js sends it back."""

from enum import StrEnum


class EventKind(StrEnum):
    SAMPLE = "sample"
    LASSO = "lasso"
    CLASS = "class"
    PROTOTYPE = "prototype"
    CELL = "cell"
    VALUE = "value"
