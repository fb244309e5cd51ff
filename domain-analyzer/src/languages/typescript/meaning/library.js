// The built-in methods that call a function. A run follows them as it does the user's code.
// Each takes its receiver first. A run stops at `giveUp`, which is defined nowhere.

function forEach(list, visit) {
  const length = list.length;
  for (let at = 0; at < length && at < list.length; at++) visit(list[at], at, list);
}

function map(list, change) {
  const result = [];
  forEach(list, (item, at) => result.push(change(item, at, list)));
  return result;
}

function flatMap(list, change) {
  return [].concat(...map(list, change));
}

function filter(list, test) {
  const result = [];
  forEach(list, (item, at) => test(item, at, list) && result.push(item));
  return result;
}

function findIndex(list, test) {
  const length = list.length;
  for (let at = 0; at < length; at++) if (test(list[at], at, list)) return at;
  return -1;
}

function findLastIndex(list, test) {
  for (let at = list.length - 1; at >= 0; at--) if (test(list[at], at, list)) return at;
  return -1;
}

function find(list, test) {
  return list[findIndex(list, test)];
}

function findLast(list, test) {
  return list[findLastIndex(list, test)];
}

function some(list, test) {
  return findIndex(list, test) >= 0;
}

function every(list, test) {
  return findIndex(list, (item, at) => !test(item, at, list)) < 0;
}

function reduce(list, step, ...first) {
  if (list.length + first.length === 0) giveUp();
  let result = first.length > 0 ? first[0] : list[0];
  forEach(list, (item, at) => {
    if (at + first.length > 0) result = step(result, item, at, list);
  });
  return result;
}

// Engines agree on the result only if `compare` is consistent, so that is checked.
function sort(list, compare) {
  const sorted = [];
  for (const item of list) {
    if (item === undefined) giveUp();
    let at = sorted.length;
    while (at > 0 && compare(item, sorted[at - 1]) < 0) at--;
    sorted.splice(at, 0, item);
  }
  for (let first = 0; first < sorted.length; first++) {
    for (let later = first + 1; later < sorted.length; later++) {
      const [a, b] = [sorted[first], sorted[later]];
      if (Math.sign(compare(a, b)) + Math.sign(compare(b, a)) !== 0 || compare(a, b) > 0) {
        giveUp();
      }
    }
  }
  list.splice(0, list.length, ...sorted);
  return list;
}

function mapped(items, change) {
  return map(items, (item, at) => change(item, at));
}

function forEachEntry(collection, visit) {
  for (const entry of collection.entries()) visit(entry[1], entry[0], collection);
}

// The collection is among its arguments so that it cannot change while this is pending.
function* iterate(collection, items) {
  yield* items;
}

// `between` has one more text than there are matches.
function replaced(between, matches, change) {
  let text = between[0];
  forEach(matches, (match, at) => (text += String(change(...match)) + between[at + 1]));
  return text;
}
