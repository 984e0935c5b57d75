// A run's events, each once, however often the connection drops. EventSource could not send the key.

import { request, runPath } from "./api.js";

// A connection can die without an error. Heartbeats come far more often than this.
const LONGEST_SILENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 8_000;

/** Resolves to the run's result. `onConnection` is told whether the service can be heard. */
export async function followRun(id, { signal, onEvent, onConnection }) {
  let lastId = 0;
  for (let pause = 500; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const connection = new AbortController();
    const hangUp = () => connection.abort();
    let watchdog = setTimeout(hangUp, LONGEST_SILENCE_MS);
    signal.addEventListener("abort", hangUp);
    addEventListener("offline", hangUp);
    try {
      const headers = { "Last-Event-ID": String(lastId) };
      const response = await request(runPath(id, "/events"), { headers, signal: connection.signal });
      if (response.status === 204) return await (await request(runPath(id), { signal })).json();
      onConnection(true);
      for await (const event of readEvents(response.body)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, LONGEST_SILENCE_MS);
        pause = 500;
        if (!event) continue;
        if (event.event === "run.finished") return event.result;
        lastId = event.id;
        onEvent(event);
      }
    } catch (error) {
      if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
    } finally {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", hangUp);
      removeEventListener("offline", hangUp);
    }
    signal.throwIfAborted();
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, pause));
    signal.throwIfAborted();
  }
}

/** Each event's data, and null for a heartbeat. */
async function* readEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const blocks = (unread + chunk.value).split(/\r?\n\r?\n/);
    unread = blocks.pop();
    for (const block of blocks) {
      // Not a regular expression's ".", which would stop at a U+2028 in the data.
      const data = block.split("\n").filter((line) => line.startsWith("data:"));
      yield data.length ? JSON.parse(data.map((line) => line.slice("data:".length)).join("\n")) : null;
    }
  }
}
