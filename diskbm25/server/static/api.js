// Requests to the server.

const TOKEN = "diskbm25-token";

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

/** Keeps the digits of an integer that a double would round. */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

/** Empty parameters are left out. Once `signal` is aborted this never returns, so a stale reply is never drawn. */
export async function get(route, parameters, signal) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  let response, body;
  try {
    response = await fetch(`api/${route}?${query}`, { headers, signal });
    body = await response.text();
  } catch {
    throw new ApiError("The server does not answer. Check that diskbm25 serve is still running.");
  } finally {
    signal.throwIfAborted();
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  if (!isJson) throw new ApiError(`The server answered ${response.status}. If the search is very long, shorten it.`);
  const reply = JSON.parse(body, exactly);
  if (!response.ok) throw new ApiError(reply.error, response.status);
  return reply;
}

/** Gives a function that returns a new signal, and aborts the one before. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
