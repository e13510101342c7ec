// Requests to the server that served the page.

/** `reason` is the server's code, or `lost` when no answer of the server's own came. */
export class Failure extends Error {
  constructor({ reason = "lost", message = "", detail = null, retry_after = null } = {}) {
    super(message);
    Object.assign(this, { reason, detail, retryAfter: retry_after });
  }
}

/** The server words its answer in the page's language. */
export async function request(path, { query, body, ...options } = {}) {
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    headers: {
      "Accept-Language": document.documentElement.lang,
      ...(body && { "Content-Type": "application/json" }),
    },
    body: body && JSON.stringify(body),
    ...options,
  }).catch(() => {
    throw new Failure();
  });
  if (response.ok) return response;
  // A proxy answers in HTML of its own.
  const fromProxy = response.status === 413 ? { reason: "too_large" } : {};
  throw new Failure(await response.json().catch(() => fromProxy));
}

async function call(path, options) {
  const response = await request(`/api/${path}`, options);
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw new Failure();
  });
}

export const get = (path, query, options) => call(path, { query, ...options });
export const post = (path, body, options) => call(path, { method: "POST", body, ...options });
