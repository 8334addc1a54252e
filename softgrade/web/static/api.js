// Calls to the JSON API, which /openapi.json describes.

/** `status` is the HTTP status, or 0 if the server could not be reached. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The address of a path under /api. An array in `query` repeats its name. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return `/api${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

export function draftPath(id) {
  return `/drafts/${encodeURIComponent(id)}`;
}

/** The response, or an ApiError. A Blob is sent as it is, and any other body as JSON. */
export async function request(method, path, { query, body } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  let response;
  try {
    response = await fetch(address(path, query), {
      method,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      body: isJson ? JSON.stringify(body) : body,
    });
  } catch {
    throw new ApiError("softgrade could not be reached, so that was not done", 0);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? "something went wrong inside softgrade: its terminal has the details";
  throw new ApiError(message, response.status);
}

export async function get(path, query) {
  return (await request("GET", path, { query })).json();
}

export async function post(path, body, query) {
  return (await request("POST", path, { query, body })).json();
}
