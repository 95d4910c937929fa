// Starts Swagger UI, on /docs.

/** @type {(options: object) => void} */
const swaggerUI = Reflect.get(window, "SwaggerUIBundle");

swaggerUI({
  url: "openapi.json", dom_id: "#reference", deepLinking: true, docExpansion: "none", tagsSorter: "alpha", defaultModelsExpandDepth: 0,
  // Otherwise it may send this server's address to an outside service.
  validatorUrl: null,
});

export {};
