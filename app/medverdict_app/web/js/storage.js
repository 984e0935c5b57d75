// What the page remembers: drafts for the life of the tab, and the API key. A browser may forbid both.

const PREFIX = "medverdict.";

function area(name) {
  const fallback = new Map();
  return {
    get(key) {
      try {
        return JSON.parse(window[name].getItem(PREFIX + key)) ?? fallback.get(key);
      } catch {
        return fallback.get(key);
      }
    },
    set(key, value) {
      fallback.set(key, value);
      try {
        if (value == null) window[name].removeItem(PREFIX + key);
        else window[name].setItem(PREFIX + key, JSON.stringify(value));
      } catch {
        // It lasts until the next reload.
      }
    },
    clear() {
      fallback.clear();
      try {
        for (const key of Object.keys(window[name])) if (key.startsWith(PREFIX)) window[name].removeItem(key);
      } catch {
        // Nothing was stored.
      }
    },
  };
}

export const tab = area("sessionStorage");
export const device = area("localStorage");
