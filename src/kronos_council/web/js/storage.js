// What the browser remembers. With storage blocked, it lasts as long as the page.

function store(storage, prefix) {
  const fallback = new Map();
  return {
    get(key) {
      try {
        return fallback.get(key) ?? JSON.parse(window[storage].getItem(prefix + key));
      } catch {
        return null;
      }
    },
    /** Null forgets. */
    set(key, value) {
      fallback.delete(key);
      try {
        if (value === null) window[storage].removeItem(prefix + key);
        else window[storage].setItem(prefix + key, JSON.stringify(value));
      } catch {
        fallback.set(key, value);
      }
    },
  };
}

export const preferences = store("localStorage", "kronos:");

/** By debate id: `{read, decided, paused}`, how many events this tab has read, and how it was left. */
export const bookmarks = store("sessionStorage", "kronos:");

/** A debate that this tab is part-way through keeps its ruling behind the gate. */
export const unread = (id) => bookmarks.get(id)?.decided === false;

/** What was typed and not yet answered, by the place where it was typed. */
export const drafts = store("sessionStorage", "kronos:draft:");
