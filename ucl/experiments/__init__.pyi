from .notebook import compare as compare
