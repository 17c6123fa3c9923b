"""What surrounds every page: header, sidebar and notices."""
