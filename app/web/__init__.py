"""The FastAPI application: the REST API, the pages and their figures."""
