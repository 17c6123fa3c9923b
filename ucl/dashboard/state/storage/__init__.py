"""Where a workspace is kept: an SQLite database and the uploaded files, on disk or in memory."""
