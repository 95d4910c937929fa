// Starts Swagger UI, on /docs.

/** @type {(options: object) => void} */
const swaggerUI = Reflect.get(window, "SwaggerUIBundle");

// Without validatorUrl: null, it would send this server's address to an outside service.
swaggerUI({ url: "openapi.json", dom_id: "#reference", deepLinking: true, filter: true, defaultModelsExpandDepth: 0, validatorUrl: null });

export {};
