"""What an experiment is given: settings, methods and prepared data."""
