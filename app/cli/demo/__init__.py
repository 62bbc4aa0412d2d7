"""The simulated night of `sandik demo`. It reaches the server only through the REST API."""
