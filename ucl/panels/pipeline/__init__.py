"""The panels of UCL's steps, from the confidences to the held-out scores."""
