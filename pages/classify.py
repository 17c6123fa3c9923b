"""How one row gets its label."""

from ucl.dashboard.widgets.page import filling, show
from ucl.panels.pipeline import classifying

show(classifying.classified, height=filling(365, share=0.83))
