"""The paper's equations as plain functions, and the runner that chains them. Internal."""
