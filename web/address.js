// The page's query, as in `?storm&renderer=cpu`. Whatever the demo does not know is left alone.

/**
 * @param {string} name
 * @returns {string | undefined} Its value. It may also be written as on the command line, after two dashes.
 */
export function parameter(name) {
  const query = new URLSearchParams(location.search);
  return query.get(name) ?? query.get(`--${name}`) ?? undefined;
}

/** @returns {string[]} The query's parts, as they were written. */
function parts() {
  return location.search.slice(1).split("&").filter(Boolean);
}

/**
 * @param {string[]} names The stages' names.
 * @param {string} part Some sites add an equals sign to a link's bare words.
 * @returns {number} The stage that it names, or -1.
 */
function stageOf(names, part) {
  return names.indexOf(part.replace(/=$/, "").toLowerCase());
}

/**
 * @param {string[]} names
 * @returns {number} The stage that the address names, or else the first.
 */
export function stageInAddress(names) {
  return parts().map((part) => stageOf(names, part)).find((stage) => stage >= 0) ?? 0;
}

/**
 * @param {string[]} names
 * @param {number} stage
 * @returns {string} The query, with that stage in place of any other.
 */
export function addressOf(names, stage) {
  return `?${[names[stage], ...parts().filter((part) => stageOf(names, part) < 0)].join("&")}`;
}
