"""The live channel: a websocket beside Streamlit's, over which a move redraws only what it changes."""
