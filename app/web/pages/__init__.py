"""The pages: a module per part of the product, each with a `router`. Their scripts call the REST API."""
