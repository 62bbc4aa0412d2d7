// The API reference, drawn by Swagger UI from this server's own copy.
import "./lib/page.js";

/** @type {any} */ (window).SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", validatorUrl: null });
