/** How many pages it takes to show all of the items. */
export function pageCount(items, perPage) {
  return Math.floor(items / perPage);
}
