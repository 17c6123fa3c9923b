"""How one row gets its label."""

from ucl.dashboard.widgets.page import filling, show
from ucl.panels.pipeline import classifying, mistakes

show(classifying.classified, height=filling(345, share=0.83))
show(mistakes.mistake_reason, name="classified-reason")
