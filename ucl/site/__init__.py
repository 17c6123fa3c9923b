"""The course as a site that needs no server. Internal."""
