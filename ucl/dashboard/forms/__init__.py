"""Groups of Streamlit controls that pages lay out."""
