"""One visitor's choices and stored work, and her link."""
