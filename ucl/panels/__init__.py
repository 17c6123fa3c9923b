"""What a page shows, as plain values. Nothing here knows of Streamlit or sockets. Internal.

A panel is a function from a `View` to a `Value`, and says which of the visitor's `Choices` it reads.
"""
