// Requests to the server.

export const PATIENCE_MS = 600; // The page says that it is waiting for a reply that takes longer.
const TOKEN = "diskbm25-token";

/** It has no `status` if the server did not answer. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

/** Keeps the digits of an integer that a double would round. */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

/** As JSON.stringify, which refuses a BigInt. */
function toJson(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson)}]`;
  return `{${Object.entries(value).map(([key, item]) => `${toJson(key)}:${toJson(item)}`)}}`;
}

/** Empty parameters are left out, and objects go as JSON. */
export function get(route, parameters = {}, signal = undefined) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, v]) => [name, typeof v === "object" ? toJson(v) : v]));
  return ask(`${route}?${query}`, {}, signal);
}

export const post = (route, message, signal) => ask(route, { method: "POST", body: JSON.stringify(message) }, signal);

/** Once `signal` is aborted this only throws, so a stale reply is never drawn. */
async function ask(address, request, signal) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  let response, body;
  try {
    response = await fetch(`api/${address}`, { ...request, headers, signal });
    body = await response.text();
  } catch {
    throw new ApiError("The server does not answer.");
  } finally {
    signal?.throwIfAborted();
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  if (!isJson) throw new ApiError(`The server answered ${response.status}.`, response.status);
  const reply = JSON.parse(body, exactly);
  if (!response.ok) throw new ApiError(reply.error, response.status);
  return reply;
}

/** For `catch`: gives `fallback` if the server refused the request itself, and lets any other failure pass. */
export const ifRefused = (fallback) => (error) => {
  if (error.status !== 400 && error.status !== 404) throw error;
  return fallback(error);
};

/** Gives a function that returns a new signal, and aborts the one before. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
