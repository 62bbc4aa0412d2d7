"""The request and response bodies of the API, shared by the server and the client."""
