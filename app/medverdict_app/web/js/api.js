// Calls to the public API. Addresses are relative, so the page also works under a proxy's path.

import { h, runAddress } from "./dom.js";
import { askForKey, currentKey } from "./sign-in.js";

class ServiceError extends Error {
  constructor(message, status = 0, code = "unreachable") {
    super(message);
    Object.assign(this, { status, code });
  }
}

export const runPath = (id, rest = "") => `runs/${encodeURIComponent(id)}${rest}`;

export async function request(path, { json, headers = {}, ...options } = {}) {
  const body = json ? JSON.stringify(json) : options.body;
  for (;;) {
    const key = currentKey();
    const sent = { ...headers };
    if (json) sent["Content-Type"] = "application/json";
    if (key) sent["X-API-Key"] = key;
    const response = await fetch(`api/v1/${path}`, {
      ...options,
      body,
      headers: sent,
      cache: "no-store",
    }).catch((error) => {
      if (error.name === "AbortError") throw error;
      throw new ServiceError("The service cannot be reached. Check your connection, and that it is running.");
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    const wantsKey = response.status === 401;
    if (wantsKey && ((currentKey() && currentKey() !== key) || (await askForKey(key)))) continue;
    const message = wantsKey ? "This service needs an API key." : problem.detail;
    throw new ServiceError(
      message ?? `The service answered ${response.status}.`,
      response.status,
      problem.code,
    );
  }
}

export const getJson = async (path, signal) => (await request(path, { signal })).json();

export const post = async (path, options) => (await request(path, { method: "POST", ...options })).json();

/** Starts a run, and goes to its page. */
export async function startRun(path, options) {
  location.hash = runAddress((await post(path, options)).id);
}

/** Through `fetch`, since a plain link could not carry the key. */
export async function downloadReport(id, format) {
  const response = await request(runPath(id, `/report?format=${format}`));
  const name =
    /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))?.[1] ?? "medverdict-report";
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
