"""The channel beside Streamlit's, over which actions come from the browser and panels go to it."""
