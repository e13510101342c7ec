// What the browser remembers. With storage blocked, it lasts as long as the page.

function store(storage) {
  const fallback = new Map();
  return {
    get(key) {
      try {
        return JSON.parse(window[storage].getItem(`kronos:${key}`));
      } catch {
        return fallback.get(key);
      }
    },
    set(key, value) {
      try {
        window[storage].setItem(`kronos:${key}`, JSON.stringify(value));
      } catch {
        fallback.set(key, value);
      }
    },
  };
}

export const preferences = store("localStorage");

/** By debate id: `{read, decided}`, the number of events read in this tab and if the verdict was. */
export const bookmarks = store("sessionStorage");
