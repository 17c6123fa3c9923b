"""The Streamlit host of the panels: navigation, layout, forms, and the channel to the browser. Internal."""
