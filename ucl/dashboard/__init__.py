"""All that knows Streamlit: widgets, the URL and background work. Internal."""
