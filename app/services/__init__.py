"""The use cases, shared by the API, the pages and the commands."""
